//! Data files: reading them into rows of ids, and writing rows out.

mod attached;
mod dress;
mod export;
mod format;
mod import;
mod options;
mod spelling;

pub use attached::{Attached, appended};
pub use export::{
    Export, Pages, Read, Rows, append_json_rows, require_writable, save, write_csv, write_json_value,
    write_tsv,
};
pub use format::is_data_file;
pub use import::{Import, KnownColumn, Origin, Shape, Target, read_json_value};
pub use options::Options;

#[cfg(test)]
mod tests;
