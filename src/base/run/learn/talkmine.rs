//! `learn CATEGORY from interest using talkmine`: the dialogue. All that it knows, it asks of `kb/talkmine.kb`.

use super::install::Definition;
use crate::base::outcome::{Reply, count};
use crate::base::run::Runner;
use crate::base::state::Owner;
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result, Source, closest};
use crate::job::Job;
use crate::learn::{flag, read_options};
use crate::syntax::ast::{Learn, Name, StatementKind};
use crate::value::{Brief, Value, Word};
use arcstr::{ArcStr, literal};

const ANSWERS: ArcStr = literal!("interest");
const USES: ArcStr = literal!("used");
/// Only the library defines this.
const OF_THE_LIBRARY: &str = "talkmine_default";
const CHOICES: [&str; 2] = ["yes", "no"];
const USUAL_QUESTIONS: usize = 10;
/// How many keywords and documents the report lists.
const SHOWN: usize = 10;

struct Dialogue<'a, 'r> {
    runner: &'a mut Runner<'r>,
    category: Value,
    place: &'a Place,
}

impl Runner<'_> {
    pub(super) fn learn_category(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let (mut questions, mut adapts) = (USUAL_QUESTIONS, false);
        let given = self.settings(&learn.options)?;
        read_options("the method `talkmine`", &["questions", "adapt"], &given, |name, value| {
            match name {
                "adapt" => adapts = flag(value)?,
                _ => {
                    questions =
                        value.as_i64().and_then(|it| it.try_into().ok()).ok_or("a whole number from 0")?
                }
            }
            Ok(())
        })?;
        let (mut recipe, (from, at_from)) = (self.recipe(learn)?, self.named(&learn.examples)?);
        let name = recipe.parts[0].clone();
        if from != ANSWERS {
            return Err(Error::new(
                Code::CannotLearn,
                "a category is learned from the answers in `interest`",
            )
            .at(at_from, "")
            .with_help("write `from interest`; the documents go in `indexes(Source, Document, Keyword)`"));
        }
        if self.work.state.catalog.schema(OF_THE_LIBRARY).is_none() {
            self.include_library(&Name { text: "talkmine".into(), span: learn.model.name.span }, job)?;
        }
        let category = Value::Text(name.clone());
        let definition = Definition {
            columns: vec!["document".into(), "score".into()],
            rules: vec![format!(
                "{}(Document, Score) :- recommended({category}, Document, Score).",
                Word(&name)
            )],
            ..Definition::default()
        };
        self.install(&mut recipe, definition, place, job)?;
        if self.faults.is_some() {
            return Ok(());
        }
        let mut dialogue = Dialogue { runner: self, category, place };
        dialogue.open()?;
        dialogue.converse(questions)?;
        let taught = if adapts { Some(dialogue.adapt()?) } else { None };
        let (size, notes) = dialogue.findings(taught)?;
        self.tell(&name, format!("learned {} {}: {size}", Word(&name), recipe.recipe()), notes)
    }
}

impl Dialogue<'_, '_> {
    /// Makes sure that there is something to search, and something to start from.
    fn open(&mut self) -> Result<()> {
        if self.rows("talkmine_source(S)")?.is_empty() {
            return Err(Error::new(
                Code::CannotLearn,
                "there is nothing to recommend: no source has documents",
            )
            .with_help("state, import or define `indexes(Source, Document, Keyword)`"));
        }
        for keyword in self.column("interest($category, K, _), not talkmine_knows(_, K)")?.iter().take(SHOWN)
        {
            self.doubt(keyword)?;
        }
        while self
            .rows("interest($category, _K, yes), talkmine_knows(_, _K) or liked($category, _)")?
            .is_empty()
        {
            let Some(Reply::Text(text)) =
                self.runner.listener.ask("Which keyword are you looking for?", &[])?
            else {
                let category = &self.category;
                return Err(Error::new(
                    Code::CannotLearn,
                    format!("{category} has no keyword to start from"),
                )
                .with_help(format!("state one that a source has: `interest({category}, KEYWORD, yes).`")));
            };
            let is_meant = |known: &Value| known.as_str() == Some(&text) || known.to_string() == text;
            let answered = self.column("interest($category, K, _)")?;
            match self.column("talkmine_knows(_, K)")?.into_iter().find(is_meant) {
                Some(keyword) if answered.contains(&keyword) => {
                    self.runner
                        .notify([format!("`interest` already has an answer for {}", Brief(&keyword))])?;
                }
                Some(keyword) => self.answer(keyword, "yes")?,
                None => self.doubt(&text.into())?,
            }
        }
        Ok(())
    }

    fn doubt(&mut self, keyword: &Value) -> Result<()> {
        let (known, text) = (self.column("talkmine_knows(_, K)")?, keyword.as_str().unwrap_or_default());
        let words = || known.iter().filter_map(Value::as_str);
        let meant = closest(text, words()).or_else(|| words().find(|word| word.contains(text)));
        let hint = meant.map(|meant| format!("; did you mean {}?", Brief(&meant.into()))).unwrap_or_default();
        self.runner.notify([format!("no source has the keyword {}{hint}", Brief(keyword))])
    }

    fn converse(&mut self, questions: usize) -> Result<()> {
        for _ in 0..questions {
            let Some(keyword) = self.next_question()? else { break };
            match self.runner.listener.ask(&question(&keyword), &CHOICES.map(String::from))? {
                Some(Reply::Choice(at)) if at < CHOICES.len() => self.answer(keyword, CHOICES[at])?,
                Some(_) => self.answer(keyword, "unsure")?,
                None => break,
            }
        }
        Ok(())
    }

    fn next_question(&self) -> Result<Option<Value>> {
        Ok(self.column("next_question($category, K)")?.pop())
    }

    fn answer(&mut self, keyword: Value, answer: &str) -> Result<()> {
        self.state(&ANSWERS, 3, &[self.category.clone(), keyword, answer.into()])
    }

    /// Stores the category's lesson under the next free number, and says so.
    fn adapt(&mut self) -> Result<String> {
        let last = self.column("Last = max(Use) { used(Use, _, _, _), is_int(Use) }")?.pop();
        let number = last.and_then(|last| last.as_i64()).unwrap_or(0).saturating_add(1);
        let lesson = self.rows(&format!("Use = {number}, lesson($category, S, K, D)"))?;
        self.state(&USES, 4, &lesson.concat())?;
        Ok(format!("the sources have learned from it: `retract used({number}, _, _, _).` undoes that"))
    }

    /// The category's size, and the lines of the report.
    fn findings(&self, taught: Option<String>) -> Result<(String, Vec<String>)> {
        let keywords = self.rows("category($category, K, D) order by D desc, K")?;
        let documents =
            self.rows(&format!("recommended($category, D, S) order by S desc, D limit {SHOWN}"))?;
        let mut notes = Vec::new();
        for (title, rows) in [("keywords:", &keywords), ("documents:", &documents)] {
            notes.extend((!rows.is_empty()).then(|| title.to_string()));
            let line = |row: &Vec<Value>| format!("  {:.2}  {}", fraction(&row[1]), Brief(&row[0]));
            notes.extend(rows.iter().take(SHOWN).map(line));
        }
        for row in self.rows("category_uncertainty($category, F, N, C)")? {
            let [fuzziness, nonspecificity, conflict] = [0, 1, 2].map(|at| fraction(&row[at]));
            notes.push(format!(
                "fuzziness {fuzziness:.2}, nonspecificity {nonspecificity:.2}, conflict {conflict:.2}"
            ));
        }
        notes.extend(taught);
        notes.push(match self.next_question()? {
            Some(keyword) => format!(
                "next question: {} Answer with `interest({}, {keyword}, yes).`, or with `no`",
                question(&keyword),
                self.category
            ),
            None => "no question is left".into(),
        });
        Ok((count(keywords.len(), "keyword"), notes))
    }

    /// The answers to a query. It is a job of its own, so that no time limit counts the user's thinking.
    fn rows(&self, body: &str) -> Result<Vec<Vec<Value>>> {
        let source = Source::new(
            "<talkmine>",
            format!("?- {}.", body.replace("$category", &self.category.to_string())),
        );
        let (state, job) = (&self.runner.work.state, self.runner.context.job());
        let mut rows = Vec::new();
        for statement in crate::syntax::parse(&source)? {
            let StatementKind::Query(query) = &statement.kind else { continue };
            let query = state.catalog.query(query, &Place::new(&source, statement.span), &|_| None)?;
            let found = self.runner.evaluate(&state.database, &query, self.place, &job)?;
            let ids = found.sorted(&query.order, query.limit, state.dictionary(), &job)?;
            let values =
                |row: &[_]| row.iter().map(|&id| state.dictionary().value(id).into_owned()).collect();
            rows.extend(ids.chunks(found.arity().max(1)).map(values));
        }
        Ok(rows)
    }

    fn column(&self, body: &str) -> Result<Vec<Value>> {
        Ok(self.rows(body)?.concat())
    }

    fn state(&mut self, relation: &ArcStr, arity: usize, cells: &[Value]) -> Result<()> {
        let (job, state) = (self.runner.context.job(), &mut self.runner.work.state);
        let ids = cells.iter().map(|cell| state.dictionary().intern(cell)).collect();
        state.add_facts(
            &Owner::Nobody,
            relation,
            Relation::from_rows(arity, vec![ids], &job)?,
            self.place,
            &job,
        )?;
        self.runner.compile()
    }
}

fn question(keyword: &Value) -> String {
    format!("Are you interested in {}?", Brief(keyword))
}

fn fraction(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}
