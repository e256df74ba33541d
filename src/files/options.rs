//! What follows `with` in an import or an export.

use super::Shape;
use super::format::Format;
use crate::error::{Code, Error, Place, Result, closest};
use crate::value::Value;
use arcstr::ArcStr;
use encoding_rs::Encoding;

/// Checked options. The default leaves everything to the file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether the imported facts have no owner.
    pub append: bool,
    pub(super) decimal: Option<u8>,
    pub(super) delimiter: Option<u8>,
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) format: Option<Format>,
    pub(super) header: Option<bool>,
    pub(super) key: Option<ArcStr>,
    pub(super) lower_case: Vec<String>,
    pub(super) missing: Vec<String>,
    pub(super) quotes: Option<bool>,
    pub(super) sheet: Option<String>,
    pub(super) skip: Option<usize>,
    pub(super) skip_last: usize,
}

const ANY_IMPORT: &[&str] = &["append", "encoding", "format"];
const ROW_IMPORT: &[&str] = &["decimal", "delimiter", "missing", "quotes", "sheet", "skip", "skip_last"];
const EXPORT: &[&str] = &["delimiter", "format", "header", "missing"];

impl Options {
    /// The options of an import, from each one's name, value and place.
    pub fn for_import<'a>(
        shape: Shape,
        given: impl IntoIterator<Item = (&'a str, Value, Place)>,
    ) -> Result<Options> {
        match shape {
            Shape::Facts => Options::new("import facts", &[ANY_IMPORT, ROW_IMPORT, &["header"]], given),
            Shape::Table => {
                Options::new("import table", &[ANY_IMPORT, ROW_IMPORT, &["key", "lower_case"]], given)
            }
            Shape::Json => Options::new("import json", &[ANY_IMPORT], given),
        }
    }

    /// The names that some import takes.
    pub fn import_names() -> Vec<&'static str> {
        [ANY_IMPORT, ROW_IMPORT, &["header", "key", "lower_case"]].concat()
    }

    /// The names that an export takes.
    pub fn export_names() -> &'static [&'static str] {
        EXPORT
    }

    /// The options of an export, from each one's name, value and place.
    pub fn for_export<'a>(given: impl IntoIterator<Item = (&'a str, Value, Place)>) -> Result<Options> {
        Options::new("export", &[EXPORT], given)
    }

    fn new<'a>(
        statement: &str,
        allowed: &[&[&str]],
        given: impl IntoIterator<Item = (&'a str, Value, Place)>,
    ) -> Result<Options> {
        let mut allowed = allowed.concat();
        allowed.sort_unstable();
        let (mut options, mut seen) = (Options::default(), Vec::new());
        for (name, value, place) in given {
            let refuse = |message: String, help: String| {
                Error::new(Code::BadOption, message).at(place.clone(), "").with_help(help)
            };
            if !allowed.contains(&name) {
                let guess = closest(usual_name(name), allowed.iter().copied())
                    .or(allowed.iter().copied().find(|&known| known == usual_name(name)))
                    .map_or(String::new(), |guess| format!("did you mean `{guess}`? "));
                let help = format!("{guess}The options are {}", allowed.join(", "));
                return Err(refuse(format!("`{statement}` has no option `{name}`"), help));
            }
            if seen.contains(&name) {
                return Err(refuse(format!("the option `{name}` is given twice"), "keep one".into()));
            }
            seen.push(name);
            options.set(name, &value).map_err(|wanted| {
                refuse(format!("the option `{name}` cannot be {value}"), format!("give it {wanted}"))
            })?;
        }
        Ok(options)
    }

    /// Fails with what the option takes.
    fn set(&mut self, name: &str, value: &Value) -> Result<(), &'static str> {
        let flag = || if let Value::Bool(flag) = value { Ok(*flag) } else { Err("`true` or `false`") };
        let text = spelling(value).unwrap_or_default();
        match name {
            "append" => self.append = flag()?,
            "header" => self.header = Some(flag()?),
            "quotes" => self.quotes = Some(flag()?),
            "decimal" => match text.as_bytes() {
                &[mark @ (b'.' | b',')] => self.decimal = Some(mark),
                _ => return Err(r#""." or ",""#),
            },
            "delimiter" => match text.as_bytes() {
                b"tab" => self.delimiter = Some(b'\t'),
                &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => {
                    self.delimiter = Some(byte);
                }
                _ => return Err(r#"one ASCII sign other than a quote or a line break, such as ";" or "\t""#),
            },
            "encoding" => {
                let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
                let found = find(&text).or_else(|| find(&text.replace(['-', '_'], "")));
                let wanted = r#"an encoding's name, such as "windows-1252", "utf-16le" or "shift_jis""#;
                self.encoding = Some(found.ok_or(wanted)?);
            }
            "format" => {
                let wanted = "one of csv, tsv, facts, json, jsonl, toml, yaml, arff and xlsx";
                self.format = Some(Format::named(&text).ok_or(wanted)?);
            }
            "key" => self.key = Some(spelling(value).ok_or("a column's name")?.into()),
            "sheet" => self.sheet = Some(spelling(value).ok_or("a sheet's name")?),
            "skip" => self.skip = Some(text.parse().map_err(|_| "a number of lines")?),
            "skip_last" => self.skip_last = text.parse().map_err(|_| "a number of lines")?,
            "lower_case" => self.lower_case = spellings(value).ok_or("a column's name, or a list of them")?,
            _ => {
                let wanted = r#"the text that stands for null, such as "?", or a list of them"#;
                self.missing = spellings(value).ok_or(wanted)?;
            }
        }
        Ok(())
    }
}

/// The value as it would stand in a file.
fn spelling(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.to_string()),
        Value::Number(_) | Value::Null => Some(value.to_string()),
        _ => None,
    }
}

/// The same for a list, in place of which its only item may stand.
fn spellings(value: &Value) -> Option<Vec<String>> {
    let items = if let Value::List(items) = value { items } else { std::slice::from_ref(value) };
    items.iter().map(spelling).collect()
}

/// Our name for what other tools call `name`.
fn usual_name(name: &str) -> &str {
    match name {
        "separator" | "sep" | "delim" => "delimiter",
        "na" | "null" | "nulls" | "na_values" => "missing",
        "charset" => "encoding",
        "skiprows" | "skip_rows" => "skip",
        "skipfooter" | "skip_footer" | "footer" => "skip_last",
        _ => name,
    }
}
