//! The engines that sorites is measured against.

mod on_ascent;
mod on_datafrog;

use crate::workloads::Workload;
use foldhash::HashMap;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Peer {
    Ascent,
    AscentParallel,
    Datafrog,
}

impl Peer {
    /// The size of the answer for the files in the current folder, if it has a version of the workload.
    pub fn run(self, workload: Workload) -> Option<usize> {
        let files = &mut Loader::default();
        match self {
            Peer::Ascent => Some(on_ascent::serial(workload, files)),
            Peer::AscentParallel => Some(on_ascent::parallel(workload, files)),
            Peer::Datafrog => on_datafrog::run(workload, files),
        }
    }
}

/// Reads `NAME.tsv` as rows of `u32`, giving each distinct text a number.
#[derive(Default)]
struct Loader(HashMap<Box<str>, u32>);

impl Loader {
    fn singles<C: FromIterator<(u32,)>>(&mut self, name: &str) -> C {
        self.cells(name).iter().map(|&cell| (cell,)).collect()
    }

    fn pairs<C: FromIterator<(u32, u32)>>(&mut self, name: &str) -> C {
        self.cells(name).as_chunks().0.iter().map(|&[a, b]| (a, b)).collect()
    }

    fn triples<C: FromIterator<(u32, u32, u32)>>(&mut self, name: &str) -> C {
        self.cells(name).as_chunks().0.iter().map(|&[a, b, c]| (a, b, c)).collect()
    }

    fn cells(&mut self, name: &str) -> Vec<u32> {
        let text = std::fs::read_to_string(format!("{name}.tsv")).expect("the generator wrote this file");
        text.split_ascii_whitespace().map(|cell| cell.parse().unwrap_or_else(|_| self.intern(cell))).collect()
    }

    fn intern(&mut self, text: &str) -> u32 {
        if let Some(&id) = self.0.get(text) {
            return id;
        }
        let id = self.0.len() as u32;
        self.0.insert(text.into(), id);
        id
    }
}
