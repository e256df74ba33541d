//! What is known of a relation's columns.

use crate::error::{Code, Error, Place, Result, closest};
use crate::syntax::ast;
use crate::value::{ColumnType, Value, Word};
use arcstr::ArcStr;
use std::fmt;

/// It prints as the declaration, or as `edge/2` if there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    pub name: ArcStr,
    pub arity: usize,
    /// `None` unless it was declared, or imported as a table.
    pub columns: Option<Vec<Column>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: ArcStr,
    pub accepts: Option<ColumnType>,
}

impl From<&ast::Column> for Column {
    fn from(column: &ast::Column) -> Column {
        Column { name: column.name.text.clone(), accepts: column.accepts }
    }
}

impl Schema {
    pub fn column_names(&self) -> impl Iterator<Item = &ArcStr> {
        self.columns.iter().flatten().map(|column| &column.name)
    }

    /// The typed columns, by position.
    pub fn types(&self) -> impl Iterator<Item = (usize, ColumnType)> + '_ {
        self.columns.iter().flatten().enumerate().filter_map(|(at, column)| Some((at, column.accepts?)))
    }

    /// Fails, without a place, if the column's type refuses the value.
    pub fn check(&self, column: usize, value: &Value) -> Result<()> {
        let Some(Column { name, accepts: Some(accepts) }) =
            self.columns.as_ref().and_then(|all| all.get(column))
        else {
            return Ok(());
        };
        if accepts.accepts(value) {
            return Ok(());
        }
        let (column, relation) = (Word(name), Word(&self.name));
        let message = format!("the column `{column}` of `{relation}` takes {accepts}, not {value}");
        Err(Error::new(Code::WrongType, message).with_help(match value {
            Value::Null => format!("declare it as `{column}: {accepts}?` to allow null"),
            _ if accepts.base == crate::value::BaseType::Share => "a share is a number from 0 to 1".into(),
            _ => "change the value, or the column's type".into(),
        }))
    }

    pub fn position(&self, column: &str, place: Place) -> Result<usize> {
        if let Some(position) = self.column_names().position(|name| name == column) {
            return Ok(position);
        }
        let relation = Word(&self.name);
        let help = match closest(column, self.column_names().map(ArcStr::as_str)) {
            Some(meant) => format!("did you mean `{}`?", Word(meant)),
            None if self.columns.is_some() => format!("it is declared as `{self}`"),
            None => format!("name its columns first, with `relation {relation}(…).`"),
        };
        let message = format!("`{relation}` has no column `{}`", Word(column));
        Err(Error::new(Code::UnknownColumn, message).at(place, "no such column").with_help(help))
    }

    pub(super) fn wrong_arity(&self, given: usize, place: Place) -> Error {
        let (relation, arity) = (Word(&self.name), self.arity);
        let message = format!("`{relation}` has {}, not {given}", counted(arity, "column"));
        Error::new(Code::WrongArity, message).at(place, format!("used with {given}")).with_help(
            match self.columns {
                Some(_) => format!("it is declared as `{self}`"),
                None if given < arity => "write `_` for a column that does not matter".into(),
                None => format!("a relation has one arity: give it {arity}, or use another name"),
            },
        )
    }
}

/// "1 column", "2 columns"
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Word(&self.name);
        let Some(columns) = &self.columns else { return write!(f, "{name}/{}", self.arity) };
        let column = |column: &Column| match column.accepts {
            Some(accepts) => format!("{}: {accepts}", Word(&column.name)),
            None => Word(&column.name).to_string(),
        };
        match columns.iter().map(column).collect::<Vec<_>>().join(", ").as_str() {
            "" => write!(f, "relation {name}."),
            columns => write!(f, "relation {name}({columns})."),
        }
    }
}
