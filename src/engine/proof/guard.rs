//! Parts that keep a rule to the facts that a search cares about.

use crate::engine::scope::atom;
use crate::program::plain::{Expr, Part, Predicate, Rule, Term, Var, VarSet, evaluable};
use crate::value::Comparison;

/// Holds if the relation has these terms, and binds none of them.
pub fn filter(relation: &Predicate, terms: &[Term]) -> Part {
    let outer: Vec<Var> = terms.iter().filter_map(Term::var).collect::<VarSet>().into_iter().collect();
    let absent = Part::Not { outer: outer.clone(), body: vec![atom(relation, terms.to_vec())] };
    Part::Not { outer, body: vec![absent] }
}

/// Holds if the relation has these terms, and binds those that the rule can start from. Binding one that the
/// rule only computes would pair each row of the relation with each match of the rule.
pub fn guard(rule: &Rule, relation: &Predicate, terms: &[Term]) -> Vec<Part> {
    let mut bound = VarSet::default();
    evaluable(&rule.body, &mut bound);
    let starts: VarSet = rule.body.iter().flat_map(starts).collect();
    let is_computed =
        |term: &Term| term.var().is_some_and(|var| bound.contains(var) && !starts.contains(var));
    if !terms.iter().any(is_computed) {
        return vec![atom(relation, terms.to_vec())];
    }
    let narrows = terms.iter().any(|term| term.var().is_some() && !is_computed(term));
    let spare = (rule.variables.len() as u32..).map(|number| Term::Var(Var(number)));
    let loose = terms.iter().zip(spare).map(|(term, any)| if is_computed(term) { any } else { term.clone() });
    narrows.then(|| atom(relation, loose)).into_iter().chain([filter(relation, terms)]).collect()
}

/// The variables whose values narrow what a part looks through.
fn starts(part: &Part) -> VarSet {
    match part {
        Part::Atom(_) | Part::Match(..) => part.vars(),
        Part::Compare(Comparison::Equal, Expr::Term(_), Expr::Term(_)) => part.vars(),
        Part::Member(item, _) => item.var().into_iter().collect(),
        Part::Compare(..) | Part::Not { .. } | Part::Aggregate(_) => VarSet::default(),
    }
}
