//! Follows rules backwards, to facts of which at least one must be supposed if a body is to gain a match, or
//! to lose one.

use super::influence::Influence;
use crate::engine::proof::{Binding, Fact};
use crate::error::{Code, Error, Result};
use crate::program::plain::{Atom, Part, Predicate, Role, Rule, Term, Var, VarSet, evaluable, name};
use crate::reason::{Explainer, Knowledge, Pattern};
use crate::value::Id;
use indexmap::IndexSet;

const MAX_WISHES: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wish {
    Gain,
    Lose,
}

pub struct Leads<'a> {
    knowledge: Knowledge<'a>,
    influence: &'a Influence<'a>,
    wishes: IndexSet<(Wish, Pattern)>,
}

impl<'a> Leads<'a> {
    pub fn new(knowledge: Knowledge<'a>, influence: &'a Influence) -> Self {
        Leads { knowledge, influence, wishes: IndexSet::new() }
    }

    /// The facts that would serve the wishes so far, and those that they lead to.
    pub fn follow(mut self) -> Result<Vec<Fact>> {
        let Knowledge { database, job, .. } = self.knowledge;
        let (explainer, mut facts, mut next) = (Explainer { database, inlined: None, job }, Vec::new(), 0);
        while let Some((wish, pattern)) = self.wishes.get_index(next).cloned() {
            next += 1;
            job.check()?;
            if next > MAX_WISHES {
                return Err(Error::new(Code::TooManyCases, "the rules lead back from this goal without end")
                    .with_help("bound the recursion that computes new values"));
            }
            facts.extend(self.supposable(&pattern).filter(|_| wish == Wish::Gain));
            let Some(definition) = database.program().definition(&pattern.predicate) else { continue };
            if let Some(column) = definition.chosen_column() {
                // One value comes or goes as another for the same key goes or comes.
                self.wishes
                    .extend([Wish::Gain, Wish::Lose].map(|wish| (wish, pattern.clone().without(column))));
            }
            for rule in &definition.rules {
                match (explainer.fit(rule, &pattern), wish) {
                    (None, _) => {}
                    (Some(binding), Wish::Gain) => self.gain_match(rule, &rule.body, binding)?,
                    (Some(binding), Wish::Lose) => self.lose_match(rule, &rule.body, &binding)?,
                }
            }
        }
        Ok(facts)
    }

    fn supposable(&self, Pattern { predicate, values }: &Pattern) -> Option<Fact> {
        let Knowledge { catalog, database, .. } = self.knowledge;
        let schema = catalog.schema(&predicate.name).filter(|_| self.influence.is_cause(predicate))?;
        let fact = Fact {
            predicate: Predicate::named(&predicate.name),
            row: values.iter().copied().collect::<Option<_>>()?,
        };
        let fits =
            |(column, &id): (usize, &Id)| schema.check(column, &database.dictionary().value(id)).is_ok();
        let is_stated = database
            .stated(&fact.predicate)
            .is_some_and(|stated| fact.row.is_empty() || stated.contains(&fact.row));
        (!is_stated && fact.row.iter().enumerate().all(fits)).then_some(fact)
    }

    pub fn lose_fact(&mut self, fact: Fact) {
        self.wishes.insert((Wish::Lose, Pattern::of(&fact)));
    }

    /// Notes how any match of `parts` could be broken.
    pub fn lose_match(&mut self, rule: &Rule, parts: &[Part], binding: &Binding) -> Result<()> {
        for part in parts.iter().filter(|part| self.influence.can_break(part)).collect::<Vec<_>>() {
            for binding in self.extended(rule, parts, binding, &part.vars())? {
                self.change(Wish::Lose, rule, part, &binding)?;
            }
        }
        Ok(())
    }

    /// Notes, for each way to match `parts` that is still open, the first part that stands in the way.
    pub fn gain_match(&mut self, rule: &Rule, parts: &[Part], binding: Binding) -> Result<()> {
        let mut pending = vec![(parts.to_vec(), binding)];
        while let Some((mut parts, binding)) = pending.pop() {
            self.knowledge.job.check()?;
            if !parts.iter().any(|part| self.influence.can_change(part)) {
                continue;
            }
            let bound = binding.vars();
            let fixed: Vec<Part> =
                parts.iter().filter(|part| !self.influence.can_change(part)).cloned().collect();
            let mut taken: Vec<Part> =
                evaluable(&fixed, &mut bound.clone()).into_iter().map(|at| fixed[at].clone()).collect();
            if taken.is_empty() {
                let free =
                    |part: &Part| part.vars().iter().filter(|&var| !bound.contains(var)).collect::<Vec<_>>();
                let is_cause = |part: &Part| matches!(part, Part::Atom(atom) if self.influence.is_cause(&atom.predicate));
                let ready = parts.iter().filter(|part| part.binds(&bound));
                let Some(part) =
                    ready.min_by_key(|part| (!free(part).is_empty(), !is_cause(part), free(part).len()))
                else {
                    continue;
                };
                let is_idle = |var: Var| {
                    !rule.head.vars().any(|it| it == var)
                        && parts.iter().filter(|it| it.vars().contains(var)).count() == 1
                };
                let is_enough = free(part).into_iter().all(is_idle)
                    && !rule.body.iter().any(|it| matches!(it, Part::Aggregate(_)));
                let holds = is_enough
                    && !self
                        .extended(rule, std::slice::from_ref(part), &binding, &VarSet::default())?
                        .is_empty();
                if let Some(&var) = free(part).first().filter(|_| !holds && is_cause(part)) {
                    let choices = self.choices(rule, &parts, &binding, var)?;
                    pending.extend(choices.into_iter().map(|binding| (parts.clone(), binding)));
                    continue;
                }
                if !holds {
                    self.change(Wish::Gain, rule, part, &binding)?;
                }
                taken.push(part.clone());
            }
            parts.retain(|part| !taken.contains(part));
            let wanted = parts.iter().flat_map(Part::vars).collect();
            pending.extend(
                self.extended(rule, &taken, &binding, &wanted)?.into_iter().map(|it| (parts.clone(), it)),
            );
        }
        Ok(())
    }

    fn change(&mut self, wish: Wish, rule: &Rule, part: &Part, binding: &Binding) -> Result<()> {
        if let Part::Atom(Atom { predicate, terms }) = part {
            let values =
                terms.iter().map(|term| binding.get(term, self.knowledge.database.dictionary())).collect();
            self.wishes.insert((wish, Pattern { predicate: predicate.clone(), values }));
        }
        let is_aggregate = matches!(part, Part::Aggregate(_));
        for body in part.nested() {
            if is_aggregate || wish == Wish::Lose {
                self.gain_match(rule, body, binding.clone())?;
            }
            if is_aggregate || wish == Wish::Gain {
                self.lose_match(rule, body, binding)?;
            }
        }
        Ok(())
    }

    /// A variable of a supposed fact ranges over the values that its columns hold.
    fn choices(&mut self, rule: &Rule, parts: &[Part], binding: &Binding, var: Var) -> Result<Vec<Binding>> {
        let (mut values, output) = (IndexSet::new(), VarSet::from_iter([var]));
        for part in parts.iter().filter(|part| part.vars().contains(var)) {
            let Part::Atom(atom) = part else { continue };
            self.change(Wish::Gain, rule, part, binding)?;
            let mut found = self.extended(rule, std::slice::from_ref(part), binding, &output)?;
            if self.influence.is_cause(&atom.predicate) {
                let any = (rule.variables.len() as u32..).map(|at| Term::Var(Var(at)));
                let column = atom
                    .terms
                    .iter()
                    .zip(any)
                    .map(|(term, any)| if term.var() == Some(var) { term.clone() } else { any });
                let terms: Vec<Term> = column.collect();
                for name in name::both(&atom.predicate.name) {
                    let stated =
                        Atom { predicate: Predicate { name, role: Role::Stated }, terms: terms.clone() };
                    found.extend(self.extended(rule, &[Part::Atom(stated)], &Binding::default(), &output)?);
                }
            }
            values.extend(
                found
                    .iter()
                    .filter_map(|found| found.get(&Term::Var(var), self.knowledge.database.dictionary())),
            );
        }
        Ok(values.into_iter().map(|id| binding.clone().with(&[Term::Var(var)], &[id])).collect())
    }

    /// `binding`, with each set of values that the matches of `parts` give the `wanted` variables.
    fn extended(
        &self,
        rule: &Rule,
        parts: &[Part],
        binding: &Binding,
        wanted: &VarSet,
    ) -> Result<Vec<Binding>> {
        let (bound, own): (_, VarSet) = (binding.vars(), parts.iter().flat_map(Part::vars).collect());
        let output: Vec<Term> =
            wanted.iter().filter(|&var| own.contains(var) && !bound.contains(var)).map(Term::Var).collect();
        let mut rows =
            binding.matches(rule, parts, &output, self.knowledge.database, self.knowledge.job)?.rows();
        Ok(std::iter::from_fn(|| Some(binding.clone().with(&output, rows.next_row()?))).collect())
    }
}
