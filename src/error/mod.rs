//! The one error type: a code, what went wrong, where, and a way out.

mod code;
mod source;
mod suggest;

pub use code::Code;
pub use source::{Place, Source, Span};
pub(crate) use suggest::closest;

use miette::{Diagnostic, LabeledSpan, Severity, SourceCode};
use std::fmt::Display;

/// The result of anything that sorites can refuse.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal or, if its [`Code`] says so, a warning.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    message: String,
    labels: Vec<(Place, String)>,
    help: Option<String>,
    related: Vec<Error>,
}

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        Error(Box::new(Details { code, message, labels: Vec::new(), help: None, related: Vec::new() }))
    }

    /// Points at a place. The first one given is the main one; one in another source becomes a related note.
    pub(crate) fn at(mut self, place: Place, label: impl Into<String>) -> Self {
        if place.is_nowhere() {
            return self;
        }
        if self.place().is_some_and(|main| !main.shares_source(&place)) {
            let note = Error::new(self.code(), label).at(place, "here");
            return self.and(note);
        }
        self.0.labels.push((place, label.into()));
        self
    }

    /// Points at a place, unless a nearer one is known.
    pub(crate) fn or_at(self, place: &Place, label: impl Into<String>) -> Self {
        if self.place().is_some() { self } else { self.at(place.clone(), label) }
    }

    pub(crate) fn without_place(mut self) -> Self {
        self.0.labels.clear();
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn with_message(mut self, message: impl Into<String>) -> Self {
        self.0.message = message.into();
        self
    }

    pub(crate) fn with_code(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    /// Reports another error together with this one.
    pub(crate) fn and(mut self, other: Error) -> Self {
        self.0.related.push(other);
        self
    }

    /// What kind of error this is.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What went wrong, in one sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it went wrong.
    pub fn place(&self) -> Option<&Place> {
        self.0.labels.first().map(|(place, _)| place)
    }

    pub(crate) fn labelled_places(&self) -> &[(Place, String)] {
        &self.0.labels
    }

    /// The way out.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Further errors that were found at the same time.
    pub fn related(&self) -> &[Error] {
        &self.0.related
    }
}

impl Diagnostic for Error {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.0.code))
    }

    fn severity(&self) -> Option<Severity> {
        Some(if self.0.code.is_warning() { Severity::Warning } else { Severity::Error })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.0.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&*self.place()?.source)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        self.place()?;
        let label = |(place, text): &(Place, String)| {
            LabeledSpan::new_with_span((!text.is_empty()).then(|| text.clone()), place.span.range())
        };
        Some(Box::new(self.0.labels.iter().map(label)))
    }

    fn related<'a>(&'a self) -> Option<Box<dyn Iterator<Item = &'a dyn Diagnostic> + 'a>> {
        Some(Box::new(self.0.related.iter().map(|error| error as &dyn Diagnostic)))
    }
}
