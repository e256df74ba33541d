//! The form that every learner's rules take.

use super::effort::Effort;
use super::table::{Attribute, Class, Code, NULL, Rows, Table, heaviest, rows_where};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Condition {
    pub attribute: usize,
    pub test: Test,
}

/// Each prints as one selector. Null passes only [`Test::Null`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Test {
    /// This value or a later one.
    From(Code),
    /// A value before this one.
    Below(Code),
    /// Sorted.
    Among(Vec<Code>),
    Except(Code),
    /// In the attribute's group at this position.
    Under(usize),
    Null,
    Known,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    pub class: Class,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub rules: Vec<Rule>,
    pub form: Form,
}

/// How rules combine.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// The first that matches decides.
    List,
    /// All that match hold. A last rule without conditions takes the other rows.
    Set,
    /// Each adds its weight to its class, and the heaviest class wins.
    Votes(Vec<i32>),
}

/// How many rows a rule applies to, and how many of those have its class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub rows: usize,
    pub right: usize,
}

/// The bounds that the user set.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub rules: usize,
    pub conditions: usize,
}

impl Test {
    #[inline]
    pub fn passes(&self, code: Code, attribute: &Attribute) -> bool {
        match self {
            Test::Null => code == NULL,
            _ if code == NULL => false,
            Test::From(first) => code >= *first,
            Test::Below(end) => code < *end,
            Test::Among(codes) => codes.binary_search(&code).is_ok(),
            Test::Except(other) => code != *other,
            Test::Under(group) => attribute.groups()[*group].members.binary_search(&code).is_ok(),
            Test::Known => true,
        }
    }
}

impl Condition {
    pub fn holds(&self, table: &Table, row: usize) -> bool {
        let attribute = &table.attributes[self.attribute];
        self.test.passes(attribute.codes[row], attribute)
    }

    pub fn rows(&self, table: &Table) -> Rows {
        let attribute = &table.attributes[self.attribute];
        match self.test {
            // These are the commonest, and so they become vector instructions.
            Test::From(first) => rows_where(&attribute.codes, |&code| code >= first.max(1)),
            Test::Below(end) => rows_where(&attribute.codes, |&code| (1..end).contains(&code)),
            _ => rows_where(&attribute.codes, |&code| self.test.passes(code, attribute)),
        }
    }
}

/// Those of `rows` that meet all of the conditions.
pub fn matching<'a>(
    table: &Table,
    conditions: impl IntoIterator<Item = &'a Condition>,
    mut rows: Rows,
) -> Rows {
    for condition in conditions {
        if rows.count_ones(..) * 8 > table.len() {
            rows.intersect_with(&condition.rows(table));
        } else {
            rows.clone().ones().filter(|&row| !condition.holds(table, row)).for_each(|row| rows.remove(row));
        }
    }
    rows
}

impl Rule {
    pub fn always(class: Class) -> Rule {
        Rule { conditions: Vec::new(), class }
    }

    pub fn rows_among(&self, table: &Table, rows: Rows) -> Rows {
        matching(table, &self.conditions, rows)
    }

    /// Those of `rows` that meet every condition but one.
    pub fn rows_but_for(&self, left_out: usize, table: &Table, rows: Rows) -> Rows {
        matching(table, self.conditions[..left_out].iter().chain(&self.conditions[left_out + 1..]), rows)
    }
}

impl Model {
    pub fn list(rules: Vec<Rule>) -> Model {
        Model { rules, form: Form::List }
    }

    /// Whether the rule applies only where none before it does.
    pub fn is_fallback(&self, at: usize) -> bool {
        match self.form {
            Form::List if at > 0 => true,
            Form::List | Form::Set => at + 1 == self.rules.len() && self.rules[at].conditions.is_empty(),
            Form::Votes(_) => false,
        }
    }

    /// Each rule, with the rows that it applies to.
    pub fn applications<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = (&'a Rule, Rows)> {
        let mut open = table.all_rows();
        self.rules.iter().enumerate().map(move |(at, rule)| {
            let reached = if self.is_fallback(at) { open.clone() } else { table.all_rows() };
            let rows = matching(table, &rule.conditions, reached);
            open.difference_with(&rows);
            (rule, rows)
        })
    }

    /// The class of each row, if it gets exactly one, and each rule's coverage. `is_right` is asked
    /// of a rule's class and a row's.
    pub fn run(
        &self,
        table: &Table,
        effort: &Effort,
        is_right: impl Fn(Class, Class) -> bool,
    ) -> (Vec<Option<Class>>, Vec<Coverage>) {
        let width = table.classes.len();
        let (mut verdicts, mut coverage) = (vec![None; table.len()], Vec::new());
        let (mut decided, mut scores) = (Rows::with_capacity(table.len()), Vec::new());
        for (at, (rule, rows)) in self.applications(table).take_while(|_| effort.goes_on()).enumerate() {
            let right = rows.ones().filter(|&row| is_right(rule.class, table.labels[row])).count();
            coverage.push(Coverage { rows: rows.count_ones(..), right });
            if let Form::Votes(weights) = &self.form {
                scores.resize(table.len() * width, None);
                for row in rows.ones() {
                    *scores[row * width + rule.class as usize].get_or_insert(0) += weights[at];
                }
                continue;
            }
            for row in rows.ones() {
                let agrees = !decided.put(row) || verdicts[row] == Some(rule.class);
                verdicts[row] = agrees.then_some(rule.class);
            }
        }
        verdicts
            .iter_mut()
            .zip(scores.chunks(width))
            .for_each(|(verdict, scores)| *verdict = Some(heaviest(scores)));
        (verdicts, coverage)
    }
}
