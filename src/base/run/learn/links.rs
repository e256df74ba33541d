//! `learn … using paths`

use super::install::Definition;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::paths::{LONGEST, Model};
use crate::learn::{self, Effort, read_options};
use crate::syntax::ast::Learn;
use crate::value::Word;

impl Runner<'_> {
    pub(super) fn learn_links(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let mut longest = LONGEST;
        read_options("the method `paths`", &["max_length"], &self.settings(&learn.options)?, |_, value| {
            longest =
                learn::count(value).ok().filter(|&it| it <= LONGEST).ok_or("a whole number from 1 to 5")?;
            Ok(())
        })?;
        let (mut recipe, (source, at_source)) = (self.recipe(learn)?, self.named(&learn.examples)?);
        let shape =
            "a graph has a subject, a relation and an object in each fact, as in `triple(ann, parent, bob).`";
        self.work.state.require_arity(&source, 3, shape, &at_source)?;
        let (name, columns) =
            (recipe.parts[0].clone(), ["subject", "relation", "object", "score"].map(Into::into).into());
        if self.faults.is_some() {
            return self
                .install(&mut recipe, Definition { columns, ..Definition::default() }, place, job)
                .map(drop);
        }
        let triples = self.work.state.examples(&source, 3, &at_source, job)?;
        let effort = Effort::new(job, format!("learning {}", Word(&name)));
        let mut model = Model::new(&triples, self.work.state.dictionary(), job)?;
        model.learn(longest, &effort);
        let [paths, constants, traits] = model.sizes();
        if let Err(error) = effort.finish() {
            let offer = format!("{} of {} so far", count(paths + constants, "rule"), Word(&name));
            if error.code() != Code::Cancelled
                || !model.beats_chance()
                || !self.listener.keeps_unfinished(&offer)
            {
                return Err(error);
            }
        }
        if !model.beats_chance() {
            let message = format!("no rule predicts the facts of `{}` better than a guess", Word(&source));
            return Err(Error::new(Code::CannotLearn, message).at(at_source, "").with_help(
                "a path has to join the ends of at least two facts of a relation; add facts that share entities",
            ));
        }
        let sizes = format!(
            "{}, {} with constants, {}",
            count(paths, "path"),
            count(constants, "rule"),
            count(traits, "trait")
        );
        let summary = format!("learned {} {}: {sizes}", Word(&name), recipe.recipe());
        let definition =
            Definition { columns, rules: model.statements(&name, &source), tables: model.tables(&name)? };
        self.install(&mut recipe, definition, place, job)?;
        self.tell(&name, summary, model.highlights()?)
    }
}
