//! What statements give.

mod answers;
mod change;
mod json;

pub use answers::{Answers, Row, Rows};
pub use change::{Change, Removed};
pub use json::{Chunks, Piece};

use crate::error::{Error, Result};
use crate::learn::ModelReport;
use crate::reason::{Proof, WhyNot};
use serde::{Deserialize, Serialize};

/// One thing that a statement has to tell: a result, a change or a notice.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// The result of a query.
    Answers(Answers),
    /// The result of `show NAME.`: source that defines the relation.
    Source(String),
    /// The result of `show.`, in order of name.
    Relations(Vec<RelationSummary>),
    /// The result of `why`.
    Proof(Proof),
    /// The result of `why not`.
    WhyNot(WhyNot),
    /// The rows that the query of a `watch` starts with, and then those that a commit adds and removes.
    #[expect(missing_docs, reason = "the fields are explained with their variant")]
    Watched { watch: usize, added: Answers, removed: Answers },
    /// The result of `learn`, `test` or `revise` on a table.
    Model(Box<ModelReport>),
    /// A change, which lasts if its transaction commits.
    Change(Change),
    /// Something that the user should know, such as a title row that an import skipped.
    Notice(String),
    /// Something that ran, but looks like a mistake.
    Warning(Error),
}

impl Outcome {
    /// Whether it is what a statement asked for, rather than a remark.
    pub fn is_result(&self) -> bool {
        !matches!(self, Outcome::Change(_) | Outcome::Notice(_) | Outcome::Warning(_))
    }
}

/// One line of `show.`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RelationSummary {
    /// Its name.
    pub name: String,
    /// How many columns it has.
    pub arity: usize,
    /// Their names, if they have any.
    pub columns: Vec<String>,
    /// How many facts are stated. Derived ones are not counted, as that would compute them.
    pub facts: usize,
    /// How many rules define it.
    pub rules: usize,
}

/// Takes outcomes as they happen.
pub trait Listener {
    /// An error stops the run, and rolls it back.
    fn receive(&mut self, outcome: Outcome) -> Result<()>;

    /// Once this is false, questions are skipped. Changes are still made.
    fn wants_results(&self) -> bool {
        true
    }

    /// Whether to keep `what` an interrupted `learn` has found, and go on. Whoever says yes must first
    /// [reset](crate::Cancel::reset) the cancellation.
    fn keeps_unfinished(&mut self, _what: &str) -> bool {
        false
    }

    /// Puts a question to the user while a statement runs. `None` means that nobody is there, or that the user
    /// wants no more questions: the statement then answers from what is stored. An error stops the run.
    fn ask(&mut self, _question: &str, _choices: &[String]) -> Result<Option<Reply>> {
        Ok(None)
    }
}

/// What the user says to a [question](Listener::ask).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// The position of one of the question's choices.
    Choice(usize),
    /// The answer to a question that has no choices.
    Text(String),
    /// The user does not know.
    Skipped,
}

impl Listener for Vec<Outcome> {
    fn receive(&mut self, outcome: Outcome) -> Result<()> {
        self.push(outcome);
        Ok(())
    }
}

/// "1 fact" or "12,345 facts".
pub fn count(number: usize, noun: &str) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if number == 1 { "" } else { "s" })
}
