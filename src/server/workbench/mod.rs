//! The workbench: a page, built into the binary, that talks to the API like any other client.

use axum::Router;
use axum::http::header;
use axum::routing::{MethodRouter, get};

/// Only the page's own files run, it reaches only this server, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// The address and the text of each file in a folder.
macro_rules! bundle {
    ($address:literal, $folder:literal, [$($file:literal),* $(,)?]) => {
        &[$((concat!($address, $file), include_str!(concat!($folder, $file)))),*]
    };
}

const ASSETS: &[(&str, &str)] = bundle!(
    "/workbench/",
    "./",
    [
        "css/controls.css",
        "css/editor.css",
        "css/explanations.css",
        "css/layout.css",
        "css/models.css",
        "css/results.css",
        "css/theme.css",
        "js/api.js",
        "js/dom.js",
        "js/editor/attachments.js",
        "js/editor/checker.js",
        "js/editor/drafts.js",
        "js/editor/editor.js",
        "js/editor/painter.js",
        "js/examples.js",
        "js/frame.js",
        "js/language/highlight.js",
        "js/language/statements.js",
        "js/language/tokens.js",
        "js/language/values.js",
        "js/main.js",
        "js/relations/inspector.js",
        "js/relations/learn.js",
        "js/relations/sidebar.js",
        "js/relations/upload.js",
        "js/results/answer-view.js",
        "js/results/answers.js",
        "js/results/confusion.js",
        "js/results/explain.js",
        "js/results/layers.js",
        "js/results/live.js",
        "js/results/model.js",
        "js/results/output.js",
        "js/results/presenter.js",
        "js/results/problem.js",
        "js/results/proof.js",
        "js/results/rough.js",
        "js/results/table.js",
        "js/results/why-not.js",
        "js/runner.js",
        "js/storage.js",
        "js/token.js",
        "js/wording.js",
        "logo.svg"
    ]
);

const EXAMPLES: &[(&str, &str)] = bundle!(
    "/workbench/examples/",
    "../../../examples/",
    [
        "access.kb",
        "biopsies.kb",
        "catalogues.kb",
        "contexts.kb",
        "diagnosis.kb",
        "family.kb",
        "trains.kb",
        "vulnerable.kb",
        "data/advisories.csv",
        "data/biopsies.csv",
        "data/package-lock.json",
        "data/staff.csv"
    ]
);

/// The page at `/`, and its files. They hold nothing of the store, so they need no token.
pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let page = Router::new().route("/", file("index.html", include_str!("index.html")));
    ASSETS.iter().chain(EXAMPLES).fold(page, |router, &(path, text)| router.route(path, file(path, text)))
}

fn file<S: Clone + Send + Sync + 'static>(name: &str, text: &'static str) -> MethodRouter<S> {
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        // A cached script must not outlive the binary that it came with.
        (header::CACHE_CONTROL, "no-cache"),
    ];
    get((headers, text))
}
