//! `learn … using version_space`, `near_misses` and `explanation`

use super::install::Definition;
use crate::base::models::parse;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::engine::proof::Fact;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::classic::{arch, lemma::Generaliser, version_space::VersionSpace};
use crate::learn::{Sheet, Taxonomy, each, read_options, word};
use crate::program::plain::name::opposite;
use crate::syntax::ast::{Learn, StatementKind};
use crate::value::{Brief, Value, Word};
use arcstr::ArcStr;
use indexmap::IndexSet;

/// Each costs a proof.
const MOST_EXPLAINED: usize = 1_000;

#[derive(Default)]
struct Options {
    class: Option<Value>,
    taxonomy: Option<ArcStr>,
    parts: Option<ArcStr>,
    ignore: Vec<ArcStr>,
    background: Option<Vec<ArcStr>>,
    operational: Vec<ArcStr>,
}

impl Runner<'_> {
    fn classic_options(&self, learn: &Learn, names: &[&str]) -> Result<Options> {
        const RELATIONS: &str = "a list of relations, such as `[on, touch]`";
        let method = format!("the method `{}`", learn.method.as_ref().map_or("", |name| &name.text));
        let mut options = Options::default();
        read_options(&method, names, &self.settings(&learn.options)?, |name, value| {
            match name {
                "class" => options.class = Some(value.clone()),
                "taxonomy" => {
                    options.taxonomy = Some(word(value).ok_or("a relation of children and parents")?)
                }
                "parts" => options.parts = Some(word(value).ok_or("a relation of wholes and parts")?),
                "ignore" => {
                    options.ignore = each(value, word).ok_or("a list of columns, such as `[name, phone]`")?
                }
                "background" => options.background = Some(each(value, word).ok_or(RELATIONS)?),
                _ => options.operational = each(value, word).ok_or(RELATIONS)?,
            }
            Ok(())
        })?;
        Ok(options)
    }

    pub(super) fn learn_version_space(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let class = Self::class_of(learn, place)?;
        let (options, mut recipe) =
            (self.classic_options(learn, &["class", "taxonomy", "ignore"])?, self.recipe(learn)?);
        let (state, model) = (self.work.state.clone(), recipe.parts[0].clone());
        let (schema, class_at) = self.labelled_table(learn, class)?;
        let ignored = options
            .ignore
            .iter()
            .map(|name| schema.position(name, place.clone()))
            .collect::<Result<Vec<_>>>()?;
        let columns = schema.column_names().take(1).chain([&class.text]).cloned().collect();
        if self.faults.is_some() {
            return self
                .install(&mut recipe, Definition { columns, ..Definition::default() }, place, job)
                .map(drop);
        }
        let (sheet, taxonomy) =
            (state.sheet(&schema, place, job)?, state.taxonomy_or_none(&options, place, job)?);
        let mut rows = sheet.labelled(class_at)?;
        let (concept, other) = two_classes(&sheet, class_at, &rows, options.class)?;
        let is_example = |row: usize| *sheet.value(row, class_at) == concept;
        let first = rows.remove(rows.iter().position(|&row| is_example(row)).unwrap_or_default());
        let described: Vec<usize> =
            (1..schema.arity).filter(|at| *at != class_at && !ignored.contains(at)).collect();
        let mut space = VersionSpace::new(&sheet, &described, &taxonomy, first);
        let line = |row: usize, space: &VersionSpace| {
            format!("row {}, {}: {space}", Brief(&sheet.value(row, 0)), Brief(&sheet.value(row, class_at)))
        };
        let (mut history, mut last) = (vec![line(first, &space)], first);
        for row in rows {
            job.check()?;
            if space.take(row, is_example(row), job)? {
                history.push(line(row, &space));
                last = row;
            }
        }
        let ending = match space.has_converged() {
            true => {
                format!("the boundaries meet at row {}, in one description", Brief(&sheet.value(last, 0)))
            }
            false => "the boundaries have not met, so rows between them get no class".into(),
        };
        let summary = format!("learned {} {}: {ending}", Word(&model), recipe.recipe());
        let rules = space.statements(&model, (&concept, other.as_ref()), options.taxonomy.as_deref());
        self.install(&mut recipe, Definition { columns, rules, ..Definition::default() }, place, job)?;
        self.tell(&model, summary, history)
    }

    pub(super) fn learn_from_near_misses(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let (options, mut recipe) =
            (self.classic_options(learn, &["parts", "taxonomy", "background"])?, self.recipe(learn)?);
        let (state, model) = (self.work.state.clone(), recipe.parts[0].clone());
        let (examples, at_examples) = self.named(&learn.examples)?;
        state.require_arity(
            &examples,
            1,
            "each example is one thing, as in `example(gate).`",
            &at_examples,
        )?;
        let part = options.parts.clone().unwrap_or("part".into());
        state.require_arity(
            &part,
            2,
            "it pairs each whole with its parts, as in `part(gate, post).`",
            place,
        )?;
        let columns = vec!["whole".into()];
        if self.faults.is_some() {
            return self
                .install(&mut recipe, Definition { columns, ..Definition::default() }, place, job)
                .map(drop);
        }
        state.examples(&examples, 1, &at_examples, job)?;
        let (against, own) =
            (opposite(&examples), state.learned(&model).map(|old| old.parts).unwrap_or_default());
        let is_background = |name: &ArcStr| {
            ![&examples, &against].contains(&name)
                && Some(name) != options.taxonomy.as_ref()
                && !own.contains(name)
                && state.stated(name).is_some()
        };
        let stated =
            || state.catalog.relations().iter().map(|it| it.name.clone()).filter(is_background).collect();
        let names = options.background.clone().unwrap_or_else(stated);
        let facts = |name: &ArcStr| Ok((name.clone(), state.rows_of(name, place, job)?));
        let background = names.iter().filter(|name| **name != part).map(facts).collect::<Result<Vec<_>>>()?;
        let parts = facts(&part)?;
        let scenes = |name| arch::scenes(state.rows_of(name, place, job)?.concat(), &parts, &background, job);
        let (examples, misses) = (scenes(&examples)?, scenes(&against)?);
        if examples.iter().all(|scene| scene.links.len() == scene.parts) {
            return Err(Error::new(
                Code::CannotLearn,
                "no fact of the background is about an example or its parts",
            )
            .with_help(
                "describe the parts, as with `on(beam, post).`, or name derived relations in `background`",
            ));
        }
        let taxonomy = state.taxonomy_or_none(&options, place, job)?;
        let learner = arch::Learner::learn(&examples, &misses, &taxonomy, job)?;
        let seen =
            format!("{} and {}", count(examples.len(), "example"), count(misses.len(), "counter-example"));
        let summary = format!("learned {} {}: {seen}", Word(&model), recipe.recipe());
        let rules = learner.statements(&model, options.taxonomy.as_deref());
        let clauses =
            self.install(&mut recipe, Definition { columns, rules, ..Definition::default() }, place, job)?;
        self.tell(
            &model,
            summary,
            learner.history.into_iter().chain(clauses.first().map(ToString::to_string)).collect(),
        )
    }

    pub(super) fn learn_by_explanation(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let (options, state) = (self.classic_options(learn, &["operational"])?, self.work.state.clone());
        let ((goal, at_goal), (examples, at_examples)) =
            (self.named(&learn.model)?, self.named(&learn.examples)?);
        options.operational.iter().try_for_each(|name| state.catalog.known(name, place).map(drop))?;
        let Some(arity) = state
            .catalog
            .schema(&goal)
            .filter(|_| state.catalog.rules_of(&goal).next().is_some())
            .map(|it| it.arity)
        else {
            return Err(Error::new(
                Code::CannotLearn,
                format!("`{}` has no rules to explain the examples by", Word(&goal)),
            )
            .at(at_goal, "")
            .with_help("this method shortens rules that exist; leave out `using` to learn new ones"));
        };
        state.require_arity(
            &examples,
            arity,
            &format!("each is a fact of `{}`", Word(&goal)),
            &at_examples,
        )?;
        if self.faults.is_some() {
            return Ok(());
        }
        let facts = state.examples(&examples, arity, &at_examples, job)?;
        if facts.len() > MOST_EXPLAINED {
            return Err(Error::new(
                Code::CannotLearn,
                format!("there are more than {MOST_EXPLAINED} examples to explain"),
            )
            .at(at_examples, count(facts.len(), "fact"))
            .with_help("one example is enough for each kind of proof"));
        }
        let predicate = state.catalog.readable(&goal, &at_goal)?;
        let written = |label: &ArcStr| match parse(state.catalog.clause(label)?) {
            Ok(StatementKind::Rule(rule)) => Some(*rule),
            _ => None,
        };
        let generaliser = Generaliser {
            database: &state.database,
            written: &written,
            operational: &options.operational,
            job,
        };
        let (sorted, mut rules) = (facts.sorted(&[], None, state.dictionary(), job)?, IndexSet::new());
        for row in sorted.chunks(arity.max(1)).map(|row| &row[..arity]) {
            let refusal = |problem: &str, help: &str| {
                let fact = state.fact_text(&goal, arity, row);
                Error::new(Code::CannotLearn, format!("`{fact}` {problem}"))
                    .at(at_examples.clone(), "")
                    .with_help(help.replace("FACT", &fact))
            };
            let fact = Fact { predicate: predicate.clone(), row: row.into() };
            if !generaliser.holds(&fact)? {
                return Err(refusal(
                    "does not follow from the rules",
                    "to see what is missing, ask `why not FACT.`",
                ));
            }
            let rule = generaliser.rule_for(&fact)?.ok_or_else(|| {
                refusal(
                    "rests on no plain rule",
                    "stated facts, laws, `else` and aggregates in heads cannot be unfolded: see `why FACT.`",
                )
            })?;
            rules.insert(StatementKind::Rule(Box::new(rule)).to_string());
        }
        let clauses = self.work.state.add_rules(format!("<explained {goal}>"), &Vec::from_iter(rules))?;
        self.compile()?;
        let new = clauses.iter().filter(|clause| state.catalog.clause(&clause.label).is_none()).count();
        let summary = format!(
            "explained {} of {}: {}",
            count(facts.len(), "example"),
            Word(&goal),
            count(new, "new rule")
        );
        self.tell(&goal, summary, clauses.iter().map(ToString::to_string).collect())
    }
}

impl State {
    fn taxonomy_or_none(&self, options: &Options, place: &Place, job: &Job) -> Result<Taxonomy> {
        options.taxonomy.as_ref().map_or(Ok(Taxonomy::default()), |name| self.taxonomy(name, place, job))
    }

    /// All facts of a relation, in order.
    pub(super) fn rows_of(&self, name: &ArcStr, place: &Place, job: &Job) -> Result<Vec<Vec<Value>>> {
        self.catalog.known(name, place)?;
        let Some(schema) = self.catalog.schema(name).filter(|schema| schema.arity > 0) else {
            return Ok(Vec::new());
        };
        let ids = self.database.relation(&self.catalog.readable(name, place)?, schema.arity, job)?.sorted(
            &[],
            None,
            self.dictionary(),
            job,
        )?;
        Ok(ids
            .chunks(schema.arity)
            .map(|row| row.iter().map(|&id| self.dictionary().value(id).into_owned()).collect())
            .collect())
    }
}

/// The class that is to be described, and the other one if any row has it.
fn two_classes(
    sheet: &Sheet,
    column: usize,
    rows: &[usize],
    given: Option<Value>,
) -> Result<(Value, Option<Value>)> {
    let mut classes: IndexSet<Value> =
        rows.iter().map(|&row| sheet.value(row, column).into_owned()).collect();
    let name = Word(sheet.name_of(column));
    let refusal = |message: String, help: &str| Err(Error::new(Code::CannotLearn, message).with_help(help));
    if classes.len() > 2 {
        return refusal(
            format!("`{name}` has {} classes, but a version space takes two", classes.len()),
            "derive a table that has `yes` for one class and `no` for the rest",
        );
    }
    let usual = || {
        classes
            .iter()
            .find(|it| classes.len() == 1 || [Value::from(true), "yes".into(), 1u32.into()].contains(*it))
            .cloned()
    };
    let Some(concept) = given.or_else(usual) else {
        return refusal(
            format!("it is not clear which class of `{name}` to describe"),
            &format!("add `with class: {}`", Brief(&classes[0])),
        );
    };
    if !classes.shift_remove(&concept) {
        return refusal(
            format!("there are no examples: no row has the `{name}` {}", Brief(&concept)),
            "check the `class`",
        );
    }
    Ok((concept, classes.pop()))
}
