//! Trains a recurrent network on strings, and extracts a finite automaton from it.

mod machine;
mod recurrent;
mod source;
mod strings;
mod train;

pub use machine::{Extraction, Machine};
pub use recurrent::Recurrent;
pub use source::{Legend, OUTPUT_WEIGHTS, Reader, STEP_WEIGHTS};
pub use strings::{Sample, Strings};
pub use train::Training;
