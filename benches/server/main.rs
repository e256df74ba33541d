//! The server under load from wrk on loopback, beside a bare axum handler and PostgreSQL.
//!
//! `cargo bench --bench server [-- points permissions writes crowd]`. `LOAD_SECONDS` is the length of each load,
//! and `CROWD_SECONDS` that of the last.

mod crowd;
mod permissions;
mod postgres;
mod served;
mod wrk;

use axum::http::header::CONTENT_TYPE;
use served::Served;
use std::fmt::Write;

const PAIRS: u32 = 1_000_000;
const CONNECTIONS: usize = 64;
/// Each load is run this often, in turns with its peer's, and the median counts.
const ROUNDS: usize = 3;

fn main() {
    let parts: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if parts == ["bare"] {
        return serve_bare();
    }
    let all: [(&str, fn()); 4] = [
        ("points", points),
        ("permissions", permissions::compare),
        ("writes", writes),
        ("crowd", crowd::run),
    ];
    all.iter()
        .filter(|(name, _)| parts.is_empty() || parts.iter().any(|part| part == name))
        .for_each(|it| it.1());
}

fn seconds(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |seconds| seconds.parse().unwrap())
}

fn medians<const N: usize>(loads: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let rounds = [(); ROUNDS].map(|()| loads.map(|load| load()));
    std::array::from_fn(|load| {
        let mut rates = rounds.map(|round| round[load]);
        rates.sort_by(f64::total_cmp);
        rates[ROUNDS / 2]
    })
}

/// It reads the request's body, and gives a fixed reply of the usual length.
fn serve_bare() {
    let reply = r#"{"results": [{"kind": "answers", "columns": ["V"], "rows": [[123456]]}], "commit": 1}"#;
    let handler = async move |_: axum::body::Bytes| ([(CONTENT_TYPE, "application/json")], reply);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        eprintln!("listening on http://{}", listener.local_addr().unwrap());
        axum::serve(listener, axum::Router::new().route("/v1/query", axum::routing::post(handler)))
            .await
            .unwrap();
    });
}

fn points() {
    let (served, bare, mut random) = (Served::start(), Served::bare(), fastrand::Rng::with_seed(1));
    let (mut numbers, mut names) = (String::new(), String::new());
    for key in 0..PAIRS {
        writeln!(numbers, "{key},{}", random.u32(..PAIRS)).unwrap();
        writeln!(names, "user{key},{}", random.u32(..PAIRS)).unwrap();
    }
    served.upload("number", &numbers);
    served.upload("name", &names);
    let mut bodies = |body: fn(u32) -> String| (0..wrk::BODIES).map(|_| body(random.u32(..PAIRS))).collect();
    let [by_number, by_name, written_out]: [Vec<String>; 3] = [
        bodies(|key| format!(r#"{{"source": "?- number($key, V).", "params": {{"key": {key}}}}}"#)),
        bodies(|key| format!(r#"{{"source": "?- name($key, V).", "params": {{"key": "user{key}"}}}}"#)),
        bodies(|key| format!(r#"{{"source": "?- number({key}, V)."}}"#)),
    ];
    let rate = |server: &Served, bodies| wrk::rate(&server.url, "/v1/query", bodies, CONNECTIONS);
    let [peer, own @ ..] = medians([
        &|| rate(&bare, &by_number),
        &|| rate(&served, &by_number),
        &|| rate(&served, &by_name),
        &|| rate(&served, &written_out),
    ]);
    println!("bare axum: {peer:.0}/s");
    for (what, rate) in ["number as parameter", "text as parameter", "number in the source"].iter().zip(own) {
        println!("point query, {what}: {rate:.0}/s, {:.2} of that", rate / peer);
    }
}

fn writes() {
    let served = Served::start();
    let source = "retract slot($key, _). slot($key, 1).";
    served.post("/v1/run", r#"{"source": "relation slot(key, value)."}"#);
    let body = |key| format!(r#"{{"source": "{source}", "params": {{"key": {key}}}}}"#);
    let bodies: Vec<_> = (0..wrk::BODIES).map(body).collect();
    for connections in [1, 16] {
        println!(
            "commits from {connections}: {:.0}/s",
            wrk::rate(&served.url, "/v1/run", &bodies, connections)
        );
    }
}
