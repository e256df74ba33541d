//! The columns of the relation that is imported into, and which of a file's columns goes where.

use super::cells::Guess;
use super::flaw::{Flaw, counted};
use super::reading::Reading;
use super::{Import, KnownColumn, Shape};
use crate::error::{Code, Error, closest};
use crate::files::spelling::snake_case;
use crate::value::{BaseType, ColumnType, Kind, Word};
use arcstr::ArcStr;
use hashbrown::HashMap;

const ROW: &str = "row";
/// The name of a file's own column `row`, when that is not its first.
const OWN_ROW: &str = "row_2";

pub(super) struct Column {
    pub position: usize,
    name: Option<ArcStr>,
    pub declared: Option<ColumnType>,
    /// The kind that its cells must have.
    pub kind: Option<Kind>,
}

impl Column {
    pub fn title(&self) -> String {
        self.name
            .as_ref()
            .map_or(format!("column {}", self.position + 1), |name| format!("column `{}`", Word(name)))
    }
}

/// What a file says of its columns.
pub(super) struct Head {
    /// Its offset, for messages.
    pub at: usize,
    pub width: usize,
    /// As written.
    pub names: Option<Vec<String>>,
    /// Whether a column that the file lacks is null, as in JSON objects.
    pub is_sparse: bool,
}

pub(super) struct Schema<'a> {
    import: &'a Import<'a>,
    has_arity: bool,
    has_own_keys: bool,
    pub columns: Vec<Column>,
    pub guesses: Vec<Guess>,
    /// Whether the first column of the file in hand is left for its rows' numbers.
    pub lacks_row_numbers: bool,
}

impl<'a> Schema<'a> {
    pub fn new(import: &'a Import<'a>) -> Self {
        let (columns, guesses) = (Vec::new(), Vec::new());
        let mut schema = Schema {
            import,
            has_arity: false,
            has_own_keys: false,
            columns,
            guesses,
            lacks_row_numbers: false,
        };
        if let Some(known) = &import.target.columns {
            schema.set_columns(known);
        }
        schema
    }

    fn set_columns(&mut self, known: &[KnownColumn]) {
        let column = |(position, known): (usize, &KnownColumn)| {
            let declared_kind = known.declared.map(|declared| match declared.base {
                BaseType::Text => Kind::Text,
                BaseType::Int | BaseType::Number | BaseType::Share => Kind::Number,
                BaseType::Bool => Kind::Bool,
                BaseType::List => Kind::List,
            });
            let held = known.holds.filter(|&kind| self.import.shape == Shape::Table && kind != Kind::Null);
            let held = held.map(|kind| if kind == Kind::Formula { Kind::List } else { kind });
            Column {
                position,
                name: known.name.clone(),
                declared: known.declared,
                kind: declared_kind.or(held),
            }
        };
        self.columns = known.iter().enumerate().map(column).collect();
        self.guesses = vec![Guess::default(); known.len()];
        self.has_arity = true;
    }

    pub fn arity(&self) -> Option<usize> {
        self.has_arity.then_some(self.columns.len())
    }

    /// The names that the import gives the relation.
    pub fn names(&self) -> Option<Vec<ArcStr>> {
        self.known_names().filter(|_| self.import.shape != Shape::Facts)
    }

    fn known_names(&self) -> Option<Vec<ArcStr>> {
        self.columns.first()?;
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// The column that an option names.
    pub fn position_of(&self, name: &str) -> Result<usize, Error> {
        let names = self.known_names().unwrap_or_default();
        names.iter().position(|known| snake_case(known) == snake_case(name)).ok_or_else(|| {
            let cause = format!("`{}` has no column `{}`", self.import.target.name, Word(name));
            Error::new(Code::UnknownColumn, cause).with_help(choices(name, &names))
        })
    }

    /// Whether some file brought a first column that is meant as a key.
    pub fn has_own_keys(&self) -> bool {
        self.has_own_keys
    }

    pub fn readings(&self) -> Vec<Reading> {
        self.guesses.iter().map(|guess| guess.reading).collect()
    }

    /// Whether rows that were read in these ways are still right.
    pub fn agrees_with(&self, readings: &[Reading]) -> bool {
        readings.iter().zip(&self.guesses).all(|(reading, guess)| reading.holds_under(guess.reading))
    }

    /// Whether these cells are the relation's own column names, as an export writes them.
    pub fn is_header(&self, cells: &[&str]) -> bool {
        let is_name = |(name, cell): (&ArcStr, &&str)| snake_case(name) == snake_case(cell);
        self.known_names()
            .is_some_and(|names| names.len() == cells.len() && names.iter().zip(cells).all(is_name))
    }

    /// Starts on a file, and gives the column that each of its own goes to.
    pub fn bind(&mut self, head: &Head) -> Result<Vec<usize>, Flaw> {
        self.guesses.iter_mut().for_each(|guess| guess.since = None);
        self.lacks_row_numbers = false;
        let Some(written) = &head.names else { return self.bind_in_order(head) };
        if self.import.shape == Shape::Table {
            return self.bind_table(written, head);
        }
        match self.known_names().map(|known| self.bind_by_name(&known, written, head)) {
            Some(by_name) if by_name.is_ok() || head.is_sparse => by_name,
            _ => self.bind_in_order(head),
        }
    }

    /// Takes a file's columns by position. Their names only serve where the relation has none.
    pub fn bind_in_order(&mut self, head: &Head) -> Result<Vec<usize>, Flaw> {
        let width = head.width;
        if !self.has_arity {
            self.set_columns(&vec![KnownColumn::default(); width]);
        }
        if self.columns.len() != width {
            let (relation, arity) = (&self.import.target.name, counted(self.columns.len(), "column"));
            let cause = format!("`{relation}` has {arity}, but this file gives {width}");
            let help =
                "import it into another relation, or check its separator, which `with delimiter:` sets";
            return Err(Flaw::coded(Code::WrongArity, head.at, cause, help));
        }
        for (column, name) in self.columns.iter_mut().zip(head.names.iter().flatten()) {
            column.name.get_or_insert_with(|| snake_case(name).into());
        }
        Ok((0..width).collect())
    }

    fn bind_table(&mut self, written: &[String], head: &Head) -> Result<Vec<usize>, Flaw> {
        let key = self.import.options.key.as_deref();
        if self.known_names().is_none() {
            let mut names: Vec<String> = written.iter().map(|name| snake_case(name)).collect();
            let find = |wanted: &str| names.iter().position(|name| *name == snake_case(wanted));
            match (key, find(key.unwrap_or(ROW))) {
                (Some(_), Some(at)) | (None, Some(at @ 0)) => names[..=at].rotate_right(1),
                (Some(key), None) => {
                    let cause = format!("the header has no column `{}` to be the key", Word(key));
                    return Err(Flaw::coded(Code::UnknownColumn, head.at, cause, choices(key, &names)));
                }
                (None, own) => {
                    own.into_iter().for_each(|at| names[at] = OWN_ROW.into());
                    names.insert(0, ROW.into());
                }
            }
            self.bind_in_order(&Head { width: names.len(), names: Some(names), ..*head })?;
        }
        let known = self.known_names().unwrap_or_default();
        if let Some((key, first)) =
            key.zip(known.first()).filter(|(key, first)| snake_case(key) != snake_case(first))
        {
            let cause =
                format!("the key of `{}` is `{}`, not `{}`", self.import.target.name, Word(first), Word(key));
            let help = "leave out `key`, or import the file into another relation";
            return Err(Flaw::coded(Code::BadOption, head.at, cause, help));
        }
        let slots = self.bind_by_name(&known, written, head)?;
        self.lacks_row_numbers = is_numbered(&known) && !slots.contains(&0);
        self.has_own_keys |= !self.lacks_row_numbers && (key.is_some() || is_numbered(&known));
        Ok(slots)
    }

    fn bind_by_name(&self, known: &[ArcStr], written: &[String], head: &Head) -> Result<Vec<usize>, Flaw> {
        let relation = &self.import.target.name;
        let mut places: HashMap<String, usize> = known.iter().map(|name| snake_case(name)).zip(0..).collect();
        places.extend(known.iter().map(ArcStr::to_string).zip(0..));
        let is_table = self.import.shape == Shape::Table;
        let has_own_row =
            is_table && is_numbered(known) && !written.iter().any(|name| snake_case(name) == OWN_ROW);
        let (mut slots, mut is_taken) = (Vec::new(), vec![false; known.len()]);
        for as_written in written {
            let name = snake_case(as_written);
            let own_row = places.get(OWN_ROW).filter(|_| has_own_row && name == ROW);
            let Some(&slot) = own_row.or(places.get(as_written)).or(places.get(&name)) else {
                let cause = format!("`{relation}` has no column `{}`", Word(&name));
                return Err(Flaw::coded(Code::UnknownColumn, head.at, cause, choices(&name, known)));
            };
            if std::mem::replace(&mut is_taken[slot], true) {
                let help = "rename one, or take the columns by position: `import facts … with header: true`";
                return Err(Flaw::new(head.at, format!("two columns are named `{}`", Word(&name)), help));
            }
            slots.push(slot);
        }
        let may_lack = |column: &Column| {
            column.position == 0 && is_table && is_numbered(known)
                || head.is_sparse && column.declared.is_none_or(|declared| declared.nullable)
        };
        match self.columns.iter().find(|column| !is_taken[column.position] && !may_lack(column)) {
            None => Ok(slots),
            Some(column) => Err(Flaw::coded(
                Code::UnknownColumn,
                head.at,
                format!("this file lacks {} of `{relation}`", column.title()),
                "add the column, which may be empty, or import the file into another relation",
            )),
        }
    }
}

fn is_numbered(names: &[ArcStr]) -> bool {
    names.first().is_some_and(|first| first == ROW)
}

fn choices(wrong: &str, names: &[impl AsRef<str>]) -> String {
    if let Some(guess) = closest(wrong, names.iter().map(AsRef::as_ref)) {
        return format!("did you mean `{}`?", Word(guess));
    }
    let listed: Vec<String> = names.iter().take(20).map(|name| Word(name.as_ref()).to_string()).collect();
    format!("the columns are {}{}", listed.join(", "), if names.len() > listed.len() { ", …" } else { "" })
}
