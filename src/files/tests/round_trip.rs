//! Export and then import give back the same facts.

use super::*;
use crate::value::Number;
use fastrand::Rng;

const PIECES: &[&str] = &[
    "", "a", "é", "表", " ", "\t", "\n", "\r", ",", ";", "|", "\"", "'", "\\", "\\N", "=", "-", "+", "@",
    "#", "\0", "\u{feff}", "\u{a0}", "sep=", "0", "7", "234", ".", "e", "true", "NA", "?", "null", "[ ",
    " ]", "[1]",
];
const LOOKALIKES: &[&str] = &[
    "12", "-5", "1.5", "1,5", "1,234", "1e3", "TRUE", "false", "NA", "?", "", "'12", "''NA", "[ 1 ]", "[ ]",
    "007",
];

fn value(kind: usize, random: &mut Rng) -> Value {
    let number = |text: String| Value::Number(Number::parse(&text).unwrap());
    match kind {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => match random.usize(..5) {
            0 => random.i64(-9..2000).into(),
            1 => random.i64(..).into(),
            2 => number(format!("{}{}", random.i64(1..), random.u128(..))),
            3 => number(format!("{}.{}", random.i8(..), random.u16(100..1000))),
            _ => number(format!("{}e{}", random.f64(), random.i16(-300..300))),
        },
        3 => list((0..random.usize(..3)).map(|_| value(random.usize(..6), random)).collect::<Vec<_>>()),
        4 => LOOKALIKES[random.usize(..LOOKALIKES.len())].into(),
        _ => (0..random.usize(..4))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect::<String>()
            .as_str()
            .into(),
    }
}

fn check(names: &[&str], mixes_kinds: bool, cases: u64) {
    let mut folder = Folder::new();
    for seed in 0..cases {
        let random = &mut Rng::with_seed(seed);
        let kinds: Vec<usize> = (0..random.usize(1..4)).map(|_| random.usize(..8)).collect();
        let mut cell = |kind: usize| match random.usize(..6) {
            0 => Value::Null,
            1 if mixes_kinds => value(random.usize(..6), random),
            _ => value(kind, random),
        };
        let rows: Vec<Vec<Value>> =
            (0..seed % 5).map(|_| kinds.iter().map(|&kind| cell(kind)).collect()).collect();
        let is_named = random.bool();
        folder.target.columns = None;
        if is_named {
            folder = folder.declared(&["row", "2nd_crop", "Odd; Name"][..kinds.len()].join(", "));
        }
        for name in names {
            let path = folder.path.path().join(name);
            folder.export(name, kinds.len(), &rows.concat()).unwrap();
            let written = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            let same = |read: Result<Read>| {
                assert_eq!(
                    read.map(|read| read.rows).map_err(|it| it.to_string()),
                    Ok(rows.clone()),
                    "{name}: {written:?}"
                );
            };
            same(folder.facts(name));
            if let Some(columns) = folder.target.columns.take() {
                same(folder.table(name));
                folder.target.columns = Some(columns);
            }
            fs::remove_file(path).unwrap();
        }
    }
}

#[test]
fn through_csv_and_tsv_where_each_column_holds_one_kind() {
    check(&["a.csv", "a.tsv"], false, 2000);
}

#[test]
fn always_through_json() {
    check(&["a.json", "a.jsonl"], true, 500);
}

#[test]
fn through_gzip() {
    check(&["a.csv.gz", "a.tsv.gz", "a.json.gz", "a.jsonl.gz"], false, 20);
}

#[test]
fn a_fact_without_columns_goes_through_json() {
    let folder = Folder::new();
    for name in ["a.json", "a.jsonl"] {
        folder.export(name, 0, &[Value::Null]).unwrap();
        assert_eq!(folder.facts(name).unwrap().rows, [[]]);
    }
}
