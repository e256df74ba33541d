//! An alignment as text, in the two layouts of Wolff's papers.

use super::super::{Patterns, Symbol};
use super::Alignment;
use std::ops::RangeInclusive;
use unicode_width::UnicodeWidthStr;

/// What each pattern gets. The new one comes first.
#[derive(Clone, Copy)]
pub enum Layout {
    Rows,
    Columns,
}

pub struct Drawing {
    patterns: usize,
    slots: Vec<Slot>,
}

/// A column of the alignment, a symbol of the new pattern, or one of each.
#[derive(Default)]
struct Slot {
    /// By the number of the pattern, in order.
    cells: Vec<(usize, String)>,
    /// The first pattern whose symbol is matched with those of the later ones.
    first_matched: usize,
}

impl Slot {
    fn text(&self, pattern: usize) -> Option<&str> {
        self.cells.iter().find(|(own, _)| *own == pattern).map(|(_, text)| text.as_str())
    }

    /// The patterns that a line leads on from.
    fn line(&self) -> RangeInclusive<usize> {
        self.first_matched + 1..=self.cells.last().map_or(0, |&(last, _)| last)
    }
}

impl Drawing {
    pub fn new(
        alignment: &Alignment,
        new: &[Symbol],
        stored: &Patterns,
        name: impl Fn(Symbol) -> String,
    ) -> Self {
        let mut columns: Vec<Slot> = alignment.columns.iter().map(|_| Slot::default()).collect();
        for (row, (_, cells)) in (1..).zip(alignment.rows(stored)) {
            for &at in cells {
                columns[at].cells.push((row, name(alignment.columns[at].symbol)));
                columns[at].first_matched = columns[at].cells[0].0;
            }
        }
        let (mut columns, mut slots) = (columns.into_iter(), Vec::new());
        let with_new = |mut slot: Slot, position: usize| {
            slot.cells.insert(0, (0, name(new[position])));
            slot
        };
        for mut gap in alignment.gaps(new.len()) {
            for (at, slot) in gap.columns.zip(&mut columns) {
                let facing = alignment.columns[at].is_unmatched().then(|| gap.new.next()).flatten();
                slots.push(facing.into_iter().fold(slot, with_new));
            }
            let hit = gap.new.end;
            slots.extend(gap.new.map(|position| with_new(Slot::default(), position)));
            slots.extend(columns.next().map(|slot| with_new(Slot { first_matched: 0, ..slot }, hit)));
        }
        Drawing { patterns: alignment.patterns.len() + 1, slots }
    }

    pub fn lines(&self, layout: Layout) -> Vec<String> {
        let lines = match layout {
            Layout::Rows => self.in_rows(),
            Layout::Columns => self.in_columns(),
        };
        lines.iter().map(|line| line.trim_end().into()).collect()
    }

    fn in_rows(&self) -> Vec<String> {
        let margin = (self.patterns - 1).to_string().len();
        let line = |label: &str, text: &dyn Fn(&Slot) -> &str| {
            let cell = |slot: &Slot| {
                padded(text(slot), slot.cells.iter().map(|(_, text)| text.width()).max().unwrap_or(0), " ")
            };
            format!("{label:<margin$} {} {label}", self.slots.iter().map(cell).collect::<Vec<_>>().join(" "))
        };
        let mut lines = Vec::new();
        for row in 0..self.patterns {
            let bar = move |slot: &Slot| if slot.line().contains(&row) { "|" } else { "" };
            lines.extend((row > 0).then(|| line("", &|slot| bar(slot))));
            lines.push(line(&row.to_string(), &|slot| slot.text(row).unwrap_or(bar(slot))));
        }
        lines
    }

    fn in_columns(&self) -> Vec<String> {
        let width = |pattern| self.slots.iter().filter_map(|slot| slot.text(pattern)).map(str::width).max();
        let widths: Vec<usize> = (0..self.patterns).map(|pattern| width(pattern).unwrap_or(0) + 2).collect();
        let cell = |slot: &Slot, pattern: usize| {
            let (text, width) = (slot.text(pattern), widths[pattern]);
            let fill = if slot.line().contains(&(pattern + 1)) { "-" } else { " " };
            let gap = if slot.text(pattern + 1).is_some() { " " } else { fill };
            padded(&text.map_or(String::new(), |text| format!("{text} ")), width, fill) + gap
        };
        self.slots
            .iter()
            .map(|slot| (0..self.patterns).map(|pattern| cell(slot, pattern)).collect())
            .collect()
    }
}

fn padded(text: &str, width: usize, fill: &str) -> String {
    text.to_string() + &fill.repeat(width.saturating_sub(text.width()))
}
