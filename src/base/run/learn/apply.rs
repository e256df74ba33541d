//! `apply`

use crate::base::models::{Family, visit_atoms};
use crate::base::outcome::Change;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::program::Schema;
use crate::syntax::ast::{Expr, ExprKind, RelationName};
use crate::value::{Brief, Kind, Word};
use arcstr::ArcStr;
use std::collections::{BTreeMap, BTreeSet};

impl Runner<'_> {
    pub(in crate::base::run) fn apply(
        &mut self,
        names: [&RelationName; 3],
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        self.compile()?;
        let ((model, at_model), (table, at_table)) = (self.named(names[0])?, self.named(names[1])?);
        let (result, _) = self.named(names[2])?;
        let before = self.work.state.clone();
        let (family, schema) = (before.family(&model, &at_model)?, before.table(&table, &at_table)?);
        self.work.state.apply(&model, &table, &result, place)?;
        if self.faults.is_none() {
            before.require_like_kinds(&family, &schema, &at_table, job)?;
        }
        self.confirm(|| Change::Applied { model: model.to_string(), result: result.to_string() })
    }
}

impl State {
    /// Fails if a key repeats in `table`, or a column that the rules read holds a kind of value that is new to them.
    pub(super) fn require_like_kinds(
        &self,
        family: &Family,
        table: &Schema,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let mut expected = BTreeMap::<ArcStr, BTreeSet<Kind>>::new();
        for rule in &mut self.rules_in(family)? {
            visit_atoms(rule, &mut |name, arguments| {
                for argument in arguments.iter().filter(|_| name.text == family.table.name) {
                    let column =
                        argument.column.as_ref().map(|column| column.text.clone()).unwrap_or_default();
                    note_constants(&argument.value, expected.entry(column).or_default());
                }
            });
        }
        let (own, sheet) = (self.facts_of(&family.table, place, job)?, self.sheet(table, place, job)?);
        for (at, column) in family.table.column_names().enumerate().skip(1) {
            let Some(kinds) = expected.get_mut(column) else { continue };
            kinds.extend(own.kinds(at, self.dictionary()).iter());
            kinds.remove(&Kind::Null);
            let Some(&usual) = kinds.first() else { continue };
            kinds.insert(Kind::Null);
            let at = sheet.position(column)?;
            let mut strays =
                (0..sheet.len()).filter(|&row| !kinds.contains(&sheet.value(row, at).kind())).peekable();
            let Some(&first) = strays.peek() else { continue };
            // One word makes text of all the numbers in an imported column.
            let is_word = |&row: &usize| {
                sheet.value(row, at).as_str().is_some_and(|text| crate::Number::parse(text).is_none())
            };
            let row = strays.find(is_word).unwrap_or(first);
            let (name, column, model) = (Word(&table.name), Word(column), Word(&family.members[0]));
            let usual = match usual {
                Kind::Number => "numbers",
                Kind::Bool => "booleans",
                Kind::Text => "text",
                _ => "another kind of value",
            };
            let cell = format!(
                "{} where `{}` is {}",
                Brief(&sheet.value(row, at)),
                Word(sheet.name_of(0)),
                Brief(&sheet.value(row, 0))
            );
            return Err(Error::new(
                Code::WrongType,
                format!("the column `{column}` of `{name}` has {cell}, but `{model}` expects {usual}"),
            )
            .at(place.clone(), "")
            .with_help(format!(
                "correct the cell, or declare the column's type with `relation {name}(…).` before the import"
            )));
        }
        Ok(())
    }
}

fn note_constants(expr: &Expr, kinds: &mut BTreeSet<Kind>) {
    match &expr.kind {
        ExprKind::Value(value) => _ = kinds.insert(value.kind()),
        ExprKind::List { .. } | ExprKind::Call { .. } => {}
        _ => expr.children().for_each(|child| note_constants(child, kinds)),
    }
}
