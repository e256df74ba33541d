//! Who owns what.

use crate::engine::Relation;
use crate::value::Value;
use arcstr::ArcStr;
use imbl::{OrdMap, OrdSet};
use std::fmt;

/// Where something came from. Paths are relative to the folder that holds the store, with `/` between parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Owner {
    /// What was typed, piped, inserted or appended. No reload takes it away.
    Nobody,
    File(ArcStr),
    Library(ArcStr),
    /// Text that was run under a name.
    Named(ArcStr),
    /// A data file or glob, as imported into one relation.
    Data {
        path: ArcStr,
        relation: ArcStr,
    },
}

/// Something that stays for as long as any owner holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Item {
    /// The owner's [`Share`] of this relation. Even an empty one keeps the relation known, and so does a
    /// holding with no share at all: an empty file, which does not tell the arity.
    Facts(ArcStr),
    /// The rule or constraint with this label.
    Rule(ArcStr),
    /// The `relation` statement that names and types this relation's columns.
    Declaration(ArcStr),
    /// The names of this relation's columns, as a table or a struct gave them.
    Header(ArcStr),
    /// A source that the owner included or imported.
    Source(Owner),
    /// The record of the model, or the application of one, that defines this relation.
    Model(ArcStr, Value),
}

/// The facts that one owner states in one relation. Two are equal if one is an unchanged clone of the other.
#[derive(Clone)]
pub struct Share(pub Relation);

impl PartialEq for Share {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_same(&other.0)
    }
}

/// Clones are O(1), and the `diff` of two versions of a map skips what they share.
#[derive(Clone, Default)]
pub struct Ledger {
    shares: OrdMap<(ArcStr, Owner), Share>,
    by_owner: OrdSet<(Owner, Item)>,
    by_item: OrdSet<(Item, Owner)>,
    touched: OrdSet<Item>,
    is_changed: bool,
}

impl Ledger {
    /// By relation and owner.
    pub fn shares(&self) -> &OrdMap<(ArcStr, Owner), Share> {
        &self.shares
    }

    pub fn holdings(&self) -> &OrdSet<(Owner, Item)> {
        &self.by_owner
    }

    /// The items whose holders or content may have changed since the constraints were last checked. A relation's
    /// facts count as touched whenever its rules are.
    pub fn touched(&self) -> &OrdSet<Item> {
        &self.touched
    }

    /// Whether there is anything to commit.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    pub fn touch(&mut self, item: &Item) {
        self.is_changed = true;
        if !self.touched.contains(item) {
            self.touched.insert(item.clone());
        }
    }

    pub fn note_checked(&mut self) {
        self.touched.clear();
    }

    pub fn note_committed(&mut self) {
        self.note_checked();
        self.is_changed = false;
    }

    /// The sources that own anything under this path, whichever relation they were imported into.
    pub fn data_sources<'a>(&'a self, path: &'a ArcStr) -> impl Iterator<Item = &'a Owner> {
        let first = Owner::Data { path: path.clone(), relation: ArcStr::new() };
        let owners = self.by_owner.range((first, Item::Facts(ArcStr::new()))..).map(|(owner, _)| owner);
        owners.take_while(move |owner| matches!(owner, Owner::Data { path: own, .. } if own == path))
    }

    pub fn share(&self, relation: &ArcStr, owner: &Owner) -> Option<&Relation> {
        self.shares.get(&(relation.clone(), owner.clone())).map(|share| &share.0)
    }

    pub fn shares_of<'a>(&'a self, relation: &'a ArcStr) -> impl Iterator<Item = (&'a Owner, &'a Relation)> {
        let onwards = self.shares.range((relation.clone(), Owner::Nobody)..);
        onwards
            .take_while(move |((name, _), _)| name == relation)
            .map(|((_, owner), share)| (owner, &share.0))
    }

    pub fn items_of<'a>(&'a self, owner: &'a Owner) -> impl Iterator<Item = &'a Item> {
        let onwards = self.by_owner.range((owner.clone(), Item::Facts(ArcStr::new()))..);
        onwards.take_while(move |(holder, _)| holder == owner).map(|(_, item)| item)
    }

    pub fn holders_of<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Owner> {
        let onwards = self.by_item.range((item.clone(), Owner::Nobody)..);
        onwards.take_while(move |(held, _)| held == item).map(|(_, owner)| owner)
    }

    /// The records of models in the order of their names, from this one on.
    pub fn models_from(&self, name: &ArcStr) -> impl Iterator<Item = (&ArcStr, &Value)> + use<'_> {
        let onwards = self.by_item.range((Item::Model(name.clone(), Value::Null), Owner::Nobody)..);
        onwards.map_while(
            |(item, _)| if let Item::Model(name, record) = item { Some((name, record)) } else { None },
        )
    }

    pub fn owns_anything(&self, owner: &Owner) -> bool {
        self.items_of(owner).next().is_some()
    }

    pub fn is_held(&self, item: &Item) -> bool {
        self.holders_of(item).next().is_some()
    }

    pub fn hold(&mut self, owner: &Owner, item: &Item) {
        let holding = (owner.clone(), item.clone());
        if !self.by_owner.contains(&holding) {
            self.by_owner.insert(holding);
            self.by_item.insert((item.clone(), owner.clone()));
            self.touch(item);
        }
    }

    pub fn set_share(&mut self, relation: &ArcStr, owner: &Owner, facts: Relation) {
        let item = Item::Facts(relation.clone());
        self.hold(owner, &item);
        self.touch(&item);
        self.shares.insert((relation.clone(), owner.clone()), Share(facts));
    }

    pub fn release(&mut self, owner: &Owner, item: &Item) {
        self.by_owner.remove(&(owner.clone(), item.clone()));
        self.by_item.remove(&(item.clone(), owner.clone()));
        self.touch(item);
        if let Item::Facts(relation) = item {
            self.shares.remove(&(relation.clone(), owner.clone()));
        }
    }

    /// Takes the item from all who hold it.
    pub fn forget(&mut self, item: &Item) {
        for owner in self.holders_of(item).cloned().collect::<Vec<_>>() {
            self.release(&owner, item);
        }
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Owner::Nobody => f.write_str("no source"),
            Owner::File(name) | Owner::Named(name) | Owner::Data { path: name, .. } => f.write_str(name),
            Owner::Library(name) => write!(f, "the library {name}"),
        }
    }
}
