//! Reads a rule from the weights of each unit, without looking at any row.

use super::{LocalUnits, Ridge, Unit};
use crate::learn::print::set;
use crate::learn::tidy::roundest;
use crate::value::{Value, Word};

/// A bound is rounded by up to this much, over the steepness of its ridge.
const LEEWAY: f64 = 0.1;

impl LocalUnits {
    /// A rule for each unit that can be active, in their order.
    pub fn rules(&self, model: &str, source: &str, key: &str) -> Vec<String> {
        let rule = |(at, (unit, selectors)): (usize, (&Unit, String))| {
            let start = if at > 0 { "else " } else { "" };
            format!(
                "{start}{}(Row, {}) :- {}({}: Row{selectors}).",
                Word(model),
                unit.class,
                Word(source),
                Word(key)
            )
        };
        self.units
            .iter()
            .filter_map(|unit| Some((unit, self.selectors(unit)?)))
            .enumerate()
            .map(rule)
            .collect()
    }

    fn selectors(&self, unit: &Unit) -> Option<String> {
        // What one ridge must give when all the others give 1.
        let needed =
            Some(unit.threshold - (unit.ridges.len() as f64 - 1.0)).filter(|&needed| needed <= 1.0)?;
        let mut text = String::new();
        for (column, ridge) in unit.ridges.iter().filter(|_| needed > 0.0) {
            let selectors = match ridge {
                Ridge::Admits(values) => vec![set(values.iter())],
                &Ridge::Bump { centre, breadth, steepness } => {
                    let (reach, [low, high]) =
                        (reach(breadth, steepness, needed)?, *self.ranges.get(column)?);
                    let (from, to) = (centre - reach, centre + reach);
                    let round = |bound: f64| {
                        let [low, high] =
                            [-LEEWAY, LEEWAY].map(|by| Value::try_from(bound + by / steepness).ok());
                        Some(roundest(&low?, &high?))
                    };
                    match (from > low, to < high) {
                        _ if from > high || to < low => return None,
                        (true, true) => vec![format!(">= {}", round(from)?), format!("<= {}", round(to)?)],
                        (true, false) => vec![format!(">= {}", round(from)?)],
                        (false, true) => vec![format!("<= {}", round(to)?)],
                        (false, false) => vec!["!= null".into()],
                    }
                }
            };
            text.extend(selectors.iter().map(|selector| format!(", {}: {selector}", Word(column))));
        }
        Some(text)
    }
}

/// How far from its centre a bump gives at least `level`, if it ever does. At a distance `d` it gives
/// `sinh(kb) / (cosh(kb) + cosh(kd))`, where `k` is its steepness and `b` its breadth.
fn reach(breadth: f64, steepness: f64, level: f64) -> Option<f64> {
    let width = steepness * breadth;
    let reach = if width > 40.0 {
        width + libm::log(1.0 / level - 1.0)
    } else {
        libm::acosh(libm::sinh(width) / level - libm::cosh(width))
    };
    (reach >= 0.0).then(|| reach / steepness)
}
