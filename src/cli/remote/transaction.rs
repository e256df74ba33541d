//! A remote session's open transaction, as the requests that have to be run again.

use crate::error::Source;
use crate::server::wire::{Dialogue, OpenTransaction, Request};
use crate::syntax::{self, ast::StatementKind};

#[derive(Default)]
pub struct Transaction {
    /// The first of them is blank up to its `begin.`
    pub entries: Vec<Request>,
    /// How many `begin.`s are open.
    pub depth: usize,
}

impl Transaction {
    /// What its entries have asked, and been told.
    pub fn dialogue(&self) -> Dialogue {
        self.entries.last().and_then(|last| last.client.as_ref()?.dialogue.clone()).unwrap_or_default()
    }

    /// Takes in an entry that has run, and has left `open` open.
    pub fn add(&mut self, mut entry: Request, open: Option<OpenTransaction>) {
        let Some(open) = open else { return *self = Transaction::default() };
        entry.client.iter_mut().for_each(|client| (client.earlier, client.watches) = Default::default());
        self.entries.push(entry);
        self.entries.drain(..open.entry.min(self.entries.len()));
        self.entries.iter_mut().take(1).for_each(|first| blank_out(&mut first.source, open.offset));
        self.depth = open.depth;
        if let [.., before, last] = &mut self.entries[..]
            && append(before, last).is_some()
        {
            self.entries.pop();
        }
    }

    /// Does what `entry` says if that is just `rollback.`, and tells whether it was. The server could not: it
    /// would first have to run what is given up, which others' commits may have made impossible.
    pub fn roll_back(&mut self, entry: &Request) -> bool {
        if self.depth == 0 || !is_rollback(entry) {
            return false;
        }
        if self.depth == 1 {
            *self = Transaction::default();
            return true;
        }
        let Some((entry, offset)) = self.innermost_begin() else { return false };
        self.entries.truncate(entry + 1);
        self.entries[entry].source.truncate(offset);
        self.depth -= 1;
        true
    }

    /// Its entry and its byte.
    fn innermost_begin(&self) -> Option<(usize, usize)> {
        let mut begins = Vec::new();
        for (at, entry) in self.entries.iter().enumerate() {
            for statement in syntax::statements(&Source::new("", entry.source.clone())).map_while(Result::ok)
            {
                match statement.kind {
                    StatementKind::Begin => begins.push((at, statement.span.range().start)),
                    StatementKind::Commit | StatementKind::Rollback => drop(begins.pop()),
                    _ => {}
                }
            }
        }
        begins.last().copied().filter(|_| begins.len() == self.depth)
    }
}

/// Makes one text of entries that follow each other in piped input, as that runs many times faster.
fn append(before: &mut Request, next: &Request) -> Option<()> {
    let has_files = |entry: &Request| entry.files.as_ref().is_some_and(|files| !files.is_empty());
    let is_plain = !has_files(before) && !has_files(next);
    let (own, other) = (before.client.as_mut()?, next.client.as_ref()?);
    (is_plain && own.title == other.title && own.dialogue.is_none()).then_some(())?;
    let last_line = own.first_line? as usize + before.source.matches('\n').count();
    let gap = (other.first_line? as usize).checked_sub(last_line)?;
    (gap > 0 || before.source.ends_with('\n')).then_some(())?;
    before.source += &("\n".repeat(gap) + &next.source);
    Some(())
}

fn is_rollback(entry: &Request) -> bool {
    let source = Source::new("", entry.source.chars().take(1 << 10).collect::<String>());
    let is_whole = source.text().len() == entry.source.len();
    is_whole
        && matches!(syntax::parse(&source).as_deref(), Ok([only]) if only.kind == StatementKind::Rollback)
}

/// Keeps the offsets and the lines of the rest.
fn blank_out(text: &mut String, end: usize) {
    let end = text.floor_char_boundary(end);
    let blank: String = text[..end].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    text.replace_range(..end, &blank);
}
