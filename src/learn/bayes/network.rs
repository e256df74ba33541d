//! The Bayesian network: a neuron for each value of each column, and no column that is the class. It runs as rules.
//!
//! Each missing cell starts with its likeliest value, given the known cells. Then the guess that gains most from
//! changing does so, until none gains. Weights are symmetric, so each change lowers the energy, and this ends.

use super::column::Column;
use super::{VALUES, WEIGHTS, intervals, m_estimate};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::learn::print::Printer;
use crate::learn::scoring::{Scoring, TIE, Tables, number};
use crate::learn::table::Table;
use crate::value::{Value, Word};
use arcstr::ArcStr;

const INTERVALS: usize = 5;
/// Each has a weight to every other.
const MOST_NEURONS: usize = 1_000;
pub const NEURONS: &str = "_neuron";
const MISSING: &str = "_missing";
pub const GUESSES: &str = "_guess";

pub struct Network {
    columns: Vec<Column>,
    m: f64,
}

impl Network {
    pub fn new(table: &Table, options: Scoring, job: &Job) -> Result<Network> {
        let intervals = options.intervals.unwrap_or(INTERVALS);
        let mut columns = job.map(table.all_attributes(), |at| {
            Ok(Column::new(table, at, || intervals::equally_full(&table.attributes[at], intervals)))
        })?;
        columns.retain(|column| !column.bins.is_empty());
        let network = Network { columns, m: options.m };
        let (neurons, widest) = (network.neurons(), network.columns.iter().max_by_key(|it| it.bins.len()));
        match widest {
            Some(widest) if neurons > MOST_NEURONS => Err(Error::new(
                Code::CannotLearn,
                format!("the network would have {neurons} neurons, and the limit is {MOST_NEURONS}"),
            )
            .with_help(format!(
                "leave out columns with many values, as in `with ignore: [{}]`",
                widest.name()
            ))),
            _ => Ok(network),
        }
    }

    pub fn neurons(&self) -> usize {
        self.columns.iter().map(|column| column.bins.len()).sum()
    }

    /// The model is the table with its gaps filled. `names` are all its columns but the key.
    pub fn rules(&self, printer: &Printer, names: &[ArcStr]) -> Vec<String> {
        let [values, weights, neurons, guess, missing, drive, activation, better, state] =
            [VALUES, WEIGHTS, NEURONS, GUESSES, MISSING, "_drive", "_activation", "_better", "_state"]
                .map(|ending| printer.helper(ending));
        let (mut head, mut cells, mut fills) = (String::new(), Vec::new(), String::new());
        for (name, at) in names.iter().zip(1..) {
            let column = Value::Text(name.clone());
            head += &format!(", Filled{at}");
            cells.push(format!("{}: Cell{at}", Word(name)));
            fills += &format!(
                ", Filled{at} = coalesce(Cell{at}, first(list(Guess) {{ {guess}(Row, {column}, Guess, _) }}))"
            );
        }
        let weight = format!("{weights}(Column, Value, Other, Seen, Weight)");
        let mut rules = vec![
            format!("{}(Row{head}) :- {}{fills}.", Word(printer.model), printer.row(&cells)),
            format!(
                "{guess}(Row, Column, Typical, 1 / Total) :- {state}(Row, Guesses), \
                 not {better}(Row, Guesses, _, _, _, _), [Column, Value] in Guesses, \
                 {neurons}(Column, Value, Typical, _), {activation}(Row, Guesses, Column, Value, Top), \
                 Total = sum(pow(2, Bits - Top)) {{ {activation}(Row, Guesses, Column, _, Bits) }}."
            ),
            format!(
                "{state}(Row, Guesses) :- {missing}(Row, _), Guesses = list([Column, last(Best)]) {{ \
                 {missing}(Row, Column), Best = min([-Bits, Value]) {{ {drive}(Row, Column, Value, Bits) }} }}."
            ),
            format!(
                "{state}(Row, sort(append(remove(Guesses, [Column, Old]), [Column, New]))) :- \
                 {state}(Row, Guesses), [_, Column, Old, New] = min([-Gain, Where, From, To]) {{ \
                 {better}(Row, Guesses, Where, From, To, Gain) }}."
            ),
            format!(
                "{better}(Row, Guesses, Column, Old, New, Gain) :- [Column, Old] in Guesses, \
                 {activation}(Row, Guesses, Column, Old, Now), {activation}(Row, Guesses, Column, New, Then), \
                 Gain = Then - Now, Gain > {TIE:e}."
            ),
            format!(
                "{activation}(Row, Guesses, Column, Value, Bits) :- {drive}(Row, Column, Value, Drive), \
                 is_list(Guesses), Bits = Drive + sum(Weight) {{ [Other, Seen] in Guesses, {weight} }}."
            ),
            format!(
                "{drive}(Row, Column, Value, Bits) :- {missing}(Row, Column), {neurons}(Column, Value, _, Prior), \
                 Bits = log2(Prior) + sum(Weight) {{ {values}(Row, Other, Seen), {weight} }}."
            ),
        ];
        if self.columns.is_empty() {
            rules.extend([printer.nothing(VALUES, "Column, Value"), printer.nothing(MISSING, "Column")]);
        }
        for column in &self.columns {
            let name = column.name();
            rules.push(format!("{missing}(Row, {name}) :- {}.", printer.row(&[format!("{name}: null")])));
            rules.extend(column.rules(printer));
        }
        rules
    }

    pub fn tables(&self, printer: &Printer, job: &Job) -> Result<Tables> {
        let (mut neurons, mut pairs) = (Vec::new(), Vec::new());
        for (at, column) in self.columns.iter().enumerate() {
            for (bin, prior) in column.bins.iter().zip(priors(column)) {
                neurons.extend([column.name(), bin.label.clone(), bin.typical.clone(), number(prior)?]);
            }
            pairs.extend(self.columns[..at].iter().map(|other| [column, other]));
        }
        let weights = job.map(pairs, |pair| self.weights(pair, printer.table))?.concat();
        Ok(Tables::from([
            printer.facts(NEURONS, &["column", "value", "typical", "prior"], neurons),
            printer.facts(WEIGHTS, &["column", "value", "other_column", "other_value", "bits"], weights),
        ]))
    }

    /// Rows of the weights between two columns, both ways. Each is the mean of the bits that either value gives
    /// the other, which differ only by their m-estimates.
    fn weights(&self, [one, other]: [&Column; 2], table: &Table) -> Result<Vec<Value>> {
        let mut both = vec![vec![0.0; other.bins.len()]; one.bins.len()];
        let (mut of_one, mut of_other) = (vec![0.0; one.bins.len()], vec![0.0; other.bins.len()]);
        for (a, b) in (0..table.len()).filter_map(|row| one.bin(table, row).zip(other.bin(table, row))) {
            for count in [&mut both[a][b], &mut of_one[a], &mut of_other[b]] {
                *count += 1.0;
            }
        }
        let bits = |part, whole, prior| libm::log2(m_estimate(part, whole, prior, self.m) / prior);
        let (mut cells, others) = (Vec::new(), priors(other));
        for (a, prior) in priors(one).into_iter().enumerate() {
            for (b, &part) in both[a].iter().enumerate() {
                let weight = (bits(part, of_other[b], prior) + bits(part, of_one[a], others[b])) / 2.0;
                let ends =
                    [[one.name(), one.bins[a].label.clone()], [other.name(), other.bins[b].label.clone()]];
                for (from, to) in [(&ends[0], &ends[1]), (&ends[1], &ends[0])] {
                    cells.extend(from.iter().chain(to).cloned().chain([number(weight)?]));
                }
            }
        }
        Ok(cells)
    }
}

fn priors(column: &Column) -> Vec<f64> {
    let known: usize = column.bins.iter().map(|bin| bin.rows).sum();
    column.bins.iter().map(|bin| bin.rows as f64 / known as f64).collect()
}
