//! Settles whether the faults that workers have met are errors.
//!
//! As in the engine, a part that faults just fails and notes its values. Afterwards the rest of the body is
//! joined with those, by the workers, and a match makes the fault an error.

use super::derive::{Derivation, Sizes};
use crate::cluster::plan::{Planner, Site, Table};
use crate::engine::kernel::{self, Context, atom};
use crate::engine::{Relations, temporary};
use crate::error::Result;
use crate::program::plain::{Definition, Expr, Merge, Part, Rule, Term, Var, VarSet, evaluable};
use crate::value::{Comparison, Id};
use std::sync::Arc;

/// Each `not` around a fault doubles the body that tells whether a match of its own excuses the fault.
/// Past this many, matches that rest on the fault excuse it too.
const MOST_DOUBLINGS: usize = 6;

impl Derivation<'_> {
    /// Faults within the `settled` parts are not looked into.
    pub(super) fn check_faults(&mut self, sites: Vec<Site>, sizes: &Sizes, settled: &[Part]) -> Result<()> {
        for site in sites {
            let Some(&len) = sizes.get(&site.log) else { continue };
            if !site.within.iter().any(|(around, _)| settled.contains(around)) {
                self.check_site(&site, len, settled)?;
            }
        }
        Ok(())
    }

    fn check_site(&mut self, site: &Site, len: usize, settled: &[Part]) -> Result<()> {
        let unused = site
            .body
            .iter()
            .map(Part::variables_end)
            .max()
            .unwrap_or(0)
            .max(site.rule.variables.len() as u32);
        let cause = matches!(site.part, Part::Aggregate(_)).then_some(Var(unused + 1));
        let logged: Vec<Term> = site.logged.iter().copied().chain(cause).map(Term::Var).collect();
        let faulty = temporary(arcstr::literal!("faulty"), site.log.0);
        let log = Table { id: site.log, order: (0..logged.len()).collect(), len: Some(len) };
        self.session.tables.by_predicate.insert(faulty.clone(), log);

        let mut settled = settled.to_vec();
        let mut bound = VarSet::default();
        let rest = runnable(rest_of(site, atom(&faulty, logged), &mut settled), &mut bound);
        let shown: VarSet =
            site.inputs.iter().chain(site.within.iter().flat_map(|it| incoming(it.0))).collect();
        let terms: Vec<Term> =
            shown.iter().filter(|&var| bound.contains(var)).chain(cause).map(Term::Var).collect();
        let (errors, further, sizes) = self.matches(site.rule, &rest, &terms)?;
        let Some(row) = self.least(&errors)? else { return self.check_faults(further, &sizes, &settled) };

        let context = Context::new(self.database.dictionary(), self.job);
        let parameters: Vec<Id> =
            self.parameters.iter().map(|value| context.dictionary.intern(value)).collect();
        let context = Context { parameters: &parameters, ..context };
        let cause = match row.last().filter(|_| cause.is_some()) {
            Some(&cause) => context.dictionary.value(cause).as_str().unwrap_or_default().to_owned(),
            None => kernel::cause(site.rule, site.part, &terms, &row, &Relations::new(), context)?,
        };
        Err(kernel::fault_error(site.rule, &terms, &row, &cause, context))
    }

    pub(super) fn check_types(&mut self, definition: &Definition) -> Result<()> {
        if definition.types.is_empty() {
            return Ok(());
        }
        let facts = self.table(&definition.predicate);
        let misfits = self.session.tables.add(facts.order.clone());
        let mut planner = Planner::new(&mut self.session.tables, self.parameters);
        let inputs = definition
            .types
            .iter()
            .map(|&(column, accepts)| planner.misfits(&facts, column, accepts))
            .collect();
        planner.fill(&misfits, Merge::Union, inputs);
        let (stages, _) = planner.finish(u64::MAX);
        self.run(stages, &[])?;
        let Some(row) = self.least(&misfits)? else { return Ok(()) };

        let dictionary = self.database.dictionary();
        kernel::require_fit(definition, &row, dictionary, &mut |rule| {
            let equal = |(term, &id): (&Term, &Id)| {
                let value = Term::Value(dictionary.value(id).into_owned());
                Part::Compare(Comparison::Equal, Expr::Term(term.clone()), Expr::Term(value))
            };
            let body: Vec<Part> =
                rule.body.iter().cloned().chain(rule.head.terms.iter().zip(&row).map(equal)).collect();
            let (matches, ..) = self.matches(rule, &body, &[])?;
            Ok(self.least(&matches)?.is_some())
        })
    }

    /// A table of the `output` for each match of a body, and the faults on the way.
    fn matches<'b>(
        &mut self,
        rule: &'b Arc<Rule>,
        body: &'b [Part],
        output: &[Term],
    ) -> Result<(Table, Vec<Site<'b>>, Sizes)> {
        let table = self.session.tables.add((0..output.len()).collect());
        let mut planner = Planner::new(&mut self.session.tables, self.parameters);
        let inputs = Vec::from_iter(planner.rule(rule, body, output)?);
        planner.fill(&table, Merge::Union, inputs);
        let (stages, sites) = planner.finish(u64::MAX);
        Ok((table, sites, self.run(stages, &[])?))
    }
}

/// What must hold for a fault to be an error, given an atom of the values for which it happens. `settled`
/// gains the `not`s in that which only repeat one around the site.
fn rest_of(site: &Site, faulty: Part, settled: &mut Vec<Part>) -> Vec<Part> {
    // Outwards, `errs` holds where `part` is in error.
    let (mut part, mut errs) = (site.part, vec![faulty]);
    let without =
        |body: &[Part], part: &Part| body.iter().filter(|other| *other != part).cloned().collect::<Vec<_>>();
    for (depth, &(around, body)) in site.within.iter().rev().enumerate() {
        let mut outer_errs = [without(body, part), errs.clone()].concat();
        if let Part::Not { outer, .. } = around {
            // A match of the body makes the fault harmless, unless it rests on the faulty part.
            let mut sound = body.to_vec();
            if !part.nested().is_empty() && depth < MOST_DOUBLINGS {
                let outer = incoming(part);
                sound.push(Part::Not { body: runnable(errs, &mut outer.iter().copied().collect()), outer });
            }
            outer_errs.push(Part::Not { outer: outer.clone(), body: sound });
            settled.extend(outer_errs.last().cloned());
        }
        (part, errs) = (around, outer_errs);
    }
    [without(site.body, part), errs].concat()
}

/// The variables that come into a nested part.
fn incoming(part: &Part) -> Vec<Var> {
    if let Part::Aggregate(aggregate) = part { aggregate.group.clone() } else { part.vars().iter().collect() }
}

fn runnable(parts: Vec<Part>, bound: &mut VarSet) -> Vec<Part> {
    evaluable(&parts, bound).into_iter().map(|at| parts[at].clone()).collect()
}
