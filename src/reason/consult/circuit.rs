//! Values and conditions, as functions of the unknown columns. What does not depend on those is worked out at once.

use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{Aggregator, Comparison, Dictionary, Function, Id, Value};
use indexmap::IndexSet;
use std::borrow::Cow;
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Known(Id),
    Gate(usize),
}

pub const YES: Node = Node::Known(Id::TRUE);
pub const NO: Node = Node::Known(Id::FALSE);
pub const NULL: Node = Node::Known(Id::NULL);

/// A value, and the condition under which it is there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Guarded {
    pub guard: Node,
    pub value: Node,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Gate {
    Column(usize),
    Call(Function, Vec<Node>),
    Compare(Comparison, Node, Node),
    All(Vec<Node>),
    Not(Node),
    Reduce(Aggregator, Vec<Guarded>),
}

impl Gate {
    /// The positions of the gates that it reads.
    pub fn inputs(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        let nodes = match self {
            Gate::Column(_) => Vec::new(),
            Gate::Call(_, nodes) | Gate::All(nodes) => nodes.clone(),
            Gate::Compare(_, left, right) => vec![*left, *right],
            Gate::Not(node) => vec![*node],
            Gate::Reduce(_, items) => items.iter().flat_map(|item| [item.guard, item.value]).collect(),
        };
        nodes.into_iter().filter_map(Node::gate)
    }
}

impl Node {
    pub fn gate(self) -> Option<usize> {
        if let Node::Gate(at) = self { Some(at) } else { None }
    }

    pub fn id(self) -> Option<Id> {
        if let Node::Known(id) = self { Some(id) } else { None }
    }
}

/// Which columns something depends on.
#[derive(Clone, Copy, PartialEq)]
pub enum Reads {
    Nothing,
    One(usize),
    Several,
}

impl Reads {
    pub fn and(self, other: Reads) -> Reads {
        match (self, other) {
            (Reads::Nothing, only) | (only, Reads::Nothing) => only,
            _ if self == other => self,
            _ => Reads::Several,
        }
    }
}

pub struct Circuit<'a> {
    pub dictionary: &'a Dictionary,
    /// Each after its inputs.
    pub gates: IndexSet<Gate, foldhash::fast::RandomState>,
    reads: Vec<Reads>,
}

impl<'a> Circuit<'a> {
    pub fn new(dictionary: &'a Dictionary) -> Self {
        Circuit { dictionary, gates: IndexSet::default(), reads: Vec::new() }
    }

    pub fn add(&mut self, gate: Gate) -> Node {
        let own = if let Gate::Column(column) = gate { Reads::One(column) } else { Reads::Nothing };
        let reads = gate.inputs().fold(own, |reads, input| reads.and(self.reads[input]));
        let (at, is_new) = self.gates.insert_full(gate);
        self.reads.extend(is_new.then_some(reads));
        Node::Gate(at)
    }

    pub fn reads(&self, node: Node) -> Reads {
        node.gate().map_or(Reads::Nothing, |at| self.reads[at])
    }

    pub fn known(&self, value: &Value) -> Node {
        Node::Known(self.dictionary.intern(value))
    }

    pub fn value(&self, node: Node) -> Option<Cow<'a, Value>> {
        node.id().map(|id| self.dictionary.value(id))
    }

    fn values(&self, nodes: impl IntoIterator<Item = Node>) -> Option<Vec<Value>> {
        nodes.into_iter().map(|node| self.value(node).map(Cow::into_owned)).collect()
    }

    /// A call that faults becomes a gate, of which nothing will be known.
    pub fn call(&mut self, function: &Function, arguments: Vec<Node>) -> Node {
        match self.values(arguments.iter().copied()).and_then(|values| function.apply(&values).ok()) {
            Some(value) => self.known(&value),
            None => self.add(Gate::Call(function.clone(), arguments)),
        }
    }

    pub fn compare(&mut self, comparison: Comparison, left: Node, right: Node) -> Node {
        let known = self.value(left).zip(self.value(right));
        match known.and_then(|(left, right)| comparison.holds(&left, &right).ok()) {
            Some(holds) => truth(holds),
            None if left == right && !comparison.is_ordering() => truth(comparison == Comparison::Equal),
            None => self.add(Gate::Compare(comparison, left, right)),
        }
    }

    /// That two rows are equal.
    pub fn same(&mut self, one: &[Node], other: &[Node]) -> Node {
        let pairs = || one.iter().copied().zip(other.iter().copied()).filter(|(a, b)| a != b);
        if pairs().any(|(a, b)| a.id().is_some() && b.id().is_some()) {
            return NO;
        }
        let equalities = pairs().map(|(a, b)| self.compare(Comparison::Equal, a, b)).collect();
        self.all(equalities)
    }

    pub fn all(&mut self, mut conditions: Vec<Node>) -> Node {
        conditions.retain(|&condition| condition != YES);
        conditions.dedup();
        match conditions[..] {
            _ if conditions.contains(&NO) => NO,
            [] => YES,
            [only] => only,
            _ => self.add(Gate::All(conditions)),
        }
    }

    pub fn any(&mut self, conditions: Vec<Node>) -> Node {
        let none = self.none(conditions);
        self.not(none)
    }

    pub fn none(&mut self, conditions: Vec<Node>) -> Node {
        let opposites = conditions.into_iter().map(|condition| self.not(condition)).collect();
        self.all(opposites)
    }

    fn not(&mut self, condition: Node) -> Node {
        match condition.gate().map(|at| &self.gates[at]) {
            None => truth(condition == NO),
            Some(Gate::Not(opposite)) => *opposite,
            Some(_) => self.add(Gate::Not(condition)),
        }
    }

    pub fn reduce(&mut self, aggregator: Aggregator, mut items: Vec<Guarded>) -> Node {
        items.retain(|item| item.guard != NO && item.value != NULL);
        let values =
            self.values(items.iter().map(|item| if item.guard == YES { item.value } else { item.guard }));
        match values.and_then(|values| aggregator.apply(values).ok()?) {
            Some(value) => self.known(&value),
            None => self.add(Gate::Reduce(aggregator, items)),
        }
    }

    /// The columns of a fact after its key, as one value.
    pub fn answer(&mut self, columns: &[Node]) -> Node {
        match columns {
            [] => YES,
            [only] => *only,
            _ => self.call(&Function::List, columns.to_vec()),
        }
    }
}

pub fn truth(holds: bool) -> Node {
    if holds { YES } else { NO }
}

/// Counts steps rather than time, so that the same case always gets the same advice.
pub struct Budget<'a> {
    left: Cell<usize>,
    pub job: &'a Job<'a>,
}

impl<'a> Budget<'a> {
    pub fn new(steps: usize, job: &'a Job<'a>) -> Self {
        Budget { left: steps.into(), job }
    }

    pub fn spend(&self, steps: usize) -> Result<()> {
        let before = self.left.get();
        self.left.set(before.checked_sub(steps).ok_or_else(beyond_reach)?);
        if before >> 15 == self.left.get() >> 15 { Ok(()) } else { self.job.check() }
    }
}

/// It only ever leaves a case open.
pub fn beyond_reach() -> Error {
    Error::new(Code::TooManyCases, "the rules cannot be followed without the unknown values")
}
