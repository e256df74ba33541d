//! The instructions of a join.

use super::Sweep;
use crate::engine::relation::Order;
use crate::program::plain::{Part, Predicate, Term, Var};
use crate::value::{Aggregator, Comparison, Connective, Function, Id};
use arcstr::ArcStr;
use std::sync::Arc;

/// Holds an id: a variable's, a constant's or a parameter's.
pub type Reg = usize;
/// Holds a position in an index.
pub type Cursor = usize;

/// One nest of loops, with all that it needs to run.
#[derive(Default)]
pub struct Stage {
    pub steps: Vec<Step>,
    /// What the registers hold at the start.
    pub registers: Vec<Id>,
    /// Each parameter's number, with its register.
    pub parameters: Vec<(usize, Reg)>,
    pub cursors: usize,
    pub inputs: Vec<Input>,
    pub output: Vec<Reg>,
    /// Whether the rows come in the order of all their columns but the last.
    pub is_ordered: bool,
    pub sites: Vec<Arc<Site>>,
    pub aggregates: usize,
}

/// An index that a cursor starts at.
pub struct Input {
    pub predicate: Predicate,
    pub order: Order,
    pub cursor: Cursor,
    /// The terms that are read, in the order of the index.
    pub terms: Vec<Term>,
    pub is_negated: bool,
}

/// A step passes each binding that it accepts on to the next.
pub enum Step {
    /// Moves down to a known id.
    Seek {
        from: Cursor,
        to: Cursor,
        key: Reg,
    },
    /// The same for a negated atom, where a miss leaves the cursor empty.
    Probe {
        from: Cursor,
        to: Cursor,
        key: Reg,
    },
    Present(Cursor),
    Absent(Cursor),
    /// Moves all the cursors down to each id that they share. Threads divide the ids of the outermost.
    Each {
        moves: Box<[(Cursor, Cursor)]>,
        into: Reg,
        is_outermost: bool,
    },
    /// `=` or `!=`, which need no values.
    Same {
        left: Reg,
        right: Reg,
        wanted: bool,
    },
    Test {
        comparison: Comparison,
        left: Calc,
        right: Calc,
        site: usize,
    },
    Let {
        into: Reg,
        value: Calc,
        site: usize,
    },
    Unpack {
        value: Reg,
        shape: Shape,
    },
    Pack {
        into: Reg,
        shape: Shape,
        site: usize,
    },
    Member {
        item: Reg,
        binds: bool,
        items: Items,
        site: usize,
    },
    Not(Vec<Step>),
    /// Passes a binding on once, however many matches the steps have.
    Exists(Vec<Step>),
    Aggregate(Box<AggregateStep>),
    /// Passes a binding on unless it has done the work of the steps after it.
    Sweep(Sweep),
    /// Ends the steps of a `Not` or an `Exists`.
    Found,
    /// Ends a branch of an aggregate.
    Gather(Gather),
    /// Gives the output registers as a row.
    Row,
    /// Gives all but the last of them, with a set for the last.
    Set(SetOf),
    /// An `Each` over two cursors, and then the `Set` of all that the second has.
    Unite {
        keys: Cursor,
        sets: Cursor,
    },
    /// A `Seek`, and then the `Set` of all that it finds: the inner loop of most programs.
    SetBelow {
        from: Cursor,
        key: Reg,
    },
}

pub enum Calc {
    Reg(Reg),
    Call(Function, Box<[Calc]>),
}

pub enum Shape {
    Bind(Reg),
    Known(Reg),
    List { items: Vec<Shape>, tail: Option<Box<Shape>> },
    Formula(Connective, Vec<Shape>),
}

pub enum Items {
    /// Sorted and distinct.
    Fixed(Vec<Id>),
    List(Calc),
    Range(Calc, Calc),
}

/// The ids that come next at all of `present`, at none of `absent`, and are not in `except`.
#[derive(Default)]
pub struct SetOf {
    pub present: Vec<Cursor>,
    pub absent: Vec<Cursor>,
    pub except: Vec<Reg>,
}

pub struct AggregateStep {
    pub aggregator: Aggregator,
    pub group: Vec<Reg>,
    pub branches: Vec<Vec<Step>>,
    /// If the branches can give a match twice, how many registers they gather to tell matches apart.
    pub distinct_by: Option<usize>,
    pub result: Reg,
    pub binds: bool,
    /// Numbers it within its stage.
    pub number: usize,
    pub site: usize,
}

pub enum Gather {
    /// A value, once for each combination of the rows that are left at the cursors.
    Value { value: Reg, times: Vec<Cursor> },
    /// Each id at the last column of an index.
    Column(Cursor),
    /// A value, once for each id that these last columns share.
    Shared { value: Reg, set: SetOf },
    /// A value, then what tells its match from others.
    Match(Vec<Reg>),
}

/// A place where a computation can fault.
pub struct Site {
    pub part: Part,
    /// The parts that it lies within, outermost first.
    pub within: Vec<Arc<Enclosing>>,
    /// What is known when it runs, of its own variables and of those that come into the parts around it.
    pub vars: Vec<Var>,
    pub registers: Vec<Reg>,
}

/// A nested part, with the one of its bodies that is meant.
pub struct Enclosing {
    pub part: Arc<Part>,
    pub body: Vec<Part>,
}

impl Step {
    pub(super) fn can_fault(&self) -> bool {
        match self {
            Step::Not(steps) | Step::Exists(steps) => steps.iter().any(Step::can_fault),
            Step::Member { items, .. } => !matches!(items, Items::Fixed(_)),
            Step::Let { value, .. } => matches!(value, Calc::Call(..)),
            Step::Test { .. } | Step::Pack { .. } | Step::Aggregate(_) => true,
            _ => false,
        }
    }
}

impl Stage {
    /// Its atoms in the order that they are read, each with its terms in the order of its index.
    pub fn describe(&self, names: &[ArcStr]) -> String {
        let term = |term: &Term| match term {
            Term::Var(var) => names.get(var.0 as usize).map_or("_".into(), ArcStr::to_string),
            Term::Value(value) => value.to_string(),
            Term::Parameter(_) => "$".into(),
        };
        let input = |input: &Input| {
            let terms: Vec<String> = input.terms.iter().map(term).collect();
            format!(
                "{}{}[{}]",
                if input.is_negated { "not " } else { "" },
                input.predicate.name,
                terms.join(", ")
            )
        };
        let atoms = self.inputs.iter().map(input).collect::<Vec<_>>().join(", ");
        let by_sets =
            if matches!(self.steps.last(), Some(Step::Set(_) | Step::SetBelow { .. } | Step::Unite { .. })) {
                " (by sets)"
            } else {
                ""
            };
        format!("{}{by_sets}", if atoms.is_empty() { "computed" } else { &atoms })
    }
}
