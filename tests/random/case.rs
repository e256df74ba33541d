//! A test case: source statements, with just enough structure to follow their effect and to shrink them.

use std::fmt;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fact {
    pub relation: String,
    pub values: Vec<String>,
}

#[derive(Clone)]
pub struct Rule {
    pub label: String,
    /// With its `else`, if it has one.
    pub head: String,
    pub body: Vec<String>,
}

#[derive(Clone)]
pub enum Step {
    Declare(String),
    State(Vec<Fact>),
    /// A value may be `_`.
    Retract(Vec<Fact>),
    Define(Rule),
    RetractRule(String),
    Begin,
    Commit,
    Rollback,
    Ask(Vec<String>),
}

/// `name(a, b)`, or just `name`.
pub fn atom(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("{name}({})", arguments.join(", ")) }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut each = |verb: &str, facts: &[Fact]| {
            facts.iter().try_for_each(|fact| write!(f, "{verb}{}. ", atom(&fact.relation, &fact.values)))
        };
        match self {
            Step::State(facts) => each("", facts),
            Step::Retract(facts) => each("retract ", facts),
            Step::Declare(columns) => write!(f, "relation {columns}."),
            Step::Define(Rule { label, head, body }) => write!(f, "@{label} {head} :- {}.", body.join(", ")),
            Step::RetractRule(label) => write!(f, "retract @{label}."),
            Step::Begin => f.write_str("begin."),
            Step::Commit => f.write_str("commit."),
            Step::Rollback => f.write_str("rollback."),
            Step::Ask(body) => write!(f, "?- {}.", body.join(", ")),
        }
    }
}

pub fn source(steps: &[Step]) -> String {
    steps.iter().map(|step| format!("{step}\n")).collect()
}
