//! A proof in Graphviz's language.

use super::Proof;

impl Proof {
    /// The proof as a Graphviz graph, with an arrow from each premise or condition to the fact that it gives.
    pub fn to_dot(&self) -> String {
        let mut dot = String::from("digraph proof {\n  rankdir=BT;\n  node [shape=box];\n");
        for (at, step) in self.steps.iter().enumerate() {
            let style = if step.rule.is_some() { "" } else { ", style=rounded" };
            dot += &format!("  s{at} [label=\"{}\"{style}];\n", label([step.fact.clone(), step.reason()]));
            dot.extend(step.from.iter().map(|from| format!("  s{from} -> s{at};\n")));
            for (number, condition) in step.given.iter().enumerate() {
                let text = label(std::iter::once(condition.text.clone()).chain(condition.lines()));
                dot += &format!("  c{at}_{number} [label=\"{text}\", style=dashed];\n");
                dot += &format!("  c{at}_{number} -> s{at} [style=dashed];\n");
            }
        }
        dot + "}\n"
    }
}

/// Graphviz reads escapes and HTML entities even between quotes.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let escaped = |line: String| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    lines.into_iter().map(escaped).collect::<Vec<_>>().join(r"\n")
}
