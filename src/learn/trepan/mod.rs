//! Craven and Shavlik's TREPAN: a tree of M-of-N tests that mimics a model, which it asks about rows of its own
//! making wherever the real ones run short.

mod pool;
mod source;
mod split;

pub use pool::Pool;

use super::effort::Effort;
use super::rule::Size;
use super::table::{Class, heaviest};
use crate::error::Result;
use split::Split;

pub const SIZE: Size = Size { rules: 16, conditions: 5 };
pub const SAMPLE: usize = 2_000;

/// The root is first, and every node comes before those below it.
pub struct Tree(Vec<Node>);

struct Node {
    class: Class,
    /// The share of all cases that come here, and the share of all that come here and have another class.
    reach: f64,
    mistakes: f64,
    /// How many of the table's own rows come here.
    real_rows: usize,
    fork: Option<Fork>,
}

struct Fork {
    split: Split,
    /// The nodes for the rows that pass, and for the others.
    children: [usize; 2],
}

/// A leaf that may yet be split.
struct Bud {
    node: usize,
    rows: Vec<usize>,
    /// What its split gains or, until that is known, the most that any could.
    promise: f64,
    split: Option<Split>,
}

impl Tree {
    /// Each split is chosen on at least `sample` rows. If the effort is stopped, the tree is the best so far.
    pub fn extract(pool: &mut Pool, size: Size, sample: usize, effort: &Effort) -> Result<Tree> {
        let mut tree = Tree(Vec::new());
        let mut buds = vec![tree.sprout(Vec::from_iter(0..pool.table.len()), 1.0, pool)];
        // A split may pay only through later ones, so the tree grows too large and is cut back.
        let most_splits = (size.rules - 1).saturating_mul(3) / 2;
        while tree.0.len() / 2 < most_splits && !buds.is_empty() && effort.goes_on() {
            let best = heaviest(&Vec::from_iter(buds.iter().map(|bud| bud.promise)));
            let Bud { node, mut rows, split, .. } = buds.remove(best as usize);
            let reach = tree.0[node].reach;
            if let Some(split) = split {
                let whole = pool.weight_of(&rows);
                let sides: (Vec<_>, Vec<_>) = rows.iter().partition(|&&row| split.holds(&pool.table, row));
                tree.0[node].fork = Some(Fork { split, children: [tree.0.len(), tree.0.len() + 1] });
                for side in <[_; 2]>::from(sides) {
                    let share = pool.weight_of(&side) / whole;
                    buds.push(tree.sprout(side, reach * share, pool));
                }
                effort.advance(1.0 / most_splits as f32);
                continue;
            }
            let path = tree.path_to(node);
            let arrives =
                |table: &_, row| path.iter().all(|(split, passes)| split.holds(table, row) == *passes);
            pool.top_up(&mut rows, sample, arrives, effort)?;
            tree.0[node] = Node::of(&rows, reach, pool);
            if let Some((split, gain)) = Split::best(pool, &rows, size.conditions, effort) {
                buds.push(Bud { node, rows, promise: reach * gain, split: Some(split) });
            }
        }
        while let Some(weakest) = tree.weakest_fork(size.rules) {
            tree.0[weakest].fork = None;
        }
        Ok(tree)
    }

    fn sprout(&mut self, rows: Vec<usize>, reach: f64, pool: &Pool) -> Bud {
        let node = Node::of(&rows, reach, pool);
        // Rows that all agree may be too few to tell: such a leaf is looked at, but late.
        let promise = 2.0 * node.mistakes + reach / (rows.len() + 1) as f64;
        self.0.push(node);
        Bud { node: self.0.len() - 1, rows, promise, split: None }
    }

    /// The tests above a node, each with whether its rows pass.
    fn path_to(&self, mut node: usize) -> Vec<(&Split, bool)> {
        let mut path = Vec::new();
        for (at, above) in self.0[..node].iter().enumerate().rev() {
            if let Some(fork) = above.fork.as_ref().filter(|fork| fork.children.contains(&node)) {
                path.push((&fork.split, fork.children[0] == node));
                node = at;
            }
        }
        path
    }

    /// Each node from the top, the passing side first, with its depth and its parent's test if it passed that.
    fn walk(&self) -> impl Iterator<Item = (usize, usize, Option<&Split>)> {
        let mut pending = vec![(0, 0, None)];
        std::iter::from_fn(move || {
            let step @ (at, depth, _) = pending.pop()?;
            if let Some(Fork { split, children: [passing, failing] }) = &self.0[at].fork {
                pending.extend([(*failing, depth + 1, None), (*passing, depth + 1, Some(split))]);
            }
            Some(step)
        })
    }

    /// A fork that saves no mistake or, while there are too many leaves, the one that saves the fewest for each.
    fn weakest_fork(&self, most_leaves: usize) -> Option<usize> {
        // The leaves below each node, their mistakes, and whether they all have its class.
        let mut below: Vec<_> = self.0.iter().map(|node| (1, node.mistakes, true)).collect();
        for (at, node) in self.0.iter().enumerate().rev() {
            if let Some(Fork { children, .. }) = &node.fork {
                let [a, b] = children.map(|child| below[child]);
                let agree = children.iter().all(|&child| self.0[child].class == node.class);
                below[at] = (a.0 + b.0, a.1 + b.1, a.2 && b.2 && agree);
            }
        }
        let spare = usize::saturating_sub(below[0].0, most_leaves);
        let forks = self.walk().filter(|&(at, ..)| self.0[at].fork.is_some());
        let savings = forks.filter_map(|(at, ..)| {
            let (leaves, mistakes, agree) = below[at];
            let saving =
                if agree { f64::MIN } else { (self.0[at].mistakes - mistakes) / (leaves - 1) as f64 };
            (saving <= 0.0 || leaves - 1 <= spare).then_some((saving, at))
        });
        savings.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at)
    }

    pub fn leaves(&self) -> usize {
        self.walk().count().div_ceil(2)
    }
}

impl Node {
    fn of(rows: &[usize], reach: f64, pool: &Pool) -> Node {
        let mut weights = vec![0.0; pool.table.classes.len()];
        rows.iter().for_each(|&row| weights[pool.table.labels[row] as usize] += pool.weight(row));
        let class = heaviest(&weights);
        let mistakes = reach * (1.0 - weights[class as usize] / pool.weight_of(rows));
        let real_rows = rows.iter().filter(|&&row| pool.is_real(row)).count();
        Node { class, reach, mistakes, real_rows, fork: None }
    }
}
