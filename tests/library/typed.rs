use super::{code, text};
use serde::{Deserialize, Serialize};
use sorites::{Code, Kb, Value};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Rank {
    Junior,
    Senior,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Person {
    first_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    age: Option<u8>,
    rank: Rank,
    scores: Vec<f32>,
}

fn people() -> [Person; 2] {
    [
        Person { first_name: "Ann".into(), age: Some(31), rank: Rank::Senior, scores: vec![0.1, 2.0] },
        Person { first_name: "Bob".into(), age: None, rank: Rank::Junior, scores: vec![] },
    ]
}

#[test]
fn structs_name_the_columns_and_come_back_equal() {
    let kb = Kb::in_memory();
    assert_eq!(kb.insert("person", people()).unwrap(), 2);
    assert_eq!(kb.insert("person", people().iter()).unwrap(), 0);
    assert_eq!(text(kb.ask("?- person(rank: senior, scores: S).")), "[0.1, 2]");
    let answers =
        kb.ask("?- person(rank: Rank, first_name: FirstName, scores: Scores, age: Age) order by FirstName.");
    assert_eq!(answers.unwrap().to_vec::<Person>().unwrap(), people());
}

#[test]
fn structs_and_maps_fill_declared_columns_by_name() {
    let kb = Kb::in_memory();
    kb.run("relation person(scores, rank, age: int?, first_name: text). relation pair(b, a).").unwrap();
    kb.insert("person", people()).unwrap();
    assert_eq!(text(kb.ask("?- person(_, R, A, N).")), r#"junior,null,"Bob" senior,31,"Ann""#);
    kb.insert("pair", [BTreeMap::from([("a", 1), ("b", 2)])]).unwrap();
    assert_eq!(text(kb.ask("?- pair(B, A).")), "2,1");
    assert_eq!(code(kb.insert("pair", people())), Code::UnknownColumn);
    assert_eq!(code(kb.insert("pair", [BTreeMap::from([("a", 1), ("b", 2), ("c", 3)])])), Code::WrongArity);
}

#[test]
fn numbers_stay_exact_or_are_refused() {
    let (kb, row) = (Kb::in_memory(), (u64::MAX, i128::MIN, -1i8, 0.1f64, 3.0f64));
    kb.insert("wide", [row]).unwrap();
    let answers = kb.ask("?- wide(A, B, C, D, E).").unwrap();
    assert_eq!(answers.to_vec::<(u64, i128, i8, f64, f64)>().unwrap(), [row]);
    assert_eq!(code(answers.to_vec::<(i64, i128, i8, f64, f64)>()), Code::WrongType);
    assert_eq!(code(answers.to_vec::<(u64, i128, i8, i64, f64)>()), Code::WrongType);
    assert_eq!(code(answers.to_vec::<(u64, i128)>()), Code::WrongType);
    assert_eq!(code(kb.insert("real", [1.0, f64::NAN])), Code::WrongType);
    assert_eq!(code(kb.ask("?- real(X).")), Code::UnknownRelation);
}

#[test]
fn rows_of_values_pass_from_one_relation_to_another() {
    let kb = Kb::in_memory();
    let rows: Vec<Vec<Value>> =
        kb.ask(r#"p(1, [a, [null]]). p("2", true). ?- p(X, Y)."#).unwrap().to_vec().unwrap();
    kb.insert("q", &rows).unwrap();
    assert_eq!(text(kb.ask("?- q(X, Y).")), r#"1,[a, [null]] "2",true"#);
    assert_eq!(code(kb.insert("q", [vec![1, 2], vec![3]])), Code::WrongArity);
}

#[test]
fn rows_are_read_only_as_they_are_reached() {
    let answers = Kb::in_memory().ask("p(1). p(word). ?- p(X).").unwrap();
    let mut numbers = answers.rows().read::<u8>();
    assert_eq!((numbers.len(), numbers.next().unwrap().unwrap()), (2, 1));
    assert!(numbers.next().unwrap().unwrap_err().message().contains("{X: word}"));
    assert_eq!(answers.rows().last().unwrap().get("X"), Some("word".into()));
}

#[test]
fn no_rows_still_make_a_relation_known() {
    let kb = Kb::in_memory();
    kb.insert("blocked", Vec::<String>::new()).unwrap();
    assert_eq!(text(kb.ask("user(ann). ?- user(U), not blocked(U).")), "ann");
}

#[test]
fn rows_can_be_removed() {
    let kb = Kb::in_memory();
    kb.insert("edge", [(1, 2), (2, 3)]).unwrap();
    let mut transaction = kb.transaction().unwrap();
    assert_eq!(transaction.remove("edge", [(1, 2), (7, 7)]).unwrap(), 1);
    assert_eq!(code(transaction.remove("edge", [1])), Code::WrongArity);
    assert_eq!(code(transaction.remove("egde", [(2, 3)])), Code::UnknownRelation);
    transaction.commit().unwrap();
    assert_eq!(text(kb.ask("?- edge(X, Y).")), "2,3");
}
