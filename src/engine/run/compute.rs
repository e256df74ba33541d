//! The steps that work on values rather than ids.

use super::machine::{Flow, Machine, Sink, Stop};
use crate::engine::plan::{Calc, Items, Reg, Shape, Step};
use crate::value::{Comparison, Fault, Id, List, Number, Value};
use num_bigint::BigInt;
use num_traits::FromPrimitive;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::ops::ControlFlow::{self, Continue};

/// The work of a call, in units, besides what its values' sizes add.
const CALL: usize = 16;

type Passes = ControlFlow<Stop, bool>;

impl<'a, S: Sink> Machine<'a, S> {
    #[inline]
    pub(super) fn test(&mut self, comparison: Comparison, left: &Calc, right: &Calc, site: usize) -> Passes {
        match self.int(left).zip(self.int(right)) {
            Some((left, right)) => Continue(comparison.accepts(left.cmp(&right))),
            None => self.test_values(comparison, left, right, site),
        }
    }

    #[inline(never)]
    fn test_values(&mut self, comparison: Comparison, left: &Calc, right: &Calc, site: usize) -> Passes {
        let mut work = 0;
        let holds = (|| comparison.holds(&*self.value(left, &mut work)?, &*self.value(right, &mut work)?))();
        self.spend(work)?;
        Continue(self.unless_fault(holds, site).unwrap_or(false))
    }

    #[inline]
    pub(super) fn assign(&mut self, into: Reg, value: &Calc, site: usize) -> Passes {
        self.registers[into] = match (value, self.int(value)) {
            (&Calc::Reg(from), _) => self.registers[from],
            (_, Some(int)) => self.context.dictionary.intern_int(int),
            (_, None) => match self.evaluate(value, site)? {
                Some(value) => self.context.dictionary.intern(&value),
                None => return Continue(false),
            },
        };
        Continue(true)
    }

    /// The result, if it and all that goes into it are small whole numbers.
    #[inline]
    pub(super) fn int(&self, calc: &Calc) -> Option<i64> {
        match calc {
            &Calc::Reg(register) => match self.registers[register].as_inline() {
                Some(inline) => Some(inline.into()),
                None => match &*self.context.dictionary.value(self.registers[register]) {
                    Value::Number(number) => number.as_i64(),
                    _ => None,
                },
            },
            Calc::Call(..) => self.int_call(calc),
        }
    }

    fn int_call(&self, calc: &Calc) -> Option<i64> {
        let Calc::Call(function, arguments) = calc else { return None };
        let [left, right] = &**arguments else { return None };
        function.apply_to_ints(self.int(left)?, self.int(right)?)
    }

    #[inline(never)]
    fn evaluate(&mut self, calc: &Calc, site: usize) -> ControlFlow<Stop, Option<Cow<'a, Value>>> {
        let mut work = 0;
        let value = self.value(calc, &mut work);
        self.spend(work)?;
        Continue(self.unless_fault(value, site))
    }

    pub(super) fn value(&self, calc: &Calc, work: &mut usize) -> Result<Cow<'a, Value>, Fault> {
        match calc {
            &Calc::Reg(register) => Ok(self.context.dictionary.value(self.registers[register])),
            Calc::Call(function, arguments) => {
                let mut values: SmallVec<[Value; 4]> = SmallVec::new();
                for argument in arguments {
                    values.push(self.value(argument, work)?.into_owned());
                }
                let result = function.apply(&values)?;
                *work += CALL + values.iter().chain([&result]).map(bulk).sum::<usize>();
                Ok(Cow::Owned(result))
            }
        }
    }

    #[inline(never)]
    pub(super) fn unpack(&mut self, value: Reg, shape: &Shape) -> Passes {
        let value = self.context.dictionary.value(self.registers[value]);
        self.spend(CALL + bulk(&value))?;
        Continue(self.fits(&value, shape))
    }

    fn fits(&mut self, value: &Value, shape: &Shape) -> bool {
        match (shape, value) {
            (&Shape::Bind(register), _) => {
                self.registers[register] = self.context.dictionary.intern(value);
                true
            }
            (&Shape::Known(register), _) => {
                *self.context.dictionary.value(self.registers[register]) == *value
            }
            (Shape::List { items, tail }, Value::List(list)) => {
                let Some((head, rest)) = list.split_at_checked(items.len()) else { return false };
                let fits_tail = |this: &mut Self| match tail {
                    Some(tail) => {
                        List::new(rest.to_vec()).is_ok_and(|rest| this.fits(&Value::List(rest), tail))
                    }
                    None => true,
                };
                (tail.is_some() || rest.is_empty())
                    && head.iter().zip(items).all(|(value, item)| self.fits(value, item))
                    && fits_tail(self)
            }
            (Shape::Formula(connective, operands), Value::Formula(formula)) => {
                (*connective, operands.len()) == (formula.connective(), formula.operands().len())
                    && formula
                        .operands()
                        .iter()
                        .zip(operands)
                        .all(|(value, operand)| self.fits(value, operand))
            }
            (Shape::List { .. } | Shape::Formula(..), _) => false,
        }
    }

    #[inline(never)]
    pub(super) fn pack(&mut self, into: Reg, shape: &Shape, site: usize) -> Passes {
        let built = self.build(shape);
        let Some(value) = self.unless_fault(built, site).flatten() else { return Continue(false) };
        self.registers[into] = self.context.dictionary.intern(&value);
        self.spend(CALL + bulk(&value))?;
        Continue(true)
    }

    /// `None` where a tail is no list.
    fn build(&self, shape: &Shape) -> Result<Option<Value>, Fault> {
        let (items, tail) = match shape {
            &(Shape::Bind(register) | Shape::Known(register)) => {
                return Ok(Some(self.context.dictionary.value(self.registers[register]).into_owned()));
            }
            Shape::List { items, tail } => (items, tail),
            Shape::Formula(_, operands) => (operands, &None),
        };
        let items =
            items.iter().map(|item| self.build(item)).collect::<Result<Option<Vec<Value>>, Fault>>()?;
        let Some(mut items) = items else { return Ok(None) };
        if let Shape::Formula(connective, _) = shape {
            return connective.build(items);
        }
        match tail.as_ref().map(|tail| self.build(tail)).transpose()? {
            Some(Some(Value::List(tail))) => items.extend_from_slice(&tail),
            Some(_) => return Ok(None),
            None => {}
        }
        Ok(Some(Value::List(List::new(items)?)))
    }

    #[inline(never)]
    pub(super) fn has_item(&mut self, item: Reg, items: &Items, site: usize) -> Passes {
        let (id, dictionary) = (self.registers[item], self.context.dictionary);
        Continue(match items {
            Items::Fixed(ids) => ids.binary_search(&id).is_ok(),
            Items::List(list) => self.list(list, site)?.is_some_and(|list| list.contains(&dictionary.value(id))),
            Items::Range(low, high) => self.range(low, high, site)?.is_some_and(|(low, high)| {
                matches!(&*dictionary.value(id), Value::Number(number) if number.is_whole() && (&low..=&high).contains(&number))
            }),
        })
    }

    #[inline(never)]
    pub(super) fn each_item(&mut self, item: Reg, items: &Items, site: usize, rest: &'a [Step]) -> Flow {
        let dictionary = self.context.dictionary;
        let visit = |this: &mut Self, id: Id| {
            this.registers[item] = id;
            this.spend(2)?;
            this.step(rest)
        };
        match items {
            Items::Fixed(ids) => ids.iter().try_for_each(|&id| visit(self, id)),
            Items::List(list) => {
                let list = self.list(list, site)?;
                let mut ids: SmallVec<[Id; 8]> =
                    list.iter().flat_map(|list| list.iter()).map(|item| dictionary.intern(item)).collect();
                ids.sort_unstable();
                ids.dedup();
                ids.into_iter().try_for_each(|id| visit(self, id))
            }
            Items::Range(low, high) => {
                let Some((low, high)) = self.range(low, high, site)? else { return Continue(()) };
                if let Some((low, high)) = low.as_i64().zip(high.as_i64()) {
                    return (low..=high).try_for_each(|int| visit(self, dictionary.intern_int(int)));
                }
                let wholes =
                    std::iter::successors(low.to_big(), |whole| Some(whole + 1)).map_while(Number::from_big);
                wholes
                    .take_while(|whole| *whole <= high)
                    .try_for_each(|whole| visit(self, dictionary.intern(&Value::Number(whole))))
            }
        }
    }

    fn list(&mut self, list: &Calc, site: usize) -> ControlFlow<Stop, Option<List>> {
        let list = match self.evaluate(list, site)?.as_deref() {
            None | Some(Value::Null) => return Continue(None),
            Some(Value::List(list)) => Ok(list.clone()),
            Some(other) => Err(Fault::new(format!("`in` needs a list, a set or a range, not {other}"))),
        };
        self.spend(list.as_ref().map_or(0, |list| list.len()))?;
        Continue(self.unless_fault(list, site))
    }

    /// The least and the greatest whole number that the range may hold.
    fn range(&mut self, low: &Calc, high: &Calc, site: usize) -> ControlFlow<Stop, Option<(Number, Number)>> {
        if let Some((low, high)) = self.int(low).zip(self.int(high)) {
            return Continue(Some((low.into(), high.into())));
        }
        let (Some(low), Some(high)) = (self.evaluate(low, site)?, self.evaluate(high, site)?) else {
            return Continue(None);
        };
        let ends = match (&*low, &*high) {
            (Value::Null, _) | (_, Value::Null) => Ok(None),
            (Value::Number(low), Value::Number(high)) => {
                Ok(whole(low, f64::ceil).zip(whole(high, f64::floor)))
            }
            _ => Err(Fault::new(format!("the range `{low}..{high}` needs two numbers"))),
        };
        Continue(self.unless_fault(ends, site).flatten())
    }

    pub(super) fn unless_fault<T>(&mut self, outcome: Result<T, Fault>, site: usize) -> Option<T> {
        outcome.map_err(|fault| self.log.note(site, &self.stage.sites[site], &self.registers, fault)).ok()
    }
}

fn whole(number: &Number, round: fn(f64) -> f64) -> Option<Number> {
    if number.is_whole() {
        Some(number.clone())
    } else {
        Number::from_big(BigInt::from_f64(round(number.to_f64()))?)
    }
}

/// About how many units of work it takes to read or copy a value.
fn bulk(value: &Value) -> usize {
    match value {
        Value::Text(text) => text.len() / 4,
        Value::List(list) => list.len() * 2,
        Value::Number(number) if number.is_whole() && number.as_i64().is_none() => 1024,
        _ => 0,
    }
}
