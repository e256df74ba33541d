//! A file's bytes, on the disk or in memory, for any thread to read at any offset.

use crate::error::{Code, Error, Result};
use crate::files::format::is_gzipped;
use crate::files::spelling::SEPARATORS;
use crate::job::Job;
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

const STEP: usize = 1 << 18;
/// How much of a line a message shows on each side of the fault.
const SHOWN: usize = 100;

pub(super) struct Bytes {
    name: String,
    content: Content,
    /// How many bytes of the content are a byte-order mark.
    skipped: usize,
    len: usize,
    /// Whether this is a sheet written out as text, so that a line break in quotes starts no new row.
    is_sheet: bool,
}

enum Content {
    Disk(File),
    Memory(Arc<Vec<u8>>),
}

/// The line around an offset.
pub(super) struct Line {
    /// Such as "loans.csv, line 7".
    pub title: String,
    pub number: usize,
    pub before: String,
    pub after: String,
}

impl Bytes {
    pub fn of_file(name: &str, file: File, job: &Job) -> Result<Bytes> {
        let metadata = file.metadata().map_err(|error| unreadable(name, &error))?;
        if !metadata.is_file() {
            return Bytes::of_stream(name, file, job);
        }
        let (name, len) = (name.to_owned(), metadata.len() as usize);
        Ok(Bytes { name, content: Content::Disk(file), skipped: 0, len, is_sheet: false })
    }

    pub fn of_sheet(name: &str, text: String) -> Bytes {
        Bytes { is_sheet: true, ..Bytes::in_memory(name, text.into_bytes()) }
    }

    pub fn in_memory(name: &str, bytes: impl Into<Arc<Vec<u8>>>) -> Bytes {
        let bytes = bytes.into();
        let (name, len) = (name.to_owned(), bytes.len());
        Bytes { name, content: Content::Memory(bytes), skipped: 0, len, is_sheet: false }
    }

    fn of_stream(name: &str, mut stream: impl Read, job: &Job) -> Result<Bytes> {
        let mut bytes = Vec::new();
        loop {
            job.check()?;
            make_room(&mut bytes, STEP, job)?;
            let count = (&mut stream).take(STEP as u64).read_to_end(&mut bytes);
            if count.map_err(|error| unreadable(name, &error))? == 0 {
                return Ok(Bytes::in_memory(name, bytes));
            }
        }
    }

    pub fn unzipped(self, job: &Job) -> Result<Bytes> {
        if !is_gzipped(&self.name) {
            return Ok(self);
        }
        Bytes::of_stream(&self.name, flate2::bufread::MultiGzDecoder::new(&*self.whole(job)?), job)
    }

    /// As UTF-8 without a byte-order mark. A mark wins over `asked`. UTF-8 is checked as it is read.
    pub fn decoded(mut self, asked: Option<&'static Encoding>, job: &Job) -> Result<Bytes> {
        let mut buffer = Vec::new();
        let start = self.read(0, 256, &mut buffer)?;
        let (encoding, mark) = Encoding::for_bom(start).unwrap_or((asked.unwrap_or(UTF_8), 0));
        // UTF-16 of ASCII letters is valid UTF-8 too, but unlike quoted zeros it has one before each line end.
        let zeros = start.iter().filter(|&&byte| byte == 0).count();
        let is_wide = 5 * zeros > 2 * start.len() && !start.windows(3).any(|run| run == b"\0\"\n");
        if encoding == UTF_8 && asked.is_none() && is_wide {
            return Err(Error::new(
                Code::BadEncoding,
                format!("{}, line 1: this is not UTF-8 text", self.name),
            )
            .with_help(r#"name its encoding, which may be `with encoding: "utf-16le"`"#));
        }
        (self.skipped, self.len) = (mark, self.len - mark);
        if encoding == UTF_8 {
            return Ok(self);
        }
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let (mut text, mut piece) = (Vec::new(), vec![0; 4 * STEP]);
        for at in (0..self.len).step_by(STEP) {
            job.check()?;
            let (source, is_last) = (self.read(at, STEP, &mut buffer)?, at + STEP >= self.len);
            let (result, _, written) =
                decoder.decode_to_utf8_without_replacement(source, &mut piece, is_last);
            make_room(&mut text, written, job)?;
            text.extend(&piece[..written]);
            if result != DecoderResult::InputEmpty {
                let end = text.len();
                let line = Bytes::in_memory(&self.name, text).line_at(end)?.title;
                return Err(Error::new(
                    Code::BadEncoding,
                    format!("{line}: this is not {} text", encoding.name()),
                )
                .with_help("name the encoding that it was saved in, using `with encoding:`"));
            }
        }
        Ok(Bytes::in_memory(&self.name, text))
    }

    /// Rows of empty cells do not count.
    pub fn without_last_lines(mut self, count: usize, job: &Job) -> Result<Bytes> {
        for _ in 0..count {
            self.cut_while(|byte| byte.is_ascii_whitespace() || SEPARATORS.contains(byte), job)?;
            self.cut_while(|byte| !matches!(byte, b'\n' | b'\r'), job)?;
            if self.len == 0 {
                break;
            }
        }
        Ok(self)
    }

    fn cut_while(&mut self, goes: impl Fn(&u8) -> bool, job: &Job) -> Result<()> {
        const BLOCK: usize = 256;
        let mut buffer = Vec::new();
        loop {
            job.check()?;
            let end = self.read(self.len.saturating_sub(BLOCK), BLOCK, &mut buffer)?;
            let cut = end.iter().rev().take_while(|byte| goes(byte)).count();
            self.len -= cut;
            if cut < BLOCK {
                return Ok(());
            }
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Up to `count` bytes from the offset `at`. They are copied to `buffer` only if they are on the disk.
    pub fn read<'a>(&'a self, at: usize, count: usize, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let at = at.min(self.len);
        let (count, at) = (count.min(self.len - at), at + self.skipped);
        match &self.content {
            Content::Memory(bytes) => Ok(&bytes[at..at + count]),
            Content::Disk(file) => {
                buffer.resize(count.max(buffer.len()), 0);
                read_at(file, &mut buffer[..count], at as u64)
                    .map_err(|error| unreadable(&self.name, &error))?;
                Ok(&buffer[..count])
            }
        }
    }

    pub fn whole(&self, job: &Job) -> Result<Cow<'_, [u8]>> {
        if let Content::Memory(bytes) = &self.content {
            return Ok(Cow::Borrowed(&bytes[self.skipped..][..self.len]));
        }
        job.reserve(self.len)?;
        let mut buffer = Vec::new();
        self.read(0, self.len, &mut buffer)?;
        Ok(Cow::Owned(buffer))
    }

    pub fn line_at(&self, at: usize) -> Result<Line> {
        let mut buffer = Vec::new();
        let (mut number, mut is_quoted) = (1, false);
        for start in (0..at).step_by(STEP) {
            let count = STEP.min(at - start);
            let block = self.read(start, count + 1, &mut buffer)?;
            for found in memchr::memchr3_iter(b'\n', b'\r', b'"', block).take_while(|&found| found < count) {
                match block[found..] {
                    [b'"', ..] => is_quoted ^= self.is_sheet,
                    [b'\r', b'\n', ..] => {}
                    _ => number += usize::from(!is_quoted),
                }
            }
        }
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let before = self.read(at.saturating_sub(SHOWN), at.min(SHOWN), &mut buffer)?;
        let before = harmless(before.rsplit(is_break).next().unwrap_or_default());
        let after = harmless(self.read(at, SHOWN, &mut buffer)?.split(is_break).next().unwrap_or_default());
        let title = format!("{}, {} {number}", self.name, if self.is_sheet { "row" } else { "line" });
        Ok(Line { title, number, before, after })
    }
}

/// Growing copies the bytes, so that for a moment they are held twice.
fn make_room(bytes: &mut Vec<u8>, more: usize, job: &Job) -> Result<()> {
    if bytes.capacity() - bytes.len() < more {
        job.reserve(bytes.len())?;
        bytes.reserve(more);
    }
    Ok(())
}

/// Text that a terminal will only show.
fn harmless(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}

#[cfg(unix)]
fn read_at(file: &File, buffer: &mut [u8], at: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, at)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, buffer: &mut [u8], at: u64) -> io::Result<()> {
    static CURSOR: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _held = CURSOR.lock();
    io::Seek::seek(&mut file, io::SeekFrom::Start(at))?;
    file.read_exact(buffer)
}

pub(super) fn unreadable(name: &str, error: &io::Error) -> Error {
    let help = match error.kind() {
        io::ErrorKind::IsADirectory => "name a file in it, or several with a glob such as \"data/*.csv\"",
        io::ErrorKind::PermissionDenied => "check its permissions",
        _ => "check that the file is complete, and is what its extension says",
    };
    Error::new(Code::Io, format!("cannot read {name}: {error}")).with_help(help)
}
