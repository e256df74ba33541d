//! The answer to `why not`.

use super::outline::Outline;
use crate::error::Place;
use serde::{Serialize, Serializer};
use std::fmt;

/// Why a fact does not hold. It prints as a tree.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// kb.run("age(kim, 15).  adult(P) :- age(P, A), A >= 18.")?;
/// let Some(sorites::Outcome::WhyNot(report)) = kb.run("why not adult(kim).")?.pop() else { panic!() };
/// let failed = report.missing[0].rules[0].failed().next().unwrap();
/// assert_eq!(failed.part, "15 >= 18");
/// # Ok::<(), sorites::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WhyNot {
    /// What was asked about, and then the missing facts that this leads to, each once.
    pub missing: Vec<Gap>,
}

/// A fact that does not hold.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// As source, with `_` for any value.
    pub fact: String,
    /// A fact that differs from it in one value. Under `min`, `max` or `else`, it is the one that won.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
    /// How near each rule comes whose head fits it.
    pub rules: Vec<Miss>,
    /// How many further rules fit it.
    pub more: usize,
}

/// The match of a rule in which the fewest parts fail. If none does, `min`, `max` or `else` chose another value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The rule's label, with its `@`.
    pub rule: String,
    /// Where it is written.
    #[serde(serialize_with = "as_text")]
    pub place: Place,
    /// Its parts, in the order in which they were written.
    pub parts: Vec<Check>,
}

/// One part of a [`Miss`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// As source, with the values of the match filled in.
    pub part: String,
    /// Whether it holds.
    pub verdict: Verdict,
    /// What is in its way: the match of a `not`, or the real result of an aggregate or a computation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub because: Option<String>,
    /// Where in [`WhyNot::missing`] it is followed up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub see: Option<usize>,
}

/// How a part fares in a [`Miss`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is true of the match.
    Holds,
    /// It is not.
    Fails,
    /// It needs a value from a part that fails.
    Untried,
}

fn as_text<S: Serializer>(place: &Place, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(place)
}

impl Miss {
    /// The parts that fail.
    pub fn failed(&self) -> impl Iterator<Item = &Check> {
        self.parts.iter().filter(|check| check.verdict == Verdict::Fails)
    }

    /// In one line.
    pub(super) fn summary(&self) -> String {
        let failed: Vec<&str> = self.failed().map(|check| check.part.as_str()).collect();
        format!("{} fails at {}", self.rule, failed.join(", "))
    }
}

impl WhyNot {
    /// Adds what lies under a gap. The search bounds how deep that goes.
    fn open(&self, at: usize, depth: usize, is_open: &mut [bool], outline: &mut Outline) {
        let gap = &self.missing[at];
        is_open[at] = true;
        gap.nearest.iter().for_each(|nearest| outline.add(depth, nearest, "holds instead"));
        for miss in &gap.rules {
            let lost = if miss.failed().next().is_none() { ": matches, but another value wins" } else { "" };
            outline.add(depth, &miss.rule, &format!("{}{lost}", miss.place));
            for check in &miss.parts {
                let below = check.see.filter(|&see| !is_open[see]);
                let note = match (check.verdict, &check.because, check.see) {
                    (Verdict::Holds, ..) => "holds".into(),
                    (Verdict::Untried, ..) => "not tried".into(),
                    (_, Some(because), _) => format!("FAILS: {because}"),
                    (_, _, Some(see)) if self.missing[see].rules.is_empty() => {
                        format!("FAILS: {UNSUPPORTED}")
                    }
                    (_, _, Some(_)) if below.is_none() => "FAILS, as above".into(),
                    _ => "FAILS".into(),
                };
                outline.add(depth + 1, &check.part, &note);
                below.into_iter().for_each(|see| self.open(see, depth + 2, is_open, outline));
            }
        }
        if gap.more > 0 {
            outline.add(depth, &format!("… and {} more", gap.more), "");
        }
    }
}

const UNSUPPORTED: &str = "not stated, and no rule could give it";

impl fmt::Display for WhyNot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(goal) = self.missing.first() else { return Ok(()) };
        let mut outline = Outline::default();
        outline.add(0, &goal.fact, if goal.rules.is_empty() { UNSUPPORTED } else { "does not hold" });
        self.open(0, 1, &mut vec![false; self.missing.len()], &mut outline);
        outline.fmt(f)
    }
}
