//! Each kind of result, in each format.

use super::{regions, table, text::harmless, watch};
use crate::base::{Outcome, RelationSummary, count};
use crate::files::{self, Rows};
use crate::value::{Dictionary, Value};
use arcstr::{ArcStr, literal};
use std::io::{self, Write};

/// A terminal shows no more lines of source than this.
const MAX_LINES: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Tsv,
    Json,
    // Graphviz for proofs, and tables for the rest.
    Dot,
}

/// Tables are cut to fit `screen`, a terminal's width.
pub fn write(
    out: &mut dyn Write,
    outcome: &Outcome,
    format: Format,
    screen: Option<usize>,
) -> io::Result<()> {
    match (outcome, format) {
        (_, Format::Json) => outcome.write_json(out),
        (Outcome::Answers(answers), Format::Table)
            if let (Some(cells), Some(screen)) = (&answers.cells, screen) =>
        {
            regions::write(out, cells, screen)
        }
        (Outcome::Answers(answers), Format::Table) if answers.columns().eq(["truth"]) => {
            answers.rows().read::<&str>().flatten().try_for_each(|word| writeln!(out, "{word}"))
        }
        (Outcome::Answers(answers), _) => write_rows(out, answers.for_writing(), format, screen),
        (Outcome::Source(text), _) => write_source(out, text, screen),
        (Outcome::Relations(relations), Format::Table) if relations.is_empty() => {
            writeln!(out, "no relations")
        }
        (Outcome::Relations(relations), _) => write_relations(out, relations, format, screen),
        (Outcome::Watched { watch, added, removed }, _) => {
            watch::write(out, *watch, (added, removed), format, screen)
        }
        (_, Format::Dot) => write_source(out, &outcome.prose(true).unwrap_or_default(), None),
        _ => write_source(out, &outcome.prose(false).unwrap_or_default(), screen),
    }
}

pub(super) fn write_source(out: &mut dyn Write, text: &str, screen: Option<usize>) -> io::Result<()> {
    let mut lines = text.lines();
    for line in lines.by_ref().take(if screen.is_some() { MAX_LINES } else { usize::MAX }) {
        writeln!(out, "{}", harmless(line))?;
    }
    match lines.count() {
        0 => Ok(()),
        left => writeln!(out, "% and {}", count(left, "more line")),
    }
}

pub(super) fn write_rows(
    out: &mut dyn Write,
    rows: Rows,
    format: Format,
    screen: Option<usize>,
) -> io::Result<()> {
    match format {
        _ if rows.arity == 0 => writeln!(out, "{}", !rows.ids.is_empty()),
        Format::Csv => files::write_csv(out, rows),
        Format::Tsv => files::write_tsv(out, rows),
        _ => table::write(out, rows, screen),
    }
}

fn write_relations(
    out: &mut dyn Write,
    relations: &[RelationSummary],
    format: Format,
    screen: Option<usize>,
) -> io::Result<()> {
    const NAMES: [ArcStr; 5] =
        [literal!("relation"), literal!("arity"), literal!("stated"), literal!("rules"), literal!("columns")];
    let cells = |relation: &RelationSummary| {
        let [arity, facts, rules] =
            [relation.arity, relation.facts, relation.rules].map(|n| Value::from(n as i64));
        let columns = match format {
            _ if !relation.columns.is_empty() => relation.columns.join(", ").as_str().into(),
            Format::Csv | Format::Tsv => Value::Null,
            _ => "-".into(),
        };
        [relation.name.as_str().into(), arity, facts, rules, columns]
    };
    let dictionary = Dictionary::default();
    let ids: Vec<_> = relations.iter().flat_map(cells).map(|value| dictionary.intern(&value)).collect();
    write_rows(
        out,
        Rows { names: Some(&NAMES), arity: NAMES.len(), ids: &ids, dictionary: &dictionary },
        format,
        screen,
    )
}
