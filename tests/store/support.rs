use sorites::Kb;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{fs, io::Write};
use tempfile::TempDir;

pub const SORITES: &str = env!("CARGO_BIN_EXE_sorites");

/// A temporary folder in which commands run. Its store is `db`.
pub struct Site(TempDir);

impl Site {
    pub fn new() -> Site {
        Site(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn open(&self) -> Kb {
        Kb::open(self.path("db")).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("SORITES_DB", "db").env("NO_COLOR", "1");
        command
    }

    pub fn sorites(&self, arguments: &[&str]) -> Output {
        self.program(SORITES).args(arguments).output().unwrap()
    }

    /// The standard output of a call that must succeed.
    pub fn ok(&self, arguments: &[&str]) -> String {
        let output = self.sorites(arguments);
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The message of a call that must be refused.
    pub fn refused(&self, arguments: &[&str]) -> String {
        refusal(&self.sorites(arguments))
    }
}

/// The message, on one line.
pub fn refusal(output: &Output) -> String {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    message.split_whitespace().filter(|word| !["│", "|"].contains(word)).collect::<Vec<_>>().join(" ")
}

pub fn numbers(kb: &Kb, query: &str) -> Vec<i64> {
    kb.ask(query).unwrap().to_vec().unwrap()
}

pub fn dump(kb: &Kb) -> String {
    let mut text = Vec::new();
    kb.dump(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Text that nothing can shorten.
pub fn noise(seed: u64, len: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| rng.lowercase()).collect()
}

/// Every file below a folder, by its path from there.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

pub fn files(folder: &Path) -> Files {
    let paths = glob::glob(&format!("{}/**/*", glob::Pattern::escape(folder.to_str().unwrap()))).unwrap();
    let read = |path: PathBuf| (path.strip_prefix(folder).unwrap().into(), fs::read(path).unwrap());
    paths.flatten().filter(|path| path.is_file()).map(read).collect()
}

pub fn size(folder: &Path) -> usize {
    files(folder).values().map(Vec::len).sum()
}

pub fn site_with_store(files: &Files) -> Site {
    let site = Site::new();
    files.iter().for_each(|(path, bytes)| site.write(&format!("db/{}", path.display()), bytes));
    site
}

/// Whether a tool works here. If not, says so past the harness, which hides what passing tests print.
pub fn can_run(test: &str, tool: &[&str]) -> bool {
    let works = Command::new(tool[0]).args(&tool[1..]).output().is_ok_and(|output| output.status.success());
    if !works {
        let notice = format!("SKIPPED {test}: `{}` does not work here\n", tool.join(" "));
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    works
}
