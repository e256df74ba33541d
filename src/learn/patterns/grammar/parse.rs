//! Encodes the sequences afresh, so that members which others can stand in for fall out of use, and a slot that always
//! holds the same word gives way to it.

use super::super::{Patterns, Symbol, budget::Budget};
use super::model::{FRAME, Grammar, Item, size};
use std::collections::BTreeMap;

struct Rule<'a> {
    class: u32,
    items: &'a [Item],
    /// Those to choose it, and its share of those to store it.
    bits: f64,
}

/// The cheapest way in which a class covers a stretch.
#[derive(Clone)]
struct Cover {
    bits: f64,
    rule: usize,
    /// Where each of its items ends.
    ends: Vec<usize>,
}

/// For each start, the covers by class and end.
type Chart = Vec<BTreeMap<(u32, usize), Cover>>;

/// `None` if the budget runs out.
pub fn recount(grammar: &Grammar, sequences: &Patterns, budget: &Budget) -> Option<Grammar> {
    let totals: Vec<f64> =
        grammar.classes.iter().map(|members| members.iter().map(|it| it.uses).sum()).collect();
    let (mut rules, mut by_first) = (Vec::new(), BTreeMap::<Item, Vec<usize>>::new());
    let symbol_bits = grammar.symbol_bits();
    for (class, member) in grammar.members() {
        let stored = (size(&member.items) + FRAME) as f64 * symbol_bits;
        let bits = libm::log2(totals[class as usize] / member.uses) + stored / member.uses;
        by_first.entry(member.items[0]).or_default().push(rules.len());
        rules.push(Rule { class, items: &member.items, bits });
    }
    let mut uses = vec![0.0; rules.len()];
    // For a rule and an item, the one rule that fills that slot, if no other does.
    let mut fillers = BTreeMap::<(usize, usize), Option<usize>>::new();
    for (symbols, frequency) in sequences.iter() {
        let chart = chart(symbols, &rules, &by_first, budget)?;
        let mut pending = vec![(None, 0, 0, symbols.len())];
        while let Some((slot, class, mut start, end)) = pending.pop() {
            let cover = chart[start].get(&(class, end))?;
            uses[cover.rule] += frequency;
            if let Some(slot) = slot {
                fillers.entry(slot).or_insert(Some(cover.rule)).take_if(|only| *only != cover.rule);
            }
            for (at, (item, &end)) in rules[cover.rule].items.iter().zip(&cover.ends).enumerate() {
                if let Item::Class(class) = *item {
                    pending.push((Some((cover.rule, at)), class, start, end));
                }
                start = end;
            }
        }
    }
    let mut recounted = grammar.clone();
    let mut members: Vec<_> = recounted.classes.iter_mut().flatten().collect();
    members.iter_mut().zip(uses).for_each(|(member, uses)| member.uses = uses);
    for (&(rule, at), filler) in fillers.iter().rev() {
        let Some(filler) = filler.filter(|&it| size(rules[it].items) == rules[it].items.len()) else {
            continue;
        };
        let (word, uses) = (rules[filler].items, members[rule].uses);
        let choosing = libm::log2(totals[rules[filler].class as usize] / members[filler].uses.max(uses));
        if (word.len() as f64 - 2.0) * symbol_bits < uses * choosing {
            members[rule].items.splice(at..=at, word.iter().copied());
            members[filler].uses -= uses;
        }
    }
    Some(recounted.tidied())
}

/// Works from the end, so that only a rule's first item can be waiting for a cover.
fn chart(
    symbols: &[Symbol],
    rules: &[Rule],
    by_first: &BTreeMap<Item, Vec<usize>>,
    budget: &Budget,
) -> Option<Chart> {
    const STEPS_PER_TRY: usize = 16;
    let mut chart: Chart = vec![BTreeMap::new(); symbols.len() + 1];
    for start in (0..symbols.len()).rev() {
        let mut found = vec![(Item::Symbol(symbols[start]), start + 1, 0.0)];
        while let Some((first, end, bits)) = found.pop() {
            for &rule in by_first.get(&first).into_iter().flatten() {
                let Rule { class, items, .. } = rules[rule];
                let mut covers = vec![Cover { bits: bits + rules[rule].bits, rule, ends: vec![end] }];
                for &item in &items[1..] {
                    if covers.is_empty() {
                        break;
                    }
                    covers = advance(covers, item, symbols, &chart);
                    budget.spend(STEPS_PER_TRY * covers.len());
                }
                budget.spend(STEPS_PER_TRY).then_some(())?;
                for cover in covers {
                    let end = cover.end();
                    if chart[start].get(&(class, end)).is_none_or(|known| cover.bits < known.bits) {
                        found.push((Item::Class(class), end, cover.bits));
                        chart[start].insert((class, end), cover);
                    }
                }
            }
        }
    }
    Some(chart)
}

impl Cover {
    fn end(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }
}

/// The cheapest cover for each end, after one more item.
fn advance(mut covers: Vec<Cover>, item: Item, symbols: &[Symbol], chart: &Chart) -> Vec<Cover> {
    match item {
        Item::Symbol(symbol) => {
            covers.retain(|cover| symbols.get(cover.end()) == Some(&symbol));
            covers.iter_mut().for_each(|cover| cover.ends.push(cover.end() + 1));
            covers
        }
        Item::Class(class) => {
            let mut longer = BTreeMap::<usize, Cover>::new();
            for cover in &covers {
                for (&(_, end), next) in chart[cover.end()].range((class, 0)..(class + 1, 0)) {
                    let bits = cover.bits + next.bits;
                    if longer.get(&end).is_none_or(|known| bits < known.bits) {
                        longer.insert(
                            end,
                            Cover { bits, rule: cover.rule, ends: [&cover.ends[..], &[end]].concat() },
                        );
                    }
                }
            }
            longer.into_values().collect()
        }
    }
}
