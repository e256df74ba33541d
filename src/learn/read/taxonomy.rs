//! The groups that a relation of children and parents makes of a column's values.

use crate::engine::Relation;
use crate::learn::table::{Code, Group};
use crate::value::{Dictionary, Value};
use indexmap::IndexSet;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Taxonomy {
    parents: BTreeMap<Value, Vec<Value>>,
}

impl Taxonomy {
    /// `relation` has two columns.
    pub fn new(relation: &Relation, dictionary: &Dictionary) -> Taxonomy {
        let (mut parents, mut rows) = (BTreeMap::<_, Vec<_>>::new(), relation.rows());
        while let Some(row) = rows.next_row() {
            let [child, parent] = [0, 1].map(|at| dictionary.value(row[at]).into_owned());
            parents.entry(parent.clone()).or_default();
            parents.entry(child).or_default().push(parent);
        }
        Taxonomy { parents }
    }

    /// A value, and then all groups that hold it, the nearest first.
    pub fn above<'a>(&'a self, value: &'a Value) -> IndexSet<&'a Value> {
        let mut above = IndexSet::from([value]);
        for at in 0.. {
            let Some(&node) = above.get_index(at) else { break };
            above.extend(self.parents.get(node).into_iter().flatten());
        }
        above
    }

    /// A smallest group that holds both.
    pub fn lowest_above<'a>(&'a self, a: &'a Value, b: &'a Value) -> Option<&'a Value> {
        let above_b = self.above(b);
        let common = self.above(a).into_iter().filter(|group| above_b.contains(group));
        common.rev().max_by_key(|group| self.above(group).len())
    }

    pub fn is_group(&self, value: &Value) -> bool {
        self.parents.values().any(|parents| parents.contains(value))
    }

    /// Each node that is above one of the values, the smallest first. Of two that hold the same values, the
    /// lower comes first.
    pub(super) fn groups(&self, values: &[Value]) -> Vec<Group> {
        let mut groups = BTreeMap::<&Value, (usize, Vec<Code>)>::new();
        for (value, code) in values.iter().zip(0..).skip(1) {
            let mut above = IndexSet::from([value]);
            let mut heights = vec![0];
            for at in 0.. {
                let Some(&node) = above.get_index(at) else { break };
                above.extend(self.parents.get(node).into_iter().flatten());
                heights.resize(above.len(), heights[at] + 1);
                let (height, members) = groups.entry(node).or_default();
                *height = heights[at].max(*height);
                members.push(code);
            }
        }
        let mut groups: Vec<_> = groups.into_iter().filter(|(_, (height, _))| *height > 0).collect();
        groups.sort_by_key(|(_, (height, members))| (members.len(), *height));
        groups.into_iter().map(|(name, (_, members))| Group { name: name.clone(), members }).collect()
    }
}
