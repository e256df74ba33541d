//! Crossover and mutation.

use super::expression::{Base, Constant, Factor, Function, Sum, Term};
use fastrand::Rng;

const POWERS: [f64; 10] = [1.0, 1.0, 1.0, 1.0, -1.0, -1.0, 2.0, -2.0, 0.5, -0.5];

pub struct Breeder<'a> {
    pub random: Rng,
    /// The usual magnitude of each column, of which there is at least one.
    pub magnitudes: Vec<f64>,
    pub functions: &'a [Function],
}

impl Breeder<'_> {
    /// The same on machines of any word size.
    pub fn below(&mut self, end: usize) -> usize {
        self.random.u32(..end as u32) as usize
    }

    pub fn newborn(&mut self) -> Sum {
        let mut formula = Sum(vec![self.term()]);
        (0..self.below(3)).for_each(|_| self.mutate(&mut formula));
        formula
    }

    /// Puts a part of `donor` in the place of a part of `formula`, or beside one.
    pub fn cross(&mut self, formula: &mut Sum, donor: &Sum) {
        let mut donor = donor.clone();
        let (sum, from) = (self.some_sum(formula), self.some_sum(&mut donor));
        let (at, gift) = (self.below(sum.0.len()), from.0[self.below(from.0.len())].clone());
        match self.below(5) {
            0 => sum.0[at] = gift,
            1 => sum.0.push(gift),
            2 => sum.0[at].factors.push(self.wrapped(from.clone())),
            choice => {
                if choice == 3 {
                    self.take_factor(&mut sum.0[at]);
                }
                sum.0[at].factors.extend(self.take_factor(&mut gift.clone()));
            }
        }
    }

    pub fn mutate(&mut self, formula: &mut Sum) {
        let sum = self.some_sum(formula);
        let at = self.below(sum.0.len());
        match self.below(20) {
            0..=2 => sum.0[at].factors.push(self.column()),
            3 => {
                let factor = self.column();
                sum.0.iter_mut().for_each(|term| term.factors.push(factor.clone()));
            }
            4 => _ = self.take_factor(&mut sum.0[at]),
            5 if sum.0.len() > 1 => _ = sum.0.remove(at),
            5..=7 => {
                let mut term = match self.below(3) {
                    0 => Term::of(Vec::new()),
                    1 => self.term(),
                    _ => Term::of([sum.0[at].factors.clone(), vec![self.column()]].concat()),
                };
                self.scale(&mut term, self.magnitude(&sum.0[at]));
                sum.0.push(term);
            }
            8 | 9 => {
                let inner = Sum(vec![self.term()]);
                sum.0[at].factors.push(self.wrapped(inner));
            }
            10 => {
                let inner = Sum(vec![Term::of(self.take_factor(&mut sum.0[at]).into_iter().collect())]);
                sum.0[at].factors.push(self.wrapped(inner));
            }
            11 => *sum = Sum(vec![Term::of(vec![self.wrapped(sum.clone())])]),
            12 => {
                let magnitude = self.magnitude(&sum.0[at]);
                self.scale(&mut sum.0[at], magnitude);
            }
            13 | 14 => sum.0[at].factors.push(self.correction()),
            15 => {
                sum.0.extend((sum.0.len() == 1).then(|| self.term()));
                *sum = Sum(vec![Term::of(vec![self.norm(sum.clone())])]);
            }
            _ => {
                let factor = self.take_factor(&mut sum.0[at]).map(|factor| self.changed(factor));
                sum.0[at].factors.extend(factor);
            }
        }
    }

    fn changed(&mut self, Factor { base, power }: Factor) -> Factor {
        let step = [-1.0, -0.5, 0.5, 1.0][self.below(4)];
        match (self.below(5), base) {
            (0, base) => Factor { base, power: Constant::free(power.value) },
            (1, Base::Column(_)) => Factor { power, ..self.column() },
            (1, Base::Of(_, inner)) => {
                Factor { base: Base::Of(self.function(), inner), power: Constant::ONE }
            }
            (2, base) => Factor { base, power: self.power() },
            (_, base) => Factor { base, power: Constant::exactly((2.0 * power.value).round() / 2.0 + step) },
        }
    }

    /// The formula itself, or a sum within it. None is empty.
    fn some_sum<'s>(&mut self, sum: &'s mut Sum) -> &'s mut Sum {
        let inner = |factor: &'s mut Factor| {
            if let Base::Of(_, inner) = &mut factor.base { Some(inner) } else { None }
        };
        let nests =
            sum.0.iter().flat_map(|term| &term.factors).any(|factor| matches!(factor.base, Base::Of(..)));
        if !nests || self.random.bool() {
            return sum;
        }
        let mut sums: Vec<_> =
            sum.0.iter_mut().flat_map(|term| &mut term.factors).filter_map(inner).collect();
        let chosen = sums.swap_remove(self.below(sums.len()));
        self.some_sum(chosen)
    }

    fn take_factor(&mut self, term: &mut Term) -> Option<Factor> {
        (!term.factors.is_empty()).then(|| term.factors.remove(self.below(term.factors.len())))
    }

    fn power(&mut self) -> Constant {
        Constant::exactly(POWERS[self.below(POWERS.len())])
    }

    fn column(&mut self) -> Factor {
        Factor { base: Base::Column(self.below(self.magnitudes.len())), power: self.power() }
    }

    fn term(&mut self) -> Term {
        Term::of((0..=self.below(3) / 2).map(|_| self.column()).collect())
    }

    fn function(&mut self) -> Function {
        let at = self.below(self.functions.len() * 2 + 1);
        self.functions.get(at).copied().unwrap_or(Function::Parentheses)
    }

    /// A function of the sum, or a power of it and one more term.
    fn wrapped(&mut self, mut inner: Sum) -> Factor {
        let function = self.function();
        if function != Function::Parentheses {
            inner.0.iter_mut().take(1).for_each(|term| self.scale(term, 1.0));
            return Factor { base: Base::Of(function, inner), power: Constant::ONE };
        }
        if let [only] = &mut inner.0[..] {
            only.coefficient = Constant::ONE;
            let mut other = match self.below(3) {
                0 => Term::of(Vec::new()),
                1 => self.term(),
                _ => Term::of(
                    only.factors.iter().map(|it| Factor { power: it.power, ..self.column() }).collect(),
                ),
            };
            self.scale(&mut other, self.magnitude(only));
            inner.0.push(other);
            if self.random.bool() {
                inner.0.iter_mut().for_each(|term| term.coefficient.value *= -1.0);
            }
        }
        Factor { base: Base::Of(function, inner), power: self.power() }
    }

    /// A factor that starts near 1, so that it does no harm before it is fitted.
    fn correction(&mut self) -> Factor {
        let mut small = self.term();
        let sign = if self.random.bool() { 1.0 } else { -1.0 };
        small.coefficient = Constant::free(sign * 0.2 / self.magnitude(&small));
        Factor {
            base: Base::Of(Function::Parentheses, Sum(vec![Term::of(Vec::new()), small])),
            power: self.power(),
        }
    }

    /// Adds the squares or the inverses of the terms instead, and undoes that.
    fn norm(&mut self, mut sum: Sum) -> Factor {
        let power = Constant::exactly(if self.random.bool() { 2.0 } else { -1.0 });
        for term in &mut sum.0 {
            term.factors.iter_mut().for_each(|factor| factor.power = factor.power.times(power));
            term.coefficient = Constant::free(libm::pow(term.coefficient.value, power.value));
        }
        Factor { base: Base::Of(Function::Parentheses, sum), power: Constant::exactly(1.0 / power.value) }
    }

    /// About how large a term's values are.
    fn magnitude(&self, term: &Term) -> f64 {
        let of = |factor: &Factor| match factor.base {
            Base::Column(at) => libm::pow(self.magnitudes[at], factor.power.value),
            Base::Of(..) => 1.0,
        };
        term.factors.iter().map(of).product::<f64>() * term.coefficient.value.abs()
    }

    /// Gives a term the coefficient 1 or -1, or a free one that brings it near a magnitude.
    fn scale(&mut self, term: &mut Term, wanted: f64) {
        let sign = if self.random.bool() { 1.0 } else { -1.0 };
        term.coefficient = Constant::exactly(sign);
        let value = sign * libm::exp(5.0 * self.random.f64() - 2.0) * wanted / self.magnitude(term);
        if self.random.bool() && value.is_normal() {
            term.coefficient = Constant::free(value);
        }
    }
}
