//! Rules about the rows of one table, as a propositional theory. Refinement reads and gives this form, and so
//! does extraction from a network's weights.

pub mod counting;
pub mod features;
pub mod read;
pub mod rules;
pub mod source;
pub mod written;
