use super::bytes::{Reader, malformed};
use super::{ROWS, Side, VALUES, rows, share, values::Run};
use crate::engine::Relation;
use crate::error::Result;
use crate::job::Job;
use crate::store::trouble::unknown;
use crate::store::{Name, Tables};
use crate::value::{Dictionary, Id};
use std::collections::{BTreeMap, btree_map::Entry};

/// The frames of one change, by side.
#[derive(Default)]
pub struct Frames<'a> {
    values: [Vec<Reader<'a>>; 2],
    rows: [Vec<Reader<'a>>; 2],
    cut_short: bool,
}

impl<'a> Frames<'a> {
    /// Each of the `stretches` starts with a frame. An undamaged change is one stretch.
    pub fn of(stretches: &'a [Vec<u8>]) -> Result<Self> {
        let mut frames = Frames::default();
        for stretch in stretches {
            let mut input = Reader(stretch);
            while !input.is_empty() {
                let Ok(mut frame) = input.bytes().map(Reader) else {
                    frames.cut_short = true;
                    break;
                };
                let tag = frame.byte()?;
                let side = usize::from(tag & 1);
                match tag & !1 {
                    VALUES => frames.values[side].push(frame),
                    ROWS => frames.rows[side].push(frame),
                    _ => return Err(unknown("record")),
                }
            }
        }
        Ok(frames)
    }

    pub fn bytes(&self, side: Side) -> usize {
        self.values[side as usize].iter().chain(&self.rows[side as usize]).map(|frame| frame.0.len()).sum()
    }
}

/// Makes the change, and says whether all of it could be read.
pub fn replay(frames: Frames, tables: &mut Tables, dictionary: &Dictionary, job: &Job) -> Result<bool> {
    let mut whole = !frames.cut_short;
    for ((side, values), row_frames) in
        [Side::Removed, Side::Added].into_iter().zip(frames.values).zip(frames.rows)
    {
        let listed = list_values(values, dictionary, job)?;
        let decode = |mut frame: Reader| {
            let table = (Run::default().take_all(&mut frame, 0)?, frame.size()?);
            Ok((rows::take(frame, table.1, &listed, dictionary)?, table))
        };
        let mut changed = BTreeMap::<(Name, usize), Vec<Vec<Id>>>::new();
        for ((rows, all_read), table) in share(row_frames, job, decode)? {
            changed.entry(table).or_default().push(rows);
            whole &= all_read;
        }
        for ((name, arity), rows) in changed {
            change(side, tables.entry(name), Relation::from_rows(arity, rows, job)?, job)?;
        }
    }
    Ok(whole)
}

fn list_values(frames: Vec<Reader>, dictionary: &Dictionary, job: &Job) -> Result<Vec<Option<Id>>> {
    let decode = |mut frame: Reader| {
        let first = u32::try_from(frame.number()?).map_err(|_| malformed())?;
        let (mut run, mut ids) = (Run::default(), Vec::new());
        while !frame.is_empty() {
            ids.push(Some(dictionary.intern(&run.take(&mut frame)?)));
        }
        Ok((first as usize, ids))
    };
    let mut listed = Vec::new();
    for (first, ids) in share(frames, job, decode)? {
        listed.resize(first, None);
        listed.extend(ids);
    }
    Ok(listed)
}

fn change(side: Side, table: Entry<Name, Relation>, rows: Relation, job: &Job) -> Result<()> {
    match (side, table) {
        (Side::Added, Entry::Vacant(table)) if !rows.is_empty() => drop(table.insert(rows)),
        (_, Entry::Vacant(_)) => {}
        (_, Entry::Occupied(table)) if table.get().arity() != rows.arity() => return Err(malformed()),
        (Side::Added, Entry::Occupied(table)) => table.into_mut().insert_all(&rows, job)?,
        (Side::Removed, Entry::Occupied(mut table)) => {
            table.get_mut().remove_all(&rows, job)?;
            if table.get().is_empty() {
                table.remove();
            }
        }
    }
    Ok(())
}
