//! What is typed at one prompt: when it is over, and whether it speaks to the REPL itself.

use crate::cli::render::Format;
use crate::error::{Code, Error, Source};
use crate::syntax::ast::{ExprKind, StatementKind};
use crate::syntax::{self, reader::Reader, token::Keyword, token::Token};
use clap::ValueEnum;

/// A line for the REPL, rather than for the knowledge base.
pub enum Command<'a> {
    Help(Option<&'a str>),
    Format(Format),
    Cut(bool),
    Quit,
}

impl Command<'_> {
    pub const WORDS: [&'static str; 4] = ["help", "format", "cut", "quit"];

    /// The `.` is optional, and so is the sign that other shells put before their commands.
    pub fn of(entry: &str) -> Option<Command<'_>> {
        let line = entry.trim().trim_start_matches([':', '.', '\\']).trim_end_matches(['.', ';']);
        let words: Vec<_> = line.split_whitespace().take(3).collect();
        match words[..] {
            ["help" | "?"] => Some(Command::Help(None)),
            ["help", topic] => Some(Command::Help(Some(topic))),
            ["format", format] => Format::from_str(format, true).ok().map(Command::Format),
            ["cut", setting @ ("on" | "off")] => Some(Command::Cut(setting == "on")),
            ["quit" | "exit" | "quit()" | "exit()"] => Some(Command::Quit),
            _ if matches!(entry.trim(), ":q" | "\\q") => Some(Command::Quit),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    /// It can run, or nothing that follows could mend it.
    Over,
    /// A `.` would finish it.
    LacksStop,
    /// It ends inside brackets, inside a comment or after an operator.
    Midway,
}

impl Progress {
    pub fn of(entry: &str) -> Progress {
        let statement = Reader::new(entry).last_statement();
        let Some(last) = statement.last().map(|last| last.token).filter(|_| Command::of(entry).is_none())
        else {
            return Progress::Over;
        };
        let in_brackets = statement.iter().map(|lexeme| lexeme.token.nesting()).sum::<isize>() > 0;
        let wants_more = (last.is_infix() && last != Token::Star)
            || matches!(last, Token::If | Token::Ask | Token::Label | Token::UnclosedComment);
        // Even a faulty statement is read to its end, lest its other lines run as statements of their own.
        if last != Token::UnclosedQuote && (in_brackets || wants_more) {
            Progress::Midway
        } else if syntax::is_unfinished(entry) {
            Progress::LacksStop
        } else {
            Progress::Over
        }
    }
}

/// Whether the last of several lines is blank.
pub fn is_on_fresh_line(entry: &str) -> bool {
    entry.trim_end_matches(' ').ends_with('\n')
}

/// Whether Enter starts another line. On a blank line it gives up waiting for the `.`.
pub fn continues(entry: &str) -> bool {
    match Progress::of(entry) {
        Progress::Over => false,
        Progress::LacksStop => !is_on_fresh_line(entry),
        Progress::Midway => true,
    }
}

/// Whether it has a `begin.`, whatever else is wrong with it.
pub fn begins_transaction(entry: &str) -> bool {
    let (mut reader, mut statement) = (Reader::new(entry), Vec::new());
    std::iter::from_fn(|| reader.read(&mut statement).then(|| statement[0].token))
        .any(|first| first == Token::Keyword(Keyword::Begin))
}

/// Adds to the refusal of an entry that looks like a query without its `?-`.
pub fn suggest_asking(entry: &str, error: Error) -> Error {
    let help = error.help().unwrap_or_default();
    if !matches!(error.code(), Code::Misplaced | Code::Unbound) || help.contains("?-") {
        return error;
    }
    let is_body = |statement: &StatementKind| match statement {
        StatementKind::Law { label: None, formula } => {
            matches!(formula.kind, ExprKind::And(_) | ExprKind::Or(_))
        }
        other => matches!(other, StatementKind::Fact(_)),
    };
    match syntax::parse(&Source::new("", entry)).as_deref() {
        Ok([only]) if is_body(&only.kind) => {
            let help = format!("to ask, start with `?-`; otherwise, {help}");
            error.with_help(help)
        }
        _ => error,
    }
}
