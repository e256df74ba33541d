//! The lines of a reply that are not results.

use super::Problem;
use crate::files::{read_json_value, write_json_value};
use crate::reason::{Approximation, Cell, Region};
use crate::value::Value;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

const REGIONS: [Region; 3] = [Region::Core, Region::Boundary, Region::Outside];

/// A line between the results of a reply in `application/x-ndjson`. The last is `done`, `error` or `question`.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Event {
    Change {
        text: String,
    },
    Notice {
        text: String,
    },
    Warning(Problem),
    /// What an `export` wrote.
    File {
        path: String,
        base64: String,
    },
    /// What a statement asks of a client that has a `dialogue`. Nothing was kept.
    Question {
        text: String,
        choices: Vec<String>,
    },
    Done(Done),
    Error(Problem),
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct Done {
    pub commit: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub open: Option<OpenTransaction>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = Vec<Vec<serde_json::Value>>)]
    pub watches: Vec<(usize, String)>,
}

/// How many `begin.`s are open, and the entry and the byte at which the first stands.
#[derive(Clone, Copy, Deserialize, Serialize, ToSchema)]
pub struct OpenTransaction {
    pub depth: usize,
    pub entry: usize,
    pub offset: usize,
}

/// The cells of a cut, as `truth … over` sorts them.
#[derive(Deserialize, Serialize)]
pub struct Cells {
    core: Vec<Box<RawValue>>,
    boundary: Vec<Box<RawValue>>,
    outside: Vec<Box<RawValue>>,
    /// How many objects each of those cells has.
    objects: [Vec<usize>; 3],
}

impl From<&Approximation> for Cells {
    fn from(cells: &Approximation) -> Cells {
        let within = |region| cells.0.iter().filter(move |cell| cell.region == region);
        let [core, boundary, outside] =
            REGIONS.map(|region| within(region).map(|it| raw(&it.name)).collect());
        let objects = REGIONS.map(|region| within(region).map(|cell| cell.objects).collect());
        Cells { core, boundary, outside, objects }
    }
}

impl From<Cells> for Approximation {
    fn from(Cells { core, boundary, outside, objects }: Cells) -> Approximation {
        let mut cells = Vec::new();
        for ((names, objects), region) in [core, boundary, outside].into_iter().zip(objects).zip(REGIONS) {
            let names = names.iter().map(|name| read_json_value(name).unwrap_or(Value::Null));
            cells.extend(names.zip(objects).map(|(name, objects)| Cell { name, objects, region }));
        }
        Approximation(cells)
    }
}

/// As JSON that keeps every digit.
pub fn raw(value: &Value) -> Box<RawValue> {
    let mut text = Vec::new();
    let written = write_json_value(&mut text, value).ok().and_then(|()| serde_json::from_slice(&text).ok());
    written.unwrap_or_default()
}
