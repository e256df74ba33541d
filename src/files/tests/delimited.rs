//! Cells, kinds and nulls in CSV, TSV and `.facts`.

use super::*;

#[test]
fn a_column_has_the_kind_of_all_its_cells() {
    for (cells, expected) in [
        ("1 -2 2.50 1e3 +4 .5 -0", "1 | -2 | 2.5 | 1000 | 4 | 0.5 | 0"),
        (
            "67108863 67108864 123456789012345678901234567890",
            "67108863 | 67108864 | 123456789012345678901234567890",
        ),
        ("1 2 x", r#""1" | "2" | x"#),
        ("10 007", r#""10" | "007""#),
        ("+4930123456", r#""+4930123456""#),
        ("1 NaN inf 1e999", r#""1" | "NaN" | inf | "1e999""#),
        ("TRUE false True", "true | false | true"),
        ("true 1", r#""true" | "1""#),
        ("NA 1 ? N/A", "null | 1 | null | null"),
        ("NA EU ?", r#""NA" | "EU" | "?""#),
        ("NA NA", r#""NA" | "NA""#),
        ("NA true", r#""NA" | "true""#),
        ("2026-03-01 1.2.3", r#""2026-03-01" | "1.2.3""#),
        ("[7] [9]", r#""[7]" | "[9]""#),
        ("'90 'tis '", r#""'90" | "'tis" | "'""#),
    ] {
        assert_eq!(facts("a.csv", &cells.replace(' ', "\n")), expected);
    }
}

#[test]
fn quotes_keep_separators_spaces_and_line_breaks() {
    let read = facts("a.csv", "\"a, \"\"b\"\"\r\nc\",\" x \",\"\",\n5\" nail,\"Big\" Ben, y ,1\n");
    assert_eq!(read, r#""a, \"b\"\r\nc", " x ", "", null | "5\" nail", "\"Big\" Ben", y, 1"#);
}

#[test]
fn souffle_facts_have_no_quotes_and_no_nulls() {
    assert_eq!(
        facts("a.facts", "\"a\t1\t\n b\t2\t?\n\t3\t1,5\n"),
        r#""\"a", 1, "" | " b", 2, "?" | "", 3, "1,5""#
    );
}

#[test]
fn no_row_is_a_comment() {
    assert_eq!(facts("a.tsv", "#1\ta\n%2\t\n//3\tc"), r##""#1", a | "%2", null | "//3", c"##);
}

#[test]
fn a_ragged_row_is_refused_and_shown() {
    for end in ["\n", "\r\n", "\r"] {
        let folder = file("e.tsv", ["1\t2", "\"a", "b\"\t4", "", "5\t6\t7", "8\t9"].join(end));
        let error =
            assert_refused(folder.facts("e.tsv"), Code::BadData, &["e.tsv, line 5", "3 cells", "has 2"]);
        assert_eq!(error.place().unwrap().to_string(), "e.tsv:5");
        assert_eq!(error.place().unwrap().source.text(), "5\t6\t7");
    }
    assert_refused(file("a.csv", "a,b\n1,2\n3\n").table("a.csv"), Code::BadData, &["line 3", "1 cell,"]);
}

#[test]
fn an_open_quote_swallows_no_rows() {
    for text in ["1,a\n2,\"b\n3,c\n", "1,a\n2,\"b\n3,\"c\"\n"] {
        assert_refused(file("a.csv", text).facts("a.csv"), Code::BadData, &["line 2", "never closed"]);
    }
    let read = file("a.tsv", "1\t\"b\n2\tc\"\n").with("quotes", false).facts("a.tsv").unwrap();
    assert_eq!(read.text(), r#"1, "\"b" | 2, "c\"""#);
}

#[test]
fn a_declared_type_wins() {
    let read = file("a.csv", "1,007,NA,[1]\n2,8.0,TRUE,[]\n")
        .declared("a: text, b: int, c: bool?, d: list")
        .facts("a.csv");
    assert_eq!(read.unwrap().text(), r#""1", 7, null, [1] | "2", 8, true, []"#);
    for (cell, cause) in
        [("x", r#"has "x""#), ("2.5", "holds 2.5"), ("", "has no value"), ("?", "has no value")]
    {
        let read = file("a.csv", format!("a,1\nb,{cell}\n")).declared("name, age: int").facts("a.csv");
        assert_refused(read, Code::WrongType, &["a.csv, line 2", "`age`", cause]);
    }
}

#[test]
fn options_are_obeyed() {
    let folder = file("a.txt", "notes\nx:y\n99:-\n1.234,5:b\n")
        .with("format", "csv")
        .with("skip", 1)
        .with("header", true);
    let folder =
        folder.with("delimiter", ":").with("missing", list([99.into(), "-".into()])).with("decimal", ",");
    assert_eq!(folder.facts("a.txt").unwrap().text(), "null, null | 1234.5, b");
    assert_eq!(
        file("a.csv", "1\n99\n2222222222\n").with("missing", 99).facts("a.csv").unwrap().text(),
        "1 | null | 2222222222"
    );
}

#[test]
fn bad_options_are_refused() {
    let refused = |name, value: &str, part| {
        assert_refused(file("a.csv", "1").with(name, value).facts("a.csv"), Code::BadOption, &[part]);
    };
    refused("delimeter", ";", "did you mean `delimiter`");
    refused("sep", ";", "did you mean `delimiter`");
    refused("key", "id", "no option `key`");
    refused("delimiter", ";;", "one ASCII sign");
    refused("encoding", "klingon", "windows-1252");
    refused("append", "yes", "`true` or `false`");
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let folder = file("edges.csv", "1").file("b.dat", "1").file("c.csv.gz", "1,2").file("d.csv/e", "");
    assert_refused(folder.facts("edge.csv"), Code::Io, &["edge.csv", "did you mean edges.csv"]);
    assert_refused(folder.facts("*.tsv"), Code::Io, &["no file matches *.tsv"]);
    assert_refused(folder.facts("b.dat"), Code::UnknownFormat, &["b.dat", "with format:"]);
    assert_refused(folder.facts("c.csv.gz"), Code::Io, &["c.csv.gz"]);
    assert_refused(folder.facts("d.csv"), Code::Io, &["d.csv"]);
    assert_refused(folder.declared("_, _").facts("edges.csv"), Code::WrongArity, &["2 columns", "gives 1"]);
}

#[test]
fn a_glob_has_one_kind_for_each_column() {
    let folder = file("d/b.csv", "x,3").file("d/a.csv", "1,2").file("d/c.csv", "").file("d/.hidden.csv", "?");
    assert_eq!(folder.facts("d/*.csv").unwrap().text(), r#""1", 2 | x, 3"#);
    assert_eq!(folder.file("[a].csv", "7").facts("[a].csv").unwrap().text(), "7");
}

#[test]
fn the_last_cell_of_a_large_file_can_change_a_kind() {
    let text: String = (0..40_000).map(|n| format!("{n}\t{n}\n")).chain(["1\tx".into()]).collect();
    let read = file("a.tsv", text).facts("a.tsv").unwrap();
    let row = |n: i64| vec![n.into(), n.to_string().as_str().into()];
    assert_eq!(read.rows, (0..40_000).map(row).chain([vec![1.into(), "x".into()]]).collect::<Vec<_>>());
    let cause = "a.tsv, line 40001: a cell that is no number makes all of column 2 text";
    assert_eq!(
        read.notices,
        [format!("{cause}; to take such cells for null, import it `with missing: [x]`")]
    );
}

#[test]
fn rows_in_quotes_do_not_count_where_a_block_starts() {
    let mut random = fastrand::Rng::with_seed(1);
    let notes: Vec<String> =
        (0..300).map(|n| "é,\"x\r\n".repeat(if n == 150 { 30_000 } else { random.usize(1..300) })).collect();
    let text: String =
        notes.iter().zip(0..).map(|(note, n)| format!("{n},\"{}\"\r\n", note.replace('"', "\"\""))).collect();
    let expected: Vec<Vec<Value>> =
        notes.iter().zip(0..).map(|(note, n)| vec![n.into(), note.as_str().into()]).collect();
    assert!(file("a.csv", text).facts("a.csv").unwrap().rows == expected);
}

#[test]
fn the_first_fault_of_a_large_file_is_the_one_named() {
    let text: String = (1..60_000).map(|n| if n % 25_000 == 0 { "1\r\n" } else { "12,34\r\n" }).collect();
    assert_refused(file("a.csv", text).facts("a.csv"), Code::BadData, &["line 25000:"]);
}

#[test]
fn limits_stop_an_import() {
    let mut folder = file("bomb.csv.gz", gzip(&vec![b'0'; 1 << 20]).repeat(4000)).file("a.csv", "1");
    folder.resources.limits.max_memory = Some(1 << 20);
    assert_refused(folder.facts("bomb.csv.gz"), Code::OutOfMemory, &[]);
    folder.cancel.cancel();
    assert_refused(folder.facts("a.csv"), Code::Cancelled, &[]);
}
