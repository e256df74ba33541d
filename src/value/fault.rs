/// Why a computation has no result, naming the values: "cannot divide 1 by zero".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{0}")]
pub struct Fault(Box<str>);

impl Fault {
    /// A fault with this message.
    pub fn new(message: impl Into<Box<str>>) -> Self {
        Fault(message.into())
    }
}
