use crate::support::{ENDLESS, Served, sorites};
use serde_json::json;
use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Mutex;
use std::time::Duration;

#[test]
fn killed_under_load_it_has_every_commit_that_it_acknowledged() {
    let (mut served, acknowledged) = (Served::start(&[]), Mutex::new(BTreeSet::new()));
    for round in 0..5 {
        let commits = Mutex::new(BTreeSet::new());
        let write = |writer: u64| {
            for n in (0..).map(|step| round * 1_000_000 + step * 8 + writer) {
                // Some are too large for the store's tail.
                let padding = "x".repeat(if n % 5 == 0 { 5000 } else { 0 });
                let request = json!({"source": format!("p({n}). q({n}, \"{n}{padding}\").")}).to_string();
                let Some(reply) = served.try_send("/v1/run", &[], Some(request.as_bytes())) else { break };
                assert!(commits.lock().unwrap().insert(reply.json()["commit"].as_u64().unwrap()));
                acknowledged.lock().unwrap().insert(n);
                if n % 1_000_000 == 100 + round {
                    served.signal("-KILL");
                }
            }
        };
        std::thread::scope(|scope| (0..8).for_each(|writer| _ = scope.spawn(move || write(writer))));
        let folder = served.folder.clone();
        drop(served);
        served = Served::in_folder(folder, &[]);
        let stored: BTreeSet<[u64; 1]> = serde_json::from_value(served.rows("?- p(N).")).unwrap();
        assert!(acknowledged.lock().unwrap().iter().all(|&n| stored.contains(&[n])));
        assert_eq!(served.rows("?- q(N, _)."), json!(stored));
        assert!(served.run("")["commit"].as_u64() >= commits.into_inner().unwrap().last().copied());
    }
}

#[test]
fn sigterm_finishes_a_change_and_ends_a_question() {
    let served = Served::start(&[]);
    let slow = "insert n(N) where N = count { A in 1..1000, B in 1..1000, (A * B) mod 7 = 3 }.";
    let mut question = served.open("POST /v1/query", &json!({ "source": ENDLESS }).to_string());
    served.await_metric("sorites_running_questions 1");
    let mut change = served.open("POST /v1/run", &json!({ "source": slow }).to_string());
    served.await_metric("sorites_running_changes 1");
    served.signal("-TERM");
    for (stream, status) in [(&mut change, "HTTP/1.1 200"), (&mut question, "HTTP/1.1 503")] {
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.starts_with(status), "{reply}");
    }
    let folder = served.folder.clone();
    assert!(served.end().0);
    assert_eq!(Served::in_folder(folder, &[]).rows("?- n(_)."), json!([[]]));
}

#[test]
fn the_store_is_locked_from_the_start() {
    let served = Served::start(&[]);
    let other = sorites(served.folder.path(), &["run", "--db", "db", "-e", "p(1)."]).output().unwrap();
    assert!(String::from_utf8(other.stderr).unwrap().contains("E701"));
    assert_eq!(served.run("p(2).")["commit"], 1);
}

#[test]
fn neither_a_broken_log_nor_half_a_request_keeps_it_from_stopping() {
    let mut served = Served::start(&["--log-requests", "--timeout=1h"]);
    served.close_log();
    let mut stalled = TcpStream::connect(served.url.trim_start_matches("http://")).unwrap();
    stalled.write_all(b"POST /v1/run HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n\r\n{").unwrap();
    assert_eq!(served.run("p(1).")["commit"], 1);
    served.signal("-TERM");
    stalled.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    assert_eq!(stalled.read(&mut [0]).unwrap(), 0);
    assert!(served.end().0);
}
