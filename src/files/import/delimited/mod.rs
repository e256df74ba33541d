//! CSV, TSV and `.facts`: works out a file's layout from its first rows, and then reads the rest.

mod blocks;
mod header;
mod rows;
mod sample;
mod scan;

use super::bytes::Bytes;
use super::flaw::{Flaw, counted, shown, utf8};
use super::reading::Style;
use super::schema::Head;
use super::{Chunks, Load, Shape};
use crate::files::format::Format;
use crate::files::spelling::SEPARATORS;
use sample::{Row, SAMPLE_ROWS, Sample};
use scan::{Dialect, Halt, is_break};

/// How to read the rows below the header.
struct Layout<'a> {
    /// The offset of the first.
    start: usize,
    dialect: Dialect,
    style: Style<'a>,
    /// The column that each cell goes to. One that goes nowhere must be empty.
    slots: Vec<Option<usize>>,
    has_header: bool,
}

pub(super) fn read(bytes: &Bytes, format: Format, load: &mut Load) -> Result<Chunks, Flaw> {
    let (mut buffer, mut size) = (Vec::new(), 1 << 13);
    let layout = loop {
        load.job.check()?;
        load.job.reserve(size)?;
        let is_all = size >= bytes.len();
        let text = whole_lines(bytes.read(0, size, &mut buffer)?, is_all, 0)?;
        let sample = sample(text, format, load);
        let wanted = if size < 1 << 20 { SAMPLE_ROWS } else { 3 };
        if is_all || sample.rows.len() >= wanted || matches!(sample.halt, Some(Halt::Flaw(_))) {
            break layout(sample, format, load)?;
        }
        size *= 4;
    };
    let Some(layout) = layout else { return Ok(Vec::new()) };
    let chunks = blocks::read(bytes, &layout, load)?;
    load.review_guesses(&chunks, layout.dialect.delimiter == b';')?;
    if let Some(at) = total_at_end(bytes, &layout)?.filter(|_| layout.has_header) {
        let lines = load.import.options.skip_last + 1;
        let remark = format!("this row is a fact; if it holds the totals, add `with skip_last: {lines}`");
        load.remarks.push((Some(at), remark));
    }
    Ok(chunks)
}

/// The offset of the last row, if its first cell is a word for a total.
fn total_at_end(bytes: &Bytes, layout: &Layout) -> Result<Option<usize>, Flaw> {
    let (from, mut buffer) = (bytes.len().saturating_sub(1 << 12).max(layout.start), Vec::new());
    let end = bytes.read(from, bytes.len().saturating_sub(from), &mut buffer)?.trim_ascii_end();
    Ok(end.iter().rposition(|&byte| is_break(byte)).and_then(|at| {
        let cell = end[at + 1..].split(|&byte| byte == layout.dialect.delimiter).next()?;
        let word = str::from_utf8(cell).ok()?.trim_matches(['"', ' ', ':']).to_lowercase();
        ["total", "totals", "grand total", "sum"].contains(&&*word).then_some(from + at + 1)
    }))
}

/// `bytes` are from the offset `start`. Unless they reach the file's end, their last line may be cut short.
fn whole_lines(bytes: &[u8], reaches_end: bool, start: usize) -> Result<&str, Flaw> {
    let end = if reaches_end {
        bytes.len()
    } else {
        bytes.iter().rposition(|&byte| is_break(byte)).map_or(0, |at| at + 1)
    };
    utf8(&bytes[..end], start)
}

fn wants_header(load: &Load) -> bool {
    load.import.shape == Shape::Table || load.import.options.header == Some(true)
}

fn sample<'a>(text: &'a str, format: Format, load: &Load) -> Sample<'a> {
    let options = load.import.options;
    let line_end = |at: usize| match text[at..].find(['\r', '\n']) {
        Some(found) => at + found + if text[at + found..].starts_with("\r\n") { 2 } else { 1 },
        None => text.len(),
    };
    let mut start = (0..options.skip.unwrap_or(0).min(text.len())).fold(0, |at, _| line_end(at));
    let is_open = matches!(format, Format::Csv | Format::Tsv);
    // Excel reads the separator from such a first line.
    let hint = match text.as_bytes()[start..] {
        [b's', b'e', b'p', b'=', sign, b'\r' | b'\n', ..] if is_open && SEPARATORS.contains(&sign) => {
            Some(sign)
        }
        _ => None,
    };
    if hint.is_some() {
        start = line_end(start);
    }
    let given = options.delimiter.filter(|_| format != Format::Xlsx).or(hint);
    let dialect = Dialect {
        delimiter: given.unwrap_or(if format == Format::Csv { b',' } else { b'\t' }),
        has_quotes: format == Format::Xlsx || options.quotes.unwrap_or(format != Format::Facts),
        keeps_spaces: format == Format::Facts,
    };
    let sample = Sample::new(text, start, dialect);
    let is_one_column = load.import.shape == Shape::Facts && load.schema.arity() == Some(1);
    if is_open && given.is_none() && !is_one_column {
        sample.sniff(text, start, wants_header(load))
    } else {
        sample
    }
}

/// `None` for a file without rows.
fn layout<'a>(sample: Sample, format: Format, load: &mut Load<'a>) -> Result<Option<Layout<'a>>, Flaw> {
    let (options, dialect) = (load.import.options, sample.dialect);
    let top = if wants_header(load) && options.skip.is_none() { sample.title_rows() } else { 0 };
    let Some(first) = sample.rows.get(top) else {
        return match sample.halt {
            Some(halt) => Err(halt.into()),
            None if load.import.shape == Shape::Table => Err(Flaw::new(
                0,
                "the file is empty, so it has no header",
                "start it with the columns' names",
            )),
            None => Ok(None),
        };
    };
    let texts: Vec<&str> = first.cells.iter().map(|cell| &*cell.text).collect();
    let is_own_header = options.header.is_none() && format != Format::Facts && load.schema.is_header(&texts);
    let has_header = wants_header(load) || is_own_header;
    remark_on(&sample, top, has_header, format, load);

    let (kept, names) = if has_header {
        if options.skip.is_none() {
            sample.check_header(top)?;
        }
        let (kept, names) = named_columns(&sample.rows[top..]);
        (kept, Some(names))
    } else {
        // A separator at each line's end is no column if the relation has no room for one.
        let least = first.filled().last().map_or(0, |(column, _)| column + 1);
        let arity = load.schema.arity().filter(|arity| (least.max(1)..texts.len()).contains(arity));
        ((0..arity.unwrap_or(texts.len())).collect(), None)
    };
    let bound = load.schema.bind(&Head { at: first.at, width: kept.len(), names, is_sparse: false })?;
    let mut slots = vec![None; kept.last().map_or(0, |last| last + 1)];
    for (column, slot) in kept.into_iter().zip(bound) {
        slots[column] = Some(slot);
        let body = top + usize::from(has_header);
        load.schema.guesses[slot].has_numbers = sample.is_mostly_numbers(column, body);
        let is_open = format != Format::Facts && load.schema.columns[slot].kind.is_none();
        if let Some((at, unit)) = sample.unit_of(column, body).filter(|_| is_open) {
            let (title, unit) = (load.schema.columns[slot].title(), shown(unit));
            load.remarks.push((Some(at), format!("{title} stays text, as its numbers have the unit {unit}")));
        }
    }

    let style = Style {
        is_literal: format == Format::Facts,
        guards_formulas: format == Format::Csv,
        quotes_all: sample.rows[top..].iter().take(2).any(|row| quotes_all(row, dialect, &options.missing)),
        decimal: options.decimal.filter(|_| format != Format::Xlsx || options.decimal == Some(b'.')),
        missing: &options.missing,
    };
    Ok(Some(Layout {
        start: if has_header { first.end } else { first.at },
        dialect,
        style,
        slots,
        has_header,
    }))
}

/// Tells the user of each choice about the layout that they might not expect.
fn remark_on(sample: &Sample, top: usize, has_header: bool, format: Format, load: &mut Load) {
    if has_header && !wants_header(load) {
        load.remarks
            .push((Some(sample.rows[top].at), "took the columns' names as a header, not as a fact".into()));
    }
    if let Some((_, title)) = sample.rows[..top].iter().flat_map(Row::filled).next() {
        let remark = format!("skipped {} above the header, from {}", counted(top, "row"), shown(title));
        load.remarks.push((Some(sample.rows[0].at), remark));
    }
    let delimiter = sample.dialect.delimiter;
    let usual = if format == Format::Csv { b',' } else { b'\t' };
    if !has_header && load.import.options.delimiter.is_none() && delimiter != usual {
        load.remarks.push((None, format!("took {:?} as the separator", char::from(delimiter).to_string())));
    }
    if has_header || format == Format::Facts {
        return;
    }
    let mut remark = |text: &str| load.remarks.push((Some(sample.rows[0].at), text.into()));
    if sample.heads_numbers(0) {
        remark("this row is a fact; if it is a header, use `import table` or `with header: true`");
    }
    let ends_empty = |row: &Row| row.cells.last().is_some_and(|cell| cell.text.is_empty() && !cell.is_quoted);
    if load.schema.arity().is_none() && sample.rows.iter().all(ends_empty) {
        remark(
            "the rows end in a separator, so the last column is null; a declared relation can leave it out",
        );
    }
}

/// The positions and names of the columns, less those with neither a name nor a cell.
fn named_columns(rows: &[Row]) -> (Vec<usize>, Vec<String>) {
    let is_used = |column: usize| {
        rows.iter().any(|row| row.cells.get(column).is_some_and(|cell| !cell.text.is_empty()))
    };
    let name = |column: usize| match rows[0].cells[column].text.trim() {
        "" => format!("column_{}", column + 1),
        name => name.to_owned(),
    };
    (0..rows[0].cells.len()).filter(|&column| is_used(column)).map(|column| (column, name(column))).unzip()
}

/// Whether each cell is in quotes, though one has no need of them.
fn quotes_all(row: &Row, dialect: Dialect, missing: &[String]) -> bool {
    let is_plain = |text: &str| {
        let is_word =
            |c: char| c.is_alphanumeric() || " ._-".contains(c) && c != char::from(dialect.delimiter);
        text.trim() == text && text.chars().all(is_word) && !missing.iter().any(|mark| mark == text)
    };
    row.cells.iter().all(|cell| cell.is_quoted) && row.filled().any(|(_, text)| is_plain(text))
}
