//! A small feed-forward network over a table's columns. Its weights are stored as facts, and rules run it.
//!
//! All arithmetic is in a fixed order and through libm, so a seed gives the same weights on every machine.

pub mod adam;
pub mod encoding;
pub mod layers;
pub mod source;
mod stored;

use super::effort::Effort;
use super::options::{count, share};
use super::table::{Class, Table};
use crate::value::Value;
use encoding::Encoding;
use layers::{Activity, Layers, Training};

pub struct Network {
    pub encoding: Encoding,
    pub layers: Layers,
    /// Sorted. The first of those with the highest score wins.
    pub classes: Vec<Value>,
}

const MOST_HIDDEN: usize = 256;
/// With more rows, decay is too slight to be worth a second try.
const MOST_ROWS_RETRIED: usize = 5_000;
/// A network that errs on this share of the rows may be stuck.
const STUCK: f32 = 0.4;
const MOST_EPOCHS: usize = 1_000_000;

impl Training {
    pub const OPTIONS: [&str; 4] = ["hidden", "epochs", "decay", "seed"];

    /// Fails with what the option takes.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), &'static str> {
        let up_to = |most: usize| count(value).ok().filter(|&count| count <= most);
        match name {
            "hidden" => self.hidden = up_to(MOST_HIDDEN).ok_or("a whole number from 1 to 256")?,
            "epochs" => self.epochs = Some(up_to(MOST_EPOCHS).ok_or("a whole number from 1 to 1000000")?),
            "decay" => self.decay = Some(share(value).ok_or("a number from 0 to 1")?),
            _ => self.seed = super::options::seed(value)?,
        }
        Ok(())
    }
}

impl Network {
    pub fn learn(table: &Table, training: Training, effort: &Effort) -> Network {
        let encoding = Encoding::of(table);
        let inputs = encoding.inputs(table);
        let train = |rows: &[usize], training: Training, decay: f64, share: f32| {
            let labels: Vec<Class> = rows.iter().map(|&row| table.labels[row]).collect();
            let rows = (encoding.width(), |at: usize| inputs.row(rows[at]));
            Layers::train(rows, (&labels, &table.costs), (training, decay), (effort, share))
        };
        let (all, decay) =
            (Vec::from_iter(0..table.len()), training.decay.unwrap_or(usual_decay(table.len())));
        let is_settled = training.decay.is_some() || all.len() > MOST_ROWS_RETRIED;
        let mut layers = train(&all, training, decay, if is_settled { 1.0 } else { 0.4 });
        if is_settled {
            return Network { encoding, layers, classes: table.classes.clone() };
        }

        let mistakes = |layers: &Layers, rows: &[usize]| {
            let mut activity = Activity::default();
            let cost = |&row: &usize| {
                layers.run(inputs.row(row), &mut activity);
                if activity.class() == table.labels[row] { 0.0 } else { table.cost(row) }
            };
            rows.iter().map(cost).sum::<f32>()
        };
        // Less decay is better if it errs less on rows that it has not seen than this does on the same, seen.
        let (held_out, rest): (Vec<usize>, Vec<usize>) = all.iter().partition(|&&row| row % 5 == 2);
        let before = mistakes(&layers, &held_out);
        if before > 0.0 && mistakes(&train(&rest, training, decay / 10.0, 0.25), &held_out) < 0.8 * before {
            layers = train(&all, training, decay / 10.0, 0.25);
        }

        // Where no few columns tell anything, as in parity, small weights find no slope to follow.
        let before = mistakes(&layers, &all);
        if before >= STUCK * all.iter().map(|&row| table.cost(row)).sum::<f32>() {
            let bolder =
                train(&all, Training { boldness: 4.0 * training.boldness, ..training }, decay / 10.0, 0.1);
            if mistakes(&bolder, &all) < before / 2.0 {
                layers = bolder;
            }
        }
        Network { encoding, layers, classes: table.classes.clone() }
    }

    /// For each hidden unit, its sum on each row.
    pub fn hidden_sums(&self, table: &Table) -> Vec<Vec<f64>> {
        let (inputs, mut sums) = (self.encoding.inputs(table), Vec::new());
        let mut units = vec![Vec::new(); self.layers.hidden.targets];
        for row in 0..table.len() {
            self.layers.hidden.sums(inputs.row(row), &mut sums);
            units.iter_mut().zip(&sums).for_each(|(unit, &sum)| unit.push(sum));
        }
        units
    }

    /// The class of each row.
    pub fn run(&self, table: &Table, effort: &Effort) -> Vec<Option<Class>> {
        let (inputs, mut activity) = (self.encoding.inputs(table), Activity::default());
        let class = |row: usize| {
            effort.goes_on().then(|| {
                self.layers.run(inputs.row(row), &mut activity);
                activity.class()
            })
        };
        (0..table.len()).map(class).collect()
    }
}

/// More rows need less restraint. A handful is a truth table rather than a sample, and is to be fitted.
fn usual_decay(rows: usize) -> f64 {
    let rows = rows as f64;
    (1.0 / rows).min(rows / 20_000.0)
}
