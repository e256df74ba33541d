//! Entries from a pipe or a file, each given as soon as its last line has come.

use super::entry::Command;
use crate::error::{Code, Error, Result};
use crate::syntax::token::{Lexemes, Token};
use std::io::{BufRead, Lines};

pub struct Pipe<R> {
    lines: Lines<R>,
    lines_read: usize,
}

impl<R: BufRead> Pipe<R> {
    pub fn new(input: R) -> Self {
        Pipe { lines: input.lines(), lines_read: 0 }
    }

    /// The next entry, and the number of its first line.
    pub fn read(&mut self) -> Result<Option<(String, usize)>> {
        let (mut entry, mut first_line) = (String::new(), self.lines_read + 1);
        let (mut last, mut in_comment) = (None, false);
        for line in self.lines.by_ref() {
            self.lines_read += 1;
            let line = line.map_err(|error| {
                Error::new(
                    Code::Io,
                    format!("cannot read line {} of standard input: {error}", self.lines_read),
                )
                .with_help("statements must be UTF-8 text")
            })? + "\n";
            if entry.is_empty() && Command::of(&line).is_some() {
                return Ok(Some((line, first_line)));
            }
            entry += &line;
            // No token but a comment spans lines, so each line is lexed just once.
            let line = if std::mem::take(&mut in_comment) { format!("/* {line}") } else { line };
            for lexeme in Lexemes::new(&line).filter(|lexeme| !lexeme.token.is_comment()) {
                in_comment = lexeme.token == Token::UnclosedComment;
                last = if in_comment { last } else { Some(lexeme.token) };
            }
            match last.filter(|_| !in_comment) {
                Some(Token::Stop) => break,
                None if !in_comment => (entry, first_line) = (String::new(), self.lines_read + 1),
                _ => {}
            }
        }
        Ok((!entry.is_empty()).then_some((entry, first_line)))
    }
}
