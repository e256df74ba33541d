//! A tree as rules, and as a drawing.

use super::Tree;
use super::split::Split;
use crate::learn::print::{Printer, selector};
use crate::learn::report::Branch;
use crate::learn::rule::{Condition, Rule};
use crate::learn::table::Table;
use crate::value::Word;

impl Tree {
    /// A rule for each leaf, and then those of the M-of-N tests. The rules are tried in order, so each names only
    /// the tests that its rows pass.
    pub fn statements(&self, printer: &Printer) -> Vec<String> {
        let [tests, signs] =
            ["test", "sign"].map(|ending| Word(&format!("{}_{ending}", printer.model)).to_string());
        let row = format!("{}({}: Row", Word(printer.source), Word(printer.key));
        let (mut rules, mut helpers, mut counted) = (Vec::new(), Vec::new(), 0);
        // For each depth, the conditions and the atoms that lead there.
        let mut path = vec![(Vec::new(), String::new())];
        for (at, depth, passed) in self.walk() {
            path.truncate(depth.max(1));
            let (mut conditions, mut atoms) = path[path.len() - 1].clone();
            match passed {
                Some(split) if split.needs_all() => conditions.extend(split.conditions.iter().cloned()),
                Some(Split { least, conditions }) => {
                    counted += 1;
                    atoms += &format!(", {tests}(Row, {counted})");
                    helpers.push(format!(
                        "{tests}(Row, {counted}) :- {row}), Met = count {{ {signs}(Row, {counted}, _) }}, Met >= {least}."
                    ));
                    helpers.extend(conditions.iter().zip(1..).map(|(condition, number)| {
                        format!(
                            "{signs}(Row, {counted}, {number}) :- {row}, {}).",
                            named(condition, printer.table)
                        )
                    }));
                }
                None => {}
            }
            if self.0[at].fork.is_none() {
                let mut rule = Rule { conditions, class: self.0[at].class };
                rule.merge_conditions(printer.table);
                let rule = printer.rule(&rule, !rules.is_empty(), &[]);
                rules.push(format!("{}{atoms}.", rule.trim_end_matches('.')));
            } else if depth > 0 {
                path.push((conditions, atoms));
            }
        }
        [rules, helpers].concat()
    }

    pub fn drawing(&self, table: &Table) -> Vec<Branch> {
        let branch = |(at, depth, passed): (usize, usize, Option<&Split>)| {
            let node = &self.0[at];
            Branch {
                depth,
                test: passed
                    .map(|split| split.text(table))
                    .or_else(|| (depth > 0).then(|| "otherwise".into())),
                class: node.fork.is_none().then(|| table.classes[node.class as usize].clone()),
                rows: node.real_rows,
            }
        };
        self.walk().map(branch).collect()
    }
}

impl Split {
    fn needs_all(&self) -> bool {
        self.least == self.conditions.len()
    }

    fn text(&self, table: &Table) -> String {
        let all = self.conditions.iter().map(|it| named(it, table)).collect::<Vec<_>>().join(", ");
        if self.needs_all() { all } else { format!("{} of ({all})", self.least) }
    }
}

fn named(condition: &Condition, table: &Table) -> String {
    format!("{}: {}", Word(&table.attributes[condition.attribute].name), selector(condition, table))
}
