//! The answer to `why`.

use super::outline::Outline;
use crate::error::Place;
use serde::Serialize;
use std::collections::VecDeque;
use std::fmt;

/// A branch that lies deeper than this goes on in a tree of its own.
const DEEPEST: usize = 12;

/// A proof of least height. It prints as a tree, and serializes as its steps.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// kb.run("man(socrates).  @men_die mortal(X) :- man(X).")?;
/// let Some(sorites::Outcome::Proof(proof)) = kb.run("why mortal(socrates).")?.pop() else { panic!() };
/// assert_eq!(proof.steps[0].fact, "man(socrates)");
/// assert_eq!(proof.steps[1].rule.as_deref(), Some("@men_die"));
/// # Ok::<(), sorites::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// Each fact once, after those that it follows from. The last is the one that was asked about.
    pub steps: Vec<Step>,
}

/// One fact of a [`Proof`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// As source.
    pub fact: String,
    /// "stated", or the name of the inference.
    pub by: &'static str,
    /// The label of the rule, with its `@`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Where the rule is written.
    #[serde(skip)]
    pub place: Option<Place>,
    /// The labels of the rules that it calls with their arguments bound. What those need counts as its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub using: Vec<String>,
    /// The positions of the steps that it follows from.
    pub from: Vec<usize>,
    /// What else the rule needed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<Condition>,
}

/// Something other than a fact that a [`Step`] rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Condition {
    /// What sort of condition it is.
    pub kind: ConditionKind,
    /// The condition, with its values filled in.
    pub text: String,
    /// The first matches of an aggregate, or what stopped each rule before an `else`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// How many further details there are.
    #[serde(skip_serializing_if = "is_zero")]
    pub more: usize,
}

/// The sorts of [`Condition`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ConditionKind {
    /// Nothing matches what follows a `not`.
    Absence,
    /// A comparison, a computation or a membership.
    Comparison,
    /// A count, a sum or one of their kin.
    Aggregate,
    /// The value is the best under `min` or `max`.
    Best,
    /// The value served a recursion through `min` or `max`, which then found a better one.
    Beaten,
    /// Nothing before an `else` gives a value.
    Fallback,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Proof {
    /// How many rules lie on its longest branch.
    pub fn height(&self) -> usize {
        let mut heights: Vec<usize> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            let below = step.from.iter().map(|&from| heights[from]).max().unwrap_or(0);
            heights.push(below + usize::from(step.rule.is_some()));
        }
        heights.pop().unwrap_or(0)
    }
}

impl Step {
    /// "stated", or the rule and its place.
    pub(super) fn reason(&self) -> String {
        let (Some(rule), Some(place)) = (&self.rule, &self.place) else { return self.by.into() };
        let name = if self.by == "rule" { String::new() } else { format!("{} by ", self.by) };
        let using =
            if self.using.is_empty() { String::new() } else { format!(" using {}", self.using.join(", ")) };
        format!("{name}{rule}{using}, {place}")
    }
}

impl Condition {
    pub(super) fn new(kind: ConditionKind, text: String) -> Condition {
        Condition { kind, text, details: Vec::new(), more: 0 }
    }

    /// The details, and how many are left out.
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        self.details.iter().cloned().chain((self.more > 0).then(|| format!("… and {} more", self.more)))
    }
}

enum Line<'a> {
    Step(usize),
    Condition(&'a Condition),
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut uses = vec![0; self.steps.len()];
        self.steps.iter().flat_map(|step| &step.from).for_each(|&from| uses[from] += 1);
        // A step that is shown in more than one place has a number, and is opened in just one.
        let (mut numbers, mut count) = (vec![None; self.steps.len()], 0);
        let mut roots: VecDeque<usize> = self.steps.len().checked_sub(1).into_iter().collect();
        let mut outline = Outline::default();
        while let Some(root) = roots.pop_front() {
            let mut lines = vec![(0, Line::Step(root))];
            while let Some((depth, line)) = lines.pop() {
                let (at, step) = match line {
                    Line::Step(at) => (at, &self.steps[at]),
                    Line::Condition(condition) => {
                        outline.add(depth, &condition.text, "");
                        condition.lines().for_each(|line| outline.add(depth + 1, &line, ""));
                        continue;
                    }
                };
                let has_branches = !step.from.is_empty() || !step.given.is_empty();
                let (is_known, is_deep) = (numbers[at].is_some(), has_branches && depth == DEEPEST);
                if !is_known && (is_deep || (has_branches && uses[at] > 1)) {
                    count += 1;
                    numbers[at] = Some(count);
                    roots.extend(is_deep.then_some(at));
                }
                match numbers[at] {
                    Some(number) if depth > 0 && (is_known || is_deep) => {
                        outline.add(depth, &step.fact, &format!("see [{number}]"));
                        continue;
                    }
                    Some(number) => outline.add(depth, &format!("[{number}] {}", step.fact), &step.reason()),
                    None => outline.add(depth, &step.fact, &step.reason()),
                }
                let below = step.from.iter().map(|&from| Line::Step(from));
                lines.extend(
                    below.chain(step.given.iter().map(Line::Condition)).rev().map(|it| (depth + 1, it)),
                );
            }
        }
        outline.fmt(f)
    }
}
