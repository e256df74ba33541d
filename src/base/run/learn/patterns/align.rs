//! `align NEW to PATTERNS as RESULT`

use super::super::install::Definition;
use super::alignments::{ALIGNMENT, Alignments, New, ROW, SYMBOL};
use super::read::symbols_of;
use super::table;
use crate::base::models::Learned;
use crate::base::outcome::{Answers, Outcome, count};
use crate::base::run::Runner;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::patterns::align::{Bound, Bounds, Layout, Store};
use crate::learn::{self, Effort, read_options};
use crate::program::plain::Title;
use crate::syntax::ast::{Align, Expr, ExprKind, Learn, Name, RelationName, Setting};
use crate::value::{Brief, Value, Word};
use arcstr::ArcStr;
use std::{collections::BTreeSet, sync::Arc};

const MOST_BEST: usize = 1_000;
const WIDEST_BEAM: usize = 100_000;
const MOST_REMARKS: usize = 3;

enum Given {
    Pattern(Value),
    Relation(ArcStr),
}

impl Runner<'_> {
    pub(in crate::base::run) fn align(&mut self, align: &Align, place: &Place, job: &Job) -> Result<()> {
        self.compile()?;
        let (bounds, layout) = self.alignment_options(&align.options)?;
        let (source, at_source) = self.named(&align.patterns)?;
        self.work.state.catalog.known(&source, &at_source)?;
        let given = self.given_to_align(&align.new)?;
        let recipe = align.result.as_ref().map(|result| self.alignment_recipe(align, result)).transpose()?;
        if self.faults.is_some() {
            return recipe.map_or(Ok(()), |recipe| self.store_alignments(recipe, &[], place, job));
        }
        let state = self.work.state.clone();
        let stored = state.collection(&source, &at_source, job)?;
        let news = self.news(&given, &self.place_of(&align.new), job)?;
        // Digits are left out, as one table may hand them on to the next.
        let are_letters = stored.is_characters(|it| !it.is_ascii_digit());
        let (store, share) = (Store::new(&stored.patterns, are_letters), 1.0 / news.len() as f32);
        let effort = Effort::new(job, format!("aligning to {}", Title(&source)));
        let all = job.map(news, |new| {
            let alignments = Alignments::find(new, &stored, &store, bounds, &effort);
            effort.advance(share);
            Ok(alignments)
        })?;
        effort.finish()?;
        self.notify(all.iter().filter_map(Alignments::remark).take(MOST_REMARKS))?;
        self.notify(bounds_reached(&all, bounds))?;

        let result = recipe.as_ref().map(|recipe| recipe.parts[0].clone());
        recipe.map_or(Ok(()), |recipe| self.store_alignments(recipe, &all, place, job))?;
        match (layout, result) {
            (Some(layout), _) => {
                let drawings =
                    all.iter().flat_map(|it| it.drawings(layout)).map(|it| job.check().map(|()| it));
                self.give(Outcome::Source(drawings.collect::<Result<Vec<_>>>()?.join("\n")))
            }
            (None, Some(result)) => {
                let found = count(all.iter().map(|it| it.found.best.len()).sum(), "alignment");
                let news = count(all.len(), "pattern");
                self.tell(
                    &result,
                    format!("aligned {news} to {}: {found} in {}", Title(&source), Word(&result)),
                    Vec::new(),
                )
            }
            (None, None) => {
                // The name of a lone pattern, and the merged rows, would only widen the table.
                let shown = usize::from(matches!(given, Given::Pattern(_)))..ALIGNMENT.len() - 1;
                let cells = cells(&all, Alignments::alignments)?;
                let rows = cells.chunks(ALIGNMENT.len()).flat_map(|row| &row[shown.clone()]);
                let ids = rows.map(|cell| state.dictionary().intern(cell)).collect();
                let columns = ALIGNMENT[shown].iter().map(|&name| name.into()).collect();
                self.give(Outcome::Answers(Answers::new(columns, ids, Arc::clone(state.dictionary()))))
            }
        }
    }

    fn alignment_options(&self, options: &[Setting]) -> Result<(Bounds, Option<Layout>)> {
        let (mut bounds, mut layout) = (Bounds::default(), None);
        let names = ["best", "draw", "beam", "max_rows", "max_steps"];
        read_options("`align`", &names, &self.settings(options)?, |name, value| {
            let up_to = |most, expected| learn::count(value).ok().filter(|&it| it <= most).ok_or(expected);
            match name {
                "best" => bounds.best = up_to(MOST_BEST, "a whole number from 1 to 1000")?,
                "beam" => bounds.beam = up_to(WIDEST_BEAM, "a whole number from 1 to 100000")?,
                "max_rows" => bounds.rows = learn::count(value)?,
                "max_steps" => bounds.steps = learn::count(value)?,
                _ => {
                    layout = Some(match value.as_str() {
                        Some("rows") => Layout::Rows,
                        Some("columns") => Layout::Columns,
                        _ => return Err("`rows` or `columns`"),
                    })
                }
            }
            Ok(())
        })?;
        Ok((bounds, layout))
    }

    fn given_to_align(&self, new: &Expr) -> Result<Given> {
        let place = self.place_of(new);
        match (self.constant(new)?, &new.kind) {
            (Value::Text(name), ExprKind::Value(_)) => match self.work.state.catalog.known(&name, &place) {
                Ok(_) => Ok(Given::Relation(name)),
                Err(error) if error.help().is_some_and(|help| help.starts_with("did you mean")) => Err(error),
                Err(error) => Err(error.with_help(format!(
                    "name a relation of patterns, or give a list: `split({0})` lists words, and `split({0}, \"\")` letters",
                    Brief(&Value::Text(name))
                ))),
            },
            (pattern, _) => {
                symbols_of(&pattern).map_err(|error| error.at(place, ""))?;
                Ok(Given::Pattern(pattern))
            }
        }
    }

    /// In the order of their names.
    fn news(&self, given: &Given, place: &Place, job: &Job) -> Result<Vec<New>> {
        let all = match given {
            Given::Pattern(it) => return Ok(vec![New { name: it.clone(), values: symbols_of(it)?.into() }]),
            Given::Relation(name) => self.work.state.collection_if_any(name, place, job)?,
        };
        let Some(all) = all else { return Ok(Vec::new()) };
        let news = (0..all.patterns.len()).map(|at| Ok(New { name: all.name(at)?, values: all.values(at) }));
        let mut news = news.collect::<Result<Vec<_>>>()?;
        news.sort_by(|a, b| a.name.cmp(&b.name));
        news.dedup_by(|a, b| a.name == b.name && a.values == b.values);
        match news.array_windows().find(|[a, b]| a.name == b.name) {
            None => Ok(news),
            Some([twice, _]) => {
                Err(Error::new(Code::WrongType, format!("two new patterns are named {}", Brief(&twice.name)))
                    .at(place.clone(), "their alignments could not be told apart")
                    .with_help("give each a name of its own, or none"))
            }
        }
    }

    /// A result takes the place of an earlier one, but not of a model.
    fn alignment_recipe(&self, align: &Align, result: &RelationName) -> Result<Learned> {
        let ((name, place), state) = (self.named(result)?, &self.work.state);
        if state.learned(&name).is_some_and(|old| old.method != Learned::ALIGNMENT) {
            state.require_free(&name, &place)?;
        }
        self.recipe(&Learn {
            model: result.clone(),
            examples: align.patterns.clone(),
            class: None,
            method: Some(Name { text: Learned::ALIGNMENT.into(), span: result.name.span }),
            options: align.options.clone(),
        })
    }

    fn store_alignments(
        &mut self,
        mut recipe: Learned,
        all: &[Alignments],
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let name = recipe.parts[0].clone();
        let tables = [
            (format!("{name}_row").into(), table(&ROW, cells(all, Alignments::rows)?)),
            (format!("{name}_symbol").into(), table(&SYMBOL, cells(all, Alignments::symbols)?)),
            (name, table(&ALIGNMENT, cells(all, Alignments::alignments)?)),
        ];
        self.install(&mut recipe, Definition { tables: tables.into(), ..Definition::default() }, place, job)
            .map(drop)
    }
}

fn cells<'a>(
    all: &[Alignments<'a>],
    of: impl Fn(&Alignments<'a>) -> Result<Vec<Value>>,
) -> Result<Vec<Value>> {
    Ok(all.iter().map(of).collect::<Result<Vec<_>>>()?.concat())
}

fn bounds_reached(all: &[Alignments], bounds: Bounds) -> impl Iterator<Item = String> {
    let reached: BTreeSet<Bound> = all.iter().flat_map(|it| &it.found.reached).copied().collect();
    reached.into_iter().map(move |bound| {
        let (option, value) = match bound {
            Bound::Beam => ("beam", bounds.beam),
            Bound::Rows => ("max_rows", bounds.rows),
            Bound::Steps => ("max_steps", bounds.steps),
        };
        let patterns = count(all.iter().filter(|it| it.found.reached.contains(&bound)).count(), "pattern");
        let whose = if all.len() > 1 { format!(" for {patterns}") } else { String::new() };
        format!("the search reached its bound `{option}: {value}`{whose}; a higher one may find a better alignment")
    })
}
