//! The formatter. It moves only white space, so literals, comments and parentheses stay as written.

mod page;
mod piece;

use super::ast::StatementKind;
use super::reader::Reader;
use super::token::Token;
use crate::error::{Result, Source};
use page::{Page, WIDTH};
use piece::{Break, Piece};
use std::sync::Arc;
use unicode_width::UnicodeWidthStr;

const INDENT: usize = 4;
/// Whatever nests deeper stays on one line, which also bounds the recursion.
const MAX_INDENT: usize = 60;

/// Lays a program out in the standard way, or gives its syntax errors.
pub fn format(source: &Arc<Source>) -> Result<String> {
    let text = source.text();
    let (mut reader, mut lexemes) = (Reader::new(text), Vec::new());
    let mut page = Page::default();
    let (mut end, mut after_short_fact) = (0, false);
    for statement in super::statements(source) {
        let statement = statement?;
        reader.read(&mut lexemes);
        let pieces = piece::pieces(text, &lexemes);
        let gap = &text[end..statement.span.start as usize];
        let is_fact = matches!(statement.kind, StatementKind::Fact(_));
        let shares_line = is_fact && after_short_fact && gap.chars().all(|c| c == ' ' || c == '\t');
        if shares_line && fits(&pieces, page.column() + 1) {
            page.write(" ");
        } else {
            page.between_statements(gap);
        }
        after_short_fact = is_fact && fits(&pieces, page.column());
        // Under `?- `, the parts of a query line up.
        let opens_with_body = matches!(lexemes[0].token, Token::Ask | Token::If);
        lay_out(&mut page, &pieces, if opens_with_body { 3 } else { INDENT });
        end = statement.span.end as usize;
    }
    page.between_statements(&text[end..]);
    let uses_crlf = text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count();
    Ok(page.finish(if uses_crlf { "\r\n" } else { "\n" }))
}

fn fits(pieces: &[Piece], column: usize) -> bool {
    let Some((first, rest)) = pieces.split_first() else { return true };
    let within = |column: usize| (column <= WIDTH).then_some(column);
    let end = within(column + first.text.width())
        .and_then(|start| rest.iter().try_fold(start, |column, piece| within(column + piece.flat_width()?)));
    end.is_some()
}

/// Writes pieces, the gap before the first of which is written. Further lines start at `indent`.
fn lay_out(page: &mut Page, pieces: &[Piece], indent: usize) {
    if indent > MAX_INDENT || fits(pieces, page.column()) {
        flat(page, pieces, indent);
    } else {
        broken(page, pieces, indent);
    }
}

fn flat(page: &mut Page, pieces: &[Piece], indent: usize) {
    for (at, piece) in pieces.iter().enumerate() {
        if at > 0 {
            page.before(piece, false, indent);
        }
        page.write(piece.text);
    }
}

/// Breaks at every place of the loosest kind that is outside all brackets.
fn broken(page: &mut Page, pieces: &[Piece], indent: usize) {
    let depth = pieces[0].depth;
    let break_before = |piece: &Piece| piece.break_before.filter(|_| piece.depth == depth);
    let Some(loosest) = pieces[1..].iter().filter_map(break_before).min() else {
        return opened(page, pieces, indent);
    };
    let parts = || pieces.chunk_by(|_, next| break_before(next) != Some(loosest));
    let fills = depth > 0 && parts().all(|part| part.len() <= 3 && part[0].token != Token::Variable);
    for (at, part) in parts().enumerate() {
        let first = &part[0];
        if at > 0 {
            page.before(first, !fills || !fits(part, page.column() + 1), indent);
        }
        let has_conditions =
            || part.iter().filter_map(break_before).any(|kind| (Break::Or..=Break::And).contains(&kind));
        match loosest {
            Break::Body if at > 0 && has_conditions() => broken(page, part, indent),
            Break::And | Break::Sum => lay_out(page, part, indent + INDENT),
            Break::Clause | Break::Arrow | Break::Or if at > 0 => {
                lay_out(page, part, indent + first.text.width() + 1)
            }
            _ => lay_out(page, part, indent),
        }
    }
}

/// Puts what is inside brackets on lines of its own, for each pair that does not fit.
fn opened(page: &mut Page, pieces: &[Piece], indent: usize) {
    let depth = pieces[0].depth;
    let mut rest = pieces;
    while let Some(open) = rest.iter().position(|piece| piece.token.nesting() > 0) {
        let close = open + 1 + rest[open + 1..].iter().take_while(|piece| piece.depth > depth).count();
        let next_open = rest[close..].iter().position(|piece| piece.token.nesting() > 0);
        let through = next_open.map_or(rest.len(), |next| close + next + 1);
        let inside = &rest[open + 1..close];
        let stays = inside.len() <= 1 || fits(&rest[..through], page.column());
        flat(page, &rest[..if stays { close } else { open + 1 }], indent);
        if stays {
            page.before(&rest[close], false, indent);
        } else {
            let outer = page.indent();
            page.before(&inside[0], true, outer + INDENT);
            lay_out(page, inside, outer + INDENT);
            page.before(&rest[close], true, outer);
        }
        rest = &rest[close..];
    }
    flat(page, rest, indent);
}
