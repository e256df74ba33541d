//! `--connect`: a session whose statements run on a server. It keeps its open transaction and its watches
//! itself, and sends them with each entry.

mod attach;
mod link;
mod results;
mod transaction;
mod watches;

pub use link::Link;

use super::arguments::Common;
use super::render::{Console, Format};
use crate::base::{Change, Listener, Outcome, RelationSummary, Reply, Script};
use crate::error::{Code, Error, Place, Result};
use crate::job::Cancel;
use crate::program::{Catalog, Column};
use crate::server::wire::{Checked, Client, Done, Event, Prose, Request};
use attach::Local;
use base64::{Engine, prelude::BASE64_STANDARD};
use link::garbled;
use results::Line;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;
use transaction::Transaction;
use watches::Watches;

pub struct Remote {
    link: Link,
    timeout_ms: Option<u32>,
    open: Transaction,
    watches: Watches,
}

impl Remote {
    pub fn new(url: &str, common: &Common, cancel: Cancel) -> Remote {
        let timeout_ms = common
            .timeout
            .map(|timeout| timeout.as_millis().try_into().unwrap_or(u32::MAX).max(Request::LEAST_TIMEOUT_MS));
        Remote {
            link: Link::new(url, cancel),
            timeout_ms,
            open: Transaction::default(),
            watches: Watches::default(),
        }
    }

    /// How many `begin.`s are open.
    pub fn depth(&self) -> usize {
        self.open.depth
    }

    pub fn run(&mut self, script: Script, may_stay_open: bool, console: &mut Console) -> Result<()> {
        let (entry, local) = attach::request(script)?;
        local.require_writable()?;
        if self.open.roll_back(&entry) {
            return console.receive(Outcome::Change(Change::RolledBack));
        }
        let prose = match console.format {
            Format::Json => Prose::None,
            Format::Dot => Prose::Dot,
            _ => Prose::Words,
        };
        let own = entry.client.as_deref().cloned().unwrap_or_default();
        let (earlier, watches, last_watch) =
            (self.open.entries.clone(), self.watches.statements(), self.watches.last());
        let client = Some(Client { prose, may_stay_open, earlier, watches, last_watch, ..own }.into());
        let mut request = Request { client, timeout_ms: self.timeout_ms, ..entry };
        let (mut dialogue, mut told) = (self.open.dialogue(), 0);
        let mut watches = self.watches.clone();
        let done = loop {
            request
                .client
                .iter_mut()
                .for_each(|client| client.dialogue = console.asks.then(|| dialogue.clone()));
            // Up to its last question, a reply repeats the one before it.
            let reply = self.link.post("/v1/run", &request)?;
            let lines: Vec<_> = reply.lines().collect();
            let new = &lines[std::mem::replace(&mut told, lines.len().saturating_sub(1)).min(told)..];
            match self.tell(new, &mut watches, &local, console)? {
                Break(done) => break done,
                Continue(exchange) => dialogue.push(exchange),
            }
        };
        self.watches = watches;
        self.open.add(request, done.open);
        Ok(())
    }

    /// Gives the warnings to the console, and fails with the errors.
    pub fn check(&mut self, scripts: Vec<Script>, console: &mut Console) -> Result<()> {
        let requests = scripts.into_iter().map(|script| Ok(attach::request(script)?.0));
        let mut earlier = requests.collect::<Result<Vec<_>>>()?;
        let mut last = earlier.pop().unwrap_or_default();
        last.client.get_or_insert_default().earlier = earlier;
        let Checked { problems } =
            serde_json::from_str(&self.link.post("/v1/check", &last)?).map_err(garbled)?;
        let (warnings, errors): (Vec<_>, Vec<_>) =
            problems.into_iter().map(Error::from).partition(|problem| problem.code().is_warning());
        warnings.into_iter().try_for_each(|warning| console.receive(Outcome::Warning(warning)))?;
        errors.into_iter().reduce(Error::and).map_or(Ok(()), Err)
    }

    /// The server's relations and their columns, and nothing else of it.
    pub fn catalog(&mut self) -> Result<Catalog> {
        let reply = self.link.post("/v1/query", &Request { source: "show.".into(), ..Request::default() })?;
        let mut catalog = Catalog::default();
        for RelationSummary { name, arity, columns, .. } in results::relations(&reply)? {
            let (name, nowhere) = (name.into(), Place::nowhere());
            let columns: Vec<_> =
                columns.into_iter().map(|it| Column { name: it.into(), accepts: None }).collect();
            // Those that are built in cannot be declared, and are known anyway.
            let _ = match columns.is_empty() {
                true => catalog.note_known(&name, arity, &nowhere),
                false => catalog.declare(&name, columns, &nowhere).map(drop),
            };
        }
        Ok(catalog)
    }

    /// Ends with the request, or goes on with a question and its reply.
    fn tell(
        &self,
        lines: &[&str],
        watches: &mut Watches,
        local: &Local,
        console: &mut Console,
    ) -> Result<ControlFlow<Done, (String, Option<Reply>)>> {
        for text in lines {
            match results::read(text, console.format)? {
                Line::Verbatim => console.receive_line(text)?,
                Line::Result(result) => watches
                    .follow(result, self.depth() > 0)
                    .map_or(Ok(()), |result| console.receive(result))?,
                Line::Event(Event::Change { text }) => console.confirm(&text),
                Line::Event(Event::Notice { text }) => console.receive(Outcome::Notice(text))?,
                Line::Event(Event::Warning(problem)) => console.receive(Outcome::Warning(problem.into()))?,
                Line::Event(Event::File { path, base64 }) => {
                    // A server may fill only the files that the statements name.
                    let named = local.exports.get_key_value(&PathBuf::from(path));
                    let (path, _) = named.ok_or_else(|| garbled("it has a stray file"))?;
                    crate::files::save(path, BASE64_STANDARD.decode(base64).map_err(garbled)?)
                        .map_err(|error| error.with_help("any change was committed all the same"))?;
                }
                Line::Event(Event::Error(problem)) => return Err(local.explain(problem.into())),
                Line::Event(Event::Done(done)) => {
                    let held_back = watches.keep(&done.watches, done.open.is_some());
                    return held_back
                        .into_iter()
                        .try_for_each(|news| console.receive(news))
                        .map(|()| Break(done));
                }
                Line::Event(Event::Question { text, choices }) => {
                    return console.ask(&text, &choices).map(|reply| Continue((text, reply)));
                }
            }
        }
        Err(Error::new(Code::Unreachable, "the server's reply breaks off"))
    }
}
