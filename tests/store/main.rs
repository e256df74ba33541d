//! The store, as its users meet it: through the command and the library, on a real disk.
#![cfg(all(unix, feature = "cli"))]

mod crashes;
mod damage;
mod disk;
mod dumps;
mod format;
mod lifecycle;
mod support;
