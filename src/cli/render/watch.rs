//! What a commit did to a watched query.

use super::results::{Format, write_rows};
use crate::base::Answers;
use crate::files::Rows;
use arcstr::{ArcStr, literal};
use std::io::{self, Write};

/// In a table, each row starts with the watch's number and what became of the row.
pub fn write(
    out: &mut dyn Write,
    watch: usize,
    (added, removed): (&Answers, &Answers),
    format: Format,
    screen: Option<usize>,
) -> io::Result<()> {
    let Rows { arity, dictionary, .. } = added.for_writing();
    let names = [literal!("watch"), literal!("change")].into_iter().chain(added.columns().map(ArcStr::from));
    let (names, mut ids) = (names.collect::<Vec<_>>(), Vec::new());
    for (change, answers) in [("removed", removed), ("added", added)] {
        let start = [dictionary.intern_int(watch as i64), dictionary.intern_text(change)];
        ids.extend(
            answers.for_writing().ids.chunks(arity.max(1)).flat_map(|row| start.iter().chain(&row[..arity])),
        );
    }
    write_rows(out, Rows { names: Some(&names), arity: names.len(), ids: &ids, dictionary }, format, screen)
}
