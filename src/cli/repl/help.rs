//! `help` and `help TOPIC`.

use super::paint;
use crate::error::{Code, Error, Result, closest};
use crate::syntax::token::Keyword;
use crate::value::Function;

/// Each topic is a heading `# name, other names: summary`, and then text in which examples are indented.
const TOPICS: &str = include_str!("help.txt");

struct Topic {
    names: &'static str,
    summary: &'static str,
    text: &'static str,
}

impl Topic {
    fn all() -> impl Iterator<Item = Topic> {
        TOPICS.split("\n# ").skip(1).filter_map(|topic| {
            let (heading, text) = topic.split_once('\n')?;
            let (names, summary) = heading.split_once(": ")?;
            Some(Topic { names, summary, text })
        })
    }

    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(", ")
    }
}

/// The main name of each topic.
pub fn topics() -> impl Iterator<Item = &'static str> {
    Topic::all().filter_map(|topic| topic.names().next())
}

/// The statement words that have a topic.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    Topic::all().flat_map(|topic| topic.names()).filter(|name| Keyword::named(name).is_some())
}

pub fn page(name: Option<&str>, in_colour: bool) -> Result<String> {
    let text = match name {
        Some(name) => topic(name)?,
        None => {
            let index =
                topics().zip(Topic::all()).map(|(name, topic)| format!("  {name:<13}{}\n", topic.summary));
            TOPICS.split("\n# ").next().unwrap_or_default().to_owned() + "\n" + &index.collect::<String>()
        }
    };
    let line = |line: &str| {
        if in_colour && line.starts_with("    ") { paint::source(line, None) } else { line.into() }
    };
    Ok(text.trim_end().lines().map(|text| line(text) + "\n").collect())
}

fn topic(name: &str) -> Result<String> {
    let wanted = if Function::builtin(name).is_some() { "functions" } else { name };
    let has =
        |name: &str| Topic::all().find(|topic| topic.names().any(|known| known.eq_ignore_ascii_case(name)));
    let topic = has(name).or_else(|| has(wanted)).ok_or_else(|| {
        let meant = closest(name, Topic::all().flat_map(|topic| topic.names()));
        Error::new(Code::UnknownName, format!("there is no help on `{name}`")).with_help(
            meant.map_or("`help` lists the topics".into(), |meant| format!("did you mean `help {meant}`?")),
        )
    })?;
    Ok(topic.text.replace("{functions}", &function_names()))
}

fn function_names() -> String {
    let names: Vec<_> = Function::builtins().iter().map(Function::name).collect();
    names.chunks(7).map(|line| format!("  {}", line.join(", "))).collect::<Vec<_>>().join(",\n")
}
