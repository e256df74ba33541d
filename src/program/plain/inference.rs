//! What kind of step a plain rule takes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inference {
    Rule,
    /// A law with no other alternative.
    Law,
    Ponens,
    Tollens,
    TollendoPonens,
    PonendoTollens,
    Rectus,
    Obliquus,
}

impl Inference {
    pub fn name(self) -> &'static str {
        match self {
            Inference::Rule => "rule",
            Inference::Law => "law",
            Inference::Ponens => "modus ponens",
            Inference::Tollens => "modus tollens",
            Inference::TollendoPonens => "modus tollendo ponens",
            Inference::PonendoTollens => "modus ponendo tollens",
            Inference::Rectus => "modus rectus",
            Inference::Obliquus => "modus obliquus",
        }
    }
}

/// A law is a set of disjunctions, and each has a rule for every one of its alternatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Direction {
    /// One rule of each disjunction stands for it. Read as an implication, it says all that the others do.
    pub is_main: bool,
    /// How many atoms at the end of the body only supply the values of a column.
    pub open_variables: usize,
}
