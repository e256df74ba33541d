//! Which relations the supposed facts can change.

use crate::program::plain::{Merge, Part, Predicate, Program, Role};
use arcstr::ArcStr;
use hashbrown::{HashMap, HashSet};
use indexmap::IndexSet;

pub struct Influence<'a> {
    causes: &'a [ArcStr],
    changeable: HashSet<Predicate>,
    /// Those that can lose a fact.
    fragile: HashSet<Predicate>,
}

impl<'a> Influence<'a> {
    /// Looks at `roots`, and at all that they read.
    pub fn new(program: &Program, causes: &'a [ArcStr], roots: impl Iterator<Item = Predicate>) -> Self {
        let parts = |predicate: &Predicate| {
            program.definition(predicate).into_iter().flat_map(|it| &it.rules).flat_map(|rule| &rule.body)
        };
        let mut all: IndexSet<Predicate> = roots.collect();
        let mut readers: HashMap<Predicate, Vec<Predicate>> = HashMap::new();
        let mut next = 0;
        while let Some(reader) = all.get_index(next).cloned() {
            for atom in parts(&reader).flat_map(Part::atoms) {
                all.insert(atom.predicate.clone());
                readers.entry(atom.predicate.clone()).or_default().push(reader.clone());
            }
            next += 1;
        }
        let above = |is_start: &dyn Fn(&Predicate) -> bool| {
            let (mut pending, mut seen): (Vec<&Predicate>, _) =
                (all.iter().filter(|it| is_start(it)).collect(), HashSet::new());
            while let Some(predicate) = pending.pop() {
                if seen.insert(predicate.clone()) {
                    pending.extend(readers.get(predicate).into_iter().flatten());
                }
            }
            seen
        };
        let mut influence = Influence { causes, changeable: HashSet::new(), fragile: HashSet::new() };
        influence.changeable = above(&|predicate| influence.is_cause(predicate));
        influence.fragile = above(&|predicate| {
            let chooses = program.definition(predicate).is_some_and(|it| it.merge != Merge::Union);
            (chooses && influence.changeable.contains(predicate))
                || parts(predicate).any(|part| influence.can_break(part))
        });
        influence
    }

    pub fn is_cause(&self, predicate: &Predicate) -> bool {
        matches!(predicate.role, Role::Named | Role::Stated) && self.causes.contains(&predicate.name)
    }

    pub fn can_change(&self, part: &Part) -> bool {
        part.atoms().iter().any(|atom| self.changeable.contains(&atom.predicate))
    }

    /// Whether more facts can make a part fail that holds.
    pub fn can_break(&self, part: &Part) -> bool {
        match part {
            Part::Atom(atom) => self.fragile.contains(&atom.predicate),
            _ => self.can_change(part),
        }
    }
}
