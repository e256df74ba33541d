//! Files as people save them give the facts of a clean one, or an error that says why not.

use super::*;

const CLEAN: &str = "Name,Loan Amount,Note\nZoë,1234.5,\nBob,7,late\n";

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[track_caller]
fn assert_clean(folder: Folder, name: &str) -> Read {
    let read = folder.table(name).unwrap();
    assert_eq!(read.names, "row, name, loan_amount, note");
    assert_eq!(read.text(), r#"1, "Zoë", 1234.5, null | 2, "Bob", 7, late"#);
    read
}

#[test]
fn the_layout_does_not_change_the_facts() {
    let semicolons = CLEAN.replace(',', ";");
    for text in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', " \n"),
        CLEAN.replace(',', ", "),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace("1234.5", "\"1,234.5\""),
        CLEAN.replace("1234.5", "\"1234,5\""),
        CLEAN.lines().map(|line| format!(",{line}\n")).collect(),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        format!("\n,,\n{CLEAN},,\n,,\n"),
        format!("sep=;\r\n{semicolons}"),
        semicolons.replace("1234.5", "1234,5"),
        semicolons.replace("1234.5", "1.234,5"),
        semicolons.replace("1234.5", "1\u{a0}234,5"),
        semicolons,
    ] {
        assert_clean(file("a.csv", text), "a.csv");
    }
    assert_clean(file("A.TSV", CLEAN), "A.TSV");
    assert_clean(file("a.csv.gz", gzip(CLEAN.as_bytes())), "a.csv.gz");
}

#[test]
fn a_title_is_skipped_with_a_notice() {
    for title in [
        "Loans\n",
        "Loans of 2026,,\n,,\n",
        "# Loans: all\n# From: us, and them\n",
        "Loans:,2026\nBy:,us\n\n",
    ] {
        for separator in [",", ";"] {
            let read =
                assert_clean(file("a.csv", format!("{title}{CLEAN}").replace(',', separator)), "a.csv");
            assert!(
                read.notices[0].contains("line 1: skipped") && read.notices[0].contains("Loans"),
                "{read:?}"
            );
        }
    }
}

#[test]
fn words_above_numbers_are_remarked_on() {
    let folder = file("a.csv", "from,to\n1,2\n").file("b.csv", "name,size\n,cm\nann,2\nbob,3\n");
    assert!(folder.facts("a.csv").unwrap().notices[0].contains("if it is a header, use `import table`"));
    assert!(folder.table("b.csv").unwrap().notices[0].contains("line 2: a cell that is no number"));
    assert_eq!(file("a.csv", "Prices\n\nprice\n5\n").table("a.csv").unwrap().text(), "1, 5");
}

#[test]
fn data_is_not_taken_for_a_header() {
    let table = |text: &str| file("a.csv", text).table("a.csv");
    assert_eq!(table("tags\na;b\nc;d\n").unwrap().text(), r#"1, "a;b" | 2, "c;d""#);
    assert_eq!(table(",name\nx,ann\ny,bob\n").unwrap().names, "row, column_1, name");
    assert_eq!(table("#,name\n1,ann\n").unwrap().names, "row, #, name");
    assert_refused(table("name\nLee, Ann\nRoe, Bob\n"), Code::BadData, &["line 2", "in quotes"]);
    assert_refused(table("unit price\n1,5\n2,5\n"), Code::BadData, &["line 2"]);
    assert_refused(table("a,b\nx,y,z\n1,2,3\n"), Code::BadData, &["line 2"]);
    assert_eq!(table("People,,\nfirst,last,city\nann,lee,rome\n").unwrap().text(), "1, ann, lee, rome");
    assert_eq!(table("People\n\nfirst,last\n").unwrap().names, "row, first, last");
    assert_refused(table("People,\nfirst,last\nann,lee\n"), Code::BadData, &["line 1", "skip: 1"]);
    assert_refused(table("Who,,Sums\nfirst,last,paid\nann,lee,3\n"), Code::BadData, &["line 1", "skip: 1"]);
}

#[test]
fn a_separator_is_found_without_a_header() {
    assert_eq!(facts("a.csv", "a;1,5\nb;2,25\n"), "a, 1.5 | b, 2.25");
    assert_eq!(facts("a.csv", "a;b,1\nc;d,2\n"), r#""a;b", 1 | "c;d", 2"#);
    assert_eq!(facts("a.csv", "a\nb;c\nd\n"), r#"a | "b;c" | d"#);
    assert_eq!(facts("a.tsv", "Lee, Ann\nRoe, Bob\n"), r#""Lee, Ann" | "Roe, Bob""#);
    assert_eq!(file("a.csv", "1,2,\n3,4,\n").declared("_, _").facts("a.csv").unwrap().text(), "1, 2 | 3, 4");
}

#[test]
fn a_mark_that_may_mean_thousands_is_not_guessed() {
    let commas = || file("a.csv", "a,5\nb,\"1,234\"\n");
    assert_refused(commas().facts("a.csv"), Code::BadData, &["line 2", "ambiguous", "with decimal:"]);
    assert_eq!(commas().with("decimal", ".").facts("a.csv").unwrap().text(), "a, 5 | b, 1234");
    assert_eq!(commas().with("decimal", ",").facts("a.csv").unwrap().text(), "a, 5 | b, 1.234");
    assert_refused(
        file("a.csv", "0,5;7\n1,5;1.234\n").facts("a.csv"),
        Code::BadData,
        &["line 2", "ambiguous"],
    );
    assert_eq!(facts("a.csv", "a;1,234\n"), "a, 1.234");
    assert_eq!(facts("a.csv", "a;1.234\n"), "a, 1.234");
    assert_eq!(facts("a.csv", "a;1.234\nb;2,5\n"), "a, 1234 | b, 2.5");
}

#[test]
fn text_is_utf8_or_says_what_it_is() {
    assert_clean(file("a.csv", utf16(&format!("\u{feff}{CLEAN}"))), "a.csv");
    assert_refused(file("a.csv", utf16("a,b\n1,2\n")).table("a.csv"), Code::BadEncoding, &["with encoding:"]);
    assert_clean(file("a.csv", utf16(CLEAN)).with("encoding", "utf-16le"), "a.csv");
    let western = || file("a.csv", encoding_rs::WINDOWS_1252.encode(CLEAN).0);
    assert_refused(western().table("a.csv"), Code::BadEncoding, &["a.csv, line 2", "with encoding:"]);
    assert_refused(western().with("encoding", "shift_jis").table("a.csv"), Code::BadEncoding, &["line 2"]);
    assert_clean(western().with("encoding", "latin-1"), "a.csv");
}

#[test]
fn amounts_are_numbers_and_a_notice_says_so() {
    for (cells, numbers, told) in [
        ("$1,200.50|-$7|($3)|$-4|5|NA", "-7 | -4 | -3 | 5 | 1200.5 | null", "without their `$`"),
        ("$1,200|$35", "35 | 1200", "without their `$`"),
        ("3|1.200,50 €|1 300 €", "3 | 1200.5 | 1300", "without their `€`"),
        ("12%|0.07 %|-100%", "-1 | 0.0007 | 0.12", "12% is 0.12"),
        ("120 000|950|1 200", "950 | 1200 | 120000", "\"1 200\" is 1200"),
        ("(7.25)|8.5-|1", "-8.5 | -7.25 | 1", "is -2.5"),
    ] {
        let read = file("a.tsv", cells.replace('|', "\n")).with("delimiter", "tab").facts("a.tsv").unwrap();
        let sorted =
            |text: &str| text.split(" | ").map(String::from).collect::<std::collections::BTreeSet<_>>();
        assert_eq!(sorted(&read.text()), sorted(numbers), "{cells}");
        assert!(read.notices.len() == 1 && read.notices[0].contains(told), "{read:?}");
    }
    assert_clean(file("a.csv", CLEAN.replace("1234.5", "\" 1234.5 \"").replace('7', "7\u{a0}")), "a.csv");
    assert_eq!(file("a.csv", "$5\n").declared("_: text").facts("a.csv").unwrap().text(), r#""$5""#);
    assert_eq!(facts("a.facts", "$5\t1 200\n"), r#""$5", "1 200""#);
}

#[test]
fn amounts_that_may_be_something_else_stay_text_and_a_notice_says_why() {
    for (cells, told) in [
        ("$5|€5", "differ in their currency"),
        ("€5|7|$5", "differ in their currency"),
        ("5|12%", "differ in their currency, `%`"),
        ("12%|5", "differ in their currency, `%`"),
        ("555 123 456|555 987 654", "may be codes"),
        ("5 kg|7.5 kg", "the unit \"kg\""),
        ("2|(1)", "a cell that is no number"),
    ] {
        let read = file("a.csv", format!("a\n{}", cells.replace('|', "\n"))).table("a.csv").unwrap();
        assert!(cells.split('|').all(|cell| read.text().contains(&format!("\"{cell}\""))), "{read:?}");
        assert!(read.notices.len() == 1 && read.notices[0].contains(told), "{read:?}");
    }
    let read = file("a.csv", "a,b\n1,2.5\n5%,$3\n").table("a.csv").unwrap();
    assert!(read.notices.len() == 2 && read.notices.iter().all(|it| it.contains("line 3")), "{read:?}");
    assert_refused(file("a.csv", "1.200 €\n").facts("a.csv"), Code::BadData, &["line 1", "ambiguous"]);
    assert_eq!(file("a.csv", "555 123\n").declared("_: number").facts("a.csv").unwrap().text(), "555123");
}

#[test]
fn a_row_of_totals_is_kept_and_remarked_on() {
    let read = file("a.csv", "name,paid\r\nann,2\r\nbob,3\r\nTotal,5\r\n").table("a.csv").unwrap();
    assert_eq!(read.text(), r#"1, ann, 2 | 2, bob, 3 | 3, "Total", 5"#);
    assert!(read.notices[0].contains("line 4: this row is a fact; if it holds the totals"), "{read:?}");
}

#[test]
fn the_last_lines_can_be_left_out() {
    let text = format!("id,paid\r\n1,2\r\n2,\r\n,\r\nTotal,2\r\n{}\r\n,\r\n\r\n", "note ".repeat(200));
    let read = |lines: i64| file("a.csv", &text).with("skip_last", lines).table("a.csv");
    assert_eq!(read(2).unwrap().text(), "1, 1, 2 | 2, 2, null");
    assert_eq!(read(3).unwrap().text(), "1, 1, 2");
    assert_refused(read(i64::MAX), Code::BadData, &["empty"]);
}

#[test]
fn all_the_words_among_numbers_are_named_at_once() {
    let text = "a,b,c\n1,1,1\n2,2,2\n3,3,3\n-,none,4\nunknown,n/a,4b\n5,5,5\n6,x,6\n";
    let read = file("a.csv", text).with("missing", "x").table("a.csv").unwrap();
    assert!(read.notices[0].ends_with(r#"`with missing: [x, "-", unknown, none]`"#), "{read:?}");
}

#[test]
fn spellings_that_differ_in_case_are_remarked_on_and_can_be_joined() {
    let folder = || file("a.csv", "Paid Up,code,town\nYes,A,Åre\nYES,a,åre\n,b,Oslo\n");
    let notice = r#"a.csv: "Yes" and "YES" are different values; `with lower_case: [paid_up, town]`"#;
    assert!(folder().table("a.csv").unwrap().notices[0].starts_with(notice));
    let read = folder().with("lower_case", list(["Paid Up".into(), "town".into()])).table("a.csv").unwrap();
    assert_eq!(read.text(), r#"1, yes, "A", åre | 2, yes, a, åre | 3, null, b, oslo"#);
    assert!(read.notices.is_empty());
    assert_refused(folder().with("lower_case", "twon").table("a.csv"), Code::UnknownColumn, &["`town`"]);
}
