//! Random theories, damaged at random.

use fastrand::Rng;
use sorites::{Kb, ModelReport, Outcome, Result};
use std::fmt::Write;

const COLUMNS: usize = 20;
const CONCEPTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Cell(usize, bool),
    Concept(usize),
}

/// The rules of each concept, and last those of the class.
struct Theory(Vec<Vec<Vec<Condition>>>);

/// A store with the damaged rules `theory`, the table `seen` of 100 rows, and `unseen`. The whole rules gave the
/// rows their classes, but `noise` is the chance that one of `seen` has the other. Faults are in turn a dropped, an
/// added and a wrong condition.
pub fn damaged(seed: u64, faults: usize, noise: f64, unseen: usize) -> Result<Kb> {
    let (random, mut slips) = (&mut Rng::with_seed(seed), Rng::with_seed(seed + 999));
    let mut theory = Theory::random(random);
    let columns: String = (0..COLUMNS).map(|at| format!("c{at}, ")).collect();
    let mut source = String::from("relation theory(row, class). else theory(R, no) :- seen(row: R).\n");
    for (table, rows) in [("seen", 100), ("unseen", unseen)] {
        _ = writeln!(source, "relation {table}(row, {columns}class).");
        for row in 0..rows {
            // The classes are equally common, so that guessing one is worth nothing.
            let mut draws = std::iter::repeat_with(|| std::array::from_fn(|_| random.bool()));
            let cells =
                draws.find(|cells| theory.holds(CONCEPTS, cells) == (row % 2 == 0)).unwrap_or_default();
            let cells: String = cells.iter().map(|cell| format!("{cell}, ")).collect();
            let is_yes = (row % 2 == 0) != (table == "seen" && slips.f64() < noise);
            _ = writeln!(source, "{table}({row}, {cells}{}).", if is_yes { "yes" } else { "no" });
        }
    }
    theory.damage(faults, random);
    let kb = Kb::in_memory();
    kb.run(source + &theory.source())?;
    Ok(kb)
}

/// The share of `unseen` that a model of `seen` gets right. Without a method, it is that of the damaged theory.
pub fn accuracy(kb: &Kb, method: Option<&str>) -> Result<f64> {
    let source = method.map_or("test theory on unseen.".into(), |method| {
        format!("learn model from seen for class using {method}. test model on unseen.")
    });
    Ok(report(kb, &source)?.accuracy)
}

pub fn report(kb: &Kb, source: &str) -> Result<ModelReport> {
    let report = |outcome| if let Outcome::Model(report) = outcome { Some(*report) } else { None };
    Ok(kb.run(source)?.into_iter().filter_map(report).next_back().unwrap_or_default())
}

/// A test of a column that the rule does not have yet.
fn new_cell(rule: &[Condition], random: &mut Rng) -> Condition {
    loop {
        let column = random.u32(..COLUMNS as u32) as usize;
        if [true, false].iter().all(|&value| !rule.contains(&Condition::Cell(column, value))) {
            return Condition::Cell(column, random.bool());
        }
    }
}

impl Theory {
    /// Four concepts have two rules of two or three cells each, and three rules join pairs of them.
    fn random(random: &mut Rng) -> Theory {
        let mut rule = |mut rule: Vec<Condition>, cells: std::ops::RangeInclusive<u32>| {
            (0..random.u32(cells)).for_each(|_| rule.push(new_cell(&rule, random)));
            rule
        };
        let mut concepts: Vec<_> =
            (0..CONCEPTS).map(|_| vec![rule(Vec::new(), 2..=3), rule(Vec::new(), 2..=3)]).collect();
        concepts.push(
            [[0, 1], [2, 3], [0, 3]].map(|pair| rule(pair.map(Condition::Concept).into(), 0..=1)).into(),
        );
        Theory(concepts)
    }

    fn holds(&self, concept: usize, cells: &[bool; COLUMNS]) -> bool {
        let holds = |condition: &Condition| match *condition {
            Condition::Cell(column, value) => cells[column] == value,
            Condition::Concept(concept) => self.holds(concept, cells),
        };
        self.0[concept].iter().any(|rule| rule.iter().all(holds))
    }

    /// Each fault strikes another rule.
    fn damage(&mut self, faults: usize, random: &mut Rng) {
        let mut whole: Vec<_> = self.0.iter_mut().flatten().collect();
        for fault in 0..faults {
            let rule = whole.swap_remove(random.u32(..whole.len() as u32) as usize);
            let (new, old) = (new_cell(rule, random), random.u32(..rule.len() as u32) as usize);
            match fault % 3 {
                0 => _ = rule.remove(old),
                1 => rule.push(new),
                _ => rule[old] = new,
            }
        }
    }

    fn source(&self) -> String {
        let condition = |condition: &Condition| match condition {
            Condition::Cell(column, value) => format!("seen(row: R, c{column}: {value})"),
            Condition::Concept(concept) => format!("part{concept}(R)"),
        };
        let mut source = String::new();
        for (concept, rules) in self.0.iter().enumerate() {
            let head =
                if concept == CONCEPTS { "theory(R, yes)".into() } else { format!("part{concept}(R)") };
            for rule in rules {
                _ = writeln!(
                    source,
                    "{head} :- {}.",
                    rule.iter().map(condition).collect::<Vec<_>>().join(", ")
                );
            }
        }
        source
    }
}
