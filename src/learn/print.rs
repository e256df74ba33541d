//! Rules as source. What is printed here is all that a model is.

use super::rule::{Condition, Form, Model, Rule, Test};
use super::table::{Code, Scale, Table};
use super::tidy::roundest;
use crate::value::{Comparison, Value, Word};
use arcstr::ArcStr;

/// The relations that a model may define beside its own, by what their names end in.
pub const VOTES: &str = "_vote";
pub const SCORES: &str = "_score";
/// A row, a column, a fuzzy term and its degree.
pub const DEGREES: &str = "_is";
pub const KINDS: &str = "_is_a";
pub const CELLS: &str = "_cell";

pub struct Printer<'a> {
    pub model: &'a str,
    /// The relation that the table was read from, and its first column.
    pub source: &'a str,
    pub key: &'a str,
    pub taxonomy: Option<&'a ArcStr>,
    pub table: &'a Table,
}

impl Printer<'_> {
    /// One statement for each rule, and then those that put the rules together.
    pub fn model(&self, model: &Model) -> Vec<String> {
        let rule = |(at, rule): (usize, &Rule)| match &model.form {
            Form::Votes(weights) => {
                let (class, body) = (&self.table.classes[rule.class as usize], self.body(rule, &[]));
                format!("{}(Row, {}, {class}, {}) :- {body}.", self.helper(VOTES), at + 1, weights[at])
            }
            _ => self.rule(rule, model.is_fallback(at), &[]),
        };
        let mut statements: Vec<String> = model.rules.iter().enumerate().map(rule).collect();
        if let Form::Votes(_) = model.form {
            statements.extend(self.counting());
        }
        let climbs =
            model.rules.iter().flat_map(|rule| &rule.conditions).any(|it| matches!(it.test, Test::Under(_)));
        if let Some(taxonomy) = self.taxonomy.filter(|_| climbs) {
            statements.extend(kind_rules(&self.helper(KINDS), taxonomy));
        }
        statements
    }

    /// The statements that add up the votes, and choose the class with the most.
    pub(super) fn counting(&self) -> [String; 2] {
        let (name, votes, scores) = (Word(self.model), self.helper(VOTES), self.helper(SCORES));
        [
            format!("{scores}(Row, Class, sum(Points)) :- {votes}(Row, _, Class, Points)."),
            format!(
                "{name}(Row, Class) :- {}, Top = max(Points) {{ {scores}(Row, _, Points) }}, \
                 Class = min(Leader) {{ {scores}(Row, Leader, Top) }}, {scores}(Row, Class, Top).",
                self.body(&Rule::always(0), &[])
            ),
        ]
    }

    /// A condition that is `written` already keeps its wording.
    pub fn rule(&self, rule: &Rule, is_fallback: bool, written: &[(Condition, String)]) -> String {
        let (start, class) =
            (if is_fallback { "else " } else { "" }, &self.table.classes[rule.class as usize]);
        format!("{start}{}(Row, {class}) :- {}.", Word(self.model), self.body(rule, written))
    }

    pub(super) fn body(&self, rule: &Rule, written: &[(Condition, String)]) -> String {
        let (mut arguments, mut atoms) = (format!("{}: Row", Word(self.key)), String::new());
        for (condition, number) in rule.conditions.iter().zip(1..) {
            let attribute = &self.table.attributes[condition.attribute];
            let selector = match (written.iter().find(|(known, _)| known == condition), &condition.test) {
                (Some((_, selector)), _) => selector.clone(),
                (None, Test::Under(group)) => {
                    atoms += &format!(
                        ", {}(Kind{number}, {})",
                        self.helper(KINDS),
                        attribute.groups()[*group].name
                    );
                    format!("Kind{number}")
                }
                (None, _) => selector(condition, self.table),
            };
            arguments += &format!(", {}: {selector}", Word(&attribute.name));
        }
        format!("{}({arguments}){atoms}", Word(self.source))
    }

    pub(super) fn helper(&self, ending: &str) -> String {
        Word(&format!("{}{ending}", self.model)).to_string()
    }
}

/// What follows the column's name.
pub fn selector(condition: &Condition, table: &Table) -> String {
    let attribute = &table.attributes[condition.attribute];
    let value = |code: Code| &attribute.values[code as usize];
    match (&condition.test, &attribute.scale) {
        (Test::Null, _) => "null".into(),
        (Test::Known, _) => "!= null".into(),
        (Test::Except(code), _) => format!("!= {}", value(*code)),
        (Test::Among(codes), _) => set(codes.iter().map(|&code| value(code))),
        (test @ (Test::From(code) | Test::Below(code)), Scale::Numeric) => {
            let number = roundest(value(code - 1), value(*code));
            let comparison = match (matches!(test, Test::From(_)), number == *value(*code)) {
                (true, true) => Comparison::GreaterOrEqual,
                (true, false) => Comparison::Greater,
                (false, true) => Comparison::Less,
                (false, false) => Comparison::LessOrEqual,
            };
            format!("{} {number}", comparison.symbol())
        }
        (test, _) => {
            set((1..attribute.values.len() as Code).filter(|&code| test.passes(code, attribute)).map(value))
        }
    }
}

/// One value stands alone.
pub fn set<'a>(values: impl Iterator<Item = &'a Value>) -> String {
    match values.map(Value::to_string).collect::<Vec<_>>().as_slice() {
        [only] => only.clone(),
        values => format!("{{{}}}", values.join(", ")),
    }
}

/// Defines `kinds` as each group of a taxonomy with all that lies within it.
pub fn kind_rules(kinds: &str, taxonomy: &str) -> [String; 2] {
    let taxonomy = Word(taxonomy);
    [
        format!("{kinds}(Group, Group) :- {taxonomy}(_, Group)."),
        format!("{kinds}(Kind, Group) :- {taxonomy}(Kind, Parent), {kinds}(Parent, Group)."),
    ]
}
