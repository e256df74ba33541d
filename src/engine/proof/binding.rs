//! Values for the variables of a rule, and the matches that extend them.

use super::probe::{Probe, Prover};
use crate::engine::scope::{Relations, SEED, atom};
use crate::engine::{Database, Relation};
use crate::error::Result;
use crate::job::Job;
use crate::program::plain::{Atom, Part, Predicate, Rule, Term, Var, VarSet, evaluable};
use crate::value::{Dictionary, Id};
use smallvec::SmallVec;

pub(super) type Row = SmallVec<[Id; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    pub predicate: Predicate,
    pub row: Row,
}

impl Fact {
    /// As source.
    pub fn text(&self, dictionary: &Dictionary) -> String {
        let values: Vec<String> = self.row.iter().map(|&id| dictionary.value(id).to_string()).collect();
        self.predicate.atom_text(&values)
    }
}

#[derive(Clone, Default)]
pub struct Binding(SmallVec<[Option<Id>; 4]>);

impl Binding {
    pub fn get(&self, term: &Term, dictionary: &Dictionary) -> Option<Id> {
        match term {
            Term::Var(var) => *self.0.get(var.0 as usize)?,
            Term::Value(value) => Some(dictionary.intern(value)),
            Term::Parameter(_) => None,
        }
    }

    pub fn set(&mut self, var: Var, id: Option<Id>) {
        self.0.resize(self.0.len().max(var.0 as usize + 1), None);
        self.0[var.0 as usize] = id;
    }

    /// Gives each variable among `terms` the id at its position.
    pub fn with(mut self, terms: &[Term], row: &[Id]) -> Binding {
        let vars = terms.iter().zip(row).filter_map(|(term, &id)| Some((term.var()?, id)));
        vars.for_each(|(var, id)| self.set(var, Some(id)));
        self
    }

    pub fn vars(&self) -> VarSet {
        (0..).zip(&self.0).filter(|(_, id)| id.is_some()).map(|(at, _)| Var(at)).collect()
    }

    /// `atom` has no variables but these.
    pub fn fact(&self, atom: &Atom, dictionary: &Dictionary) -> Fact {
        let row = atom.terms.iter().filter_map(|term| self.get(term, dictionary)).collect();
        Fact { predicate: atom.predicate.clone(), row }
    }

    /// The values of `output` in the matches of some `parts` of `rule` that agree with it.
    pub fn matches(
        &self,
        rule: &Rule,
        parts: &[Part],
        output: &[Term],
        database: &Database,
        job: &Job,
    ) -> Result<Relation> {
        let prover = Prover { database, job };
        let row: Row = self.0.iter().flatten().copied().collect();
        let given = Relations::from([(SEED, prover.context().one_row(&row)?)]);
        let start = atom(&SEED, self.vars().into_iter().map(Term::Var));
        Probe::new(rule, [&[start], parts].concat(), output.to_vec()).run(&given, prover)
    }

    /// The least of those matches.
    pub fn first_match(
        &self,
        rule: &Rule,
        parts: &[Part],
        database: &Database,
        job: &Job,
    ) -> Result<Option<Binding>> {
        let mut binding = self.clone();
        for terms in stages(parts, self.vars()) {
            let found = binding.matches(rule, parts, &terms, database, job)?;
            if found.is_empty() {
                return Ok(None);
            }
            binding = binding.with(&terms, &found.sorted(&[], Some(1), database.dictionary(), job)?);
        }
        Ok(Some(binding))
    }
}

/// The variables that `parts` add to `bound`, in the groups in which their values are chosen. There is at least
/// one group. Listing whole matches instead could mean listing a product.
pub(super) fn stages(parts: &[Part], mut bound: VarSet) -> Vec<Vec<Term>> {
    let (mut stages, mut stage) = (Vec::new(), Vec::new());
    for at in evaluable(parts, &mut bound.clone()) {
        let new: Vec<Var> = parts[at].vars().into_iter().filter(|&var| !bound.contains(var)).collect();
        if matches!(parts[at], Part::Atom(_) | Part::Member(..)) && !new.is_empty() && !stage.is_empty() {
            stages.push(std::mem::take(&mut stage));
        }
        stage.extend(new.iter().copied().map(Term::Var));
        bound.extend(new);
    }
    stages.push(stage);
    stages
}
