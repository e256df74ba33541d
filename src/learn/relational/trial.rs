//! Runs rules on numbered examples, from the same source that would be stored.

use super::background::Background;
use super::rule::Rule;
use super::sample::Set;
use super::source::rule_source;
use crate::engine::{Database, Relation};
use crate::error::{Place, Result, Source, Span};
use crate::job::Job;
use crate::program::{Catalog, plain::Predicate};
use crate::syntax::{self, ast::StatementKind};
use std::sync::Arc;

pub struct Trial<'a> {
    background: &'a Background,
    catalog: Catalog,
    given: &'a Relation,
}

impl<'a> Trial<'a> {
    /// `given` is what the rules are asked about.
    pub fn new(background: &'a Background, given: &'a Relation) -> Result<Self> {
        let mut trial = Trial { background, catalog: Catalog::default(), given };
        let place = Place::new(&Source::new("trial", ""), Span::default());
        for (name, facts) in trial.relations() {
            trial.catalog.note_stated(&name.into(), facts.arity(), &place)?;
        }
        Ok(trial)
    }

    /// The numbers of the given examples that the rules hold of.
    pub fn run(&self, rules: &[Rule], job: &Job) -> Result<Set> {
        let (vars, model) = (self.variables("_V"), self.background.model());
        let found = self.ask(rules, &format!("?- given(N, {vars}), t{model}({vars})."), job)?;
        let (mut numbers, mut rows) = (Set::with_capacity(self.given.len()), found.rows());
        while let Some(row) = rows.next_row() {
            numbers.extend(row[0].as_inline().map(|number| number as usize));
        }
        Ok(numbers)
    }

    /// All that the rules give for the given values of their first argument.
    pub fn conclusions(&self, rules: &[Rule], job: &Job) -> Result<Relation> {
        let (vars, model) = (self.variables("V"), self.background.model());
        self.ask(rules, &format!("?- given(V0), t{model}({vars})."), job)
    }

    fn variables(&self, prefix: &str) -> String {
        (0..self.background.head().len()).map(|at| format!("{prefix}{at}")).collect::<Vec<_>>().join(", ")
    }

    fn relations(&self) -> impl Iterator<Item = (String, &'a Relation)> + use<'a> {
        let tables = self.background.tables[..self.background.model()].iter().enumerate();
        tables.map(|(at, table)| (format!("t{at}"), &table.facts)).chain([("given".into(), self.given)])
    }

    fn ask(&self, rules: &[Rule], query: &str, job: &Job) -> Result<Relation> {
        let mut answer = Relation::empty(1);
        if rules.iter().all(Rule::is_recursive) {
            return Ok(answer);
        }
        let atom = |table: usize, arguments: &[String]| format!("t{table}({})", arguments.join(", "));
        let text: String =
            rules.iter().map(|rule| rule_source(rule, self.background, &atom) + "\n").collect();
        let (source, mut catalog) = (Source::new("trial", text + query), self.catalog.clone());
        let mut database = Database::new(Arc::clone(&self.background.dictionary));
        self.relations().for_each(|(name, facts)| database.set_stated(Predicate::named(name), facts.clone()));
        for statement in syntax::parse(&source)? {
            let place = Place::new(&source, statement.span);
            match &statement.kind {
                StatementKind::Rule(rule) => _ = catalog.add_rule(rule, &place)?,
                StatementKind::Query(query) => {
                    database.set_program(catalog.compile()?.clone());
                    answer = database.answer(&catalog.query(query, &place, &|_| None)?, &[], job)?;
                }
                _ => {}
            }
        }
        Ok(answer)
    }
}
