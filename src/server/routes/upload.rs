//! `/v1/tables/{relation}`

use super::malformed;
use super::schemas::{Line, Results};
use super::statements::Errand;
use crate::base::Script;
use crate::base::visit::{Kept, read_only};
use crate::error::Result;
use crate::files::{Attached, read_json_value};
use crate::server::app::App;
use crate::server::gate::Access;
use crate::server::reply::Reply;
use crate::syntax::ast::Layout;
use crate::value::{Value, Word};
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a body is taken for if it has no file name: that of its media type, or else CSV.
const EXTENSIONS: [(&str, &str); 4] =
    [("tab-separated", "tsv"), ("ndjson", "jsonl"), ("json", "json"), ("spreadsheetml", "xlsx")];

/// Import the body into a relation.
///
/// Every other parameter is an option of `import`, such as `key=id` or `delimiter=;`.
#[utoipa::path(post, path = "/v1/tables/{relation}",
    params(
        ("relation" = String, Path, example = "loan"),
        ("file" = Option<String>, Query, example = "loans.csv",
            description = "Tells the format and owns the facts: sending it again replaces them. Without it, they are added"),
        ("layout" = Option<String>, Query, pattern = "^(table|facts|json)$", description = "`table` by default"),
    ),
    request_body(description = "A data file", content(
        ("text/csv", example = "name,age\nann,31\n"), ("text/tab-separated-values"),
        ("application/octet-stream"),
    )),
    responses((
        status = OK, description = "The facts are on the disk",
        content((Results = "application/json"), (Line = "application/x-ndjson")),
    )),
)]
pub async fn upload(
    access: Access,
    State(app): State<Arc<App>>,
    relation: Result<Path<String>, PathRejection>,
    options: Result<Query<BTreeMap<String, String>>, QueryRejection>,
    request: Request,
) -> Result<Response> {
    if access == Access::Read {
        return Err(read_only());
    }
    let (Path(relation), Query(mut options)) = (relation.map_err(malformed)?, options.map_err(malformed)?);
    let layout = options.remove("layout").unwrap_or_else(|| "table".into());
    if !Layout::ALL.iter().any(|known| known.name() == layout) {
        return Err(malformed(format!("{layout:?} is no layout")).with_help("use table, facts or json"));
    }
    let media = request.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default();
    // Its boundaries would pass for rows.
    if media.to_ascii_lowercase().starts_with("multipart/") {
        return Err(malformed("the body is a form, not a table")
            .with_help("send the file itself, as with `curl --data-binary @FILE`"));
    }
    let extension = EXTENSIONS.iter().find(|(part, _)| media.contains(part)).map_or("csv", |it| it.1);
    let named = options.remove("file").filter(|name| !name.is_empty());
    let (append, file) = (named.is_none(), named.unwrap_or_else(|| format!("upload.{extension}")));
    let script = import(&layout, &relation, &file, &options).append(append);

    let reply = Reply::for_client(request.headers());
    let (bytes, _room) = app.bodies.read(request).await?;
    let files = Arc::new(Attached::default());
    files.add(file.as_ref(), bytes, None);
    let script = script.confined_to(Arc::clone(&files));
    Errand { script, kept: Kept::default(), files, access, limit: None, is_small: true, hash: None }
        .run(&app, reply)
        .await
}

/// Names are quoted and values are parameters, so nothing in the URL becomes source.
fn import(layout: &str, relation: &str, file: &str, options: &BTreeMap<String, String>) -> Script {
    let (sign, name) = relation.split_at(usize::from(relation.starts_with('~')));
    let mut text = format!("import {layout} {sign}{} from $file", Word(name));
    let mut parameters = vec![("file".to_owned(), Value::from(file))];
    for (at, (option, value)) in options.iter().enumerate() {
        text += &format!("{} {}: $option_{at}", if at == 0 { " with" } else { "," }, Word(option));
        let as_json = serde_json::from_str(value).ok().and_then(|json| read_json_value(json).ok());
        parameters.push((format!("option_{at}"), as_json.unwrap_or_else(|| value.as_str().into())));
    }
    Script { parameters, ..Script::titled("<upload>", text + ".") }
}
