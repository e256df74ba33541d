//! The rows that answer a query. They are kept as ids, and become values only when they are read.

use super::Outcome;
use crate::base::typed;
use crate::engine::FewRows;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::reason::Approximation;
use crate::value::{Dictionary, Id, Value};
use arcstr::ArcStr;
use serde::Deserialize;
use smallvec::SmallVec;
use std::{borrow::Cow, fmt, sync::Arc};

/// The result of a query: distinct rows, in order.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// let answers = kb.ask("age(ann, 31). age(bob, 27). ?- age(Who, Years).")?;
/// assert_eq!(answers.columns().collect::<Vec<_>>(), ["Who", "Years"]);
/// assert_eq!(answers.to_vec::<(&str, u8)>()?, [("ann", 31), ("bob", 27)]);
/// # Ok::<(), sorites::Error>(())
/// ```
#[derive(Clone)]
pub struct Answers {
    columns: Vec<ArcStr>,
    /// Flat rows. A row of no columns is one id.
    ids: Arc<Vec<Id>>,
    dictionary: Arc<Dictionary>,
    /// What a terminal draws for `truth … over`.
    pub(crate) cells: Option<Arc<Approximation>>,
}

impl Answers {
    pub(crate) fn new(columns: Vec<ArcStr>, ids: Vec<Id>, dictionary: Arc<Dictionary>) -> Answers {
        Answers { columns, ids: ids.into(), dictionary, cells: None }
    }

    pub(crate) fn showing(self, cells: Approximation) -> Answers {
        Answers { cells: Some(Arc::new(cells)), ..self }
    }

    /// Keeps the first rows.
    pub(crate) fn truncate(&mut self, rows: usize) {
        Arc::make_mut(&mut self.ids).truncate(rows.saturating_mul(self.columns.len().max(1)));
    }

    pub(crate) fn last_of(outcomes: Vec<Outcome>) -> Result<Answers> {
        let answers = |outcome| if let Outcome::Answers(answers) = outcome { Some(answers) } else { None };
        outcomes.into_iter().rev().find_map(answers).ok_or_else(|| {
            Error::new(Code::Misplaced, "there is no query to answer").with_help("a query starts with `?-`")
        })
    }

    /// The names of the query's variables.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(ArcStr::as_str)
    }

    /// How many rows there are. A query without columns has one if it holds.
    pub fn len(&self) -> usize {
        self.rows().len()
    }

    /// Whether nothing matched.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// The rows, one at a time.
    pub fn rows(&self) -> Rows<'_> {
        Rows { columns: &self.columns, ids: Ids::Borrowed(&self.ids), next: 0, dictionary: &self.dictionary }
    }

    /// Every row, [read](Row::read) as a `T`.
    pub fn to_vec<'a, T: Deserialize<'a>>(&'a self) -> Result<Vec<T>> {
        self.rows().read().collect()
    }

    pub(crate) fn for_writing(&self) -> files::Rows<'_> {
        let (names, arity) = (Some(&self.columns[..]), self.columns.len());
        files::Rows { names, arity, ids: &self.ids, dictionary: &self.dictionary }
    }
}

impl<'a> IntoIterator for &'a Answers {
    type Item = Row<'a>;
    type IntoIter = Rows<'a>;

    fn into_iter(self) -> Rows<'a> {
        self.rows()
    }
}

impl fmt::Debug for Answers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().fmt(f)
    }
}

/// An iterator over the rows of an answer.
#[derive(Clone)]
pub struct Rows<'a> {
    columns: &'a [ArcStr],
    ids: Ids<'a>,
    next: usize,
    dictionary: &'a Dictionary,
}

/// The few rows of a point query are held without an allocation.
#[derive(Clone)]
enum Ids<'a> {
    Borrowed(&'a [Id]),
    Owned(FewRows),
}

impl std::ops::Deref for Ids<'_> {
    type Target = [Id];

    #[inline]
    fn deref(&self) -> &[Id] {
        match self {
            Ids::Borrowed(ids) => ids,
            Ids::Owned(ids) => ids,
        }
    }
}

impl<'a> Rows<'a> {
    #[inline]
    pub(crate) fn new(columns: &'a [ArcStr], ids: FewRows, dictionary: &'a Dictionary) -> Self {
        Rows { columns, ids: Ids::Owned(ids), next: 0, dictionary }
    }

    /// [Reads](Row::read) each row as a `T`, when it is reached.
    pub fn read<T: Deserialize<'a>>(self) -> impl ExactSizeIterator<Item = Result<T>> + use<'a, T> {
        self.map(|row| row.read())
    }

    pub(crate) fn into_answers(self, dictionary: &Arc<Dictionary>) -> Answers {
        Answers::new(self.columns.to_vec(), self.ids.to_vec(), Arc::clone(dictionary))
    }

    fn stride(&self) -> usize {
        self.columns.len().max(1)
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    #[inline]
    fn next(&mut self) -> Option<Row<'a>> {
        let ids = self.ids.get(self.next..self.next + self.stride())?;
        let ids = ids[..self.columns.len()].iter().copied().collect();
        self.next += self.stride();
        Some(Row { columns: self.columns, ids, dictionary: self.dictionary })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = (self.ids.len() - self.next) / self.stride();
        (left, Some(left))
    }
}

impl ExactSizeIterator for Rows<'_> {}

impl fmt::Debug for Rows<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

/// One row of an answer.
#[derive(Clone)]
pub struct Row<'a> {
    columns: &'a [ArcStr],
    ids: SmallVec<[Id; 4]>,
    dictionary: &'a Dictionary,
}

impl<'a> Row<'a> {
    /// The value of the variable with this name.
    pub fn get(&self, column: &str) -> Option<Value> {
        self.cells().find(|(name, _)| *name == column).map(|(_, value)| value.into_owned())
    }

    /// The values, in the order of the columns.
    pub fn values(&self) -> impl ExactSizeIterator<Item = Value> + '_ {
        self.cells().map(|(_, value)| value.into_owned())
    }

    /// The row as a tuple, by position; as a struct, whose field `first_name` takes the variable `FirstName`;
    /// or, if there is one column, as a plain value. Text can be borrowed.
    pub fn read<T: Deserialize<'a>>(&self) -> Result<T> {
        typed::read_row(self)
    }

    pub(crate) fn cells(&self) -> impl ExactSizeIterator<Item = (&'a str, Cow<'a, Value>)> + '_ {
        self.columns.iter().zip(&self.ids).map(|(name, &id)| (name.as_str(), self.dictionary.value(id)))
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for (name, value) in self.cells() {
            map.entry(&format_args!("{name}"), &format_args!("{value}"));
        }
        map.finish()
    }
}
