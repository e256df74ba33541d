use super::Value;
use std::fmt::{self, Write};

/// Prints a value for a message: as source, cut short if it is long.
pub struct Brief<'a>(pub &'a Value);

impl fmt::Display for Brief<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut start = Start { text: String::new(), room: 60 };
        let is_cut = write!(start, "{}", self.0).is_err();
        write!(f, "{}{}", start.text, if is_cut { "…" } else { "" })
    }
}

/// Keeps the first characters and then fails, so that the rest is never printed.
struct Start {
    text: String,
    room: usize,
}

impl Write for Start {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for c in text.chars() {
            self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
            self.text.push(c);
        }
        Ok(())
    }
}
