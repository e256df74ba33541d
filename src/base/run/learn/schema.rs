//! `learn … using third_normal_form`

use super::install::Definition;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::schema::{Columns, Dependency, Design, Grid, Search, WIDEST, Writer, first_broken};
use crate::learn::{self, each, read_options, word};
use crate::program::Schema;
use crate::program::plain::Title;
use crate::syntax::ast::Learn;
use crate::value::{Brief, Id, Word};
use arcstr::ArcStr;

const STATED: &str =
    "each fact has a determinant and what it determines, as in `depends([shop, day], clerk).`";

struct Options {
    /// The relation that states the dependencies, and where it is named.
    stated: Option<(ArcStr, Place)>,
    /// The columns to design for, by position.
    chosen: Vec<usize>,
    /// Whether the first of those may only be the numbers that an import gave the rows.
    may_be_numbered: bool,
    search: Search,
}

/// A stated fact: the table's columns on each side.
type Stated = [Vec<usize>; 2];

impl Options {
    fn new(given: &[(&str, crate::Value, Place)], table: &Schema, at_table: &Place) -> Result<Options> {
        let (mut stated, mut ignored) = (None, None);
        let mut search = Search { largest: WIDEST, keeps_coincidences: false };
        let place_of = |name: &str| given.iter().find(|it| it.0 == name).map_or(at_table, |it| &it.2).clone();
        let mut names = vec!["dependencies", "ignore"];
        let mut statement = "a design from stated dependencies";
        if given.iter().all(|(name, ..)| *name != "dependencies") {
            names.extend(["max_size", "keep_coincidences"]);
            statement = "the method `third_normal_form`";
        }
        read_options(statement, &names, given, |name, value| {
            match name {
                "dependencies" => {
                    stated = Some(word(value).ok_or("the name of a relation that states them")?)
                }
                "ignore" => ignored = Some(each(value, word).ok_or("a list of columns, such as `[note]`")?),
                "max_size" => search.largest = learn::count(value)?,
                _ => search.keeps_coincidences = learn::flag(value)?,
            }
            Ok(())
        })?;
        let left_out = ignored.iter().flatten().map(|name| table.position(name, place_of("ignore")));
        let left_out = left_out.collect::<Result<Vec<_>>>()?;
        let chosen: Vec<usize> = (0..table.arity).filter(|column| !left_out.contains(column)).collect();
        if !(1..=WIDEST).contains(&chosen.len()) {
            let message = format!("a design has from 1 to {WIDEST} columns, not {}", chosen.len());
            return Err(Error::new(Code::CannotLearn, message)
                .at(place_of("ignore"), "")
                .with_help("`with ignore: [a, b]` leaves those columns out"));
        }
        let starts_with_row = table.column_names().next().is_some_and(|first| first == "row");
        Ok(Options {
            stated: stated.map(|name| (name, place_of("dependencies"))),
            may_be_numbered: starts_with_row
                && ignored.as_ref().is_none_or(|names| !names.is_empty())
                && chosen[0] == 0
                && chosen.len() > 1,
            chosen,
            search,
        })
    }
}

impl Runner<'_> {
    pub(super) fn learn_design(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let (mut recipe, (source, at_source)) = (self.recipe(learn)?, self.named(&learn.examples)?);
        let (state, model) = (self.work.state.clone(), recipe.parts[0].clone());
        let table = state.table(&source, &at_source)?;
        let mut options = Options::new(&self.settings(&learn.options)?, &table, &at_source)?;
        options.stated.iter().try_for_each(|(name, place)| state.require_arity(name, 2, STATED, place))?;
        let design = match &mut self.faults {
            Some(faults) => {
                // Only a run tells what the tables are called.
                faults.has_gaps = true;
                options.chosen.drain(..usize::from(options.may_be_numbered));
                Design::default()
            }
            None => self.design(&table, &mut options, &at_source, job)?,
        };
        let all_names = Vec::from_iter(table.column_names());
        let names = Vec::from_iter(options.chosen.iter().map(|&column| all_names[column].clone()));
        let writer = Writer::new(&design, &model, &source, &names);
        let definition =
            Definition { rules: writer.statements(), tables: writer.relations(), ..Definition::default() };
        self.install(&mut recipe, definition, place, job)?;
        if self.faults.is_some() {
            return Ok(());
        }
        self.notify(design.caveat.clone())?;
        let summary =
            format!("learned {} {}: {}", Word(&model), recipe.recipe(), count(writer.size(), "table"));
        self.tell(&model, summary, writer.notes())
    }

    /// Takes from the chosen columns one that only numbers the rows.
    fn design(&mut self, table: &Schema, options: &mut Options, place: &Place, job: &Job) -> Result<Design> {
        let state = self.work.state.clone();
        job.monitor().begin(format!("reading {}", Title(&table.name)));
        let (facts, stated) = match &options.stated {
            Some((name, at_name)) => {
                (state.facts_of(table, place, job)?, state.dependencies(name, table, options, at_name, job)?)
            }
            None => (state.examples(&table.name, table.arity, place, job).map_err(without_rows)?, Vec::new()),
        };
        let ids = facts.sorted(&[], None, state.dictionary(), job)?;
        let mut grid = None;
        if options.may_be_numbered
            && are_numbered(&ids, table.arity)
            && !stated.iter().flatten().any(|side| side.contains(&0))
        {
            // Rows that are otherwise equal would be lost without their numbers.
            let unnumbered = Grid::new(&ids, table.arity, &options.chosen[1..], job)?;
            if unnumbered.len() == facts.len() {
                self.notify([
                    "left out `row`, which only numbers the rows; `with ignore: []` keeps it".into()
                ])?;
                options.chosen.remove(0);
                grid = Some(unnumbered);
            }
        }
        let grid = grid.map_or_else(|| Grid::new(&ids, table.arity, &options.chosen, job), Ok)?;
        drop(ids);
        let Some((_, at_stated)) = &options.stated else {
            return Design::from_rows(&grid, options.search, job);
        };

        let chosen = &options.chosen;
        let set =
            |side: &[usize]| Columns::from_iter((0..chosen.len()).filter(|&at| side.contains(&chosen[at])));
        let stated = stated.iter().flat_map(|[from, to]| Dependency::each(set(from), set(to)));
        let design = Design::from_dependencies(grid.width(), stated.collect(), job)?;
        match first_broken(&grid, design.dependencies(), job)? {
            Some(broken) => Err(state.breach(broken, &grid, table, chosen, job)?.at(at_stated.clone(), "")),
            None => Ok(design),
        }
    }
}

impl State {
    fn dependencies(
        &self,
        name: &ArcStr,
        table: &Schema,
        options: &Options,
        place: &Place,
        job: &Job,
    ) -> Result<Vec<Stated>> {
        let facts = self.database.relation(&self.catalog.readable(name, place)?, 2, job)?;
        let side = |id: Id| {
            let columns = each(&self.dictionary().value(id), word).ok_or_else(|| {
                Error::new(Code::WrongType, "a side is a column, or a list of columns").with_help(STATED)
            })?;
            let position = |name: &ArcStr| match table.position(name, Place::nowhere())? {
                column if options.chosen.contains(&column) => Ok(column),
                _ => Err(Error::new(Code::BadOption, format!("the column `{}` is ignored", Word(name)))
                    .with_help("take it out of `ignore`, or retract the dependency")),
            };
            columns.iter().map(position).collect::<Result<Vec<_>>>()
        };
        let read = |row: &[Id]| {
            job.check()?;
            side(row[0]).and_then(|from| Ok([from, side(row[1])?])).map_err(|error| {
                let message = format!("in `{}`: {}", self.fact_text(name, 2, row), error.message());
                error.with_message(message).at(place.clone(), "")
            })
        };
        facts.sorted(&[], None, self.dictionary(), job)?.chunks(2).map(read).collect()
    }

    /// Shows two rows that break a stated dependency.
    fn breach(
        &self,
        broken: Dependency,
        grid: &Grid,
        table: &Schema,
        chosen: &[usize],
        job: &Job,
    ) -> Result<Error> {
        let [one, other] = grid.counter_example(broken, job)?.unwrap_or_default();
        let names = Vec::from_iter(table.column_names());
        let name = |column: usize| Word(names[chosen[column]]).to_string();
        let value = |row, column| Brief(&self.dictionary().value(grid.value(row, column))).to_string();
        let determinant = Vec::from_iter(broken.determinant.iter().map(name)).join(", ");
        let shared =
            broken.determinant.iter().map(|column| format!("{}: {}, ", name(column), value(one, column)));
        let (shared, column) = (String::from_iter(shared), name(broken.column));
        let [one, other] =
            [one, other].map(|row| format!("({shared}{column}: {})", value(row, broken.column)));
        let message = format!(
            "the rows of `{}` break [{determinant}] → {column}: {one} and {other}",
            Title(&table.name)
        );
        Ok(Error::new(Code::Violation, message).with_help("correct the rows, or retract the dependency"))
    }
}

/// Whether there are rows, and each starts with a whole number of its own. They are sorted.
fn are_numbered(ids: &[Id], arity: usize) -> bool {
    let numbers = ids.iter().step_by(arity).map(|id| id.as_inline());
    !ids.is_empty() && numbers.clone().all(|number| number.is_some()) && numbers.is_sorted_by(|a, b| a < b)
}

fn without_rows(error: Error) -> Error {
    match error.code() {
        Code::CannotLearn => {
            error.with_help("import some rows, or state what holds: `with dependencies: depends`")
        }
        _ => error,
    }
}
