//! From a relation to a [`Table`], or to the reason why nothing can be learned from it.

mod column;
mod identifier;
mod sheet;
mod taxonomy;

pub use sheet::Sheet;
pub use taxonomy::Taxonomy;

use super::options::{Method, Options, Weights};
use super::table::{Attribute, NULL, Table};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{Brief, Word};
use identifier::{Position, Role};
use std::cell::LazyCell;

/// A report compares each class with each.
const MOST_CLASSES: usize = 2_000;

pub struct Reading {
    pub table: Table,
    /// Where in the sheet each row of the table is.
    pub rows: Vec<usize>,
    pub notices: Vec<String>,
}

impl Sheet<'_> {
    /// The rows that have a class in this column.
    pub fn table(
        &self,
        class: usize,
        options: &Options,
        taxonomy: Option<&Taxonomy>,
        job: &Job,
    ) -> Result<Reading> {
        let labels = self.attribute(class);
        let rows = self.labelled(class)?;
        if labels.values.len() > MOST_CLASSES + 1 {
            let (column, classes) = (Word(&labels.name), labels.values.len() - 1);
            return Err(Error::new(
                Code::CannotLearn,
                format!("`{column}` has {classes} classes, and the limit is {MOST_CLASSES}"),
            )
            .with_help("derive a table that puts its values in groups, and learn from that"));
        }

        let (mut attributes, notices) = self.attributes(Some(class), options, taxonomy, job)?;
        for attribute in attributes.iter_mut().filter(|_| rows.len() < self.len()) {
            attribute.codes = rows.iter().map(|&row| attribute.codes[row]).collect();
        }
        let mut table = Table {
            attributes,
            classes: labels.values[1..].to_vec(),
            costs: vec![1.0; labels.values.len() - 1],
            labels: labels.codes.iter().filter(|&&code| code != NULL).map(|code| code - 1).collect(),
        };
        weigh(&mut table, &options.weights)?;
        if options.method == Method::Boost {
            job.reserve(table.len() * table.classes.len() * size_of::<Option<i32>>())?;
        }
        Ok(Reading { table, rows, notices })
    }

    /// The columns to learn from, over all rows, and notices of those that are left out.
    pub fn attributes(
        &self,
        class: Option<usize>,
        options: &Options,
        taxonomy: Option<&Taxonomy>,
        job: &Job,
    ) -> Result<(Vec<Attribute>, Vec<String>)> {
        let named = options
            .ignore
            .iter()
            .chain(&options.nominal)
            .chain(&options.numeric)
            .chain(options.order.iter().map(|(name, _)| name));
        named.into_iter().try_for_each(|name| self.position(name).map(drop))?;
        let wanted = |&at: &usize| Some(at) != class && !options.ignore.contains(self.name_of(at));
        let columns = (1..self.schema.arity).filter(wanted).collect();
        let all = job.map(columns, |at| self.scaled(at, options, taxonomy))?;
        Ok(self.without_identifiers(all, class, options))
    }

    /// The attributes that describe the rows, and what there is to say of those that may only identify them.
    fn without_identifiers(
        &self,
        mut attributes: Vec<Attribute>,
        class: Option<usize>,
        options: &Options,
    ) -> (Vec<Attribute>, Vec<String>) {
        let (is_alone, mut notices) = (attributes.len() == 1, Vec::new());
        let labels = LazyCell::new(|| class.map(|class| self.attribute(class)));
        attributes.retain(|attribute| {
            if options.nominal.contains(&attribute.name) || options.numeric.contains(&attribute.name) {
                return true;
            }
            let position = match self.name_of(0) == "row" && *self.name_of(1) == attribute.name {
                _ if is_alone => Position::Alone,
                true => Position::Leading,
                false => Position::Other,
            };
            let (name, role) = (Word(&attribute.name), identifier::role(attribute, position, || labels.as_ref()));
            let option = if attribute.is_ordered() { "numeric" } else { "nominal" };
            notices.extend(match role {
                Role::Describes => None,
                Role::Identifies => Some(format!(
                    "left out `{name}`, which only identifies rows; `with {option}: [{name}]` keeps it"
                )),
                Role::Doubtful => Some(format!(
                    "took `{name}` for a measurement, though it numbers the rows; `with ignore: [{name}]` leaves it out"
                )),
            });
            !matches!(role, Role::Identifies)
        });
        (attributes, notices)
    }

    /// All rows and columns as they are, without a class.
    pub fn plain_table(&self, job: &Job) -> Result<Table> {
        let attributes: Vec<Attribute> =
            job.map((1..self.schema.arity).collect(), |at| Ok(self.attribute(at)))?;
        Ok(Table { attributes, classes: Vec::new(), costs: Vec::new(), labels: vec![0; self.len()] })
    }
}

impl Table {
    /// The position of a class that an option names.
    pub fn class_named(&self, class: &crate::Value) -> Result<usize> {
        self.classes.binary_search(class).map_err(|_| {
            let known: Vec<_> = self.classes.iter().take(10).map(|class| Brief(class).to_string()).collect();
            Error::new(Code::BadOption, format!("no row has the class {}", Brief(class)))
                .with_help(format!("the classes include {}", known.join(", ")))
        })
    }
}

fn weigh(table: &mut Table, weights: &Weights) -> Result<()> {
    let counts = table.tally(0..table.len());
    let mut costs = vec![1.0; counts.len()];
    match weights {
        Weights::Balanced => costs = counts.iter().map(|count| 1.0 / count).collect(),
        Weights::Given(weights) => {
            for (class, weight) in weights {
                costs[table.class_named(class)?] = *weight;
            }
        }
    }
    let mean = costs.iter().zip(&counts).map(|(cost, count)| cost * count).sum::<f64>() / table.len() as f64;
    table.costs = costs.iter().map(|cost| (cost / mean) as f32).collect();
    Ok(())
}
