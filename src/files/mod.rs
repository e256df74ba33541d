//! Data files: reading them into rows of ids, and writing rows out.

mod export;
mod format;
mod import;
mod options;
mod spelling;

pub use export::{Export, Rows, write_csv, write_json_rows, write_tsv};
pub use format::is_data_file;
pub use import::{Import, KnownColumn, Origin, Shape, Target};
pub use options::Options;

#[cfg(test)]
mod tests;
