//! The disjunctions that can bear on a question.

use crate::program::plain::{Atom, Merge, Part, Predicate, Role, Rule, Term, name};
use crate::reason::Knowledge;
use arcstr::ArcStr;
use hashbrown::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;
use std::sync::Arc;

/// `p(terms)` or `~p(terms)`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Literal {
    /// Without any `~`.
    pub relation: ArcStr,
    pub holds: bool,
    pub terms: Vec<Term>,
}

/// Wherever the conditions are met, one of the literals is true.
#[derive(Clone)]
pub struct Disjunction {
    pub literals: Vec<Literal>,
    pub conditions: Vec<Part>,
    pub rule: Arc<Rule>,
}

#[derive(Clone)]
pub struct Theory {
    pub disjunctions: Vec<Disjunction>,
}

impl Literal {
    fn of(atom: &Atom, is_affirmed: bool) -> Literal {
        let name = name::public(&atom.predicate.name);
        let holds = is_affirmed != name::is_denied(name);
        Literal { relation: name::positive(name).into(), holds, terms: atom.terms.clone() }
    }
}

/// The relation that chaining derives for `p` or for `~p`.
pub fn signed(relation: &str, holds: bool) -> Predicate {
    Predicate::named(if holds { relation.into() } else { name::opposite(relation) })
}

impl Theory {
    /// Leaves out what can be satisfied without a word about the relations in `asked`.
    pub fn new(knowledge: Knowledge, asked: &[ArcStr]) -> Theory {
        let open = knowledge.catalog.open_relations();
        let is_open = |atom: &Atom| {
            matches!(atom.predicate.role, Role::Named | Role::Stated)
                && open.contains(name::positive(name::public(&atom.predicate.name)))
        };
        // These have facts that no disjunction accounts for.
        let mut given: HashSet<(ArcStr, bool)> =
            asked.iter().flat_map(|it| [true, false].map(|holds| (it.clone(), holds))).collect();
        let mut disjunctions = Vec::new();
        let relations = open.iter().filter(|&relation| name::public(relation) == relation);
        for (relation, holds) in relations.flat_map(|relation| [(relation, true), (relation, false)]) {
            let predicate = signed(relation, holds);
            let definition = knowledge.database.program().definition(&predicate);
            if knowledge.database.stated(&predicate).is_some()
                || definition.is_some_and(|it| it.merge != Merge::Union)
            {
                given.insert((relation.clone(), holds));
            }
            let unbeaten = definition.filter(|definition| !matches!(definition.merge, Merge::Best { .. }));
            for rule in
                unbeaten.iter().flat_map(|it| &it.rules).filter(|it| it.tier == 0 && !it.origin.is_backward())
            {
                let (mut literals, mut conditions) = (vec![Literal::of(&rule.head, true)], Vec::new());
                for part in rule.premises() {
                    match part {
                        Part::Atom(atom) if is_open(atom) => literals.push(Literal::of(atom, false)),
                        _ => conditions.push(part.clone()),
                    }
                }
                disjunctions.push(Disjunction { literals, conditions, rule: Arc::clone(rule) });
            }
        }
        let mut theory = Theory { disjunctions };
        [true, false, true].into_iter().for_each(|value| theory.drop_satisfied(value, &given));
        theory
    }

    /// Finds the most relations that can be given `value` throughout at no cost, and drops what that satisfies.
    fn drop_satisfied(&mut self, value: bool, given: &HashSet<(ArcStr, bool)>) {
        let mut supported: HashMap<&ArcStr, Vec<usize>> = HashMap::new();
        let mut support = vec![0; self.disjunctions.len()];
        for (at, literal) in self.literals().filter(|(_, literal)| literal.holds == value) {
            if !given.contains(&(literal.relation.clone(), !value)) {
                supported.entry(&literal.relation).or_default().push(at);
                support[at] += 1;
            }
        }
        let mut kept: Vec<usize> = (0..support.len()).filter(|&at| support[at] == 0).collect();
        while let Some(at) = kept.pop() {
            for literal in self.disjunctions[at].literals.iter().filter(|literal| literal.holds != value) {
                for other in supported.remove(&literal.relation).into_iter().flatten() {
                    support[other] -= 1;
                    kept.extend((support[other] == 0).then_some(other));
                }
            }
        }
        drop(supported);
        let mut support = support.into_iter();
        self.disjunctions.retain(|_| support.next() == Some(0));
    }

    /// Each with the position of its disjunction.
    pub fn literals(&self) -> impl Iterator<Item = (usize, &Literal)> {
        let all = self.disjunctions.iter().enumerate();
        all.flat_map(|(at, disjunction)| disjunction.literals.iter().map(move |literal| (at, literal)))
    }

    /// The part that shares relations with `asked`, however indirectly.
    pub fn connected(&self, asked: &[ArcStr]) -> Theory {
        let question = self.disjunctions.len();
        let mut groups = UnionFind::new(question + 1);
        let mut first: HashMap<&ArcStr, usize> = asked.iter().map(|relation| (relation, question)).collect();
        for (at, literal) in self.literals() {
            groups.union(at, *first.entry(&literal.relation).or_insert(at));
        }
        self.keeping(|at| groups.equiv(at, question))
    }

    pub fn without_variables(&self) -> Theory {
        let is_ground = |literal: &Literal| literal.terms.iter().all(|term| term.var().is_none());
        self.keeping(|at| self.disjunctions[at].literals.iter().all(is_ground))
    }

    fn keeping(&self, is_kept: impl Fn(usize) -> bool) -> Theory {
        let kept = (0..self.disjunctions.len()).filter(|&at| is_kept(at));
        Theory { disjunctions: kept.map(|at| self.disjunctions[at].clone()).collect() }
    }

    /// Whether all atoms of a disjunction start with the same value, so that each such value is a case apart.
    pub fn is_local(&self) -> bool {
        let subject = |at: usize| self.disjunctions[at].literals[0].terms.first();
        self.literals().all(|(at, literal)| subject(at).is_some() && literal.terms.first() == subject(at))
    }

    /// Whether, besides, it says the same of every such value, and has no other variables.
    pub fn is_uniform(&self) -> bool {
        self.is_local() && self.literals().all(|(_, literal)| is_about_one(&literal.terms))
    }
}

/// Whether the first term is a variable, and no other is.
fn is_about_one(terms: &[Term]) -> bool {
    terms.iter().enumerate().all(|(at, term)| term.var().is_some() == (at == 0))
}
