//! Colours for source.

use crate::syntax::reader::Reader;
use crate::syntax::token::{Lexeme, Lexemes, Token};
use anstyle::{AnsiColor, Style};
use std::fmt::Write;

pub const FAINT: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();
const KEYWORD: Style = AnsiColor::Magenta.on_default();
const RELATION: Style = AnsiColor::Blue.on_default().bold();
const VARIABLE: Style = AnsiColor::Yellow.on_default();
const QUOTED: Style = AnsiColor::Green.on_default();
const LITERAL: Style = AnsiColor::Cyan.on_default();
const FAULT: Style = AnsiColor::Red.on_default();

/// `text` in colour. If `cursor` is just after a closing bracket, its partner is underlined.
pub fn source(text: &str, cursor: Option<usize>) -> String {
    let (mut reader, mut statement) = (Reader::new(text), Vec::new());
    let (mut painted, mut end) = (String::new(), 0);
    while reader.read(&mut statement) {
        let partner = cursor.and_then(|cursor| partner(&statement, cursor));
        for (at, lexeme) in statement.iter().enumerate() {
            comments(&mut painted, &text[end..lexeme.span.start as usize]);
            let style = if partner == Some(at) { STRONG.underline() } else { style(&statement, at) };
            let _ = write!(painted, "{style}{}{style:#}", lexeme.text(text));
            end = lexeme.span.end as usize;
        }
    }
    comments(&mut painted, &text[end..]);
    painted
}

fn comments(painted: &mut String, gap: &str) {
    let style = if Lexemes::new(gap).next().is_some() { FAINT } else { Style::new() };
    let _ = write!(painted, "{style}{gap}{style:#}");
}

fn partner(statement: &[Lexeme], cursor: usize) -> Option<usize> {
    let closes_at_cursor = |lexeme: &Lexeme| lexeme.span.end as usize == cursor && lexeme.token.nesting() < 0;
    crate::syntax::token::open_bracket(&statement[..statement.iter().position(closes_at_cursor)?])
}

fn style(statement: &[Lexeme], at: usize) -> Style {
    use Token::*;
    let is_called = statement
        .get(at + 1)
        .is_some_and(|next| matches!(next.token, OpenParen | OpenBrace) && statement[at].touches(*next));
    let follows_operand =
        statement[..at].last().is_some_and(|before| before.token.ends_operand() || before.token == Star);
    match statement[at].token {
        Word | Link(_) if is_called => RELATION,
        Link(_) if follows_operand => KEYWORD,
        Keyword(_) | If | Ask | Not | Possibly | And | Or | In | Div | Mod | Within | Informs => KEYWORD,
        Tilde | Implies | Equivalent => KEYWORD,
        Variable | Parameter => VARIABLE,
        Quoted | UnclosedQuote => QUOTED,
        Number | Constant | Label => LITERAL,
        UnclosedComment => FAINT,
        Stray => FAULT,
        _ => Style::new(),
    }
}
