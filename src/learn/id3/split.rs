//! Chooses the test at one node of a tree.

use crate::learn::rule::{Condition, Test};
use crate::learn::table::{Code, NULL, Table};

/// Gains that differ by less than this are equal, and the earlier column wins.
const TIE: f64 = 1e-9;

struct Split {
    attribute: usize,
    /// For an ordered attribute.
    threshold: Option<Code>,
    gain: f64,
    /// The information in the division itself.
    spread: f64,
}

/// The branches, each with its rows, or none if the rows are all alike. A split without gain is still made, as
/// later ones may need it.
pub fn branches(table: &Table, rows: &[usize], by_ratio: bool) -> Vec<(Condition, Vec<usize>)> {
    let splits: Vec<Split> =
        (0..table.attributes.len()).filter_map(|at| best_split(table, at, rows)).collect();
    let mean = splits.iter().map(|split| split.gain).sum::<f64>() / splits.len() as f64;
    let score = |split: &Split| if by_ratio { split.gain / split.spread } else { split.gain };
    let eligible = splits.iter().filter(|split| split.gain >= mean - TIE);
    let Some(best) = eligible.reduce(|best, next| if score(next) > score(best) + TIE { next } else { best })
    else {
        return Vec::new();
    };
    let mut branches = std::collections::BTreeMap::<Test, Vec<usize>>::new();
    for &row in rows {
        let test = match (table.attributes[best.attribute].codes[row], best.threshold) {
            (NULL, _) => Test::Null,
            (code, Some(threshold)) if code < threshold => Test::Below(threshold),
            (_, Some(threshold)) => Test::From(threshold),
            (_, None) if table.attributes[best.attribute].is_ordered() => Test::Known,
            (code, None) => Test::Among(vec![code]),
        };
        branches.entry(test).or_default().push(row);
    }
    branches.into_iter().map(|(test, rows)| (Condition { attribute: best.attribute, test }, rows)).collect()
}

fn best_split(table: &Table, at: usize, rows: &[usize]) -> Option<Split> {
    let attribute = &table.attributes[at];
    let mut cells: Vec<(Code, usize)> = rows.iter().map(|&row| (attribute.codes[row], row)).collect();
    cells.sort_unstable();
    let tally = |cells: &[(Code, usize)]| Mixture::of(table.tally(cells.iter().map(|&(_, row)| row)));
    let whole = tally(&cells);
    let split = |threshold: Option<Code>, parts: &[&Mixture]| Split {
        attribute: at,
        threshold,
        gain: (whole.information() - parts.iter().map(|part| part.information()).sum::<f64>()) / whole.total,
        spread: (x_log_x(whole.total) - parts.iter().map(|part| x_log_x(part.total)).sum::<f64>())
            / whole.total,
    };
    let (nulls, known) = cells.split_at(cells.partition_point(|&(code, _)| code == NULL));
    if !attribute.is_ordered() || known.first().map(|cell| cell.0) == known.last().map(|cell| cell.0) {
        let parts: Vec<Mixture> = cells.chunk_by(|a, b| a.0 == b.0).map(tally).collect();
        return (parts.len() > 1).then(|| split(None, &parts.iter().collect::<Vec<_>>()));
    }
    let (nulls, mut below, mut above) = (tally(nulls), tally(&[]), tally(known));
    let mut best: Option<Split> = None;
    for pair in known.windows(2) {
        let (class, weight) = (table.labels[pair[0].1] as usize, f64::from(table.cost(pair[0].1)));
        below.add(class, weight);
        above.add(class, -weight);
        if pair[0].0 < pair[1].0 {
            let next = split(Some(pair[1].0), &[&nulls, &below, &above]);
            best = best.filter(|best| best.gain + TIE >= next.gain).or(Some(next));
        }
    }
    best
}

/// The weights of the classes among some rows.
struct Mixture {
    weights: Vec<f64>,
    total: f64,
    sum_of_logs: f64,
}

impl Mixture {
    fn of(weights: Vec<f64>) -> Mixture {
        Mixture {
            total: weights.iter().sum(),
            sum_of_logs: weights.iter().copied().map(x_log_x).sum(),
            weights,
        }
    }

    fn add(&mut self, class: usize, weight: f64) {
        self.sum_of_logs += x_log_x(self.weights[class] + weight) - x_log_x(self.weights[class]);
        self.weights[class] += weight;
        self.total += weight;
    }

    /// The bits that it takes to tell the class of every row.
    fn information(&self) -> f64 {
        x_log_x(self.total) - self.sum_of_logs
    }
}

fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * libm::log2(x) } else { 0.0 }
}
