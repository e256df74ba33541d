//! The formatted lines, and where comments go among them.

use super::piece::Piece;
use crate::syntax::token::{Lexemes, Token};
use unicode_width::UnicodeWidthStr;

pub(super) const WIDTH: usize = 100;

#[derive(Default)]
pub(super) struct Page {
    done: Vec<Line>,
    line: Line,
}

#[derive(Default)]
struct Line {
    indent: usize,
    code: String,
    width: usize,
    /// A comment at its end.
    note: Option<String>,
}

impl Page {
    pub fn column(&self) -> usize {
        self.line.indent + self.line.width
    }

    pub fn indent(&self) -> usize {
        self.line.indent
    }

    pub fn write(&mut self, text: &str) {
        self.line.code.push_str(text);
        self.line.width += text.width();
    }

    /// Writes the gap before a piece: its comments, and then a line break, a space or nothing.
    pub fn before(&mut self, piece: &Piece, breaks: bool, indent: usize) {
        let rest = self.comments(piece.gap, indent, false);
        let has_comments = rest.len() < piece.gap.len();
        if breaks || (has_comments && line_breaks(rest) > 0) {
            self.start_line(indent, false);
        } else if piece.spaced || has_comments {
            self.write(" ");
        }
    }

    pub fn between_statements(&mut self, gap: &str) {
        let rest = self.comments(gap, 0, true);
        self.start_line(0, line_breaks(rest) > 1);
    }

    /// Writes the comments of a gap, and returns the space after the last.
    fn comments<'a>(&mut self, gap: &'a str, indent: usize, keeps_blank_lines: bool) -> &'a str {
        let mut end = 0;
        for comment in Lexemes::new(gap) {
            let breaks = line_breaks(&gap[end..comment.span.start as usize]);
            if breaks > 0 {
                self.start_line(indent, keeps_blank_lines && breaks > 1);
            }
            let text = comment.text(gap).trim_end();
            if self.line.code.is_empty() {
                self.write(text);
            } else if comment.token == Token::LineComment {
                self.line.note = Some(text.into());
            } else {
                self.write(" ");
                self.write(text);
            }
            end = comment.span.end as usize;
        }
        &gap[end..]
    }

    fn start_line(&mut self, indent: usize, after_blank: bool) {
        if !self.line.code.is_empty() {
            self.done.push(std::mem::take(&mut self.line));
            self.done.extend(after_blank.then(Line::default));
        }
        self.line.indent = indent;
    }

    /// The text, with the comments at the ends of neighbouring lines in one column.
    pub fn finish(mut self, line_end: &str) -> String {
        self.done.pop_if(|line| line.code.is_empty());
        let mut text = String::new();
        for run in self.done.chunk_by(|a, b| a.note.is_some() && b.note.is_some()) {
            let ends = run.iter().map(|line| line.indent + line.width);
            let column = ends.filter(|&end| end <= WIDTH).max().unwrap_or(0);
            for line in run {
                text.extend(std::iter::repeat_n(' ', line.indent));
                text.push_str(&line.code);
                if let Some(note) = &line.note {
                    text.extend(std::iter::repeat_n(
                        ' ',
                        column.saturating_sub(line.indent + line.width) + 2,
                    ));
                    text.push_str(note);
                }
                text.push_str(line_end);
            }
        }
        text
    }
}

fn line_breaks(space: &str) -> usize {
    space.matches('\n').count().max(usize::from(space.contains('\r')))
}
