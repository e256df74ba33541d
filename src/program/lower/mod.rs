//! Lowers one statement to plain rules.
//!
//! A body becomes its alternatives, each a list of plain parts. Until a rule is [finished](Lowering::finish),
//! each name is one variable throughout the statement, and `not` and aggregates list those that they share.

mod aggregate;
mod alternatives;
mod apart;
mod arguments;
mod body;
mod bound;
mod head;
mod inline;
mod query;
mod renumber;
mod step;
mod terms;

pub(super) use head::{Lowered, Reduction};
pub(super) use inline::{Input, Template};

use super::names::Names;
use super::plain::{Atom, Definition, Expr, Merge, Origin, Part, Predicate, Role, Rule, Term, Var, VarSet};
use crate::error::{Code, Error, Place, Result, Span};
use crate::value::Comparison;
use arcstr::ArcStr;
use indexmap::IndexSet;
use std::{collections::HashMap, sync::Arc};

/// How many parts one statement may gain as its `or`s are multiplied out and rules are inlined.
const MAX_COPIES: usize = 500_000;

/// Alternatives, of which there is at least one.
type Branches = Vec<Vec<Part>>;

pub(super) struct Lowering<'a> {
    names: &'a Names,
    origin: Arc<Origin>,
    /// What its helpers are named after. A query has none.
    key: Option<ArcStr>,
    /// The relations that are defined together with this statement's, sorted.
    cycle: &'a [Predicate],
    depends_on_cycle: bool,
    /// Whether an aggregate counts the matches of the body that is being lowered.
    is_counted: bool,
    variables: Vec<Variable>,
    by_name: HashMap<ArcStr, Var>,
    parameters: IndexSet<ArcStr>,
    helpers: Vec<Arc<Definition>>,
    copies: usize,
    /// How deep the deepest inlined rule nests.
    inlined_depth: usize,
}

struct Variable {
    name: ArcStr,
    /// Where it first stands.
    span: Span,
    /// Whether the statement spells it: by name, as `_` or a selector, or by leaving a column out. Only these
    /// tell matches apart.
    is_written: bool,
    /// A relation that it is passed to, and that needs its value.
    needed_by: Option<Arc<Template>>,
}

/// A conjunction in the making.
struct Draft<'a> {
    /// The named variables that a nested `not` or aggregate shares with it.
    visible: VarSet,
    parts: Vec<Part>,
    /// In the head of a rule that aggregates, what its aggregates range over.
    matches: Option<&'a aggregate::Matches>,
}

impl Draft<'_> {
    fn new(visible: VarSet) -> Self {
        Draft { visible, parts: Vec::new(), matches: None }
    }
}

impl<'a> Lowering<'a> {
    fn new(names: &'a Names, origin: Origin, key: Option<ArcStr>, cycle: &'a [Predicate]) -> Self {
        Lowering {
            names,
            origin: Arc::new(origin),
            key,
            cycle,
            depends_on_cycle: false,
            is_counted: false,
            variables: Vec::new(),
            by_name: HashMap::new(),
            parameters: IndexSet::new(),
            helpers: Vec::new(),
            copies: 0,
            inlined_depth: 0,
        }
    }

    fn place(&self, span: Span) -> Place {
        Place::new(&self.origin.place.source, span)
    }

    fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.0 as usize]
    }

    fn add_variable(&mut self, name: ArcStr, span: Span, is_written: bool) -> Var {
        self.variables.push(Variable { name, span, is_written, needed_by: None });
        Var(self.variables.len() as u32 - 1)
    }

    fn named(&mut self, name: &ArcStr, span: Span) -> Var {
        let Some(&var) = self.by_name.get(name) else {
            let var = self.add_variable(name.clone(), span, true);
            self.by_name.insert(name.clone(), var);
            return var;
        };
        let first = &mut self.variables[var.0 as usize].span;
        if span.start < first.start {
            *first = span;
        }
        var
    }

    fn anonymous(&mut self, span: Span) -> Var {
        self.add_variable(arcstr::literal!("_"), span, true)
    }

    /// A variable for an intermediate value.
    fn fresh(&mut self, span: Span) -> Var {
        self.add_variable(arcstr::literal!("_"), span, false)
    }

    /// The written variables that every branch has, which leaves out those local to a branch of an `or`.
    fn common_variables(&self, branches: &[Vec<Part>]) -> Vec<Var> {
        let mut all = branches.iter().map(|branch| vars_of(branch));
        let first = all.next().unwrap_or_default().into_iter().filter(|&var| self.variable(var).is_written);
        all.fold(first.collect(), |common, vars| {
            common.into_iter().filter(|&var| vars.contains(var)).collect()
        })
    }

    /// Defines a hidden relation with a column for each of `columns`, and gives its atom.
    fn helper(&mut self, columns: &[Var], branches: &[Vec<Part>]) -> Result<Atom> {
        let number = self.helpers.len() as u32 + 1;
        let predicate = self.own_predicate(number);
        let head = Atom { predicate, terms: columns.iter().copied().map(Term::Var).collect() };
        let definition = self.definition(&head, branches, Merge::Union)?;
        self.helpers.push(definition);
        Ok(head)
    }

    /// Number 0 holds the statement's own answers or matches.
    fn own_predicate(&self, number: u32) -> Predicate {
        match &self.key {
            Some(key) => Predicate { name: key.clone(), role: Role::Helper(number) },
            None => Predicate { name: arcstr::literal!("query"), role: Role::Query(number) },
        }
    }

    /// Each branch must bind the whole head.
    fn definition(&self, head: &Atom, branches: &[Vec<Part>], merge: Merge) -> Result<Arc<Definition>> {
        let rule = |body: &Vec<Part>| {
            self.require_bound(body, VarSet::default(), head.vars())?;
            Ok(self.finish(head, body))
        };
        let rules = branches.iter().map(rule).collect::<Result<Vec<Arc<Rule>>>>()?;
        let (predicate, arity) = (head.predicate.clone(), head.terms.len());
        Ok(Arc::new(Definition { predicate, arity, merge, rules, types: Vec::new() }))
    }

    /// Accounts for parts that are about to be copied.
    fn spend(&mut self, copies: usize) -> Result<()> {
        self.copies = self.copies.saturating_add(copies);
        if self.copies > MAX_COPIES { Err(self.too_large()) } else { Ok(()) }
    }

    fn too_large(&self) -> Error {
        Error::new(Code::TooComplex, format!("{} grows too large when it is spelt out", self.origin.title()))
            .at(self.origin.place.clone(), "too many alternatives, or too many inlined rules")
            .with_help("move some of it into relations of their own, whose rules bind all of their variables")
    }
}

fn vars_of(parts: &[Part]) -> VarSet {
    parts.iter().flat_map(Part::vars).collect()
}

fn union(mut set: VarSet, more: &VarSet) -> VarSet {
    set.extend(more.iter());
    set
}

/// How many parts there are, nested ones included.
fn size(parts: &[Part]) -> usize {
    parts.iter().map(|part| 1 + part.nested().iter().map(|inner| size(inner)).sum::<usize>()).sum()
}

fn equal(left: Term, right: Term) -> Part {
    Part::Compare(Comparison::Equal, Expr::Term(left), Expr::Term(right))
}

/// `not body`, which shares its variables among `visible`.
fn absent(body: Vec<Part>, visible: &VarSet) -> Part {
    Part::Not { outer: vars_of(&body).into_iter().filter(|&var| visible.contains(var)).collect(), body }
}
