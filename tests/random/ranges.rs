//! Joins and aggregates over inequalities, on enough rows to be narrowed, against the reference evaluator.

use fastrand::Rng;
use sorites::{Code, Kb, Options};

const KINDS: [fn(usize) -> String; 5] = [
    |n| n.to_string(),
    |n| format!("{}", n as i64 - 40),
    |n| format!("{}", n as f64 / 4.0),
    |n| format!("t{n}"),
    |n| if n == 7 { "seven".into() } else { n.to_string() },
];

fn facts(rng: &mut Rng, name: &str, count: usize, kinds: [usize; 2]) -> String {
    let mut cell = |kind: usize| if rng.u8(..30) == 0 { "null".into() } else { KINDS[kind](rng.usize(..90)) };
    (0..count).map(|row| format!("{name}({}, {}, {}).", row % 2, cell(kinds[1]), cell(kinds[0]))).collect()
}

#[test]
fn narrowed_loops_agree_with_the_reference() {
    let (mut rng, mut answered, mut faulted) = (Rng::with_seed(1), 0, 0);
    for case in 0..20 {
        let (kb, kinds) = (Kb::in_memory_with(Options::new().verify(true)).unwrap(), [case % 5, case % 4]);
        kb.run(facts(&mut rng, "t", 140, kinds) + &facts(&mut rng, "u", 20, kinds)).unwrap();
        for _ in 0..8 {
            let mut pick = |choices: &[&'static str]| *rng.choice(choices).unwrap();
            let test = format!("K {} X", pick(&["<", "<=", ">", ">="]));
            let other = pick(&["", "", ", Y >= K", ", K > X - 3", ", V != X"]);
            let body = format!("t({}, V, K), {test}{other}", pick(&["_", "G"]));
            let aggregate = pick(&[
                "count", "count(V)", "sum(K)", "sum(V)", "avg(V)", "min(K)", "max(K)", "min(V)", "max(V)",
            ]);
            let query = match pick(&["join", "none", "aggregate", "aggregate", "aggregate"]) {
                "join" => format!("?- u(G, Y, X), {body}."),
                "none" => format!("?- u(G, Y, X), not ({body})."),
                _ => format!("?- u(G, Y, X), N = {aggregate} {{ {body} }}."),
            };
            match kb.ask(&query) {
                Ok(answers) => answered += usize::from(!answers.is_empty()),
                Err(error) if error.code() == Code::Fault => faulted += 1,
                Err(error) => panic!("case {case}: {query}: {error}"),
            }
        }
    }
    assert!(answered > 80 && faulted > 5, "{answered} answered, {faulted} faulted");
}
