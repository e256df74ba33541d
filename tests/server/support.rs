use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use ureq::http;

/// It holds no memory, and ends only when it is stopped.
pub const ENDLESS: &str = "?- N = count { A in 1..9000, B in 1..9000, C in 1..9000, (A * B + C) mod 7 = 9 }.";

pub fn sorites(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sorites"));
    command.current_dir(folder).args(arguments);
    ["SORITES_DB", "SORITES_TOKEN", "SORITES_READ_TOKEN"]
        .iter()
        .for_each(|name| _ = command.env_remove(name));
    command
}

/// A server on the store `db` in a folder of its own.
pub struct Served {
    pub process: Child,
    pub url: String,
    log: BufReader<Box<dyn Read + Send + Sync>>,
    pub folder: std::sync::Arc<tempfile::TempDir>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub fn refusal(&self) -> (u16, String) {
        (self.status, self.json()["error"]["code"].as_str().unwrap_or_else(|| panic!("{self:?}")).into())
    }
}

impl Served {
    pub fn start(options: &[&str]) -> Served {
        Served::with_files(&[], options)
    }

    pub fn with_files(files: &[(&str, &str)], options: &[&str]) -> Served {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        Served::in_folder(folder.into(), options)
    }

    pub fn in_folder(folder: std::sync::Arc<tempfile::TempDir>, options: &[&str]) -> Served {
        let mut command = sorites(folder.path(), &["serve", "--db", "db", "--listen", "127.0.0.1:0"]);
        let mut process = command.args(options).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(Box::new(process.stderr.take().unwrap()) as Box<dyn Read + Send + Sync>);
        let url = log
            .by_ref()
            .lines()
            .find_map(|line| line.unwrap().strip_prefix("listening on ").map(String::from));
        Served { process, url: url.expect("it starts"), log, folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn try_send(&self, path: &str, headers: &[(&str, &str)], body: Option<&[u8]>) -> Option<Reply> {
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
        let head = http::Request::builder().uri(format!("{}{path}", self.url));
        let head = headers.iter().fold(head, |head, (name, value)| head.header(*name, *value));
        let reply = match body {
            Some(body) => agent.run(head.method("POST").body(body).unwrap()),
            None => agent.run(head.body(()).unwrap()),
        };
        let (head, mut body) = reply.ok()?.into_parts();
        let text = body.with_config().limit(1 << 30).read_to_string().ok()?;
        Some(Reply { status: head.status.as_u16(), headers: head.headers, text })
    }

    pub fn send(&self, path: &str, headers: &[(&str, &str)], body: Option<&[u8]>) -> Reply {
        self.try_send(path, headers, body).expect("it answers")
    }

    pub fn post(&self, path: &str, request: Value) -> Reply {
        self.send(path, &[], Some(request.to_string().as_bytes()))
    }

    pub fn run(&self, source: &str) -> Value {
        let reply = self.post("/v1/run", json!({ "source": source }));
        assert_eq!(reply.status, 200, "{}", reply.text);
        reply.json()
    }

    pub fn rows(&self, query: &str) -> Value {
        self.run(query)["results"][0]["rows"].take()
    }

    /// Sends a request, and leaves its reply unread.
    pub fn open(&self, line: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        write!(stream, "{line} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        stream
    }

    pub fn await_metric(&self, line: &str) {
        self.await_metrics(line, |it| it == line);
    }

    pub fn await_metrics(&self, what: &str, is_awaited: impl Fn(&str) -> bool) {
        let started = Instant::now();
        while !self.send("/metrics", &[], None).text.lines().any(&is_awaited) {
            assert!(started.elapsed() < Duration::from_secs(60), "never {what}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill").args([name, &self.process.id().to_string()]).status().unwrap().success()
        );
    }

    /// From now on, the server cannot write its log.
    pub fn close_log(&mut self) {
        self.log = BufReader::new(Box::new(std::io::empty()));
    }

    /// Whether it ended well, and what it logged.
    pub fn end(mut self) -> (bool, String) {
        let mut log = String::new();
        self.log.read_to_string(&mut log).unwrap();
        (self.process.wait().unwrap().success(), log)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
