//! The instances of a theory that chaining leaves unsettled.
//!
//! Each relation has a default: its atoms are all false, or all true. An atom is *in play* if it may have to
//! differ from that, because it is known to, is asked about, or is an alternative of an instance. An instance
//! matters only once all the atoms whose default would satisfy it are in play. These are rules, for the engine.

use super::theory::{Disjunction, Literal, Theory, signed};
use crate::engine::proof::Fact;
use crate::engine::{Database, Relation};
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::program::plain::{
    Atom, Collection, Definition, Expr, Origin, Part, Predicate, Query, Role, Rule, Term, Var, VarSet,
    evaluable,
};
use crate::program::stratified;
use crate::reason::Knowledge;
use crate::value::{Id, List, Value};
use arcstr::{ArcStr, literal};
use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::sync::Arc;

const MAX_INSTANCES: usize = 4_000_000;

/// The first values of the atoms that are asked about.
const FOCUS: Predicate = Predicate { name: literal!("cases"), role: Role::Helper(1) };
/// Every value that is in play.
const VALUES: Predicate = Predicate { name: literal!("cases"), role: Role::Helper(2) };
/// The atoms of one relation that a theory's instances have.
const ATOMS: Predicate = Predicate { name: literal!("cases"), role: Role::Helper(3) };

/// The atoms that are asked about.
#[derive(Default)]
pub struct Seeds {
    pub atoms: BTreeMap<ArcStr, Relation>,
    /// Each stands for a value of which nothing is known.
    pub witnesses: Vec<Value>,
    /// Whether only atoms that start like one of these matter.
    pub is_local: bool,
}

impl Seeds {
    /// Nothing is known of a witness, not even that it fails a condition.
    pub fn no_witness(&self, var: Var) -> Option<Part> {
        let witnesses = List::new(self.witnesses.clone()).ok().filter(|all| !all.is_empty())?;
        let witnesses = Collection::List(Expr::Term(Term::Value(Value::List(witnesses))));
        Some(Part::Not { outer: vec![var], body: vec![Part::Member(Term::Var(var), witnesses)] })
    }
}

pub enum Reason {
    /// An instance of this rule or law.
    Instance(Arc<Rule>),
    /// Chaining gives its one literal.
    Known,
}

/// Each is an atom's number, and whether it holds.
type Alternatives = SmallVec<[(u32, bool); 3]>;

/// Disjunctions of numbered atoms.
pub struct Ground {
    /// It has the atoms that are [in play](Ground::in_play).
    pub database: Database,
    /// None is of a `~` relation.
    pub atoms: IndexSet<Fact, foldhash::fast::RandomState>,
    /// Each with the position of its reason.
    pub clauses: Vec<(usize, Alternatives)>,
    pub reasons: Vec<Reason>,
}

impl Ground {
    pub fn in_play(relation: &str) -> Predicate {
        Predicate { name: format!("{relation} in play").into(), role: Role::Helper(0) }
    }

    pub fn new(knowledge: Knowledge, theory: &Theory, seeds: &Seeds) -> Result<Ground> {
        let job = knowledge.job;
        job.monitor().begin("finding the cases".into());
        let mut rules = Rules::new(knowledge, theory, seeds);
        let heads: Vec<Atom> =
            theory.disjunctions.iter().enumerate().map(|(at, it)| rules.instances(at, it)).collect();
        let (reasons, atoms, clauses) = (vec![Reason::Known], IndexSet::default(), Vec::new());
        let mut ground = Ground { database: rules.install(theory)?, atoms, clauses, reasons };
        for (disjunction, head) in theory.disjunctions.iter().zip(heads) {
            ground.add_instances(disjunction, &head, job)?;
        }
        Ok(ground)
    }

    pub fn number(&mut self, relation: &ArcStr, row: impl IntoIterator<Item = Id>) -> u32 {
        self.atoms
            .insert_full(Fact { predicate: Predicate::named(relation), row: row.into_iter().collect() })
            .0 as u32
    }

    /// A disjunction as source: an implication, if it denies some atoms and affirms others.
    pub fn text(&self, literals: &[(u32, bool)]) -> String {
        let text = |atom: u32, holds: bool| {
            let Fact { predicate, row } = &self.atoms[atom as usize];
            Fact { predicate: signed(&predicate.name, holds), row: row.clone() }
                .text(self.database.dictionary())
        };
        let side =
            |holds| literals.iter().filter(|it| it.1 == holds).map(|it| text(it.0, true)).collect::<Vec<_>>();
        match (side(false), side(true)) {
            (all, any) if !all.is_empty() && !any.is_empty() => {
                format!("{} => {}", all.join(" and "), any.join(" or "))
            }
            _ => literals.iter().map(|&(atom, holds)| text(atom, holds)).collect::<Vec<_>>().join(" or "),
        }
    }

    fn add_instances(&mut self, disjunction: &Disjunction, head: &Atom, job: &Job) -> Result<()> {
        let instances = self.database.relation(&head.predicate, head.terms.len(), job)?;
        if self.clauses.len() + instances.len() > MAX_INSTANCES {
            return Err(Error::new(Code::TooManyCases, format!("more than {MAX_INSTANCES} cases are open"))
                .at(disjunction.rule.origin.place.clone(), "with its instances")
                .with_help(
                    "narrow the laws by conditions, or ask with `?-`, which does not reason by cases",
                ));
        }
        let dictionary = Arc::clone(self.database.dictionary());
        let mut rows = instances.rows();
        while let Some(row) = rows.next_row() {
            let id = |term: &Term| match term {
                Term::Value(value) => Some(dictionary.intern(value)),
                _ => head.terms.iter().position(|column| column == term).map(|column| row[column]),
            };
            let literal =
                |it: &Literal| (self.number(&it.relation, it.terms.iter().filter_map(id)), it.holds);
            let literals = disjunction.literals.iter().map(literal).collect();
            self.clauses.push((self.reasons.len(), literals));
            job.check()?;
        }
        self.reasons.push(Reason::Instance(Arc::clone(&disjunction.rule)));
        Ok(())
    }

    /// Adds what chaining says of each atom. No atom may be numbered afterwards.
    pub fn add_known(&mut self, job: &Job) -> Result<()> {
        let mut by_relation: IndexMap<(ArcStr, usize), Vec<Id>> = IndexMap::new();
        for Fact { predicate, row } in &self.atoms {
            let ids = by_relation.entry((predicate.name.clone(), row.len())).or_default();
            ids.extend(row.iter().chain(row.is_empty().then_some(&Id::NULL)));
        }
        for ((relation, arity), ids) in by_relation {
            self.database.set_stated(ATOMS, Relation::from_rows(arity, vec![ids], job)?);
            for holds in [true, false] {
                let [atoms, known] =
                    [ATOMS, signed(&relation, holds)].map(|predicate| general(predicate, arity));
                let rule = Rule::new(atoms.clone(), vec![Part::Atom(atoms), Part::Atom(known)], &nowhere());
                let query = Query::new(Vec::new(), Definition::of_query(0, arity, vec![rule]));
                let mut rows = self.database.answer(&query, &[], job)?.rows();
                while let Some(row) = rows.next_row() {
                    let atom = self.number(&relation, row[..arity].iter().copied());
                    self.clauses.push((0, smallvec::smallvec![(atom, holds)]));
                }
            }
        }
        Ok(())
    }
}

struct Rules<'a> {
    knowledge: Knowledge<'a>,
    seeds: &'a Seeds,
    /// Each relation's arity, and the value that its atoms are in play for: the opposite of their default.
    relations: BTreeMap<ArcStr, (usize, bool)>,
    rules: BTreeMap<Predicate, Vec<Rule>>,
    needs_values: bool,
}

impl<'a> Rules<'a> {
    fn new(knowledge: Knowledge<'a>, theory: &Theory, seeds: &'a Seeds) -> Self {
        let mut relations: BTreeMap<_, _> =
            seeds.atoms.iter().map(|(relation, atoms)| (relation.clone(), (atoms.arity(), true))).collect();
        // Atoms are true by default where that lets a disjunction start from their denials, at no cost to others.
        for (_, Literal { relation, holds, terms }) in theory.literals() {
            let has_products = || {
                let denial = knowledge.database.program().definition(&signed(relation, false));
                denial.is_some_and(|denial| {
                    denial.rules.iter().any(|rule| rule.premises().len() < rule.body.len())
                })
            };
            relations.entry(relation.clone()).or_insert_with(|| (terms.len(), has_products())).1 |= !holds;
        }
        Rules { knowledge, seeds, relations, rules: BTreeMap::new(), needs_values: false }
    }

    fn add(&mut self, head: Atom, body: Vec<Part>, origin: &Arc<Origin>) {
        self.rules.entry(head.predicate.clone()).or_default().push(Rule::new(head, body, origin));
    }

    /// Defines the relation of a disjunction's instances, and gives its atom.
    fn instances(&mut self, number: usize, disjunction: &Disjunction) -> Atom {
        let Disjunction { literals, conditions, rule } = disjunction;
        let vars: VarSet = literals.iter().flat_map(|literal| &literal.terms).filter_map(Term::var).collect();
        let predicate =
            Predicate { name: literal!("instances in play"), role: Role::Helper(number as u32 + 2) };
        let head = Atom { predicate, terms: vars.iter().map(Term::Var).collect() };
        let mut body = conditions.clone();
        body.extend(self.focus(&literals[0].terms));
        for Literal { relation, holds, terms } in literals {
            let [in_play, known] = [Ground::in_play(relation), signed(relation, *holds)]
                .map(|predicate| Atom { predicate, terms: terms.clone() });
            if *holds == self.relations[relation].1 {
                let outer = known.vars().collect::<VarSet>().iter().collect();
                body.push(Part::Not { outer, body: vec![Part::Atom(known)] });
                self.add(in_play, vec![Part::Atom(head.clone())], &rule.origin);
            } else {
                body.push(Part::Atom(in_play));
            }
        }
        let mut bound = VarSet::default();
        for var in vars.iter() {
            evaluable(&body, &mut bound);
            if !bound.contains(var) {
                self.needs_values = true;
                body.push(Part::Atom(Atom { predicate: VALUES, terms: vec![Term::Var(var)] }));
            }
            body.extend(
                conditions
                    .iter()
                    .any(|part| part.vars().contains(var))
                    .then(|| self.seeds.no_witness(var))
                    .flatten(),
            );
        }
        self.add(head.clone(), body, &rule.origin);
        head
    }

    fn focus(&self, terms: &[Term]) -> Option<Part> {
        let subject = terms.first().filter(|_| self.seeds.is_local)?;
        Some(Part::Atom(Atom { predicate: FOCUS, terms: vec![subject.clone()] }))
    }

    /// A copy of the database with these rules.
    fn install(mut self, theory: &Theory) -> Result<Database> {
        let (mut database, origin) = (self.knowledge.database.clone(), &nowhere());
        let value = |term: &Term| Atom { predicate: VALUES, terms: vec![term.clone()] };
        for (relation, (arity, holds)) in self.relations.clone() {
            let in_play = general(Ground::in_play(&relation), arity);
            let known = Part::Atom(general(signed(&relation, holds), arity));
            self.add(
                in_play.clone(),
                self.focus(&in_play.terms).into_iter().chain([known]).collect(),
                origin,
            );
            if let Some(atoms) = self.seeds.atoms.get(&relation) {
                let asked = general(Predicate { role: Role::Helper(1), ..in_play.predicate.clone() }, arity);
                database.set_stated(asked.predicate.clone(), atoms.clone());
                if let Some(Part::Atom(focus)) = self.focus(&asked.terms) {
                    self.add(focus, vec![Part::Atom(asked.clone())], origin);
                }
                self.add(in_play.clone(), vec![Part::Atom(asked)], origin);
            }
            let contrary = general(Predicate { role: Role::Stated, ..signed(&relation, !holds) }, arity);
            for atom in [in_play, contrary].into_iter().filter(|_| self.needs_values).collect::<Vec<_>>() {
                atom.terms
                    .iter()
                    .for_each(|term| self.add(value(term), vec![Part::Atom(atom.clone())], origin));
            }
        }
        if self.needs_values {
            let constants =
                theory.literals().flat_map(|(_, literal)| &literal.terms).filter(|term| term.var().is_none());
            constants.for_each(|constant| self.add(value(constant), Vec::new(), origin));
        }
        let definition = |(predicate, rules): (Predicate, Vec<Rule>)| {
            Definition::union(predicate, rules[0].head.terms.len(), rules)
        };
        database
            .set_program(stratified(database.program(), self.rules.into_iter().map(definition).collect())?);
        Ok(database)
    }
}

fn general(predicate: Predicate, arity: usize) -> Atom {
    Atom { predicate, terms: (0..arity as u32).map(|at| Term::Var(Var(at))).collect() }
}

fn nowhere() -> Arc<Origin> {
    Arc::new(Origin::new(None, &Place::nowhere()))
}
