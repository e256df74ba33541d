use super::{Brief, Fault, List, Value};
use std::fmt;

/// A statement of inclusion, taken as a value: `(sensor informs alarm)`. It prints without its parentheses.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Formula {
    connective: Connective,
    operands: List,
}

/// What a formula says of its operands. The position of each is part of the store's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Connective {
    Within,
    /// `a within *`
    WithinAny,
    /// `* within a`
    AnyWithin,
    Informs,
    InformsAny,
    AnyInforms,
    Denied,
    And,
    Or,
    Implies,
    Equivalent,
}

impl Connective {
    pub const ALL: [Connective; 11] = {
        use Connective::*;
        [Within, WithinAny, AnyWithin, Informs, InformsAny, AnyInforms, Denied, And, Or, Implies, Equivalent]
    };

    /// Its operator, with a `*` for an open side.
    pub fn name(self) -> &'static str {
        ["within", "within *", "* within", "informs", "informs *", "* informs", "~", "and", "or", "=>", "<=>"]
            [self as usize]
    }

    /// Whether its operands are any values, rather than formulas.
    pub fn is_atomic(self) -> bool {
        self < Connective::Denied
    }

    /// The least number of operands. Only `and` and `or` take more.
    pub fn arity(self) -> usize {
        use Connective::*;
        if matches!(self, WithinAny | AnyWithin | InformsAny | AnyInforms | Denied) { 1 } else { 2 }
    }

    fn takes(self, operands: &[Value]) -> bool {
        let is_chain = matches!(self, Connective::And | Connective::Or);
        (operands.len() == self.arity() || (is_chain && operands.len() > 2))
            && (self.is_atomic() || operands.iter().all(|operand| matches!(operand, Value::Formula(_))))
    }

    /// What a pattern builds: nothing, where an operand should be a formula and is not.
    pub fn build(self, operands: Vec<Value>) -> Result<Option<Value>, Fault> {
        self.takes(&operands).then(|| Formula::new(self, operands).map(Value::Formula)).transpose()
    }

    /// Puts the operator between or beside the source of its operands.
    pub fn spell(self, operands: &[String]) -> String {
        let name = self.name();
        match (self, operands) {
            (Connective::Denied, [only]) => format!("~{only}"),
            (Connective::AnyWithin | Connective::AnyInforms, [only]) => format!("{name} {only}"),
            (_, [only]) => format!("{only} {name}"),
            _ => operands.join(&format!(" {name} ")),
        }
    }
}

impl Formula {
    /// Formulas share the limits of lists.
    pub(crate) fn new(connective: Connective, operands: Vec<Value>) -> Result<Formula, Fault> {
        let operands = List::new(operands)?;
        if !connective.takes(&operands) {
            let (name, given) = (connective.name(), Value::List(operands));
            return Err(Fault::new(format!("`{name}` takes formulas, not {}", Brief(&given))));
        }
        Ok(Formula { connective, operands })
    }

    pub(crate) fn connective(&self) -> Connective {
        self.connective
    }

    pub(crate) fn operands(&self) -> &List {
        &self.operands
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |operand: &Value| match operand {
            Value::Formula(atom) if self.connective > Connective::Denied && atom.connective.is_atomic() => {
                atom.to_string()
            }
            _ => operand.to_string(),
        };
        f.write_str(&self.connective.spell(&self.operands.iter().map(operand).collect::<Vec<_>>()))
    }
}
