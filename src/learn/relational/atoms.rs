//! The atoms, present or absent, that can be added to a pattern.

use super::background::Table;
use super::cost;
use super::kinds::Fit;
use super::matches::{Matches, Step};
use super::pattern::{Literal, Var};
use super::sample::Set;
use crate::error::Result;
use smallvec::SmallVec;

/// A table with more columns is a record: it is joined on the things that it names, not on its measures.
const NARROW: usize = 4;
const MOST_CALLS: usize = 96;

/// The variables that an atom is called with. Its other columns bring in new ones.
#[derive(Clone, Default)]
struct Call {
    arguments: SmallVec<[Option<Var>; 3]>,
    is_doubtful: bool,
}

/// The rows for which a call has answers, and how many those are in all.
type Answers = (Set, usize);

impl Matches<'_> {
    /// Adds the steps on the first so many tables, and gives the work that this took.
    pub fn atoms(&self, tables: usize, steps: &mut Vec<Step>) -> Result<u64> {
        let background = self.problem.background;
        let (mut singles, mut work) = (vec![Vec::new(); self.kinds.len()], 0);
        for (at, table) in background.tables[..tables].iter().enumerate() {
            work += 60;
            for call in self.calls(table).iter().filter(|call| self.is_worth_making(at, call)) {
                let given: SmallVec<[_; 4]> =
                    (0..).zip(&call.arguments).filter_map(|(column, var)| Some((column, (*var)?))).collect();
                let answers = match given[..] {
                    [(column, var)] if at != background.model() => {
                        let all = &mut singles[var as usize];
                        if all.is_empty() {
                            *all = self.answers_in_every_column(var);
                            work += 25 * self.len() as u64;
                        }
                        std::mem::take(&mut all[table.first_column + column as usize])
                    }
                    _ => {
                        self.problem.job.check()?;
                        work += 200 + 16 * self.len() as u64;
                        self.answers(at, &given)?
                    }
                };
                self.add_steps(at, call, answers, steps);
            }
        }
        Ok(work)
    }

    fn calls(&self, table: &Table) -> Vec<Call> {
        let kinds = &self.problem.background.kinds;
        let (mut calls, is_wide) = (vec![Call::default()], table.kinds.len() > NARROW);
        for (column, &kind) in table.kinds.iter().enumerate() {
            let shorter = calls.len();
            calls.iter_mut().for_each(|call| call.arguments.push(None));
            if is_wide && column > 0 && (kinds.is_quantity(kind) || kinds.values(kind).len() < 8) {
                continue;
            }
            for (var, fit) in
                self.vars().filter_map(|var| Some((var, kinds.fit(self.kinds[var as usize], kind)?)))
            {
                for at in 0..shorter {
                    let (call, is_doubtful) = (&calls[at], fit == Fit::Doubtful);
                    let is_repeat = !table.has_repeats && call.arguments.contains(&Some(var));
                    if calls.len() < MOST_CALLS && !is_repeat && !(is_doubtful && call.is_doubtful) {
                        let mut call = Call { is_doubtful: is_doubtful || call.is_doubtful, ..call.clone() };
                        call.arguments[column] = Some(var);
                        calls.push(call);
                    }
                }
            }
        }
        calls.remove(0);
        calls
    }

    fn is_worth_making(&self, table: usize, call: &Call) -> bool {
        let vars: SmallVec<[Var; 4]> = call.arguments.iter().flatten().copied().collect();
        let is_open = vars.len() < call.arguments.len();
        let is_used = |literal: &&Literal| matches!(literal, Literal::Atom(other, _) if *other == table);
        match self.pattern.loose {
            _ if self.may_test(&vars) => is_open || !self.has_made(table, call),
            // A second piece may grow by one more atom, to match what the first has.
            Some(loose) => {
                let loose_atoms = self.literals.iter().filter(|it| it.vars().iter().any(|&var| var >= loose));
                let follows = vars.iter().any(|&var| var >= loose) && !call.is_doubtful;
                is_open && follows && loose_atoms.count() == 1 && self.literals.iter().any(is_used)
            }
            None => is_open && !call.is_doubtful,
        }
    }

    /// Whether one of the pattern's atoms is an answer to the call.
    fn has_made(&self, table: usize, call: &Call) -> bool {
        let agrees = |(given, var): (&Option<Var>, &Var)| given.is_none_or(|given| given == *var);
        self.literals.iter().any(|literal| {
            matches!(literal, Literal::Atom(other, vars) if *other == table && call.arguments.iter().zip(vars).all(agrees))
        })
    }

    /// Answers all calls with just this variable in one pass.
    fn answers_in_every_column(&self, var: Var) -> Vec<Answers> {
        let background = self.problem.background;
        let (mut all, mut start) = (vec![Answers::default(); background.columns()], 0);
        for run in self.columns[var as usize].chunk_by(|a, b| a == b) {
            for &(column, count) in background.mentions(run[0]) {
                let (rows, matches) = &mut all[column as usize];
                if *matches == 0 {
                    rows.grow(self.len());
                }
                (start..start + run.len()).for_each(|row| rows.insert(row));
                *matches += run.len() * count as usize;
            }
            start += run.len();
        }
        all
    }

    fn answers(&self, table: usize, given: &[(u32, Var)]) -> Result<Answers> {
        let problem = self.problem;
        let columns: Vec<u32> = given.iter().map(|&(column, _)| column).collect();
        let counter = problem.background.tables[table].facts.counter(&columns, problem.job)?;
        let values: Vec<_> = given.iter().map(|&(_, var)| &self.columns[var as usize][..]).collect();
        let (mut key, mut matches) = (vec![Default::default(); given.len()], 0);
        let is_recursive = table == problem.background.model();
        let rows = self.rows_where(|row| {
            key.iter_mut().zip(&values).for_each(|(id, values)| *id = values[row]);
            let finds_itself = is_recursive
                && (self.examples[row] as usize) < problem.sample.size.positive
                && columns.iter().zip(&key).all(|(&own, &id)| self.columns[own as usize][row] == id);
            let count = counter.count(&key).saturating_sub(finds_itself.into());
            matches += count;
            count > 0
        });
        Ok((rows, matches))
    }

    fn add_steps(&self, table: usize, call: &Call, (rows, matches): Answers, steps: &mut Vec<Step>) {
        if matches == 0 || (matches == self.len() && self.has_made(table, call)) {
            return;
        }
        let background = self.problem.background;
        let cost = background.atom + if call.is_doubtful { cost::DOUBT } else { 0.0 };
        let absent = Literal::Absent(table, call.arguments.clone());
        if !self.literals.is_empty() && table != background.model() && self.may_test(&absent.vars()) {
            let mut others = rows.clone();
            others.toggle_range(..);
            steps.push(Step::test(absent, others, cost + cost::NEGATION));
        }
        let mut fresh = self.vars().end..;
        let vars = call.arguments.iter().filter_map(|var| var.or_else(|| fresh.next())).collect();
        steps.push(Step {
            literal: Literal::Atom(table, vars),
            rows,
            matches,
            cost,
            is_ornate: call.is_doubtful,
        });
    }
}
