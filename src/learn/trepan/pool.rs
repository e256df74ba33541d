//! The rows that a tree is grown on: the table's own, and more that are made to look like them.

use crate::error::{Code as Refusal, Error, Result};
use crate::learn::effort::Effort;
use crate::learn::table::{Attribute, Class, Code, NULL, Table};
use crate::value::Value;
use fastrand::Rng;
use indexmap::IndexSet;

const MOST_CLASSES: usize = 2_000;
/// A row is mixed with the nearest of this many.
const PARTNERS: usize = 8;
/// The greatest chances that a cell comes from another row.
const FROM_PARTNER: f64 = 0.5;
const FROM_ANY_ROW: f64 = 0.05;
/// A number moves past at most this share of the rows.
const REACH: f64 = 0.15;
/// How many made rows a real one is worth.
const REAL_WEIGHT: f64 = 2.0;
/// A leaf that made rows seldom reach makes do with fewer.
const MOST_TRIES_A_ROW: usize = 10;

/// Gives the model's class for each of the last rows of a table. Each is made from the real row that is named,
/// which has the cells that are no attributes.
pub type Ask<'a> = dyn Fn(&[Attribute], &[usize]) -> Result<Vec<Value>> + 'a;

pub struct Pool<'a> {
    /// The real rows come first. Its classes are in the order that they were met in.
    pub table: Table,
    classes: IndexSet<Value>,
    real_rows: usize,
    /// For each row, the real one that it is, or was made from.
    origins: Vec<usize>,
    spreads: Vec<Spread>,
    ask: &'a Ask<'a>,
    random: Rng,
}

/// How the real rows fill a column.
struct Spread {
    /// Those that are not null.
    sorted: Vec<Code>,
    /// For each value, the share of those that are less, and half of those that are equal.
    ranks: Vec<f32>,
}

impl Spread {
    fn of(attribute: &Attribute) -> Spread {
        let (mut sorted, mut ranks) = (Vec::new(), vec![0.5]);
        for (count, code) in attribute.frequencies().into_iter().zip(0..).skip(1) {
            ranks.push((sorted.len() as f32 + count as f32 / 2.0) / attribute.codes.len() as f32);
            sorted.resize(sorted.len() + count, code);
        }
        Spread { sorted, ranks }
    }

    /// A value that lies up to [`REACH`] away.
    fn near(&self, code: Code, random: &mut Rng) -> Code {
        let [first, end] =
            [code, code + 1].map(|code| self.sorted.partition_point(|&other| other < code) as f64);
        let shift = (random.f64() - random.f64()) * REACH * self.sorted.len() as f64;
        let at = (first + random.f64() * (end - first) + shift).abs() as usize;
        self.sorted[at.min((2 * self.sorted.len() - 1).saturating_sub(at)).min(self.sorted.len() - 1)]
    }
}

impl<'a> Pool<'a> {
    /// `labels` are the model's, for the real rows.
    pub fn new(attributes: Vec<Attribute>, labels: Vec<Value>, ask: &'a Ask<'a>) -> Result<Pool<'a>> {
        let mut pool = Pool {
            spreads: attributes.iter().map(Spread::of).collect(),
            table: Table { attributes, classes: Vec::new(), costs: Vec::new(), labels: Vec::new() },
            classes: IndexSet::new(),
            real_rows: labels.len(),
            origins: Vec::from_iter(0..labels.len()),
            ask,
            random: Rng::with_seed(1),
        };
        pool.label(labels).map(|()| pool)
    }

    pub fn is_real(&self, row: usize) -> bool {
        row < self.real_rows
    }

    pub fn made_rows(&self) -> usize {
        self.table.len() - self.real_rows
    }

    /// A whole number, so that sums are exact.
    pub fn weight(&self, row: usize) -> f64 {
        if self.is_real(row) { REAL_WEIGHT } else { 1.0 }
    }

    pub fn weight_of(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.weight(row)).sum()
    }

    /// Makes rows like these, and adds those that `arrive`, until there are `wanted`.
    pub(super) fn top_up(
        &mut self,
        rows: &mut Vec<usize>,
        wanted: usize,
        arrives: impl Fn(&Table, usize) -> bool,
        effort: &Effort,
    ) -> Result<()> {
        let (first, missing) = (self.table.len(), wanted.saturating_sub(rows.len()));
        for _ in (0..missing * MOST_TRIES_A_ROW).take_while(|tries| tries % 64 != 0 || effort.goes_on()) {
            let origin = self.origins[rows[self.random.u32(..rows.len() as u32) as usize]];
            self.make_row(origin);
            if !arrives(&self.table, self.origins.len()) {
                self.table.attributes.iter_mut().for_each(|attribute| _ = attribute.codes.pop());
                continue;
            }
            self.origins.push(origin);
            if self.origins.len() == first + missing {
                break;
            }
        }
        if self.origins.len() > first {
            match (self.ask)(&self.table.attributes, &self.origins[first..]) {
                Ok(labels) => self.label(labels)?,
                Err(error) if effort.goes_on() => {
                    return Err(error.with_help(
                        "if the model fails only on made rows, guard its rule or learn `with sample: 0`",
                    ));
                }
                Err(_) => {}
            }
        }
        rows.extend(first..self.table.len());
        Ok(())
    }

    /// Adds a row with some values of a near one, and its numbers moved a little. Drawing each column on its own
    /// would spend the tree on combinations that never occur.
    fn make_row(&mut self, origin: usize) {
        let Pool { table, spreads, random, real_rows, .. } = self;
        let any_row = |random: &mut Rng| random.u32(..*real_rows as u32) as usize;
        let distance = |other: usize| -> f32 {
            let apart = |(attribute, spread): (&Attribute, &Spread)| {
                let [a, b] = [origin, other].map(|row| attribute.codes[row] as usize);
                if attribute.is_ordered() {
                    (spread.ranks[a] - spread.ranks[b]).abs()
                } else {
                    f32::from(a != b) / 2.0
                }
            };
            table.attributes.iter().zip(&*spreads).map(apart).sum()
        };
        let others = (0..PARTNERS).map(|_| any_row(random)).map(|row| (distance(row), row));
        let partner = others.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(origin, |(_, row)| row);
        let boldness = random.f64();
        for (attribute, spread) in table.attributes.iter_mut().zip(&*spreads) {
            let row = match random.f64() {
                chance if chance < FROM_ANY_ROW * boldness => any_row(random),
                chance if chance < FROM_PARTNER * boldness => partner,
                _ => origin,
            };
            let code = attribute.codes[row];
            let moves = attribute.is_ordered() && code != NULL;
            attribute.codes.push(if moves { spread.near(code, random) } else { code });
        }
    }

    fn label(&mut self, labels: Vec<Value>) -> Result<()> {
        self.table.labels.extend(labels.into_iter().map(|class| self.classes.insert_full(class).0 as Class));
        self.table.classes.extend(self.classes.iter().skip(self.table.classes.len()).cloned());
        if self.classes.len() <= MOST_CLASSES {
            return Ok(());
        }
        Err(Error::new(Refusal::CannotLearn, format!("the model gives more than {MOST_CLASSES} classes"))
            .with_help("write rules that put its answers in groups, and extract from those"))
    }
}
