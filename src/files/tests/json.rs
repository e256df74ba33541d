//! JSON as rows, and as documents.

use super::*;

#[test]
fn each_leaf_of_a_document_is_a_fact() {
    let folder =
        file("d/a.json", r#"{"parts": [{"Name": "a"}, 12345678901234567890123], "none": [], "x": null}"#);
    let read = folder.file("d/b.jsonl", "true\n{\"k\": 2.50}\n").import(Shape::Json, "d/*").unwrap();
    assert_eq!(read.names, "file, path, leaf");
    let expected = [
        r#""d/a.json", [parts, 0, "Name"], a"#,
        r#""d/a.json", [parts, 1], 12345678901234567890123"#,
        r#""d/a.json", [none], []"#,
        r#""d/a.json", [x], null"#,
        r#""d/b.jsonl", [0], true"#,
        r#""d/b.jsonl", [1, k], 2.5"#,
    ];
    assert_eq!(read.text(), expected.join(" | "));
}

#[test]
fn objects_are_the_rows_of_a_table() {
    let rows = [r#"{"userId": "7", "home": {"city": "rome"}}"#, r#"{"tags": [1, ["a"]], "userId": 8}"#];
    let array = format!("\u{feff}[{}]", rows.join(",\r\n"));
    for (name, text) in [("a.json", array.clone()), ("a.jsonl", array), ("a.jsonl", rows.join("\n\n"))] {
        let read = file(name, text).table(name).unwrap();
        assert_eq!(read.names, "row, user_id, home_city, tags");
        assert_eq!(read.text(), r#"1, "7", rome, null | 2, 8, null, [1, [a]]"#);
    }
}

#[test]
fn arrays_and_lone_values_are_facts() {
    assert_eq!(facts("a.json", r#"[[1, "a"], [null, []]]"#), "1, a | null, []");
    assert_eq!(facts("a.jsonl", "[1, 2]\n"), "1, 2");
    assert_eq!(facts("a.json", "[1, 2]"), "1 | 2");
    assert_eq!(file("a.json", r#"[["A"], [5]]"#).table("a.json").unwrap().text(), "1, 5");
}

#[test]
fn a_declared_type_wins() {
    let folder = file("a.json", r#"[{"n": "7", "zip": 10001}]"#)
        .file("b.json", "[{\"n\": 1, \"zip\": 2},\n{\"n\": 1}]");
    let folder = folder.declared("zip: text, n: int");
    assert_eq!(folder.facts("a.json").unwrap().text(), r#""10001", 7"#);
    assert_refused(folder.facts("b.json"), Code::WrongType, &["line 2", "`zip`", "no value"]);
}

#[test]
fn faults_are_named_by_line() {
    let deep = format!("[\n{}{}]", "[".repeat(10_000), "]".repeat(10_000));
    for (text, cause) in [
        ("[[1],\n[2],]", "not valid JSON"),
        ("[[1],\n[é]]", "not valid JSON"),
        ("[[1],\n[2", "not valid JSON"),
        ("[[1],\n[\"\\ud800\"]]", "not valid JSON"),
        ("[[1],\n[1e999]]", "too large"),
        ("[[1],\n[2, 3]]", "2 values"),
        ("[[1],\n{}]", "some rows are objects"),
        ("[[1],\n[{}]]", "import json"),
        ("[\n{\"a\": 1, \"a\": 2}]", "twice"),
        (&deep, "100 deep"),
    ] {
        assert_refused(file("a.json", text).facts("a.json"), Code::BadData, &["a.json, line 2", cause]);
    }
    assert_refused(file("a.json", deep).import(Shape::Json, "a.json"), Code::BadData, &["100 deep"]);
    assert_refused(file("a.csv", "1").import(Shape::Json, "a.csv"), Code::UnknownFormat, &["import table"]);
}
