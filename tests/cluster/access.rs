//! Who may use a worker, and what crosses the wire to prove it.

use crate::runner::{self, TOKEN, project};
use crate::workers::Workers;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

const GREETING: usize = 64;
const PROOF: usize = 32;
const ASK: &str = "n(X) :- X in 1..9. ?- n(9).";

type Recording = Arc<Mutex<Vec<u8>>>;

/// A port that passes connections on to `target`, and what each caller has sent through it.
fn relay(target: String) -> (String, Arc<Mutex<Vec<Recording>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, calls) = (listener.local_addr().unwrap().to_string(), Arc::new(Mutex::new(Vec::new())));
    let pass = |mut from: TcpStream, mut to: TcpStream, recording: Recording| {
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = from.read(&mut bytes) {
                recording.lock().unwrap().extend(&bytes[..count]);
                let _ = to.write_all(&bytes[..count]);
            }
            let _ = to.shutdown(Shutdown::Both);
        })
    };
    let noted = Arc::clone(&calls);
    thread::spawn(move || {
        for caller in listener.incoming().map(Result::unwrap) {
            let (worker, sent) = (TcpStream::connect(&target).unwrap(), Recording::default());
            noted.lock().unwrap().push(Arc::clone(&sent));
            pass(caller.try_clone().unwrap(), worker.try_clone().unwrap(), sent);
            pass(worker, caller, Recording::default());
        }
    });
    (address, calls)
}

/// All that a worker says to a caller who sends this.
fn reply_to(address: &str, bytes: &[u8]) -> Vec<u8> {
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), Vec::new());
    stream.write_all(bytes).unwrap();
    let _ = stream.read_to_end(&mut reply);
    reply
}

#[test]
fn another_token_is_refused() {
    let workers = Workers::start(1, "another token", &[]);
    let refused = workers.run(project(), &["-e", ASK]);
    assert!(refused.stderr.contains("E772") && refused.stderr.contains(&workers.list()), "{refused:?}");
    assert_eq!((refused.stdout.as_str(), refused.status), ("", Some(1)));
}

#[test]
fn nothing_starts_without_a_token() {
    for arguments in [
        &["worker", "--listen", "127.0.0.1:0"][..],
        &["run", "--cluster", &Workers::of_test(1).list(), "-e", ASK],
    ] {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_sorites"));
        let output = command.args(arguments).env("SORITES_TOKEN", "").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("SORITES_TOKEN is not set"));
    }
}

#[test]
fn every_connection_has_a_proof_that_serves_only_once() {
    let workers = Workers::of_test(2);
    let (first, calls) = relay(workers.0[0].address.clone());
    let finished =
        runner::run(project(), &["--cluster", &format!("{first},{}", workers.0[1].address), "-e", ASK]);
    assert_eq!(finished.transcript(), "true\n");

    // One is the client's, and the other is the second worker's, for timely.
    let calls: Vec<Vec<u8>> = calls.lock().unwrap().iter().map(|call| call.lock().unwrap().clone()).collect();
    assert_eq!(calls.len(), 2);
    for sent in calls {
        assert!(!sent.windows(TOKEN.len()).any(|bytes| bytes == TOKEN.as_bytes()));
        assert_eq!(reply_to(&workers.0[0].address, &sent[..GREETING + PROOF])[GREETING..], [0; PROOF]);
    }
    workers.assert_serving();
}

#[test]
fn another_version_is_refused_by_both_ends() {
    let greeting = format!("sorites\0{:56}", "0.0.1 (protocol 0)");
    let workers = Workers::of_test(1);
    assert_eq!(reply_to(&workers.list(), greeting.as_bytes()).len(), GREETING);

    let older = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = older.local_addr().unwrap().to_string();
    thread::spawn(move || {
        let (mut stream, _) = older.accept().unwrap();
        stream.write_all(greeting.as_bytes()).unwrap();
        stream.read_to_end(&mut Vec::new())
    });
    let refused = runner::run(project(), &["--cluster", &address, "-e", ASK]);
    assert!(refused.stderr.contains("E772") && refused.stderr.contains("0.0.1"), "{refused:?}");
}

#[test]
fn callers_that_say_nothing_or_nonsense_keep_nobody_out() {
    let workers = Workers::of_test(1);
    let _idle: Vec<_> = (0..20).map(|_| TcpStream::connect(workers.list()).unwrap()).collect();
    assert!(reply_to(&workers.list(), b"GET / HTTP/1.1\r\n\r\n").len() <= GREETING);
    workers.assert_serving();
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_listens_only_where_it_was_told_to() {
    let workers = Workers::of_test(2);
    workers.assert_serving();
    let process = format!("/proc/{}", workers.0[0].process.id());
    let files = std::fs::read_dir(format!("{process}/fd")).unwrap();
    let own: Vec<_> = files.filter_map(|file| file.ok()?.path().read_link().ok()).collect();
    let table = ["tcp", "tcp6"]
        .map(|kind| std::fs::read_to_string(format!("{process}/net/{kind}")).unwrap_or_default())
        .concat();
    let sockets = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let is_listening =
        |cells: &Vec<&str>| cells[3] == "0A" && own.contains(&format!("socket:[{}]", cells[9]).into());
    let port: u16 = workers.0[0].address.rsplit(':').next().unwrap().parse().unwrap();
    assert_eq!(
        sockets.filter(is_listening).map(|cells| cells[1]).collect::<Vec<_>>(),
        [format!("0100007F:{port:04X}")]
    );
}
