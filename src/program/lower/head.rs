//! Whole rules and constraints: heads, their aggregates, and the variables that they leave to callers.

use super::aggregate::{self, Matches};
use super::{Branches, Draft, Lowering, union, vars_of};
use crate::error::{Error, Result};
use crate::program::Clause;
use crate::program::atom::Written;
use crate::program::clause::Form;
use crate::program::names::Names;
use crate::program::plain::{
    Atom, Best, Definition, Origin, Part, Predicate, Rule, Term, Var, VarSet, evaluable,
};
use crate::syntax::ast;
use crate::value::Aggregator;
use arcstr::ArcStr;
use std::sync::Arc;

/// The plain rules of one clause, all of tier 0.
pub struct Lowered {
    pub rules: Vec<Arc<Rule>>,
    pub helpers: Vec<Arc<Definition>>,
    pub reduction: Reduction,
    /// The columns that its body only tests, with the variable in each.
    pub tested: Vec<(usize, ArcStr)>,
    /// The columns that its body ignores, with the error that this is unless callers bind them anyway.
    pub ignored: Vec<(usize, Error)>,
    /// How deep it nests, with the rules that were inlined into it.
    pub depth: usize,
    /// Whether it would differ if its relation became recursive, or stopped being so.
    pub depends_on_cycle: bool,
}

/// What the aggregates in a head make of its relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    None,
    /// A lone `min` or `max`, in this column.
    Best(usize, Best),
    Grouped,
}

/// A head and its body, before they are checked.
pub(super) struct Headed {
    pub head: Atom,
    pub branches: Branches,
    pub reduction: Reduction,
    /// The written variables of each column that is not aggregated.
    columns: Vec<Vec<Var>>,
    /// The variables that some branch of the body uses, but does not bind.
    tested: VarSet,
}

impl<'a> Lowering<'a> {
    /// `cycle` are the relations that are defined together with the clause's, sorted.
    pub fn clause(
        names: &'a Names,
        clause: &Clause,
        body: Option<&ast::Expr>,
        cycle: &'a [Predicate],
    ) -> Result<Lowered> {
        let origin =
            Origin { inference: clause.inference, ..Origin::new(Some(clause.label.clone()), &clause.place) };
        let mut lowering = Lowering::new(names, origin, Some(clause.key.clone()), cycle);
        let depth = clause.head.iter().chain(body).map(ast::Expr::depth).max().unwrap_or(0);
        let headed = match (clause.head.as_ref().and_then(Written::of), &clause.form) {
            (Some(head), Form::Step(step)) => {
                let rules = lowering.step(head, body, step)?;
                return Ok(lowering.lowered(rules, depth));
            }
            (Some(head), _) => lowering.headed(head, clause.defines(), body)?,
            (None, _) => lowering.constraint(clause.defines(), body)?,
        };
        lowering.checked(&headed, depth)
    }

    /// Its columns are its named variables or, if it has none, the others.
    fn constraint(&mut self, predicate: Predicate, body: Option<&ast::Expr>) -> Result<Headed> {
        let branches = self.optional_body(body, &VarSet::default())?;
        let mut shown = self.in_written_order(&branches);
        if shown.iter().any(|&var| self.variable(var).name != "_") {
            shown.retain(|&var| self.variable(var).name != "_");
        }
        let head = Atom { predicate, terms: shown.into_iter().map(Term::Var).collect() };
        Ok(Headed {
            head,
            branches,
            reduction: Reduction::None,
            columns: Vec::new(),
            tested: VarSet::default(),
        })
    }

    pub(super) fn headed(
        &mut self,
        head: Written,
        predicate: Predicate,
        body: Option<&ast::Expr>,
    ) -> Result<Headed> {
        let mut arguments = head.complete(self.names.schema(head.name), &self.origin.place.source)?;
        let reduction = self.reduction(&mut arguments)?;
        let in_head = self.exposed(arguments.iter().copied());
        let mut draft = Draft::new(union(in_head.clone(), &self.exposed(body)));
        let mut terms = vec![None; arguments.len()];
        let mut columns = vec![Vec::new(); arguments.len()];
        for (column, argument) in
            arguments.iter().enumerate().filter(|(_, argument)| !aggregate::reduces(argument))
        {
            let before = draft.parts.len();
            let term = self.term(argument, &mut draft)?;
            let vars = vars_of(&draft.parts[before..]).into_iter().chain(term.var());
            columns[column] = vars.filter(|&var| self.variable(var).is_written).collect();
            terms[column] = Some(term);
        }
        let visible = union(in_head, &vars_of(&draft.parts));
        let body_branches = self
            .counting(reduction == Reduction::Grouped, |lowering| lowering.optional_body(body, &visible))?;
        let grouping = draft.parts.iter().filter(|part| matches!(part, Part::Aggregate(_)));
        let tested = body_branches.iter().flat_map(|branch| left_unbound(branch, grouping.clone())).collect();
        let mut branches = self.conjoin(vec![body_branches, vec![draft.parts]], &draft.visible)?;

        if reduction == Reduction::Grouped {
            let group = terms.iter().flatten().filter_map(Term::var).collect();
            let matches = self.matches(branches, group)?;
            let mut draft = Draft { matches: Some(&matches), ..Draft::new(matches.outside.clone()) };
            for (term, argument) in terms.iter_mut().zip(&arguments).filter(|(term, _)| term.is_none()) {
                *term = Some(self.term(argument, &mut draft)?);
            }
            branches = self.conjoin(vec![matches.branches.clone(), vec![draft.parts]], &draft.visible)?;
        }
        let head = Atom { predicate, terms: terms.into_iter().flatten().collect() };
        Ok(Headed { head, branches, reduction, columns, tested })
    }

    /// Replaces a lone `min(X)` or `max(X)` by `X`.
    fn reduction(&self, arguments: &mut [&ast::Expr]) -> Result<Reduction> {
        let mut reducing =
            arguments.iter_mut().enumerate().filter(|(_, argument)| aggregate::reduces(argument));
        let Some((column, argument)) = reducing.next() else { return Ok(Reduction::None) };
        let (aggregator, inner, best) = match (aggregate::in_head(argument), reducing.next()) {
            (Some((min @ Aggregator::Min, inner)), None) => (min, inner, Best::Min),
            (Some((max @ Aggregator::Max, inner)), None) => (max, inner, Best::Max),
            _ => return Ok(Reduction::Grouped),
        };
        match self.aggregated(aggregator, inner, argument.span)? {
            Some(value) if !aggregate::reduces(value) => *argument = value,
            _ => return Ok(Reduction::Grouped),
        }
        Ok(Reduction::Best(column, best))
    }

    /// The body is needed twice, to find the groups and to reduce each, so it is computed once where it can be.
    fn matches(&mut self, mut branches: Branches, group: VarSet) -> Result<Matches> {
        let others = self.common_variables(&branches).into_iter().filter(|&var| !group.contains(var));
        let columns: Vec<Var> = group.iter().chain(others).collect();
        let is_one_atom = matches!(&branches[..], [only] if matches!(only[..], [Part::Atom(_)]));
        let binds_group = |branch: &Vec<Part>| {
            let mut bound = VarSet::default();
            evaluable(branch, &mut bound);
            group.is_subset(&bound)
        };
        if !is_one_atom && branches.iter().all(binds_group) {
            branches = vec![vec![Part::Atom(self.helper(&columns, &branches)?)]];
        }
        Ok(Matches { branches, columns, outside: group })
    }

    fn checked(self, headed: &Headed, depth: usize) -> Result<Lowered> {
        let (mut rules, mut tested, mut ignored) = (Vec::new(), Vec::new(), Vec::new());
        for body in &headed.branches {
            let mut bound = VarSet::default();
            evaluable(body, &mut bound);
            let mut given = VarSet::default();
            for (column, vars) in headed.columns.iter().enumerate() {
                for &var in vars.iter().filter(|&&var| !bound.contains(var)) {
                    given.extend(headed.head.terms[column].var());
                    if headed.tested.contains(var) {
                        tested.push((column, self.variable(var).name.clone()));
                    } else {
                        ignored.push((column, self.unbound(var, body)));
                    }
                }
            }
            self.require_bound(body, given, headed.head.vars())?;
            rules.push(self.finish(&headed.head, body));
        }
        Ok(Lowered { reduction: headed.reduction, tested, ignored, ..self.lowered(rules, depth) })
    }

    fn lowered(self, rules: Vec<Arc<Rule>>, depth: usize) -> Lowered {
        let Lowering { helpers, depends_on_cycle, inlined_depth, .. } = self;
        let (reduction, depth) = (Reduction::None, depth + inlined_depth);
        Lowered {
            rules,
            helpers,
            reduction,
            tested: Vec::new(),
            ignored: Vec::new(),
            depth,
            depends_on_cycle,
        }
    }
}

/// The variables that a body, or an aggregate in its head, needs from elsewhere.
fn left_unbound<'a>(body: &[Part], in_head: impl Iterator<Item = &'a Part>) -> Vec<Var> {
    let mut bound = VarSet::default();
    evaluable(body, &mut bound);
    vars_of(body)
        .into_iter()
        .chain(in_head.flat_map(Part::vars))
        .filter(|&var| !bound.contains(var))
        .collect()
}
