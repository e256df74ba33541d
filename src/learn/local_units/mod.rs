//! Andrews and Geva's network of local response units, and RULEX, which reads a rule from each unit.
//!
//! A unit has a ridge along each column that it cares about, and is active where all of them are. The first
//! active unit gives the class.

mod rulex;
mod source;
mod train;

pub use source::{ADMITTED, RANGES, RIDGES, UNITS};
pub use train::train;

use crate::value::Value;
use arcstr::ArcStr;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct LocalUnits {
    pub units: Vec<Unit>,
    /// For each numeric column, its least and its greatest value. One outside counts as the nearer of them.
    pub ranges: BTreeMap<ArcStr, [f64; 2]>,
}

pub struct Unit {
    pub class: Value,
    /// What the responses of its ridges must add up to.
    pub threshold: f64,
    pub ridges: Vec<(ArcStr, Ridge)>,
}

/// Null gets no response from either kind.
pub enum Ridge {
    /// The difference of two sigmoids, which rise at `centre - breadth` and at `centre + breadth`.
    Bump { centre: f64, breadth: f64, steepness: f64 },
    /// It gives 1 for these values.
    Admits(Vec<Value>),
}
