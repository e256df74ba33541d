use miette::{MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use std::{fmt, ops::Range, sync::Arc, sync::OnceLock};

/// Named text that statements were read from.
pub struct Source {
    name: String,
    text: String,
    first_line: usize,
    line_ends: OnceLock<Vec<usize>>,
}

impl Source {
    /// A whole file or entry.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Source> {
        Source::excerpt(name, text, 1)
    }

    /// Part of a file, which starts on the line `first_line` of it.
    pub fn excerpt(name: impl Into<String>, text: impl Into<String>, first_line: usize) -> Arc<Source> {
        Arc::new(Source { name: name.into(), text: text.into(), first_line, line_ends: OnceLock::new() })
    }

    /// The name that messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl SourceCode for Source {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let found = self.text.read_span(span, lines_before, lines_after)?;
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            found.data(),
            *found.span(),
            found.line() + self.first_line.saturating_sub(1),
            found.column(),
            found.line_count(),
        )))
    }
}

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// As indexes into the source's text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }
}

/// A span together with its source. It prints as `file:line`.
#[derive(Clone, Debug)]
pub struct Place {
    /// The text that holds it.
    pub source: Arc<Source>,
    /// Where in that text.
    pub span: Span,
}

impl Place {
    /// The place `span` in `source`.
    pub fn new(source: &Arc<Source>, span: Span) -> Place {
        Place { source: Arc::clone(source), span }
    }

    /// For what the host program does, which is written in no source. Errors do not point at it.
    pub(crate) fn nowhere() -> Place {
        Place::new(&Source::new("", ""), Span::default())
    }

    pub(super) fn is_nowhere(&self) -> bool {
        self.source.name.is_empty() && self.source.text.is_empty()
    }

    /// The text at this place.
    pub fn text(&self) -> &str {
        self.source.text.get(self.span.range()).unwrap_or_default()
    }

    /// The line that it starts on, counting from 1.
    pub fn line(&self) -> usize {
        let source = &self.source;
        let ends =
            source.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', source.text.as_bytes()).collect());
        source.first_line + ends.partition_point(|&end| end < self.span.start as usize)
    }

    pub(super) fn shares_source(&self, other: &Place) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}
