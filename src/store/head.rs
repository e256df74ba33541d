//! The small file that names the format, the log in use and its last acknowledged commit. Without it, a
//! log that has lost its end would pass for an older, sound one.

use super::folder::{HEAD, NEXT_HEAD};
use super::log::{LogName, read_if_there};
use super::trouble::{damaged, failed};
use crate::error::{Code, Error, Result};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

/// Every format starts its head with this, then its number and a line break.
const GREETING: &str = "sorites store, format ";
const FORMAT: u64 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// None until the first commit.
    pub log: Option<LogName>,
    pub commit: u64,
    pub chunks: u64,
}

impl Head {
    pub fn read(store: &Path) -> Result<Head> {
        let bytes = read_if_there(&store.join(HEAD)).map_err(failed)?;
        let text = String::from_utf8_lossy(&bytes);
        let format = text.lines().next().and_then(|line| line.strip_prefix(GREETING)?.parse::<u64>().ok());
        if let Some(format) = format.filter(|&format| format > FORMAT) {
            let store = store.display();
            let message = format!(
                "the store {store} has the newer format {format}; this release reads format {FORMAT}"
            );
            return Err(Error::new(Code::StoreVersion, message)
                .with_help("open it with a newer release of sorites; nothing in it was changed"));
        }
        Head::parse(&text).ok_or_else(|| damaged(format!("{HEAD} is missing, or fails its checksum")))
    }

    /// Swaps in a new head, which is safe once the folder is synced. The file is for [`rewrite`](Head::rewrite).
    pub fn replace(self, store: &Path) -> io::Result<File> {
        let file = File::create(store.join(NEXT_HEAD))?;
        self.rewrite(&file)?;
        file.sync_data()?;
        fs::rename(store.join(NEXT_HEAD), store.join(HEAD))?;
        Ok(file)
    }

    /// Call it once the log is synced. It needs no sync of its own: a head may lag, but must never lead.
    /// All heads have one length and lie in one sector, so a crash leaves the old one or the new.
    pub fn rewrite(self, mut file: &File) -> io::Result<()> {
        file.rewind()?;
        file.write_all(self.text().as_bytes())
    }

    fn text(self) -> String {
        let Head { log, commit, chunks } = self;
        let log = log.map_or(0, |name| name.0);
        let text =
            format!("{GREETING}{FORMAT}\nlog {log:016x}\ncommit {commit:016x}\nchunks {chunks:016x}\n");
        format!("{text}crc {:08x}\n", crc32fast::hash(text.as_bytes()))
    }

    fn parse(text: &str) -> Option<Head> {
        let mut fields =
            text.lines().skip(1).map(|line| u64::from_str_radix(line.split_once(' ')?.1, 16).ok());
        let (log, commit, chunks) = (fields.next()??, fields.next()??, fields.next()??);
        Some(Head { log: (log != 0).then_some(LogName(log)), commit, chunks })
            .filter(|head| head.text() == text)
    }
}
