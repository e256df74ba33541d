//! Writes a workbook's sheet out as tab-separated text, so that it is read like any other table.

use super::Load;
use super::bytes::Bytes;
use crate::error::{Code, Error, Result, closest};
use crate::job::Job;
use crate::value::Number;
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use std::fmt::Display;
use std::io::{self, Cursor, Read, Seek};

/// The cells that are not empty: row, column and spelling.
type Filled = Vec<(usize, usize, String)>;

struct Workbook<'a> {
    xlsx: Xlsx<Polled<'a>>,
    name: &'a str,
    job: &'a Job<'a>,
}

pub(super) fn sheet_as_text(bytes: &Bytes, load: &mut Load) -> Result<Bytes> {
    let (name, job) = (bytes.name(), load.job);
    let whole = bytes.whole(job)?;
    let xlsx = Xlsx::new(Polled(Cursor::new(&whole), job)).map_err(|error| damaged(name, error, job))?;
    let mut workbook = Workbook { xlsx, name, job };
    let cells = match &load.import.options.sheet {
        Some(wanted) => workbook.named_sheet(wanted)?,
        None => workbook.only_table(&mut load.remarks)?,
    };
    Ok(Bytes::of_sheet(name, lay_out(cells, job)?))
}

impl Workbook<'_> {
    fn named_sheet(&mut self, wanted: &str) -> Result<Filled> {
        let names = self.xlsx.sheet_names();
        if let Some(name) =
            names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase())
        {
            return self.cells(name);
        }
        let guess = closest(wanted, names.iter().map(String::as_str));
        Err(Error::new(Code::BadOption, format!("{} has no sheet {wanted:?}", self.name)).with_help(
            guess.map_or(format!("its sheets are {names:?}"), |it| format!("did you mean {it:?}?")),
        ))
    }

    /// The first visible sheet that holds anything, unless it looks like notes on a later one.
    fn only_table(&mut self, remarks: &mut Vec<(Option<usize>, String)>) -> Result<Filled> {
        let sheets = self.xlsx.sheets_metadata().iter();
        let shown = sheets
            .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        let names: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
        let is_wide = |cells: &Filled| cells.iter().any(|cell| cell.1 != cells[0].1);
        for (at, name) in names.iter().enumerate() {
            let (cells, later) = (self.cells(name)?, &names[at + 1..]);
            if cells.is_empty() {
                continue;
            }
            for other in later.iter().filter(|_| !is_wide(&cells)) {
                if is_wide(&self.cells(other)?) {
                    let cause = format!("{} has several sheets, and the first may only be notes", self.name);
                    let help = format!("choose one: `with sheet: {other:?}` or `with sheet: {name:?}`");
                    return Err(Error::new(Code::BadData, cause).with_help(help));
                }
            }
            if !later.is_empty() {
                remarks
                    .push((None, format!("read the sheet {name:?}; `with sheet:` chooses one of {later:?}")));
            }
            return Ok(cells);
        }
        Ok(Vec::new())
    }

    fn cells(&mut self, sheet: &str) -> Result<Filled> {
        let refuse = |error| damaged(self.name, error, self.job);
        let mut reader = self.xlsx.worksheet_cells_reader(sheet).map_err(refuse)?;
        let mut cells = Vec::new();
        while let Some(cell) = reader.next_cell().map_err(refuse)? {
            self.job.check()?;
            let ((row, column), text) = (cell.get_position(), spelling(cell.get_value()));
            if !text.is_empty() {
                cells.push((row as usize, column as usize, text));
            }
        }
        Ok(cells)
    }
}

/// Rows keep their numbers, and empty columns on the left are left out.
fn lay_out(mut cells: Filled, job: &Job) -> Result<String> {
    cells.sort_by_key(|&(row, column, _)| (row, column));
    let left = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
    let right = cells.iter().map(|cell| cell.1).max().unwrap_or(0);
    let (mut text, mut next_row) = (String::new(), 0);
    for row in cells.chunk_by(|a, b| a.0 == b.0) {
        job.check()?;
        job.reserve(row[0].0 - next_row + right - left)?;
        text.extend(std::iter::repeat_n('\n', row[0].0 - next_row));
        let mut reached = left;
        for (_, column, cell) in row {
            text.extend(std::iter::repeat_n('\t', column - std::mem::replace(&mut reached, *column)));
            text.push_str(cell);
        }
        text.extend(std::iter::repeat_n('\t', right - reached).chain(['\n']));
        next_row = row[0].0 + 1;
    }
    Ok(text)
}

fn spelling(value: &DataRef) -> String {
    let quoted = |text: &str| match text.trim_ascii() {
        text if text.contains(['\t', '\r', '\n', '"', '\\']) => format!("\"{}\"", text.replace('"', "\"\"")),
        text => text.to_owned(),
    };
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => {
            Number::from_f64(*number).map_or(String::new(), |number| number.to_string())
        }
        DataRef::Bool(value) => value.to_string(),
        DataRef::SharedString(text) => quoted(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => quoted(text),
        DataRef::DateTime(moment) => iso(moment),
        DataRef::Error(error) => error.to_string(),
    }
}

/// A workbook stores a date as a count of days, so there is no text to keep.
fn iso(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || !(1.0..3e6).contains(&days) {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (_, _, _, 0) => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}

/// A limit that stopped the reading is the true cause.
fn damaged(name: &str, error: impl Display, job: &Job) -> Error {
    job.check().and_then(|()| job.reserve(0)).err().unwrap_or_else(|| {
        Error::new(Code::BadData, format!("{name} is not a readable workbook: {error}"))
            .with_help("save it again as .xlsx without a password, or as CSV")
    })
}

/// Checks the job's limits on each read, as a small archive can unpack to any size.
struct Polled<'a>(Cursor<&'a [u8]>, &'a Job<'a>);

impl Read for Polled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.read(buffer)
    }
}

impl Seek for Polled<'_> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}
