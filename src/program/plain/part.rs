//! The parts of a plain rule's body, and which variables each needs and binds.

use super::Predicate;
use crate::value::{Aggregator, Comparison, Connective, Function, Value};
use fixedbitset::FixedBitSet;
use std::collections::{BTreeSet, HashMap};

/// A variable, numbered within its rule. One that is local to a nested body is used nowhere else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Var(Var),
    Value(Value),
    /// A position in [`Query::parameters`](super::Query::parameters).
    Parameter(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    pub predicate: Predicate,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Term(Term),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Term(Term),
    List { items: Vec<Pattern>, tail: Option<Term> },
    Formula(Connective, Vec<Pattern>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    /// The items of a list. Null has none, and any other value is a fault.
    List(Expr),
    /// The whole numbers between two numbers, both included. Null gives none, and other kinds are a fault.
    Range(Expr, Expr),
}

/// Reduces `value` over the distinct bindings of `matched` that satisfy any of `branches`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate {
    pub aggregator: Aggregator,
    /// Bound by every branch. `count { … }` counts a constant.
    pub value: Term,
    /// The variables that come from outside, where they are bound.
    pub group: Vec<Var>,
    /// The inner variables that tell matches apart, each bound by every branch. If `value` is an inner
    /// variable, it is one of them.
    pub matched: Vec<Var>,
    pub branches: Vec<Vec<Part>>,
    /// Bound to the result, or compared with it.
    pub result: Term,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Atom(Atom),
    /// No match of `body` exists, given `outer`, the variables that it shares with the rest of the rule.
    /// A fault that is an error of the body is a fault of this part, unless the body also has a match.
    Not {
        outer: Vec<Var>,
        body: Vec<Part>,
    },
    /// `=` also binds a variable that stands alone on one side.
    Compare(Comparison, Expr, Expr),
    /// Takes a value apart, or builds it. A value of another shape, or a tail that is no list, is no match.
    Match(Term, Pattern),
    Member(Term, Collection),
    /// A fault that is an error of a branch is a fault of this part.
    Aggregate(Aggregate),
}

impl Term {
    pub fn is_parameter(&self) -> bool {
        matches!(self, Term::Parameter(_))
    }

    pub fn var(&self) -> Option<Var> {
        if let Term::Var(var) = self { Some(*var) } else { None }
    }
}

impl Atom {
    pub fn vars(&self) -> impl Iterator<Item = Var> + '_ {
        self.terms.iter().filter_map(Term::var)
    }
}

impl Expr {
    pub fn vars(&self) -> VarSet {
        match self {
            Expr::Term(term) => term.var().into_iter().collect(),
            Expr::Call(_, arguments) => arguments.iter().flat_map(Expr::vars).collect(),
        }
    }

    /// The variable, if it is nothing more.
    pub fn var(&self) -> Option<Var> {
        if let Expr::Term(term) = self { term.var() } else { None }
    }
}

impl Pattern {
    pub fn vars(&self) -> VarSet {
        match self {
            Pattern::Term(term) => term.var().into_iter().collect(),
            Pattern::Formula(_, operands) => operands.iter().flat_map(Pattern::vars).collect(),
            Pattern::List { items, tail } => {
                items.iter().flat_map(Pattern::vars).chain(tail.as_ref().and_then(Term::var)).collect()
            }
        }
    }
}

impl Collection {
    pub fn vars(&self) -> VarSet {
        match self {
            Collection::List(list) => list.vars(),
            Collection::Range(low, high) => low.vars().into_iter().chain(high.vars()).collect(),
        }
    }
}

impl Part {
    /// Its variables, less those local to a nested body.
    pub fn vars(&self) -> VarSet {
        match self {
            Part::Atom(atom) => atom.vars().collect(),
            Part::Not { outer, .. } => outer.iter().copied().collect(),
            Part::Compare(_, left, right) => left.vars().into_iter().chain(right.vars()).collect(),
            Part::Match(term, pattern) => pattern.vars().into_iter().chain(term.var()).collect(),
            Part::Member(term, collection) => collection.vars().into_iter().chain(term.var()).collect(),
            Part::Aggregate(aggregate) => {
                aggregate.group.iter().copied().chain(aggregate.result.var()).collect()
            }
        }
    }

    /// Whether it can run once `bound` are known. Afterwards all of its [`vars`](Self::vars) are.
    pub fn binds(&self, bound: &VarSet) -> bool {
        let known = |expr: &Expr| expr.vars().is_subset(bound);
        match self {
            Part::Atom(_) => true,
            Part::Compare(Comparison::Equal, left, right) => {
                (known(left) && (right.var().is_some() || known(right)))
                    || (known(right) && left.var().is_some())
            }
            Part::Not { .. } | Part::Compare(..) => self.vars().is_subset(bound),
            Part::Match(term, pattern) => {
                term.var().is_none_or(|var| bound.contains(var)) || pattern.vars().is_subset(bound)
            }
            Part::Member(_, collection) => collection.vars().is_subset(bound),
            Part::Aggregate(aggregate) => aggregate.group.iter().all(|&var| bound.contains(var)),
        }
    }

    pub fn as_atom(&self) -> Option<&Atom> {
        if let Part::Atom(atom) = self { Some(atom) } else { None }
    }

    /// The bodies directly inside it.
    pub fn nested(&self) -> &[Vec<Part>] {
        match self {
            Part::Not { body, .. } => std::slice::from_ref(body),
            Part::Aggregate(aggregate) => &aggregate.branches,
            _ => &[],
        }
    }

    /// A number above those of all its variables, at any depth.
    pub fn variables_end(&self) -> u32 {
        let nested = self.nested().iter().flatten().map(Part::variables_end);
        self.vars().iter().map(|var| var.0 + 1).chain(nested).max().unwrap_or(0)
    }

    /// Its atoms, at any depth.
    pub fn atoms(&self) -> Vec<&Atom> {
        match self {
            Part::Atom(atom) => vec![atom],
            _ => self.nested().iter().flatten().flat_map(Part::atoms).collect(),
        }
    }
}

/// The positions of the parts that can run, in an order that works. `bound` gains what they bind.
pub fn evaluable(parts: &[Part], bound: &mut VarSet) -> Vec<usize> {
    let mut order = Vec::new();
    let mut has_run = vec![false; parts.len()];
    // A part that cannot run yet is tried again only when one of its variables gets a value.
    let mut waiting_for: HashMap<Var, Vec<usize>> = HashMap::new();
    let mut woken = BTreeSet::new();
    let mut untried = 0..parts.len();
    while let Some((at, is_new)) =
        untried.next().map(|at| (at, true)).or_else(|| woken.pop_first().map(|at| (at, false)))
    {
        if has_run[at] {
            continue;
        }
        let unknown: Vec<Var> = parts[at].vars().iter().filter(|&var| !bound.contains(var)).collect();
        if parts[at].binds(bound) {
            has_run[at] = true;
            order.push(at);
            woken.extend(unknown.iter().filter_map(|var| waiting_for.remove(var)).flatten());
            bound.extend(unknown);
        } else if is_new {
            unknown.into_iter().for_each(|var| waiting_for.entry(var).or_default().push(at));
        }
    }
    order
}

/// A set of variables.
#[derive(Clone, Debug, Default)]
pub struct VarSet(FixedBitSet);

impl VarSet {
    pub fn contains(&self, var: Var) -> bool {
        self.0.contains(var.0 as usize)
    }

    pub fn insert(&mut self, var: Var) {
        self.0.grow_and_insert(var.0 as usize);
    }

    pub fn is_subset(&self, other: &VarSet) -> bool {
        self.0.is_subset(&other.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Var> + '_ {
        self.0.ones().map(|at| Var(at as u32))
    }
}

impl Extend<Var> for VarSet {
    fn extend<I: IntoIterator<Item = Var>>(&mut self, vars: I) {
        vars.into_iter().for_each(|var| self.insert(var));
    }
}

impl FromIterator<Var> for VarSet {
    fn from_iter<I: IntoIterator<Item = Var>>(vars: I) -> Self {
        let mut set = VarSet::default();
        set.extend(vars);
        set
    }
}

impl IntoIterator for VarSet {
    type Item = Var;
    type IntoIter = std::iter::Map<fixedbitset::IntoOnes, fn(usize) -> Var>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_ones().map(|at| Var(at as u32))
    }
}
