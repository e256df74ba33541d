//! A conjunction whose literals are linked through variables of their own. Rules are made of several.

use super::background::Background;
use super::kinds::Kind;
use super::sample::Set;
use crate::program::plain::{self, Expr, Part, Term};
use crate::value::{Comparison, Value};
use smallvec::SmallVec;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// The head's come first, and the others follow in the order that atoms bring them in.
pub type Var = u32;

/// Some of the head's variables, one bit each.
pub type HeadVars = u32;

#[derive(Clone, Debug)]
pub enum Literal {
    Atom(usize, SmallVec<[Var; 4]>),
    /// `None` stands for any value.
    Absent(usize, SmallVec<[Option<Var>; 3]>),
    Compare(Comparison, Var, Var),
    Constant(Comparison, Var, Value),
}

/// Patterns of one outline compete for attention only with each other, since a join shows its worth
/// only after tests have been added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outline {
    pub size: usize,
    /// How many literals test a single variable.
    pub tests: usize,
    /// Whether it has more than atoms on sure kinds.
    pub is_ornate: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Pattern {
    /// The pattern before its last literal, and that literal.
    pub step: Option<(Arc<Pattern>, Literal)>,
    pub outline: Outline,
    pub cost: f32,
    /// The examples that it has a match for.
    pub cover: Set,
    pub matches: usize,
    pub binds: HeadVars,
    pub has_constants: bool,
    pub is_recursive: bool,
    /// The first of the variables that no literal links to the earlier ones yet.
    pub loose: Option<Var>,
}

impl Literal {
    pub fn vars(&self) -> SmallVec<[Var; 4]> {
        match self {
            Literal::Atom(_, vars) => vars.clone(),
            Literal::Absent(_, vars) => vars.iter().flatten().copied().collect(),
            Literal::Compare(_, left, right) => [*left, *right].into_iter().collect(),
            Literal::Constant(_, var, _) => [*var].into_iter().collect(),
        }
    }

    /// What it is, apart from its variables.
    fn symbol(&self) -> u64 {
        match self {
            Literal::Atom(table, _) => hash((0, table)),
            Literal::Absent(table, vars) => {
                vars.iter().fold(hash((1, table)), |all, var| hash((all, var.is_some())))
            }
            Literal::Compare(comparison, ..) => hash((2, comparison)),
            Literal::Constant(comparison, _, value) => hash((3, comparison, value)),
        }
    }
}

impl Pattern {
    /// It and the patterns that it grew from.
    pub fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Pattern>> {
        std::iter::successors(Some(self), |pattern| pattern.step.as_ref().map(|(parent, _)| parent))
    }

    pub fn literals(&self) -> Vec<&Literal> {
        let steps = std::iter::successors(self.step.as_ref(), |(parent, _)| parent.step.as_ref());
        let mut literals: Vec<_> = steps.map(|(_, literal)| literal).collect();
        literals.reverse();
        literals
    }

    /// The kind of each variable.
    pub fn kinds(&self, background: &Background) -> Vec<Kind> {
        let mut kinds = background.head().to_vec();
        for literal in self.literals() {
            let Literal::Atom(table, vars) = literal else { continue };
            for (&var, &kind) in vars.iter().zip(&background.tables[*table].kinds) {
                if var as usize == kinds.len() {
                    kinds.push(kind);
                }
            }
        }
        kinds
    }

    /// The same for patterns that differ only in the order of literals and the names of variables.
    pub fn fingerprint(&self, arity: usize) -> u64 {
        let literals: Vec<_> = self.literals().iter().map(|it| (it.symbol(), it.vars())).collect();
        let vars = literals.iter().flat_map(|(_, vars)| vars).max().map_or(0, |&last| last as usize + 1);
        let mut colours: Vec<u64> = (0..vars).map(|var| var.min(arity) as u64).collect();
        let mut sum = 0u64;
        // Each round tells variables apart by neighbours that are one step further away.
        for _ in 0..3 {
            let mut next = colours.clone();
            for (symbol, vars) in &literals {
                let colour = vars.iter().fold(*symbol, |all, &var| hash((all, colours[var as usize])));
                sum = sum.wrapping_add(colour);
                for (at, &var) in vars.iter().enumerate() {
                    next[var as usize] = next[var as usize].wrapping_add(hash((colour, at)));
                }
            }
            colours = next;
        }
        sum
    }

    /// Its literals for the engine. Variables from `spare` on are free for use.
    pub fn parts(&self, background: &Background, mut spare: Var) -> Vec<Part> {
        let atom = |table: usize, terms| {
            Part::Atom(plain::Atom { predicate: background.tables[table].predicate.clone(), terms })
        };
        let compare =
            |comparison, left, right| Part::Compare(comparison, Expr::Term(term(left)), Expr::Term(right));
        let not = |vars: &mut dyn Iterator<Item = Var>, body| Part::Not {
            outer: vars.map(plain::Var).collect::<plain::VarSet>().iter().collect(),
            body,
        };
        let mut parts = Vec::new();
        for literal in self.literals() {
            parts.push(match literal {
                Literal::Atom(table, vars) => atom(*table, vars.iter().copied().map(term).collect()),
                Literal::Absent(table, vars) => {
                    spare += vars.len() as Var;
                    let terms = vars.iter().zip(1..).map(|(var, back)| term(var.unwrap_or(spare - back)));
                    not(&mut literal.vars().into_iter(), vec![atom(*table, terms.collect())])
                }
                Literal::Compare(comparison, left, right) => compare(*comparison, *left, term(*right)),
                Literal::Constant(comparison, var, value) => {
                    compare(*comparison, *var, Term::Value(value.clone()))
                }
            });
            // An example is no reason for itself.
            if let Literal::Atom(table, vars) = literal
                && *table == background.model()
            {
                let pairs = vars.iter().copied().zip(0..).filter(|(var, own)| var != own);
                let same = pairs.clone().map(|(var, own)| compare(Comparison::Equal, var, term(own)));
                parts.push(not(&mut pairs.flat_map(|(var, own)| [var, own]), same.collect()));
            }
        }
        parts
    }
}

pub fn term(var: Var) -> Term {
    Term::Var(plain::Var(var))
}

pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
