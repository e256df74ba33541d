//! A server in a process of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

pub struct Served {
    process: Child,
    pub url: String,
    pub agent: ureq::Agent,
    _folder: Option<tempfile::TempDir>,
}

impl Served {
    pub fn start() -> Served {
        let (folder, mut serve) = (tempfile::tempdir().unwrap(), Command::new(env!("CARGO_BIN_EXE_sorites")));
        serve.args(["serve", "--listen", "127.0.0.1:0", "--db"]).arg(folder.path().join("db"));
        Served::spawn(&mut serve, Some(folder))
    }

    pub fn bare() -> Served {
        Served::spawn(Command::new(std::env::current_exe().unwrap()).arg("bare"), None)
    }

    fn spawn(command: &mut Command, folder: Option<tempfile::TempDir>) -> Served {
        let mut process = command.env_remove("SORITES_TOKEN").stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map(Result::unwrap);
        let url = log.find_map(|line| line.strip_prefix("listening on ").map(String::from)).unwrap();
        std::thread::spawn(|| log.for_each(|line| eprintln!("{line}")));
        Served {
            process,
            url,
            agent: ureq::Agent::config_builder().proxy(None).build().into(),
            _folder: folder,
        }
    }

    pub fn post(&self, path: &str, body: &str) -> serde_json::Value {
        let reply = self.agent.post(format!("{}{path}", self.url)).send(body).unwrap();
        serde_json::from_reader(reply.into_body().into_reader()).unwrap()
    }

    pub fn upload(&self, relation: &str, csv: &str) {
        self.post(&format!("/v1/tables/{relation}?layout=facts"), csv);
    }

    pub fn metric(&self, name: &str) -> f64 {
        let page =
            self.agent.get(format!("{}/metrics", self.url)).call().unwrap().into_body().read_to_string();
        page.unwrap().lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
