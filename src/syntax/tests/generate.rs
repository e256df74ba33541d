//! Random programs, rich in words that could be misread.

use fastrand::Rng;

const NAMES: &[&str] = &[
    "p",
    "edge",
    "zoë",
    "親",
    "a_rather_long_name_of_a_relation",
    "\"in\"",
    "'Ann Lee'",
    "\"show\"",
    "\"why\"",
    "\"else\"",
    "from",
    "order",
    "by",
    "with",
    "limit",
    "desc",
    "where",
    "over",
    "count",
];
const LEAVES: &[&str] =
    &["X", "_", "_Y", "Älter", "$n", "*", "1", "2.50", "1e300", "true", "null", "\"% no comment\""];
const INFIXES: &[&str] = &[
    "+", "-", "*", "/", "div", "mod", "..", "=", "!=", "<", "<=", ">=", "in", "within", "⊨", ",", ",", "and",
    "or", "=>", "<=>",
];
const EXPRESSIONS: &[&str] = &[
    "( E )",
    "( E I E )",
    "( E I E I E )",
    "E I E",
    "- E",
    "( not E )",
    "( ~ E )",
    "( possibly E )",
    "N ( )",
    "N ( E )",
    "N ( E , N : E )",
    "N ( N : > L , N :- L )",
    "N ( L , L , L )",
    "N { E , E }",
    "N ( E ) { E }",
    "[ ]",
    "[ E , E ]",
    "[ E | E ]",
    "{ E , E }",
];
const STATEMENTS: &[&str] = &[
    "E .",
    "N ( L , - L ) .",
    "E :- E , E .",
    "@a else E :- E .",
    "else E .",
    "@b E .",
    ":- E .",
    "@c :- E , E .",
    "?- E , E order by X desc , Y asc limit 3 .",
    "relation ~ N ( N , N : int ? ) .",
    "import table N from \"a\" with N : E , N :- 1 .",
    "export ~ N to $file .",
    "include graph .",
    "include \"graph\" .",
    "retract E where E .",
    "retract @a .",
    "insert E .",
    "drop 親 .",
    "drop ~ N .",
    "drop \"a\" .",
    "show .",
    "show N .",
    "begin .",
    "why E .",
    "why not E .",
    "watch E .",
    "unwatch 1 .",
    "truth E over N .",
    "abduce E from N , ~ N .",
    "align E to N as N with N : E .",
    "@r rough E over N = [ E , all ] .",
    "rough E over N from N .",
    "learn N from N for N using N with N : E .",
    "apply N to N as N .",
    "test N on N .",
    "revise N .",
    "consult N on N for 1 .",
];
const GAPS: &[&str] =
    &["\n", "\n\n\n", "\t ", " % note\n", "\n// line\n", " /* inline */ ", "/* two\nlines */\n"];

/// Up to three statements, most often well formed.
pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut tokens = Vec::new();
    for _ in 0..rng.usize(1..4) {
        expand(pick(&mut rng, STATEMENTS), 4, &mut rng, &mut tokens);
    }
    let gaps_in_100 = [0, 3, 30][rng.usize(..3)];
    let gap = |rng: &mut Rng| if rng.u8(..100) < gaps_in_100 { pick(rng, GAPS) } else { " " };
    tokens.into_iter().flat_map(|token| [token, " ", gap(&mut rng)]).collect()
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn expand(pattern: &'static str, depth: usize, rng: &mut Rng, tokens: &mut Vec<&'static str>) {
    for part in pattern.split(' ') {
        match part {
            "E" if rng.usize(..=depth) > 0 => expand(pick(rng, EXPRESSIONS), depth - 1, rng, tokens),
            "E" | "L" if rng.bool() => tokens.push(pick(rng, LEAVES)),
            "E" | "L" | "N" => tokens.push(pick(rng, NAMES)),
            "I" => tokens.push(pick(rng, INFIXES)),
            token => tokens.push(token),
        }
    }
}

/// The well-formed ones among the first programs.
pub fn programs(tries: u64) -> Vec<String> {
    let programs: Vec<String> = (0..tries).map(program).filter(|text| super::parse(text).is_ok()).collect();
    assert!(programs.len() as u64 > tries / 2, "only {} programs are well formed", programs.len());
    programs
}
