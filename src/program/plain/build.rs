//! Rules and queries that are put together from the parts of others.

use super::{Atom, Definition, Merge, Origin, Part, Predicate, Query, Role, Rule, VarSet, evaluable};
use std::sync::Arc;

impl Rule {
    /// Its variables have no names.
    pub fn new(head: Atom, body: Vec<Part>, origin: &Arc<Origin>) -> Rule {
        let end = body.iter().map(Part::variables_end).max().unwrap_or(0);
        Rule {
            head,
            body,
            variables: vec![arcstr::literal!("_"); end as usize],
            tier: 0,
            origin: Arc::clone(origin),
        }
    }

    /// Whether `body` binds all of its own variables, and those of `head`.
    pub fn can_run(body: &[Part], head: &Atom) -> bool {
        let mut bound = VarSet::default();
        evaluable(body, &mut bound).len() == body.len() && head.vars().all(|var| bound.contains(var))
    }
}

impl Definition {
    /// The union of what `rules` give, whatever relations their heads named.
    pub fn union(predicate: Predicate, arity: usize, rules: Vec<Rule>) -> Arc<Definition> {
        let own = |mut rule: Rule| {
            (rule.head.predicate, rule.tier) = (predicate.clone(), 0);
            Arc::new(rule)
        };
        let rules = rules.into_iter().map(own).collect();
        Arc::new(Definition { predicate, arity, merge: Merge::Union, rules, types: Vec::new() })
    }

    /// Number 0 is a query's answer, and the others are its helpers.
    pub fn of_query(number: u32, arity: usize, rules: Vec<Rule>) -> Arc<Definition> {
        Definition::union(
            Predicate { name: arcstr::literal!("query"), role: Role::Query(number) },
            arity,
            rules,
        )
    }
}

impl Query {
    pub fn new(helpers: Vec<Arc<Definition>>, answer: Arc<Definition>) -> Query {
        let columns = vec![arcstr::literal!("_"); answer.arity];
        Query { columns, parameters: Vec::new(), helpers, answer, order: Vec::new(), limit: None }
    }
}
