//! What Bayesian models add to `why` and `test`. Both go by a model's relations, so they serve a copy of it too.

use super::test::Keys;
use crate::base::state::State;
use crate::engine::proof::Fact;
use crate::error::{Place, Result, Source};
use crate::job::Job;
use crate::learn::bayes::{BITS, PROBABILITIES};
use crate::learn::{InformationScore, SCORES, Sheet};
use crate::program::Schema;
use crate::reason::{Condition, ConditionKind};
use crate::syntax::{self, ast::StatementKind};
use crate::value::{Brief, Id, Value, Word};
use arcstr::ArcStr;
use std::collections::BTreeMap;

impl State {
    /// The relation that a model has beside its own, by its ending and its arity.
    fn part(&self, model: &str, ending: &str, arity: usize) -> Option<ArcStr> {
        let schema =
            self.catalog.schema(&format!("{model}{ending}")).filter(|schema| schema.arity == arity)?;
        self.catalog.rules_of(&schema.name).next().map(|_| schema.name.clone())
    }

    /// Whether a model weighs the bits of each value.
    pub(super) fn is_bayesian(&self, model: &str) -> bool {
        [(BITS, 5), (SCORES, 3), (PROBABILITIES, 3)]
            .into_iter()
            .all(|(end, arity)| self.part(model, end, arity).is_some())
    }

    /// The sorted answers to a query, whose parameters are `$row` and then `$class`.
    fn answers_about(&self, fact: &Fact, body: &str, job: &Job) -> Result<Vec<Vec<Value>>> {
        let statement = syntax::parse(&Source::new("", format!("?- {body}.")))?.pop();
        let Some(StatementKind::Query(query)) = statement.map(|it| it.kind) else { return Ok(Vec::new()) };
        let (query, dictionary) =
            (self.catalog.query(&query, &Place::nowhere(), &|_| None)?, self.dictionary());
        let values = |ids: &[Id]| Vec::from_iter(ids.iter().map(|&id| dictionary.value(id).into_owned()));
        let rows = self.database.answer(&query, &values(&fact.row[..2]), job)?;
        Ok(rows.sorted(&[], None, dictionary, job)?.chunks(rows.arity()).map(values).collect())
    }

    /// If the fact gives a row a class, or a class its probability: the bits for that class, and those against.
    pub(in crate::base::run) fn evidence(&self, fact: &Fact, job: &Job) -> Result<Vec<Condition>> {
        let name = fact.predicate.name.as_str();
        let model = name.strip_suffix(PROBABILITIES).filter(|_| !self.is_bayesian(name)).unwrap_or(name);
        if fact.row.len() < 2 || !self.is_bayesian(model) {
            return Ok(Vec::new());
        }
        let ask = |ending: &str, rest: &str| {
            self.answers_about(
                fact,
                &format!("{}($row, $class, {rest})", Word(&format!("{model}{ending}"))),
                job,
            )
        };
        let mut findings =
            Vec::from_iter(ask(BITS, "Column, Value, Bits")?.iter().filter_map(|row| finding(row)));
        findings.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let class = self.dictionary().value(fact.row[1]);
        let condition = |text, details| Condition { kind: ConditionKind::Aggregate, text, details, more: 0 };
        let side = |(word, is_for): (&str, bool)| {
            let own = || findings.iter().filter(move |(bits, _)| (*bits >= 0.0) == is_for);
            let total = own().fold(0.0, |total, (bits, _)| total + bits.abs());
            let details = own().map(|(bits, text)| format!("{bits:+.2}  {text}")).collect();
            condition(format!("{total:.2} bits {word} {}", Brief(&class)), details)
        };
        let mut conditions = Vec::from([("for", true), ("against", false)].map(side));
        let number = |ending: &str| ask(ending, "Number").map(|rows| rows.first()?.first()?.as_f64());
        if let Some((score, probability)) = number(SCORES)?.zip(number(PROBABILITIES)?) {
            // The score is the prior's bits and these.
            let prior = libm::exp2(score - findings.iter().map(|(bits, _)| bits).sum::<f64>());
            let text = format!(
                "they take {} from a prior of {prior:.3} to a probability of {probability:.3}",
                Brief(&class)
            );
            conditions.push(condition(text, Vec::new()));
        }
        Ok(conditions)
    }

    /// Runs a model over its own table, which is the sheet. One without probabilities is taken as sure of its
    /// answers. The priors are the shares of the classes in `learned_from`, or else in the sheet.
    pub(super) fn information(
        &self,
        model: &ArcStr,
        (sheet, class): (&Sheet, usize),
        learned_from: &Schema,
        place: &Place,
        job: &Job,
    ) -> Result<InformationScore> {
        let (keys, labels) = (Keys::of(sheet), sheet.column(class));
        let mut beliefs = vec![0.0; sheet.len()];
        if let Some(probabilities) = self.part(model, PROBABILITIES, 3) {
            let mut facts =
                self.database.relation(&self.catalog.readable(&probabilities, place)?, 3, job)?.rows();
            while let Some(&[key, class, probability]) = facts.next_row() {
                if let Some(row) = keys.row_of(key).filter(|&row| labels[row] == class) {
                    beliefs[row] = self.dictionary().value(probability).as_f64().unwrap_or_default();
                }
            }
        } else {
            let verdicts = self.verdicts(model, &keys, place, job)?;
            beliefs =
                verdicts.iter().zip(labels).map(|(given, &label)| f64::from(*given == Some(label))).collect();
        }

        let own = self.sheet(learned_from, place, job)?;
        let known = own.position(sheet.name_of(class)).ok().filter(|&at| own.labelled(at).is_ok());
        let mut counts = BTreeMap::<_, f64>::new();
        for &label in known.map_or(labels, |at| own.column(at)).iter().filter(|&&label| label != Id::NULL) {
            *counts.entry(self.dictionary().value(label)).or_default() += 1.0;
        }
        let total: f64 = counts.values().sum();
        let answer = |row: usize| {
            (counts.get(&sheet.value(row, class)).map_or(0.0, |count| count / total), beliefs[row])
        };
        let priors = Vec::from_iter(counts.values().map(|count| count / total));
        Ok(InformationScore::new(&priors, sheet.labelled(class)?.into_iter().map(answer)))
    }
}

/// The bits of a column's value, or of joined ones, and words for it.
fn finding(row: &[Value]) -> Option<(f64, String)> {
    let pair = |column: &Value, value: &Value| match value.as_str() {
        Some(interval) if interval.starts_with(['<', '>', '{', '!']) => format!("{column}: {interval}"),
        _ => format!("{column}: {}", Brief(value)),
    };
    match row {
        [Value::List(columns), Value::List(values), bits] => {
            let pairs =
                Vec::from_iter(columns.iter().zip(values.iter()).map(|(column, value)| pair(column, value)));
            Some((bits.as_f64()?, format!("{}, taken together", pairs.join(", "))))
        }
        [column, value, bits] => Some((bits.as_f64()?, pair(column, value))),
        _ => None,
    }
}
