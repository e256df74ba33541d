//! Networks and automata as facts, and the rules that run them.

use super::{Machine, Recurrent};
use crate::error::{Error, Result};
use crate::learn::paths::Weights;
use crate::value::{List, Value, Word};
use arcstr::ArcStr;
use std::collections::BTreeMap;

/// The relations that hold a network, by what their names end in.
pub const STEP_WEIGHTS: &str = "_step_weight";
pub const OUTPUT_WEIGHTS: &str = "_class_weight";
const TRANSITIONS: &str = "_next";
const STATES: &str = "_state";
/// A report lists no more states than this.
const MOST_SHOWN: usize = 30;

/// What the numbers of symbols and classes stand for. Both are sorted.
#[derive(Default)]
pub struct Legend {
    pub symbols: Vec<Value>,
    pub classes: Vec<Value>,
}

/// Writes the rules of a model that reads the strings in a column.
pub struct Reader<'a> {
    pub model: &'a str,
    /// The table, and its first column.
    pub source: &'a str,
    pub key: &'a str,
    pub column: &'a str,
}

impl Reader<'_> {
    fn names<const N: usize>(&self, endings: [&str; N]) -> [String; N] {
        endings.map(|ending| Word(&format!("{}{ending}", self.model)).to_string())
    }

    /// Defines `_string(Row, String)`, and `_run(Row, At, State)` where `At` is 0.
    fn start(&self, state: &str) -> [String; 2] {
        let [string, run] = self.names(["_string", "_run"]);
        let (source, key, column) = (Word(self.source), Word(self.key), Word(self.column));
        [
            format!("{string}(Row, coalesce(Cell, \"\")) :- {source}({key}: Row, {column}: Cell)."),
            format!("{run}(Row, 0, {state}) :- {string}(Row, _)."),
        ]
    }
}

/// `S1, S2, S3`
fn numbered(units: usize, item: impl Fn(usize) -> String) -> String {
    (1..=units).map(item).collect::<Vec<_>>().join(", ")
}

impl Recurrent {
    /// Its facts, by the name of their relation.
    pub fn tables(&self, model: &str, legend: &Legend) -> Result<BTreeMap<ArcStr, Weights>> {
        let (mut steps, mut outputs, mut rows) = (Vec::new(), Vec::new(), self.rows());
        let numbers = |row: &[f64]| {
            let weights =
                row[1..].iter().map(|&weight| Weights::number(weight)).collect::<Result<Vec<_>>>()?;
            Ok::<_, Error>([
                Weights::number(row[0])?,
                Value::List(List::new(weights).map_err(Weights::refusal)?),
            ])
        };
        for symbol in &legend.symbols {
            for (unit, row) in (1..=self.units as u32).zip(&mut rows) {
                steps.extend([symbol.clone(), unit.into()].into_iter().chain(numbers(row)?));
            }
        }
        for (class, row) in legend.classes.iter().zip(rows) {
            outputs.extend([class.clone()].into_iter().chain(numbers(row)?));
        }
        Ok(Weights::named(
            model,
            [
                (STEP_WEIGHTS, &["symbol", "unit", "bias", "weights"][..], steps),
                (OUTPUT_WEIGHTS, &["class", "bias", "weights"], outputs),
            ],
        ))
    }

    /// From the sorted facts of [`STEP_WEIGHTS`] and [`OUTPUT_WEIGHTS`], if they are a whole network.
    pub fn from_facts([steps, outputs]: &[Vec<Vec<Value>>; 2]) -> Option<(Recurrent, Legend)> {
        let symbols: Vec<_> = steps.chunk_by(|a, b| a.first() == b.first()).collect();
        let (units, mut legend, mut weights) = (symbols.first()?.len(), Legend::default(), Vec::new());
        let mut add = |row: &[Value]| {
            let [bias, Value::List(rest)] = row else { return None };
            weights.extend([bias].into_iter().chain(rest.iter()).map(Value::as_f64));
            (rest.len() == units).then_some(())
        };
        for facts in symbols {
            legend.symbols.push(facts[0].first().filter(|_| facts.len() == units)?.clone());
            for (fact, unit) in facts.iter().zip(1u32..) {
                add(fact.get(2..).filter(|_| fact[1] == unit.into())?)?;
            }
        }
        for fact in outputs {
            add(fact.get(1..)?)?;
            legend.classes.push(fact[0].clone());
        }
        let weights = weights.into_iter().collect::<Option<_>>().filter(|_| !outputs.is_empty())?;
        Some((Recurrent { units, symbols: legend.symbols.len(), weights }, legend))
    }

    pub fn statements(&self, reader: &Reader) -> Vec<String> {
        let [name, step_weight, output_weight, string, run, level, score] =
            reader.names(["", STEP_WEIGHTS, OUTPUT_WEIGHTS, "_string", "_run", "_level", "_score"]);
        let [state, weights] =
            ["S", "W"].map(|letter| numbered(self.units, |unit| format!("{letter}{unit}")));
        let sum = (1..=self.units).fold("Bias".to_owned(), |sum, unit| format!("{sum} + W{unit} * S{unit}"));
        let levels = numbered(self.units, |unit| format!("{level}(Row, At, {unit}, S{unit})"));
        let mut rules = Vec::from(
            reader.start(&format!("[{}]", numbered(self.units, |unit| u8::from(unit == 1).to_string()))),
        );
        rules.extend([
            format!(
                "{level}(Row, At + 1, Unit, Sum / sqrt(1 + Sum * Sum)) :- {run}(Row, At, [{state}]), \
                 {string}(Row, String), {step_weight}(nth(String, At), Unit, Bias, [{weights}]), Sum = {sum}."
            ),
            format!("{run}(Row, At, [{state}]) :- {levels}."),
            format!(
                "{score}(Row, Class, {sum}) :- {string}(Row, String), {run}(Row, length(String), [{state}]), \
                 {output_weight}(Class, Bias, [{weights}])."
            ),
            format!(
                "{name}(Row, Class) :- {string}(Row, _), Top = max(Points) {{ {score}(Row, _, Points) }}, \
                 Class = min(Leader) {{ {score}(Row, Leader, Top) }}."
            ),
        ]);
        rules
    }
}

impl Machine {
    /// Its facts, by the name of their relation.
    pub fn tables(&self, model: &str, legend: &Legend) -> BTreeMap<ArcStr, Weights> {
        let (mut transitions, mut states) = (Vec::new(), Vec::new());
        for ((next, &class), state) in self.next.iter().zip(&self.classes).zip(0u32..) {
            states.extend([state.into(), legend.classes[class].clone()]);
            for (symbol, &to) in legend.symbols.iter().zip(next) {
                transitions.extend([state.into(), symbol.clone(), (to as u32).into()]);
            }
        }
        Weights::named(
            model,
            [
                (TRANSITIONS, &["state", "symbol", "next"][..], transitions),
                (STATES, &["state", "class"], states),
            ],
        )
    }

    pub fn statements(reader: &Reader) -> Vec<String> {
        let [name, next, state, string, run] = reader.names(["", TRANSITIONS, STATES, "_string", "_run"]);
        let mut rules = Vec::from(reader.start("0"));
        rules.extend([
            format!(
                "{run}(Row, At + 1, Next) :- {run}(Row, At, State), {string}(Row, String), \
                 {next}(State, nth(String, At), Next)."
            ),
            format!(
                "{name}(Row, Class) :- {string}(Row, String), {run}(Row, length(String), State), {state}(State, Class)."
            ),
        ]);
        rules
    }

    /// A line for each state.
    pub fn drawing(&self, legend: &Legend) -> Vec<String> {
        let line = |(state, (next, &class)): (usize, (&Vec<usize>, &usize))| {
            let moves: Vec<_> =
                legend.symbols.iter().zip(next).map(|(symbol, to)| format!("{symbol} → {to}")).collect();
            format!("state {state} ({}): {}", legend.classes[class], moves.join(", "))
        };
        let more = (self.next.len() > MOST_SHOWN).then(|| "… and more, which `show` lists".into());
        self.next.iter().zip(&self.classes).enumerate().take(MOST_SHOWN).map(line).chain(more).collect()
    }
}
