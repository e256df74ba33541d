//! Rewrites a stratum into one that gives the same facts, and is simpler or quicker to evaluate.

use super::derive::recursive_atoms;
use super::scope::atom;
use crate::program::plain::{Atom, Definition, Merge, Part, Predicate, Role, Rule, Stratum, Term, Var};
use std::sync::Arc;

/// Stated facts become one more rule, and a transitive closure becomes linear.
pub fn stratum(source: &Arc<Stratum>, has_stated: &[bool]) -> Arc<Stratum> {
    let rewrite = |(definition, &has_stated): (&Arc<Definition>, &bool)| {
        let mut definition = Arc::clone(definition);
        if let Some(rule) = has_stated.then(|| stated_rule(&definition)).flatten() {
            Arc::make_mut(&mut definition).rules.insert(0, rule);
        }
        if let Some(rules) = linear_closure(&definition, source) {
            Arc::make_mut(&mut definition).rules = rules;
        }
        definition
    };
    Arc::new(Stratum { definitions: source.definitions.iter().zip(has_stated).map(rewrite).collect() })
}

fn stated_rule(definition: &Definition) -> Option<Arc<Rule>> {
    let terms: Vec<Term> = (0..definition.arity as u32).map(|at| Term::Var(Var(at))).collect();
    let stated = Predicate { role: Role::Stated, ..definition.predicate.clone() };
    Some(Arc::new(Rule {
        body: vec![atom(&stated, terms.clone())],
        head: Atom { predicate: definition.predicate.clone(), terms },
        variables: vec![arcstr::literal!("_"); definition.arity],
        tier: 0,
        origin: Arc::clone(&definition.rules.first()?.origin),
    }))
}

/// If the only recursion is `p(X, Z) :- p(X, Y), p(Y, Z)`, then extending paths by single steps gives the
/// same, and each start can be searched on its own.
fn linear_closure(definition: &Definition, stratum: &Stratum) -> Option<Vec<Arc<Rule>>> {
    let is_recursive = |rule: &&Arc<Rule>| recursive_atoms(rule, stratum).next().is_some();
    let (recursive, bases): (Vec<_>, Vec<_>) = definition.rules.iter().partition(is_recursive);
    let ([transitive], [_], Merge::Union) = (&recursive[..], &stratum.definitions[..], definition.merge)
    else {
        return None;
    };
    let (from, to) = transitive_columns(transitive)?;
    let extend = |base: &&Arc<Rule>| {
        // The step must be found from its start, not by trying every step.
        let start = base.head.terms[from].clone();
        let finds_start = |part: &Part| {
            matches!(part, Part::Atom(_) | Part::Member(..))
                && start.var().is_none_or(|var| part.vars().contains(var))
        };
        base.body.iter().any(finds_start).then_some(())?;
        let mut rule = Rule { origin: Arc::clone(&transitive.origin), ..Rule::clone(base) };
        rule.head.terms[from] = Term::Var(Var(rule.variables.len() as u32));
        rule.variables.push(arcstr::literal!("Start"));
        let mut path = rule.head.clone();
        path.terms[to] = start;
        rule.body.insert(0, Part::Atom(path));
        Some(Arc::new(rule))
    };
    bases.iter().copied().cloned().map(Some).chain(bases.iter().map(extend)).collect()
}

/// The columns that a rule chains, if it does nothing else and carries any others unchanged.
fn transitive_columns(rule: &Rule) -> Option<(usize, usize)> {
    let [Part::Atom(left), Part::Atom(right)] = &rule.body[..] else { return None };
    let head = &rule.head.terms;
    let only_change = |atom: &Atom| {
        let is_general =
            |(at, term): (usize, &Term)| term.var().is_some() && !atom.terms[..at].contains(term);
        (atom.predicate == rule.head.predicate && atom.terms.iter().enumerate().all(is_general))
            .then_some(())?;
        let mut changed = (0..head.len()).filter(|&at| atom.terms[at] != head[at]);
        changed.next().filter(|_| changed.next().is_none())
    };
    let (to, from) = (only_change(left)?, only_change(right)?);
    let middle = &left.terms[to];
    let chains =
        from != to && *middle == right.terms[from] && !head.contains(middle) && head[from] != head[to];
    chains.then_some((from.min(to), from.max(to)))
}
