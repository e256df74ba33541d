//! `truth … over`: the cells of a cut in which a formula surely holds, and those in which it may.

use super::cases::{Cases, Theory, signed};
use super::truth::{Question, asking};
use super::{Knowledge, in_two_cells};
use crate::engine::Relation;
use crate::error::{Error, Result};
use crate::program::Proposition;
use crate::program::plain::{Atom, Part, Predicate, Rule, Term};
use crate::value::{Id, Value};
use hashbrown::HashSet;
use indexmap::{IndexMap, IndexSet};
use std::cmp::Ordering;

/// Where a cell lies. A later one is more true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Region {
    Outside,
    Boundary,
    Core,
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub name: Value,
    pub objects: usize,
    pub region: Region,
}

/// All the cells of a cut, in order.
#[derive(Clone, Debug)]
pub struct Approximation(pub Vec<Cell>);

impl Approximation {
    /// Those in `region` or further in: the core, the envelope or all.
    pub fn from(&self, region: Region) -> impl Iterator<Item = &Cell> {
        self.0.iter().filter(move |cell| cell.region >= region)
    }

    pub fn word(&self) -> &'static str {
        let has = |region| self.0.iter().any(|cell| cell.region == region);
        match (has(Region::Core), has(Region::Boundary), has(Region::Outside)) {
            (false, false, true) => "false",
            (false, true, true) => "roughly false",
            (false, _, false) => "unknown",
            (true, _, true) => "partly true",
            (true, true, false) => "roughly true",
            (true, false, false) => "true",
        }
    }

    /// The share of the envelope's objects that are in the core. Where there are none, nothing is in doubt.
    pub fn accuracy(&self) -> f64 {
        let [core, envelope] =
            [Region::Core, Region::Boundary].map(|it| self.from(it).map(|cell| cell.objects).sum::<usize>());
        if envelope == 0 { 1.0 } else { core as f64 / envelope as f64 }
    }

    /// Of two over one cut, the more true has a core and an envelope that hold the other's.
    pub fn compare(&self, other: &Approximation) -> Option<Ordering> {
        let orders = self.0.iter().zip(&other.0).map(|(own, other)| own.region.cmp(&other.region));
        orders
            .filter(|order| order.is_ne())
            .try_fold(Ordering::Equal, |all, order| (all != order.reverse()).then_some(order))
    }
}

/// Objects, sorted into classes whose members nothing has told apart so far.
struct Classes {
    /// In the order of their ids, as relations list them.
    objects: Vec<Id>,
    class_of: Vec<u32>,
    /// The first object of each class.
    firsts: Vec<Id>,
}

impl Classes {
    /// `members` has one column, and only these objects.
    fn split(&mut self, members: &Relation) {
        let mut rows = members.rows();
        let mut next_member = || rows.next_row().map(|row| row[0]);
        let (mut member, mut halves) = (next_member(), vec![[None; 2]; self.firsts.len()]);
        self.firsts.clear();
        for (&object, class) in self.objects.iter().zip(&mut self.class_of) {
            let is_member = member == Some(object);
            if is_member {
                member = next_member();
            }
            *class = *halves[*class as usize][usize::from(is_member)].get_or_insert_with(|| {
                self.firsts.push(object);
                self.firsts.len() as u32 - 1
            });
        }
    }
}

impl Knowledge<'_> {
    /// `cut` has two columns.
    pub fn approximate(self, proposition: &Proposition, cut: &Predicate) -> Result<Approximation> {
        let dictionary = self.database.dictionary();
        let (mut objects, mut cell_of, mut cells) =
            (Vec::new(), Vec::new(), IndexSet::<Id, foldhash::fast::RandomState>::default());
        let mut rows = self.database.relation(cut, 2, self.job)?.rows();
        while let Some(&[object, cell]) = rows.next_row() {
            if let Some(&other) = cell_of.last().filter(|_| objects.last() == Some(&object)) {
                return Err(in_two_cells(&cut.name, object, [cells[other], cell], dictionary));
            }
            objects.push(object);
            cell_of.push(cells.insert_full(cell).0);
        }
        let question = Question::new(self, proposition, objects.clone())?;
        let chained = question.chain()?;
        let mut classes = Classes {
            class_of: vec![0; objects.len()],
            firsts: objects.first().copied().into_iter().collect(),
            objects,
        };
        chained
            .iter()
            .flat_map(|leaf| leaf.denied.iter().chain([&leaf.holds]))
            .for_each(|members| classes.split(members));

        let is_open = |&object: &Id| question.value(&chained, object).is_none();
        let asked = question.relations();
        let theory = classes.firsts.iter().any(is_open).then(|| Theory::new(self, &asked).connected(&asked));
        if let Some(theory) = &theory {
            question.refine(theory, &mut classes)?;
        }
        let open: Vec<Id> = classes.firsts.iter().copied().filter(is_open).collect();
        let by_cases = |theory: &Theory| {
            let grounded = Question::new(self, proposition, open.clone())?.ground(theory)?;
            let mut cases = Cases::new(&grounded.ground, self.job)?;
            let claim = |&object: &Id| (object, question.claim(&grounded, &chained, object, &mut cases));
            let claims: IndexMap<_, _> = open.iter().map(claim).collect();
            Ok::<_, Error>((cases, claims))
        };
        let mut searched = theory.as_ref().map(by_cases).transpose()?;

        // For each class, and then for each cell, whether the formula is surely false, and surely true.
        let of_class = |&object: &Id| {
            question.value(&chained, object).map_or([None; 2], |value| [Some(!value), Some(value)])
        };
        let mut of_class: Vec<[Option<bool>; 2]> = classes.firsts.iter().map(of_class).collect();
        let mut of_cell = vec![([true; 2], 0); cells.len()];
        for (&class, cell) in classes.class_of.iter().zip(cell_of) {
            let (sure, size) = &mut of_cell[cell];
            *size += 1;
            for (side, (sure, known)) in sure.iter_mut().zip(&mut of_class[class as usize]).enumerate() {
                if let Some((cases, claims)) = searched.as_mut().filter(|_| *sure && known.is_none()) {
                    self.job.check()?;
                    *known = Some(cases.entail(claims[&classes.firsts[class as usize]] ^ (side == 0))?);
                }
                *sure &= *known == Some(true);
            }
        }
        let cell = |(name, ([is_false, is_true], objects)): (Id, ([bool; 2], usize))| Cell {
            name: dictionary.value(name).into_owned(),
            objects,
            region: if is_true {
                Region::Core
            } else if is_false {
                Region::Outside
            } else {
                Region::Boundary
            },
        };
        let mut cells: Vec<Cell> = cells.into_iter().zip(of_cell).map(cell).collect();
        cells.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(Approximation(cells))
    }
}

impl Question<'_> {
    /// Splits the classes until the cases of each are those of its first object.
    fn refine(&self, theory: &Theory, classes: &mut Classes) -> Result<()> {
        let is_simple = |(rule, parts, atom): (&Rule, &[Part], &Atom)| {
            let is_constant = |term: &Term| term.var().is_none();
            parts.len() == 1
                && atom.terms.first() == rule.head.terms.first()
                && atom.terms[1..].iter().all(is_constant)
        };
        if !theory.is_uniform() || !self.atoms().flatten().all(is_simple) {
            classes.firsts.clone_from(&classes.objects);
            classes.class_of = (0..classes.objects.len() as u32).collect();
            return Ok(());
        }
        let mut seen = HashSet::new();
        for disjunction in &theory.disjunctions {
            let subject = vec![disjunction.literals[0].terms[0].clone()];
            let objects = Part::Atom(Atom { predicate: Proposition::OBJECTS, terms: subject.clone() });
            let literals =
                disjunction.literals.iter().filter(|it| seen.insert((&it.relation, &it.terms[1..])));
            let known = literals.flat_map(|literal| {
                [true, false].map(|holds| {
                    vec![Part::Atom(Atom {
                        predicate: signed(&literal.relation, holds),
                        terms: literal.terms.clone(),
                    })]
                })
            });
            for parts in known.chain([disjunction.conditions.clone()]).filter(|parts| !parts.is_empty()) {
                let body = [objects.clone()].into_iter().chain(parts).collect();
                classes.split(&self.answer(&asking(&disjunction.rule, subject.clone(), body))?);
            }
        }
        Ok(())
    }
}
