//! `consult`

use super::case::{Case, kinds_of, takes};
use crate::base::outcome::{Answers, Outcome, Reply};
use crate::base::run::Runner;
use crate::error::{Place, Result};
use crate::job::Job;
use crate::reason::{Advice, Attribute, Consultation, Known};
use crate::syntax::ast::Consult;
use crate::value::{Kind, List, Number, Value, Word};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A question with more values than this offers none.
const MOST_CHOICES: usize = 12;
const ANOTHER: &str = "another";

impl Runner<'_> {
    pub(in crate::base::run) fn consult(
        &mut self,
        consult: &Consult,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        self.compile()?;
        let state = self.work.state.clone();
        let Some(mut case) = self.case(consult, &state, job)? else { return Ok(()) };
        let [model, table] = [&case.model.name, &case.table.name].map(|it| state.catalog.readable(it, place));
        let key = state.dictionary().intern(&case.key);
        let consultation =
            Consultation::new(&state.database, (model?, case.model.arity), table?, case.others.clone(), key);
        let mut has_asked = false;
        let row = loop {
            // The time that the user takes is not the statement's.
            let job = &self.context.job();
            job.monitor().begin(format!("consulting {}", Word(&case.model.name)));
            match consultation.advise(&case.columns, job)? {
                Advice::Settled(facts) => {
                    let because = case.selectors(&consultation.justify(&case.columns, job)?);
                    self.notify(has_asked.then(|| case.rule(&facts, &because)).flatten())?;
                    break ["settled".into(), case.answer(facts), Value::Null, because.join(", ").into()];
                }
                Advice::Stuck => break ["open".into(), Value::Null, Value::Null, Value::Null],
                Advice::Ask(column, values) => {
                    let name = case.name(column);
                    if !self.ask_for(&name, values, &mut case.columns[column])? {
                        break ["open".into(), Value::Null, Value::Text(name), Value::Null];
                    }
                    has_asked = true;
                }
            }
        };
        let (columns, dictionary) =
            (["status", "answer", "question", "because"].map(Into::into), state.dictionary());
        let ids = row.map(|value| dictionary.intern(&value));
        self.give(Outcome::Answers(Answers::new(columns.into(), ids.into(), Arc::clone(dictionary))))
    }

    /// False if nobody replies. `named` are values that the rules name for the column.
    fn ask_for(&mut self, name: &str, named: Vec<Value>, column: &mut Attribute) -> Result<bool> {
        let mut choices = choices(column, named);
        let is_closed =
            matches!(column.known, Known::Among(_)) || choices.iter().all(|it| it.kind() == Kind::Bool);
        let value = loop {
            let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
            let offered =
                choices.iter().map(text).chain((!is_closed && !choices.is_empty()).then(|| ANOTHER.into()));
            match self.listener.ask(&format!("{}?", Word(name)), &Vec::from_iter(offered))? {
                None => return Ok(false),
                Some(Reply::Skipped) => break None,
                Some(Reply::Choice(at)) if at < choices.len() => break Some(choices.swap_remove(at)),
                Some(Reply::Choice(_)) if choices.is_empty() => return Ok(false),
                Some(Reply::Choice(_)) => choices.clear(),
                Some(Reply::Text(text)) => match read(&text, column) {
                    Ok(value) => break Some(value),
                    Err(expected) => {
                        self.notify([format!("{} takes {expected}; Enter skips it", Word(name))])?;
                        self.context.job().check()?;
                    }
                },
            }
        };
        column.is_askable = false;
        value.into_iter().for_each(|value| column.known = Known::Among(vec![value]));
        Ok(true)
    }
}

/// None for a column of numbers, or of many words.
fn choices(column: &Attribute, named: Vec<Value>) -> Vec<Value> {
    let values: BTreeSet<Value> = match &column.known {
        Known::Among(values) => return values.clone(),
        Known::Between(..) => return Vec::new(),
        Known::Nothing => named.into_iter().chain(column.seen.iter().cloned()).collect(),
    };
    let is_short = values.len() <= MOST_CHOICES && values.iter().all(|value| value.kind() != Kind::Number);
    if is_short && !column.kinds.contains(&Kind::Number) { values.into_iter().collect() } else { Vec::new() }
}

/// A typed reply as a value of the column, or what that takes.
fn read(text: &str, column: &Attribute) -> Result<Value, String> {
    let readings =
        [Number::parse(text).map(Value::Number), text.parse().ok().map(Value::Bool), Some(text.into())];
    let fits = |value: &Value| match &column.known {
        Known::Between(low, high) => (low..=high).contains(&value),
        Known::Among(values) => values.contains(value),
        Known::Nothing => true,
    };
    let value = readings.into_iter().flatten().find(|value| takes(column, value) && fits(value));
    value.ok_or_else(|| match &column.known {
        Known::Between(low, high) => format!("{} from {low} to {high}", kinds_of(column)),
        _ => kinds_of(column).into(),
    })
}

impl Case {
    /// One value for the model's facts about the case.
    fn answer(&self, mut facts: Vec<Value>) -> Value {
        match facts.len() {
            0 if self.model.arity == 1 => false.into(),
            0 | 1 => facts.pop().into(),
            _ => List::new(facts).map_or(Value::Null, Value::List),
        }
    }

    fn selectors(&self, columns: &[usize]) -> Vec<String> {
        let selector = |&at: &usize| {
            let value = match &self.columns[at].known {
                Known::Among(values) if values.len() == 1 => values[0].to_string(),
                Known::Among(values) => {
                    format!("{{{}}}", Vec::from_iter(values.iter().map(Value::to_string)).join(", "))
                }
                Known::Between(low, high) => format!("{low}..{high}"),
                Known::Nothing => "_".into(),
            };
            format!("{}: {value}", Word(&self.name(at)))
        };
        columns.iter().map(selector).collect()
    }

    /// The justification as a rule, if the model gives the case one class.
    fn rule(&self, facts: &[Value], because: &[String]) -> Option<String> {
        let ([class], 2) = (facts, self.model.arity) else { return None };
        let (model, table) = (Word(&self.model.name), Word(&self.table.name));
        let cells = [&[format!("{}: Row", Word(&self.name(0)))], because].concat().join(", ");
        Some(format!("whatever the other columns are, {model}(Row, {class}) :- {table}({cells})."))
    }
}
