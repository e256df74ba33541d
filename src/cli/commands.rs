//! `run`, `check` and `fmt`.

use super::arguments::{Common, Run};
use super::backend::Backend;
use super::cluster;
use super::render::{self, Console};
use crate::base::{Kb, Options, Script, read_source};
use crate::error::{Code, Error, Result, Source};
use crate::syntax;
use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::{fs, process::ExitCode, time::Duration};

pub const STDIN: &str = "<stdin>";

pub fn run(Run { mut files, texts, cluster }: Run, common: &Common) -> Result<ExitCode> {
    if files.is_empty() && texts.is_empty() {
        if io::stdin().is_terminal() {
            super::wrong_call("`run` needs a FILE or `-e TEXT`; for a prompt, leave out `run`");
        }
        files.push("-".into());
    }
    let texts = texts.into_iter().map(|text| Ok(Script::titled("<text>", text)));
    let scripts = files.iter().map(|file| script(file)).chain(texts).map(|script| Ok(common.apply(script?)));
    if cluster.is_empty() {
        let kb = open(common)?;
        stop_on_interrupt(&kb);
        return run_each(kb, scripts, common);
    }
    let scripts = scripts.collect::<Result<Vec<_>>>()?;
    run_each(cluster::open(cluster, &scripts, common)?, scripts.into_iter().map(Ok), common)
}

fn run_each(kb: Kb, scripts: impl Iterator<Item = Result<Script>>, common: &Common) -> Result<ExitCode> {
    // The system takes back the memory far faster than dropping would.
    let kb = ManuallyDrop::new(kb);
    let mut console = Console::new(&kb, common.format);
    let (mut backend, mut results) = (Backend::new(&kb, common), 0);
    for script in scripts {
        results += backend.run(script?, false, &mut console)?.results;
    }
    if results == 0 && common.store().is_none() && common.connect.is_none() {
        render::notify(
            "nothing was kept: add a query to see answers, or `--db DIR` to store facts and rules",
        );
    }
    Ok(ExitCode::SUCCESS)
}

pub fn check(files: &[PathBuf], common: &Common) -> Result<ExitCode> {
    let kb = ManuallyDrop::new(open(common)?);
    stop_on_interrupt(&kb);
    let scripts = files.iter().map(|file| Ok(common.apply(script(file)?))).collect::<Result<Vec<_>>>()?;
    Backend::new(&kb, common).check(scripts, &mut Console::new(&kb, common.format))?;
    Ok(ExitCode::SUCCESS)
}

pub fn format(files: &[PathBuf], only_check: bool) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for file in files {
        match format_file(file, only_check) {
            Ok(true) => continue,
            Ok(false) => render::notify(&format!("{} is not formatted", file.display())),
            Err(error) => render::report(&error),
        }
        status = ExitCode::FAILURE;
    }
    Ok(status)
}

/// Whether the file ends up formatted.
fn format_file(file: &Path, only_check: bool) -> Result<bool> {
    let is_piped = file == Path::new("-");
    let source = if is_piped { Source::new(STDIN, read_stdin()?) } else { read_source(file)? };
    let formatted = syntax::format(&source)?;
    let is_formatted = formatted == source.text();
    if only_check {
        return Ok(is_formatted);
    }
    if is_piped {
        render::reached_reader(io::stdout().write_all(formatted.as_bytes()))?;
    } else if !is_formatted {
        let failure = |error| Error::new(Code::Io, format!("cannot write {}: {error}", file.display()));
        replace(file, &formatted).map_err(failure)?;
    }
    Ok(true)
}

/// Whole or not at all, keeping the file's permissions and any link to it.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let file = file.canonicalize()?;
    let mut new = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
    new.write_all(text.as_bytes())?;
    new.as_file().set_permissions(fs::metadata(&file)?.permissions())?;
    new.as_file().sync_all()?;
    new.persist(&file)?;
    Ok(())
}

/// The knowledge base that the options name: in memory, unless they give a store.
pub fn open(common: &Common) -> Result<Kb> {
    open_with(common, common.options())
}

pub fn open_with(common: &Common, options: Options) -> Result<Kb> {
    match common.store() {
        Some(folder) => Kb::open_with(folder, options),
        None => Kb::in_memory_with(options),
    }
}

fn script(file: &Path) -> Result<Script> {
    Ok(if file == Path::new("-") { Script::titled(STDIN, read_stdin()?) } else { Script::file(file) })
}

fn read_stdin() -> Result<String> {
    crate::base::read_text(io::stdin(), STDIN)
}

/// Ctrl-C cancels the statement, and ends the process if that is blocked on a pipe. No commit is ever half made.
pub fn stop_on_interrupt(kb: &Kb) {
    let cancel = kb.canceller();
    let _ = ctrlc::set_handler(move || {
        cancel.cancel();
        std::thread::sleep(Duration::from_millis(800));
        render::notify("interrupted");
        std::process::exit(1);
    });
}
