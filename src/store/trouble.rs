//! The store's errors. They are raised as bare causes, and given the store's name on the way out.

use crate::error::{Code, Error};
use std::{io, path::Path};

pub fn damaged(cause: impl Into<String>) -> Error {
    Error::new(Code::StoreDamaged, cause)
}

/// For a tag that only a later release writes.
pub fn unknown(what: &str) -> Error {
    Error::new(
        Code::StoreVersion,
        format!("the store holds a kind of {what} that this release does not know"),
    )
    .with_help("open it with a newer release of sorites")
}

pub(super) fn failed(error: io::Error) -> Error {
    use io::ErrorKind::*;
    Error::new(Code::StoreIo, error.to_string()).with_help(match error.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => {
            "make room on the disk, and try again; every earlier commit is safe"
        }
        PermissionDenied | ReadOnlyFilesystem => "check its permissions, or copy it to where you may write",
        _ => "check the path and the disk, and open the store again",
    })
}

/// Names the store in a cause. `doing` is a verb, such as "open".
pub(super) fn in_store(store: &Path, doing: &str, error: Error) -> Error {
    let message = match error.code() {
        Code::StoreIo => format!("cannot {doing} the store {}: {error}", store.display()),
        Code::StoreDamaged => format!("the store {} is damaged: {error}", store.display()),
        _ => return error,
    };
    error.with_message(message)
}
