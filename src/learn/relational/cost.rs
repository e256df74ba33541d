//! Description lengths, in bits: of rules, and of the examples once the rules are known.

use super::sample::Tally;

pub const RULE: f32 = 4.0;
pub const NEGATION: f32 = 2.0;
pub const COMPARISON: f32 = 4.0;
pub const COUNT: f32 = 5.0;
/// For a join between kinds that may have nothing to do with each other.
pub const DOUBT: f32 = 5.0;
/// A handful of examples hold fewer bits than any rule takes. They are taken to be worth this many.
const LEAST_EVIDENCE: f32 = 40.0;
/// Many rules say the same, so their lengths overstate them. Mistakes weigh this much more instead.
const REDUNDANCY: f32 = 1.5;

pub fn atom(relations: usize) -> f32 {
    libm::log2f(relations.clamp(16, 1 << 20) as f32)
}

/// One constant or threshold among so many.
pub fn choice(among: usize) -> f32 {
    3.0 + libm::log2f(among.max(2) as f32)
}

/// Prices the mistakes made on one set of examples.
pub struct Prices {
    all: Tally,
    weight: f32,
    log: Vec<f32>,
    log_factorial: Vec<f64>,
}

impl Prices {
    pub fn new(all: Tally) -> Prices {
        let exact = || (0..all.sum() + 3).map(|number| libm::log2(number.max(1) as f64));
        let add = |sum: &mut f64, log| {
            *sum += log;
            Some(*sum)
        };
        let (log, log_factorial) =
            (exact().map(|log| log as f32).collect(), exact().scan(0.0, add).collect());
        let mut prices = Prices { all, weight: 1.0, log, log_factorial };
        prices.weight = (LEAST_EVIDENCE / prices.guess()).max(REDUNDANCY);
        prices
    }

    /// The cost of the examples with no rules.
    pub fn guess(&self) -> f32 {
        self.weight * self.subset(self.all.sum(), self.all.positive)
    }

    /// The cost of naming the exceptions on both sides of rules that cover these.
    #[inline]
    pub fn mistakes(&self, covered: Tally) -> f32 {
        if covered.positive * self.all.negative <= covered.negative * self.all.positive {
            return self.guess();
        }
        let left = self.all - covered;
        let by_side = self.subset(covered.sum(), covered.negative) + self.subset(left.sum(), left.positive);
        // By side alone, a rule that is wrong half the time would be cheap if it only narrowed things down.
        let wrong = covered.mistakes(self.all).min(self.all.positive).min(self.all.negative);
        self.weight * (by_side + self.subset(self.all.sum(), wrong)) / 2.0
    }

    /// Whether rules of this cost say more than chance could, with no allowance for alike rules.
    pub fn beats_guess(&self, rules: f32, covered: Tally) -> bool {
        let is_scant = self.weight > REDUNDANCY;
        rules * if is_scant { 1.0 } else { REDUNDANCY } + self.mistakes(covered) < self.guess()
    }

    /// The bits saved on the positive examples in `part` by knowing that they lie there, and not just in `whole`.
    #[inline]
    pub fn gain(&self, part: Tally, whole: Tally) -> f32 {
        part.positive as f32 * (self.surprise(whole) - self.surprise(part))
    }

    /// The bits that it takes to say that one of these is positive.
    #[inline]
    pub fn surprise(&self, tally: Tally) -> f32 {
        self.log[tally.sum() + 1] - self.log[tally.positive]
    }

    #[inline]
    fn subset(&self, of: usize, size: usize) -> f32 {
        let ways = self.log_factorial[of] - self.log_factorial[size] - self.log_factorial[of - size];
        ways as f32 + self.log[size + 1]
    }
}
