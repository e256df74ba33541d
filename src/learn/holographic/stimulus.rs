//! From a row to complex numbers: an element for each column, and terms that are products of elements.

use super::{CODES, Complex, PHASES};
use crate::error::Result;
use crate::learn::print::Printer;
use crate::learn::scoring::number;
use crate::learn::table::{NULL, Scale, Table};
use crate::value::Value;
use std::f64::consts::TAU;

/// A column of words has no more plain terms than this, which tell twice as many words apart.
const MOST_HARMONICS: i32 = 100;
/// The exponential of more is not finite.
const MOST_EXPONENT: f64 = 700.0;

pub struct Element {
    attribute: usize,
    pub name: Value,
    coding: Coding,
    /// For each code. It is 0 for null and for a word that no row had.
    points: Vec<Complex>,
}

#[derive(Clone, Copy)]
enum Coding {
    Sigmoid {
        mean: f64,
        deviation: f64,
    },
    /// So many words, at equal distances around the circle.
    Circle(i32),
}

fn point(phase: f64) -> Complex {
    Complex::new(libm::cos(phase), libm::sin(phase))
}

impl Element {
    /// `None` if the column does not vary.
    pub fn of(table: &Table, at: usize) -> Option<Element> {
        let attribute = &table.attributes[at];
        let mut frequencies = attribute.frequencies();
        frequencies[NULL as usize] = 0;
        let distinct = frequencies.iter().filter(|&&rows| rows > 0).count() as i32;
        let mut points = vec![Complex::ZERO; frequencies.len()];
        let coding = if let Scale::Numeric = attribute.scale {
            let numbers = || attribute.values.iter().map(|value| value.as_f64().unwrap_or_default());
            let rows = frequencies.iter().sum::<usize>() as f64;
            let shares = || numbers().zip(&frequencies).map(|(number, &count)| (number, count as f64 / rows));
            let mean: f64 = shares().map(|(number, share)| number * share).sum();
            let deviation =
                shares().fold(0.0, |sum, (it, share)| libm::hypot(sum, (it - mean) * share.sqrt()));
            deviation.is_normal().then_some(())?;
            for (cell, number) in points.iter_mut().zip(numbers()).skip(1) {
                *cell = point(TAU / (1.0 + libm::exp(((mean - number) / deviation).min(MOST_EXPONENT))));
            }
            Coding::Sigmoid { mean, deviation }
        } else {
            let present = points.iter_mut().zip(&frequencies).filter(|(_, rows)| **rows > 0);
            present.zip(0..).for_each(|((cell, _), at)| *cell = point(share_of_turn(at, distinct)));
            Coding::Circle(distinct)
        };
        (distinct > 1).then(|| Element {
            attribute: at,
            name: Value::Text(attribute.name.clone()),
            coding,
            points,
        })
    }

    /// The powers that are plain terms. Those of words give each word a response of its own.
    pub fn harmonics(&self) -> std::ops::RangeInclusive<i32> {
        1..=if let Coding::Circle(words) = self.coding { MOST_HARMONICS.min(words / 2) } else { 1 }
    }

    /// The least power that is the same as this one.
    fn reduced(&self, power: i32) -> i32 {
        let Coding::Circle(words) = self.coding else { return power };
        let power = power.rem_euclid(words);
        if 2 * power > words { power - words } else { power }
    }

    /// It gives each row the phase of its value.
    pub fn rule(&self, printer: &Printer) -> Result<String> {
        let (name, cell) = (&self.name, format!("{}: Value", self.name));
        let body = match self.coding {
            Coding::Circle(_) => {
                format!("{}, {}({name}, Value, Phase)", printer.row(&[cell]), printer.helper(CODES))
            }
            Coding::Sigmoid { mean, deviation } => format!(
                "{}, Phase = {TAU} / (1 + exp(min(({} - Value) / {}, {MOST_EXPONENT})))",
                printer.row(&[cell, format!("{name}: != null")]),
                number(mean)?,
                number(deviation)?
            ),
        };
        Ok(format!("{}(Row, {name}, Phase) :- {body}.", printer.helper(PHASES)))
    }

    /// Rows of its column, each of its words, and the word's phase.
    pub fn codes(&self, table: &Table) -> Result<Vec<Value>> {
        let Coding::Circle(words) = self.coding else { return Ok(Vec::new()) };
        let attribute = table.attributes.iter().filter(|it| self.name.as_str() == Some(&it.name));
        let values = attribute.flat_map(|it| it.values.iter()).zip(&self.points);
        let mut cells = Vec::new();
        for ((value, _), at) in values.filter(|(_, point)| **point != Complex::ZERO).zip(0..) {
            cells.extend([self.name.clone(), value.clone(), number(share_of_turn(at, words))?]);
        }
        Ok(cells)
    }
}

fn share_of_turn(part: i32, whole: i32) -> f64 {
    TAU * f64::from(part) / f64::from(whole)
}

/// Elements in order, each with its power. A negative power is one of the conjugate.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term(pub Vec<(usize, i32)>);

impl Term {
    pub fn plain(elements: &[Element]) -> Vec<Term> {
        let powers =
            |(at, element): (usize, &Element)| element.harmonics().map(move |power| Term(vec![(at, power)]));
        elements.iter().enumerate().flat_map(powers).collect()
    }

    /// Its product with a power of an element. A term and its conjugate serve alike, so this is always the same one.
    pub fn times(&self, (element, power): (usize, i32), elements: &[Element]) -> Term {
        let mut factors = self.0.clone();
        match factors.binary_search_by_key(&element, |factor| factor.0) {
            Ok(at) => factors[at].1 += power,
            Err(at) => factors.insert(at, (element, power)),
        }
        let signed = |sign: i32| {
            let factors = factors.iter().map(|&(at, power)| (at, elements[at].reduced(sign * power)));
            Term(factors.filter(|&(_, power)| power != 0).collect())
        };
        signed(1).max(signed(-1))
    }

    pub fn degree(&self, elements: &[Element]) -> usize {
        let degree = |&(at, power): &(usize, i32)| match elements[at].coding {
            Coding::Sigmoid { .. } => power.unsigned_abs() as usize,
            Coding::Circle(_) => 1,
        };
        self.0.iter().map(degree).sum()
    }

    /// It is 0 unless the row has all its columns.
    pub fn at(&self, elements: &[Element], rows: &Table, row: usize) -> Complex {
        self.0.iter().fold(Complex::ONE, |product, &(at, power)| {
            let point = elements[at].points[rows.attributes[elements[at].attribute].codes[row] as usize];
            let point = if power < 0 { point.conj() } else { point };
            product * if power.abs() == 1 { point } else { point.powu(power.unsigned_abs()) }
        })
    }

    /// Such as "age^2 income^-1".
    pub fn name(&self, elements: &[Element]) -> String {
        let factor = |&(at, power): &(usize, i32)| match power {
            1 => elements[at].name.to_string(),
            _ => format!("{}^{power}", elements[at].name),
        };
        if self.0.is_empty() { "1".into() } else { self.0.iter().map(factor).collect::<Vec<_>>().join(" ") }
    }
}
