//! Quinlan's ID3: a decision tree, with windowing and pruning, and its paths as rules.

mod split;

use super::binned::shuffle;
use super::effort::Effort;
use super::options::Options;
use super::print::selector;
use super::report::Branch;
use super::rule::{Condition, Form, Model, Rule};
use super::table::{Class, Rows, Table, heaviest, without};

/// Pruning expects as many mistakes as are exceeded one time in four: this many standard deviations up.
const PESSIMISM: f64 = 0.6745;

/// The root is first, and every node comes before those below it.
pub struct Tree(Vec<Node>);

struct Node {
    /// What leads to it from its parent.
    condition: Option<Condition>,
    children: Vec<usize>,
    class: Class,
    rows: usize,
    weight: f64,
    mistakes: f64,
}

impl Tree {
    /// The table is consistent, unless the tree is to be pruned.
    pub fn learn(table: &Table, options: &Options, effort: &Effort) -> Tree {
        let mut rows: Vec<usize> = (0..table.len()).collect();
        let step = options.window.unwrap_or(rows.len()).min(rows.len());
        shuffle(&mut rows, &mut fastrand::Rng::with_seed(1));
        let mut outside = rows.split_off(step);
        loop {
            rows.sort_unstable();
            let mut tree = Tree::grow(table, rows.clone(), options, effort);
            // The window at most doubles, by the rows that the tree gets wrong.
            let (before, is_wrong) =
                (rows.len(), |row: &mut usize| tree.classify(table, *row) != Some(table.labels[*row]));
            rows.extend(outside.extract_if(.., is_wrong).take(before));
            if rows.len() == before || !effort.goes_on() {
                if options.prune {
                    tree.prune();
                }
                return tree;
            }
        }
    }

    fn grow(table: &Table, rows: Vec<usize>, options: &Options, effort: &Effort) -> Tree {
        let (mut nodes, mut pending) = (Vec::<Node>::new(), vec![(None, rows, 0)]);
        while let Some((branch, rows, depth)) = pending.pop() {
            let (weights, at) = (table.tally(rows.iter().copied()), nodes.len());
            let (class, weight) = (heaviest(&weights), weights.iter().sum::<f64>());
            let condition = branch.map(|(parent, condition): (usize, _)| {
                nodes[parent].children.push(at);
                condition
            });
            let mistakes = weight - weights[class as usize];
            nodes.push(Node { condition, children: Vec::new(), class, rows: rows.len(), weight, mistakes });
            if mistakes > 0.0 && depth < options.size.conditions && effort.goes_on() {
                let mut branches = split::branches(table, &rows, options.gain_ratio);
                let here = Rows::from_iter(rows);
                branches.iter_mut().for_each(|(condition, _)| condition.round_among(&here, table));
                pending.extend(
                    branches
                        .into_iter()
                        .rev()
                        .map(|(condition, rows)| (Some((at, condition)), rows, depth + 1)),
                );
            } else {
                effort.advance(rows.len() as f32 / table.len() as f32);
            }
        }
        Tree(nodes)
    }

    fn classify(&self, table: &Table, row: usize) -> Option<Class> {
        let mut node = &self.0[0];
        while !node.children.is_empty() {
            let mut children = node.children.iter().map(|&child| &self.0[child]);
            node = children.find(|child| child.condition.as_ref().is_some_and(|it| it.holds(table, row)))?;
        }
        Some(node.class)
    }

    /// Makes a leaf of each node that is expected to do no worse on new rows than the tree below it.
    fn prune(&mut self) {
        let mut expected = vec![0.0; self.0.len()];
        for (at, node) in self.0.iter_mut().enumerate().rev() {
            let (rows, wrong, z) = (node.weight, (node.mistakes + 0.5).min(node.weight), PESSIMISM);
            let spread = z * (wrong * (1.0 - wrong / rows) + z * z / 4.0).sqrt();
            let as_leaf = rows * (wrong + z * z / 2.0 + spread) / (rows + z * z);
            let as_tree = node.children.iter().map(|&child| expected[child]).sum();
            if as_leaf <= as_tree {
                node.children.clear();
            }
            expected[at] = if node.children.is_empty() { as_leaf } else { as_tree };
        }
    }

    /// Each node from the top, with its depth.
    fn walk(&self) -> impl Iterator<Item = (&Node, usize)> {
        let mut pending = vec![(0, 0)];
        std::iter::from_fn(move || {
            let (at, depth) = pending.pop()?;
            pending.extend(self.0[at].children.iter().rev().map(|&child| (child, depth + 1)));
            Some((&self.0[at], depth))
        })
    }

    /// A rule for each leaf, and one for the rows that find no branch.
    pub fn model(&self, table: &Table) -> Model {
        let (mut path, mut rules) = (vec![Rule::always(0)], Vec::new());
        for (node, depth) in self.walk().skip(1) {
            path.truncate(depth);
            let mut rule = Rule {
                conditions: path[depth - 1].conditions.iter().chain(&node.condition).cloned().collect(),
                class: node.class,
            };
            rule.merge_conditions(table);
            rules.extend(node.children.is_empty().then(|| rule.clone()));
            path.push(rule);
        }
        rules.push(Rule::always(self.0[0].class));
        Model { rules, form: Form::Set }
    }

    pub fn drawing(&self, table: &Table) -> Vec<Branch> {
        let branch = |(node, depth): (&Node, usize)| Branch {
            depth,
            test: node.condition.as_ref().map(|it| {
                format!(
                    "{}: {}",
                    crate::value::Word(&table.attributes[it.attribute].name),
                    selector(it, table)
                )
            }),
            class: node.children.is_empty().then(|| table.classes[node.class as usize].clone()),
            rows: node.rows,
        };
        self.walk().map(branch).collect()
    }
}

/// Drops the conditions that prevent no mistake, and then the rules that have nothing left to do.
pub fn simplified(mut model: Model, table: &Table, effort: &Effort) -> Model {
    let fallback = model.rules.pop();
    let mut ranked = Vec::new();
    for mut rule in model.rules {
        let mut width = 0;
        if effort.goes_on() {
            let others = without(table.all_rows(), &table.rows_of(rule.class));
            rule.drop_idle_conditions(table, &without(others.clone(), &rule.rows_among(table, others)));
            width = rule.rows_among(table, table.all_rows()).count_ones(..);
        }
        ranked.push((std::cmp::Reverse(width), rule));
    }
    ranked.sort_by_key(|(width, _)| *width);
    let list = Model::list(ranked.into_iter().map(|(_, rule)| rule).collect());
    let needed =
        list.applications(table).take_while(|_| effort.goes_on()).filter(|(_, rows)| !rows.is_clear());
    Model::list(needed.map(|(rule, _)| rule.clone()).chain(fallback).collect())
}
