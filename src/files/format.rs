//! Which format a file has.

use crate::error::{Code, Error, Result};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Csv,
    Tsv,
    /// Soufflé's: tabs, with no header, quoting or nulls.
    Facts,
    Json,
    JsonLines,
    Toml,
    Yaml,
    Arff,
    Xlsx,
}

impl Format {
    /// Each is an extension, and a value of the option `format`.
    pub const NAMES: [(&str, Format); 13] = [
        ("csv", Format::Csv),
        ("tsv", Format::Tsv),
        ("tab", Format::Tsv),
        ("facts", Format::Facts),
        ("json", Format::Json),
        ("jsonl", Format::JsonLines),
        ("ndjson", Format::JsonLines),
        ("toml", Format::Toml),
        ("yaml", Format::Yaml),
        ("yml", Format::Yaml),
        ("arff", Format::Arff),
        ("xlsx", Format::Xlsx),
        ("xlsm", Format::Xlsx),
    ];

    /// Lock files, whose extension does not tell their format.
    const LOCKS: [(&str, Format); 10] = [
        ("Cargo.lock", Format::Toml),
        ("pdm.lock", Format::Toml),
        ("poetry.lock", Format::Toml),
        ("uv.lock", Format::Toml),
        ("composer.lock", Format::Json),
        ("deno.lock", Format::Json),
        ("flake.lock", Format::Json),
        ("Pipfile.lock", Format::Json),
        ("Podfile.lock", Format::Yaml),
        ("pubspec.lock", Format::Yaml),
    ];

    pub fn named(name: &str) -> Option<Format> {
        Format::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, format)| format)
    }

    /// The format that was asked for, or else the one that the name tells.
    pub fn of(file: &str, asked: Option<Format>) -> Result<Format> {
        let by_extension = || Format::named(without_gz(file).rsplit_once('.')?.1);
        let name = Path::new(without_gz(file)).file_name().unwrap_or_default();
        let of_lock = || Format::LOCKS.iter().find(|(lock, _)| name == *lock).map(|&(_, format)| format);
        asked.or_else(by_extension).or_else(of_lock).ok_or_else(|| {
            Error::new(Code::UnknownFormat, format!("the name of {file} does not tell its format")).with_help(
                "the extensions are .csv, .tsv, .facts, .json, .jsonl, .toml, .yaml, .arff and .xlsx, each also \
                 with .gz; for another, name the format, as in `with format: csv`",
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
