//! What `learn`, `test` and `revise` tell.

use super::formula::Fit;
use super::information::InformationScore;
use super::rule::Coverage;
use crate::value::{Brief, Value, Word};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use unicode_width::UnicodeWidthStr;

/// A text shows no more rules, and no confusion matrix of more classes, than this.
const MOST_RULES_SHOWN: usize = 100;
const MOST_CLASSES_COMPARED: usize = 30;
const MOST_INDENTED: usize = 40;

/// How a model of a table does. It prints as a short summary.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModelReport {
    /// The model's name.
    pub model: String,
    /// What was done, in one line.
    pub summary: String,
    /// What a learner has to tell of its steps or its findings, a line each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// How many rows with a class were classified.
    pub rows: usize,
    /// How many of them got their class and no other.
    pub right: usize,
    /// The share of those.
    pub accuracy: f64,
    /// The mean of the classes' recalls.
    pub balanced_accuracy: f64,
    /// For the test of a Bayesian model, or of any `with information: true`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub information: Option<InformationScore>,
    /// For extracted rules, how well they follow the model that they came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fidelity: Option<Fidelity>,
    /// For a formula, how near its numbers come. It has no classes, and so no accuracy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    /// Every class that a row has or was given, in order.
    pub classes: Vec<ClassScore>,
    /// For each of the classes, how many of its rows were given each.
    pub confusion: Vec<Vec<usize>>,
    /// The rules that decide, in their order. A cross-validation has none.
    pub rules: Vec<RuleScore>,
    /// The nodes of a decision tree, each before those below it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tree: Vec<Branch>,
    /// The least sets of columns that tell the classes apart, for the method `rough`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reducts: Vec<Vec<String>>,
    /// The columns that are in every reduct.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core: Option<Vec<String>>,
    /// Whether the text shows each class.
    #[serde(skip)]
    pub(crate) is_detailed: bool,
}

/// How often rules give a row the class that another model does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fidelity {
    /// The other model.
    pub model: String,
    /// How many rows were compared, with or without a class of their own.
    pub rows: usize,
    /// On how many of them the two agree.
    pub agreed: usize,
    /// The share of those.
    pub share: f64,
}

impl Fidelity {
    pub(crate) fn new(model: &str, agreed: usize, rows: usize) -> Fidelity {
        Fidelity { model: model.into(), rows, agreed, share: share(agreed, rows).unwrap_or_default() }
    }
}

/// How one class fares.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassScore {
    /// The class.
    pub class: Value,
    /// How many rows have it.
    pub rows: usize,
    /// How many of them got no class, or several.
    pub undecided: usize,
    /// The share of the rows that were given it that have it, if any were.
    pub precision: Option<f64>,
    /// The share of its rows that were given it, if it has any.
    pub recall: Option<f64>,
}

/// How one rule fares.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuleScore {
    /// Without the `@`.
    pub label: String,
    /// As source, with the label.
    pub rule: String,
    /// How many rows it applies to. An `else` rule applies only to those that are left for it.
    pub coverage: usize,
    /// How many of those have its class.
    pub right: usize,
    /// The share of those, if it applies to any.
    pub precision: Option<f64>,
}

/// A node of a decision tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Branch {
    /// The root's is 0.
    pub depth: usize,
    /// What leads to it, such as `outlook: rain`. The root has none.
    pub test: Option<String>,
    /// The class of a leaf.
    pub class: Option<Value>,
    /// How many rows it was grown from.
    pub rows: usize,
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// It shows 100% only if nothing is missing.
fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| {
        format!("{:.1}%", if share < 1.0 { (100.0 * share).min(99.9) } else { 100.0 })
    })
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rows {
            0 => f.write_str("no rows"),
            rows => write!(
                f,
                "{rows} row{}, {} right",
                if rows == 1 { "" } else { "s" },
                percent(share(self.right, rows))
            ),
        }
    }
}

impl RuleScore {
    pub(crate) fn new(label: &str, rule: String, Coverage { rows, right }: Coverage) -> RuleScore {
        RuleScore { label: label.into(), rule, coverage: rows, right, precision: share(right, rows) }
    }
}

impl ModelReport {
    /// From each row's class, and the one that it was given.
    pub(crate) fn new<'a>(
        model: &str,
        verdicts: impl Iterator<Item = (&'a Value, Option<&'a Value>)>,
    ) -> ModelReport {
        let mut counts = BTreeMap::<_, usize>::new();
        verdicts.for_each(|verdict| *counts.entry(verdict).or_default() += 1);
        let mut classes: Vec<&Value> =
            counts.keys().flat_map(|&(class, given)| [Some(class), given]).flatten().collect();
        classes.sort_unstable();
        classes.dedup();
        let (mut confusion, mut undecided) =
            (vec![vec![0; classes.len()]; classes.len()], vec![0; classes.len()]);
        let position = |class: &Value| classes.partition_point(|&known| known < class);
        for (&(class, given), &count) in &counts {
            match given {
                Some(given) => confusion[position(class)][position(given)] = count,
                None => undecided[position(class)] = count,
            }
        }
        let score = |(at, &class): (usize, &&'a Value)| {
            let (right, undecided) = (confusion[at][at], undecided[at]);
            let (rows, given) =
                (confusion[at].iter().sum::<usize>() + undecided, confusion.iter().map(|row| row[at]).sum());
            ClassScore {
                class: class.clone(),
                rows,
                undecided,
                precision: share(right, given),
                recall: share(right, rows),
            }
        };
        let classes: Vec<ClassScore> = classes.iter().enumerate().map(score).collect();
        let recalls: Vec<f64> = classes.iter().filter_map(|class| class.recall).collect();
        let (rows, right) = (counts.values().sum(), (0..classes.len()).map(|at| confusion[at][at]).sum());
        ModelReport {
            model: model.into(),
            rows,
            right,
            accuracy: share(right, rows).unwrap_or_default(),
            balanced_accuracy: recalls.iter().sum::<f64>() / recalls.len().max(1) as f64,
            classes,
            confusion,
            ..ModelReport::default()
        }
    }

    /// The decision tree for Graphviz, if there is one.
    pub fn to_dot(&self) -> Option<String> {
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        let (mut dot, mut path) = (String::from("digraph tree {\n"), Vec::new());
        for (at, branch) in self.tree.iter().enumerate() {
            let (shape, class) = branch
                .class
                .as_ref()
                .map_or(("ellipse", String::new()), |class| ("box", format!("{class} ")));
            _ = writeln!(
                dot,
                "  n{at} [shape={shape}, label={}];",
                quoted(&format!("{class}({})", branch.rows))
            );
            path.truncate(branch.depth);
            if let Some((parent, test)) = path.last().zip(branch.test.as_ref()) {
                _ = writeln!(dot, "  n{parent} -> n{at} [label={}];", quoted(test));
            }
            path.push(at);
        }
        (!self.tree.is_empty()).then(|| dot + "}\n")
    }

    /// A row for each class, and a column for each class that was given.
    fn write_classes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let compared = if self.classes.len() <= MOST_CLASSES_COMPARED { self.classes.len() } else { 0 };
        let has_undecided = self.classes.iter().any(|class| class.undecided > 0);
        let line = |start: [String; 4], given: Vec<String>, undecided: String| -> Vec<String> {
            start
                .into_iter()
                .chain(given.into_iter().take(compared))
                .chain(has_undecided.then_some(undecided))
                .collect()
        };
        let given = self.classes.iter().map(|it| format!("as {}", Brief(&it.class))).collect();
        let mut lines =
            vec![line(["class", "rows", "precision", "recall"].map(String::from), given, "undecided".into())];
        for (class, given) in self.classes.iter().zip(&self.confusion) {
            let start = [
                Brief(&class.class).to_string(),
                class.rows.to_string(),
                percent(class.precision),
                percent(class.recall),
            ];
            lines.push(line(
                start,
                given.iter().take(compared).map(usize::to_string).collect(),
                class.undecided.to_string(),
            ));
        }
        let widths: Vec<usize> = (0..lines[0].len())
            .map(|at| lines.iter().map(|line| line[at].width()).max().unwrap_or(0))
            .collect();
        for line in lines {
            write!(f, "{}{}", line[0], " ".repeat(widths[0] - line[0].width()))?;
            line.iter()
                .zip(&widths)
                .skip(1)
                .try_for_each(|(cell, width)| write!(f, "{}{cell}", " ".repeat(width + 2 - cell.width())))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Display for ModelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        let columns =
            |names: &[String]| names.iter().map(|name| Word(name).to_string()).collect::<Vec<_>>().join(", ");
        self.reducts
            .iter()
            .take(MOST_RULES_SHOWN)
            .try_for_each(|reduct| writeln!(f, "reduct: [{}]", columns(reduct)))?;
        self.core.iter().try_for_each(|core| writeln!(f, "core: [{}]", columns(core)))?;
        for Branch { depth, test, class, rows } in self.tree.iter().skip(1).take(4 * MOST_RULES_SHOWN) {
            let leaf = class.as_ref().map(|class| format!(" → {class}")).unwrap_or_default();
            writeln!(
                f,
                "{}{}{leaf} ({rows})",
                "│ ".repeat((depth - 1).min(MOST_INDENTED)),
                test.as_deref().unwrap_or_default()
            )?;
        }
        if self.tree.len() > 4 * MOST_RULES_SHOWN + 1 {
            writeln!(f, "… `--format dot` draws the whole tree")?;
        }
        for rule in self.rules.iter().take(MOST_RULES_SHOWN) {
            writeln!(f, "{}  % {}", rule.rule, Coverage { rows: rule.coverage, right: rule.right })?;
        }
        if self.rules.len() > MOST_RULES_SHOWN {
            writeln!(f, "… and {} more, which `--format json` lists", self.rules.len() - MOST_RULES_SHOWN)?;
        }
        let (accuracy, balanced) = (percent(Some(self.accuracy)), percent(Some(self.balanced_accuracy)));
        if self.rows > 0 {
            write!(f, "accuracy {accuracy} ({} of {})", self.right, self.rows)?;
            if self.classes.is_empty() {
                writeln!(f)
            } else {
                writeln!(f, ", balanced accuracy {balanced}")
            }?;
        }
        self.information.iter().try_for_each(|score| writeln!(f, "{score}"))?;
        if let Some(Fidelity { model, rows, agreed, share }) = &self.fidelity {
            writeln!(f, "fidelity to {} {} ({agreed} of {rows})", Word(model), percent(Some(*share)))?;
        }
        if let Some(fit) = &self.fit {
            return writeln!(f, "{fit}");
        }
        if self.is_detailed { self.write_classes(f) } else { Ok(()) }
    }
}
