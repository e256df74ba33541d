//! Writes a model as source: tables of weights, and the few rules that read them.

use super::Model;
use super::graph::{End, Graph, Step};
use super::mine::Rules;
use crate::error::{Code, Error, Result};
use crate::value::{Brief, List, Value, Word};
use arcstr::ArcStr;
use std::collections::{BTreeMap, BTreeSet};

/// The variables for the entities inside a path.
const STOPS: [&str; 4] = ["A", "B", "C", "D"];
/// The report names the best path of no more relations than this.
const MOST_SHOWN: usize = 20;

/// A table of the model.
pub struct Weights {
    pub columns: Vec<ArcStr>,
    /// Row after row.
    pub cells: Vec<Value>,
}

impl Weights {
    /// The tables of a model, from what each one's name ends in, its columns and its cells.
    pub fn named<const N: usize>(
        model: &str,
        tables: [(&str, &[&str], Vec<Value>); N],
    ) -> BTreeMap<ArcStr, Weights> {
        let table = |(ending, columns, cells): (&str, &[&str], _)| {
            (
                arcstr::format!("{model}{ending}"),
                Weights { columns: columns.iter().map(|&it| it.into()).collect(), cells },
            )
        };
        tables.map(table).into()
    }

    pub fn number(number: f64) -> Result<Value> {
        number.try_into().map_err(Weights::refusal)
    }

    pub fn refusal(fault: crate::Fault) -> Error {
        Error::new(Code::CannotLearn, format!("the model cannot be stored: {fault}"))
            .with_help("leave out the column with that value, as in `with ignore: [notes]`")
    }
}

impl Model {
    /// By name. A rule's number tells it from the others of its relation, so that equal points all count.
    pub fn tables(&self, model: &str) -> Result<BTreeMap<ArcStr, Weights>> {
        let mut tables = BTreeMap::new();
        let mut add = |table: &str, row: Vec<(&str, Value)>| {
            let new =
                || Weights { columns: row.iter().map(|cell| cell.0.into()).collect(), cells: Vec::new() };
            let table = tables.entry(arcstr::format!("{model}_{table}")).or_insert_with(new);
            table.cells.extend(row.into_iter().map(|cell| cell.1));
        };
        for ((at, name), rules) in (0..).zip(&self.relations).zip(&self.rules) {
            let (relation, mut numbers) =
                (|| ("relation", name.clone()), (1u32..).map(|it| ("rule", it.into())));
            let points = |points: &i32| ("points", Value::from(i64::from(*points)));
            if self.graph.is_symmetric(at) {
                add("symmetric", vec![relation()]);
            }
            for ((path, worth), number) in rules.paths.iter().zip(&mut numbers) {
                let mut row = vec![relation()];
                for (column, &step) in ["step1", "step2", "step3", "step4", "step5"].into_iter().zip(path) {
                    row.push((column, self.step(step)?));
                }
                row.extend([points(worth), number]);
                add(&format!("path{}", path.len()), row);
            }
            for ((rule, worth), number) in rules.constants.iter().zip(&mut numbers) {
                let [entity, clue] = [rule.entity, rule.clue.to].map(|at| self.entities[at as usize].clone());
                let (end, step) = (end_name(rule.end), ("step", self.step(rule.clue.step)?));
                add(end, vec![relation(), (end, entity), step, ("clue", clue), points(worth), number]);
            }
            for (it, worth) in &rules.traits {
                let (end, step) = (("end", end_name(it.end).into()), ("step", self.step(it.step)?));
                add("trait", vec![relation(), end, step, ("at_least", it.at_least.into()), points(worth)]);
            }
        }
        Ok(tables)
    }

    fn step(&self, step: Step) -> Result<Value> {
        let way = match step.is_backward() {
            _ if self.graph.is_symmetric(step.relation()) => "either",
            true => "backward",
            false => "forward",
        };
        let step = List::new(vec![self.relations[step.relation() as usize].clone(), way.into()]);
        step.map(Value::List).map_err(|fault| Error::new(Code::CannotLearn, fault.to_string()))
    }

    /// The weightiest path of each of the commonest relations.
    pub fn highlights(&self) -> Result<Vec<String>> {
        let mut relations: Vec<u32> = self.graph.relations().collect();
        relations.sort_by_key(|&relation| std::cmp::Reverse(self.graph.facts(relation).len()));
        let best =
            |at: u32| Some((at, self.rules[at as usize].paths.first().filter(|(_, points)| *points > 0)?));
        let line = |(at, (path, points)): (u32, &(super::search::Path, i32))| {
            let steps =
                path.iter().map(|&step| Ok(self.step(step)?.to_string())).collect::<Result<Vec<_>>>()?;
            Ok(format!("{}: {points} for {}", Brief(&self.relations[at as usize]), steps.join(", ")))
        };
        relations.into_iter().filter_map(best).take(MOST_SHOWN).map(line).collect()
    }

    /// `triples` names the relation that they read.
    pub fn statements(&self, model: &str, triples: &str) -> Vec<String> {
        Writer { model, triples, graph: &self.graph }.rules(&self.rules)
    }
}

struct Writer<'a> {
    model: &'a str,
    triples: &'a str,
    graph: &'a Graph,
}

impl Writer<'_> {
    /// The rules read only the tables that have facts.
    fn rules(&self, rules: &[Rules]) -> Vec<String> {
        let [step, reason] = ["step", "reason"].map(|part| self.name(part));
        let mut source = vec![self.scoring_rule(rules.iter().any(|rules| !rules.traits.is_empty()))];
        let lengths: BTreeSet<usize> =
            rules.iter().flat_map(|it| &it.paths).map(|(path, _)| path.len()).collect();
        source.extend(lengths.into_iter().map(|length| self.path_rule(length)));
        for (end, fixed, free) in [(End::Subject, "S", "O"), (End::Object, "O", "S")] {
            if rules.iter().flat_map(|it| &it.constants).any(|(rule, _)| rule.end == end) {
                let table = self.name(end_name(end));
                source.push(format!(
                    "@{table} {reason}(S, R, O, Points, N) :- \
                     {table}(R, {fixed}, Step, Clue, Points, N), {step}({free}, Step, Clue), S != O."
                ));
            }
        }
        if rules.iter().any(|rules| !rules.traits.is_empty()) {
            let [degree, fit, traits] = ["degree", "fit", "trait"].map(|part| self.name(part));
            source.push(format!("@{degree} {degree}(X, Step, count(Y)) :- {step}(X, Step, Y), X != Y."));
            source.push(format!(
                "@{fit} {fit}(R, End, X, sum(Points)) :- \
                 {degree}(X, Step, Count), {traits}(R, End, Step, Least, Points), Count >= Least."
            ));
        }
        source.extend(self.step_rules());
        source
    }

    /// It starts from the strongest reason, so that this is the one that a proof follows.
    fn scoring_rule(&self, has_traits: bool) -> String {
        let (link, [label, reason, fit]) =
            (Word(self.model), ["score", "reason", "fit"].map(|it| self.name(it)));
        let traits = format!(" + sum(P) {{ {fit}(R, subject, S, P) }} + sum(P) {{ {fit}(R, object, O, P) }}");
        format!(
            "@{label} {link}(S, R, O, Score) :- {reason}(S, R, O, Points, _), Points > 0, \
             Points = max(P) {{ {reason}(S, R, O, P, _) }}, \
             Score = sum(P) {{ {reason}(S, R, O, P, _) }}{}.",
            if has_traits { &traits } else { "" }
        )
    }

    fn path_rule(&self, length: usize) -> String {
        let [step, reason, table] = ["step", "reason", &format!("path{length}")].map(|part| self.name(part));
        let stops: Vec<&str> = ["S"].iter().chain(&STOPS[..length - 1]).chain(&["O"]).copied().collect();
        let steps: Vec<String> = (1..=length).map(|at| format!("Step{at}")).collect();
        let mut body = vec![format!("{table}(R, {}, Points, N)", steps.join(", "))];
        body.extend(
            stops
                .windows(2)
                .zip(&steps)
                .map(|(ends, kind)| format!("{step}({}, {kind}, {})", ends[0], ends[1])),
        );
        for (at, stop) in stops.iter().enumerate() {
            body.extend(stops[at + 1..].iter().map(|later| format!("{stop} != {later}")));
        }
        format!("@{table} {reason}(S, R, O, Points, N) :- {}.", body.join(", "))
    }

    fn step_rules(&self) -> Vec<String> {
        let (triple, [step, symmetric]) =
            (Word(self.triples), ["step", "symmetric"].map(|part| self.name(part)));
        let has_symmetric = self.graph.relations().any(|relation| self.graph.is_symmetric(relation));
        let one_way = if has_symmetric { format!(", not {symmetric}(R)") } else { String::new() };
        let forward = ("forward", format!("{triple}(X, R, Y){one_way}"));
        let backward = ("backward", format!("{triple}(Y, R, X){one_way}"));
        let either = ("either", format!("{symmetric}(R), ({triple}(X, R, Y) or {triple}(Y, R, X))"));
        let ways = [forward, backward].into_iter().chain(has_symmetric.then_some(either));
        ways.map(|(way, body)| format!("@{} {step}(X, [R, {way}], Y) :- {body}.", self.name(way))).collect()
    }

    fn name(&self, part: &str) -> String {
        Word(&format!("{}_{part}", self.model)).to_string()
    }
}

fn end_name(end: End) -> &'static str {
    if end == End::Subject { "subject" } else { "object" }
}
