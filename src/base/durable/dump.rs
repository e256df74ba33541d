//! An image as source. Equal knowledge bases give the same text.

use super::claim::Claim;
use super::image::Image;
use super::layout::Numbered;
use crate::base::state::{Item, Owner, Share};
use crate::engine::Relation;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::program::plain::{Predicate, SortKey};
use crate::value::{Dictionary, Id};
use arcstr::ArcStr;
use std::collections::HashSet;
use std::fmt::{Display, Write as _};
use std::io::Write;

const ROWS_PER_BLOCK: usize = 1 << 13;

pub fn write(image: &Image, dictionary: &Dictionary, out: &mut dyn Write, job: &Job) -> Result<()> {
    let mut dump = Dump { image, dictionary, out, job, text: String::new(), owner: Owner::Nobody };
    dump.line("% A sorites dump. To restore it: sorites run --db NEW FILE");
    dump.claim(&Owner::Nobody, []);
    dump.relations();
    dump.holdings();
    dump.rules();
    for ((name, owner), Share(facts)) in image.ledger.shares() {
        dump.facts(name, owner, facts)?;
    }
    // What is appended to a dump must not fall to its last owner.
    dump.switch_to(&Owner::Nobody);
    dump.flush()
}

struct Dump<'a> {
    image: &'a Image,
    dictionary: &'a Dictionary,
    out: &'a mut dyn Write,
    job: &'a Job<'a>,
    text: String,
    owner: Owner,
}

impl Dump<'_> {
    fn relations(&mut self) {
        let image = self.image;
        let defined: HashSet<_> = image.rules.iter().filter_map(|(_, rule)| rule.defines.as_ref()).collect();
        for (name, relation) in &image.relations {
            let declared = Item::Declaration(name.clone());
            let is_only_header =
                !image.ledger.is_held(&declared) && image.ledger.is_held(&Item::Header(name.clone()));
            let has_facts = image.ledger.shares_of(name).any(|(_, share)| !share.is_empty());
            match &relation.declaration {
                Some(declaration) if !is_only_header => {
                    for owner in self.holders(&declared) {
                        self.switch_to(&owner);
                        self.line(declaration);
                    }
                }
                None if !has_facts && !defined.contains(name) => {
                    self.claim(&Owner::Nobody, [Claim::Known(Numbered(name.clone(), relation.arity))]);
                }
                _ => {}
            }
        }
    }

    /// Those that no ordinary statement brings about.
    fn holdings(&mut self) {
        let Image { ledger, relations, .. } = self.image;
        for (owner, item) in ledger.holdings() {
            let claim = match item {
                Item::Model(_, record) => Claim::Model(record.clone()),
                Item::Source(source) => Claim::Includes(source.clone()),
                Item::Header(name) if let Some(relation) = relations.get(name) => {
                    Claim::Header(name.clone(), relation.columns.clone())
                }
                Item::Facts(name) => match ledger.share(name, owner) {
                    None => Claim::Blank(name.clone()),
                    Some(share) if share.is_empty() => Claim::Empty(Numbered(name.clone(), share.arity())),
                    Some(_) => continue,
                },
                Item::Header(_) | Item::Declaration(_) | Item::Rule(_) => continue,
            };
            self.claim(owner, [claim]);
        }
    }

    fn rules(&mut self) {
        for (label, rule) in &self.image.rules {
            let label_if_made = if rule.text.starts_with('@') { String::new() } else { format!("@{label} ") };
            for owner in self.holders(&Item::Rule(label.clone())) {
                let calls = rule.calls.iter().cloned().map(Claim::Calls);
                self.claim(&owner, calls.chain([Claim::At(rule.place.clone())]));
                self.line(format_args!("{label_if_made}{}", rule.text));
            }
        }
    }

    fn facts(&mut self, name: &ArcStr, owner: &Owner, facts: &Relation) -> Result<()> {
        let arity = facts.arity();
        if facts.is_empty() {
            return Ok(());
        }
        self.switch_to(owner);
        let predicate = Predicate::named(name);
        if arity == 0 {
            self.line(format_args!("{}.", predicate.atom_text(&[])));
            return Ok(());
        }
        let order: Vec<_> = (0..arity).map(|column| SortKey { column, descending: false }).collect();
        let rows = facts.sorted(&order, None, self.dictionary, self.job)?;
        // No name holds a line break once it is printed.
        let pattern = predicate.atom_text(&vec!["\n".into(); arity]) + ".";
        let around: Vec<&str> = pattern.split('\n').collect();
        let (dictionary, block) = (self.dictionary, ROWS_PER_BLOCK * arity);
        for wave in rows.chunks(block * 4 * self.job.workers().threads()) {
            let print = |rows| Ok(print_facts(&around, rows, arity, dictionary));
            self.text.extend(self.job.map(wave.chunks(block).collect(), print)?);
            self.flush()?;
        }
        Ok(())
    }

    /// What a salvage found without its holder goes to nobody.
    fn holders(&self, item: &Item) -> Vec<Owner> {
        let holders: Vec<_> = self.image.ledger.holders_of(item).cloned().collect();
        if holders.is_empty() { vec![Owner::Nobody] } else { holders }
    }

    fn switch_to(&mut self, owner: &Owner) {
        if self.owner != *owner {
            self.claim(owner, []);
        }
    }

    fn claim(&mut self, owner: &Owner, claims: impl IntoIterator<Item = Claim>) {
        let claims: Vec<_> = claims.into_iter().map(|claim| claim.to_string()).collect();
        let gap = if self.owner == *owner { "" } else { "\n" };
        let with = if claims.is_empty() { "" } else { " with " };
        self.line(format_args!("{gap}owner {}{with}{}.", owner.to_value(), claims.join(", ")));
        self.owner = owner.clone();
    }

    fn line(&mut self, line: impl Display) {
        _ = writeln!(self.text, "{line}");
    }

    fn flush(&mut self) -> Result<()> {
        let written = self.out.write_all(self.text.as_bytes()).and_then(|()| self.out.flush());
        self.text.clear();
        written.map_err(|error| {
            Error::new(Code::Io, format!("cannot write the dump: {error}"))
                .with_help("what was written is incomplete: mend the cause, and dump again")
        })
    }
}

/// `around` is the text before each value, and after the last.
fn print_facts(around: &[&str], rows: &[Id], arity: usize, dictionary: &Dictionary) -> String {
    let mut text = String::new();
    for row in rows.chunks_exact(arity) {
        for (column, &id) in row.iter().enumerate() {
            text.push_str(around[column]);
            match id.as_inline() {
                Some(number) => text.push_str(itoa::Buffer::new().format(number)),
                None => _ = write!(text, "{}", dictionary.value(id)),
            }
        }
        text.push_str(around[arity]);
        text.push('\n');
    }
    text
}
