//! All the examples, in an order that is shuffled but depends only on their values.

use super::background::Background;
use super::rule::Rule;
use super::sample::Sample;
use super::trial::Trial;
use crate::engine::Relation;
use crate::error::Result;
use crate::job::Job;
use crate::value::Id;
use hashbrown::HashSet;

/// A search starts with at most so many of each sign.
const FIRST_SAMPLE: usize = 1500;
/// So many of each sign that the rules get wrong join the next search.
const MOST_ADDED: usize = 500;
/// If more tuples than this count against, some are drawn and others are found by running the rules.
const MOST_LISTED: usize = 100_000;
const SEEDS: usize = 256;

type Row = Vec<Id>;

pub struct Examples<'a> {
    background: &'a Background,
    stated: &'a Relation,
    /// The positive and the negative ones.
    rows: [Vec<Row>; 2],
    /// How many of the first of each are searched.
    sampled: [usize; 2],
    /// Values of the first argument at which to look for more tuples that count against.
    seeds: Vec<Id>,
    pub are_listed: bool,
}

impl<'a> Examples<'a> {
    pub fn new(
        [positive, negative]: [&'a Relation; 2],
        background: &'a Background,
        job: &Job,
    ) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(0);
        let rows = [in_order(positive, background, job)?, in_order(negative, background, job)?];
        let mut examples = Examples {
            background,
            stated: positive,
            rows,
            sampled: [0; 2],
            seeds: Vec::new(),
            are_listed: true,
        };
        if negative.is_empty() {
            examples.close_world(&mut random);
        }
        examples.rows.iter_mut().for_each(|rows| random.shuffle(rows));
        examples.sampled = examples.rows.each_ref().map(|rows| rows.len().min(FIRST_SAMPLE));
        Ok(examples)
    }

    pub fn negative(&self) -> &[Row] {
        &self.rows[1]
    }

    pub fn sample(&self, job: &Job) -> Result<Sample> {
        let [positive, negative] = [0, 1].map(|sign| &self.rows[sign][..self.sampled[sign]]);
        Sample::new(self.stated.arity(), positive, negative, job)
    }

    /// Adds to the sample some of the other examples that the rules get wrong, and tells whether there were any.
    pub fn add_mistakes(&mut self, rules: &[Rule], job: &Job) -> Result<bool> {
        let (arity, before) = (self.stated.arity(), self.sampled);
        if !self.are_listed {
            let seeds = Relation::from_rows(1, vec![self.seeds.clone()], job)?;
            let concluded = Trial::new(self.background, &seeds)?.conclusions(rules, job)?;
            let mut wrong = match concluded.is_empty() {
                true => Vec::new(),
                false => in_order(&concluded.minus(self.stated, job)?, self.background, job)?,
            };
            fastrand::Rng::with_seed(0).shuffle(&mut wrong);
            let known: HashSet<_> = self.rows[1].iter().cloned().collect();
            let new: Vec<_> = wrong.into_iter().filter(|row| !known.contains(row)).take(MOST_ADDED).collect();
            self.rows[1].extend(new);
        }
        for (sign, rows) in self.rows.iter_mut().enumerate() {
            let others = &mut rows[before[sign]..];
            if others.is_empty() {
                continue;
            }
            let numbered = Sample::new(arity, others, &[], job)?.numbered;
            let mut wrong = Trial::new(self.background, &numbered)?.run(rules, job)?;
            if sign == 0 {
                wrong.toggle_range(..);
            }
            for (place, at) in wrong.ones().take(MOST_ADDED).enumerate() {
                others.swap(place, at);
                self.sampled[sign] += 1;
            }
        }
        Ok(self.sampled != before)
    }

    /// Lets the other tuples of the same kinds count against.
    fn close_world(&mut self, random: &mut fastrand::Rng) {
        let Background { kinds, dictionary, .. } = self.background;
        let domain = |&kind| {
            let mut values = Vec::from_iter(kinds.values(kind).iter().copied());
            values.sort_unstable_by(|&a, &b| dictionary.compare(a, b));
            values
        };
        let domains: Vec<Vec<Id>> = self.background.head().iter().map(domain).collect();
        let tuples = domains.iter().fold(1usize, |tuples, domain| tuples.saturating_mul(domain.len()));
        self.are_listed = domains.len() == 1 || tuples <= MOST_LISTED + self.stated.len();
        let mut others = indexmap::IndexSet::new();
        if self.are_listed {
            let digit = |rest: &mut usize, domain: &Vec<Id>| {
                Some(domain[std::mem::replace(rest, *rest / domain.len()) % domain.len()])
            };
            others.extend((0..tuples).map(|number| domains.iter().scan(number, digit).collect::<Row>()));
        } else {
            let positive = &self.rows[0];
            for draw in 0..2 * FIRST_SAMPLE {
                // Half differ from an example in one place, as those are the hard ones.
                let (mut row, changed) =
                    (positive[random.usize(..positive.len())].clone(), random.usize(..domains.len()));
                for (at, domain) in
                    domains.iter().enumerate().filter(|&(at, _)| at == changed || draw % 2 == 0)
                {
                    row[at] = domain[random.usize(..domain.len())];
                }
                others.insert(row);
            }
            self.seeds = others.iter().take(SEEDS).map(|row| row[0]).collect();
        }
        self.rows[1] = others.into_iter().filter(|row| !self.stated.contains(row)).collect();
    }
}

fn in_order(facts: &Relation, background: &Background, job: &Job) -> Result<Vec<Row>> {
    let ids = facts.sorted(&[], None, &background.dictionary, job)?;
    Ok(ids.chunks(facts.arity()).map(<[Id]>::to_vec).collect())
}
