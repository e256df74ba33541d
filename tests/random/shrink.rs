//! Cuts a failing case down to what makes it fail.

use crate::case::{Rule, Step};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);

pub fn shrink(mut steps: Vec<Step>, fails: impl Fn(&[Step]) -> bool) -> Vec<Step> {
    let started = Instant::now();
    let fails = |steps: &[Step]| started.elapsed() < PATIENCE && fails(steps);
    loop {
        let before = crate::case::source(&steps);
        steps = fewer(steps, 0, fails);
        for at in 0..steps.len() {
            let fails_with = |step| fails(&[&steps[..at], &[step], &steps[at + 1..]].concat());
            steps[at] = match steps[at].clone() {
                Step::State(facts) => smaller(facts, Step::State, fails_with),
                Step::Retract(facts) => smaller(facts, Step::Retract, fails_with),
                Step::Ask(body) => smaller(body, Step::Ask, fails_with),
                Step::Define(rule) => {
                    smaller(rule.body.clone(), |body| Step::Define(Rule { body, ..rule.clone() }), fails_with)
                }
                other => other,
            };
        }
        if crate::case::source(&steps) == before {
            return steps;
        }
    }
}

fn smaller<T: Clone>(items: Vec<T>, step: impl Fn(Vec<T>) -> Step, fails: impl Fn(Step) -> bool) -> Step {
    step(fewer(items, 1, |items| fails(step(items.to_vec()))))
}

/// Leaves out ever shorter runs of items, for as long as the rest still fails.
fn fewer<T: Clone>(mut items: Vec<T>, least: usize, fails: impl Fn(&[T]) -> bool) -> Vec<T> {
    let mut run = items.len() / 2 + 1;
    while run > 0 {
        for start in (0..items.len()).step_by(run).rev() {
            let rest = [&items[..start], &items[items.len().min(start + run)..]].concat();
            if rest.len() >= least && fails(&rest) {
                items = rest;
            }
        }
        run /= 2;
    }
    items
}
