//! `consult`: whether what is known of a case settles a model's answer, and what to ask if it does not.
//!
//! The model's rules are run once on a row whose unknown cells are symbols, which gives a circuit. Each unknown
//! column is cut into the cells that the circuit tells apart. The answer is settled if bounds on the gates show it
//! to be the same everywhere, halving the regions in which they do not. Whatever is not shown counts as open.

mod body;
mod cells;
mod circuit;
mod ground;
mod judge;
mod margin;
mod question;
mod reach;
mod span;

use crate::engine::{Database, Relation};
use crate::error::{Code, Result};
use crate::job::Job;
use crate::program::plain::Predicate;
use crate::value::{Id, Kind, Value};
use circuit::{Budget, Circuit, Gate, Node};
use judge::Judge;
use reach::Reach;
use std::cell::RefCell;
use std::collections::BTreeSet;

/// In visits to a gate: about a second's worth.
const WORK: usize = 100_000_000;

/// What is known of one cell of the case.
#[derive(Clone, PartialEq)]
pub enum Known {
    Nothing,
    Among(Vec<Value>),
    /// Numbers, both included.
    Between(Value, Value),
}

/// A column of the case.
#[derive(Clone)]
pub struct Attribute {
    pub known: Known,
    /// Whether any rule reads it.
    pub is_read: bool,
    /// Whether the user may still be asked for it.
    pub is_askable: bool,
    /// Those of its values. Unless they are declared, it may also have those that the rules compare it with.
    pub kinds: BTreeSet<Kind>,
    pub is_declared: bool,
    pub is_whole: bool,
    /// Some values from the table, sorted, with repeats.
    pub seen: Vec<Value>,
}

impl Attribute {
    pub fn value(&self) -> Option<&Value> {
        if let Known::Among(values) = &self.known {
            values.first().filter(|_| values.len() == 1)
        } else {
            None
        }
    }

    fn is_open(&self) -> bool {
        self.is_read && self.value().is_none()
    }
}

pub enum Advice {
    /// For each of the model's facts about the case: its second column, `true` if it has none, or a list of several.
    Settled(Vec<Value>),
    /// The column to ask for, and values that the rules name for it.
    Ask(usize, Vec<Value>),
    /// Only columns that cannot be asked for could settle it.
    Stuck,
}

/// A model, and the key of one row of its table. Columns are counted from the key, which is known.
pub struct Consultation<'a> {
    database: &'a Database,
    model: (Predicate, usize),
    table: Predicate,
    /// The table without the case, as far as the model's answer depends on it.
    others: Relation,
    reach: Reach<'a>,
    key: Id,
    /// Those that read the table are derived anew each time. The others are read once.
    relations: RefCell<hashbrown::HashMap<Predicate, ground::Facts>>,
}

impl<'a> Consultation<'a> {
    pub fn new(
        database: &'a Database,
        model: (Predicate, usize),
        table: Predicate,
        others: Relation,
        key: Id,
    ) -> Self {
        let reach = Reach::new(database.program(), &model.0, &table);
        let others =
            if reach.keeps_rows_apart(&model.0, &table) { Relation::empty(others.arity()) } else { others };
        Consultation { database, model, table, others, reach, key, relations: RefCell::default() }
    }

    pub fn advise(&self, case: &[Attribute], job: &Job) -> Result<Advice> {
        if !case.iter().any(Attribute::is_open) {
            return self.run(case, job).map(Advice::Settled);
        }
        let budget = Budget::new(WORK, job);
        let first = case.iter().position(|column| column.is_open() && column.is_askable);
        let Some(mut judge) = within_budget(self.judge(case, &budget))? else {
            return Ok(first.map_or(Advice::Stuck, |column| Advice::Ask(column, Vec::new())));
        };
        let doubt = match within_budget(judge.settle(&budget))? {
            Some(Ok(answer)) => return Ok(Advice::Settled(answer)),
            Some(Err(doubt)) => Some(doubt),
            None => None,
        };
        // If no column is to blame, a rule faults. The engine tells of that once all is known.
        let none_skipped = case.iter().all(|column| !column.is_open() || column.is_askable);
        let question = judge.question(case, doubt, job)?.or(first.filter(|_| none_skipped));
        Ok(question.map_or(Advice::Stuck, |column| Advice::Ask(column, judge.named_values(column))))
    }

    /// Known columns that settle the answer, none of which is shown to be needless. The case is settled.
    pub fn justify(&self, case: &[Attribute], job: &Job) -> Result<Vec<usize>> {
        let is_known = |at: &usize| case[*at].is_read && case[*at].known != Known::Nothing;
        let (known, mut case): (Vec<usize>, _) = ((1..case.len()).filter(is_known).collect(), case.to_vec());
        let mut needed = Vec::new();
        for &column in known.iter().rev() {
            let budget = Budget::new(WORK / known.len(), job);
            let before = std::mem::replace(&mut case[column].known, Known::Nothing);
            let settled = self.judge(&case, &budget).and_then(|mut judge| judge.settle(&budget));
            if !matches!(within_budget(settled)?, Some(Ok(_))) {
                case[column].known = before;
                needed.insert(0, column);
            }
        }
        Ok(needed)
    }

    fn judge(&self, case: &[Attribute], budget: &Budget) -> Result<Judge<'a>> {
        let mut circuit = Circuit::new(self.database.dictionary());
        let mut cell = |(at, column): (usize, &Attribute)| match column.value() {
            None if column.is_read => circuit.add(Gate::Column(at)),
            value => circuit.known(value.unwrap_or(&Value::Null)),
        };
        let row: Vec<Node> = case.iter().enumerate().map(&mut cell).collect();
        let outputs = self.ground(row, &mut circuit, budget)?;
        Judge::new(circuit, outputs, case, budget)
    }

    /// What the engine gives. All that the rules read is known.
    fn run(&self, case: &[Attribute], job: &Job) -> Result<Vec<Value>> {
        let (mut database, dictionary) = (self.database.clone(), self.database.dictionary());
        let row =
            case.iter().map(|column| column.value().map_or(Id::NULL, |it| dictionary.intern(it))).collect();
        let (mut table, mut program) = (self.others.clone(), database.program().clone());
        table.insert_all(&Relation::from_rows(case.len(), vec![row], job)?, job)?;
        if program.definition(&self.table).is_some() {
            program.remove(&self.table);
            database.set_program(program);
        }
        database.set_stated(self.table.clone(), table);
        let (mut circuit, mut answer) = (Circuit::new(dictionary), Vec::new());
        let facts =
            database.relation(&self.model.0, self.model.1, job)?.sorted(&[], None, dictionary, job)?;
        for fact in facts.chunks(self.model.1).filter(|fact| fact[0] == self.key) {
            let node = circuit.answer(&Vec::from_iter(fact[1..].iter().copied().map(Node::Known)));
            answer.extend(circuit.value(node).map(|value| value.into_owned()));
        }
        Ok(answer)
    }
}

/// `None` if the rules cannot be followed, or not within the budget.
fn within_budget<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.code() == Code::TooManyCases { Ok(None) } else { Err(error) })
}
