//! The prompt: reads entries from a terminal or a pipe, and runs each as one transaction.

mod complete;
mod editor;
mod entry;
mod help;
mod paint;
mod pipe;

use super::arguments::Common;
use super::backend::Backend;
use super::commands;
use super::render::{self, Console};
use crate::base::Script;
use crate::error::Result;
use crate::job::Cancel;
use editor::{Editor, Typed};
use entry::Command;
use pipe::Pipe;
use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

/// A change that is quicker than this is not timed aloud.
const NOTICEABLE: Duration = Duration::from_millis(50);
const ROLLED_BACK: &str = "rolled back the open transaction";

/// Loads `files`, and then runs entries until there are no more.
pub fn run(files: &[PathBuf], common: &Common) -> Result<ExitCode> {
    // The system takes back the memory far faster than dropping would.
    let kb = ManuallyDrop::new(commands::open(common)?);
    let mut console = Console::new(&kb, common.format);
    console.confirms = true;
    let is_typed = io::stdin().is_terminal();
    console.asks = is_typed;
    let mut repl =
        Repl { backend: Backend::new(&kb, common), console, common, cancel: kb.canceller(), is_typed };
    if is_typed {
        let cancel = kb.canceller();
        let _ = ctrlc::set_handler(move || cancel.cancel());
        repl.converse(files)
    } else {
        commands::stop_on_interrupt(&kb);
        repl.drain(files)
    }
}

struct Repl<'a> {
    backend: Backend<'a>,
    console: Console,
    common: &'a Common,
    cancel: Cancel,
    is_typed: bool,
}

impl Repl<'_> {
    fn converse(&mut self, files: &[PathBuf]) -> Result<ExitCode> {
        let mut editor = Editor::new()?;
        let (home, mut catalog) = (self.common.home(), self.backend.catalog()?);
        render::notify(&format!(
            "sorites {}, {home}. Type `help`, or `quit` to leave.",
            env!("CARGO_PKG_VERSION")
        ));
        for file in files {
            self.run(Script::file(file)).unwrap_or_else(|error| render::report(&error));
        }
        let mut was_warned = false;
        loop {
            let depth = self.backend.depth();
            let prompt = format!("sorites{}> ", "*".repeat(depth.min(5)));
            // An entry that needs a server which has gone will say so.
            catalog = self.backend.catalog().unwrap_or(catalog);
            match editor.read(&prompt, catalog.clone())? {
                Typed::Abandoned => {}
                Typed::Entry(entry) if !matches!(Command::of(&entry), Some(Command::Quit)) => {
                    was_warned = false;
                    self.cancel.reset();
                    self.enter(&entry, |text| Script::titled("<entry>", text))
                        .unwrap_or_else(|error| render::report(&error));
                }
                _ if depth == 0 => return Ok(ExitCode::SUCCESS),
                _ if was_warned => {
                    render::notify(ROLLED_BACK);
                    return Ok(ExitCode::SUCCESS);
                }
                _ => {
                    was_warned = true;
                    render::notify(
                        "a transaction is open: `commit.` keeps its changes, and leaving again drops them",
                    );
                }
            }
        }
    }

    /// Goes on after a refused entry, except in a transaction: a later `commit.` would keep half of it.
    fn drain(&mut self, files: &[PathBuf]) -> Result<ExitCode> {
        files.iter().try_for_each(|file| self.run(Script::file(file)))?;
        let mut pipe = Pipe::new(io::stdin().lock());
        let mut status = ExitCode::SUCCESS;
        while let Some((entry, line)) = pipe.read()?
            && !matches!(Command::of(&entry), Some(Command::Quit))
        {
            if let Err(error) =
                self.enter(&entry, |text| Script::titled(commands::STDIN, text).starting_on_line(line))
            {
                render::report(&error);
                status = ExitCode::FAILURE;
                if self.backend.depth() > 0 || entry::begins_transaction(&entry) || self.cancel.is_cancelled()
                {
                    render::notify("the rest of the input is not run");
                    break;
                }
            }
        }
        if self.backend.depth() > 0 {
            render::notify(ROLLED_BACK);
            return Ok(ExitCode::FAILURE);
        }
        Ok(status)
    }

    fn enter(&mut self, entry: &str, script: impl FnOnce(&str) -> Script) -> Result<()> {
        match Command::of(entry) {
            None if entry.trim().is_empty() => {}
            None => {
                self.run(script(entry.trim_end())).map_err(|error| entry::suggest_asking(entry, error))?
            }
            Some(Command::Help(topic)) => {
                let page = help::page(topic, render::has_colour(&io::stdout()))?;
                render::reached_reader(io::stdout().write_all(page.as_bytes()))?;
            }
            Some(Command::Format(format)) => self.console.format = format,
            Some(Command::Cut(cuts)) => self.console.fits = cuts,
            Some(Command::Quit) => {}
        }
        Ok(())
    }

    fn run(&mut self, script: Script) -> Result<()> {
        let started = Instant::now();
        self.console.follows_result &= !self.is_typed;
        let told = self.backend.run(self.common.apply(script), true, &mut self.console)?;
        let taken = started.elapsed();
        if self.is_typed && (told.results > 0 || taken >= NOTICEABLE) {
            let style = if render::has_colour(&io::stderr()) { paint::FAINT } else { anstyle::Style::new() };
            let _ = writeln!(io::stderr(), "{style}({}){style:#}", spoken(taken));
        }
        Ok(())
    }
}

fn spoken(taken: Duration) -> String {
    match taken.as_secs_f64() {
        seconds if seconds >= 1.0 => format!("{seconds:.2} s"),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}
