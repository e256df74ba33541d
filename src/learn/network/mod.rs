//! A small feed-forward network over a table's columns. Its weights are stored as facts, and rules run it.
//!
//! All arithmetic is in a fixed order and through libm, so a seed gives the same weights on every machine.

pub mod adam;
pub mod encoding;
pub mod layers;
mod source;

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
            _ => self.seed = value.as_i64().ok_or("a whole number")?.cast_unsigned(),
        }
        Ok(())
    }
}

impl Network {
    pub fn learn(table: &Table, training: Training, effort: &Effort) -> Network {
        let encoding = Encoding::of(table);
        let inputs = encoding.inputs(table);
        let rows = (encoding.width(), |at| inputs.row(at));
        let layers = Layers::train(rows, (&table.labels, &table.costs), training, effort);
        Network { encoding, layers, classes: table.classes.clone() }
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
