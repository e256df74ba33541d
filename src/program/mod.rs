//! Checks statements and lowers them to stratified plain rules.

pub mod plain;
