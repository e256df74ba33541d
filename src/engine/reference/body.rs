//! Finds the matches of a body: one part after another, for a whole set of bindings at a time.

use super::Evaluator;
use super::binding::{Binding, Ways};
use crate::error::Result;
use crate::program::plain::{Aggregate, Atom, Part, Term, VarSet};
use crate::value::{Fault, Value};
use foldhash::{HashMap, HashSet, fast::RandomState};
use indexmap::IndexMap;

/// Distinct bindings, each with the first fault that it met, if any.
pub(super) type Matches<'a> = IndexMap<Binding<'a>, Option<Fault>, RandomState>;

/// A body that is partly solved.
pub(super) struct Search<'a> {
    /// Those that have yet to run.
    pub parts: Vec<&'a Part>,
    pub bound: VarSet,
    pub matches: Matches<'a>,
}

#[derive(Default)]
pub(super) struct Solution<'a> {
    pub matches: Vec<Binding<'a>>,
    /// Where a part faulted, and all else that could run held or faulted too.
    pub errors: Vec<(Binding<'a>, Fault)>,
}

/// What one part makes of some matches.
struct Step<'a> {
    /// The variables that are still of use afterwards.
    live: VarSet,
    /// Whether the part binds none of those, so that one way for it to hold is as good as all.
    only_tests: bool,
    held: Matches<'a>,
    faulted: Matches<'a>,
}

impl<'a> Evaluator<'a> {
    /// The solution's bindings have only the `wanted` variables.
    pub(super) fn solve(&self, search: Search<'a>, wanted: &VarSet) -> Result<Solution<'a>> {
        let mut solution = Solution::default();
        let mut searches = vec![search];
        while let Some(Search { mut parts, bound, matches }) = searches.pop() {
            let Some(next) = next_part(&parts, &bound) else {
                for (binding, fault) in matches {
                    match fault {
                        None => solution.matches.push(binding.only(wanted)),
                        Some(fault) => solution.errors.push((binding.only(wanted), fault)),
                    }
                }
                continue;
            };
            let part = parts.remove(next);
            let live: VarSet = parts.iter().flat_map(|part| part.vars()).chain(wanted.iter()).collect();
            let only_tests = part.vars().iter().all(|var| bound.contains(var) || !live.contains(var));
            let mut step = Step { live, only_tests, held: Matches::default(), faulted: Matches::default() };
            self.run(part, &bound, matches, &mut step)?;

            // Where the part faulted, the search goes on as if the body did not have it.
            let after = bound.iter().chain(part.vars()).collect();
            for (bound, matches) in [(bound, step.faulted), (after, step.held)] {
                if !matches.is_empty() {
                    searches.push(Search { parts: parts.clone(), bound, matches });
                }
            }
        }
        Ok(solution)
    }

    fn run(&self, part: &'a Part, bound: &VarSet, matches: Matches<'a>, step: &mut Step<'a>) -> Result<()> {
        match part {
            Part::Atom(atom) => self.join(atom, bound, matches, step),
            Part::Compare(comparison, left, right) => {
                self.extend(matches, step, |binding| binding.compare(*comparison, left, right))
            }
            Part::Match(term, pattern) => {
                self.extend(matches, step, |binding| binding.match_pattern(term, pattern))
            }
            Part::Member(term, collection) => {
                self.extend::<Ways>(matches, step, |binding| binding.members(term, collection))
            }
            Part::Not { outer, body } => {
                let outer = outer.iter().copied().collect();
                let solution = self.solve(inner_search(body, &outer, &matches), &outer)?;
                let matched: HashSet<_> = solution.matches.into_iter().collect();
                let errors: HashMap<_, _> = solution.errors.into_iter().collect();
                self.extend(matches, step, |binding| match binding.clone().only(&outer) {
                    shared if matched.contains(&shared) => Ok(None),
                    shared => errors.get(&shared).cloned().map_or(Ok(Some(binding)), Err),
                })
            }
            Part::Aggregate(aggregate) => {
                let group = aggregate.group.iter().copied().collect();
                let results = self.aggregate(aggregate, &group, &matches)?;
                self.extend(matches, step, |binding| {
                    let result = results.get(&binding.clone().only(&group)).cloned();
                    let result = result.unwrap_or_else(|| aggregate.aggregator.apply(Vec::new()))?;
                    Ok(result.and_then(|result| binding.unify(&aggregate.result, &result)))
                })
            }
        }
    }

    fn extend<W: IntoIterator<Item = Binding<'a>>>(
        &self,
        matches: Matches<'a>,
        step: &mut Step<'a>,
        ways: impl Fn(Binding<'a>) -> Result<W, Fault>,
    ) -> Result<()> {
        for (binding, earlier) in matches {
            self.step()?;
            match ways(binding.clone()) {
                Ok(ways) => {
                    for way in ways.into_iter().take(if step.only_tests { 1 } else { usize::MAX }) {
                        self.step()?;
                        step.held.insert(way.only(&step.live), earlier.clone());
                    }
                }
                Err(fault) => _ = step.faulted.insert(binding.only(&step.live), earlier.or(Some(fault))),
            }
        }
        Ok(())
    }

    fn join(&self, atom: &Atom, bound: &VarSet, matches: Matches<'a>, step: &mut Step<'a>) -> Result<()> {
        let is_known = |(_, term): &(usize, Term)| term.var().is_none_or(|var| bound.contains(var));
        let (columns, key): (Vec<_>, Vec<_>) =
            atom.terms.iter().cloned().enumerate().filter(is_known).unzip();
        let table = &self.tables[&atom.predicate];
        let index = table.index(columns);
        let batches = index.batches();
        self.extend(matches, step, |binding| {
            let rows = table.matching(&batches, binding.get_all(&key).unwrap_or_default());
            Ok(rows.filter_map(move |row| binding.unify_all(&atom.terms, row)))
        })
    }

    /// The result of each group that has a match or an error.
    fn aggregate(
        &self,
        aggregate: &'a Aggregate,
        group: &VarSet,
        outside: &Matches<'a>,
    ) -> Result<HashMap<Binding<'a>, Result<Option<Value>, Fault>>> {
        let wanted = group.iter().chain(aggregate.matched.iter().copied()).collect();
        let (mut distinct, mut errors) = (HashSet::default(), Vec::new());
        for branch in &aggregate.branches {
            let solution = self.solve(inner_search(branch, group, outside), &wanted)?;
            distinct.extend(solution.matches);
            errors.extend(solution.errors);
        }
        let mut groups: HashMap<_, Vec<_>> = HashMap::default();
        for binding in distinct {
            self.step()?;
            let value = binding.get(&aggregate.value).cloned();
            groups.entry(binding.only(group)).or_default().extend(value);
        }
        let results = groups.into_iter().map(|(key, values)| (key, aggregate.aggregator.apply(values)));
        Ok(results
            .chain(errors.into_iter().map(|(binding, fault)| (binding.only(group), Err(fault))))
            .collect())
    }
}

/// Starts on a nested body, from each distinct value of the variables that it shares with the outside.
fn inner_search<'a>(body: &'a [Part], shared: &VarSet, outside: &Matches<'a>) -> Search<'a> {
    let matches = outside.keys().map(|binding| (binding.clone().only(shared), None)).collect();
    Search { parts: body.iter().collect(), bound: shared.clone(), matches }
}

/// Any part that can run would give the same answer. This choice only avoids needless products.
fn next_part(parts: &[&Part], bound: &VarSet) -> Option<usize> {
    let rank = |part: &Part| {
        let vars = part.vars();
        let is_joined = vars.iter().any(|var| bound.contains(var));
        match part {
            _ if vars.is_subset(bound) => 0,
            Part::Atom(_) | Part::Member(..) if is_joined => 2,
            Part::Atom(_) => 3,
            Part::Member(..) => 4,
            _ => 1,
        }
    };
    (0..parts.len()).filter(|&at| parts[at].binds(bound)).min_by_key(|&at| rank(parts[at]))
}
