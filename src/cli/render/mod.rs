//! Shows outcomes: results on standard output, and everything else on standard error.

mod diagnostic;
mod profile;
mod progress;
mod question;
mod regions;
mod results;
mod table;
pub mod text;
mod watch;

pub use results::Format;

use crate::base::{Change, Kb, Listener, Outcome, Reply, count};
use crate::error::{Code, Error, Result};
use crate::job::{Cancel, Monitor};
use progress::Progress;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::Arc;
use text::harmless;

/// One run shows no more warnings than this.
const MAX_WARNINGS: usize = 25;

/// The listener of `run` and of the REPL.
pub struct Console {
    pub format: Format,
    /// Whether to confirm every change. What a reload removes is always told.
    pub confirms: bool,
    /// Whether someone is at the keyboard, to be asked.
    pub asks: bool,
    /// Whether tables are cut to fit. It starts as true on a terminal.
    pub fits: bool,
    monitor: Arc<Monitor>,
    cancel: Cancel,
    progress: Option<Progress>,
    is_closed: bool,
    told: Told,
    /// Whether a blank line must set the next result apart.
    pub follows_result: bool,
}

/// What one run has given.
#[derive(Clone, Copy, Default)]
pub struct Told {
    /// Exports count too.
    pub results: usize,
    warnings: usize,
    changes: usize,
}

impl Console {
    pub fn new(kb: &Kb, format: Format) -> Console {
        Console {
            format,
            confirms: false,
            asks: false,
            fits: io::stdout().is_terminal(),
            monitor: Arc::clone(kb.monitor()),
            cancel: kb.canceller(),
            progress: io::stderr().is_terminal().then(|| Progress::new(Arc::clone(kb.monitor()))),
            is_closed: false,
            told: Told::default(),
            follows_result: false,
        }
    }

    /// Lends itself to one run, with a progress line meanwhile and any profile afterwards.
    pub fn attend(&mut self, run: impl FnOnce(&mut Console) -> Result<()>) -> Result<Told> {
        self.progress.iter().for_each(Progress::start);
        let result = run(self);
        self.progress.iter().for_each(Progress::stop);
        let told = std::mem::take(&mut self.told);
        if told.warnings > MAX_WARNINGS {
            notify(&format!("and {}", count(told.warnings - MAX_WARNINGS, "more warning")));
        }
        if let Some(profile) = profile::describe(self.monitor.take_profile()) {
            notify(&profile);
        }
        if result.is_err() && told.changes > 0 {
            notify("those changes are undone, because of this:");
        }
        result.map(|()| told)
    }

    /// Tells of a change that is known only in words.
    pub fn confirm(&mut self, change: &str) {
        if self.confirms {
            self.progress.iter().for_each(Progress::stop);
            self.told.changes += 1;
            notify(change);
        }
    }

    /// Shows a result that is JSON already.
    pub fn receive_line(&mut self, line: &str) -> Result<()> {
        self.told.results += 1;
        self.progress.iter().for_each(Progress::stop);
        self.show(|out, _| writeln!(out, "{line}"))
    }

    /// `write` is given the width to fit.
    fn show(&mut self, write: impl FnOnce(&mut dyn Write, Option<usize>) -> io::Result<()>) -> Result<()> {
        // Some terminals do not tell their size.
        let screen =
            self.fits.then(|| terminal_size::terminal_size().map_or(80, |(width, _)| width.0.into()));
        let mut out = BufWriter::with_capacity(1 << 16, Output(io::stdout().lock(), &self.cancel));
        let gap = if self.follows_result && self.format != Format::Json { "\n" } else { "" };
        self.follows_result = true;
        let written = out.write_all(gap.as_bytes());
        let written = written.and_then(|()| write(&mut out, screen));
        self.is_closed = !reached_reader(written.and_then(|()| out.flush()))?;
        Ok(())
    }
}

impl Listener for Console {
    fn receive(&mut self, outcome: Outcome) -> Result<()> {
        self.told.results +=
            usize::from(outcome.is_result() || matches!(outcome, Outcome::Change(Change::Exported { .. })));
        self.told.warnings += usize::from(matches!(outcome, Outcome::Warning(_)));
        match &outcome {
            Outcome::Change(change) if !self.confirms && !matches!(change, Change::Reloaded { .. }) => {
                return Ok(());
            }
            Outcome::Warning(_) if self.told.warnings > MAX_WARNINGS => return Ok(()),
            _ => self.progress.iter().for_each(Progress::stop),
        }
        match &outcome {
            Outcome::Change(change) => {
                self.told.changes += 1;
                notify(&change.to_string());
            }
            Outcome::Notice(notice) => notify(notice),
            Outcome::Warning(warning) => report(warning),
            _ => {
                let format = self.format;
                self.show(|out, screen| results::write(out, &outcome, format, screen))?
            }
        }
        self.progress.iter().for_each(Progress::start);
        Ok(())
    }

    fn wants_results(&self) -> bool {
        !self.is_closed
    }

    fn keeps_unfinished(&mut self, what: &str) -> bool {
        if !self.asks {
            return false;
        }
        self.progress.iter().for_each(Progress::stop);
        let _ = write!(io::stderr(), "\ninterrupted: keep the {}? [y/N] ", harmless(what));
        let keeps = io::stdin()
            .lines()
            .next()
            .is_some_and(|line| line.is_ok_and(|line| line.trim().starts_with(['y', 'Y'])));
        if keeps {
            self.cancel.reset();
            self.progress.iter().for_each(Progress::start);
        }
        keeps
    }

    fn ask(&mut self, question: &str, choices: &[String]) -> Result<Option<Reply>> {
        if !self.asks {
            return Ok(None);
        }
        self.progress.iter().for_each(Progress::stop);
        let reply = question::ask(question, choices);
        self.progress.iter().for_each(Progress::start);
        reply
    }
}

/// Whether a write to standard output arrived. A reader that has gone is no error.
pub fn reached_reader(written: io::Result<()>) -> Result<bool> {
    match written.map_err(|error| error.downcast::<Error>()) {
        Ok(()) => Ok(true),
        Err(Ok(error)) => Err(error),
        Err(Err(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(Err(error)) => Err(Error::new(Code::Io, format!("cannot write to standard output: {error}"))),
    }
}

/// Writes a line to standard error.
pub fn notify(text: &str) {
    let _ = io::stderr().write_all(format!("{}\n", harmless(text)).as_bytes());
}

/// Writes an error or a warning to standard error.
pub fn report(error: &Error) {
    let screen = terminal_size::terminal_size_of(io::stderr()).map(|(width, _)| width.0.into());
    let _ = io::stderr().write_all(diagnostic::describe(error, has_colour(&io::stderr()), screen).as_bytes());
}

/// Whether colours may be written to `stream`.
pub fn has_colour(stream: &impl IsTerminal) -> bool {
    let is = |name: &str, test: fn(&std::ffi::OsStr) -> bool| {
        std::env::var_os(name).is_some_and(|value| test(&value))
    };
    stream.is_terminal() && !is("NO_COLOR", |value| !value.is_empty()) && !is("TERM", |value| value == "dumb")
}

/// Standard output. Ctrl-C stops a long answer, and no format can drive a terminal.
struct Output<'a>(io::StdoutLock<'static>, &'a Cancel);

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            return Err(io::Error::other(
                Error::new(Code::Cancelled, "interrupted").with_help("nothing was changed"),
            ));
        }
        if !self.0.is_terminal() {
            return self.0.write(bytes);
        }
        self.0.write_all(harmless(&String::from_utf8_lossy(bytes)).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
