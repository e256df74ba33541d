use super::*;
use crate::engine::Relation;
use crate::store::{Table, Tables};
use crate::value::{Dictionary, Id, List, Number, Value};
use std::collections::BTreeSet;

fn random_value(rng: &mut fastrand::Rng, depth: usize) -> Value {
    match rng.u8(..if depth < 3 { 10 } else { 9 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 | 3 => rng.i64(-3..300).into(),
        4 => rng.choice([i64::MIN, i64::MAX, 1 << 26, (1 << 26) - 1]).unwrap().into(),
        5 => Value::Number(Number::parse(&format!("{}00000000000000000007", rng.i32(..))).unwrap()),
        6 => Number::from_f64(f64::from_bits(rng.u64(..))).map_or(Value::Null, Value::Number),
        // Neighbours often share only part of a character.
        7 | 8 => (0..rng.u8(..7)).map(|_| rng.choice(['a', 'é', 'è', '\0']).unwrap()).collect::<String>()[..]
            .into(),
        _ => {
            Value::List(List::new((0..rng.u8(..4)).map(|_| random_value(rng, depth + 1)).collect()).unwrap())
        }
    }
}

fn table(rows: &BTreeSet<Vec<Value>>, arity: usize, dictionary: &Dictionary, job: &Job) -> Table {
    let ids = rows.iter().flatten().map(|value| dictionary.intern(value)).collect();
    Table { name: vec!["t".into()], rows: Relation::from_rows(arity, vec![ids], job).unwrap() }
}

fn read_back(stretches: &[Vec<u8>], job: &Job) -> (BTreeSet<Vec<Value>>, bool) {
    let (dictionary, mut tables) = (Dictionary::default(), Tables::new());
    dictionary.intern_text("shifts every id");
    let whole = replay(Frames::of(stretches).unwrap(), &mut tables, &dictionary, job).unwrap();
    let mut found = BTreeSet::new();
    for mut rows in tables.values().map(Relation::rows) {
        while let Some(row) = rows.next_row() {
            found.insert(row.iter().map(|&id| dictionary.value(id).into_owned()).collect());
        }
    }
    (found, whole)
}

#[test]
fn rows_of_any_values_come_back_under_another_dictionary() {
    let job = Job::for_test(2);
    for seed in 0..40 {
        let (mut rng, dictionary) = (fastrand::Rng::with_seed(seed), Dictionary::default());
        let (arity, count) = (rng.usize(1..6), if seed == 0 { 30_000 } else { rng.usize(..200) });
        let rows = (0..count).map(|_| (0..arity).map(|_| random_value(&mut rng, 0)).collect()).collect();
        let frames =
            encode(Side::Added, &[table(&rows, arity, &dictionary, &job)], &dictionary, &job).unwrap();
        assert_eq!(read_back(&[frames.concat()], &job), (rows, true), "seed {seed}");
    }
}

#[test]
fn the_deepest_list_comes_back() {
    let (job, dictionary) = (Job::for_test(1), Dictionary::default());
    let deep =
        (0..List::MAX_DEPTH).fold(Value::Null, |inner, _| Value::List(List::new(vec![inner]).unwrap()));
    let rows = BTreeSet::from([vec![deep]]);
    let frames = encode(Side::Added, &[table(&rows, 1, &dictionary, &job)], &dictionary, &job).unwrap();
    assert_eq!(read_back(&frames, &job), (rows, true));
}

#[test]
fn a_lost_frame_costs_only_the_rows_that_need_it() {
    let (job, dictionary) = (Job::for_test(1), Dictionary::default());
    let rows: BTreeSet<_> = (0..10_000).map(|n| vec![n.into(), format!("text {n}")[..].into()]).collect();
    let mut frames = encode(Side::Added, &[table(&rows, 2, &dictionary, &job)], &dictionary, &job).unwrap();
    frames.remove(1);
    let (saved, whole) = read_back(&frames, &job);
    assert!(!whole && saved.is_subset(&rows));
    assert_eq!(saved.len(), 10_000 - 2048);
}

#[test]
fn a_long_text_is_written_once() {
    let (job, dictionary) = (Job::for_test(1), Dictionary::default());
    let text = dictionary.intern_text(&"long ".repeat(10_000));
    let ids = (0..100_000).flat_map(|n| [Id::inline(n).unwrap(), text]).collect();
    let table = Table { name: Vec::new(), rows: Relation::from_rows(2, vec![ids], &job).unwrap() };
    assert!(encode(Side::Added, &[table], &dictionary, &job).unwrap().concat().len() < 50_000 + 3 * 100_000);
}

#[test]
fn a_kind_of_value_from_a_later_release_is_refused() {
    let frame = [vec![3, Side::Added as u8 + VALUES, 0, 200]];
    let refusal =
        replay(Frames::of(&frame).unwrap(), &mut Tables::new(), &Dictionary::default(), &Job::for_test(1));
    assert_eq!(refusal.unwrap_err().code(), crate::error::Code::StoreVersion);
}
