//! Random bodies with many `or`s mean what trying every assignment says that they mean.

use super::Bench;
use crate::value::Value;
use fastrand::Rng;
use std::collections::BTreeSet;

const VALUES: i64 = 3;
const VARIABLES: usize = 4;

type Row = [i64; VARIABLES];

/// `edge` is stated. `seen` is either stated too, or defined by the body itself.
struct World {
    edge: BTreeSet<(i64, i64)>,
    seen: BTreeSet<i64>,
}

enum Goal {
    Edge(usize, usize),
    HasEdge(usize),
    Seen(usize),
    Is(usize, i64),
    Follows(usize, usize),
    AtMost(usize, usize),
    Not(Box<Goal>),
    All(Vec<Goal>),
    Any(Vec<Goal>),
}

impl Goal {
    /// Uses the variables up to `last`.
    fn test(rng: &mut Rng, last: usize, depth: usize, is_positive: bool) -> Goal {
        let (a, b) = (rng.usize(..=last), rng.usize(..=last));
        match rng.u8(..if depth == 0 { 5 } else { 9 }) {
            0 => Goal::Edge(a, b),
            1 => Goal::HasEdge(a),
            2 if is_positive => Goal::Seen(a),
            2 | 3 => Goal::AtMost(a, b),
            4 => Goal::Is(a, rng.i64(0..VALUES)),
            5 => Goal::Not(Box::new(Goal::test(rng, last, depth - 1, false))),
            6 => Goal::All((0..2).map(|_| Goal::test(rng, last, depth - 1, is_positive)).collect()),
            _ => Goal::Any((0..2).map(|_| Goal::test(rng, last, depth - 1, is_positive)).collect()),
        }
    }

    /// Binds `var`, perhaps from an earlier variable.
    fn binder(rng: &mut Rng, var: usize) -> Goal {
        let binder = match rng.u8(..5) {
            0 => Goal::Edge(rng.usize(..var), var),
            1 => Goal::Follows(var, rng.usize(..var)),
            2 => Goal::Is(var, rng.i64(0..VALUES)),
            3 => Goal::Seen(var),
            _ => Goal::HasEdge(var),
        };
        if rng.u8(..4) == 0 { Goal::All(vec![Goal::test(rng, var, 1, true), binder]) } else { binder }
    }

    /// Needs the first variable, and binds the others.
    fn body(rng: &mut Rng) -> Goal {
        let mut parts = vec![Goal::AtMost(0, 0)];
        for var in 1..VARIABLES {
            parts.push(Goal::Any((0..rng.usize(2..5)).map(|_| Goal::binder(rng, var)).collect()));
        }
        for _ in 0..rng.usize(..5) {
            parts.push(Goal::Any((0..3).map(|_| Goal::test(rng, VARIABLES - 1, 1, true)).collect()));
        }
        rng.shuffle(&mut parts);
        Goal::All(parts)
    }

    fn holds(&self, row: &Row, world: &World) -> bool {
        match self {
            Goal::Edge(a, b) => world.edge.contains(&(row[*a], row[*b])),
            Goal::HasEdge(a) => world.edge.iter().any(|(from, _)| *from == row[*a]),
            Goal::Seen(a) => world.seen.contains(&row[*a]),
            Goal::Is(a, value) => row[*a] == *value,
            Goal::Follows(a, b) => row[*a] == (row[*b] + 1) % VALUES,
            Goal::AtMost(a, b) => row[*a] <= row[*b],
            Goal::Not(inner) => !inner.holds(row, world),
            Goal::All(parts) => parts.iter().all(|part| part.holds(row, world)),
            Goal::Any(parts) => parts.iter().any(|part| part.holds(row, world)),
        }
    }

    fn matches(&self, world: &World) -> Vec<Row> {
        let row =
            |code: i64| std::array::from_fn(|at| code / VALUES.pow((VARIABLES - 1 - at) as u32) % VALUES);
        (0..VALUES.pow(VARIABLES as u32)).map(row).filter(|row| self.holds(row, world)).collect()
    }

    fn has_wildcard(&self) -> bool {
        match self {
            Goal::All(parts) | Goal::Any(parts) => parts.iter().any(Goal::has_wildcard),
            goal => matches!(goal, Goal::HasEdge(_)),
        }
    }

    /// The edges that each way of holding uses.
    fn ways(&self, row: &Row, world: &World) -> BTreeSet<Vec<(i64, i64)>> {
        match self {
            _ if !self.holds(row, world) => BTreeSet::new(),
            Goal::Edge(a, b) => [vec![(row[*a], row[*b])]].into(),
            Goal::HasEdge(a) => {
                world.edge.iter().filter(|edge| edge.0 == row[*a]).map(|&edge| vec![edge]).collect()
            }
            Goal::Any(parts) => parts.iter().flat_map(|part| part.ways(row, world)).collect(),
            Goal::All(parts) => parts.iter().fold([Vec::new()].into(), |starts, part| {
                let ends = part.ways(row, world);
                starts
                    .iter()
                    .flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat()))
                    .collect()
            }),
            _ => [Vec::new()].into(),
        }
    }

    /// How many matches of a body differ from `row` only in their `_`s.
    fn repeats(&self, row: &Row, world: &World) -> usize {
        let Goal::All(parts) = self else { return 1 };
        parts.iter().filter(|part| part.has_wildcard()).map(|part| part.ways(row, world).len()).product()
    }

    fn source(&self) -> String {
        let joined =
            |parts: &[Goal], by| format!("({})", parts.iter().map(Goal::source).collect::<Vec<_>>().join(by));
        match self {
            Goal::Edge(a, b) => format!("edge(V{a}, V{b})"),
            Goal::HasEdge(a) => format!("edge(V{a}, _)"),
            Goal::Seen(a) => format!("seen(V{a})"),
            Goal::Is(a, value) => format!("V{a} = {value}"),
            Goal::Follows(a, b) => format!("V{a} = (V{b} + 1) mod {VALUES}"),
            Goal::AtMost(a, b) => format!("V{a} <= V{b}"),
            Goal::Not(inner) => format!("not {}", inner.source()),
            Goal::All(parts) => joined(parts, ", "),
            Goal::Any(parts) => joined(parts, " or "),
        }
    }
}

fn each_case(check: impl Fn(&Goal, World, &dyn Fn(&str, Vec<Vec<i64>>))) {
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let edge = (0..4).map(|_| (rng.i64(0..VALUES), rng.i64(0..VALUES))).collect();
        let world = World { edge, seen: BTreeSet::from([rng.i64(0..VALUES)]) };
        let edges = world.edge.iter().map(|(from, to)| format!("edge({from}, {to}). "));
        let values = (0..VALUES).map(|value| format!("value({value}). "));
        let facts: String =
            edges.chain(values).chain(world.seen.iter().map(|it| format!("seen({it}). "))).collect();
        let goal = Goal::body(&mut rng);
        check(&goal, world, &|template, expected| {
            let program = facts.clone() + &template.replace("BODY", &goal.source());
            let actual = Bench::default().run(&program).unwrap_or_else(|error| panic!("{error}\n{program}"));
            let expected: Vec<Vec<Value>> =
                expected.into_iter().map(|row| row.into_iter().map(Value::from).collect()).collect();
            assert_eq!(actual, expected, "seed {seed}: {program}");
        });
    }
}

#[test]
fn a_body_gives_its_matches_as_a_rule_and_when_inlined() {
    each_case(|goal, world, expect| {
        let rows = || goal.matches(&world).into_iter().map(Vec::from).collect();
        expect("p(V0, V1, V2, V3) :- BODY, value(V0). ?- p(A, B, C, D).", rows());
        expect("p(V0, V1, V2, V3) :- BODY. ?- value(A), p(A, B, C, D).", rows());
    });
}

#[test]
fn each_match_counts_once() {
    each_case(|goal, world, expect| {
        let repeated = |row: Row| std::iter::repeat_n(row, goal.repeats(&row, &world));
        let matches: Vec<Row> = goal.matches(&world).into_iter().flat_map(repeated).collect();
        let of = |first: i64| matches.iter().filter(move |row| row[0] == first);
        let sums = || {
            (0..VALUES).map(|first| vec![first, of(first).count() as i64, of(first).map(|row| row[3]).sum()])
        };
        expect("?- value(V0), N = count { BODY }, S = sum(V3) { BODY }.", sums().collect());
        let nonempty = || sums().filter(|row| row[1] > 0).collect();
        expect("p(V0, count(V1), sum(V3)) :- value(V0), BODY. ?- p(A, N, S).", nonempty());

        let lasts = |first| of(first).map(|row| row[3]).collect::<BTreeSet<_>>().len() as i64;
        let counts = (0..VALUES).map(|first| vec![first, lasts(first)]).collect();
        expect("p(V0, V3) :- BODY. ?- value(A), N = count { p(A, _) }.", counts);
    });
}

#[test]
fn a_body_can_be_denied() {
    each_case(|goal, world, expect| {
        let matches = goal.matches(&world);
        let pairs = (0..VALUES).flat_map(|first| (0..VALUES).map(move |last| vec![first, last]));
        let absent: Vec<_> =
            pairs.filter(|pair| !matches.iter().any(|row| [row[0], row[3]] == pair[..])).collect();
        expect("?- value(V0), value(V3), not BODY.", absent.clone());
        expect("p(V0, V3) :- BODY. ?- value(A), value(B), not p(A, B).", absent);
    });
}

#[test]
fn a_body_can_be_recursive() {
    each_case(|goal, mut world, expect| {
        for _ in 0..VALUES {
            world.seen.extend(goal.matches(&world).into_iter().map(|row| row[3]));
        }
        expect("seen(V3) :- value(V0), BODY. ?- seen(X).", world.seen.iter().map(|&it| vec![it]).collect());
    });
}
