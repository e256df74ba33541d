//! Which format a file has.

use crate::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Csv,
    Tsv,
    /// Soufflé's: tabs, with no header, quoting or nulls.
    Facts,
    Json,
    JsonLines,
    Arff,
    Xlsx,
}

impl Format {
    /// Each is an extension, and a value of the option `format`.
    pub const NAMES: [(&str, Format); 10] = [
        ("csv", Format::Csv),
        ("tsv", Format::Tsv),
        ("tab", Format::Tsv),
        ("facts", Format::Facts),
        ("json", Format::Json),
        ("jsonl", Format::JsonLines),
        ("ndjson", Format::JsonLines),
        ("arff", Format::Arff),
        ("xlsx", Format::Xlsx),
        ("xlsm", Format::Xlsx),
    ];

    pub fn named(name: &str) -> Option<Format> {
        Format::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, format)| format)
    }

    /// The format that was asked for, or else that of the extension.
    pub fn of(file: &str, asked: Option<Format>) -> Result<Format> {
        let by_extension = || Format::named(without_gz(file).rsplit_once('.')?.1);
        asked.or_else(by_extension).ok_or_else(|| {
            Error::new(Code::UnknownFormat, format!("the name of {file} does not tell its format")).with_help(
                "the extensions are .csv, .tsv, .facts, .json, .jsonl, .arff and .xlsx, each also with .gz; \
                 for another, name the format, as in `with format: csv`",
            )
        })
    }
}

/// Whether its name is that of a file to import.
pub fn is_data_file(file: &str) -> bool {
    Format::of(file, None).is_ok()
}

pub(super) fn is_gzipped(file: &str) -> bool {
    without_gz(file).len() < file.len()
}

fn without_gz(file: &str) -> &str {
    file.rsplit_once('.').filter(|(_, last)| last.eq_ignore_ascii_case("gz")).map_or(file, |(rest, _)| rest)
}
