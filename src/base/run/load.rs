//! Sources: running, reloading and dropping files, libraries and named text.

use super::Runner;
use super::entry::{Entry, Text};
use crate::base::durable::Numbered;
use crate::base::outcome::{Change, Outcome};
use crate::base::state::{Item, Owner, Released};
use crate::error::{Code, Error, Place, Result, Source, closest};
use crate::files::is_data_file;
use crate::job::Job;
use crate::syntax::{self, ast::Expr, ast::Name};
use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

pub const LIBRARIES: [(&str, &str); 7] = [
    ("expansion", include_str!("../../../kb/expansion.kb")),
    // The calculus comes into force by itself.
    ("inclusion", ""),
    ("side_effects", include_str!("../../../kb/side_effects.kb")),
    ("graph", include_str!("../../../kb/graph.kb")),
    ("fuzzy", include_str!("../../../kb/fuzzy.kb")),
    ("evidence", include_str!("../../../kb/evidence.kb")),
    ("talkmine", include_str!("../../../kb/talkmine.kb")),
];
const MAX_INCLUDE_DEPTH: usize = 64;
/// Shorter text is read to its end before any of it runs. Longer text would take too much room as trees.
const STREAMED_FROM: usize = 1 << 20;

/// A text that is being run.
pub(super) struct Frame {
    pub source: Arc<Source>,
    pub folder: PathBuf,
    /// Who gets what it states.
    pub owner: Owner,
    /// Where a dump says that the next rule was written.
    pub origin: Option<Numbered>,
    pub is_file: bool,
    pub append: bool,
    /// How many `begin`s were open when it started. It cannot close those.
    pub open_before: usize,
    pub facts: usize,
    pub rules: usize,
    name: Option<Owner>,
    /// What it owned before.
    released: Option<Released>,
}

impl Frame {
    /// Stands for whoever runs the entry.
    pub fn outermost(entry: &Entry) -> Frame {
        Frame::new(&Text { names: Vec::new(), ..entry.text.clone() }, entry.append, 0)
    }

    fn new(text: &Text, append: bool, open_before: usize) -> Frame {
        let name = text.names.last().cloned();
        Frame {
            source: Arc::clone(&text.source),
            folder: text.folder.clone(),
            owner: name.clone().filter(|_| !append).unwrap_or(Owner::Nobody),
            origin: None,
            is_file: text.is_file,
            append,
            open_before,
            facts: 0,
            rules: 0,
            name,
            released: None,
        }
    }
}

impl Runner<'_> {
    pub(super) fn enter(&mut self, entry: &Entry) -> Result<()> {
        self.load(&entry.text, &self.context.job())?;
        self.compile()?;
        self.warn_of_kinds(None)
    }

    pub(super) fn include_files(&mut self, path: &Expr, job: &Job) -> Result<()> {
        let written = self.path(path)?;
        let whole = self.frame.folder.join(written.as_str());
        let files = self.reach.origin(&self.frame.folder).find(&written)?;
        if files == [written.as_str()] {
            return self.load(&Text::read(&whole, self.reach, job)?, job);
        }
        // A glob is a source that includes each of its files, other than the one that names it.
        let (folder, itself) = (self.frame.folder.clone(), self.frame.name.clone());
        let names = self.reach.names(&whole).pop().map(Owner::File).into_iter().collect();
        let glob =
            Text { source: Source::new(written.as_str(), ""), folder: PathBuf::new(), names, is_file: true };
        self.load_by(&glob, job, |runner| {
            files.iter().try_for_each(|file| match Text::read(&folder.join(file), runner.reach, job)? {
                text if text.names.last() == itself.as_ref() => Ok(()),
                text => runner.load(&text, job),
            })
        })
    }

    pub(super) fn include_library(&mut self, name: &Name, job: &Job) -> Result<()> {
        let Some((_, text)) = LIBRARIES.iter().find(|(known, _)| *known == name.text) else {
            let known = LIBRARIES.map(|(name, _)| name).join(", ");
            return Err(Error::new(Code::UnknownName, format!("there is no library called `{}`", name.text))
                .at(Place::new(self.source(), name.span), "not a library")
                .with_help(format!(
                    "the libraries are: {known}. For a file, use quotes: `include \"{}.kb\".`",
                    name.text
                )));
        };
        let (source, names) =
            (Source::new(format!("kb/{}.kb", name.text), *text), vec![Owner::Library(name.text.clone())]);
        self.load(&Text { source, folder: PathBuf::new(), names, is_file: true }, job)
    }

    pub(super) fn drop_source(&mut self, path: &Expr, job: &Job) -> Result<()> {
        let (written, ledger) = (self.path(path)?, &self.work.state.ledger);
        let mut sources = BTreeSet::from([Owner::Named(written.clone()), Owner::Library(written.clone())]);
        for name in self.reach.names(&self.frame.folder.join(written.as_str())) {
            sources.extend(ledger.data_sources(&name).cloned());
            sources.insert(Owner::File(name));
        }
        sources
            .retain(|source| ledger.owns_anything(source) || ledger.is_held(&Item::Source(source.clone())));
        if sources.is_empty() {
            let owners =
                ledger.holdings().iter().map(|(owner, _)| owner).filter(|owner| **owner != Owner::Nobody);
            let known: BTreeSet<_> = owners.map(Owner::to_string).collect();
            let help = match closest(&written, known.iter().map(String::as_str)) {
                Some(meant) => format!("did you mean {meant:?}?"),
                None if known.is_empty() => {
                    "no source is loaded; to drop a relation, leave out the quotes".into()
                }
                None => format!(
                    "the sources include {}",
                    known.into_iter().take(10).collect::<Vec<_>>().join(", ")
                ),
            };
            return Err(Error::new(Code::UnknownName, format!("nothing came from {written}"))
                .at(self.place_of(path), "not a source")
                .with_help(help));
        }
        sources.iter().for_each(|source| self.work.state.ledger.forget(&Item::Source(source.clone())));
        let removed =
            self.work.state.release(sources.into_iter().collect(), job)?.removed(&self.work.state, job)?;
        self.confirm(|| Change::Dropped { name: written.to_string(), removed })
    }

    /// Starts a reload of the source that `names` lead to. `None` if there is nothing to replace.
    pub(super) fn release(&mut self, names: &[Owner], job: &Job) -> Result<Option<Released>> {
        let is_loaded =
            !self.frame.append && names.iter().any(|name| self.work.state.ledger.owns_anything(name));
        is_loaded.then(|| self.work.state.release(names.to_vec(), job)).transpose()
    }

    /// Notes that the running text has loaded the source that `names` lead to.
    pub(super) fn hold(&mut self, names: &[Owner]) {
        for (holder, held) in std::iter::once(&self.frame.owner).chain(names).zip(names) {
            self.work.state.ledger.hold(holder, &Item::Source(held.clone()));
        }
    }

    pub(super) fn report_reload(&mut self, source: &str, released: Option<Released>) -> Result<()> {
        let Some(released) = released else { return Ok(()) };
        let removed = released.removed(&self.work.state, &self.context.job())?;
        if removed.is_empty() || self.faults.is_some() {
            return Ok(());
        }
        self.listener.receive(Outcome::Change(Change::Reloaded { source: source.into(), removed }))
    }

    /// Moves the `else` rules that reloads have stated so far to their old places.
    pub(super) fn restore_places(&mut self) {
        let displaced = std::mem::take(&mut self.displaced);
        if let Some(released) =
            self.callers.iter().chain([&self.frame]).find_map(|frame| frame.released.as_ref())
        {
            displaced.iter().for_each(|relation| released.restore_places(relation, &mut self.work.state));
        }
    }

    fn load(&mut self, text: &Text, job: &Job) -> Result<()> {
        let source = &text.source;
        // Soufflé's extension could as well be given to a file of statements.
        let is_data = text.is_file && is_data_file(source.name()) && !source.name().ends_with(".facts");
        let advise = |error| if is_data { not_a_program(source) } else { error };
        self.load_by(text, job, |runner| match source.text().len() {
            ..STREAMED_FROM => {
                runner.statements(&mut syntax::parse(source).map_err(advise)?.into_iter().map(Ok))
            }
            _ => {
                runner.statements(&mut syntax::statements(source).map(|statement| statement.map_err(advise)))
            }
        })
    }

    /// Replaces what `text` owned by what `run` states.
    fn load_by(&mut self, text: &Text, job: &Job, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.refuse_cycle(text)?;
        // Only typed text may close what an earlier entry began.
        let open_before = if text.is_file { self.work.savepoints.len() } else { 0 };
        let mut frame = Frame::new(text, self.frame.append, open_before);
        frame.released = self.release(&text.names, job)?;
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        let done = run(self);
        self.restore_places();
        let caller = self.callers.pop().expect("it was pushed above");
        let frame = std::mem::replace(&mut self.frame, caller);
        done?;
        if text.is_file {
            self.work.require_closed(open_before)?;
        }
        self.frame.facts += frame.facts;
        self.frame.rules += frame.rules;
        let is_included = !self.callers.is_empty();
        if frame.owner != Owner::Nobody && (is_included || self.work.state.ledger.owns_anything(&frame.owner))
        {
            self.hold(&text.names);
        }
        let source = text.source.name();
        if text.is_file && !(is_included && self.frame.is_file) && self.faults.is_none() {
            let loaded = Change::Loaded { source: source.into(), facts: frame.facts, rules: frame.rules };
            self.listener.receive(Outcome::Change(loaded))?;
        }
        self.report_reload(source, frame.released)
    }

    fn refuse_cycle(&self, text: &Text) -> Result<()> {
        let frames: Vec<_> = self.callers.iter().chain([&self.frame]).collect();
        if let Some(start) =
            frames.iter().position(|frame| frame.name.is_some() && frame.name.as_ref() == text.names.last())
        {
            let cycle: Vec<_> =
                frames[start..].iter().map(|frame| frame.source.name()).chain([text.source.name()]).collect();
            return Err(Error::new(
                Code::IncludeCycle,
                format!("the includes form a cycle: {}", cycle.join(" includes ")),
            )
            .with_help("move what the files share into a third one, which includes neither"));
        }
        if frames.len() > MAX_INCLUDE_DEPTH {
            return Err(Error::new(
                Code::TooComplex,
                format!("includes nest more than {MAX_INCLUDE_DEPTH} deep"),
            )
            .with_help("include the files side by side, from one file"));
        }
        Ok(())
    }
}

fn not_a_program(source: &Source) -> Error {
    let name = source.name();
    Error::new(Code::Syntax, format!("{name} holds data, not statements")).with_help(format!(
        "read it with `import table NAME from {name:?}.`; `import facts` is for a file without a header, \
         and `import json` for nested JSON"
    ))
}
