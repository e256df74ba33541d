//! The statements. A path or a limit is an [`Expr`]: a literal of the right kind, or a parameter.

use super::{Expr, Name, RelationName};
use crate::error::Span;
use crate::value::ColumnType;

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// From its first token to its `.`.
    pub span: Span,
}

impl PartialEq for Statement {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// An expression on its own that is no law. It need not be an atom, nor free of variables.
    Fact(Expr),
    Rule(Box<Rule>),
    /// `:- body.`
    Constraint {
        label: Option<Name>,
        body: Expr,
    },
    /// A formula joined by `and`, `or`, `=>` or `<=>`, or the `~` of one.
    Law {
        label: Option<Name>,
        formula: Expr,
    },
    Query(Box<Query>),
    /// `relation person(id, name: text).`
    Declare {
        relation: RelationName,
        columns: Vec<Column>,
    },

    Import(Box<Import>),
    Export {
        relation: RelationName,
        path: Box<Expr>,
        options: Vec<Setting>,
    },
    /// `include "other.kb".`
    IncludeFile(Expr),
    /// `include graph.`
    IncludeLibrary(Name),

    /// `retract edge(X, Y) where X > 3.`
    Retract {
        atom: Expr,
        condition: Option<Box<Expr>>,
    },
    /// `retract @label.`
    RetractRule(Name),
    /// `insert seen(X) where reach(a, X).`
    Insert {
        atom: Expr,
        condition: Option<Box<Expr>>,
    },
    /// `drop edge.`
    DropRelation(RelationName),
    /// `drop "old.kb".`
    DropSource(Expr),
    Show(Option<RelationName>),
    /// `owner [file, "policy.kb"].` gives the statements after it to that owner. Dumps use it.
    Owner {
        owner: Box<Expr>,
        options: Vec<Setting>,
    },
    Begin,
    Commit,
    Rollback,

    Why(Expr),
    /// Holds what follows the `not`.
    WhyNot(Expr),
    /// `watch body.`
    Watch(Expr),
    /// `unwatch 2.` ends one watch, by its number, and `unwatch.` all.
    Unwatch(Option<Expr>),

    Truth {
        formula: Expr,
        cut: Option<RelationName>,
    },
    Abduce {
        goal: Expr,
        from: Vec<RelationName>,
    },
    Align(Box<Align>),
    Rough(Box<Rough>),

    Learn(Box<Learn>),
    Apply {
        model: RelationName,
        table: RelationName,
        result: RelationName,
    },
    Test {
        model: RelationName,
        table: Option<RelationName>,
        options: Vec<Setting>,
    },
    Revise {
        model: RelationName,
        options: Vec<Setting>,
    },
    Consult(Box<Consult>),
}

/// `consult model on table for key with column: value.`
#[derive(Clone, Debug, PartialEq)]
pub struct Consult {
    pub model: RelationName,
    pub table: Option<RelationName>,
    pub key: Option<Expr>,
    pub known: Vec<Setting>,
}

/// `@label else head :- body.`
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub label: Option<Name>,
    /// Written with `else`.
    pub fallback: bool,
    pub head: Expr,
    /// Only a rule with a label or an `else` can be without one.
    pub body: Option<Expr>,
}

/// `?- body order by X desc limit 10.`
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub body: Expr,
    pub order: Vec<Order>,
    pub limit: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub variable: Name,
    pub descending: bool,
}

/// `age: int?`
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: Name,
    pub accepts: Option<ColumnType>,
}

/// `import table loan from "loans.csv" with key: id.`
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub layout: Layout,
    pub relation: RelationName,
    pub path: Expr,
    pub options: Vec<Setting>,
}

/// The word after `import`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Facts,
    Table,
    Json,
}

impl Layout {
    pub const ALL: [Layout; 3] = [Layout::Facts, Layout::Table, Layout::Json];

    pub fn name(self) -> &'static str {
        match self {
            Layout::Facts => "facts",
            Layout::Table => "table",
            Layout::Json => "json",
        }
    }
}

/// One of the options after `with`.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: Name,
    pub value: Expr,
}

/// `align [c, a, t] to word as match with best: 3.`
#[derive(Clone, Debug, PartialEq)]
pub struct Align {
    /// A list, or the name of a relation of them.
    pub new: Expr,
    pub patterns: RelationName,
    pub result: Option<RelationName>,
    pub options: Vec<Setting>,
}

/// `rough formula over cut …`
#[derive(Clone, Debug, PartialEq)]
pub struct Rough {
    pub label: Option<Name>,
    pub formula: Expr,
    pub cut: RelationName,
    pub cover: Cover,
}

/// Where a rough statement's core and envelope come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Cover {
    /// `= [{cube}, all]`
    Cells { core: Expr, envelope: Expr },
    /// `from defaulted`
    Examples(RelationName),
}

/// `learn risk from loan for outcome using aq with max_rules: 10.`
#[derive(Clone, Debug, PartialEq)]
pub struct Learn {
    pub model: RelationName,
    pub examples: RelationName,
    pub class: Option<Name>,
    pub method: Option<Name>,
    pub options: Vec<Setting>,
}
