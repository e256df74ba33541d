//! Has the workers derive one stratum after another.

use super::session::{Session, Source};
use crate::cluster::plan::{Planner, Stage, Table, TableId};
use crate::cluster::protocol::{Failure, Progress, Reply, Task};
use crate::engine::Database;
use crate::engine::kernel::{self, Context, Course, Rules};
use crate::error::{Code, Result};
use crate::job::Job;
use crate::program::plain::{Merge, Part, Predicate, Rule};
use crate::value::Value;
use hashbrown::HashMap;
use std::{sync::Arc, time::Duration};

/// A step of a recursion takes the cluster a thousand times as long as one process. So when one is this deep
/// with this few facts, this process tries for a while to show that it has no end.
const SUSPECT_DEPTH: u64 = 1_000;
const SUSPECT_FACTS: u64 = 100_000;
const REHEARSAL_TIME: Duration = Duration::from_secs(5);

/// The number of rows in each table that some stages have filled.
pub type Sizes = HashMap<TableId, usize>;

/// The work for one statement.
pub struct Derivation<'a> {
    pub session: &'a mut Session,
    pub database: &'a Database,
    pub parameters: &'a [Value],
    pub job: &'a Job<'a>,
}

impl Derivation<'_> {
    pub fn follow(&mut self, course: &Course) -> Result<()> {
        for (at, rules) in course.strata.iter().enumerate() {
            let inputs = rules.inputs.iter().map(|input| self.input(input)).collect::<Result<Vec<_>>>()?;
            let own = || rules.stratum.definitions.iter().map(|definition| &definition.predicate);
            let still_good = |predicate: &Predicate| match self.session.kept.get(predicate)? {
                (Source::Derived { stratum, inputs: old }, table)
                    if *stratum == rules.stratum && *old == inputs =>
                {
                    Some((predicate.clone(), table.clone()))
                }
                _ => None,
            };
            if let Some(tables) = own().map(still_good).collect::<Option<Vec<_>>>() {
                self.session.tables.by_predicate.extend(tables);
                continue;
            }
            own().for_each(|predicate| self.session.forget(predicate));
            self.job.monitor().begin(format!("deriving {}", rules.definition(0).predicate.name));
            self.stratum(rules, &course.strata[..=at])?;
            rules.stratum.definitions.iter().try_for_each(|definition| self.check_types(definition))?;
            for predicate in own().filter(|predicate| !kernel::is_transient(predicate)) {
                let source = Source::Derived { stratum: Arc::clone(&rules.stratum), inputs: inputs.clone() };
                self.session.kept.insert(predicate.clone(), (source, self.table(predicate)));
            }
        }
        Ok(())
    }

    /// Of a relation that has been derived.
    pub fn table(&self, predicate: &Predicate) -> Table {
        self.session.tables.by_predicate[predicate].clone()
    }

    fn input(&mut self, predicate: &Predicate) -> Result<Option<TableId>> {
        if !self.session.tables.by_predicate.contains_key(predicate)
            && let Some(facts) = kernel::stated(predicate, self.database)
        {
            let table = self.session.upload(predicate, facts, self.database.dictionary(), self.job)?;
            self.session.tables.by_predicate.insert(predicate.clone(), table);
        }
        Ok(self.session.tables.by_predicate.get(predicate).map(|table| table.id))
    }

    /// `course` ends with this stratum.
    fn stratum(&mut self, rules: &Rules, course: &[Rules]) -> Result<()> {
        let first = rules.definition(0);
        if first.merge != Merge::Fallback {
            return self.tier(rules, None, course);
        }
        first
            .rules
            .chunk_by(|a, b| a.tier == b.tier)
            .try_for_each(|tier| self.tier(rules, Some(tier[0].tier), course))
    }

    /// Runs all rules, or those of one tier. These see their relation as the tiers before have left it.
    fn tier(&mut self, rules: &Rules, tier: Option<u32>, course: &[Rules]) -> Result<()> {
        let tables = &mut self.session.tables;
        let mut heads = Vec::new();
        for (definition, layout) in rules.stratum.definitions.iter().zip(&rules.layouts) {
            let table =
                tables.add(layout.order[..definition.arity].iter().map(|&column| column as usize).collect());
            let before = tables.by_predicate.get(&definition.predicate).cloned();
            if tier.is_none() {
                tables.by_predicate.insert(definition.predicate.clone(), table.clone());
            }
            let chosen = definition.rules.iter().filter(|rule| tier.is_none_or(|tier| rule.tier == tier));
            let bodies: Vec<(&Arc<Rule>, Vec<Part>)> =
                chosen.map(|rule| (rule, kernel::guarded_body(rule, definition))).collect();
            heads.push((definition, layout, table, before, bodies));
        }
        let mut planner = Planner::new(tables, self.parameters);
        for (definition, layout, table, before, bodies) in &heads {
            let mut inputs = Vec::from_iter(before.as_ref().map(|before| planner.all_of(before)));
            for (rule, body) in bodies {
                inputs.extend(planner.rule(rule, body, &layout.arrange(&rule.head))?);
            }
            planner.fill(table, definition.merge, inputs);
        }
        // The engine counts the rounds of each relation.
        let limit = self.job.limits().max_rounds.saturating_mul(heads.len() as u64);
        let (stages, sites) = planner.finish(if rules.inventive.is_some() { limit } else { u64::MAX });
        let sizes = self.run(stages, course)?;

        let filled = heads.iter().map(|(definition, _, table, ..)| {
            (definition.predicate.clone(), Table { len: sizes.get(&table.id).copied(), ..table.clone() })
        });
        if tier.is_none() {
            self.session.tables.by_predicate.extend(filled.clone());
        }
        self.check_faults(sites, &sizes, &[])?;
        self.session.tables.by_predicate.extend(filled);
        heads
            .iter()
            .filter_map(|head| head.3.as_ref())
            .for_each(|before| self.session.crew.tell_all(Task::Forget(before.id)));
        Ok(())
    }

    /// If they are those of a stratum, `course` ends with that.
    pub(super) fn run(&mut self, stages: Vec<Stage>, course: &[Rules]) -> Result<Sizes> {
        let (mut sizes, threads, limit) =
            (Sizes::new(), self.session.crew.threads(), self.job.limits().max_rounds);
        let inventive = course.last().and_then(|rules| rules.inventive.as_ref());
        for stage in stages {
            self.session.crew.tell_all(Task::Run(stage));
            let (mut reports, mut done, mut is_rehearsed) = (vec![Progress::default(); threads], 0, false);
            while done < threads {
                match (self.session.crew.reply(self.job)?, inventive) {
                    (Reply::Done(filled), _) => {
                        filled.into_iter().for_each(|(table, len)| *sizes.entry(table).or_default() += len);
                        done += 1;
                    }
                    (Reply::Failed(Failure::TooDeep), Some(rule)) => {
                        return Err(kernel::too_deep(rule, limit));
                    }
                    (Reply::Progress { thread, progress }, _) if thread < threads => {
                        let before = std::mem::replace(&mut reports[thread], progress);
                        self.job.monitor().add_facts(progress.added.saturating_sub(before.added) as usize);
                        if let Some(rule) = inventive {
                            self.check_for_end(rule, &reports, course, &mut is_rehearsed)?;
                        }
                    }
                    _ => {}
                }
            }
        }
        Ok(sizes)
    }

    fn check_for_end(
        &self,
        rule: &Rule,
        reports: &[Progress],
        course: &[Rules],
        is_rehearsed: &mut bool,
    ) -> Result<()> {
        let depth = reports.iter().map(|report| report.depth).max().unwrap_or(0);
        let (added, improved) =
            reports.iter().fold((0, 0), |sum, it| (sum.0 + it.added, sum.1 + it.improved));
        // With more rounds than keys, some key has improved on itself. The factor allows for late reports.
        if improved > self.job.limits().max_rounds / 10
            && depth > 2 * added.saturating_sub(improved) + SUSPECT_DEPTH
        {
            return Err(kernel::ever_better(rule));
        }
        let held: usize = self.session.tables.by_predicate.values().filter_map(|table| table.len).sum();
        if depth < SUSPECT_DEPTH
            || held as u64 + added > SUSPECT_FACTS
            || std::mem::replace(is_rehearsed, true)
        {
            return Ok(());
        }
        let dictionary = self.database.dictionary();
        let parameters: Vec<_> = self.parameters.iter().map(|value| dictionary.intern(value)).collect();
        let rehearse = |job: &Job| {
            kernel::rehearse(
                course,
                self.database,
                Context { parameters: &parameters, ..Context::new(dictionary, job) },
            )
        };
        match self.job.within(REHEARSAL_TIME, rehearse) {
            Err(error) if error.code() == Code::Endless => Err(error),
            _ => Ok(()),
        }
    }
}
