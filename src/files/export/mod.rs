//! Writes rows as CSV, TSV, `.facts` and JSON.

mod delimited;
mod facts;
mod json;
mod staged;

pub use json::write_json_value;
pub use staged::Staged;

use super::Options;
use super::format::{Format, is_gzipped};
use crate::engine::{Page, Visit};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::value::{Dictionary, Id};
use arcstr::ArcStr;
use delimited::{Delimited, Looks};
use facts::Facts;
use flate2::{Compression, write::GzEncoder};
use json::{Json, Layout};
use parking_lot::Mutex;
use std::io::{self, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::path::Path;

/// About how many cells one thread formats at a time.
const BLOCK_CELLS: usize = 1 << 15;

/// Rows to write, in their order.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The header, if there is one.
    pub names: Option<&'a [ArcStr]>,
    pub arity: usize,
    /// Flat rows. A row of no columns is one id.
    pub ids: &'a [Id],
    pub dictionary: &'a Dictionary,
}

impl Rows<'_> {
    fn count(&self) -> usize {
        self.ids.len() / self.arity.max(1)
    }

    fn row(&self, at: usize) -> &[Id] {
        &self.ids[at * self.arity..][..self.arity]
    }

    /// At least one, so that a file of no rows still gets its start and its end.
    fn blocks(&self) -> Vec<Range<usize>> {
        let (count, step) = (self.count(), BLOCK_CELLS.div_ceil(self.arity.max(1)));
        (0..count.max(1)).step_by(step).map(|start| start..count.min(start + step)).collect()
    }
}

/// Rows to export, which need never be all at hand.
#[derive(Clone, Copy)]
pub struct Pages<'a> {
    pub names: Option<&'a [ArcStr]>,
    pub arity: usize,
    /// It may be called twice.
    pub read: &'a Read<'a>,
}

/// Goes through rows, in their order.
pub type Read<'a> = dyn Fn(&mut Visit) -> Result<()> + 'a;

/// A format, set up for certain rows.
trait Encoder: Sync {
    /// Appends some of the rows, and whatever comes before the first or after the last of all.
    fn encode(&self, rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()>;
}

type Append<'a> = dyn Fn(&[Vec<u8>]) -> Result<()> + Sync + 'a;

/// One `export` statement.
pub struct Export<'a> {
    /// As it is written.
    pub path: &'a str,
    pub options: &'a Options,
}

impl Export<'_> {
    /// Errors have no place: the caller adds the statement's.
    pub fn stage(&self, destination: &Path, pages: Pages, job: &Job) -> Result<Staged> {
        let (format, staged) = (self.format(pages.arity)?, Staged::new(destination, self.path)?);
        self.write_pages(pages, format, &|blocks| staged.append(blocks), job)?;
        staged.finish()
    }

    /// What the file would hold.
    pub fn to_bytes(&self, pages: Pages, job: &Job) -> Result<Vec<u8>> {
        let bytes = Mutex::new(Vec::new());
        let append = |blocks: &[Vec<u8>]| {
            blocks.iter().for_each(|block| bytes.lock().extend(block));
            Ok(())
        };
        self.write_pages(pages, self.format(pages.arity)?, &append, job)?;
        Ok(bytes.into_inner())
    }

    fn write_pages(&self, pages: Pages, format: Format, append: &Append, job: &Job) -> Result<()> {
        let Pages { names, arity, read } = pages;
        let names = names.filter(|_| self.options.header != Some(false));
        let mut looks = vec![Looks::Plain; arity];
        if matches!(format, Format::Csv | Format::Tsv) {
            read(&mut |Page { ids, dictionary, .. }| {
                Looks::note(&mut looks, Rows { names, arity, ids, dictionary });
                Ok(if looks.iter().all(|&column| column == Looks::Mixed) { Break(()) } else { Continue(()) })
            })?;
        }
        job.monitor().begin(format!("writing {}", self.path));
        read(&mut |page| {
            let rows = Rows { names, arity, ids: page.ids, dictionary: page.dictionary };
            let encoder: &dyn Encoder = match format {
                Format::Facts => &Facts(rows),
                Format::Json => &Json::new(rows, Layout::Array).within(page),
                Format::JsonLines => &Json::new(rows, Layout::Lines).within(page),
                _ => {
                    let rows = Rows { names: names.filter(|_| page.is_first), ..rows };
                    &Delimited::for_import(rows, format, self.options, &looks)
                }
            };
            self.write(rows, encoder, append, job).map(Continue)
        })
    }

    fn write(&self, rows: Rows, encoder: &dyn Encoder, append: &Append, job: &Job) -> Result<()> {
        let spare = Mutex::new(Vec::new());
        let encode = |block: Range<usize>| {
            let mut text: Vec<u8> = spare.lock().pop().unwrap_or_default();
            text.clear();
            job.monitor().add_facts(block.len());
            encoder.encode(block, &mut text)?;
            if is_gzipped(self.path) { gzip_member(&text) } else { Ok(text) }
        };
        // The first task of each wave writes the wave before it, while the others encode.
        let mut ready = Vec::new();
        for wave in rows.blocks().chunks(16 * job.workers().threads()) {
            let write = (!ready.is_empty()).then_some(None);
            let tasks = write.into_iter().chain(wave.iter().cloned().map(Some)).collect();
            let done = job.map(tasks, |task| match task {
                Some(block) => encode(block).map(Some).map_err(|error| staged::failure(self.path, &error)),
                None => append(&ready).map(|()| None),
            })?;
            spare.lock().append(&mut ready);
            ready.extend(done.into_iter().flatten());
        }
        append(&ready)
    }

    fn format(&self, arity: usize) -> Result<Format> {
        let refuse = |cause: &str, help: &str| {
            Err(Error::new(Code::UnknownFormat, format!("cannot write {}: {cause}", self.path))
                .with_help(help))
        };
        match Format::of(self.path, self.options.format) {
            Ok(Format::Csv | Format::Tsv | Format::Facts) if arity == 0 => {
                refuse("a relation without columns has no cells", "export it to a .json file")
            }
            Ok(format @ (Format::Csv | Format::Tsv | Format::Facts | Format::Json | Format::JsonLines)) => {
                Ok(format)
            }
            _ => refuse(
                "its format is not one that can be exported",
                "use .csv, .tsv, .facts, .json or .jsonl, each also with .gz, or name one, \
                 as in `with format: csv`",
            ),
        }
    }
}

/// A gzip file may be many of these, end to end.
fn gzip_member(text: &[u8]) -> io::Result<Vec<u8>> {
    let mut member = GzEncoder::new(Vec::new(), Compression::new(3));
    member.write_all(text)?;
    member.finish()
}

/// Writes CSV in which no text is a formula to a spreadsheet.
pub fn write_csv(out: &mut dyn Write, rows: Rows) -> io::Result<()> {
    write(out, rows, &Delimited::new(rows, Format::Csv, &Options::default()))
}

pub fn write_tsv(out: &mut dyn Write, rows: Rows) -> io::Result<()> {
    write(out, rows, &Delimited::new(rows, Format::Tsv, &Options::default()))
}

/// Appends a part of `[["ann", 2], …]`, which has no header and no line end.
pub fn append_json_rows(out: &mut Vec<u8>, rows: Rows, part: Range<usize>) -> io::Result<()> {
    Json::new(Rows { names: None, ..rows }, Layout::OneLine).encode(part, out)
}

/// Fails if [`save`] could not even start.
pub fn require_writable(path: &Path) -> Result<()> {
    Staged::new(path, &path.to_string_lossy()).map(drop)
}

/// Writes a file whole or not at all.
pub fn save(path: &Path, content: Vec<u8>) -> Result<()> {
    let staged = Staged::new(path, &path.to_string_lossy())?;
    staged.append(&[content])?;
    staged.finish()?.publish()
}

fn write(out: &mut dyn Write, rows: Rows, encoder: &dyn Encoder) -> io::Result<()> {
    let mut text = Vec::new();
    rows.blocks().into_iter().try_for_each(|block| {
        text.clear();
        encoder.encode(block, &mut text)?;
        out.write_all(&text)
    })
}

/// Appends a number below 100,000,000. It has no branch on the length, which is hard to predict.
#[inline]
fn push_small(out: &mut Vec<u8>, number: u32) {
    const { assert!(Id::INLINE_LIMIT <= 100_000_000) };
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | (twos - 10 * tens) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    let end = out.len() + 8 - zeros as usize;
    out.extend_from_slice(&((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes());
    out.truncate(end);
}
