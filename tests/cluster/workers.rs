//! Worker processes on free ports of the loopback interface.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// Dropping one kills it.
pub struct Worker {
    pub process: Child,
    pub address: String,
}

pub struct Workers(pub Vec<Worker>);

impl Workers {
    pub fn start(count: usize, token: &str, arguments: &[&str]) -> Workers {
        let start = |_| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_sorites"));
            command.args(["worker", "--listen", "127.0.0.1:0"]).args(arguments).env("SORITES_TOKEN", token);
            let mut worker =
                Worker { process: command.stderr(Stdio::piped()).spawn().unwrap(), address: String::new() };
            let (mut log, mut line) = (BufReader::new(worker.process.stderr.take().unwrap()), String::new());
            log.read_line(&mut line).unwrap();
            worker.address = line.trim().strip_prefix("listening on ").expect(&line).into();
            std::thread::spawn(move || io::copy(&mut log, &mut io::sink()));
            worker
        };
        Workers((0..count).map(start).collect())
    }

    /// As `--cluster` takes them.
    pub fn list(&self) -> String {
        self.0.iter().map(|worker| worker.address.as_str()).collect::<Vec<_>>().join(",")
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
