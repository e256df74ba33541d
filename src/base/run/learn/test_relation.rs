//! `test` for rules that define a relation: they are run on examples and counter-examples.

use super::relational::{Options, closed_world};
use crate::base::models::{Learned, parse};
use crate::base::run::Runner;
use crate::base::state::{Owner, State};
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result, Source};
use crate::job::Job;
use crate::learn::relational::{Ending, Task};
use crate::learn::{Coverage, ModelReport, RuleScore};
use crate::program::plain::{Predicate, name::Title};
use crate::syntax;
use crate::syntax::ast::{ExprKind, RelationName, StatementKind};
use crate::value::{Value, Word};
use arcstr::{ArcStr, literal};

/// Relations of a copy of the state that is thrown away.
const TESTED: ArcStr = literal!("the tested examples");
const FOLD: ArcStr = literal!("the model of a fold");

/// The positive examples and the negative ones.
type Signed<'a> = [&'a Relation; 2];

impl Runner<'_> {
    /// Whether `test` is about rules for a relation, learned or written, rather than about a model of a table.
    pub(super) fn tests_relation(&self, model: &ArcStr, has_examples: bool, place: &Place) -> bool {
        let state = &self.work.state;
        let is_written = || {
            has_examples
                && state.catalog.rules_of(model).next().is_some()
                && state.family(model, place).is_err()
        };
        state.learned(model).map_or_else(is_written, |it| it.class.is_empty() && it.method.is_empty())
    }

    pub(super) fn test_relation(
        &mut self,
        (model, at_model): (ArcStr, Place),
        examples: Option<&RelationName>,
        folds: Option<usize>,
        job: &Job,
    ) -> Result<()> {
        let (state, learned) = (self.work.state.clone(), self.work.state.learned(&model));
        let own = || Ok((learned.as_ref().map(|it| it.table.clone()).unwrap_or_default(), at_model.clone()));
        let (source, place) = examples.map_or_else(own, |examples| self.named(examples))?;
        let arity = state.example_schema(&model, &at_model)?.arity;
        state.require_arity(&source, arity, "examples have the columns of the model", &place)?;
        let schema = state.example_schema(&source, &place)?;
        if self.faults.is_some() {
            return Ok(());
        }
        let (mut negative, mut notes) = (state.counter_examples(&schema, &place, job)?, Vec::new());
        let positive = if negative.is_empty() {
            state.examples(&schema.name, schema.arity, &place, job)
        } else {
            state.facts_of(&schema, &place, job)
        }?;
        match learned.as_ref().filter(|it| it.table == source || folds.is_some()) {
            _ if !negative.is_empty() => {}
            Some(learned) => {
                let background = state.background(learned, &Options::of(learned)?, &place, job)?;
                let against =
                    Task::new([positive.clone(), negative], &background.facts, state.dictionary(), job)?
                        .against(job)?;
                notes.push(closed_world(&source, against.tuples.len(), against.are_drawn));
                negative = against.tuples;
            }
            // Other tuples may be true here, such as those that were learned from.
            None => notes.push(format!(
                "`{}` has no `~` example, so nothing tests what the rules give wrongly",
                Title(&source)
            )),
        }
        let (name, source, examples) = (Title(&model), Title(&source), [&positive, &negative]);
        let (summary, report) = match (folds, &learned) {
            (None, _) => (format!("tested {name} on {source}"), state.score_relation(&model, examples, job)?),
            (Some(folds), Some(learned)) => (
                format!("cross-validated the method of {name} on {source}, in {folds} folds"),
                state.cross_validate_relation(learned, examples, folds, &place, job)?,
            ),
            (Some(_), None) => return Err(super::test::not_learned(&model, &at_model)),
        };
        self.report(ModelReport { summary, notes, is_detailed: true, ..report })
    }
}

impl State {
    /// Runs a relation's rules, together and one by one. The state is compiled.
    pub(super) fn score_relation(&self, model: &ArcStr, examples: Signed, job: &Job) -> Result<ModelReport> {
        let (scratch, mut rules) = (self.with_tested(examples, job)?, Vec::new());
        for clause in self.catalog.rules_of(model) {
            let StatementKind::Rule(rule) = parse(clause)? else { continue };
            let head = if let ExprKind::Denied(atom) = rule.head.kind { *atom } else { rule.head };
            let ExprKind::Call { mut arguments, .. } = head.kind else { continue };
            let position =
                |name: &str| self.catalog.schema(model)?.column_names().position(|column| column == name);
            arguments
                .sort_by_key(|argument| argument.column.as_ref().and_then(|column| position(&column.text)));
            let arguments: Vec<_> = arguments.iter().map(|argument| argument.value.to_string()).collect();
            let body = rule.body.map(|body| format!("({body})"));
            let [right, wrong] = scratch.covered(&arguments, body, examples, job)?;
            rules.push(RuleScore::new(
                &clause.label,
                clause.to_string(),
                Coverage { rows: right + wrong, right },
            ));
        }
        Ok(ModelReport { rules, ..compared(model, examples, scratch.covered_by(model, examples, job)?) })
    }

    fn cross_validate_relation(
        &self,
        learned: &Learned,
        examples: Signed,
        folds: usize,
        place: &Place,
        job: &Job,
    ) -> Result<ModelReport> {
        let fewest = examples[0].len().min(examples[1].len());
        if folds > fewest {
            return Err(Error::new(
                Code::BadOption,
                format!("{fewest} examples of one sign are too few for {folds} folds"),
            )
            .at(place.clone(), "")
            .with_help("ask for no more folds than there are examples of each sign"));
        }
        let (options, arity) = (Options::of(learned)?, examples[0].arity());
        let (background, mut covered) = (self.background(learned, &options, place, job)?, [0, 0]);
        let [positive, negative] = examples.map(|facts| facts.sorted(&[], None, self.dictionary(), job));
        let sorted = [positive?, negative?];
        for fold in 0..folds {
            let share = |sign: usize| {
                let rows = sorted[sign].chunks(arity).skip(fold).step_by(folds).flatten().copied().collect();
                Relation::from_rows(arity, vec![rows], job)
            };
            let held_out = [&share(0)?, &share(1)?];
            let rest = [examples[0].minus(held_out[0], job)?, examples[1].minus(held_out[1], job)?];
            let task = Task::new(rest, &background.facts, self.dictionary(), job)?;
            let found = task.learn(options.budget, &format!("testing fold {} of {folds}", fold + 1), job);
            if let Ending::Stopped(error) = found.ending {
                return Err(error);
            }
            let mut scratch = self.clone();
            scratch.catalog.note_known(&FOLD, arity, place)?;
            scratch.add_rules(format!("<fold {}>", fold + 1), &background.sources(&task, &found, &FOLD))?;
            let [right, wrong] = scratch.with_tested(held_out, job)?.covered_by(&FOLD, held_out, job)?;
            covered = [covered[0] + right, covered[1] + wrong];
        }
        Ok(compared(&learned.parts[0], examples, covered))
    }

    fn with_tested(&self, examples: Signed, job: &Job) -> Result<State> {
        let mut scratch = self.clone();
        for facts in examples.into_iter().filter(|facts| !facts.is_empty()) {
            scratch.add_facts(&Owner::Nobody, &TESTED, facts.clone(), &Place::nowhere(), job)?;
        }
        scratch.compile()?;
        Ok(scratch)
    }

    fn covered_by(&self, model: &ArcStr, examples: Signed, job: &Job) -> Result<[usize; 2]> {
        let arguments: Vec<_> = (0..examples[0].arity()).map(|at| format!("V{at}")).collect();
        self.covered(&arguments, Some(Predicate::named(model).atom_text(&arguments)), examples, job)
    }

    /// For how many of the tested examples of each sign a body holds. Only what they need is derived.
    fn covered(
        &self,
        arguments: &[String],
        body: Option<String>,
        examples: Signed,
        job: &Job,
    ) -> Result<[usize; 2]> {
        let atom = format!("{}({})", Word(&TESTED), arguments.join(", "));
        let conditions: Vec<_> = [atom.clone()].into_iter().chain(body).collect();
        let source = Source::new("<tested rule>", format!("insert {atom} where {}.", conditions.join(", ")));
        let mut covered = [0, 0];
        for statement in syntax::parse(&source)? {
            let StatementKind::Insert { atom, condition } = &statement.kind else { continue };
            let pick =
                self.catalog.insertion(atom, condition.as_deref(), &Place::new(&source, statement.span))?;
            let rows = self.database.answer(&pick.rows, &[], job)?;
            let right = rows.len() - rows.minus(examples[0], job)?.len();
            covered = [right, rows.len() - right];
        }
        Ok(covered)
    }
}

/// The classes are `true` and `false`.
fn compared(model: &str, examples: Signed, covered: [usize; 2]) -> ModelReport {
    let classes = [Value::Bool(true), Value::Bool(false)];
    let verdict = |sign: usize, at: usize| (&classes[sign], Some(&classes[usize::from(at >= covered[sign])]));
    ModelReport::new(
        model,
        (0..2).flat_map(|sign| (0..examples[sign].len()).map(move |at| verdict(sign, at))),
    )
}
