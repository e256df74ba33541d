//! The programs that evolve: sums of products of powers, which nest. In this form most ways of writing one formula
//! are the same tree.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

#[derive(Clone, Debug, PartialEq, PartialOrd, Hash)]
pub struct Sum(pub Vec<Term>);

#[derive(Clone, Debug, PartialEq, PartialOrd, Hash)]
pub struct Term {
    pub factors: Vec<Factor>,
    pub coefficient: Constant,
}

#[derive(Clone, Debug, PartialEq, PartialOrd, Hash)]
pub struct Factor {
    pub base: Base,
    pub power: Constant,
}

#[derive(Clone, Debug, PartialEq, PartialOrd, Hash)]
pub enum Base {
    Column(usize),
    Of(Function, Sum),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub enum Function {
    Parentheses,
    Exp,
    Ln,
    Sin,
    Cos,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Constant {
    /// Never NaN, so that formulas can be sorted.
    pub value: f64,
    /// Whether it is fitted to the data. Otherwise it is a simple fraction.
    pub is_free: bool,
}

/// Free constants that are near each other hash alike, as fitting takes them to the same place.
impl Hash for Constant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.is_free, self.value.to_bits() >> if self.is_free { 50 } else { 0 }).hash(state);
    }
}

impl Constant {
    pub const ONE: Constant = Constant { value: 1.0, is_free: false };

    pub fn free(value: f64) -> Constant {
        Constant { value: if value.is_finite() { value } else { 1.0 }, is_free: true }
    }

    /// It is fixed if it is a small number of twelfths.
    pub fn exactly(value: f64) -> Constant {
        let twelfths = (value * 12.0).round();
        let is_simple = (value * 12.0 - twelfths).abs() < 1e-9 && value.abs() <= 10.0;
        if is_simple { Constant { value: twelfths / 12.0, is_free: false } } else { Constant::free(value) }
    }

    fn combined(self, other: Constant, value: f64) -> Constant {
        if self.is_free || other.is_free { Constant::free(value) } else { Constant::exactly(value) }
    }

    pub fn times(self, other: Constant) -> Constant {
        self.combined(other, self.value * other.value)
    }

    fn size(self) -> usize {
        match self.value.abs() {
            _ if self.is_free => 4,
            1.0 => 0,
            0.5 | 2.0 => 1,
            size if (2.0 * size).fract() == 0.0 && size <= 4.0 => 2,
            _ => 3,
        }
    }
}

impl Function {
    pub const NAMED: [(&str, Function); 4] =
        [("exp", Function::Exp), ("ln", Function::Ln), ("sin", Function::Sin), ("cos", Function::Cos)];

    fn of(self, x: f64) -> f64 {
        match self {
            Function::Parentheses => x,
            Function::Exp => libm::exp(x),
            Function::Ln => libm::log(x),
            Function::Sin => libm::sin(x),
            Function::Cos => libm::cos(x),
        }
    }
}

fn order<T: PartialOrd>(a: &T, b: &T) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

impl Sum {
    /// How much there is to read. The outermost coefficients are always fitted, and so they are not counted.
    pub fn size(&self) -> usize {
        self.0.iter().map(|term| 1 + term.factors.iter().map(Factor::size).sum::<usize>()).sum()
    }

    pub fn is_constant(&self) -> bool {
        self.0.iter().all(|term| term.factors.is_empty())
    }

    /// Every constant, each with whether it is an outermost coefficient.
    pub fn constants(&mut self) -> Vec<(&mut Constant, bool)> {
        let mut all = Vec::new();
        for Term { factors, coefficient } in &mut self.0 {
            for Factor { base, power } in factors {
                all.push((power, false));
                if let Base::Of(_, inner) = base {
                    all.extend(inner.constants().into_iter().map(|(constant, _)| (constant, false)));
                }
            }
            all.push((coefficient, true));
        }
        all
    }

    /// The free constants that least squares cannot solve for.
    pub fn inner_constants(&mut self) -> Vec<&mut Constant> {
        self.constants()
            .into_iter()
            .filter(|(it, is_outer)| it.is_free && !is_outer)
            .map(|(it, _)| it)
            .collect()
    }

    pub fn values(&self, columns: &[Vec<f64>], rows: usize) -> Vec<f64> {
        let mut sums = vec![0.0; rows];
        for term in &self.0 {
            let products = term.product(columns, vec![term.coefficient.value; rows]);
            sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
        }
        sums
    }

    /// Brings it to the normal form. Its value may change by what fitting makes up for.
    pub fn tidy(&mut self) {
        for mut term in std::mem::take(&mut self.0) {
            term.tidy();
            let outer = term.coefficient;
            match &mut term.factors[..] {
                [Factor { base: Base::Of(Function::Parentheses, inner), power: Constant::ONE }] => {
                    self.0.extend(
                        inner.0.drain(..).map(|it| Term { coefficient: it.coefficient.times(outer), ..it }),
                    );
                }
                _ => self.0.push(term),
            }
        }
        self.0.sort_by(order);
        self.0.dedup_by(|later, first| {
            let is_alike = later.factors == first.factors;
            if is_alike {
                first.coefficient = Constant::free(first.coefficient.value + later.coefficient.value);
            }
            is_alike
        });
        self.0.retain(|term| term.coefficient.value != 0.0);
    }
}

impl Term {
    pub fn of(factors: Vec<Factor>) -> Term {
        Term { factors, coefficient: Constant::ONE }
    }

    /// Multiplies each of `products` by the factors. It is NaN where one is not defined.
    pub fn product(&self, columns: &[Vec<f64>], mut products: Vec<f64>) -> Vec<f64> {
        for Factor { base, power } in &self.factors {
            let mut inner;
            let values = match base {
                Base::Column(at) => &columns[*at],
                Base::Of(function, sum) => {
                    inner = sum.values(columns, products.len());
                    inner.iter_mut().for_each(|x| *x = function.of(*x));
                    &inner
                }
            };
            for (product, &x) in products.iter_mut().zip(values) {
                *product *= raised(x, power.value);
                if !product.is_finite() || !x.is_finite() {
                    *product = f64::NAN;
                }
            }
        }
        products
    }

    fn tidy(&mut self) {
        for Factor { base, power } in std::mem::take(&mut self.factors) {
            let Base::Of(function, mut inner) = base else {
                self.factors.push(Factor { base, power });
                continue;
            };
            inner.tidy();
            if function == Function::Exp {
                inner.0.retain(|term| !term.factors.is_empty());
            }
            match (function, &mut inner.0[..]) {
                (_, terms) if terms.iter().all(|term| term.factors.is_empty()) => continue,
                (Function::Parentheses, [only]) => {
                    self.factors.extend(
                        only.factors.drain(..).map(|it| Factor { power: it.power.times(power), ..it }),
                    );
                    continue;
                }
                // A common scale belongs outside.
                (Function::Parentheses, terms) if terms.iter().all(|term| term.coefficient.is_free) => {
                    let scale = terms[0].coefficient.value.abs();
                    terms
                        .iter_mut()
                        .for_each(|term| term.coefficient = Constant::free(term.coefficient.value / scale));
                    terms[0].coefficient.is_free = false;
                }
                _ => {}
            }
            let is_odd =
                matches!(function, Function::Parentheses | Function::Sin) && power.value.fract() == 0.0;
            if (is_odd || function == Function::Cos)
                && inner.0.iter().all(|term| term.coefficient.value < 0.0)
            {
                inner.0.iter_mut().for_each(|term| term.coefficient.value *= -1.0);
                self.coefficient.value *= if is_odd { libm::pow(-1.0, power.value) } else { 1.0 };
            }
            self.factors.push(Factor { base: Base::Of(function, inner), power });
        }
        self.factors.sort_by(order);
        self.factors.dedup_by(|later, first| {
            let is_alike = later.base == first.base;
            if is_alike {
                first.power = first.power.combined(later.power, first.power.value + later.power.value);
            }
            is_alike
        });
        self.factors.retain(|factor| factor.power.value != 0.0);
    }
}

impl Factor {
    fn size(&self) -> usize {
        self.power.size()
            + match &self.base {
                Base::Column(_) => 2,
                Base::Of(function, inner) => {
                    let coefficients = inner.0.iter().map(|term| term.coefficient.size()).sum::<usize>();
                    inner.size() + coefficients + if *function == Function::Parentheses { 0 } else { 2 }
                }
            }
    }
}

/// The common powers are much quicker than `pow`.
fn raised(x: f64, power: f64) -> f64 {
    let size = match power.abs() {
        1.0 => x,
        2.0 => x * x,
        3.0 => x * x * x,
        0.5 => x.sqrt(),
        1.5 => x * x.sqrt(),
        size => libm::pow(x, size),
    };
    if power < 0.0 { 1.0 / size } else { size }
}
