//! A knowledge base that deduces, explains and learns.

pub mod error;
pub mod job;
pub mod value;

pub mod syntax;

pub mod program;

pub mod engine;

pub mod store;

pub mod files;

pub mod base;

#[cfg(feature = "cli")]
pub mod cli;
