//! `truth` and `abduce`.

use super::Runner;
use crate::base::outcome::{Answers, Outcome};
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::program::plain::Title;
use crate::program::{Pick, Proposition, relation_name};
use crate::reason::{Abduction, Approximation, Proof, Region};
use crate::syntax::ast::{Argument, Expr, ExprKind, Operator, RelationName};
use crate::value::{Comparison, List, Value};
use arcstr::ArcStr;
use std::sync::Arc;

impl Runner<'_> {
    pub(super) fn truth(&mut self, formula: &Expr, place: &Place, job: &Job) -> Result<()> {
        let proposition = self.proposition(formula, false, place)?;
        if self.faults.is_some() {
            return Ok(());
        }
        let value = self.work.state.knowledge(job).truth(&proposition)?;
        self.give(Outcome::Answers(self.row(["truth"], [word(value)])))
    }

    /// Besides a formula, it takes a comparison of two, or `accuracy(F)`.
    pub(super) fn truth_over(
        &mut self,
        formula: &Expr,
        cut: &RelationName,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let catalog = &self.work.state.catalog;
        let answers = match &formula.kind {
            ExprKind::Infix(Operator::Compare(comparison), left, right)
                if catalog.is_formula(left) || catalog.is_formula(right) =>
            {
                let order = self
                    .approximate(left, cut, place, job)?
                    .compare(&self.approximate(right, cut, place, job)?);
                let holds =
                    order.map_or(*comparison == Comparison::NotEqual, |order| comparison.accepts(order));
                self.row(["truth"], [word(Some(holds))])
            }
            ExprKind::Call { name, arguments }
                if let [Argument { column: None, value }] = &arguments[..]
                    && name.text == "accuracy"
                    && catalog.is_formula(value) =>
            {
                let accuracy = self.approximate(value, cut, place, job)?.accuracy();
                self.row(["accuracy"], [Value::try_from(accuracy).unwrap_or(Value::Null)])
            }
            _ => {
                let cells = self.approximate(formula, cut, place, job)?;
                let names = |region| list(cells.from(region).map(|cell| cell.name.clone()).collect());
                let row = [cells.word().into(), names(Region::Core)?, names(Region::Boundary)?];
                self.row(["truth", "core", "envelope"], row).showing(cells)
            }
        };
        self.give(Outcome::Answers(answers))
    }

    /// `None` unless the cases show the formula to be true.
    pub(super) fn why_true(&mut self, formula: &Expr, place: &Place, job: &Job) -> Result<Option<Proof>> {
        let proposition = self.proposition(formula, false, place)?;
        let knowledge = self.work.state.knowledge(job);
        let is_true = self.faults.is_none() && knowledge.truth(&proposition)? == Some(true);
        is_true.then(|| knowledge.why_true(&proposition, formula.to_string())).transpose()
    }

    pub(super) fn abduce(
        &mut self,
        goal: &Expr,
        from: &[RelationName],
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        self.compile()?;
        let mut scratch = self.work.state.clone();
        let (goal, symptoms) = scratch.catalog.add_goal(goal, place, &self.parameter())?;
        symptoms.iter().try_for_each(|symptom| self.set_aside(symptom, &mut scratch, place, job))?;
        let causes: Vec<ArcStr> = from.iter().map(relation_name).collect();
        for (cause, written) in causes.iter().zip(from) {
            let place = Place::new(self.source(), written.name.span);
            if let Some(arity) = scratch.catalog.known(cause, &place)? {
                scratch.catalog.note_stated(cause, arity, &place)?;
            }
        }
        if self.faults.is_some() {
            return Ok(());
        }
        scratch.compile()?;
        let sets = Abduction { knowledge: scratch.knowledge(job), goal, causes }.explanations()?;
        let set = |facts: Vec<String>| {
            Ok(scratch.dictionary().intern(&list(facts.into_iter().map(Value::from).collect())?))
        };
        let ids = sets.into_iter().map(set).collect::<Result<_>>()?;
        self.give(Outcome::Answers(Answers::new(vec!["facts".into()], ids, Arc::clone(scratch.dictionary()))))
    }

    fn set_aside(&self, atom: &Expr, state: &mut State, place: &Place, job: &Job) -> Result<()> {
        let Pick { relation, rows } = state.catalog.retraction(atom, None, place)?;
        let Some(stated) = state.stated(&relation).cloned() else { return Ok(()) };
        state.database.set_stated(Pick::candidates(&relation), stated);
        let rows = self.evaluate(&state.database, &rows, place, job)?;
        state.remove_facts(&relation, &rows, job)
    }

    fn proposition(&mut self, formula: &Expr, is_over_cut: bool, place: &Place) -> Result<Proposition> {
        self.compile()?;
        self.work.state.require_counter_examples()?;
        self.work.state.catalog.proposition(formula, is_over_cut, place, &self.parameter())
    }

    fn approximate(
        &mut self,
        formula: &Expr,
        cut: &RelationName,
        place: &Place,
        job: &Job,
    ) -> Result<Approximation> {
        let proposition = self.proposition(formula, true, place)?;
        let (name, place, state) =
            (relation_name(cut), Place::new(self.source(), cut.name.span), &self.work.state);
        let cut = state.catalog.readable(&name, &place)?;
        if let Some(arity) = state.catalog.known(&name, &place)?.filter(|&arity| arity != 2) {
            return Err(Error::new(
                Code::BadRough,
                format!("a cut has two columns, but `{}` has {arity}", Title(&name)),
            )
            .at(place, "not a cut")
            .with_help("define one that gives each object its cell: `cut(Object, Cell) :- ….`"));
        }
        match self.faults {
            Some(_) => Ok(Approximation(Vec::new())),
            None => state.knowledge(job).approximate(&proposition, &cut),
        }
    }

    fn row<const N: usize>(&self, columns: [&str; N], values: [Value; N]) -> Answers {
        let dictionary = self.work.state.dictionary();
        Answers::new(
            columns.map(ArcStr::from).into(),
            values.map(|it| dictionary.intern(&it)).into(),
            Arc::clone(dictionary),
        )
    }
}

fn word(value: Option<bool>) -> Value {
    value.map_or("unknown".into(), |value| value.to_string().into())
}

fn list(items: Vec<Value>) -> Result<Value> {
    List::new(items).map(Value::List).map_err(|fault| Error::new(Code::Fault, fault.to_string()))
}
