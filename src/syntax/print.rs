//! Statements and expressions as source on one line, which reads back as the same tree.

use super::ast::*;
use super::reader::keyword;
use super::token::Lexemes;
use crate::value::{Value, Word};
use std::fmt::{self, Display, Formatter, from_fn};

/// How tightly an expression binds, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Equivalence,
    Implication,
    Or,
    And,
    Negation,
    Test,
    Range,
    Sum,
    Product,
    Signed,
}

impl Operator {
    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::FloorDivide => "div",
            Operator::Modulo => "mod",
            Operator::Range => "..",
            Operator::Compare(comparison) => comparison.symbol(),
            Operator::In => "in",
            Operator::Within => "within",
            Operator::Informs => "informs",
            Operator::Implies => "=>",
            Operator::Equivalent => "<=>",
        }
    }

    /// Its own level, and the loosest that its left and its right side may have.
    fn levels(self) -> [Level; 3] {
        use {Level as L, Operator::*};
        match self {
            Multiply | Divide | FloorDivide | Modulo => [L::Product, L::Product, L::Signed],
            Add | Subtract => [L::Sum, L::Sum, L::Product],
            Range => [L::Range, L::Sum, L::Sum],
            Compare(_) | In | Within | Informs => [L::Test, L::Range, L::Range],
            Implies => [L::Implication, L::Or, L::Implication],
            Equivalent => [L::Equivalence, L::Implication, L::Implication],
        }
    }
}

/// An expression where nothing looser than `floor` may stand without parentheses.
#[derive(Clone, Copy)]
struct Nested<'a> {
    expr: &'a Expr,
    floor: Level,
    /// A formula joins its parts with `and`, and a body with commas.
    in_formula: bool,
}

impl Display for Nested<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let level = match &self.expr.kind {
            ExprKind::Infix(operator, ..) => operator.levels()[0],
            ExprKind::Or(_) => Level::Or,
            ExprKind::And(_) => Level::And,
            ExprKind::Not(_) | ExprKind::Denied(_) | ExprKind::Possibly(_) => Level::Negation,
            _ => Level::Signed,
        };
        if level < self.floor {
            return write!(f, "({})", Nested { floor: level, ..*self });
        }
        let nested = |expr, floor| Nested { expr, floor, in_formula: self.in_formula };
        match &self.expr.kind {
            ExprKind::Value(value) => value.fmt(f),
            ExprKind::Variable(name) => f.write_str(name),
            ExprKind::Wildcard => f.write_str("_"),
            ExprKind::Parameter(name) => write!(f, "${name}"),
            ExprKind::Open => f.write_str("*"),
            ExprKind::Call { name, arguments } => write!(f, "{name}({})", joined(arguments, ", ")),
            ExprKind::Aggregate { name, arguments, body } if arguments.is_empty() => {
                write!(f, "{name} {{ {body} }}")
            }
            ExprKind::Aggregate { name, arguments, body } => {
                write!(f, "{name}({}) {{ {body} }}", joined(arguments, ", "))
            }
            ExprKind::List { items, tail } => {
                write!(
                    f,
                    "[{}{}]",
                    joined(items.iter().map(element), ", "),
                    clause(" | ", tail.as_deref().map(element))
                )
            }
            ExprKind::Set(items) => write!(f, "{{{}}}", joined(items.iter().map(element), ", ")),
            ExprKind::Selector(comparison, bound) => {
                write!(f, "{} {}", comparison.symbol(), nested(bound, Level::Sum))
            }
            ExprKind::Minus(inner) => write!(f, "-{}", nested(inner, Level::Signed)),
            ExprKind::Not(inner) => write!(f, "not {}", nested(inner, Level::Negation)),
            ExprKind::Possibly(inner) => write!(f, "possibly {}", nested(inner, Level::Negation)),
            // `~a within b` would be right, but looks as if only `a` were denied.
            ExprKind::Denied(inner) => write!(f, "~{}", formula(inner, Level::Range)),
            ExprKind::Infix(operator, left, right) => {
                let [_, left_floor, right_floor] = operator.levels();
                let (symbol, space) =
                    (operator.symbol(), if *operator == Operator::Range { "" } else { " " });
                write!(
                    f,
                    "{}{space}{symbol}{space}{}",
                    formula(left, left_floor),
                    formula(right, right_floor)
                )
            }
            ExprKind::And(parts) => {
                let parts = parts.iter().map(|part| nested(part, Level::Negation));
                joined(parts, if self.in_formula { " and " } else { ", " }).fmt(f)
            }
            ExprKind::Or(parts) => joined(parts.iter().map(|part| nested(part, Level::And)), " or ").fmt(f),
        }
    }
}

fn formula(expr: &Expr, floor: Level) -> Nested<'_> {
    Nested { expr, floor, in_formula: true }
}

fn element(expr: &Expr) -> Nested<'_> {
    formula(expr, Level::Negation)
}

fn joined(items: impl IntoIterator<Item: Display> + Clone, separator: &str) -> impl Display {
    from_fn(move |f| {
        let mut items = items.clone().into_iter().enumerate();
        items.try_for_each(|(at, item)| write!(f, "{}{item}", if at == 0 { "" } else { separator }))
    })
}

/// `part` after `prefix`, or nothing.
fn clause(prefix: &str, part: Option<impl Display>) -> impl Display {
    from_fn(move |f| part.as_ref().map_or(Ok(()), |part| write!(f, "{prefix}{part}")))
}

fn list_clause(prefix: &str, items: &[impl Display]) -> impl Display {
    clause(prefix, (!items.is_empty()).then(|| joined(items, ", ")))
}

fn label(label: &Option<Name>) -> impl Display {
    from_fn(move |f| label.as_ref().map_or(Ok(()), |label| write!(f, "@{} ", label.text)))
}

/// An expression at the start of a statement, with its first word in quotes if that would be a keyword.
fn opening(expr: impl Display, then: &str) -> String {
    let text = format!("{expr}{then}");
    let mut lexemes = Lexemes::new(&text);
    match (lexemes.next(), lexemes.next()) {
        (Some(first), Some(next)) if keyword(&text, first, next).is_some() => {
            format!("\"{}\"{}", first.text(&text), &text[first.span.end as usize..])
        }
        _ => text,
    }
}

/// In quotes always, since a word would name a relation or a library.
fn path(path: &Expr) -> impl Display {
    from_fn(move |f| match &path.kind {
        ExprKind::Value(Value::Text(text)) if crate::value::is_plain_word(text) => write!(f, "\"{text}\""),
        _ => path.fmt(f),
    })
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Nested { expr: self, floor: Level::Equivalence, in_formula: false }.fmt(f)
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Word(&self.text).fmt(f)
    }
}

impl Display for RelationName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.denied { "~" } else { "" }, self.name)
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.column.iter().try_for_each(|column| write!(f, "{column}: "))?;
        element(&self.value).fmt(f)
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, element(&self.value))
    }
}

impl Display for Column {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, clause(": ", self.accepts))
    }
}

impl Display for Order {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.variable.text, if self.descending { " desc" } else { "" })
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", label(&self.label), if self.fallback { "else " } else { "" })?;
        match &self.body {
            Some(body) => write!(f, "{} {body}.", opening(&self.head, " :-")),
            None => f.write_str(&opening(&self.head, ".")),
        }
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)
    }
}

impl Display for StatementKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use StatementKind as S;
        let with = |options| list_clause(" with ", options);
        let whole = |expr| formula(expr, Level::Equivalence);
        match self {
            S::Fact(fact) => f.write_str(&opening(fact, ".")),
            S::Rule(rule) => rule.fmt(f),
            S::Constraint { label: name, body } => write!(f, "{}:- {body}.", label(name)),
            S::Law { label: name, formula } => write!(f, "{}{}", label(name), opening(whole(formula), ".")),
            S::Query(query) => {
                let Query { body, order, limit } = &**query;
                write!(
                    f,
                    "?- {body}{}{}.",
                    list_clause(" order by ", order),
                    clause(" limit ", limit.as_ref())
                )
            }
            S::Declare { relation, columns } if columns.is_empty() => write!(f, "relation {relation}."),
            S::Declare { relation, columns } => write!(f, "relation {relation}({}).", joined(columns, ", ")),
            S::Import(import) => {
                let Import { layout, relation, path: from, options } = &**import;
                write!(f, "import {} {relation} from {}{}.", layout.name(), path(from), with(options))
            }
            S::Export { relation, path: to, options } => {
                write!(f, "export {relation} to {}{}.", path(to), with(options))
            }
            S::IncludeFile(file) => write!(f, "include {}.", path(file)),
            S::IncludeLibrary(library) => write!(f, "include {}.", library.text),
            S::Retract { atom, condition } => {
                write!(f, "retract {atom}{}.", clause(" where ", condition.as_ref()))
            }
            S::RetractRule(label) => write!(f, "retract @{}.", label.text),
            S::Insert { atom, condition } => {
                write!(f, "insert {atom}{}.", clause(" where ", condition.as_ref()))
            }
            S::DropRelation(RelationName { name, denied: false }) => write!(f, "drop {}.", name.text),
            S::DropRelation(relation) => write!(f, "drop {relation}."),
            S::DropSource(source) => write!(f, "drop {}.", path(source)),
            S::Show(relation) => write!(f, "show{}.", clause(" ", relation.as_ref())),
            S::Owner { owner, options } => write!(f, "owner {owner}{}.", with(options)),
            S::Begin => f.write_str("begin."),
            S::Commit => f.write_str("commit."),
            S::Rollback => f.write_str("rollback."),
            S::Why(goal) => write!(f, "why {goal}."),
            S::WhyNot(goal) => write!(f, "why not {}.", element(goal)),
            S::Watch(body) => write!(f, "watch {body}."),
            S::Unwatch(number) => write!(f, "unwatch{}.", clause(" ", number.as_ref())),
            S::Truth { formula, cut } => {
                write!(f, "truth {}{}.", whole(formula), clause(" over ", cut.as_ref()))
            }
            S::Abduce { goal, from } => write!(f, "abduce {} from {}.", whole(goal), joined(from, ", ")),
            S::Align(align) => {
                let Align { new, patterns, result, options } = &**align;
                write!(
                    f,
                    "align {} to {patterns}{}{}.",
                    whole(new),
                    clause(" as ", result.as_ref()),
                    with(options)
                )
            }
            S::Rough(rough) => {
                write!(f, "{}rough {} over {} ", label(&rough.label), whole(&rough.formula), rough.cut)?;
                match &rough.cover {
                    Cover::Cells { core, envelope } => {
                        write!(f, "= [{}, {}].", element(core), element(envelope))
                    }
                    Cover::Examples(examples) => write!(f, "from {examples}."),
                }
            }
            S::Learn(learn) => {
                let Learn { model, examples, class, method, options } = &**learn;
                let (class, method) = (clause(" for ", class.as_ref()), clause(" using ", method.as_ref()));
                write!(f, "learn {model} from {examples}{class}{method}{}.", with(options))
            }
            S::Apply { model, table, result } => write!(f, "apply {model} to {table} as {result}."),
            S::Test { model, table, options } => {
                write!(f, "test {model}{}{}.", clause(" on ", table.as_ref()), with(options))
            }
            S::Revise { model, options } => write!(f, "revise {model}{}.", with(options)),
            S::Consult(consult) => {
                let Consult { model, table, key, known } = &**consult;
                let (table, key) =
                    (clause(" on ", table.as_ref()), clause(" for ", key.as_ref().map(element)));
                write!(f, "consult {model}{table}{key}{}.", with(known))
            }
        }
    }
}
