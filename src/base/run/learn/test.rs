//! `test`: the stored rules are run as they are, whoever wrote them.

use super::table::compared;
use crate::base::models::parse;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::refine::Refiner;
use crate::learn::{self, CELLS, Coverage, ModelReport, Rows, RuleScore, Sheet, VOTES};
use crate::program::Clause;
use crate::syntax::ast::{ExprKind, RelationName, Setting, StatementKind};
use crate::value::{Id, Word};
use arcstr::{ArcStr, literal};
use std::sync::Arc;

/// Relations of a copy of the state that is thrown away.
const VERDICTS: ArcStr = literal!("the tested model");
const MATCHES: ArcStr = literal!("the matches of each rule");

/// The rows of a sheet by their keys.
pub(super) struct Keys(hashbrown::HashMap<Id, usize>);

/// A rule, and the rows that its body matches, by the class that it gives them.
pub(super) struct Matches {
    pub clause: Arc<Clause>,
    pub gives: Vec<(Id, Rows)>,
}

impl Runner<'_> {
    pub(in crate::base::run) fn test(
        &mut self,
        model: &RelationName,
        table: Option<&RelationName>,
        options: &[Setting],
        job: &Job,
    ) -> Result<()> {
        self.compile()?;
        let ((model, at_model), given) = (self.named(model)?, self.settings(options)?);
        let (mut folds, mut network, mut regions) = (None, None, learn::validity::REGIONS);
        let mut scores_information = self.work.state.is_bayesian(&model);
        let is_proof = given.iter().any(|(name, ..)| *name == "network");
        let names: &[&str] =
            if is_proof { &["network", "regions"] } else { &["folds", "information", "network"] };
        learn::read_options("`test`", names, &given, |name, value| {
            match name {
                "network" => network = Some(learn::word(value).ok_or("the name of a network")?),
                "information" => scores_information = learn::flag(value)?,
                "regions" => regions = learn::count(value)?,
                _ => {
                    folds = Some(
                        learn::count(value).ok().filter(|&folds| folds > 1).ok_or("a whole number from 2")?,
                    )
                }
            }
            Ok(())
        })?;
        if let Some(network) = network {
            let table = table.map(|table| self.named(table)).transpose()?;
            return self.test_claims((model, at_model), table, (network, regions), job);
        }
        if self.tests_relation(&model, table.is_some(), &at_model) {
            return self.test_relation((model, at_model), table, folds, job);
        }
        let state = self.work.state.clone();
        let family = state.family(&model, &at_model)?;
        let (table, place) = table
            .map_or_else(|| Ok((family.table.name.clone(), at_model.clone())), |table| self.named(table))?;
        if state.learned(&model).is_some_and(|learned| learned.completes_rows()) {
            return match folds {
                None => self.test_completion(&model, &table, &place, job),
                Some(_) => Err(Error::new(Code::BadOption, "a network has no class to cross-validate")
                    .with_help("test it `on` a table of other rows")),
            };
        }
        let (schema, class) = (state.table(&table, &place)?, state.class_column(&model, &at_model)?);
        let column = schema.position(&class, place.clone())?;
        if self.faults.is_some() {
            return Ok(());
        }
        let sheet = state.sheet(&schema, &place, job)?;
        let report = if let Some(folds) = folds {
            let report = state.cross_validate(&model, &sheet, folds, &at_model, job)?;
            ModelReport { information: report.information.filter(|_| scores_information), ..report }
        } else {
            let (mut scratch, mut tested) = (state.clone(), model.clone());
            if table != family.table.name {
                tested = VERDICTS;
                scratch.apply(&model, &table, &tested, &place)?;
                state.require_like_kinds(&family, &schema, &place, job)?;
                scratch.compile()?;
            }
            let is_formula = state.learned(&model).is_some_and(|learned| learned.method == "formula");
            let judge = if is_formula { State::fit } else { State::score };
            let mut report = judge(&scratch, &tested, &sheet, column, &place, job)?;
            if scores_information {
                report.information =
                    Some(scratch.information(&tested, (&sheet, column), &family.table, &place, job)?);
            }
            let originals = state.rules_of_all(&[state.deciding(&model)]);
            for (score, original) in report.rules.iter_mut().zip(originals) {
                (score.label, score.rule) = (original.label.to_string(), original.to_string());
            }
            // The model that it was extracted from may be gone by now.
            if let Some(oracle) = state.learned(&model).and_then(|it| state.oracle(&it, &place).ok()) {
                let labels = scratch.labels_by(&tested, &Keys::of(&sheet), &place, job)?;
                match oracle.fidelity(&labels, &sheet, job) {
                    Ok(fidelity) => report.fidelity = Some(fidelity),
                    Err(error) => {
                        job.check()?;
                        self.notify([format!("fidelity is not known: {}", error.message())])?;
                    }
                }
            }
            ModelReport { summary: format!("tested {} on {}", Word(&model), Word(&table)), ..report }
        };
        self.report(ModelReport { model: model.to_string(), is_detailed: true, ..report })
    }
}

impl State {
    /// The column that a model predicts: the one that it was learned for, or the one that its own second is named after.
    pub(super) fn class_column(&self, model: &ArcStr, place: &Place) -> Result<ArcStr> {
        let schema = self.catalog.schema(model).filter(|schema| schema.arity == 2);
        let named = || schema?.column_names().nth(1).cloned();
        self.learned(model).map(|learned| learned.class).or_else(named).ok_or_else(|| {
            Error::new(Code::CannotLearn, format!("it is not known which column `{}` predicts", Word(model)))
                .at(place.clone(), "")
                .with_help(format!(
                    "name its two columns after the table's key and class: `relation {}(row, outcome).`",
                    Word(model)
                ))
        })
    }

    fn cross_validate(
        &self,
        model: &ArcStr,
        sheet: &Sheet,
        folds: usize,
        place: &Place,
        job: &Job,
    ) -> Result<ModelReport> {
        let learned = self.learned(model).ok_or_else(|| not_learned(model, place))?;
        let report = if let Some(refiner) = Refiner::named(&learned.method) {
            self.cross_refine(&learned, refiner, sheet, folds, place, job)?
        } else {
            let options = learned.options()?;
            let table = self.read(sheet, &learned.class, &options, place, job)?.table;
            let (verdicts, information) = learn::cross_validate(&table, folds, &options, job)?;
            ModelReport { information: Some(information), ..compared(model, &table, &verdicts) }
        };
        let name = Word(&sheet.schema.name);
        let summary = format!("cross-validated the method of {} on {name}, in {folds} folds", Word(model));
        Ok(ModelReport { summary, ..report })
    }

    /// The relation whose rules test the columns: the model, its votes, or its cut.
    pub(super) fn deciding(&self, model: &ArcStr) -> ArcStr {
        let members = self.family(model, &Place::nowhere()).map(|family| family.members).unwrap_or_default();
        let helper = |(ending, arity): (&str, usize)| {
            let schema = self.catalog.schema(&format!("{model}{ending}"))?;
            (schema.arity == arity && members.contains(&schema.name)).then(|| schema.name.clone())
        };
        [(VOTES, 4), (CELLS, 2)].into_iter().find_map(helper).unwrap_or(model.clone())
    }

    /// Runs a model over its own table. The state is compiled.
    pub(super) fn score(
        &self,
        model: &ArcStr,
        sheet: &Sheet,
        class: usize,
        place: &Place,
        job: &Job,
    ) -> Result<ModelReport> {
        let (labelled, keys, labels) = (sheet.labelled(class)?, Keys::of(sheet), sheet.column(class));
        let verdicts = self.verdicts(model, &keys, place, job)?;
        let deciding = self.deciding(model);
        let is_right = |given: Id, row: usize| match deciding.ends_with(CELLS) && deciding != *model {
            true => learn::admits(&self.dictionary().value(given), &sheet.value(row, class)),
            false => given == labels[row],
        };
        let matches = self.matches(&deciding, &keys, place, job)?;
        let (labelled_rows, mut taken) =
            (Rows::from_iter(labelled.iter().copied()), Rows::with_capacity(sheet.len()));
        let plain = matches.iter().filter(|rule| !rule.clause.fallback);
        plain.flat_map(|rule| &rule.gives).for_each(|(_, rows)| taken.union_with(rows));
        let mut stated = self.stated(&deciding).map(|facts| facts.rows());
        while let Some(fact) = stated.as_mut().and_then(|facts| facts.next_row()) {
            taken.extend(keys.0.get(&fact[0]).copied());
        }
        let mut rules = Vec::new();
        for Matches { clause, gives } in &matches {
            job.check()?;
            let (mut covered, mut right) = (Rows::with_capacity(sheet.len()), 0);
            for (given, rows) in gives {
                for row in
                    rows.intersection(&labelled_rows).filter(|&row| !clause.fallback || !taken.contains(row))
                {
                    covered.insert(row);
                    right += usize::from(is_right(*given, row));
                }
            }
            taken.union_with(&covered);
            rules.push(RuleScore::new(
                &clause.label,
                clause.to_string(),
                Coverage { rows: covered.count_ones(..), right },
            ));
        }
        let mut values = hashbrown::HashMap::new();
        for &id in labels.iter().chain(verdicts.iter().flatten()) {
            values.entry(id).or_insert_with(|| self.dictionary().value(id).into_owned());
        }
        // The confusion matrix.
        job.reserve(values.len().pow(2) * size_of::<usize>())?;
        let verdict = |&row: &usize| (&values[&labels[row]], verdicts[row].map(|given| &values[&given]));
        Ok(ModelReport { rules, ..ModelReport::new(model, labelled.iter().map(verdict)) })
    }

    /// The class of each row, if it gets exactly one.
    pub(super) fn verdicts(
        &self,
        model: &ArcStr,
        keys: &Keys,
        place: &Place,
        job: &Job,
    ) -> Result<Vec<Option<Id>>> {
        let (mut verdicts, mut seen) = (vec![None; keys.0.len()], Rows::with_capacity(keys.0.len()));
        let mut facts = self.database.relation(&self.catalog.readable(model, place)?, 2, job)?.rows();
        while let Some(fact) = facts.next_row() {
            if let Some(&row) = keys.0.get(&fact[0]) {
                verdicts[row] = (!seen.put(row)).then_some(fact[1]);
            }
        }
        Ok(verdicts)
    }

    /// Runs each rule of a relation on its own. Its first column is the key, and its class is the last of two, or
    /// the third of a vote's four.
    pub(super) fn matches(
        &self,
        relation: &ArcStr,
        keys: &Keys,
        place: &Place,
        job: &Job,
    ) -> Result<Vec<Matches>> {
        let clauses = self.rules_of_all(std::slice::from_ref(relation));
        let mut statements = Vec::new();
        for (at, clause) in clauses.iter().enumerate() {
            let StatementKind::Rule(rule) = parse(clause)? else { continue };
            let ExprKind::Call { mut arguments, .. } = rule.head.kind else { continue };
            let position =
                |name: &str| self.catalog.schema(relation)?.column_names().position(|column| column == name);
            arguments
                .sort_by_key(|argument| argument.column.as_ref().and_then(|column| position(&column.text)));
            let ([key, class] | [key, _, class, _]) = &arguments[..] else { continue };
            let body = rule.body.map(|body| format!(" :- {body}")).unwrap_or_default();
            statements.push(format!("{}({}, {at}, {}){body}.", Word(&MATCHES), key.value, class.value));
        }
        let mut matches: Vec<_> =
            clauses.into_iter().map(|clause| Matches { clause, gives: Vec::new() }).collect();
        let mut scratch = self.clone();
        if scratch.add_rules(format!("<rules of {relation}>"), &statements)?.is_empty() {
            return Ok(matches);
        }
        scratch.compile()?;
        let mut facts =
            scratch.database.relation(&scratch.catalog.readable(&MATCHES, place)?, 3, job)?.rows();
        while let Some(&[key, rule, class]) = facts.next_row() {
            let Some((&row, at)) = keys.0.get(&key).zip(rule.as_inline()) else { continue };
            let gives = &mut matches[at as usize].gives;
            let known = gives.iter().position(|&(given, _)| given == class).unwrap_or_else(|| {
                gives.push((class, Rows::with_capacity(keys.0.len())));
                gives.len() - 1
            });
            gives[known].1.insert(row);
            if row % 1024 == 0 {
                job.check()?;
            }
        }
        Ok(matches)
    }
}

impl Keys {
    pub fn of(sheet: &Sheet) -> Keys {
        Keys::new(sheet.keys().iter().copied())
    }

    pub fn row_of(&self, key: Id) -> Option<usize> {
        self.0.get(&key).copied()
    }

    pub fn new(keys: impl Iterator<Item = Id>) -> Keys {
        Keys(keys.zip(0..).collect())
    }
}

pub(super) fn not_learned(model: &str, place: &Place) -> Error {
    Error::new(
        Code::CannotLearn,
        format!("`{}` was not learned here, so its method is not known", Word(model)),
    )
    .at(place.clone(), "")
    .with_help("test its rules without `folds`")
}
