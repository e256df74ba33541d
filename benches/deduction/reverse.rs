//! Writes a program in another order, to show how much its speed depends on how it was written.
//! Each rule is on a line of its own.

use regex::{Captures, Regex};

pub fn bodies(program: &str) -> Result<String, regex::Error> {
    let body = Regex::new(r"(?m):- (.*)\.$")?;
    let part = Regex::new(r"(not )?\w+\([^)]*\)|\w[^,]*")?;
    let reverse =
        |body: &Captures| format!(":- {}.", reversed(part.find_iter(&body[1]).map(|part| part.as_str())));
    Ok(body.replace_all(program, reverse).into())
}

/// Only derived relations change, so the same files serve.
pub fn columns(program: &str) -> Result<String, regex::Error> {
    let atom = Regex::new(r"(\w+)\(((?:[^()]|\(\w+\))*)\)")?;
    let reverse = |atom: &Captures| match program.contains(&format!("import facts {} ", &atom[1])) {
        true => atom[0].to_owned(),
        false => format!("{}({})", &atom[1], reversed(atom[2].split(", "))),
    };
    Ok(atom.replace_all(program, reverse).into())
}

fn reversed<'a>(items: impl Iterator<Item = &'a str>) -> String {
    let mut items: Vec<_> = items.collect();
    items.reverse();
    items.join(", ")
}
