//! A relation as columns, with its rows in the order of their keys.

use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::program::Schema;
use crate::value::{Brief, Dictionary, Id, Value, Word};
use arcstr::ArcStr;
use std::borrow::Cow;

pub struct Sheet<'a> {
    /// Its columns are named.
    pub schema: &'a Schema,
    pub dictionary: &'a Dictionary,
    columns: Vec<Vec<Id>>,
}

impl<'a> Sheet<'a> {
    /// Fails if a key repeats.
    pub fn new(
        schema: &'a Schema,
        relation: &Relation,
        dictionary: &'a Dictionary,
        job: &Job,
    ) -> Result<Sheet<'a>> {
        job.reserve(relation.len() * schema.arity * 2 * size_of::<Id>())?;
        let mut columns: Vec<_> = (0..schema.arity).map(|_| Vec::with_capacity(relation.len())).collect();
        let mut rows = relation.rows();
        while let Some(row) = rows.next_row() {
            columns.iter_mut().zip(row).for_each(|(column, &id)| column.push(id));
            if columns[0].len() % 4096 == 0 {
                job.check()?;
            }
        }
        let compare = |a: &Id, b: &Id| dictionary.compare(*a, *b);
        if !columns[0].is_sorted_by(|a, b| compare(a, b).is_le()) {
            let mut order: Vec<usize> = (0..relation.len()).collect();
            order.sort_unstable_by(|&a, &b| compare(&columns[0][a], &columns[0][b]));
            columns = job.map(columns, |column| Ok(order.iter().map(|&row| column[row]).collect()))?;
        }
        let sheet = Sheet { schema, dictionary, columns };
        let Some(row) = sheet.keys().windows(2).position(|pair| pair[0] == pair[1]) else { return Ok(sheet) };
        let (table, column) = (Word(&schema.name), Word(sheet.name_of(0)));
        let message = format!(
            "the key `{column}` of `{table}` repeats: several rows have {}",
            Brief(&sheet.value(row, 0))
        );
        Err(Error::new(Code::CannotLearn, message).with_help(
            "the first column must tell the rows apart; `import table` without `key:` numbers them",
        ))
    }

    pub fn len(&self) -> usize {
        self.keys().len()
    }

    pub fn keys(&self) -> &[Id] {
        self.column(0)
    }

    pub fn column(&self, at: usize) -> &[Id] {
        &self.columns[at]
    }

    pub fn value(&self, row: usize, column: usize) -> Cow<'a, Value> {
        self.dictionary.value(self.columns[column][row])
    }

    pub fn name_of(&self, column: usize) -> &'a ArcStr {
        &self.schema.columns.as_deref().unwrap_or_default()[column].name
    }

    pub fn position(&self, column: &str) -> Result<usize> {
        self.schema.position(column, Place::nowhere())
    }

    /// The rows that have a class in this column. Fails if there are none.
    pub fn labelled(&self, class: usize) -> Result<Vec<usize>> {
        let rows: Vec<usize> = (0..self.len()).filter(|&row| self.columns[class][row] != Id::NULL).collect();
        let (table, column) = (Word(&self.schema.name), Word(self.name_of(class)));
        let (message, help) = match (self.len(), rows.len()) {
            (0, _) => (format!("`{table}` is empty: it has no rows"), "import or state some rows first"),
            (_, 0) => (
                format!("no row of `{table}` has a class: `{column}` is null in all"),
                "give some rows their class",
            ),
            _ => return Ok(rows),
        };
        Err(Error::new(Code::CannotLearn, message).with_help(help))
    }

    /// A digest of a row, which is the same in every store.
    pub fn fingerprint(&self, row: usize) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for column in 0..self.columns.len() {
            match &*self.value(row, column) {
                Value::Number(number) => hasher.update(&number.to_f64().to_le_bytes()),
                Value::Text(text) => hasher.update(text.as_bytes()),
                other => hasher.update(other.to_string().as_bytes()),
            }
            hasher.update(&[0xff]);
        }
        hasher.finalize()
    }
}
