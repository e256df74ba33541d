//! The four ways in. Each runs the set-up, and then the timed statements as one transaction.

use serde_json::json;
use sorites::{Kb, Options, Script};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const LIMIT: Duration = Duration::from_secs(20);
/// A query whose answer shows that all before it is done.
const MARK: &str = "?- Mark = 1.\n";

#[derive(Clone, Copy)]
pub enum Interface {
    Library,
    Run,
    Repl,
    Server,
}

impl Interface {
    pub const ALL: [Interface; 4] = [Self::Library, Self::Run, Self::Repl, Self::Server];

    pub fn name(self) -> &'static str {
        ["library", "run", "REPL", "server"][self as usize]
    }

    /// Milliseconds, or why there are none.
    pub fn time(self, folder: &Path, set_up: &str, timed: &str) -> Result<f64, String> {
        std::fs::write(folder.join("set_up.kb"), format!("{set_up}\n{MARK}")).unwrap();
        std::fs::write(folder.join("timed.kb"), format!("{timed}\n{MARK}")).unwrap();
        let taken = match self {
            Interface::Library => library(folder),
            Interface::Run => between_marks(sorites(folder, &["run", "set_up.kb", "timed.kb"]), None),
            Interface::Repl => between_marks(sorites(folder, &["set_up.kb"]), Some(timed)),
            Interface::Server => server(folder, timed),
        };
        taken.map(|taken| taken.as_secs_f64() * 1e3)
    }
}

fn library(folder: &Path) -> Result<Duration, String> {
    let kb = Kb::in_memory_with(Options::new().timeout(LIMIT)).unwrap();
    let run = |file| kb.run(Script::file(folder.join(file))).map_err(|error| error.code().to_string());
    run("set_up.kb")?;
    let started = Instant::now();
    run("timed.kb").map(|_| started.elapsed())
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn sorites(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sorites"));
    command.current_dir(folder).args(arguments);
    command.args(["--memory", "--format=json", &format!("--timeout={}", LIMIT.as_secs())]);
    command
}

/// The REPL is given its statements through a pipe, where each line is a transaction.
fn between_marks(mut command: Command, input: Option<&str>) -> Result<Duration, String> {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut process = Process(spawned.unwrap());
    let (mut pipe, output) = (process.0.stdin.take().unwrap(), process.0.stdout.take().unwrap());
    let lines = BufReader::with_capacity(1 << 16, output).split(b'\n').map(Result::unwrap);
    let mut marks = lines.filter(|line| line.starts_with(br#"{"kind": "answers", "columns": ["Mark"]"#));
    marks.next().ok_or("failed")?;
    let (started, input) = (Instant::now(), input.map(|input| format!("{input}\n{MARK}")));
    std::thread::spawn(move || pipe.write_all(input.unwrap_or_default().as_bytes()));
    marks.next().ok_or("failed")?;
    let taken = started.elapsed();
    if process.0.wait().unwrap().success() { Ok(taken) } else { Err("failed".into()) }
}

fn server(folder: &Path, timed: &str) -> Result<Duration, String> {
    let mut serve = sorites(folder, &["serve", "--listen=127.0.0.1:0", "set_up.kb"]);
    let mut process = Process(serve.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let url = log.find_map(|line| line.strip_prefix("listening on ").map(String::from)).ok_or("failed")?;
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let text = |name: String| (name.clone(), std::fs::read_to_string(folder.join(name)).unwrap().into());
    let files: serde_json::Map<_, _> =
        files.filter(|name| timed.contains(&format!("from {name:?}"))).map(text).collect();
    let request = json!({"source": timed, "files": files, "client": {"takes_exports": true}}).to_string();
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let started = Instant::now();
    let reply = agent.post(format!("{url}/v1/run")).send(&request).map_err(|error| error.to_string())?;
    std::io::copy(&mut reply.into_body().into_reader(), &mut std::io::sink()).unwrap();
    Ok(started.elapsed())
}
