use super::bytes::{put_bytes, put_number};
use super::{ROWS, Side, VALUES, numbering::Numbering, rows, values::Run};
use crate::error::Result;
use crate::job::Job;
use crate::store::Table;
use crate::value::{Dictionary, Id};

const VALUES_PER_FRAME: usize = 1 << 11;
const CELLS_PER_FRAME: usize = 1 << 15;

enum Part<'a> {
    Values { first: usize, values: &'a [Id] },
    Rows { table: &'a Table, rows: Vec<Id> },
}

/// The frames of one side of a change, each with its length in front.
pub fn encode(side: Side, tables: &[Table], dictionary: &Dictionary, job: &Job) -> Result<Vec<Vec<u8>>> {
    let mut numbering = Numbering::default();
    let mut row_parts = Vec::new();
    for table in tables {
        let mut all = table.rows.rows();
        let mut left = table.rows.len();
        while left > 0 {
            job.check()?;
            let count = left.min(CELLS_PER_FRAME.div_ceil(table.rows.arity().max(1)));
            let mut rows = Vec::with_capacity(count * table.rows.arity());
            for _ in 0..count {
                rows.extend_from_slice(all.next_row().unwrap_or_default());
            }
            numbering.add(&rows);
            row_parts.push(Part::Rows { table, rows });
            left -= count;
        }
    }
    let listed = numbering.finish();
    let value_parts = (0..).step_by(VALUES_PER_FRAME).zip(listed.chunks(VALUES_PER_FRAME));
    let parts = value_parts.map(|(first, values)| Part::Values { first, values }).chain(row_parts);
    super::share(parts.collect(), job, |part| Ok(frame(side, part, &numbering, dictionary)))
}

fn frame(side: Side, part: Part, numbering: &Numbering, dictionary: &Dictionary) -> Vec<u8> {
    let (mut body, mut run) = (Vec::new(), Run::default());
    match part {
        Part::Values { first, values } => {
            body.push(side as u8 + VALUES);
            put_number(&mut body, first as u64);
            values.iter().for_each(|&id| run.put(&mut body, &dictionary.value(id)));
        }
        Part::Rows { table, rows } => {
            body.push(side as u8 + ROWS);
            run.put_all(&mut body, &table.name);
            put_number(&mut body, table.rows.arity() as u64);
            rows::put(&mut body, &rows, table.rows.arity(), numbering);
        }
    }
    let mut frame = Vec::with_capacity(body.len() + 10);
    put_bytes(&mut frame, &body);
    frame
}
