//! Who is let in: the right host, no other site's page, and a known token.

use super::Settings;
use super::app::App;
use crate::error::{Code, Error, Result};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Uri, request::Parts};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;
use subtle::{Choice, ConstantTimeEq};

/// What a request's token allows. A handler that takes it is closed to requests without one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl FromRequestParts<Arc<App>> for Access {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Access> {
        let settings = &app.settings;
        if is_from_another_site(&request.headers) {
            return Err(foreign("this request comes from another site's page".into()));
        }
        if !settings.has_tokens() {
            return Ok(Access::Write);
        }
        let refuse = |message| {
            Error::new(Code::Unauthorized, message).with_help(
                "send `Authorization: Bearer TOKEN`; `sorites --connect` takes it from SORITES_TOKEN",
            )
        };
        let given = bearer(&request.headers).ok_or_else(|| refuse("the server needs a token"))?;
        let is_among = |tokens: &[String]| {
            tokens
                .iter()
                .fold(Choice::from(0), |found, token| found | token.as_bytes().ct_eq(given.as_bytes()))
        };
        // A token that is listed as both gets the lesser right.
        match [&settings.read_tokens, &settings.tokens].map(|tokens| bool::from(is_among(tokens))) {
            [true, _] => Ok(Access::Read),
            [_, true] => Ok(Access::Write),
            _ => Err(refuse("the server does not know this token")),
        }
    }
}

/// Stands before every route.
pub async fn pass(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let mut response = match check_host(request.headers(), &app.settings) {
        Ok(()) => next.run(request).await,
        Err(error) => error.into_response(),
    };
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    let (status, taken) = (response.status(), started.elapsed());
    app.metrics.count(uri.path(), status, taken);
    if app.settings.logs_requests || status.is_server_error() {
        tracing::info!("{method} {} {} {taken:.1?}", uri.path(), status.as_u16());
    }
    response
}

/// A page can make a browser send anything to a name that it controls, but cannot choose these headers.
fn check_host(headers: &HeaderMap, settings: &Settings) -> Result<()> {
    let is_listed = |host: &str| settings.hosts.iter().any(|listed| listed.eq_ignore_ascii_case(host));
    let is_own = |host: &str| match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) if address.is_loopback() || !settings.listen.ip().is_loopback() => true,
        _ => host.eq_ignore_ascii_case("localhost") || is_listed(host),
    };
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = host.as_ref().filter(|host| is_own(host.host()) && !host.as_str().contains('@')) else {
        return Err(foreign(format!(
            "this server is not {}",
            host.as_ref().map_or("that host", Authority::host)
        )));
    };
    let is_own_page = |origin: &HeaderValue| {
        let origin = Uri::try_from(origin.as_bytes()).ok().filter(|origin| origin.scheme().is_some());
        origin.as_ref().and_then(Uri::authority).is_some_and(|page| page == host || is_listed(page.host()))
    };
    if headers.get_all(ORIGIN).iter().all(is_own_page) {
        return Ok(());
    }
    Err(foreign("this request comes from another site's page".into()))
}

/// Images and scripts are fetched without an `Origin`.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none")
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn foreign(message: String) -> Error {
    Error::new(Code::Foreign, message)
        .with_help("if that is a name of the server, start it with `--host NAME`")
}
