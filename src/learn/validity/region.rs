//! A set of rows, real or not, in which each column varies on its own.

use crate::learn::network::encoding::Column;
use crate::learn::network::layers::Active;
use crate::learn::theory::features::Selector;
use crate::value::Value;
use std::rc::Rc;

/// What each column may hold. None of them is empty.
#[derive(Clone)]
pub struct Region<'a>(pub Vec<Rc<[Piece<'a>]>>);

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// From the one to the other, both included.
    Numbers(f64, f64),
    /// With the input that it sets.
    Value(&'a Value, Option<Active>),
}

/// A test of the column at a position, and whether it is to hold.
pub type Test<'a> = (usize, &'a Selector, bool);

pub fn number(number: f64) -> Value {
    number.try_into().unwrap_or(Value::Null)
}

impl<'a> Piece<'a> {
    /// Its numbers at which the column's input is least and greatest, and as tame as can be.
    fn tame(low: f64, high: f64, column: &Column) -> [f64; 2] {
        let (least, most) = column.scaling.map_or((0.0, 0.0), |scaling| (scaling.low, scaling.high));
        [least, most].map(|end| end.clamp(low, high))
    }

    /// Its one or two points between which the input lies.
    pub fn ends(self, column: &Column) -> impl Iterator<Item = Piece<'a>> + use<'a> {
        match self {
            Piece::Numbers(low, high) => {
                Piece::tame(low, high, column).map(|end| Some(Piece::Numbers(end, end)))
            }
            value => [Some(value), None],
        }
        .into_iter()
        .flatten()
    }

    /// Of a point.
    pub fn input(self, column: &Column) -> Option<Active> {
        match self {
            Piece::Numbers(number, _) => column.scaling.map(|scaling| (column.first, scaling.level(number))),
            Piece::Value(_, input) => input,
        }
    }

    /// Of a point, or any one of a piece that no test divides.
    pub fn cell(self) -> Value {
        match self {
            Piece::Numbers(low, _) => number(low),
            Piece::Value(value, _) => value.clone(),
        }
    }

    /// In pieces that lie wholly on one side of the number, or at it.
    fn cut(self, at: f64) -> Vec<Piece<'a>> {
        let Piece::Numbers(low, high) = self else { return vec![self] };
        let parts =
            [(low, high.min(at.next_down())), (low.max(at), high.min(at)), (low.max(at.next_up()), high)];
        parts
            .into_iter()
            .filter(|(low, high)| low <= high)
            .map(|(low, high)| Piece::Numbers(low, high))
            .collect()
    }
}

impl<'a> Region<'a> {
    fn with(&self, column: usize, pieces: &[Piece<'a>]) -> Option<Region<'a>> {
        let mut region = self.clone();
        region.0[column] = pieces.into();
        (!pieces.is_empty()).then_some(region)
    }

    /// The part that passes the tests, if any does.
    pub fn meeting(&self, tests: &[Test]) -> Option<Region<'a>> {
        tests.iter().try_fold(self.clone(), |region, &(column, selector, holds)| {
            let mut pieces = region.0[column].to_vec();
            for at in selector.constants().iter().filter_map(Value::as_f64) {
                pieces = pieces.into_iter().flat_map(|piece| piece.cut(at)).collect();
            }
            pieces.retain(|piece| selector.passes(&piece.cell()) == holds);
            pieces.dedup_by(|next, before| match (*next, before) {
                (Piece::Numbers(low, high), Piece::Numbers(_, end)) if end.next_up() == low => {
                    *end = high;
                    true
                }
                _ => false,
            });
            region.with(column, &pieces)
        })
    }

    /// The parts that fail one of the tests.
    pub fn without(&self, tests: &[Test]) -> Vec<Region<'a>> {
        if self.meeting(tests).is_none() {
            return vec![self.clone()];
        }
        let failing = |(at, &(column, selector, holds)): (usize, &Test)| {
            self.meeting(&tests[..at])?.meeting(&[(column, selector, !holds)])
        };
        tests.iter().enumerate().filter_map(failing).collect()
    }

    /// Divided in the column at this position.
    pub fn halves(&self, at: usize, column: &Column) -> Vec<Region<'a>> {
        let mut pieces = self.0[at].to_vec();
        if let [Piece::Numbers(low, high)] = pieces[..] {
            let [least, most] = Piece::tame(low, high, column);
            let middle = least.midpoint(most).min(most.next_down());
            pieces = vec![Piece::Numbers(low, middle), Piece::Numbers(middle.next_up(), high)];
        }
        let (first, second) = pieces.split_at(pieces.len() / 2);
        [first, second].into_iter().filter_map(|pieces| self.with(at, pieces)).collect()
    }
}
