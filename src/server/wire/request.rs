//! The body of `/v1/run`, `/v1/query` and `/v1/check`.

use crate::base::visit::Kept;
use crate::base::{Reply, Script};
use crate::error::{Code, Error, Result};
use crate::files::{Attached, read_json_value};
use crate::value::Value;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use utoipa::ToSchema;

/// Statements to run as one transaction.
#[derive(Clone, Default, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    #[schema(examples("?- X in 1..3."))]
    pub source: String,
    /// A value for each `$name`: null, a boolean, a number, text, a list, or `{"formula": "a within b"}`.
    #[schema(value_type = Option<HashMap<String, serde_json::Value>>)]
    pub params: Option<BTreeMap<String, Box<RawValue>>>,
    /// Makes the statements a source: sending others under this name replaces exactly these.
    pub name: Option<String>,
    /// If true, they replace nothing and have no owner, and nor has what they import.
    #[serde(default)]
    pub append: bool,
    /// What `import` and `include` can read, by path.
    pub files: Option<BTreeMap<String, File>>,
    /// Cuts each answer to its first rows. One that was cut has a `total`.
    #[schema(maximum = 4_294_967_295_u32, format = Int64)]
    pub max_rows: Option<u32>,
    /// A shorter time limit than the server's, in milliseconds.
    #[schema(minimum = 100, maximum = 4_294_967_295_u32, format = Int64)]
    #[serde(default, deserialize_with = "timeout")]
    pub timeout_ms: Option<u32>,
    pub client: Option<Box<Client>>,
}

/// A file's text, or its bytes.
#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(untagged, expecting = "a file is text, or {\"base64\": \"…\"}")]
pub enum File {
    Text(String),
    Bytes { base64: String },
}

/// What `sorites --connect` adds, so that statements behave as they would on its own machine.
#[derive(Clone, Default, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Client {
    /// Whether `source` is the path of a file to run.
    pub is_file: bool,
    /// What messages call the text, and the number of its first line.
    pub title: Option<String>,
    #[schema(maximum = 4_294_967_295_u32, format = Int64)]
    pub first_line: Option<u32>,
    /// Where relative paths start. Files own their facts under their path from the store's folder.
    pub folder: String,
    /// Where links lead each of the files.
    pub links: BTreeMap<String, String>,
    /// Whether `export` may send files back.
    pub takes_exports: bool,
    pub prose: Prose,
    /// Whether a `begin.` may stay open. Nothing after it is kept: the client sends that again, as `earlier`.
    pub may_stay_open: bool,
    /// What is run first, without its results.
    #[schema(no_recursion)]
    pub earlier: Vec<Request>,
    /// The `watch` statements in force, by number. Each gives all its rows first.
    #[schema(value_type = Vec<Vec<serde_json::Value>>)]
    pub watches: Vec<(usize, String)>,
    /// The highest number that a watch has had. The next gets the one after it.
    #[schema(maximum = 4_294_967_295_u32, format = Int64)]
    pub last_watch: u32,
    /// If someone is there to be asked: the questions so far, with their replies. A new one ends the request.
    #[schema(value_type = Option<Vec<Vec<serde_json::Value>>>)]
    pub dialogue: Option<Dialogue>,
}

pub type Dialogue = Vec<(String, Option<Reply>)>;

/// The `text` that proofs and reports come with.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Prose {
    #[default]
    Words,
    Dot,
    None,
}

impl Request {
    /// Less would mostly measure how busy the machine is.
    pub const LEAST_TIMEOUT_MS: u32 = 100;

    pub fn parse(body: &[u8]) -> Result<Request> {
        let refuse = |cause: String| {
            Error::new(Code::BadRequest, format!("the body is not a request: {cause}"))
                .with_help(r#"send JSON such as {"source": "?- edge($from, To).", "params": {"from": 1}}"#)
        };
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        // Serde would also take the fields from an array.
        if !body.trim_ascii_start().starts_with(b"{") {
            return Err(refuse("it is no JSON object".into()));
        }
        serde_json::from_slice(body).map_err(|error| refuse(error.to_string()))
    }

    /// Whether nothing but its source and its parameters bears on what it does.
    pub fn is_plain(&self) -> bool {
        self.name.is_none() && self.client.is_none() && self.files.is_none()
    }

    pub fn parameters(&self) -> Result<Vec<(&str, Value)>> {
        let mut parameters = Vec::new();
        for (name, value) in self.params.iter().flatten() {
            let name = name.strip_prefix('$').unwrap_or(name);
            let value = read_json_value(value).map_err(|cause| {
                Error::new(Code::BadParameter, format!("the parameter `${name}` is no value: {cause}"))
                    .with_help("a value is null, a boolean, a number, text or a list")
            })?;
            parameters.push((name, value));
        }
        Ok(parameters)
    }

    /// Takes out what its client has kept from earlier requests.
    pub fn kept(&mut self) -> Result<Kept> {
        let Some(client) = &mut self.client else { return Ok(Kept::default()) };
        let earlier = client.earlier.drain(..).map(|request| Ok(request.into_script()?.0));
        let mut kept = Kept { earlier: earlier.collect::<Result<_>>()?, ..Kept::default() };
        (kept.may_stay_open, kept.last_watch) = (client.may_stay_open, client.last_watch as usize);
        for (number, source) in std::mem::take(&mut client.watches) {
            let watch = Request { source, params: self.params.clone(), ..Request::default() };
            kept.watches.insert(number, watch.into_script()?.0);
        }
        Ok(kept)
    }

    /// The script can reach only the files that come with it, among which its exports turn up.
    pub fn into_script(mut self) -> Result<(Script, Arc<Attached>)> {
        let client = self.client.take().unwrap_or_default();
        let files = Arc::new(Attached::new(client.folder.into(), client.takes_exports));
        for (path, file) in self.files.take().into_iter().flatten() {
            files.add(Path::new(&path), file.into_bytes(&path)?, client.links.get(&path).map(PathBuf::from));
        }
        let source = std::mem::take(&mut self.source);
        let script = match self.name.take() {
            _ if client.is_file => Script::file(source),
            Some(name) if name.is_empty() => {
                return Err(Error::new(Code::BadRequest, "the name of the request is empty")
                    .with_help("leave it out for statements that are to have no owner"));
            }
            Some(name) => Script::named(name, source),
            None => Script::titled(client.title.unwrap_or_else(|| "<request>".into()), source),
        };
        let script =
            script.starting_on_line(client.first_line.unwrap_or(1).max(1) as usize).append(self.append);
        let parameters = self.parameters()?.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Ok((Script { parameters, ..script }.confined_to(Arc::clone(&files)), files))
    }
}

fn timeout<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    const LEAST: u32 = Request::LEAST_TIMEOUT_MS;
    match Option::deserialize(input)? {
        Some(..LEAST) => Err(de::Error::custom(format!("`timeout_ms` is below {LEAST}"))),
        timeout => Ok(timeout),
    }
}

impl File {
    fn into_bytes(self, path: &str) -> Result<Vec<u8>> {
        match self {
            File::Text(text) => Ok(text.into_bytes()),
            File::Bytes { base64 } => BASE64_STANDARD.decode(base64).map_err(|error| {
                Error::new(Code::BadRequest, format!("the file {path} is not in Base64: {error}"))
            }),
        }
    }
}

impl From<Vec<u8>> for File {
    fn from(bytes: Vec<u8>) -> File {
        let encoded = |error: std::string::FromUtf8Error| BASE64_STANDARD.encode(error.as_bytes());
        String::from_utf8(bytes).map_or_else(|error| File::Bytes { base64: encoded(error) }, File::Text)
    }
}
