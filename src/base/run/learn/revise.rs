//! `revise`

use super::table::edited;
use super::test::{Keys, Matches};
use crate::base::models::{Learned, Record, parse_over};
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::{Item, State};
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::refine::Refiner;
use crate::learn::{
    self, Class, Coverage, Effort, Method, ModelReport, Options, Printer, Reading, Rows, Rule, Sheet,
    Standing, Stars, Table,
};
use crate::program::Clause;
use crate::syntax::ast::{ExprKind, RelationName, Setting, StatementKind};
use crate::value::{Id, Value, Word};
use arcstr::ArcStr;
use std::collections::HashSet;
use std::sync::Arc;

impl Runner<'_> {
    pub(in crate::base::run) fn revise(
        &mut self,
        model: &RelationName,
        options: &[Setting],
        job: &Job,
    ) -> Result<()> {
        self.compile()?;
        let ((model, place), mut simplifies) = (self.named(model)?, false);
        learn::read_options("`revise`", &["simplify"], &self.settings(options)?, |_, value| {
            learn::flag(value).map(|flag| simplifies = flag)
        })?;
        let state = self.work.state.clone();
        let (family, learned) = (state.family(&model, &place)?, state.learned(&model));
        if learned.as_ref().is_some_and(|it| Method::named(&it.method).is_some_and(Method::scores)) {
            // Every new row changes the weights, even one that gets its class.
            return match state.relearnable(&model, learned, simplifies, &place)? {
                _ if self.faults.is_some() => Ok(()),
                learned if learned.completes_rows() => self.learn_completion_by(learned, &place, job),
                learned => self.learn_by(learned, &place, job),
            };
        }
        let class = state.class_column(&model, &place);
        let column = class.and_then(|class| family.table.position(&class, place.clone()));
        if self.faults.is_some() {
            return column.map(drop).or_else(|error| if simplifies { Ok(()) } else { Err(error) });
        }
        if let Some(refiner) =
            learned.as_ref().and_then(|it| Refiner::named(&it.method)).filter(|_| !simplifies)
        {
            return self.refine_by(
                state.relearnable(&model, learned, simplifies, &place)?,
                refiner,
                &place,
                job,
            );
        }
        let sheet = state.sheet(&family.table, &place, job)?;
        let conceded: HashSet<u32> = learned.iter().flat_map(|learned| &learned.conceded).copied().collect();
        let is_conceded = |row: usize| !conceded.is_empty() && conceded.contains(&sheet.fingerprint(row));
        if state.deciding(&model) != model
            || learned.as_ref().is_some_and(|learned| learned.method == Method::Network.name())
            || state.catalog.schema(&model).is_none_or(|schema| schema.arity != 2)
        {
            let (learned, column) = (state.relearnable(&model, learned, simplifies, &place)?, column?);
            let (verdicts, labels) =
                (state.verdicts(&model, &Keys::of(&sheet), &place, job)?, sheet.column(column));
            if sheet
                .labelled(column)?
                .into_iter()
                .all(|row| verdicts[row] == Some(labels[row]) || is_conceded(row))
            {
                let summary = format!("revised {}: no rule had to change", Word(&model));
                return self
                    .report(ModelReport { summary, ..state.score(&model, &sheet, column, &place, job)? });
            }
            self.notify([format!(
                "the rules of {} depend on each other, so they are learned again",
                Word(&model)
            )])?;
            return self.learn_by(learned, &place, job);
        }

        let options = learned.as_ref().map_or(Ok(Options::of(Method::Aq)), Learned::options)?;
        let Reading { mut table, rows, .. } = match simplifies {
            true => Reading {
                table: sheet.plain_table(job)?,
                rows: (0..sheet.len()).collect(),
                notices: Vec::new(),
            },
            false => state.read(
                &sheet,
                sheet.name_of(column.clone()?),
                &Options { taxonomy: None, ..options.clone() },
                &place,
                job,
            )?,
        };
        let matches = state.matches(&model, &Keys::of(&sheet), &place, job)?;
        let old = standing(&matches, &sheet, &rows, &mut table)?;
        let effort = Effort::new(job, format!("revising {}", Word(&model)));
        let new = if simplifies {
            learn::simplify(old.clone(), &table, &effort)
        } else {
            let mut conceded = Rows::with_capacity(table.len());
            conceded.extend(
                (0..table.len())
                    .filter(|&at| is_conceded(rows[at]) && learn::verdict(&old, at) != [table.labels[at]]),
            );
            learn::revise(
                old.clone(),
                &conceded,
                &Stars { table: &table, options: &options, effort: &effort },
            )
        };
        effort.finish()?;
        let is_left = |&at: &usize| learn::verdict(&new, at) != [table.labels[at]] && !is_conceded(rows[at]);
        let left = if simplifies { 0 } else { (0..table.len()).filter(is_left).count() };
        self.notify((left > 0).then(|| {
            format!(
                "still wrong on {}: such rows look like noise, contradict others, or meet a rule that does more \
                 than test columns",
                count(left, "row")
            )
        }))?;

        let printer = Printer {
            model: &model,
            source: &family.table.name,
            key: sheet.name_of(0),
            taxonomy: None,
            table: &table,
        };
        let clauses: Vec<_> = matches.into_iter().map(|matches| matches.clause).collect();
        let changes = self.work.state.restate(&clauses, &old, &new, &printer, &place)?;
        self.compile()?;
        let now = &mut self.work.state;
        let report = match column {
            Ok(column) => now.score(&model, &sheet, column, &place, job)?,
            Err(_) => ModelReport { model: model.to_string(), ..ModelReport::default() },
        };
        if let Some(mut learned) = learned.filter(|learned| !state.is_edited(learned)) {
            learned.fingerprint = now.fingerprint(&learned.parts);
            let coverage = |rule: &learn::RuleScore| {
                (ArcStr::from(&rule.label), Coverage { rows: rule.coverage, right: rule.right })
            };
            learned.coverage = report.rules.iter().map(coverage).collect();
            now.set_record(&Record::Learned(learned));
        }
        let is_larger = |rule: &Standing| {
            rule.rule.as_ref().is_some_and(|rule| rule.conditions.len() > options.size.conditions)
        };
        if new.len() > options.size.rules.max(old.len())
            || new.iter().filter(|it| is_larger(it)).count() > old.iter().filter(|it| is_larger(it)).count()
        {
            return Err(Error::new(
                Code::CannotLearn,
                format!("`{}` cannot be revised within its `max_rules` and `max_conditions`", Word(&model)),
            )
            .at(place, "")
            .with_help("learn it again instead"));
        }
        self.report(ModelReport { summary: format!("revised {}: {changes}", Word(&model)), ..report })
    }
}

/// The rules in terms of the table, which gets any class that only they have. `rows` are its rows in the sheet.
fn standing(matches: &[Matches], sheet: &Sheet, rows: &[usize], table: &mut Table) -> Result<Vec<Standing>> {
    let mut standing = Vec::new();
    for (at, Matches { clause, gives }) in matches.iter().enumerate() {
        let mut gives: Vec<(Value, &Rows)> = gives
            .iter()
            .map(|(class, rows): &(Id, _)| (sheet.dictionary.value(*class).into_owned(), rows))
            .collect();
        gives.sort_by(|a, b| a.0.cmp(&b.0));
        let in_table = |matched: &Rows| {
            let mut own = Rows::with_capacity(rows.len());
            own.extend((0..rows.len()).filter(|&at| matched.contains(rows[at])));
            own
        };
        let gives = gives.into_iter().map(|(class, rows)| (class_of(class, table), in_table(rows))).collect();
        let (mut rule, mut written) = (None, Vec::new());
        if let StatementKind::Rule(source) = parse_over(clause, sheet.schema)?
            && let Some(ExprKind::Value(class)) = source.head.children().nth(1).map(|class| &class.kind)
            && let Some(conditions) = learn::conditions(&source, &sheet.schema.name, sheet.name_of(0), table)
        {
            rule = Some(Rule {
                conditions: conditions.iter().map(|it| it.0.clone()).collect(),
                class: class_of(class.clone(), table),
            });
            written = conditions;
        }
        standing.push(Standing { origin: Some(at), is_fallback: clause.fallback, gives, rule, written });
    }
    Ok(standing)
}

fn class_of(class: Value, table: &mut Table) -> Class {
    table.classes.iter().position(|known| *known == class).unwrap_or_else(|| {
        table.classes.push(class);
        table.costs.push(1.0);
        table.classes.len() - 1
    }) as Class
}

impl State {
    /// Votes and rough concepts cannot be changed a rule at a time.
    fn relearnable(
        &self,
        model: &ArcStr,
        learned: Option<Learned>,
        simplifies: bool,
        place: &Place,
    ) -> Result<Learned> {
        match learned.filter(|_| !simplifies) {
            Some(learned) if self.is_edited(&learned) => Err(edited(model, place)),
            Some(learned) => Ok(learned),
            None => Err(Error::new(
                Code::CannotLearn,
                format!("the rules of `{}` do not each give a row a class", Word(model)),
            )
            .at(place.clone(), "they cannot be changed one at a time")
            .with_help("learn it again, with `max_rules` if it should be smaller")),
        }
    }

    /// Stores the rules that differ, each in its place, and tells which those are.
    fn restate(
        &mut self,
        clauses: &[Arc<Clause>],
        old: &[Standing],
        new: &[Standing],
        printer: &Printer,
        place: &Place,
    ) -> Result<String> {
        let (mut order, mut changed, mut added) = (Vec::<ArcStr>::new(), Vec::new(), Vec::new());
        for standing in new {
            let origin = standing.origin.filter(|&at| !order.contains(&clauses[at].label));
            let Some(rule) =
                standing.rule.as_ref().filter(|_| origin.is_none_or(|at| old[at].rule != standing.rule))
            else {
                order.extend(origin.map(|at| clauses[at].label.clone()));
                continue;
            };
            let label = origin.map(|at| format!("@{} ", Word(&clauses[at].label))).unwrap_or_default();
            let text = label + &printer.rule(rule, standing.is_fallback, &standing.written);
            for clause in self.add_rules(format!("<revised {}>", printer.model), &[text])? {
                if origin.is_some() { &mut changed } else { &mut added }.push(clause.label.clone());
                order.push(clause.label.clone());
            }
        }
        let removed: Vec<ArcStr> = clauses
            .iter()
            .map(|clause| clause.label.clone())
            .filter(|label| !order.contains(label))
            .collect();
        for label in &removed {
            if self.catalog.clause(label).is_some() {
                self.retract_rule(label, place)?;
            }
        }
        if !added.is_empty() {
            self.catalog.reorder(&order);
            order.into_iter().for_each(|label| self.ledger.touch(&Item::Rule(label)));
        }
        let told = |(verb, labels): (&str, Vec<ArcStr>)| {
            let shown: Vec<_> = labels.iter().take(10).map(|label| format!("@{}", Word(label))).collect();
            let more = if labels.len() > shown.len() { ", …" } else { "" };
            (!labels.is_empty())
                .then(|| format!("{verb} {} ({}{more})", count(labels.len(), "rule"), shown.join(", ")))
        };
        let changes: Vec<_> = [("changed", changed), ("added", added), ("removed", removed)]
            .into_iter()
            .filter_map(told)
            .collect();
        Ok(if changes.is_empty() { "no rule had to change".into() } else { changes.join(", ") })
    }
}
