//! The values of a rule's variables, and the parts that need nothing else to run.

use crate::program::plain::{Collection, Expr, Pattern, Term, Var, VarSet};
use crate::value::{Brief, Comparison, Fault, List, Number, Value};
use num_bigint::BigInt;
use num_traits::FromPrimitive;
use std::iter::successors;

/// The ways in which a part holds: each is the binding that it was given, with what it binds.
pub(super) type Ways<'a> = Box<dyn Iterator<Item = Binding<'a>> + 'a>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Binding<'a> {
    variables: Vec<Option<Value>>,
    parameters: &'a [Value],
}

impl<'a> Binding<'a> {
    pub fn empty(variables: usize, parameters: &'a [Value]) -> Self {
        Binding { variables: vec![None; variables], parameters }
    }

    /// Forgets all variables but these.
    pub fn only(mut self, kept: &VarSet) -> Self {
        for (at, value) in self.variables.iter_mut().enumerate() {
            value.take_if(|_| !kept.contains(Var(at as u32)));
        }
        self
    }

    pub fn get<'t>(&'t self, term: &'t Term) -> Option<&'t Value> {
        match term {
            Term::Var(var) => self.variables[var.0 as usize].as_ref(),
            Term::Value(value) => Some(value),
            Term::Parameter(at) => self.parameters.get(*at),
        }
    }

    /// `None` unless all are bound.
    pub fn get_all(&self, terms: &[Term]) -> Option<Vec<Value>> {
        terms.iter().map(|term| self.get(term).cloned()).collect()
    }

    /// Binds the term to the value, or checks that it has it.
    pub fn unify(mut self, term: &Term, value: &Value) -> Option<Self> {
        if let Some(var) = term.var() {
            self.variables[var.0 as usize].get_or_insert_with(|| value.clone());
        }
        (self.get(term) == Some(value)).then_some(self)
    }

    pub fn unify_all(&self, terms: &[Term], values: &[Value]) -> Option<Self> {
        terms.iter().zip(values).try_fold(self.clone(), |binding, (term, value)| binding.unify(term, value))
    }

    pub fn compare(self, comparison: Comparison, left: &Expr, right: &Expr) -> Result<Option<Self>, Fault> {
        for (target, source) in [(left, right), (right, left)] {
            if let Expr::Term(term) = target
                && self.get(term).is_none()
            {
                let value = self.evaluate(source)?;
                return Ok(self.unify(term, &value));
            }
        }
        Ok(comparison.holds(&self.evaluate(left)?, &self.evaluate(right)?)?.then_some(self))
    }

    pub fn match_pattern(self, term: &Term, pattern: &Pattern) -> Result<Option<Self>, Fault> {
        Ok(match self.get(term).cloned() {
            Some(value) => self.take_apart(pattern, &value),
            None => self.build(pattern)?.and_then(|value| self.unify(term, &value)),
        })
    }

    pub fn members(self, term: &'a Term, collection: &Collection) -> Result<Ways<'a>, Fault> {
        let candidates: Box<dyn Iterator<Item = Value>> = match collection {
            Collection::List(list) => match self.evaluate(list)? {
                Value::Null => Box::new(std::iter::empty()),
                Value::List(items) => Box::new((0..items.len()).map(move |at| items[at].clone())),
                other => return Err(Fault::new(format!("`in` needs a list, not {}", Brief(&other)))),
            },
            Collection::Range(low, high) => match (self.evaluate(low)?, self.evaluate(high)?) {
                (Value::Null, _) | (_, Value::Null) => Box::new(std::iter::empty()),
                (Value::Number(low), Value::Number(high)) => match self.get(term).cloned() {
                    None => Box::new(whole_numbers(low, high).map(Value::Number)),
                    known => Box::new(known.into_iter().filter(move |known| {
                        matches!(known, Value::Number(n) if n.is_whole() && (&low..=&high).contains(&n))
                    })),
                },
                (low, high) => {
                    return Err(Fault::new(format!("`{}..{}` needs two numbers", Brief(&low), Brief(&high))));
                }
            },
        };
        Ok(Box::new(candidates.filter_map(move |value| self.clone().unify(term, &value))))
    }

    fn value(&self, term: &Term) -> Value {
        self.get(term).expect("a part runs only when its inputs are bound").clone()
    }

    fn evaluate(&self, expr: &Expr) -> Result<Value, Fault> {
        match expr {
            Expr::Term(term) => Ok(self.value(term)),
            Expr::Call(function, arguments) => {
                function.apply(&arguments.iter().map(|it| self.evaluate(it)).collect::<Result<Vec<_>, _>>()?)
            }
        }
    }

    fn take_apart(self, pattern: &Pattern, value: &Value) -> Option<Self> {
        match (pattern, value) {
            (Pattern::Term(term), _) => self.unify(term, value),
            (Pattern::Formula(connective, operands), Value::Formula(formula))
                if *connective == formula.connective() && operands.len() == formula.operands().len() =>
            {
                let mut pairs = operands.iter().zip(formula.operands().iter());
                pairs.try_fold(self, |binding, (operand, value)| binding.take_apart(operand, value))
            }
            (Pattern::List { items, tail }, Value::List(values)) => {
                let (firsts, rest) = values.split_at_checked(items.len())?;
                let binding = match tail {
                    Some(tail) => self.unify(tail, &Value::List(List::new(rest.to_vec()).ok()?))?,
                    None => rest.is_empty().then_some(self)?,
                };
                items
                    .iter()
                    .zip(firsts)
                    .try_fold(binding, |binding, (item, value)| binding.take_apart(item, value))
            }
            _ => None,
        }
    }

    fn build(&self, pattern: &Pattern) -> Result<Option<Value>, Fault> {
        let (items, tail) = match pattern {
            Pattern::Term(term) => return Ok(Some(self.value(term))),
            Pattern::List { items, tail } => (items, tail),
            Pattern::Formula(_, operands) => (operands, &None),
        };
        let built: Option<Vec<_>> = items.iter().map(|item| self.build(item)).collect::<Result<_, _>>()?;
        let Some(mut values) = built else { return Ok(None) };
        if let Pattern::Formula(connective, _) = pattern {
            return connective.build(values);
        }
        match tail.as_ref().map(|tail| self.value(tail)) {
            Some(Value::List(rest)) => values.extend_from_slice(&rest),
            Some(_) => return Ok(None),
            None => {}
        }
        Ok(Some(Value::List(List::new(values)?)))
    }
}

fn whole_numbers(low: Number, high: Number) -> impl Iterator<Item = Number> {
    let first = low.to_big().or_else(|| BigInt::from_f64(low.to_f64()));
    let numbers = successors(first, |number| Some(number + 1)).map_while(Number::from_big);
    numbers.skip_while(move |number| *number < low).take_while(move |number| *number <= high)
}
