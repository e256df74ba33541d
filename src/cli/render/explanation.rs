//! Proofs, and reports of what is missing.

use super::results::{Format, write_source};
use crate::reason::Proof;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};

/// The fields of `body`, after a `kind`.
#[derive(Serialize)]
struct Tagged<'a, T> {
    kind: &'a str,
    #[serde(flatten)]
    body: &'a T,
}

/// Sets a space after `:` and `,`, as the other results do.
struct Spaced;

impl serde_json::ser::Formatter for Spaced {
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        out.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.begin_array_value(out, is_first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

/// As JSON of this `kind`, and in every other format as it prints.
pub fn write(
    out: &mut dyn Write,
    kind: &str,
    body: &(impl Serialize + Display),
    format: Format,
    screen: Option<usize>,
) -> io::Result<()> {
    if format != Format::Json {
        return write_source(out, &body.to_string(), screen);
    }
    Tagged { kind, body }.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Spaced))?;
    writeln!(out)
}

pub fn write_proof(
    out: &mut dyn Write,
    proof: &Proof,
    format: Format,
    screen: Option<usize>,
) -> io::Result<()> {
    match format {
        Format::Dot => write_source(out, &proof.to_dot(), None),
        _ => write(out, "proof", proof, format, screen),
    }
}
