//! What a `consult` statement knows of its case before anything is asked.

use crate::base::models::{Family, Record, visit_atoms};
use crate::base::run::Runner;
use crate::base::state::State;
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::Sheet;
use crate::program::Schema;
use crate::reason::{Attribute, Known};
use crate::syntax::ast::{Consult, Expr, ExprKind, Operator, Setting};
use crate::value::{BaseType, Brief, Id, Kind, Value, Word};
use arcstr::ArcStr;
use std::collections::BTreeSet;
use std::sync::Arc;

/// How often a column has each value is judged from about so many rows.
const MOST_ROWS_SEEN: usize = 5_000;

pub(super) struct Case {
    pub model: Arc<Schema>,
    pub table: Arc<Schema>,
    pub key: Value,
    /// One for each column of the table.
    pub columns: Vec<Attribute>,
    /// The table's other rows.
    pub others: Relation,
}

impl Case {
    pub fn name(&self, column: usize) -> ArcStr {
        self.table.column_names().nth(column).cloned().unwrap_or_default()
    }

    /// Fails if the column cannot hold what is known.
    fn tell(&mut self, at: usize, known: Known, place: &Place) -> Result<()> {
        let values = match &known {
            Known::Nothing => Vec::new(),
            Known::Among(values) => values.clone(),
            Known::Between(low, high) => vec![low.clone(), high.clone()],
        };
        let column = &self.columns[at];
        if let Some(misfit) = values.iter().find(|value| column.is_read && !takes(column, value)) {
            let (name, table) = (self.name(at), Word(&self.table.name));
            let message = format!("the column `{}` of `{table}` cannot be {}", Word(&name), Brief(misfit));
            return Err(Error::new(Code::WrongType, message)
                .at(place.clone(), "")
                .with_help(format!("it takes {}", kinds_of(column))));
        }
        self.columns[at].known = known;
        Ok(())
    }

    /// Takes the cells of a row, by the names of their columns.
    fn copy(&mut self, sheet: &Sheet, row: usize, place: &Place) -> Result<()> {
        for at in 1..self.columns.len() {
            let cell =
                sheet.position(&self.name(at)).ok().map(|column| sheet.value(row, column).into_owned());
            self.tell(at, among(Vec::from_iter(cell)), place)?;
        }
        Ok(())
    }
}

pub(super) fn takes(column: &Attribute, value: &Value) -> bool {
    let is_whole = matches!(value, Value::Number(number) if number.is_whole());
    (column.kinds.is_empty() || column.kinds.contains(&value.kind())) && (is_whole || !column.is_whole)
}

pub(super) fn kinds_of(column: &Attribute) -> &'static str {
    match column.kinds.last() {
        _ if column.is_whole => "a whole number",
        Some(Kind::Number) | None => "a number",
        Some(Kind::Bool) => "`true` or `false`",
        Some(Kind::Text) => "text",
        Some(_) => "a list or a formula, which is given after `with`",
    }
}

/// Null is no knowledge.
fn among(values: Vec<Value>) -> Known {
    let values = BTreeSet::from_iter(values.into_iter().filter(|value| *value != Value::Null));
    if values.is_empty() { Known::Nothing } else { Known::Among(values.into_iter().collect()) }
}

impl Runner<'_> {
    /// `None` if statements are only checked.
    pub(super) fn case(&self, consult: &Consult, state: &State, job: &Job) -> Result<Option<Case>> {
        let (name, place) = self.named(&consult.model)?;
        let family = state.family(&name, &place)?;
        let model =
            state.catalog.schema(&name).filter(|schema| schema.arity > 0).cloned().ok_or_else(|| {
                Error::new(
                    Code::CannotLearn,
                    format!("`{}` says nothing of a case: it has no columns", Word(&name)),
                )
                .at(place.clone(), "")
                .with_help("a model has the key of a row in its first column")
            })?;
        let given = self.given(&consult.known, &family.table)?;
        let key = consult.key.as_ref().map(|key| Ok::<_, Error>((self.constant(key)?, self.place_of(key))));
        let key = key.transpose()?;
        let source = consult.table.as_ref().map(|table| self.named(table)).transpose()?;
        let source =
            source.map_or(Ok(Arc::clone(&family.table)), |(name, place)| state.table(&name, &place))?;
        if consult.table.is_some() && key.is_none() {
            return Err(Error::new(
                Code::Misplaced,
                format!("it is not said which row of `{}` is the case", Word(&source.name)),
            )
            .at(place, "")
            .with_help("add `for` and the row's key"));
        }
        if self.faults.is_some() {
            return Ok(None);
        }

        let own = state.sheet(&family.table, &place, job)?;
        let row_of = |sheet: &Sheet, key: &Value| {
            state.dictionary().find(key).and_then(|id| sheet.keys().iter().position(|&it| it == id))
        };
        let unused =
            (0..).map(|number| Value::from(format!("case {number}"))).find(|it| row_of(&own, it).is_none());
        let mut case = Case {
            model,
            table: Arc::clone(&family.table),
            key: key.as_ref().map(|(key, _)| key.clone()).or(unused).into(),
            columns: state.attributes(&family, &own, &place, job)?,
            others: state.facts_of(&family.table, &place, job)?,
        };
        case.columns[0].known = Known::Among(vec![case.key.clone()]);
        if let Some(row) = row_of(&own, &case.key) {
            let cells = (0..own.schema.arity).map(|column| own.column(column)[row]).collect();
            case.others =
                case.others.minus(&Relation::from_rows(own.schema.arity, vec![cells], job)?, job)?;
        }
        if let Some((key, at_key)) = &key {
            let other = consult.table.as_ref().map(|_| state.sheet(&source, &place, job)).transpose()?;
            let sheet = other.as_ref().unwrap_or(&own);
            let row = row_of(sheet, key).ok_or_else(|| {
                let (table, column) = (Word(&source.name), Word(sheet.name_of(0)));
                Error::new(
                    Code::UnknownName,
                    format!("no row of `{table}` has the `{column}` {}", Brief(key)),
                )
                .at(at_key.clone(), "no such row")
                .with_help("state the row first, with null for what is not known, or leave out `for`")
            })?;
            case.copy(sheet, row, at_key)?;
        }
        given.into_iter().try_for_each(|(at, known, place)| case.tell(at, known, &place))?;
        Ok(Some(case))
    }

    /// What follows `with`, by the positions of the columns.
    fn given(&self, settings: &[Setting], table: &Schema) -> Result<Vec<(usize, Known, Place)>> {
        let mut given = Vec::<(usize, Known, Place)>::new();
        for Setting { name, value } in settings {
            let place = Place::new(self.source(), name.span.to(value.span));
            let (at, name) =
                (table.position(&name.text, Place::new(self.source(), name.span))?, Word(&name.text));
            let refusal = |problem: &str, help: &str| {
                Err(Error::new(Code::BadOption, format!("`{name}` {problem}"))
                    .at(place.clone(), "")
                    .with_help(help))
            };
            let known = self.known(value)?;
            match &known {
                _ if at == 0 => return refusal("is the key", "name a row with `for`"),
                _ if given.iter().any(|earlier| earlier.0 == at) => {
                    return refusal("is given twice", "keep one");
                }
                Known::Between(low, high) if low.as_f64().and(high.as_f64()).is_none() || low > high => {
                    return refusal(
                        "has no number in this range",
                        "write the lower number first, as in `18..65`",
                    );
                }
                Known::Nothing if matches!(value.kind, ExprKind::Set(_)) => {
                    return refusal("has no value in this set", "list the values that it may have");
                }
                _ => given.push((at, known, place.clone())),
            }
        }
        Ok(given)
    }

    fn known(&self, selector: &Expr) -> Result<Known> {
        Ok(match &selector.kind {
            ExprKind::Set(items) => {
                among(items.iter().map(|item| self.constant(item)).collect::<Result<_>>()?)
            }
            ExprKind::Infix(Operator::Range, low, high) => {
                Known::Between(self.constant(low)?, self.constant(high)?)
            }
            _ => among(vec![self.constant(selector)?]),
        })
    }
}

impl State {
    /// The columns of a model's table, of which nothing is known yet.
    fn attributes(&self, family: &Family, own: &Sheet, place: &Place, job: &Job) -> Result<Vec<Attribute>> {
        let mut read = BTreeSet::new();
        for rule in &mut self.rules_in(family)? {
            visit_atoms(rule, &mut |name, arguments| match arguments.is_empty() {
                _ if name.text != family.table.name => {}
                // The table is a cut.
                true => read.extend(family.table.column_names().cloned()),
                false => {
                    read.extend(arguments.iter().filter_map(|it| Some(it.column.as_ref()?.text.clone())))
                }
            });
        }
        // The cases that a model is applied to may have few values yet.
        let origin = match self.record(&family.members[0]) {
            Some(Record::Applied(applied)) => Some(self.family(&applied.model, place)?.table),
            _ => None,
        };
        let origin = origin.as_ref().map(|table| self.sheet(table, place, job)).transpose()?;
        let attribute = |(at, name): (usize, &ArcStr)| {
            job.check()?;
            let (mut kinds, mut seen) = (BTreeSet::new(), Vec::new());
            for sheet in origin.iter().chain([own]).filter(|_| at > 0 && read.contains(name)) {
                let cells = sheet.position(name).map_or(&[][..], |column| sheet.column(column));
                let values =
                    || cells.iter().filter(|&&id| id != Id::NULL).map(|&id| self.dictionary().value(id));
                kinds.extend(values().map(|value| value.kind()));
                seen.extend(
                    values().step_by(cells.len() / MOST_ROWS_SEEN + 1).map(|value| value.into_owned()),
                );
            }
            seen.sort_unstable();
            let declared =
                family.table.types().find(|&(column, _)| column == at).map(|(_, accepts)| accepts.base);
            let kind = declared.map(|base| match base {
                BaseType::Text => Kind::Text,
                BaseType::Int | BaseType::Number | BaseType::Share => Kind::Number,
                BaseType::Bool => Kind::Bool,
                BaseType::List => Kind::List,
            });
            Ok(Attribute {
                known: Known::Nothing,
                is_read: read.contains(name),
                is_askable: true,
                kinds: kind.map_or(kinds, |kind| [kind].into()),
                is_declared: declared.is_some(),
                is_whole: declared == Some(BaseType::Int),
                seen,
            })
        };
        family.table.column_names().enumerate().map(attribute).collect()
    }
}
