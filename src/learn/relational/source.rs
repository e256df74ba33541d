//! A learned rule as source.

use super::background::Background;
use super::pattern::{Literal, Var};
use super::rule::{Condition, Rule};
use crate::value::{Comparison, Value};
use hashbrown::HashMap;
use indexmap::IndexSet;

/// Writes an atom of the table at a position, given the source of its arguments.
pub type AtomWriter<'a> = &'a dyn Fn(usize, &[String]) -> String;

/// A variable of the head, or of the condition at a position.
type Name = (Option<usize>, Var);

#[derive(Clone)]
enum Meaning<'a> {
    Variable(Name),
    Value(&'a Value),
}

struct Writer<'a> {
    arity: usize,
    atom: AtomWriter<'a>,
    /// What equalities have put in the place of variables.
    replaced: HashMap<Name, Meaning<'a>>,
    uses: HashMap<Name, usize>,
    named: IndexSet<Name>,
}

pub fn rule_source(rule: &Rule, background: &Background, atom: AtomWriter) -> String {
    let arity = background.head().len();
    let mut conditions: Vec<_> = rule.conditions.iter().collect();
    conditions.sort_by_key(|it| {
        (it.is_negated || it.feature.binds() == 0, it.feature.pattern.binds.trailing_zeros())
    });
    let mut writer =
        Writer { arity, atom, replaced: HashMap::new(), uses: HashMap::new(), named: IndexSet::new() };
    let kept: Vec<_> = conditions.iter().enumerate().map(|(at, it)| writer.absorb(at, it)).collect();
    let head = (0..arity as Var).map(|var| (0, var));
    let body = kept
        .iter()
        .enumerate()
        .flat_map(|(at, it)| it.iter().flat_map(|it| it.vars()).map(move |var| (at, var)));
    for (at, var) in head.chain(body) {
        if let Meaning::Variable(name) = writer.meaning(at, var) {
            *writer.uses.entry(name).or_default() += 1;
        }
    }

    let head = writer.atom(background.model(), 0, (0..arity as Var).map(Some));
    let mut parts = IndexSet::new();
    for (at, (condition, literals)) in conditions.iter().zip(&kept).enumerate() {
        parts.extend(writer.condition(at, condition, literals));
    }
    // A model is made of rules alone, so that it can be replaced as a whole.
    if parts.is_empty() {
        writer.replaced.remove(&(None, 0)).into_iter().for_each(|meaning| {
            parts.insert(format!("A = {}", writer.text(meaning)));
        });
        writer.uses.insert((None, 0), 2);
        return format!(
            "{} :- {}.",
            writer.atom(background.model(), 0, (0..arity as Var).map(Some)),
            parts[0]
        );
    }
    format!("{head} :- {}.", Vec::from_iter(parts).join(", "))
}

impl<'a> Writer<'a> {
    fn name(&self, at: usize, var: Var) -> Name {
        ((var as usize >= self.arity).then_some(at), var)
    }

    fn meaning(&self, at: usize, var: Var) -> Meaning<'a> {
        let mut meaning = Meaning::Variable(self.name(at, var));
        while let Meaning::Variable(name) = &meaning
            && let Some(next) = self.replaced.get(name)
        {
            meaning = next.clone();
        }
        meaning
    }

    /// Turns a condition's equalities into replacements, and gives its other literals.
    fn absorb(&mut self, at: usize, condition: &'a Condition) -> Vec<&'a Literal> {
        let mut literals = condition.feature.pattern.literals();
        literals.retain(|literal| {
            let (var, meaning) = match literal {
                Literal::Constant(Comparison::Equal, var, value) => (*var, Meaning::Value(value)),
                Literal::Compare(Comparison::Equal, first, var) => (*var, self.meaning(at, *first)),
                _ => return true,
            };
            let Meaning::Variable(name) = self.meaning(at, var) else { return true };
            let is_circular = matches!(meaning, Meaning::Variable(other) if other == name);
            let is_kept = is_circular || (condition.is_negated && name.0.is_none());
            is_kept || self.replaced.insert(name, meaning).is_some()
        });
        literals
    }

    fn condition(&mut self, at: usize, condition: &Condition, literals: &[&Literal]) -> Vec<String> {
        if let (true, [Literal::Constant(Comparison::Equal, ..) | Literal::Compare(Comparison::Equal, ..)]) =
            (condition.is_negated, literals)
        {
            return vec![self.literal(at, literals[0]).replacen(" = ", " != ", 1)];
        }
        let parts: Vec<_> = literals.iter().map(|literal| self.literal(at, literal)).collect();
        let body = parts.join(", ");
        vec![match (&condition.feature.count, condition.is_negated, literals) {
            (None, false, _) => return parts,
            (None, true, [Literal::Atom(..)]) => format!("not {body}"),
            (None, true, _) => format!("not ({body})"),
            (Some((least, _)), false, _) => format!("count {{ {body} }} >= {least}"),
            (Some((least, _)), true, _) => format!("count {{ {body} }} < {least}"),
        }]
    }

    fn literal(&mut self, at: usize, literal: &Literal) -> String {
        match literal {
            Literal::Atom(table, vars) => self.atom(*table, at, vars.iter().copied().map(Some)),
            Literal::Absent(table, vars) => format!("not {}", self.atom(*table, at, vars.iter().copied())),
            Literal::Compare(comparison, left, right) => {
                format!("{} {} {}", self.term(at, *left), comparison.symbol(), self.term(at, *right))
            }
            Literal::Constant(comparison, var, value) => {
                format!("{} {} {value}", self.term(at, *var), comparison.symbol())
            }
        }
    }

    fn atom(&mut self, table: usize, at: usize, vars: impl Iterator<Item = Option<Var>>) -> String {
        let arguments: Vec<_> = vars.map(|var| var.map_or("_".into(), |var| self.term(at, var))).collect();
        (self.atom)(table, &arguments)
    }

    fn term(&mut self, at: usize, var: Var) -> String {
        self.text(self.meaning(at, var))
    }

    fn text(&mut self, meaning: Meaning) -> String {
        match meaning {
            Meaning::Value(value) => value.to_string(),
            Meaning::Variable(name) if self.uses.get(&name) == Some(&1) => "_".into(),
            Meaning::Variable(name) => match self.named.insert_full(name).0 {
                number @ ..26 => char::from(b'A' + number as u8).into(),
                number => format!("V{number}"),
            },
        }
    }
}
