//! Counting a relation of pairs by the column that it is not stored by takes one pass, and no index.

use crate::engine::scope::{Context, Scope};
use crate::engine::trie::Trie;
use crate::error::Result;
use crate::program::plain::{Part, Term};
use crate::value::{Aggregator, Id, Value};

/// The output, if it is each value of that column with its count, and the pairs are many.
pub fn run(body: &[Part], output: &[Term], scope: &dyn Scope, context: Context) -> Result<Option<Trie>> {
    let Some((pairs, is_count_first)) = counted(body, output, scope) else { return Ok(None) };
    let Some((first, counts)) = pairs.counts_of_seconds(context.job)? else { return Ok(None) };
    let row = |(id, &count): (u32, &u32)| {
        let (group, count) = (Id(id), context.dictionary.intern_int(count.into()));
        if is_count_first { [count, group] } else { [group, count] }
    };
    let rows = (first.0..).zip(&counts).filter(|(_, count)| **count > 0).flat_map(row).collect();
    Trie::from_rows(2, vec![rows], context.job).map(Some)
}

fn counted<'a>(body: &[Part], output: &[Term], scope: &'a dyn Scope) -> Option<(&'a Trie, bool)> {
    let [Part::Atom(groups), Part::Aggregate(count)] = body else { return None };
    let ([branch], &[group], &[counted]) = (&count.branches[..], &count.group[..], &count.matched[..]) else {
        return None;
    };
    let [Part::Atom(atom)] = &branch[..] else { return None };
    let relation = scope.get(&atom.predicate).filter(|relation| relation.indexes().count() == 1)?;
    let &[first, second] = relation.order().as_slice() else { return None };
    let (first, second, group, pairs) = (first as usize, second as usize, Term::Var(group), relation.trie());
    let reads_all = groups.predicate == atom.predicate
        && [&groups.terms[second], &atom.terms[second]] == [&group; 2]
        && atom.terms[first] == Term::Var(counted)
        && groups.terms[first].var().is_some()
        && ![&group, &count.result].contains(&&groups.terms[first]);
    let counts_all = count.aggregator == Aggregator::Count
        && count.value != group
        && count.value != Term::Value(Value::Null)
        && !count.value.is_parameter()
        && pairs.view().child(Id::NULL).is_none();
    let binds = count.result.var().is_some() && count.result != group;
    let is_count_first = output == [count.result.clone(), group.clone()];
    (reads_all && counts_all && binds && (is_count_first || output == [group, count.result.clone()]))
        .then_some((pairs, is_count_first))
}
