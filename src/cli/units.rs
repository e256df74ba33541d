//! Reads the values of options.

use crate::error::Source;
use crate::syntax;
use crate::syntax::ast::{Expr, ExprKind, StatementKind};
use crate::value::{List, Number, Value};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

/// `30`, `0.5`, `500ms` or `2m`. A bare number is in seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => text.parse::<jiff::SignedDuration>().ok().and_then(|signed| signed.try_into().ok()),
    };
    duration.filter(|duration| !duration.is_zero()).ok_or("give a time above zero, such as 30s, 500ms or 2m")
}

/// `127.0.0.1:7474`, `localhost:7474`, or a port alone, which is one on this machine only.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().ok().map(|port| (Ipv4Addr::LOCALHOST, port).into());
    let resolved = || text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    on_loopback.or_else(resolved).ok_or("give an address and a port, such as 127.0.0.1:7474")
}

/// Without a scheme, it is `http`.
pub fn url(text: &str) -> Result<String, &'static str> {
    let url = format!("{}{}", if text.contains("://") { "" } else { "http://" }, text.trim_end_matches('/'));
    let is_sound = |uri: ureq::http::Uri| {
        matches!(uri.scheme_str(), Some("http" | "https")) && uri.query().is_none() && !url.contains('@')
    };
    let is_sound = url.parse().is_ok_and(is_sound);
    is_sound
        .then_some(url)
        .ok_or("give an address such as http://127.0.0.1:7474; a token goes in SORITES_TOKEN")
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    bytes(text).ok().filter(|&bytes| bytes >= 1 << 20).ok_or("give a size of at least 1M, such as 512M or 2G")
}

/// `512M`, `2GiB` or `1.5gb`, all in powers of 1024. A bare number is in bytes.
pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.to_lowercase();
    let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(&unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32));
    bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| bytes as u64).ok_or("give a size, such as 64K or 512M")
}

/// `NAME=VALUE`. The value is text, exactly as given, unless all of it is a literal of another kind or is quoted.
pub fn parameter(text: &str) -> Result<(String, Value), &'static str> {
    let (name, text) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    let value = match text {
        "null" => Some(Value::Null),
        "true" | "false" => Some(Value::Bool(text == "true")),
        _ if text.starts_with(['[', '"', '\'']) => literal(text),
        _ if is_json_number(text) => Number::parse(text).map(Value::Number),
        _ => None,
    };
    Ok((name.strip_prefix('$').unwrap_or(name).into(), value.unwrap_or_else(|| text.into())))
}

/// Quoted text or a list, with nothing in it to compute.
fn literal(text: &str) -> Option<Value> {
    fn value(expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Value(value) => Some(value.clone()),
            ExprKind::List { items, tail: None } => {
                List::new(items.iter().map(value).collect::<Option<_>>()?).ok().map(Value::List)
            }
            _ => None,
        }
    }
    let statements = syntax::parse(&Source::new("", format!("?- X = {text}."))).ok()?;
    let [syntax::Statement { kind: StatementKind::Query(query), span }] = &statements[..] else {
        return None;
    };
    let ExprKind::Infix(_, _, right) = &query.body.kind else { return None };
    value(right).filter(|_| right.span.range().len() == text.len() && right.span.end + 1 == span.end)
}

/// So `007` and `+49` stay text.
fn is_json_number(text: &str) -> bool {
    serde_json::from_str::<&serde_json::value::RawValue>(text).is_ok()
}
