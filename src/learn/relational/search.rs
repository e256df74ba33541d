//! Takes turns at finding patterns and at making rules of them, each aimed by the other.

use super::exact::exact_theory;
use super::miner::Miner;
use super::pattern::Pattern;
use super::recursion::Recursion;
use super::rule::{SHORT, Theory};
use super::select::{remainders, repairs, select, shortlist};
use super::{Ending, Problem, cost};
use crate::error::Result;

/// The work that each outline gets in a pass of the first round. Later rounds get more.
const FIRST_SHARE: u64 = 400_000;
const MOST_ROUNDS: usize = 24;
const PASSES: usize = 3;
/// Exact rules are taken as final once the work has grown so many times over without better ones.
const PATIENCE: u64 = 4;

/// Keeps the best theory so far in `best`, tells `progress` the work done, and gives it at the end.
pub fn search(
    problem: &Problem,
    budget: u64,
    best: &mut Theory,
    progress: &dyn Fn(&Theory, u64),
) -> Result<(u64, Ending)> {
    let sample = problem.sample;
    let (mut miner, mut recursion) = (Miner::new(problem, false), None);
    let (mut theory, mut share, mut work, mut found_at) = (best.clone(), FIRST_SHARE, 0, 0);
    let mut round = 0;
    loop {
        let work_before = work;
        let (remainders, repairs) = (remainders(&theory, sample), repairs(&theory, sample));
        let mut foci = [&remainders[..], &repairs[..]].concat();
        let lineages = theory.conditions().flat_map(|it| it.feature.pattern.lineage().skip(1));
        let mut again: Vec<_> = lineages.filter(|it| it.step.is_some() || round == 1).cloned().collect();
        again.truncate(foci.len());
        work += miner.grow_all(again, &foci)?;
        for pass in 0..PASSES {
            let aim = match pass {
                0 => remainders.len() - 1 - round % 2 % remainders.len(),
                1 => round % remainders.len(),
                _ => (remainders.len() + 7 * round) % foci.len(),
            };
            foci.swap(0, aim);
            work += miner.dig(&foci, share)?;
            foci.swap(0, aim);
            progress(best, work);
        }

        let all: Vec<_> = miner.features.values().collect();
        let features = shortlist(&all, &foci, problem)?;
        work += (all.len() * foci.len()) as u64 * (20 + sample.tally_work());
        work += select(&mut theory, &features, problem, budget / 40)?;
        let mut is_better = best.improve(theory.clone());

        let round_work = work - work_before;
        let has_more = miner.retain(|pattern| may_improve(pattern, best, problem));
        let is_settled = !has_more
            || (best.mistakes == 0 && !is_better && work > (PATIENCE * found_at).min(found_at + budget / 4));
        let is_last = is_settled || work + round_work > budget || round == MOST_ROUNDS;
        if is_last
            && best.mistakes > 0
            && let Some(exact) = exact_theory(&features, best.cost, problem)?
        {
            best.improve(exact);
        }
        if (round == 0 || is_last) && Recursion::may_beat(best, problem) {
            let recursion = match &mut recursion {
                Some(recursion) => recursion,
                none => none.insert(Recursion::new(problem, &mut work)?),
            };
            is_better |= recursion.improve(best, &theory, &features, budget / 16, &mut work)?;
        }
        if is_last {
            return Ok((
                work,
                if is_settled || best.mistakes == 0 { Ending::Settled } else { Ending::OutOfWork },
            ));
        }
        found_at = if is_better { work } else { found_at };
        (share, round) = (share + share * 3 / 4, round + 1);
    }
}

/// Whether a rule with a longer pattern could be part of a better theory.
fn may_improve(pattern: &Pattern, best: &Theory, problem: &Problem) -> bool {
    let is_cheap = cost::RULE + pattern.cost + problem.background.atom < best.cost;
    let may_be_short = !pattern.has_constants && pattern.outline.size < SHORT;
    if best.is_short_and_exact() { is_cheap && may_be_short } else { is_cheap || may_be_short }
}
