//! Draws a tree of lines.

use std::fmt;

/// Lines, each after its parent and one deeper.
#[derive(Default)]
pub(super) struct Outline(Vec<(usize, String)>);

impl Outline {
    /// The note, if there is one, is set off as a comment.
    pub fn add(&mut self, depth: usize, text: &str, note: &str) {
        self.0.push((depth, if note.is_empty() { text.into() } else { format!("{text}  % {note}") }));
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // For each depth down to a line's own, whether another line of that depth follows under the same parent.
        let mut goes_on: Vec<bool> = Vec::new();
        let mut has_sibling = vec![false; self.0.len()];
        for (at, &(depth, _)) in self.0.iter().enumerate().rev() {
            goes_on.resize(depth + 1, false);
            has_sibling[at] = std::mem::replace(&mut goes_on[depth], true);
        }
        for (at, (depth, text)) in self.0.iter().enumerate() {
            goes_on.resize(depth + 1, false);
            goes_on[*depth] = has_sibling[at];
            if *depth > 0 {
                goes_on[1..*depth]
                    .iter()
                    .try_for_each(|&on| f.write_str(if on { "│  " } else { "   " }))?;
                f.write_str(if has_sibling[at] { "├─ " } else { "└─ " })?;
            } else if at > 0 {
                writeln!(f)?;
            }
            writeln!(f, "{text}")?;
        }
        Ok(())
    }
}
