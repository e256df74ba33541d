//! One tree for terms, atoms, bodies and formulas. Later stages decide what may stand where.

use super::Name;
use crate::error::Span;
use crate::value::{Comparison, Value};
use arcstr::ArcStr;

/// Parentheses leave no node, but a span covers them.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    depth: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// Never a list. A word is text, even where it names a relation without arguments. `-7` is one value.
    Value(Value),
    Variable(ArcStr),
    /// `_`
    Wildcard,
    /// `$name`, without the `$`.
    Parameter(ArcStr),
    /// `*`, the open side of `within` or `informs`.
    Open,
    /// An atom, a function call, or an aggregate in a head.
    Call {
        name: Name,
        arguments: Vec<Argument>,
    },
    /// `count { body }` or `sum(X) { body }`. The name may be any.
    Aggregate {
        name: Name,
        arguments: Vec<Argument>,
        body: Box<Expr>,
    },
    /// `[a, b]` or `[a, b | Tail]`
    List {
        items: Vec<Expr>,
        tail: Option<Box<Expr>>,
    },
    /// `{a, b}`
    Set(Vec<Expr>),
    /// `> 1000`, only ever a whole argument.
    Selector(Comparison, Box<Expr>),
    /// `-X`
    Minus(Box<Expr>),
    /// `not F`
    Not(Box<Expr>),
    /// `~F`
    Denied(Box<Expr>),
    /// `possibly F`
    Possibly(Box<Expr>),
    Infix(Operator, Box<Expr>, Box<Expr>),
    /// Two or more, joined by `,` or `and`. One in parentheses stays nested.
    And(Vec<Expr>),
    /// Two or more.
    Or(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `div`
    FloorDivide,
    /// `mod`
    Modulo,
    /// `..`
    Range,
    Compare(Comparison),
    In,
    Within,
    Informs,
    /// `=>`
    Implies,
    /// `<=>`
    Equivalent,
}

/// `X`, or `age: X`.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub column: Option<Name>,
    pub value: Expr,
}

impl Expr {
    /// The parser refuses a deeper tree, so code may recurse on one.
    pub const MAX_DEPTH: usize = 256;

    pub fn new(kind: ExprKind, span: Span) -> Expr {
        let mut expr = Expr { kind, span, depth: 0 };
        expr.depth = 1 + expr.children().map(|child| child.depth).max().unwrap_or(0);
        expr
    }

    /// How many nodes lie on the longest path down from here.
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    /// Whether it joins formulas by `and`, `or`, `=>` or `<=>`, or is the `~` of one that does.
    pub fn is_law(&self) -> bool {
        match &self.kind {
            ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Infix(Operator::Implies | Operator::Equivalent, ..) => true,
            ExprKind::Denied(inner) => inner.is_law(),
            _ => false,
        }
    }

    /// The expressions directly inside it, in the order in which they were written.
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        use ExprKind::*;
        let (arguments, items, rest): (&[Argument], &[Expr], [Option<&Expr>; 2]) = match &self.kind {
            Value(_) | Variable(_) | Wildcard | Parameter(_) | Open => (&[], &[], [None, None]),
            Call { arguments, .. } => (arguments, &[], [None, None]),
            Aggregate { arguments, body, .. } => (arguments, &[], [Some(body), None]),
            List { items, tail } => (&[], items, [tail.as_deref(), None]),
            Set(items) | And(items) | Or(items) => (&[], items, [None, None]),
            Selector(_, inner) | Minus(inner) | Not(inner) | Denied(inner) | Possibly(inner) => {
                (&[], &[], [Some(inner), None])
            }
            Infix(_, left, right) => (&[], &[], [Some(left), Some(right)]),
        };
        arguments.iter().map(|argument| &argument.value).chain(items).chain(rest.into_iter().flatten())
    }

    /// The same, to be replaced by others that are no deeper.
    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        use ExprKind::*;
        match &mut self.kind {
            Value(_) | Variable(_) | Wildcard | Parameter(_) | Open => Vec::new(),
            Call { arguments, .. } => arguments.iter_mut().map(|argument| &mut argument.value).collect(),
            Aggregate { arguments, body, .. } => {
                arguments.iter_mut().map(|argument| &mut argument.value).chain([&mut **body]).collect()
            }
            List { items, tail } => items.iter_mut().chain(tail.as_deref_mut()).collect(),
            Set(items) | And(items) | Or(items) => items.iter_mut().collect(),
            Selector(_, inner) | Minus(inner) | Not(inner) | Denied(inner) | Possibly(inner) => vec![inner],
            Infix(_, left, right) => vec![left, right],
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}
