//! The line editor: its keys, hints and history.

use super::entry::{self, Progress};
use super::{complete, paint};
use crate::cli::render;
use crate::error::{Code, Error, Result};
use crate::program::Catalog;
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{
    Behavior, Cmd, CompletionType, ConditionalEventHandler, Config, Context, Event, EventContext,
    EventHandler, Helper, KeyCode, KeyEvent, Modifiers, RepeatCount,
};
use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

const HISTORY_SIZE: usize = 10_000;

pub struct Editor {
    lines: rustyline::Editor<Assistant, FileHistory>,
    history: Option<PathBuf>,
}

pub enum Typed {
    Entry(String),
    /// Ctrl-C
    Abandoned,
    /// Ctrl-D
    End,
}

impl Editor {
    pub fn new() -> Result<Editor> {
        // With the results sent to a file, the prompt still belongs on the screen.
        let behaviour = if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
        let config = Config::builder().max_history_size(HISTORY_SIZE).map_err(failure)?;
        let config = config.history_ignore_space(true).completion_type(CompletionType::List);
        let config = config.completion_show_all_if_ambiguous(true).behavior(behaviour);
        let mut lines = rustyline::Editor::with_config(config.build()).map_err(failure)?;
        lines.bind_sequence(
            KeyEvent(KeyCode::Enter, Modifiers::NONE),
            EventHandler::Conditional(Box::new(Indenter)),
        );
        lines.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), next_line());
        let history = match std::env::var_os("SORITES_HISTORY") {
            Some(file) => (!file.is_empty()).then(|| file.into()),
            None => std::env::home_dir().map(|home| home.join(".sorites_history")),
        };
        if let Some(file) = &history {
            // There is none at first, and any other failure shows when an entry is added.
            let _ = lines.load_history(file);
        }
        Ok(Editor { lines, history })
    }

    /// Tab completes from `catalog`.
    pub fn read(&mut self, prompt: &str, catalog: Catalog) -> Result<Typed> {
        self.lines.set_helper(Some(Assistant { catalog }));
        match self.lines.readline(prompt) {
            Ok(entry) => {
                self.remember(entry.trim_end());
                Ok(Typed::Entry(entry))
            }
            Err(ReadlineError::Interrupted) => Ok(Typed::Abandoned),
            Err(ReadlineError::Eof) => Ok(Typed::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                render::notify("the entry is dropped, because the terminal sent something other than UTF-8");
                Ok(Typed::Abandoned)
            }
            Err(error) => Err(failure(error)),
        }
    }

    /// Writes at once, so that an entry that brings the process down is not lost.
    fn remember(&mut self, entry: &str) {
        if let (Ok(true), Some(file)) = (self.lines.add_history_entry(entry), &self.history)
            && let Err(error) = self.lines.append_history(file)
        {
            render::notify(&format!("the history cannot be kept in {}: {error}", file.display()));
            self.history = None;
        }
    }
}

fn failure(error: ReadlineError) -> Error {
    Error::new(Code::Io, format!("cannot use the terminal: {error}")).with_help("`sorites run` needs none")
}

fn next_line() -> Cmd {
    Cmd::Insert(1, "\n    ".into())
}

struct Indenter;

impl ConditionalEventHandler for Indenter {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        entry::continues(context.line()).then(next_line)
    }
}

struct Assistant {
    catalog: Catalog,
}

impl Helper for Assistant {}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if entry::continues(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        // A tab that indents a pasted line is not a question.
        let before = &line[..cursor];
        Ok(if entry::is_on_fresh_line(before) {
            (cursor, Vec::new())
        } else {
            complete::candidates(before, &self.catalog)
        })
    }
}

/// A hint that the right arrow does not insert.
struct Remark(String);

impl Hint for Remark {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Remark;

    fn hint(&self, line: &str, cursor: usize, _: &Context) -> Option<Remark> {
        if cursor < line.len() {
            return None;
        }
        if !entry::is_on_fresh_line(line) {
            // Without colour, it could not be told from what was typed.
            let columns =
                complete::signature(line, &self.catalog).filter(|_| render::has_colour(&io::stderr()))?;
            return Some(Remark(render::text::clip(&render::text::harmless(&columns), 60).into()));
        }
        match Progress::of(line) {
            Progress::LacksStop => Some(Remark("% end the statement with `.`, or go on".into())),
            Progress::Midway => Some(Remark("% go on, or drop the entry with Ctrl-C".into())),
            Progress::Over => None,
        }
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        paint::source(line, Some(cursor)).into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        format!("{0}{prompt}{0:#}", paint::STRONG).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        format!("{0}{hint}{0:#}", paint::FAINT).into()
    }

    fn highlight_char(&self, _: &str, _: usize, _: CmdKind) -> bool {
        true
    }
}
