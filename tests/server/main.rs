//! `sorites serve` and `--connect`, with real processes on loopback.

#![cfg(all(feature = "cli", unix))]

mod api;
mod durability;
mod guards;
mod limits;
mod remote;
mod support;
mod watch;
