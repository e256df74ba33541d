//! What the text in a column, taken as a whole, says of the way it was typed.

use super::{Chunks, Load};
use crate::error::Result;
use crate::files::spelling::{is_missing_mark, is_number};
use crate::value::{Brief, Id, Kind, Value, Word};
use arcstr::ArcStr;
use hashbrown::HashMap;
use indexmap::IndexSet;

/// With more words than this among its numbers, a column is likelier to be text than to have gaps.
const MOST_STRAYS: usize = 5;
/// A column with more values than this holds names, and not categories.
const MOST_CATEGORIES: usize = 1_000;
/// Remarks rest on this many rows, so that they cost a large file no time.
const ROWS_LOOKED_AT: usize = 100_000;

impl Load<'_> {
    /// The different texts in a column's first rows, in the order in which they appear.
    fn texts<'c>(&'c self, chunks: &'c [Vec<Id>], column: usize) -> impl Iterator<Item = ArcStr> + 'c {
        let (width, mut seen) = (self.schema.columns.len(), hashbrown::HashSet::new());
        let cells = chunks.iter().flat_map(move |chunk| chunk.iter().skip(column).step_by(width));
        let different = cells.take(ROWS_LOOKED_AT).filter(move |&&id| seen.insert(id));
        different.filter_map(|&id| match &*self.dictionary.value(id) {
            Value::Text(text) => Some(text.clone()),
            _ => None,
        })
    }

    /// The option that would make numbers of these columns, if a few words are all that stands in the way.
    pub(super) fn option_for_strays(&self, chunks: &[Vec<Id>], columns: &[usize]) -> Option<String> {
        let strays = |&column: &usize| {
            let is_stray = |text: &ArcStr| !(text.is_empty() || is_missing_mark(text) || is_number(text));
            let strays: Vec<_> = self.texts(chunks, column).filter(is_stray).take(MOST_STRAYS + 1).collect();
            let is_word = |text: &ArcStr| text.len() <= 20 && !text.contains(|c: char| c.is_ascii_digit());
            (strays.len() <= MOST_STRAYS && strays.iter().all(is_word)).then_some(strays)
        };
        let strays: Vec<ArcStr> = columns.iter().filter_map(strays).flatten().collect();
        let given = self.import.options.missing.iter().map(String::as_str);
        let marks: IndexSet<&str> = given.chain(strays.iter().map(ArcStr::as_str)).collect();
        let marks: Vec<String> = marks.into_iter().map(|mark| Value::from(mark).to_string()).collect();
        (!strays.is_empty()).then(|| format!("with missing: [{}]", marks.join(", ")))
    }

    /// Carries out the option `lower_case`.
    pub(super) fn lower_case(&self, chunks: &mut Chunks) -> Result<()> {
        let mut lowered = HashMap::new();
        let lower = |id| match &*self.dictionary.value(id) {
            Value::Text(text) => self.dictionary.intern_text(&text.to_lowercase()),
            _ => id,
        };
        for name in &self.import.options.lower_case {
            let column = self.schema.position_of(name)?;
            for chunk in &mut *chunks {
                self.job.check()?;
                for id in chunk.iter_mut().skip(column).step_by(self.schema.columns.len()) {
                    *id = *lowered.entry(*id).or_insert_with(|| lower(*id));
                }
            }
        }
        Ok(())
    }

    /// `Yes` and `YES` are two values to every rule and learner, but were seldom meant so.
    pub(super) fn remark_on_case(&self, chunks: &Chunks) -> Result<Option<String>> {
        let (mut columns, mut example) = (Vec::new(), None);
        let names = self.schema.names().unwrap_or_default();
        for (column, name) in names.iter().enumerate().skip(1) {
            self.job.check()?;
            if self.schema.guesses[column].reading.kind() == Kind::Text
                && let Some(pair) = self.differing_in_case(chunks, column)
            {
                columns.push(name.as_str());
                example.get_or_insert(pair);
            }
        }
        let given = self.import.options.lower_case.iter().map(String::as_str);
        let columns: Vec<String> = given.chain(columns).map(|name| Word(name).to_string()).collect();
        Ok(example.map(|[one, other]| {
            format!(
                "{}: {} and {} are different values; `with lower_case: [{}]` joins such spellings",
                self.import.path,
                Brief(&one),
                Brief(&other),
                columns.join(", ")
            )
        }))
    }

    fn differing_in_case(&self, chunks: &Chunks, column: usize) -> Option<[Value; 2]> {
        let texts: Vec<ArcStr> = self.texts(chunks, column).take(MOST_CATEGORIES + 1).collect();
        let mut spellings = HashMap::new();
        // Single letters are codes, in which case often counts.
        let mut words = texts.iter().filter(|text| texts.len() <= MOST_CATEGORIES && text.len() > 1);
        words.find_map(|text| {
            let first = spellings.insert(text.to_lowercase(), text)?;
            Some([first, text].map(|text| text.as_str().into()))
        })
    }
}
