//! All the ways in which a pattern holds of the examples. Every next literal is judged on these rows.

use super::Problem;
use super::kinds::Kind;
use super::pattern::{Literal, Pattern, Var, term};
use super::sample::Set;
use crate::engine::{self, With, temporary};
use crate::error::Result;
use crate::program::plain::{Atom, Part, Predicate};
use crate::value::Id;

const EXAMPLES: Predicate = temporary(arcstr::literal!("examples"), 0);

pub struct Matches<'a> {
    pub problem: &'a Problem<'a>,
    pub pattern: &'a Pattern,
    pub literals: Vec<&'a Literal>,
    pub kinds: Vec<Kind>,
    /// The values of each variable, row by row.
    pub columns: Vec<Vec<Id>>,
    /// The example of each row, in order.
    pub examples: Vec<u32>,
}

/// A literal that could come next.
pub struct Step {
    pub literal: Literal,
    /// The rows that it holds for.
    pub rows: Set,
    /// How many matches there are with it.
    pub matches: usize,
    pub cost: f32,
    pub is_ornate: bool,
}

impl<'a> Matches<'a> {
    pub fn of(pattern: &'a Pattern, problem: &'a Problem<'a>) -> Result<Matches<'a>> {
        let Problem { background, sample, job } = *problem;
        let kinds = pattern.kinds(background);
        let number = kinds.len() as Var;
        let numbered = |vars: usize| [number].into_iter().chain(0..vars as Var).map(term).collect::<Vec<_>>();
        let mut body =
            vec![Part::Atom(Atom { predicate: EXAMPLES, terms: numbered(background.head().len()) })];
        body.extend(pattern.parts(background, number + 1));
        let scope = With(&background.scope, &EXAMPLES, &sample.numbered);
        let found = engine::matches(&body, &numbered(kinds.len()), &scope, &background.dictionary, job)?;

        let mut columns: Vec<_> = kinds.iter().map(|_| Vec::with_capacity(found.len())).collect();
        let (mut examples, mut rows) = (Vec::with_capacity(found.len()), found.rows());
        while let Some([example, values @ ..]) = rows.next_row() {
            examples.extend(example.as_inline());
            columns.iter_mut().zip(values).for_each(|(column, &id)| column.push(id));
        }
        Ok(Matches { problem, pattern, literals: pattern.literals(), kinds, columns, examples })
    }

    pub fn len(&self) -> usize {
        self.examples.len()
    }

    pub fn vars(&self) -> std::ops::Range<Var> {
        0..self.kinds.len() as Var
    }

    pub fn is_local(&self, var: Var) -> bool {
        var as usize >= self.problem.background.head().len()
    }

    /// Whether a test of these variables would leave the pattern in one piece.
    pub fn may_test(&self, vars: &[Var]) -> bool {
        match self.pattern.loose {
            Some(loose) => {
                vars.iter().any(|&var| var >= loose)
                    && vars.iter().any(|&var| var < loose && self.is_local(var))
            }
            None => self.literals.is_empty() || vars.iter().any(|&var| self.is_local(var)),
        }
    }

    #[inline]
    pub fn rows_where(&self, mut holds: impl FnMut(usize) -> bool) -> Set {
        let bits = usize::BITS as usize;
        let word = |start: usize| {
            (start..self.len().min(start + bits))
                .fold(0, |word, row| word | usize::from(holds(row)) << (row - start))
        };
        Set::with_capacity_and_blocks(self.len(), (0..self.len()).step_by(bits).map(word))
    }

    /// The examples that these rows belong to.
    pub fn cover(&self, rows: impl Iterator<Item = usize>) -> Set {
        let mut cover = self.problem.sample.none();
        let (bits, words) = (usize::BITS as usize, cover.as_mut_slice());
        // Rows come in order, so a word is written without being read back.
        let (mut at, mut word) = (0, 0);
        rows.map(|row| self.examples[row] as usize).for_each(|example| {
            word = if example / bits == at { word } else { 0 } | 1 << (example % bits);
            at = example / bits;
            words[at] = word;
        });
        cover
    }

    /// For each number from 2 up at which the answer changes, the examples with at least so many matches.
    pub fn counts(&self, most: usize) -> Vec<(usize, Set)> {
        let runs: Vec<_> =
            self.examples.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len())).collect();
        let mut lengths: Vec<_> =
            runs.iter().map(|&(_, length)| length).filter(|&length| length > 1).collect();
        lengths.sort_unstable();
        lengths.dedup();
        let cover = |least: usize| {
            let mut cover = self.problem.sample.none();
            cover.extend(runs.iter().filter(|&&(_, length)| length >= least).map(|&(example, _)| example));
            (least, cover)
        };
        lengths.iter().copied().step_by(lengths.len() / most + 1).map(cover).collect()
    }
}

impl Step {
    pub fn test(literal: Literal, rows: Set, cost: f32) -> Step {
        Step { literal, matches: rows.count_ones(..), rows, cost, is_ornate: true }
    }
}
