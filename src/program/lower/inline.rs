//! A relation whose rules leave variables for callers to bind cannot be computed, so each call is replaced
//! by those rules.

use super::renumber::Renumbering;
use super::{Branches, Lowering, absent, equal, size, vars_of};
use crate::error::{Code, Error, Place, Result, Span};
use crate::program::Schema;
use crate::program::plain::{Aggregate, Atom, Best, Definition, Expr, Merge, Part, Rule, Term, Var, VarSet};
use crate::syntax::ast;
use crate::value::{Aggregator, ColumnType, Comparison, Fault, Function, Guard, Word};
use arcstr::ArcStr;
use foldhash::HashMap;
use std::sync::Arc;

/// How many parts and variables one inlined rule may have.
const MAX_RULE_SIZE: usize = 10_000;

/// How many inlined rules a message names.
const MAX_NAMED: usize = 8;

/// A relation that is inlined. The program has no rules for it, so its atom reads just its stated facts.
pub struct Template {
    pub definition: Definition,
    pub schema: Schema,
    pub has_facts: bool,
    /// The columns that callers must bind.
    pub inputs: Vec<Input>,
    /// How deep its rules nest.
    pub depth: usize,
}

pub struct Input {
    pub column: usize,
    /// The variable that stands there, in the rule at `place`.
    pub variable: ArcStr,
    pub place: Place,
}

impl Template {
    /// Adds why a caller has to bind a variable.
    pub(super) fn explain(&self, error: Error) -> Error {
        let Some(Input { column, variable, place }) = self.inputs.first() else { return error };
        let relation = Word(&self.schema.name);
        let inputs: Vec<_> = self.inputs.iter().map(|input| format!("`{}`", input.variable)).collect();
        error
            .at(place.clone(), format!("this rule only tests `{variable}`, its argument {}", column + 1))
            .with_help(format!(
                "ask `{relation}` with a value for {}, or let its rule bind that by an atom",
                inputs.join(" and ")
            ))
    }

    pub fn cannot_be_listed(&self, place: &Place) -> Error {
        let message = format!("the facts of `{}` cannot be listed", Word(&self.schema.name));
        self.explain(Error::new(Code::Unbound, message).at(place.clone(), "asks for all of them"))
    }
}

impl Lowering<'_> {
    pub(super) fn inline(
        &mut self,
        template: &Arc<Template>,
        terms: &[Term],
        span: Span,
    ) -> Result<Branches> {
        if template.depth > 2 * ast::Expr::MAX_DEPTH {
            return Err(self.too_large());
        }
        self.inlined_depth = self.inlined_depth.max(template.depth);
        for var in template.inputs.iter().filter_map(|input| terms.get(input.column)?.var()) {
            self.variables[var.0 as usize].needed_by = Some(Arc::clone(template));
        }
        let mut branches = match template.definition.merge {
            Merge::Union => self.tiers(template, terms, span, ..)?,
            Merge::Fallback => self.first_tier(template, terms, span)?,
            Merge::Best { column, best } => self.best(template, terms, span, column, best)?,
        };
        for typed @ (column, _) in template.schema.types() {
            branches
                .iter_mut()
                .for_each(|branch| branch.push(type_check(&template.schema, typed, &terms[column])));
        }
        Ok(branches)
    }

    /// The facts and the rules of the tiers in `range`, as alternatives.
    fn tiers(
        &mut self,
        template: &Template,
        terms: &[Term],
        span: Span,
        range: impl std::ops::RangeBounds<u32>,
    ) -> Result<Branches> {
        let Definition { predicate, rules, .. } = &template.definition;
        let stated = || Ok(vec![Part::Atom(Atom { predicate: predicate.clone(), terms: terms.to_vec() })]);
        let facts = (template.has_facts && range.contains(&0)).then(stated);
        let rules = rules.iter().filter(|rule| range.contains(&rule.tier));
        facts.into_iter().chain(rules.map(|rule| self.instance(rule, terms, span))).collect()
    }

    /// Each tier, where those before it give nothing.
    fn first_tier(&mut self, template: &Template, terms: &[Term], span: Span) -> Result<Branches> {
        let (any_value, key) = self.with_any(terms, terms.len() - 1, span);
        let mut branches = Vec::new();
        let mut nothing_earlier = Vec::new();
        for tier in 0..=template.definition.rules.last().map_or(0, |rule| rule.tier) {
            for branch in self.tiers(template, terms, span, tier..=tier)? {
                self.spend(size(&nothing_earlier))?;
                branches.push([&branch[..], &nothing_earlier].concat());
            }
            let giving = self.tiers(template, &any_value, span, tier..=tier)?;
            nothing_earlier.extend(giving.into_iter().map(|branch| absent(branch, &key)));
        }
        Ok(branches)
    }

    /// Any rule finds the key, and all of them its best value.
    fn best(
        &mut self,
        template: &Template,
        terms: &[Term],
        span: Span,
        column: usize,
        best: Best,
    ) -> Result<Branches> {
        let (any_value, key) = self.with_any(terms, column, span);
        let finders = self.tiers(template, &any_value, span, ..)?;
        let used: VarSet = finders.iter().flat_map(|branch| vars_of(branch)).collect();
        let aggregate = Aggregate {
            aggregator: if best == Best::Min { Aggregator::Min } else { Aggregator::Max },
            value: any_value[column].clone(),
            group: key.iter().filter(|&var| used.contains(var)).collect(),
            matched: any_value[column].var().into_iter().collect(),
            branches: finders.clone(),
            result: terms[column].clone(),
        };
        self.conjoin(vec![finders, vec![vec![Part::Aggregate(aggregate)]]], &key)
    }

    /// `terms` with a fresh variable in one column, and the variables of the other columns.
    fn with_any(&mut self, terms: &[Term], column: usize, span: Span) -> (Vec<Term>, VarSet) {
        let key = terms
            .iter()
            .enumerate()
            .filter(|&(at, _)| at != column)
            .filter_map(|(_, term)| term.var())
            .collect();
        let mut terms = terms.to_vec();
        terms[column] = Term::Var(self.fresh(span));
        (terms, key)
    }

    /// The body of `rule`, with `terms` for its head and new variables for the rest.
    fn instance(&mut self, rule: &Rule, terms: &[Term], span: Span) -> Result<Vec<Part>> {
        let parts = size(&rule.body);
        if parts.max(rule.variables.len()) > MAX_RULE_SIZE {
            return Err(self.too_large());
        }
        self.spend(parts + terms.len())?;
        for label in rule.origin.label.iter().chain(&rule.origin.inlined) {
            if self.origin.inlined.len() < MAX_NAMED && !self.origin.inlined.contains(label) {
                Arc::make_mut(&mut self.origin).inlined.push(label.clone());
            }
        }
        let pairs = || rule.head.terms.iter().zip(terms);
        let scope: HashMap<_, _> =
            pairs().filter_map(|(formal, actual)| formal.var().zip(actual.var())).collect();
        let allot = |old: Var| self.add_variable(rule.variables[old.0 as usize].clone(), span, false);
        let mut renumbering = Renumbering { scope, allot };
        let mut body = renumbering.parts(&rule.body);
        for (formal, actual) in pairs() {
            let formal = renumbering.term(formal);
            if formal != *actual {
                body.push(equal(formal, actual.clone()));
            }
        }
        Ok(body)
    }
}

/// A part that holds, or faults if a typed column refuses the value.
fn type_check(schema: &Schema, (column, accepts): (usize, ColumnType), term: &Term) -> Part {
    let checked = schema.clone();
    let check =
        Function::guard(&format!("column {} of {schema}", column + 1), Guard::Fits(accepts), move |value| {
            Fault::new(checked.check(column, value).err().map(|error| error.to_string()).unwrap_or_default())
        });
    let call = Expr::Call(check, vec![Expr::Term(term.clone())]);
    Part::Compare(Comparison::Equal, call, Expr::Term(Term::Value(true.into())))
}
