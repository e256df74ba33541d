//! A formula as the body of a rule.

use super::expression::{Base, Constant, Factor, Function, Sum, Term};
use crate::learn::Sheet;
use crate::value::Word;
use arcstr::ArcStr;
use std::collections::BTreeSet;

impl Sum {
    /// `columns` are those that it was evolved on.
    pub fn rule(&self, model: &str, sheet: &Sheet, columns: &[ArcStr], target: &str) -> String {
        let mut variables = vec!["Row".to_owned()];
        for column in [target].into_iter().chain(columns.iter().map(ArcStr::as_str)) {
            let name = variable(column).filter(|name| !variables.contains(name));
            variables.push(name.unwrap_or_else(|| format!("X_{}", variables.len())));
        }
        let mut writer =
            Writer { variables: &variables[2..], used: BTreeSet::new(), guards: BTreeSet::new() };
        let (formula, result) = (writer.sum(self), &variables[1]);
        let cells: String = writer
            .used
            .iter()
            .map(|&at| format!(", {}: {}", Word(&columns[at]), writer.variables[at]))
            .collect();
        let guards: String = writer.guards.iter().map(|guard| format!(", {guard}")).collect();
        let (model, table, key) = (Word(model), Word(&sheet.schema.name), Word(sheet.name_of(0)));
        format!("{model}(Row, {result}) :- {table}({key}: Row{cells}){guards}, {result} = {formula}.")
    }
}

/// `mean_distance` gives `MeanDistance`.
fn variable(column: &str) -> Option<String> {
    let words = column.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    (column.is_ascii() && name.starts_with(|letter: char| letter.is_ascii_uppercase())).then_some(name)
}

/// Writes formulas, and notes what they need.
struct Writer<'a> {
    /// One for each column.
    variables: &'a [String],
    used: BTreeSet<usize>,
    /// Comparisons that keep out the rows for which the formula is not defined.
    guards: BTreeSet<String>,
}

impl Writer<'_> {
    /// The highest powers come first, unless that starts it with a minus.
    fn sum(&mut self, sum: &Sum) -> String {
        let mut terms: Vec<&Term> = sum.0.iter().collect();
        let degree = |term: &Term| term.factors.iter().map(|factor| factor.power.value.abs()).sum::<f64>();
        terms.sort_by(|a, b| degree(b).total_cmp(&degree(a)));
        if let Some(positive) = terms.iter().position(|term| term.coefficient.value > 0.0) {
            terms[..=positive].rotate_right(1);
        }
        let mut text = String::new();
        for term in terms {
            text += match (term.coefficient.value < 0.0, text.is_empty()) {
                (true, true) => "-",
                (true, false) => " - ",
                (false, true) => "",
                (false, false) => " + ",
            };
            text += &self.term(term);
        }
        text
    }

    /// Without its sign.
    fn term(&mut self, Term { factors, coefficient }: &Term) -> String {
        let factors = Vec::from_iter(factors.iter().map(with_power_inside));
        let (above, below): (Vec<_>, Vec<_>) = factors.iter().partition(|factor| factor.power.value > 0.0);
        let scale = (coefficient.value.abs() != 1.0 || above.is_empty()).then(|| magnitude(*coefficient));
        let above: Vec<_> =
            scale.into_iter().chain(above.into_iter().map(|factor| self.factor(factor))).collect();
        below.into_iter().fold(above.join(" * "), |text, factor| format!("{text} / {}", self.factor(factor)))
    }

    /// Without the sign of its power.
    fn factor(&mut self, Factor { base, power }: &Factor) -> String {
        let text = match base {
            Base::Column(at) => {
                self.used.insert(*at);
                self.variables[*at].clone()
            }
            Base::Of(function, inner) => {
                let inner = self.sum(inner);
                self.guards.extend((*function == Function::Ln).then(|| format!("{inner} > 0")));
                let name = Function::NAMED.iter().find(|(_, named)| named == function);
                name.map_or_else(|| inner.clone(), |(name, _)| format!("{name}({inner})"))
            }
        };
        let guard = match (power.value < 0.0, power.value.fract() != 0.0) {
            (true, true) => Some(">"),
            (true, false) => Some("!="),
            (false, true) => Some(">="),
            (false, false) => None,
        };
        self.guards.extend(guard.map(|comparison| format!("{text} {comparison} 0")));
        match power.value.abs() {
            1.0 if matches!(base, Base::Of(Function::Parentheses, _)) => format!("({text})"),
            1.0 => text,
            0.5 => format!("sqrt({text})"),
            _ => format!("pow({text}, {})", magnitude(*power)),
        }
    }
}

/// `exp(2 * X)` reads better than `pow(exp(X), 2)`.
fn with_power_inside(factor: &Factor) -> Factor {
    let mut factor = factor.clone();
    if let Base::Of(Function::Exp, Sum(terms)) = &mut factor.base
        && terms.iter().all(|term| term.coefficient.value.abs() == 1.0)
    {
        let power = std::mem::replace(&mut factor.power, Constant::ONE);
        terms.iter_mut().for_each(|term| term.coefficient = term.coefficient.times(power));
    }
    factor
}

fn magnitude(Constant { value, is_free }: Constant) -> String {
    let size = value.abs();
    let is_whole = |parts: &f64| (size * parts - (size * parts).round()).abs() < 1e-9;
    match [4.0, 3.0, 6.0, 12.0].into_iter().find(is_whole) {
        Some(parts) if !is_free && parts != 4.0 => format!("{} / {parts}", (size * parts).round()),
        _ => number(size),
    }
}

pub fn number(size: f64) -> String {
    if size == 0.0 || (1e-4..1e7).contains(&size) { size.to_string() } else { format!("{size:e}") }
}
