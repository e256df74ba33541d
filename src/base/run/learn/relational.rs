//! `learn NAME from EXAMPLES`

use super::install::Definition;
use crate::base::models::{Learned, Record};
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::relational::{Budget, Ending, Found, Task, WIDEST};
use crate::learn::{Coverage, ModelReport, RuleScore, read_options};
use crate::program::Schema;
use crate::program::plain::Predicate;
use crate::program::plain::name::{self, Title};
use crate::syntax::ast::Learn;
use crate::value::{Value, Word};
use arcstr::ArcStr;
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

pub(super) struct Options {
    background: Option<BTreeSet<ArcStr>>,
    pub budget: Budget,
}

/// The relations that rules may use, and their facts.
pub(super) struct Background {
    schemas: Vec<Schema>,
    pub facts: Vec<Relation>,
}

impl Runner<'_> {
    pub(super) fn learn_relation(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let options = Options::new(&self.settings(&learn.options)?)?;
        let (mut recipe, (source, at_source)) = (self.recipe(learn)?, self.named(&learn.examples)?);
        let (state, model) = (self.work.state.clone(), recipe.parts[0].clone());
        let schema = state.example_schema(&source, &at_source)?;
        let refuse = |message: String, help: &str| {
            Err(Error::new(Code::CannotLearn, message).at(at_source.clone(), "").with_help(help))
        };
        if name::positive(&model) == name::positive(&source) {
            return refuse("a model cannot have the name of its examples".into(), "choose another name");
        }
        let (columns, source) = (schema.column_names().cloned().collect(), Title(&source));
        if self.faults.is_some() {
            self.install(&mut recipe, Definition { columns, ..Definition::default() }, place, job)?;
            return self.work.state.catalog.note_known(&model, schema.arity, place);
        }

        let examples = [
            state.examples(&schema.name, schema.arity, &at_source, job)?,
            state.counter_examples(&schema, &at_source, job)?,
        ];
        let background = state.background(&recipe, &options, place, job)?;
        let task = Task::new(examples.clone(), &background.facts, state.dictionary(), job)?;
        if !task.is_connected() {
            return refuse(
                format!(
                    "no background relation connects to `{source}`: none holds a value that an example does"
                ),
                "state or import facts about the things in the examples, and spell them alike",
            );
        }
        let against = task.against(job)?;
        if against.tuples.is_empty() {
            return refuse(
                format!(
                    "nothing counts against: every tuple of these kinds is in `{source}`, so no rule is better than a guess"
                ),
                &format!(
                    "state some negative examples, as facts of `{}`",
                    Title(&name::opposite(&schema.name))
                ),
            );
        }
        let found = task.learn(options.budget, &format!("learning {}", Title(&model)), job);
        let cut_short = self.accept(&found, &model)?;
        if found.rule_count() == 0 {
            return match found.ending {
                Ending::OutOfTime => refuse(
                    format!("the time ran out before a rule for `{source}` was found"),
                    "raise `seconds`",
                ),
                _ => refuse(
                    format!("no rule tells `{source}` from the rest better than a guess"),
                    "add examples, or background facts that bear on them",
                ),
            };
        }

        let rules = background.sources(&task, &found, &model);
        self.install(&mut recipe, Definition { columns, rules, ..Definition::default() }, place, job)?;
        let report = self.work.state.score_relation(&model, [&examples[0], &against.tuples], job)?;
        let coverage =
            |it: &RuleScore| (ArcStr::from(&it.label), Coverage { rows: it.coverage, right: it.right });
        recipe.coverage = report.rules.iter().map(coverage).collect();
        let summary =
            format!("learned {} {}: {}", Title(&model), recipe.recipe(), count(found.rule_count(), "rule"));
        self.work.state.set_record(&Record::Learned(recipe));
        let closed = examples[1]
            .is_empty()
            .then(|| closed_world(&schema.name, against.tuples.len(), against.are_drawn));
        self.report(ModelReport { summary, notes: closed.into_iter().chain(cut_short).collect(), ..report })
    }

    /// Fails if the search was stopped and its rules are not wanted. Otherwise tells if more effort may help.
    fn accept(&mut self, found: &Found, model: &str) -> Result<Option<String>> {
        Ok(match &found.ending {
            Ending::Settled => None,
            Ending::OutOfWork => {
                Some("these are the best rules within the budget; a higher `effort` searches further".into())
            }
            Ending::OutOfTime => Some("the time ran out, so these are the best rules so far".into()),
            Ending::Stopped(error) => {
                let offer = format!("{} of {} so far", count(found.rule_count(), "rule"), Title(model));
                if error.code() != Code::Cancelled
                    || found.rule_count() == 0
                    || !self.listener.keeps_unfinished(&offer)
                {
                    return Err(error.clone());
                }
                None
            }
        })
    }
}

pub(super) fn closed_world(examples: &str, against: usize, are_drawn: bool) -> String {
    let number =
        if are_drawn { format!("{against} were drawn from them") } else { format!("there are {against}") };
    let denied = name::opposite(examples);
    format!(
        "with no `{}` example, the other tuples of the same kinds count against; {number}",
        Title(&denied)
    )
}

impl Options {
    fn new(given: &[(&str, Value, Place)]) -> Result<Options> {
        let (mut background, mut effort, mut time) = (None, None, None);
        read_options("`learn` without `for`", &["background", "effort", "seconds"], given, |name, value| {
            let amount = || value.as_f64().filter(|&it| it > 0.0).ok_or("a number above 0");
            let names = if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
            match name {
                "effort" => effort = Some(amount()?),
                "seconds" => time = Some(Duration::from_secs_f64(amount()?.min(1e9))),
                _ => {
                    let names: Option<_> = names.iter().map(|name| name.as_str().map(ArcStr::from)).collect();
                    background = Some(names.ok_or("a list of relations, such as `[has_car, short]`")?);
                }
            }
            Ok(())
        })?;
        let effort = effort.unwrap_or(if time.is_some() { f64::INFINITY } else { 1.0 });
        Ok(Options { background, budget: Budget { effort, time } })
    }

    pub fn of(recipe: &Learned) -> Result<Options> {
        let given =
            recipe.options.iter().map(|(name, value)| (name.as_str(), value.clone(), Place::nowhere()));
        Options::new(&Vec::from_iter(given))
    }
}

impl Background {
    pub fn sources(&self, task: &Task, found: &Found, model: &ArcStr) -> Vec<String> {
        task.sources(found, &|table, arguments| {
            let Some(schema) = self.schemas.get(table) else {
                return Predicate::named(model).atom_text(arguments);
            };
            let used = schema.column_names().zip(arguments).filter(|(_, argument)| *argument != "_");
            let named: Vec<_> =
                used.map(|(column, argument)| format!("{}: {argument}", Word(column))).collect();
            let is_clearer = !named.is_empty() && arguments.len() > 3;
            Predicate::named(&schema.name).atom_text(if is_clearer { &named } else { arguments })
        })
    }
}

impl State {
    pub(super) fn example_schema(&self, name: &ArcStr, place: &Place) -> Result<Schema> {
        self.catalog.known(name, place)?;
        let (message, help) = match self.signed_schema(name) {
            Some(schema) if (1..=WIDEST).contains(&schema.arity) => return Ok(schema),
            Some(schema) => (
                format!(
                    "`{}` has {}, but examples have from 1 to {WIDEST}",
                    Title(name),
                    count(schema.arity, "column")
                ),
                "to learn a class from a table, name its column with `for COLUMN`",
            ),
            None => {
                (format!("there are no examples: `{}` is empty", Title(name)), "import or state some first")
            }
        };
        Err(Error::new(Code::CannotLearn, message).at(place.clone(), "").with_help(help))
    }

    pub(super) fn counter_examples(&self, schema: &Schema, place: &Place, job: &Job) -> Result<Relation> {
        let denied = self.signed_schema(&name::opposite(&schema.name));
        denied.map_or_else(|| Ok(Relation::empty(schema.arity)), |denied| self.facts_of(&denied, place, job))
    }

    pub(super) fn background(
        &self,
        recipe: &Learned,
        options: &Options,
        place: &Place,
        job: &Job,
    ) -> Result<Background> {
        let (model, examples) = (&recipe.parts[0], name::both(&recipe.table));
        let mut names = self.catalog.listed();
        if let Some(chosen) = &options.background {
            let barred = self.dependents(vec![model.clone()], &names);
            if let Some(name) = chosen.iter().find(|name| barred.contains(*name) || examples.contains(name)) {
                return Err(Error::new(Code::BadOption, format!("`{}` cannot be background for `{}`", Title(name), Title(model)))
                    .at(place.clone(), "")
                    .with_help("leave out the examples, the model and what depends on the model; recursion is tried anyway"));
            }
            chosen.iter().try_for_each(|name| self.catalog.known(name, place).map(drop))?;
            names = chosen.iter().cloned().collect();
        } else {
            // Another model of the same examples depends on them too, though not through its rules.
            let rivals =
                names.iter().filter(|name| self.learned(name).is_some_and(|it| examples.contains(&it.table)));
            let barred = self.dependents(rivals.chain([model]).chain(&examples).cloned().collect(), &names);
            // What laws deny can be a product of whole columns.
            let is_listable =
                |name: &ArcStr| !name::is_denied(name) || self.catalog.rules_of(name).next().is_none();
            names.retain(|name| {
                !barred.contains(name) && is_listable(name) && self.catalog.readable(name, place).is_ok()
            });
        }
        let mut background = Background { schemas: Vec::new(), facts: Vec::new() };
        for schema in names.iter().filter_map(|name| self.signed_schema(name)).filter(|it| it.arity > 0) {
            let facts = self.facts_of(&schema, place, job).map_err(|error| {
                error.at(
                    place.clone(),
                    format!(
                        "`{}` is background here; `with background:` can leave it out",
                        Title(&schema.name)
                    ),
                )
            })?;
            if !facts.is_empty() {
                background.schemas.push(schema);
                background.facts.push(facts);
            }
        }
        Ok(background)
    }

    /// These relations, and all of `among` that depend on one of them.
    fn dependents(&self, mut pending: Vec<ArcStr>, among: &[ArcStr]) -> BTreeSet<ArcStr> {
        let mut readers: HashMap<&ArcStr, Vec<&ArcStr>> = HashMap::new();
        for name in among {
            let reads = self.catalog.rules_of(name).flat_map(|rule| rule.relations_read());
            reads.for_each(|(read, _)| readers.entry(read).or_default().push(name));
        }
        let mut found = BTreeSet::new();
        while let Some(name) = pending.pop() {
            pending.extend(readers.remove(&name).into_iter().flatten().cloned());
            found.insert(name);
        }
        found
    }
}
