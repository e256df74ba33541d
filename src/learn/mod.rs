//! Learns rules from a table. Every learner reads one [`Table`], gives one form of rule, and shares one printer.

mod aq;
pub mod automaton;
pub mod bayes;
mod binned;
mod boost;
pub mod classic;
pub mod decompose;
mod effort;
pub mod formula;
mod fuzzy;
mod hcv;
mod holographic;
mod hull;
mod id3;
mod information;
mod learned;
mod list;
pub mod local_units;
pub mod network;
mod options;
pub mod paths;
pub mod patterns;
mod print;
mod read;
pub mod refine;
pub mod relational;
mod report;
mod rough;
mod rule;
pub mod schema;
mod scoring;
mod table;
pub mod theory;
mod tidy;
pub mod trepan;
pub mod validity;

pub use aq::standing::{Standing, conditions, verdict};
pub use aq::{Stars, revise::revise, simplify::simplify};
pub use effort::Effort;
pub use information::InformationScore;
pub use learned::{learn, outline};
pub use options::{Method, Options, count, each, flag, read_options, seed, unknown, word};
pub use print::{CELLS, KINDS, Printer, SCORES, VOTES, kind_rules};
pub use read::{Reading, Sheet, Taxonomy};
pub use report::{Branch, ClassScore, Fidelity, ModelReport, RuleScore};
pub use rough::admits;
pub use rule::{Coverage, Rule};
pub use table::{Attribute, Class, Rows, Table};

use crate::error::{Code, Error, Result};

/// The class that each row gets from a model of the other folds.
pub fn cross_validate(
    table: &Table,
    folds: usize,
    options: &Options,
    job: &crate::job::Job,
) -> Result<(Vec<Option<Class>>, InformationScore)> {
    let opinions = by_folds(table, folds, job, |training, held_out, effort| {
        Ok(learn(&table.with_rows(training), options, effort)?.opinions(&table.with_rows(held_out), effort))
    })?;
    let priors = Vec::from_iter(table.by_class().iter().map(|rows| rows.len() as f64 / table.len() as f64));
    let answers =
        table.labels.iter().map(|&label| priors[label as usize]).zip(opinions.iter().map(|it| it.belief));
    Ok((opinions.iter().map(|it| it.class).collect(), InformationScore::new(&priors, answers)))
}

/// `judge` learns from the first rows, and tells of each of the second. Each fold has its share of every class.
pub fn by_folds<T>(
    table: &Table,
    folds: usize,
    job: &crate::job::Job,
    judge: impl Fn(&[usize], &[usize], &Effort) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    if folds > table.len() {
        let message =
            format!("only {} of the rows have a class, which is too few for {folds} folds", table.len());
        return Err(Error::new(Code::BadOption, message).with_help("ask for no more folds than rows"));
    }
    let (mut order, mut judged) = (Vec::from_iter(0..table.len()), Vec::new());
    binned::shuffle(&mut order, &mut fastrand::Rng::with_seed(1));
    order.sort_by_key(|&row| table.labels[row]);
    for fold in 0..folds {
        let effort = Effort::new(job, format!("testing fold {} of {folds}", fold + 1));
        let held_out: Vec<usize> = order.iter().copied().skip(fold).step_by(folds).collect();
        let rest = table::without(table.all_rows(), &held_out.iter().copied().collect());
        let given = judge(&Vec::from_iter(rest.ones()), &held_out, &effort)?;
        effort.finish()?;
        judged.extend(held_out.into_iter().zip(given));
    }
    judged.sort_unstable_by_key(|&(row, _)| row);
    Ok(judged.into_iter().map(|(_, it)| it).collect())
}
