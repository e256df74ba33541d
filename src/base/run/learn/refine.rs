//! `learn … using kbann` and `either`

use super::install::Definition;
use super::table::compared;
use super::theory::Relations;
use crate::base::models::Learned;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::refine::{Problem, Refiner};
use crate::learn::theory::read::Draft;
use crate::learn::theory::source::Wording;
use crate::learn::theory::written::Subject;
use crate::learn::{self, Effort, Method, ModelReport, Options, Sheet, Table, each, read_options, word};
use crate::program::Schema;
use crate::syntax::ast::Learn;
use crate::value::{Brief, Value, Word};
use arcstr::ArcStr;

const OPTIONS: [&str; 3] = ["theory", "class", "background"];

/// Checked options.
struct Plan {
    theory: ArcStr,
    /// Relations that repairs may use, although the theory does not.
    background: Vec<ArcStr>,
    options: Options,
}

impl Plan {
    fn new(method: &str, given: &[(&str, Value, Place)], place: &Place) -> Result<Plan> {
        let (mut theory, mut background, mut options) = (None, Vec::new(), Options::of(Method::List));
        read_options(
            &format!("the method `{method}`"),
            &[OPTIONS, Options::COLUMNS].concat(),
            given,
            |name, value| {
                match name {
                    "theory" => {
                        theory = Some(word(value).ok_or("the name of the relation that gives the class")?)
                    }
                    "background" => {
                        background = each(value, word).ok_or("a list of relations, such as `[stable]`")?
                    }
                    _ => options.set(name, value)?,
                }
                Ok(())
            },
        )?;
        let theory = theory.ok_or_else(|| {
            Error::new(Code::BadOption, format!("the method `{method}` needs a theory to refine"))
                .at(place.clone(), "")
                .with_help("name the relation that gives the class, as in `with theory: cup`")
        })?;
        Ok(Plan { theory, background, options })
    }

    fn of(recipe: &Learned, place: &Place) -> Result<Plan> {
        let given = recipe.options.iter().map(|(name, value)| (name.as_str(), value.clone(), place.clone()));
        Plan::new(&recipe.method, &Vec::from_iter(given), place)
    }

    /// What a theory of one column says of the rows that it holds of.
    fn class(&self, table: &Table, column: &str, place: &Place) -> Result<Value> {
        let usual = [Value::Text(self.theory.clone()), true.into(), "yes".into(), 1u32.into()];
        if let Some(class) = &self.options.class {
            return table.class_named(class).map(|_| class.clone()).map_err(|error| error.or_at(place, ""));
        }
        usual.into_iter().find(|class| table.classes.contains(class)).ok_or_else(|| {
            let message =
                format!("it is not clear which `{}` `{}` stands for", Word(column), Word(&self.theory));
            let help = format!("say which, as in `class: {}`", Brief(&table.classes[0]));
            Error::new(Code::BadOption, message).at(place.clone(), "").with_help(help)
        })
    }
}

impl Runner<'_> {
    pub(super) fn refine(&mut self, learn: &Learn, refiner: Refiner, place: &Place, job: &Job) -> Result<()> {
        let (mut recipe, schema) = self.classification(learn, place)?;
        let plan = Plan::new(&recipe.method, &self.settings(&learn.options)?, place)?;
        if self.faults.is_none() {
            return self.refine_by(recipe, refiner, place, job);
        }
        // A model that is yet to be learned has no rules to look at.
        if self.work.state.learned(&plan.theory).is_none() {
            self.work.state.draft(&plan, &recipe, place)?;
        }
        self.install_on(&schema, &mut recipe, Definition::default(), place, job)
    }

    pub(super) fn refine_by(
        &mut self,
        mut recipe: Learned,
        refiner: Refiner,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let (state, model) = (self.work.state.clone(), recipe.parts[0].clone());
        let schema = state.table(&recipe.table, place)?;
        let sheet = state.sheet(&schema, place, job)?;
        let (problem, table, notices) = state.problem(&recipe, &sheet, place, job)?;
        self.notify(notices)?;
        let effort = Effort::new(job, format!("learning {}", Word(&model)));
        let refined = problem.refine(refiner, Vec::from_iter(0..table.len()), &effort);

        let (subject, heads) = (Subject { table: &recipe.table, key: sheet.name_of(0) }, problem.heads());
        let wording = Wording { subject, features: &problem.features.known, heads: &heads, prefix: "" };
        let diff = problem.diff(&refined, &wording);
        let rules = Wording { prefix: &format!("{model}_"), ..wording }.statements(
            &model,
            &refined,
            &problem.classes,
        );
        self.finish_or_keep(effort, &model, (!diff.is_empty()).then(|| count(diff.len(), "change")))?;
        self.install_on(&schema, &mut recipe, Definition { rules, ..Definition::default() }, place, job)?;

        let summary = recipe.summary(changes(&diff));
        let before =
            format!("the theory was right on {} of {}", problem.right_before(), count(table.len(), "row"));
        let notes = diff.into_iter().flatten().flatten().chain([before]).collect();
        // The diff stands for the rules, which `test` and `show` list.
        let report = self.assess(recipe, None, &sheet, place, job)?;
        self.report(ModelReport { summary, notes, rules: Vec::new(), ..report })
    }
}

fn changes(diff: &[[Option<String>; 2]]) -> String {
    let told = |(verb, shape): (&str, [bool; 2])| {
        let rules = diff.iter().filter(|lines| lines.each_ref().map(Option::is_some) == shape).count();
        (rules > 0).then(|| format!("{verb} {}", count(rules, "rule")))
    };
    let kinds = [("changed", [true, true]), ("added", [false, true]), ("removed", [true, false])];
    let told: Vec<_> = kinds.into_iter().filter_map(told).collect();
    if told.is_empty() { "changed no rule".into() } else { told.join(", ") }
}

impl State {
    /// The theory's concepts, and the position of the first that gives a class.
    fn draft(&self, plan: &Plan, recipe: &Learned, place: &Place) -> Result<(Draft, usize)> {
        let refusal = |problem: &str, help: &str| {
            let message = format!("`{}` {problem}", Word(&plan.theory));
            Err(Error::new(Code::CannotLearn, message).at(place.clone(), "").with_help(help))
        };
        self.catalog.known(&plan.theory, place)?;
        if plan.theory == recipe.parts[0] {
            return refusal("would be replaced by its own refinement", "learn under another name");
        }
        // The theory may be written over another table, whose columns this one has.
        let own = self.table(&recipe.table, place)?;
        let (mut reached, mut relations) =
            (indexmap::IndexSet::from([plan.theory.clone()]), Relations::new());
        for at in 0.. {
            let Some(name) = reached.get_index(at).cloned() else { break };
            reached.extend(
                self.catalog.rules_of(&name).flat_map(|it| it.relations_read()).map(|it| it.0.clone()),
            );
        }
        let shared = |it: &Schema| {
            it.column_names().skip(1).filter(|name| own.column_names().any(|own| own == *name)).count()
        };
        let tables =
            reached.iter().skip(1).filter_map(|name| self.catalog.schema(name)).filter(|it| shared(it) > 0);
        let table =
            tables.min_by_key(|it| (it.name != own.name, std::cmp::Reverse(shared(it)))).unwrap_or(&own);
        for name in plan.background.iter().chain([&plan.theory]) {
            self.catalog.known(name, place)?;
            self.gather(name, table, &mut Vec::new(), &mut relations)?;
        }
        let arity = self.catalog.schema(&plan.theory).map_or(0, |schema| schema.arity);
        if !relations.contains_key(&plan.theory) || !(1..=2).contains(&arity) {
            let help =
                "a theory has rules for the rows of one class, `cup(Row)`, or for any, `kind(Row, cup)`";
            return refusal("has no rules that give rows a class", help);
        } else if relations.last().is_some_and(|(name, _)| *name != plan.theory) {
            return refusal(
                "is read by its own background",
                "leave what rests on the theory out of `background`",
            );
        }
        let key = table.column_names().next().map_or("", ArcStr::as_str);
        Draft::read(&relations, Subject { table: &table.name, key }, &recipe.class)
    }

    /// With the table that was read, and its notices.
    fn problem(
        &self,
        recipe: &Learned,
        sheet: &Sheet,
        place: &Place,
        job: &Job,
    ) -> Result<(Problem, Table, Vec<String>)> {
        let plan = Plan::of(recipe, place)?;
        let (Draft { features, concepts }, first) = self.draft(&plan, recipe, place)?;
        let reading = self.read(sheet, &recipe.class, &plan.options, place, job)?;
        let class = match concepts.last().is_some_and(|top| top.head.constants.is_empty()) {
            true => plan.class(&reading.table, &recipe.class, place)?,
            false => Value::Null,
        };
        let features = self.features(features, sheet, &reading, place, job)?;
        let problem = Problem::new(concepts, first, &class, features, &reading.table, job)?;
        Ok((problem, reading.table, reading.notices))
    }

    pub(super) fn cross_refine(
        &self,
        recipe: &Learned,
        refiner: Refiner,
        sheet: &Sheet,
        folds: usize,
        place: &Place,
        job: &Job,
    ) -> Result<ModelReport> {
        let (problem, mut table, _) = self.problem(recipe, sheet, place, job)?;
        let verdicts = learn::by_folds(&table, folds, job, |training, held_out, effort| {
            let refined = problem.refine(refiner, training.to_vec(), effort);
            Ok(problem.verdicts(&refined, held_out).into_iter().map(Some).collect())
        })?;
        table.classes = problem.classes;
        Ok(compared(&recipe.parts[0], &table, &verdicts))
    }
}
