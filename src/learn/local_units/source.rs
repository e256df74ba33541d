//! A network of local units as facts and rules, and back.

use super::{LocalUnits, Ridge, Unit};
use crate::error::Result;
use crate::learn::paths::Weights;
use crate::value::{Value, Word};
use arcstr::ArcStr;
use std::collections::{BTreeMap, BTreeSet};

/// The relations that hold its numbers, by what their names end in.
pub const UNITS: &str = "_unit";
pub const RIDGES: &str = "_ridge";
pub const ADMITTED: &str = "_admits";
pub const RANGES: &str = "_range";

impl LocalUnits {
    /// Its facts, by the name of their relation.
    pub fn tables(&self, model: &str) -> Result<BTreeMap<ArcStr, Weights>> {
        let (mut units, mut ridges, mut admitted, mut ranges) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (unit, number) in self.units.iter().zip(1u32..) {
            units.extend([number.into(), unit.class.clone(), Weights::number(unit.threshold)?]);
            for (column, ridge) in &unit.ridges {
                let start = || [number.into(), Value::Text(column.clone())];
                match ridge {
                    Ridge::Admits(values) => {
                        admitted.extend(
                            values.iter().flat_map(|value| start().into_iter().chain([value.clone()])),
                        );
                    }
                    &Ridge::Bump { centre, breadth, steepness } => {
                        ridges.extend(start());
                        ridges.extend([
                            Weights::number(centre)?,
                            Weights::number(breadth)?,
                            Weights::number(steepness)?,
                        ]);
                    }
                }
            }
        }
        for (column, &[low, high]) in &self.ranges {
            ranges.extend([Value::Text(column.clone()), Weights::number(low)?, Weights::number(high)?]);
        }
        Ok(Weights::named(
            model,
            [
                (UNITS, &["unit", "class", "threshold"][..], units),
                (RIDGES, &["unit", "column", "centre", "breadth", "steepness"], ridges),
                (ADMITTED, &["unit", "column", "value"], admitted),
                (RANGES, &["column", "low", "high"], ranges),
            ],
        ))
    }

    /// From the sorted facts of [`UNITS`], [`RIDGES`], [`ADMITTED`] and [`RANGES`], if they are such a network.
    pub fn from_facts([units, ridges, admitted, ranges]: &[Vec<Vec<Value>>; 4]) -> Option<LocalUnits> {
        let name = |column: &Value| column.as_str().map(ArcStr::from);
        let mut network = LocalUnits::default();
        for fact in ranges {
            let [column, low, high] = &fact[..] else { return None };
            network.ranges.insert(name(column)?, [low.as_f64()?, high.as_f64()?]);
        }
        for fact in units {
            let [unit, class, threshold] = &fact[..] else { return None };
            let is_own = |fact: &&Vec<Value>| fact.first() == Some(unit);
            let mut own = Vec::new();
            for fact in ridges.iter().filter(is_own) {
                let [_, column, centre, breadth, steepness] = &fact[..] else { return None };
                let steepness = steepness.as_f64().filter(|&steepness| steepness > 0.0)?;
                own.push((
                    name(column)?,
                    Ridge::Bump { centre: centre.as_f64()?, breadth: breadth.as_f64()?, steepness },
                ));
            }
            for facts in Vec::from_iter(admitted.iter().filter(is_own)).chunk_by(|a, b| a.get(1) == b.get(1))
            {
                let values = facts.iter().map(|fact| fact.get(2).cloned()).collect::<Option<_>>()?;
                own.push((name(facts[0].get(1)?)?, Ridge::Admits(values)));
            }
            network.units.push(Unit { class: class.clone(), threshold: threshold.as_f64()?, ridges: own });
        }
        Some(network).filter(|network| !network.units.is_empty())
    }

    /// The rules that run it on the table `source`, whose first column is `key`.
    pub fn statements(&self, model: &str, source: &str, key: &str) -> Vec<String> {
        let [name, unit, ridge, admits, range, input, response, active] =
            ["", UNITS, RIDGES, ADMITTED, RANGES, "_input", "_response", "_active"]
                .map(|ending| Word(&format!("{model}{ending}")).to_string());
        let row = format!("{}({}: Row", Word(source), Word(key));
        let columns: BTreeSet<_> =
            self.units.iter().flat_map(|unit| &unit.ridges).map(|(column, _)| column).collect();
        if columns.is_empty() {
            return vec![format!("{name}(Row, Class) :- {row}), {unit}(_, Class, _).")];
        }
        let read = |column: &&ArcStr| {
            format!(
                "{input}(Row, {}, X) :- {row}, {}: X), X != null.",
                Value::Text((*column).clone()),
                Word(column)
            )
        };
        let mut rules: Vec<String> = columns.iter().map(read).collect();
        if !self.ranges.is_empty() {
            rules.push(format!(
                "{response}(Row, Unit, Column, Rise - Fall) :- {input}(Row, Column, X), {range}(Column, Low, High), \
                 {ridge}(Unit, Column, Centre, Breadth, Steepness), Offset = min(max(X, Low), High) - Centre, \
                 Rise = 1 / (1 + exp(min(-Steepness * (Offset + Breadth), 40))), \
                 Fall = 1 / (1 + exp(min(-Steepness * (Offset - Breadth), 40)))."
            ));
        }
        if columns.len() > self.ranges.len() {
            rules.push(format!(
                "{response}(Row, Unit, Column, 1) :- {input}(Row, Column, X), {admits}(Unit, Column, X)."
            ));
        }
        rules.extend([
            format!(
                "{active}(Row, Unit) :- {row}), {unit}(Unit, _, Threshold), \
                 Sum = sum(Level) {{ {response}(Row, Unit, _, Level) }}, Sum >= Threshold."
            ),
            format!("{name}(Row, Class) :- {row}), First = min(Unit) {{ {active}(Row, Unit) }}, {unit}(First, Class, _)."),
        ]);
        rules
    }
}
