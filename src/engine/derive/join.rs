//! A body that is run again and again, with the plan that last suited it.

use super::{keyed::Keyed, tallied};
use crate::engine::plan::{Plan, Start};
use crate::engine::run::Faults;
use crate::engine::scope::{Context, Scope};
use crate::engine::trie::Trie;
use crate::error::{Error, Result};
use crate::job::RuleProfile;
use crate::program::plain::{Part, Rule, Term};
use arc_swap::ArcSwapOption;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

/// Counting stops here, so that threads which share a join only read it.
const MOST_COUNTED: u32 = 1 << 16;

pub struct Join {
    /// The rule that it is run for.
    pub rule: Arc<Rule>,
    body: Vec<Part>,
    output: Vec<Term>,
    plan: ArcSwapOption<(Plan, Option<Keyed>)>,
    runs: AtomicU32,
}

impl Join {
    pub fn new(rule: &Arc<Rule>, body: Vec<Part>, output: Vec<Term>) -> Join {
        Join { rule: Arc::clone(rule), body, output, plan: ArcSwapOption::empty(), runs: 0.into() }
    }

    pub fn arity(&self) -> usize {
        self.output.len()
    }

    /// The rows of the output that `known` lacks.
    pub fn run(
        &self,
        scope: &dyn Scope,
        known: Option<&Trie>,
        context: Context,
        faults: &mut Faults,
    ) -> Result<Trie> {
        let started = context.job.monitor().is_profiling().then(Instant::now);
        if known.is_none()
            && !context.follows_change
            && let Some(rows) = tallied::run(&self.body, &self.output, scope, context)?
        {
            started.inspect(|&started| {
                profile(&self.rule, started, rows.len(), "counted in one pass".into(), context)
            });
            return Ok(rows);
        }
        let start = self.start(context);
        let (cached, fresh) = (self.plan.load(), std::cell::OnceCell::new());
        let (plan, keyed) =
            &**cached.as_ref().filter(|plan| !plan.0.is_stale(start, scope)).unwrap_or_else(|| {
                let keyed = Keyed::of(&self.rule, &self.body, &self.output, scope);
                let plan = fresh
                    .get_or_init(|| Arc::new((Plan::new(&self.body, &self.output, start, scope), keyed)));
                self.plan.store(Some(Arc::clone(plan)));
                plan
            });
        if let Some(keyed) = keyed
            && let Some(rows) = keyed.run(scope, known, context)?
        {
            return Ok(rows);
        }
        let rows = plan.run(scope, known, context, faults).map_err(|error| blame(error, &self.rule))?;
        if let Some(started) = started {
            profile(&self.rule, started, rows.len(), plan.describe(&self.rule.variables), context);
        }
        Ok(rows)
    }

    /// A join is expected to run a quarter as often again as it has so far, counted in powers of four.
    #[inline]
    fn start(&self, context: Context) -> Start {
        if context.follows_change {
            return Start::Seed;
        }
        let runs = self.runs.load(Relaxed) + 1;
        if runs < MOST_COUNTED {
            self.runs.store(runs, Relaxed);
        }
        Start::Cheapest { runs: (1 << (runs.ilog2() & !1) >> 2).max(1) }
    }
}

/// Names the rule that was running when a limit was reached.
pub fn blame(error: Error, rule: &Rule) -> Error {
    if error.place().is_some() {
        return error;
    }
    let message = format!("{} in {}", error.message(), rule.origin.title());
    error.with_message(message).at(rule.origin.place.clone(), "while running this")
}

pub fn profile(rule: &Rule, started: Instant, facts: usize, plan: String, context: Context) {
    context.job.monitor().record(RuleProfile {
        rule: rule.origin.label.as_ref().map_or("the query".into(), |label| format!("@{label}")),
        place: rule.origin.place.clone(),
        time: started.elapsed(),
        facts: facts as u64,
        plans: vec![plan],
    });
}
