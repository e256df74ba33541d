//! `consult`, against trying every value.

use crate::scoring::DAYS;
use crate::{kb, refused, rows};
use sorites::{Kb, Listener, Outcome, Reply, Value};
use std::collections::{BTreeMap, BTreeSet};

/// The values that the oracle tries. Those of `a` and `b` lie on and between all thresholds; `odd` is in no table.
const COLUMNS: [(&str, &[&str]); 4] = [
    ("a", &["-9", "0", "0.5", "1", "1.5", "2", "2.5", "3", "9"]),
    ("b", &["-9", "0", "1", "2", "3", "9"]),
    ("c", &["red", "green", "blue", "odd"]),
    ("d", &["true", "false"]),
];

const TABLE: &str = "relation t(id, a: number?, b: int?, c: text?, d: bool?, class).
    t(N, A, B, nth([red, green, blue], C), to_bool(D), nth([x, y, z], (2 * A + B + C * D) div 4)) :-
        N in 1..60, A = N * N mod 31 mod 4, B = N * 7 mod 13 mod 4, C = N mod 3, D = N * N * N mod 17 mod 2.";

/// A case, as the position of each column's value.
type Case = [Option<usize>; 4];

/// What the model says of every combination of values.
fn all_answers(kb: &Kb) -> BTreeMap<[usize; 4], BTreeSet<String>> {
    let lists = COLUMNS.map(|(_, values)| values.join(", "));
    kb.run(format!(
        "relation u(id, a, b, c, d).
         u([A, B, C, D], nth([{}], A), nth([{}], B), nth([{}], C), nth([{}], D)) :-
             A in 0..8, B in 0..5, C in 0..3, D in 0..1.
         apply m to u as all.",
        lists[0], lists[1], lists[2], lists[3]
    ))
    .unwrap();
    let keys = kb.ask("?- u(id: [A, B, C, D]).").unwrap().to_vec::<(usize, usize, usize, usize)>().unwrap();
    let mut answers = BTreeMap::from_iter(keys.into_iter().map(|key| (key.into(), BTreeSet::new())));
    for (key, class) in kb.ask("?- all(K, C).").unwrap().to_vec::<([usize; 4], String)>().unwrap() {
        answers.get_mut(&key).unwrap().insert(class);
    }
    answers
}

/// With `is_exact`, every case that is settled must be found so, and every question must be able to matter.
fn check(model: &str, is_exact: bool, random: &mut fastrand::Rng) -> usize {
    let kb = kb(&format!("{TABLE} {model}"));
    let (answers, mut settled) = (all_answers(&kb), 0);
    let within = |case: Case| {
        answers
            .iter()
            .filter(move |(key, _)| case.iter().zip(*key).all(|(own, it)| own.is_none_or(|own| own == *it)))
    };
    let possible = |case: Case| BTreeSet::from_iter(within(case).map(|(_, answer)| answer));
    for _ in 0..8 {
        let case: Case =
            COLUMNS.map(|(_, values)| (random.u8(..5) < 3).then(|| random.usize(..values.len())));
        let given = COLUMNS
            .iter()
            .zip(case)
            .map(|((name, values), at)| format!("{name}: {}", at.map_or("null", |at| values[at])));
        let asked = format!("consult m with {}.", Vec::from_iter(given).join(", "));
        let row = Vec::from_iter(kb.ask(&asked[..]).unwrap().rows().next().unwrap().values());
        let context = format!("{model}\n{asked}\n{row:?}");
        if row[0] == "settled".into() {
            let because = row[3].as_str().unwrap();
            let reasons: Case = std::array::from_fn(|at| {
                case[at].filter(|_| because.contains(&format!("{}: ", COLUMNS[at].0)))
            });
            let answer = match &row[1] {
                Value::Null => BTreeSet::new(),
                Value::List(classes) => classes.iter().map(Value::to_string).collect(),
                class => [class.to_string()].into(),
            };
            assert_eq!(possible(reasons), [&answer].into(), "{context}");
            settled += 1;
        } else {
            let at = COLUMNS.iter().position(|(name, _)| row[2] == (*name).into()).expect(&context);
            let matters = within(case).any(|(key, _)| {
                possible(std::array::from_fn(|other| (other != at).then_some(key[other]))).len() > 1
            });
            assert!(case[at].is_none() && (matters || !is_exact), "{context}");
        }
    }
    settled
}

#[test]
fn learned_models_are_settled_exactly_when_no_value_matters() {
    let mut random = fastrand::Rng::with_seed(1);
    for method in ["list", "id3", "aq with cover: intersecting", "boost with max_rules: 20", "bayes", "rough"]
    {
        assert!(
            check(&format!("learn m from t for class using {method}."), true, &mut random) > 0,
            "{method}"
        );
    }
    for method in ["holographic with terms: 2", "fuzzy with terms: 2", "network"] {
        check(&format!("learn m from t for class using {method}."), false, &mut random);
    }
}

#[test]
fn written_rules_are_never_settled_too_soon() {
    let tests = [
        "t(id: R, a: > 1)",
        "t(id: R, a: 1..2)",
        "t(id: R, a: != 3)",
        "t(id: R, b: {0, 2})",
        "t(id: R, b: < 2)",
        "t(id: R, c: red)",
        "t(id: R, c: != green)",
        "t(id: R, d: true)",
        "not t(id: R, c: {red, blue})",
        "(t(id: R, b: 1) or t(id: R, d: false))",
        "likes(R, blue)",
        "not likes(R, green)",
        "sum(P) { point(R, _, P) } >= 2",
        "count { point(R, _, _) } = 1",
        "max(P) { point(R, _, P) } = 2",
    ];
    let sums = [
        "t(id: R, a: A, b: B), A < B",
        "t(id: R, a: A, b: B), 2 * A - B >= 1",
        "t(id: R, a: A), A * A < 3",
        "t(id: R, c: C), length(C) = 3",
        "avg(X) { t(id: R, a: X) or t(id: R, b: X) } > 1",
        "least(R, 0)",
        "count_distinct(X) { t(id: R, a: X) or t(id: R, b: X) } = 1",
        "t(id: R, b: B), B in 1..2",
        "t(id: R, a: A, b: B), sum(X) { X in [A, B, 1] } > 2",
    ];
    let helpers = "next(red, green). next(green, blue). next(blue, green).
        likes(R, C) :- t(id: R, c: C). likes(R, D) :- likes(R, C), next(C, D).
        point(R, 1, 2) :- t(id: R, a: >= 2). point(R, 2, -1) :- t(id: R, d: true). point(R, 3, 1) :- t(id: R, b: > 0).
        least(R, min(A)) :- t(id: R, a: A). least(R, min(B)) :- t(id: R, b: B).";
    let (mut random, mut settled) = (fastrand::Rng::with_seed(2), 0);
    for round in 0..40 {
        let is_exact = round % 2 == 0;
        let mut model = helpers.to_owned();
        for at in 0..random.usize(1..5) {
            let second = if is_exact { random.choice(tests) } else { random.choice(sums) };
            let start = if at > 0 && random.u8(..4) > 0 { "else " } else { "" };
            let (class, first) = (random.choice(["x", "y"]).unwrap(), random.choice(tests).unwrap());
            model += &format!("\n{start}m(R, {class}) :- t(id: R), {first}, {}.", second.unwrap());
        }
        model.extend(random.bool().then_some(" else m(R, x) :- t(id: R)."));
        settled += check(&model, is_exact, &mut random);
    }
    assert!(settled > 100);
}

#[test]
fn the_other_rows_count_where_the_rules_read_them() {
    let kb = kb("relation t(id, a, b). t(1, 10, 0). t(2, 20, 0). t(3, 16, null).
        m(R, high) :- t(id: R, a: A), A > avg(X) { t(a: X) }. m(R, high) :- t(id: R, b: > 0).
        else m(R, low) :- t(id: R).");
    assert_eq!(rows(&kb, "consult m for 3."), "settled,high,null,\"a: 16\"");
    assert_eq!(rows(&kb, "consult m for 3 with a: 14."), "open,null,b,null");
    assert_eq!(rows(&kb, "consult m for 3 with a: 14, b: 0."), "settled,low,null,\"a: 14, b: 0\"");
}

#[test]
fn a_weighted_sum_is_settled_once_the_rest_cannot_outweigh_it() {
    let kb = kb("relation t(id, a, b, c). fires(R) :- t(R, A, B, C), 5 * A + 3 * B + C - 1 > 0.");
    let ask = |a: &str, b: &str| rows(&kb, &format!("consult fires with a: {a}, b: {b}, c: {{-1, 1}}."));
    assert_eq!(ask("{-1, 1}", "{-1, 1}"), "open,null,a,null");
    assert_eq!(ask("-1", "{-1, 1}"), "settled,false,null,\"a: -1, b: {-1, 1}, c: {-1, 1}\"");
    assert_eq!(ask("1", "{-1, 1}"), "open,null,b,null");
    assert!(ask("1", "1").starts_with("settled,true"));
    assert_eq!(rows(&kb, "consult fires with a: 1, b: 1."), "open,null,c,null");
}

/// Gives these replies, and notes the questions.
struct User(Vec<Reply>, Vec<String>, Vec<Outcome>);

impl Listener for User {
    fn receive(&mut self, outcome: Outcome) -> sorites::Result<()> {
        self.2.receive(outcome)
    }

    fn ask(&mut self, question: &str, choices: &[String]) -> sorites::Result<Option<Reply>> {
        self.1.push(format!("{question} {}", choices.join("/")));
        Ok((!self.0.is_empty()).then(|| self.0.remove(0)))
    }
}

#[test]
fn a_dialogue_asks_down_the_tree() {
    let kb = kb(&format!("{DAYS} learn m from day for play using id3."));
    let talk = |replies: Vec<Reply>| {
        let mut user = User(replies, Vec::new(), Vec::new());
        kb.run_with("consult m with heat: hot.", &mut user).unwrap();
        let Some(Outcome::Answers(answers)) = user.2.pop() else { panic!("no answer") };
        let row = Vec::from_iter(answers.rows().next().unwrap().values().map(|value| value.to_string()));
        (user.1, row.join(","))
    };
    let (questions, result) = talk(vec![Reply::Choice(1), Reply::Choice(1)]);
    assert_eq!(questions, ["outlook? overcast/rain/sunny/another", "windy? false/true"]);
    assert_eq!(result, "settled,no,null,\"outlook: rain, windy: true\"");
    assert_eq!(talk(vec![Reply::Choice(2), Reply::Skipped]).1, "open,null,null,null");
    assert_eq!(talk(vec![Reply::Choice(2)]).1, "open,null,humidity,null");
    assert!(talk(vec![Reply::Choice(3), Reply::Text("fog".into())]).1.starts_with("settled"));
}

#[test]
fn a_case_that_makes_no_sense_is_refused() {
    let kb = kb(&format!("{TABLE} learn m from t for class using bayes. p(1)."));
    refused(&kb, "consult m for 99.", &["no row of `t`", "99"]);
    refused(&kb, "consult m with a: high.", &["cannot be high", "a number"]);
    refused(&kb, "consult m with b: 0.5.", &["a whole number"]);
    refused(&kb, "consult m with a: 3..1.", &["lower number first"]);
    refused(&kb, "consult m with a: 1, a: 2.", &["given twice"]);
    refused(&kb, "consult m with e: 1.", &["`e`"]);
    refused(&kb, "consult m on t.", &["which row"]);
    refused(&kb, "consult p.", &["not a model"]);
}
