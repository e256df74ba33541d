//! Errors and warnings, shown with the lines that they point at.

use super::text::{clip, harmless, is_harmful};
use crate::error::Error;
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError,
    MietteSpanContents, Report, SourceCode, SourceSpan, SpanContents,
};
use std::ops::Range;

/// How many bytes of a line are shown under a label, and on either side of it.
const MARKED: usize = 120;
const MARGIN: usize = 80;
const MAX_SENTENCE: usize = 2_000;
const MAX_RELATED: usize = 20;

/// The error and those related to it. Sentences are wrapped only to a `screen`'s width, so that in a log their
/// words can be searched for.
pub fn describe(error: &Error, coloured: bool, screen: Option<usize>) -> String {
    let theme = if coloured { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(screen.is_some())
        .with_width(screen.unwrap_or(usize::MAX))
        .with_break_words(false)
        .with_word_separator(textwrap::WordSeparator::AsciiSpace)
        .with_word_splitter(textwrap::WordSplitter::NoHyphenation)
        .with_links(false);
    let mut errors = Vec::new();
    let mut waiting = vec![error];
    while let Some(error) = waiting.pop() {
        errors.push(error);
        waiting.extend(error.related().iter().rev());
    }
    let mut text = String::new();
    for error in errors.iter().take(MAX_RELATED) {
        let _ = handler.render_report(&mut text, report(error).as_ref());
    }
    if errors.len() > MAX_RELATED {
        text += &format!("and {} more\n", errors.len() - MAX_RELATED);
    }
    text
}

fn report(error: &Error) -> Report {
    let sentence = |text: &str| clip(&harmless(text), MAX_SENTENCE).into_owned();
    let kind = if error.code().is_warning() { "warning" } else { "error" };
    let mut diagnostic = MietteDiagnostic::new(sentence(error.message()));
    diagnostic.code = Some(format!("{kind} {}", error.code()));
    diagnostic.severity = error.severity();
    diagnostic.help = error.help().map(sentence);
    let (Some(place), Some(labels)) = (error.place(), error.labels()) else { return Report::new(diagnostic) };

    let source = place.source.text();
    let labels: Vec<_> = labels.collect();
    let marks: Vec<_> = labels.iter().map(|label| first_line(source, label)).collect();
    let main = marks[0].start;
    let mut excerpt = Excerpt { name: sentence(place.source.name()), ..Excerpt::default() };
    let mut in_order = marks.clone();
    in_order.sort_by_key(|mark| mark.start);
    let lines_to = |at: usize| memchr::memchr_iter(b'\n', &source.as_bytes()[..at]).count();
    for mark in in_order {
        let line = place.line() - 1 + lines_to(mark.start) - lines_to(main);
        excerpt.show(source, mark, line);
    }
    excerpt.close(source);
    let moved = labels.iter().zip(&marks).enumerate().map(|(at, (label, mark))| {
        let (text, span) =
            (label.label().map(sentence), excerpt.position(mark.start)..excerpt.position(mark.end));
        if at == 0 {
            LabeledSpan::new_primary_with_span(text, span)
        } else {
            LabeledSpan::new_with_span(text, span)
        }
    });
    diagnostic.labels = Some(moved.collect());
    Report::new(diagnostic).with_source_code(excerpt)
}

fn first_line(source: &str, label: &LabeledSpan) -> Range<usize> {
    let start = source.floor_char_boundary(label.offset());
    let end = source.floor_char_boundary(start + label.len().min(MARKED));
    start..end.min(line_around(source, start).end).max(start)
}

fn line_around(source: &str, at: usize) -> Range<usize> {
    let end = source[at..].find(['\r', '\n']).map_or(source.len(), |length| at + length);
    source[..at].rfind('\n').map_or(0, |before| before + 1)..end
}

/// Only the marked parts of the marked lines of a source, so that a huge line cannot flood the screen.
#[derive(Default)]
struct Excerpt {
    name: String,
    text: String,
    pieces: Vec<Piece>,
}

/// A stretch of one line.
struct Piece {
    in_source: Range<usize>,
    in_excerpt: usize,
    line: usize,
    column: usize,
}

impl Excerpt {
    /// Marks must come in order.
    fn show(&mut self, source: &str, mark: Range<usize>, line: usize) {
        let whole = line_around(source, mark.start);
        let shown = self.pieces.last().filter(|last| last.line == line).map(|last| last.in_source.end);
        if shown.is_none() {
            self.close(source);
        }
        let shown = shown.unwrap_or(whole.start);
        let start = source.floor_char_boundary(mark.start.saturating_sub(MARGIN)).max(shown);
        let end = source.floor_char_boundary(mark.end + MARGIN).min(whole.end).max(start);
        if start > shown {
            self.text.push('…');
        }
        let column = source[whole.start..start].chars().count();
        self.pieces.push(Piece { in_source: start..end, in_excerpt: self.text.len(), line, column });
        for c in source[start..end].chars() {
            // A stand-in of the same length keeps the offsets right.
            match c.len_utf8() {
                _ if c == '\t' || !is_harmful(c) => self.text.push(c),
                length => self.text.extend(std::iter::repeat_n('?', length)),
            }
        }
    }

    fn close(&mut self, source: &str) {
        if let Some(last) = self.pieces.last() {
            let is_cut = last.in_source.end < line_around(source, last.in_source.end).end;
            self.text += if is_cut { "…\n" } else { "\n" };
        }
    }

    fn position(&self, in_source: usize) -> usize {
        let piece = self.pieces.iter().rfind(|piece| piece.in_source.start <= in_source);
        piece.map_or(0, |piece| piece.in_excerpt + in_source.min(piece.in_source.end) - piece.in_source.start)
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let at = span.offset();
        let piece =
            self.pieces.iter().rfind(|piece| piece.in_excerpt <= at).ok_or(MietteError::OutOfBounds)?;
        let lines = line_around(&self.text, at).start..line_around(&self.text, at + span.len()).end + 1;
        let shown = &self.text[lines.clone()];
        let column = piece.column + self.text[piece.in_excerpt..at].chars().count();
        let (name, count) = (self.name.clone(), shown.lines().count());
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            shown.as_bytes(),
            lines.into(),
            piece.line,
            column,
            count,
        )))
    }
}
