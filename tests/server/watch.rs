use crate::support::Served;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};

fn events(served: &Served, query: &str) -> impl Iterator<Item = (String, Value)> + use<> {
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let reply =
        agent.get(format!("{}/v1/watch", served.url)).query("query", query).query("params", r#"{"n": 1}"#);
    let mut lines =
        BufReader::new(reply.call().unwrap().into_body().into_reader()).lines().map(Result::unwrap);
    std::iter::from_fn(move || {
        let name = lines.find_map(|line| line.strip_prefix("event: ").map(String::from))?;
        Some((name, serde_json::from_str(lines.next()?.strip_prefix("data: ")?).unwrap()))
    })
}

#[test]
fn a_watch_gives_its_rows_and_then_each_change() {
    let served = Served::start(&[]);
    served.run("edge(1, 2). @a path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z).");
    let mut events = events(&served, "path($n, To)");
    let mut next = || events.next().unwrap();
    assert_eq!(next(), ("rows".into(), json!({"commit": 1, "columns": ["To"], "rows": [[2]]})));
    ["edge(7, 8).", "edge(2, \"a\\nb\").", "drop path.", "path(1, 9)."]
        .iter()
        .for_each(|it| _ = served.run(it));
    assert_eq!(next(), ("change".into(), json!({"commit": 3, "added": [["a\nb"]], "removed": []})));
    assert_eq!(next().1["code"], "E201");
    assert_eq!(next().1, json!({"commit": 5, "added": [[9]], "removed": [[2], ["a\nb"]]}));

    served.signal("-TERM");
    assert_eq!(next().1["message"], "the server is stopping");
    assert!(served.end().0);
}

#[test]
fn watches_are_limited_and_end_with_their_connections() {
    let served = Served::start(&["--max-watches=1"]);
    assert_eq!(served.send("/v1/watch?query=p(X)", &[], None).refusal(), (400, "E201".into()));
    assert_eq!(served.send("/v1/watch", &[], None).refusal(), (400, "E611".into()));
    let only = events(&served, "X = 1");
    assert_eq!(served.send("/v1/watch?query=X=1", &[], None).refusal(), (503, "E615".into()));
    drop(only);
    served.await_metric("sorites_watches 0");
}

#[test]
fn a_client_that_does_not_read_is_dropped() {
    let served = Served::start(&[]);
    served.run(&format!("text({}). relation n(n).", "a".repeat(100_000)));
    let _unread = served.open("GET /v1/watch?query=n(N),text(T)", "");
    served.await_metric("sorites_watches 1");
    served.run("insert n(N) where N in 1..400.");
    served.await_metric("sorites_dropped_watches_total 1");
    served.await_metric("sorites_watches 0");
}

#[test]
fn a_watch_tells_when_it_has_its_old_answer_again() {
    let served = Served::start(&[]);
    served.run("p(1).");
    let mut events = events(&served, "p(X)").skip(1);
    for commit in [3, 5] {
        served.run("drop p.");
        assert_eq!(events.next().unwrap().1["code"], "E201");
        served.run("p(1).");
        assert_eq!(events.next().unwrap().1, json!({"commit": commit, "added": [], "removed": []}));
    }
}
