//! `truth` against a table of all cases, on small random theories.

use crate::truth;
use fastrand::Rng;
use sorites::{Code, Kb};

/// A name, and which variables it takes.
type Atom = (usize, Vec<usize>);

enum Formula {
    Atom(Atom),
    Not(Box<Formula>),
    Joined(&'static str, Box<[Formula; 2]>),
}

const ARITIES: [usize; 5] = [0, 0, 1, 1, 2];
/// Terms from this one on are the variables X and Y.
const VALUES: usize = 2;

impl Formula {
    fn random(rng: &mut Rng, depth: usize, relations: usize, terms: &[usize]) -> Formula {
        let mut part = || Formula::random(rng, depth - 1, relations, terms);
        if depth > 0 {
            let parts = Box::new([part(), part()]);
            return Formula::Joined(["and", "or", "or", "=>", "<=>"][rng.usize(..5)], parts);
        }
        let relation = rng.usize(..relations);
        let atom = Formula::Atom((
            relation,
            (0..ARITIES[relation]).map(|_| terms[rng.usize(..terms.len())]).collect(),
        ));
        if rng.bool() { Formula::Not(Box::new(atom)) } else { atom }
    }

    fn text(&self) -> String {
        match self {
            Formula::Atom((relation, terms)) if terms.is_empty() => format!("p{relation}"),
            Formula::Atom((relation, terms)) => {
                format!(
                    "p{relation}({})",
                    terms.iter().map(|&at| ["a", "b", "X", "Y"][at]).collect::<Vec<_>>().join(", ")
                )
            }
            Formula::Not(inner) => format!("~{}", inner.text()),
            Formula::Joined(operator, sides) => {
                format!("({} {operator} {})", sides[0].text(), sides[1].text())
            }
        }
    }

    /// `case` has a bit for each atom, and `values` one for each variable.
    fn holds(&self, case: usize, values: usize) -> bool {
        match self {
            Formula::Atom((relation, terms)) => {
                let value = |&term: &usize| if term < VALUES { term } else { values >> (term - VALUES) & 1 };
                let first: usize = ARITIES[..*relation].iter().map(|arity| 1 << arity).sum();
                case >> (first + terms.iter().map(value).fold(0, |row, value| 2 * row + value)) & 1 == 1
            }
            Formula::Not(inner) => !inner.holds(case, values),
            Formula::Joined(operator, sides) => {
                match (*operator, sides.each_ref().map(|it| it.holds(case, values))) {
                    ("and", [a, b]) => a && b,
                    ("or", [a, b]) => a || b,
                    ("=>", [a, b]) => !a || b,
                    (_, [a, b]) => a == b,
                }
            }
        }
    }
}

/// With `variables`, laws are about a and b, for which `thing` holds.
fn compare(seed: u64, relations: usize, variables: &[usize]) -> Vec<String> {
    let rng = &mut Rng::with_seed(seed);
    let mut program = String::from(
        "thing(a). thing(b). p0 or ~p0. p1 or ~p1. ~(p2(X) and ~p2(X)). ~(p3(X) and ~p3(X)).
        ~(p4(X, Y) and ~p4(X, Y)).\n",
    );
    let mut cases: Vec<usize> = (0..1 << 10).collect();
    for _ in 0..rng.usize(2..7) {
        let depth = [0, 1, 1, 1, 2][rng.usize(..5)];
        let terms = if depth == 0 || variables.is_empty() { &[0, 1] } else { variables };
        let law = Formula::random(rng, depth, relations, terms);
        cases.retain(|&case| (0..4).all(|values| law.holds(case, values)));
        let text = law.text();
        let things = ["X", "Y"].into_iter().filter(|name| text.contains(name));
        program += &things
            .map(|name| format!("thing({name}) => "))
            .chain([text.clone(), ".\n".into()])
            .collect::<String>();
    }
    let kb = Kb::in_memory();
    if let Err(error) = kb.run(&*program) {
        assert!(error.code() == Code::Contradiction && cases.is_empty(), "{error}\n{program}");
        return Vec::new();
    }
    let ask = |_| {
        let depth = rng.usize(..3);
        let question = Formula::random(rng, depth, relations, &[0, 1]);
        let expected = match cases.iter().filter(|&&case| question.holds(case, 0)).count() {
            _ if cases.is_empty() && !variables.is_empty() => return None,
            _ if cases.is_empty() => {
                let error = kb.ask(format!("truth {}.", question.text())).expect_err(&program);
                return Some(format!("{:?}", error.code()));
            }
            0 => "false",
            count if count == cases.len() => "true",
            _ => "unknown",
        };
        assert_eq!(truth(&kb, &question.text()), expected, "{program}truth {}.", question.text());
        Some(expected.into())
    };
    (0..4).filter_map(ask).collect()
}

#[test]
fn without_variables() {
    let seen: Vec<String> = (0..100).flat_map(|seed| compare(seed, 3, &[])).collect();
    assert!(
        ["true", "false", "unknown", "Contradiction"].iter().all(|word| seen.iter().any(|it| it == word))
    );
}

#[test]
fn with_variables() {
    for seed in 0..60 {
        compare(seed, 4, &[2]);
        compare(seed, 5, &[0, 2, 3]);
    }
}
