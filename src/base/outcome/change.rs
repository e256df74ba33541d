use super::count;
use crate::program::plain::Title;
use crate::value::Word;
use std::fmt;

/// What a statement changed. It prints as a short confirmation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are explained with their variants")]
pub enum Change {
    /// Facts were stated or inserted, of which `added` were new.
    Stated { relation: String, added: usize },
    /// `removed` stated facts were retracted.
    Retracted { relation: String, removed: usize },
    /// A rule or constraint was new.
    RuleAdded { label: String },
    /// A rule or constraint took the place of another with its label.
    RuleReplaced { label: String },
    /// A rule or constraint was there already.
    RuleKept { label: String },
    /// A rule or constraint was retracted.
    RuleRetracted { label: String },
    /// A relation's columns were declared.
    Declared { relation: String },
    /// A data file gave `facts` distinct facts.
    Imported { relation: String, path: String, facts: usize },
    /// A file was written.
    Exported { relation: String, path: String, facts: usize },
    /// A file or library was run. It stands for the confirmations of all its statements.
    Loaded { source: String, facts: usize, rules: usize },
    /// Loading a source again took away what it no longer says.
    Reloaded { source: String, removed: Removed },
    /// A relation or a source was dropped.
    Dropped { name: String, removed: Removed },
    /// A query is watched, under this number.
    Watching { watch: usize },
    /// So many watches were ended.
    Unwatched { watches: usize },
    /// A model was applied to a table.
    Applied { model: String, result: String },
    /// `begin.`
    Begun,
    /// `commit.`
    Committed,
    /// `rollback.`
    RolledBack,
}

/// What a reload or a `drop` took away.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removed {
    /// How many facts.
    pub facts: usize,
    /// The first few of them, as source.
    pub examples: Vec<String>,
    /// The labels of the rules and constraints.
    pub rules: Vec<String>,
    /// The relations that are no longer known.
    pub relations: Vec<String>,
}

impl Removed {
    pub(crate) const MAX_EXAMPLES: usize = 5;

    /// Whether nothing went.
    pub fn is_empty(&self) -> bool {
        *self == Removed::default()
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let facts = |number: &usize| count(*number, "fact");
        match self {
            Change::Stated { relation, added: 0 } => write!(f, "nothing new in {}", Title(relation)),
            Change::Stated { relation, added } => write!(f, "added {} to {}", facts(added), Title(relation)),
            Change::Retracted { relation, removed } => {
                write!(f, "retracted {} from {}", facts(removed), Title(relation))
            }
            Change::RuleAdded { label } => write!(f, "added rule @{label}"),
            Change::RuleReplaced { label } => write!(f, "replaced rule @{label}"),
            Change::RuleKept { label } => write!(f, "rule @{label} says that already"),
            Change::RuleRetracted { label } => write!(f, "retracted rule @{label}"),
            Change::Declared { relation } => write!(f, "declared {}", Title(relation)),
            Change::Imported { relation, path, facts: number } => {
                write!(f, "imported {} into {} from {path}", facts(number), Title(relation))
            }
            Change::Exported { relation, path, facts: number } => {
                write!(f, "exported {} of {} to {path}", facts(number), Title(relation))
            }
            Change::Loaded { source, facts: number, rules } => {
                write!(f, "loaded {source}: {} and {}", facts(number), count(*rules, "rule"))
            }
            Change::Reloaded { source, removed } => write!(f, "reloaded {source}: removed {removed}"),
            Change::Dropped { name, removed } => write!(f, "dropped {name}: removed {removed}"),
            Change::Watching { watch } => write!(f, "watching until `unwatch {watch}.`"),
            Change::Unwatched { watches: 1 } => f.write_str("ended 1 watch"),
            Change::Unwatched { watches } => write!(f, "ended {watches} watches"),
            Change::Applied { model, result } => write!(f, "defined {} by {}", Word(result), Word(model)),
            Change::Begun => f.write_str("began a transaction"),
            Change::Committed => f.write_str("committed"),
            Change::RolledBack => f.write_str("rolled back"),
        }
    }
}

impl fmt::Display for Removed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |number: usize, noun: &str, names: Vec<String>| {
            let more = if number > Removed::MAX_EXAMPLES { ", …" } else { "" };
            let shown = &names[..names.len().min(Removed::MAX_EXAMPLES)];
            (number > 0).then(|| format!("{} ({}{more})", count(number, noun), shown.join(", ")))
        };
        let parts = [
            part(self.facts, "fact", self.examples.clone()),
            part(self.rules.len(), "rule", self.rules.iter().map(|label| format!("@{label}")).collect()),
            part(
                self.relations.len(),
                "relation",
                self.relations.iter().map(|name| Word(name).to_string()).collect(),
            ),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        f.write_str(&if parts.is_empty() { "nothing".into() } else { parts.join(", ") })
    }
}
