//! What is remembered of a model beside its rules. The store and dumps keep it as one value.

use crate::base::durable::layout::{as_text, as_words, count, list, whole, words};
use crate::learn::Coverage;
use crate::value::Value;
use arcstr::ArcStr;

#[derive(Clone)]
pub enum Record {
    Learned(Learned),
    Applied(Applied),
}

#[derive(Clone)]
pub struct Learned {
    pub table: ArcStr,
    /// Empty unless it is a model of a table.
    pub class: ArcStr,
    pub method: ArcStr,
    pub options: Vec<(ArcStr, Value)>,
    /// The relations that were defined, the model's own first.
    pub parts: Vec<ArcStr>,
    /// A digest of their rules, which tells whether they were edited.
    pub fingerprint: u32,
    /// By label, at the time.
    pub coverage: Vec<(ArcStr, Coverage)>,
    /// Digests of the rows that it got wrong then, which `revise` takes for noise.
    pub conceded: Vec<u32>,
}

/// A copy of a model's rules that reads another table.
#[derive(Clone)]
pub struct Applied {
    pub model: ArcStr,
    pub table: ArcStr,
    /// The relations that were defined, the result first.
    pub parts: Vec<ArcStr>,
    /// A digest of the rules that were copied.
    pub fingerprint: u32,
    /// Those of the copies.
    pub labels: Vec<ArcStr>,
}

impl Record {
    pub fn parts(&self) -> &[ArcStr] {
        let (Record::Learned(Learned { parts, .. }) | Record::Applied(Applied { parts, .. })) = self;
        parts
    }

    pub fn to_value(&self) -> Value {
        let text = |text: &ArcStr| Value::Text(text.clone());
        match self {
            Record::Learned(it) => {
                let option = |(name, value): &(ArcStr, Value)| list([text(name), value.clone()]);
                let coverage =
                    |(label, it): &(ArcStr, Coverage)| list([text(label), whole(it.rows), whole(it.right)]);
                list([
                    "learned".into(),
                    words(&it.parts),
                    words([&it.table, &it.class, &it.method]),
                    list(it.options.iter().map(option).collect::<Vec<_>>()),
                    it.fingerprint.into(),
                    list(it.coverage.iter().map(coverage).collect::<Vec<_>>()),
                    it.conceded.iter().map(|digest| format!("{digest:08x}")).collect::<String>().into(),
                ])
            }
            Record::Applied(it) => list([
                "applied".into(),
                words(&it.parts),
                words([&it.model, &it.table]),
                it.fingerprint.into(),
                words(&it.labels),
            ]),
        }
    }

    pub fn from_value(value: &Value) -> Option<Record> {
        let [kind, parts, names, rest @ ..] = items(value)? else { return None };
        let parts = as_words(parts).filter(|parts| !parts.is_empty())?;
        let digest = |value: &Value| u32::try_from(value.as_i64()?).ok();
        Some(match (kind.as_str()?, as_words(names)?.as_slice(), rest) {
            ("learned", [table, class, method], [options, fingerprint, coverage, Value::Text(conceded)]) => {
                let option = |option: &Value| match items(option)? {
                    [name, value] => Some((as_text(name)?, value.clone())),
                    _ => None,
                };
                let of_rule = |rule: &Value| match items(rule)? {
                    [label, rows, right] => {
                        Some((as_text(label)?, Coverage { rows: count(rows)?, right: count(right)? }))
                    }
                    _ => None,
                };
                let of_row = |digits: &[u8]| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
                Record::Learned(Learned {
                    table: table.clone(),
                    class: class.clone(),
                    method: method.clone(),
                    options: items(options)?.iter().map(option).collect::<Option<_>>()?,
                    parts,
                    fingerprint: digest(fingerprint)?,
                    coverage: items(coverage)?.iter().map(of_rule).collect::<Option<_>>()?,
                    conceded: conceded.as_bytes().chunks(8).map(of_row).collect::<Option<_>>()?,
                })
            }
            ("applied", [model, table], [fingerprint, labels]) => Record::Applied(Applied {
                model: model.clone(),
                table: table.clone(),
                parts,
                fingerprint: digest(fingerprint)?,
                labels: as_words(labels)?,
            }),
            _ => return None,
        })
    }

    /// The relation that a stored record is about.
    pub fn name_in(value: &Value) -> Option<ArcStr> {
        as_text(items(items(value)?.get(1)?)?.first()?)
    }
}

fn items(value: &Value) -> Option<&[Value]> {
    if let Value::List(items) = value { Some(items) } else { None }
}
