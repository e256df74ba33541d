//! Workbooks. The sheets of `loans.xlsx` are "Read me", "2026" and "Broken"; `plain.xlsx` lacks the first.

use super::*;

fn loans() -> Folder {
    file("a.xlsx", include_bytes!("loans.xlsx"))
}

#[test]
fn a_sheet_is_read_like_any_table() {
    let expected = r#"1, "Lee, \"Ann\"\nJr", 1234.5, "2026-03-01", true, "007" | 2, "=Bob", null, "2026-03-02T09:30:00", false, "12""#;
    for folder in [
        loans().with("sheet", "2026"),
        loans().with("sheet", 2026),
        file("a.xlsx", include_bytes!("plain.xlsx")),
    ] {
        let read = folder.table("a.xlsx").unwrap();
        assert_eq!(read.names, "row, name, loan_amount, due, paid, code");
        assert_eq!(read.text(), expected);
    }
}

#[test]
fn the_sheet_is_not_guessed_after_notes() {
    assert_refused(loans().table("a.xlsx"), Code::BadData, &[r#"with sheet: "2026""#]);
    assert_refused(
        loans().with("sheet", "2025").table("a.xlsx"),
        Code::BadOption,
        &[r#"did you mean "2026""#],
    );
}

#[test]
fn faults_are_named_by_row() {
    let read = loans().with("sheet", "broken").declared("note, n: int").table("a.xlsx");
    assert_refused(read, Code::WrongType, &["a.xlsx, row 4", "#DIV/0!"]);
    assert_refused(file("a.xlsx", "a,b").table("a.xlsx"), Code::BadData, &["not a readable workbook"]);
}
