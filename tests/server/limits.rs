use crate::support::{ENDLESS, Served};
use serde_json::json;
use std::io::Read;

#[test]
fn time_and_size_are_limited() {
    let served = Served::start(&["--timeout=2s", "--max-body=2K"]);
    let endless = format!("p(1). {ENDLESS}");
    assert_eq!(served.post("/v1/run", json!({ "source": endless })).refusal(), (504, "E402".into()));
    let hurried = served.post("/v1/query", json!({"source": ENDLESS, "timeout_ms": 100})).json();
    assert_eq!(hurried["error"]["message"], "the time limit of 100ms was reached");
    assert_eq!(served.post("/v1/run", json!({"source": " ".repeat(3000)})).refusal(), (413, "E614".into()));
    assert_eq!(served.run("")["commit"], 0);
}

#[test]
fn memory_is_limited_and_the_server_goes_on() {
    let served = Served::start(&["--max-memory=200M"]);
    let runaway = json!({"source": "?- A in 1..9000, B in 1..9000, C in 1..9000."});
    assert_eq!(served.post("/v1/query", runaway).refusal(), (507, "E401".into()));
    let count = "?- N = count { A in 1..100000, A mod 2 = 0 }.";
    assert_eq!(served.rows(count), json!([[50_000]]));
}

#[test]
fn long_work_holds_up_no_reader_and_ends_with_its_connection() {
    let served = Served::start(&["--max-requests=2"]);
    served.run("p(1).");
    let writer = served.open("POST /v1/run", &json!({"source": format!("p(2). {ENDLESS}")}).to_string());
    let ask = || served.open("POST /v1/query", &json!({ "source": ENDLESS }).to_string());
    let first = ask();
    served.await_metric("sorites_running_changes 1");
    served.await_metric("sorites_running_questions 1");
    assert_eq!(served.rows("?- p(X). why p(1)."), json!([[1]]));
    assert_eq!(served.rows("begin. p(5). ?- p(X). rollback."), json!([[1], [5]]));

    let second = ask();
    served.await_metric("sorites_running_questions 2");
    let refused = served.post("/v1/query", json!({ "source": ENDLESS }));
    assert_eq!(refused.refusal(), (503, "E615".into()));
    assert_eq!(refused.headers["retry-after"], "1");

    drop((writer, first, second));
    served.await_metric("sorites_running_questions 0");
    served.await_metric("sorites_running_changes 0");
    assert_eq!(served.rows("?- p(X)."), json!([[1]]));
}

#[test]
fn a_connection_too_many_is_closed() {
    let served = Served::start(&["--max-connections=1"]);
    let mut first = served.open("GET /healthz", "");
    first.read_exact(&mut [0]).unwrap();
    assert!(served.try_send("/healthz", &[], None).is_none());
}

#[test]
#[cfg(target_os = "linux")]
fn the_values_that_a_runaway_query_made_are_given_back() {
    let served = Served::start(&["--max-memory=300M"]);
    served.run("insert n(X, T) where X in 1..50000, T = concat(n, X).");
    let _watch = served.open("GET /v1/watch?query=n(1,T)", "");
    served.await_metric("sorites_watches 1");
    (0..3).for_each(|_| assert_eq!(served.rows("?- n(X, n7), n(X, _)."), json!([[7]])));
    let runaway = json!({"source": "?- X in 1..100000, T = concat(repeat(a, 100000), X)."});
    assert_eq!(served.post("/v1/query", runaway).refusal(), (507, "E401".into()));
    served.await_metrics("small", |line| {
        line.strip_prefix("sorites_memory_bytes ")
            .is_some_and(|bytes| bytes.parse::<u64>().unwrap() < 220 << 20)
    });
    assert_eq!(served.rows("?- N = count { n(X, _), X mod 2 = 0 }."), json!([[25_000]]));
}
