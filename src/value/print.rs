//! Values as source that reads back as the same value.

use super::Value;
use std::fmt::{self, Write};

const RESERVED: [&str; 12] =
    ["not", "and", "or", "in", "div", "mod", "true", "false", "null", "within", "informs", "possibly"];

/// Whether `text` can be written without quotes.
pub fn is_plain_word(text: &str) -> bool {
    text.starts_with(char::is_lowercase)
        && text.chars().all(|c| c.is_alphabetic() || c.is_ascii_digit() || c == '_')
        && !RESERVED.contains(&text)
}

/// Prints text or a name, in quotes if it needs them.
pub struct Word<'a>(pub &'a str);

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if is_plain_word(self.0) {
            return f.write_str(self.0);
        }
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}"),
                '\n' => f.write_str("\\n"),
                '\r' => f.write_str("\\r"),
                '\t' => f.write_str("\\t"),
                _ if c.is_control() => write!(f, "{}", c.escape_unicode()),
                _ => f.write_char(c),
            }?;
        }
        f.write_char('"')
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("null"),
            Value::Bool(value) => write!(f, "{value}"),
            Value::Number(number) => write!(f, "{number}"),
            Value::Text(text) => Word(text).fmt(f),
            Value::Formula(formula) => write!(f, "({formula})"),
            Value::List(items) => {
                f.write_char('[')?;
                for (at, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if at == 0 { "" } else { ", " })?;
                }
                f.write_char(']')
            }
        }
    }
}
