//! What a store's folder holds: a head, a lock, and one log.

use super::log::LogName;
use super::trouble::failed;
use crate::error::{Code, Error, Result};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

pub const HEAD: &str = "sorites.head";
pub const NEXT_HEAD: &str = "sorites.head.new";
pub const LOCK: &str = "sorites.lock";

/// Whether there is a store, sound or not. Fails for a place that holds something else.
pub fn holds_store(store: &Path) -> Result<bool> {
    let names = match names(store) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        Err(error) if error.kind() == ErrorKind::NotADirectory => {
            return Err(foreign(store, "it is not a folder"));
        }
        names => names.map_err(failed)?,
    };
    if names.iter().any(|name| name == HEAD || name.to_str().and_then(LogName::parse).is_some()) {
        return Ok(true);
    }
    match names.iter().filter(|name| ![LOCK, NEXT_HEAD, "lost+found"].iter().any(|ours| name == ours)).min() {
        Some(other) => Err(foreign(store, &format!("it holds other files, such as {other:?}"))),
        None => Ok(false),
    }
}

/// Makes the folder and those above it, for good.
pub fn create(store: &Path) -> io::Result<()> {
    let new = store.ancestors().take_while(|folder| !folder.exists()).count();
    fs::create_dir_all(store)?;
    store.ancestors().skip(1).take(new).try_for_each(sync_folder)
}

pub fn logs(store: &Path) -> Vec<LogName> {
    names(store).unwrap_or_default().iter().filter_map(|name| LogName::parse(name.to_str()?)).collect()
}

/// Removes logs that were replaced or never finished, and a head that was never swapped in. What stays is
/// tried again on the next opening.
pub fn remove_leftovers(store: &Path, in_use: Option<LogName>) {
    fs::remove_file(store.join(NEXT_HEAD)).ok();
    for log in logs(store).into_iter().filter(|&log| Some(log) != in_use) {
        fs::remove_dir_all(log.folder(store)).ok();
    }
}

/// Makes the creation and renaming of files in it last.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

fn names(folder: &Path) -> io::Result<Vec<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}

fn foreign(store: &Path, why: &str) -> Error {
    Error::new(Code::StoreVersion, format!("{} is not a sorites store: {why}", store.display()))
        .with_help("name a store, an empty folder, or one that does not exist yet; nothing was changed")
}
