//! Weka's format.

use super::*;

const HEADER: &str = "% Days\r\n@RELATION 'some days'\r\n@attribute 'Sky Look'{sunny, 'light rain'} % seen\r\n\
    @Attribute temp\tREAL [0, 50]\r\n@attribute windy {TRUE,FALSE}\r\n@attribute code string\r\n\r\n@data\r\n";

fn table(rows: &str) -> Result<Read> {
    file("a.arff", format!("{HEADER}{rows}")).table("a.arff")
}

#[test]
fn dense_and_sparse_rows_are_read() {
    let read =
        table("sunny, 08.5, TRUE, 12 % warm\n% none\n'light rain',?,FALSE,'it\\'s, ?'\n{1 3, 3 '?'}\n{}\n")
            .unwrap();
    assert_eq!(read.names, "row, sky_look, temp, windy, code");
    let expected = r#"1, sunny, 8.5, true, "12" | 2, "light rain", null, false, "it's, ?" | 3, sunny, 3, true, "?" | 4, sunny, 0, true, null"#;
    assert_eq!(read.text(), expected);
}

#[test]
fn a_bad_row_is_named() {
    for (row, cause) in [
        ("sunny,1,TRUE", "3 values"),
        ("sunny,1,TRUE,a,{2}", "weight"),
        ("foggy,1,TRUE,a", "not among"),
        ("sunny,1,TRUE,'a", "never closed"),
        ("sunny,1,TRUE,'a\\", "never closed"),
        ("{1 2", "never closed"),
        ("{4 2}", "free position"),
        ("{1 2, 1 3}", "free position"),
        ("{,}", "free position"),
        ("{1 2} x", "out of place"),
    ] {
        assert_refused(table(row), Code::BadData, &["a.arff, line 9", cause]);
    }
    assert_refused(table("sunny,warm,TRUE,a"), Code::WrongType, &["line 9", "`temp`", "warm"]);
}

#[test]
fn a_bad_header_is_named() {
    for (text, cause) in [
        ("", "no `@data`"),
        ("@data\n1", "no attribute"),
        ("a,b", "ARFF header"),
        ("@attribute bag relational", "relational"),
        ("@attribute a {x,", "never closed"),
    ] {
        assert_refused(file("a.arff", text).table("a.arff"), Code::BadData, &["line 1", cause]);
    }
}
