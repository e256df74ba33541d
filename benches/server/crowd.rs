//! Many readers and watchers beside a writer, for long enough to show a leak.

use crate::permissions::{self, GROUPS};
use crate::served::Served;
use crate::wrk;
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

const CONNECTIONS: usize = 1_000;
const WATCHERS: u64 = 100;
const SAMPLES: u32 = 20;

pub fn run() {
    let (served, seconds) = (permissions::served(), crate::seconds("CROWD_SECONDS", 600));
    served.post("/v1/run", r#"{"source": "relation session(user, key)."}"#);
    let (is_over, events) = (AtomicBool::new(false), Arc::new(AtomicU64::new(0)));
    (0..WATCHERS).for_each(|user| watch(&served, user, Arc::clone(&events)));
    std::thread::scope(|scope| {
        let writer =
            scope.spawn(|| (0..).take_while(|_| !is_over.load(Relaxed)).map(|n| write(&served, n)).count());
        let memory = scope.spawn(|| {
            let sample = |_| {
                std::thread::sleep(Duration::from_secs(seconds) / SAMPLES);
                (served.metric("sorites_memory_bytes") / 1e6).round()
            };
            (0..SAMPLES).map(sample).collect::<Vec<_>>()
        });
        let load = scope
            .spawn(|| wrk::report(&served.url, "/v1/query", &permissions::checks(), CONNECTIONS, seconds));
        let report = load.join();
        is_over.store(true, Relaxed);
        let (report, commits) = (report.unwrap(), writer.join().unwrap());
        std::thread::sleep(Duration::from_secs(2));
        assert_eq!(events.load(Relaxed), commits as u64, "each commit changes one watch");
        let [rate, median, tail] = ["Requests/sec:", "50%", "99%"].map(|label| wrk::figure(&report, label));
        println!(
            "{CONNECTIONS} connections for {seconds} s: {rate} checks/s, median {median}, 99% {tail}, no error"
        );
        println!("  {commits} commits, each seen by its watcher; MB: {:?}", memory.join().unwrap());
    });
}

/// Moves a user to another group, and gives them a long key that has never been seen before.
fn write(served: &Served, n: u64) {
    let source =
        "retract member($user, _). member($user, $group). retract session($user, _). session($user, $key).";
    let params =
        json!({"user": n % WATCHERS, "group": n * 7919 % u64::from(GROUPS), "key": format!("{n:0>4000}")});
    served.post("/v1/run", &json!({"source": source, "params": params}).to_string());
}

fn watch(served: &Served, user: u64, events: Arc<AtomicU64>) {
    let request = served.agent.get(format!("{}/v1/watch", served.url));
    let reply =
        request.query("query", format!("session({user}, Key), belongs({user}, Group)")).call().unwrap();
    std::thread::spawn(move || {
        let lines = BufReader::new(reply.into_body().into_reader()).lines().map_while(Result::ok);
        lines.filter(|line| line == "event: change").for_each(|_| _ = events.fetch_add(1, Relaxed));
    });
}
