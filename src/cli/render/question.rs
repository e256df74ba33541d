//! Puts a running statement's question to whoever is at the keyboard.

use super::notify;
use super::text::harmless;
use crate::base::Reply;
use crate::error::{Code, Error, Result};
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};
use std::io::{self, IsTerminal};

/// Asks until the reply fits. Ctrl-D gives none, and Ctrl-C interrupts the statement.
pub fn ask(question: &str, choices: &[String]) -> Result<Option<Reply>> {
    let behaviour = if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
    let Ok(mut lines) = DefaultEditor::with_config(Config::builder().behavior(behaviour).build()) else {
        return Ok(None);
    };
    let offer = if choices.is_empty() { String::new() } else { format!(" [{}]", choices.join("/")) };
    let prompt = harmless(&format!("{question}{offer} ")).into_owned();
    loop {
        match lines.readline(&prompt).map(|line| reply(line.trim(), choices)) {
            Ok(Some(reply)) => return Ok(Some(reply)),
            Ok(None) => {
                notify("type one of the choices or its start; Enter skips, and Ctrl-D ends the questions")
            }
            Err(ReadlineError::Interrupted) => {
                return Err(Error::new(Code::Cancelled, "interrupted").with_help("nothing was changed"));
            }
            Err(_) => return Ok(None),
        }
    }
}

/// A choice is picked by its text, or by a start that only it has, in any letter case.
fn reply(line: &str, choices: &[String]) -> Option<Reply> {
    if line.is_empty() {
        return Some(Reply::Skipped);
    }
    if choices.is_empty() {
        return Some(Reply::Text(line.into()));
    }
    let start = line.to_lowercase();
    let mut fitting = (0..choices.len()).filter(|&at| choices[at].to_lowercase().starts_with(&start));
    let only = fitting.next().filter(|_| fitting.next().is_none());
    choices.iter().position(|choice| choice == line).or(only).map(Reply::Choice)
}
