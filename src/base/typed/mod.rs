//! Values and rows to and from serde types.

mod read;
mod table;
mod write;

pub use read::read_row;
pub use table::{Table, wrong_width};

use crate::error::{Code, Error};
use std::fmt::Display;

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Error::new(Code::WrongType, message.to_string())
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Error::new(Code::WrongType, message.to_string())
    }
}

/// Whether a Rust field and a column or variable are named alike, such as `first_name` and `FirstName`.
fn named_alike(field: &str, column: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|&c| c != '_').flat_map(char::to_lowercase)
    }
    letters(field).eq(letters(column))
}
