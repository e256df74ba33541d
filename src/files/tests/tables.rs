//! Headers, keys, and files that are added to a table.

use super::*;
use crate::value::Kind;

#[test]
fn names_are_in_snake_case() {
    let header =
        "Loan Amount,Stem-Length (cm),2nd Crop=Yes,customerID,HTTPStatus,userIDs,Größe ,%,A1,price_usd\n";
    let expected = "row, loan_amount, stem_length_cm, 2nd_crop_yes, customer_id, http_status, user_ids, größe, %, a1, price_usd";
    assert_eq!(file("a.csv", header).table("a.csv").unwrap().names, expected);
    assert_refused(
        file("a.csv", "Name,name\n").table("a.csv"),
        Code::BadData,
        &["line 1", "two columns", "`name`"],
    );
    assert_refused(file("a.csv", "\n").table("a.csv"), Code::BadData, &["no header"]);
}

#[test]
fn the_first_column_is_the_row_or_the_key() {
    let table = |folder: Folder| folder.table("a.csv").map(|read| format!("{}: {}", read.names, read.text()));
    assert_eq!(table(file("a.csv", "a\nx\nx\n")).unwrap(), "row, a: 1, x | 2, x");
    assert_eq!(table(file("a.csv", "Row,a\n7,x\n")).unwrap(), "row, a: 7, x");
    assert_eq!(table(file("a.csv", "seat,row\n7,x\n")).unwrap(), "row, seat, row_2: 1, 7, x");
    let keyed = || file("a.csv", "a,b,Customer ID\nx,y,7\n");
    assert_eq!(table(keyed().with("key", "customer_id")).unwrap(), "customer_id, a, b: 7, x, y");
    assert_refused(
        table(keyed().with("key", "custmer_id")),
        Code::UnknownColumn,
        &["did you mean `customer_id`"],
    );
    assert_refused(
        table(keyed().declared("a, b, customer_id").with("key", "b")),
        Code::BadOption,
        &["is `a`"],
    );
}

#[test]
fn a_repeated_key_is_remarked_on() {
    let read = file("a.csv", "id,a\n7,x\n7,x\n").with("key", "id").table("a.csv").unwrap();
    assert!(read.notices[0].contains("the key 7 is in more than one row"));
}

#[test]
fn a_second_file_is_matched_by_name_and_numbered_on() {
    let mut folder = file("b.csv", "Size,Zip\n007,10001\n").declared("row, zip, size");
    folder.target.last_row = 40;
    for (column, kind) in
        folder.target.columns.iter_mut().flatten().zip([Kind::Number, Kind::Text, Kind::Number])
    {
        column.holds = Some(kind);
    }
    assert_eq!(folder.table("b.csv").unwrap().text(), r#"41, "10001", 7"#);
    let folder =
        folder.file("c.csv", "zip,size\n1,big\n").file("d.csv", "zip\n1\n").file("e.csv", "zip,sise\n1,2\n");
    assert_refused(folder.table("c.csv"), Code::WrongType, &["line 2", "holds numbers", "big"]);
    assert_refused(folder.table("d.csv"), Code::UnknownColumn, &["lacks column `size`"]);
    assert_refused(folder.table("e.csv"), Code::UnknownColumn, &["did you mean `size`"]);
}

#[test]
fn a_glob_is_one_table_in_any_formats() {
    let folder =
        file("1.csv", "a,b\nx,1\n").file("2.tsv", "B\tA\n2\ty\n").file("3.jsonl", r#"{"b": 3, "a": "z"}"#);
    assert_eq!(folder.table("*").unwrap().text(), "1, x, 1 | 2, y, 2 | 3, z, 3");
}

#[test]
fn a_declared_relation_needs_no_row() {
    let read = file("a.csv", "Name,ID\nann,7\n").declared("id, name: text").table("a.csv").unwrap();
    assert_eq!(read.text(), "7, ann");
}
