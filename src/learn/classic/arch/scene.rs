//! Examples as structures, descriptions of them, and the matching of one to the other.

use crate::error::Result;
use crate::job::Job;
use crate::learn::Taxonomy;
use crate::value::Value;
use arcstr::ArcStr;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    /// The example itself.
    Whole,
    /// In a scene, one of its parts; in a description, a variable for one.
    Part(usize),
    Value(Value),
    /// Any value in this group of the taxonomy.
    Kind(Value),
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub relation: ArcStr,
    pub slots: Vec<Slot>,
}

impl Link {
    pub fn parts(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().filter_map(|slot| if let Slot::Part(part) = slot { Some(*part) } else { None })
    }
}

/// The facts about one example and its parts.
pub struct Scene {
    pub name: Value,
    pub parts: usize,
    pub links: Vec<Link>,
}

/// For each variable, a part of its own, if one is left for it.
pub type Mapping = Vec<Option<usize>>;

#[derive(Clone)]
pub struct Description {
    pub variables: usize,
    pub required: Vec<Link>,
    pub forbidden: Vec<Link>,
}

/// How a scene stands to a link that is required of it.
pub enum Fit {
    Holds,
    /// Only this more general one holds.
    Climbs(Link),
    Fails,
}

pub struct Matcher<'a> {
    pub scene: &'a Scene,
    pub taxonomy: &'a Taxonomy,
    pub job: &'a Job<'a>,
}

impl Matcher<'_> {
    /// The mapping under which the description holds, if there is one.
    pub fn exact(&self, description: &Description) -> Result<Option<Mapping>> {
        let mut best = (1, None);
        self.search(description, &mut Vec::new(), 0, &mut best)?;
        Ok(best.1)
    }

    /// The mapping under which the least of the description has to be given up.
    pub fn nearest(&self, description: &Description) -> Result<Mapping> {
        let mut best = (usize::MAX, None);
        self.search(description, &mut Vec::new(), 0, &mut best)?;
        Ok(best.1.unwrap_or_default())
    }

    /// Each link is judged as soon as all of its variables have parts.
    fn search(
        &self,
        of: &Description,
        mapping: &mut Mapping,
        cost: usize,
        best: &mut (usize, Option<Mapping>),
    ) -> Result<()> {
        self.job.check()?;
        let is_due = |link: &&Link| link.parts().max().map_or(0, |last| last + 1) == mapping.len();
        let loss = |link| match self.fit(link, mapping) {
            Fit::Holds => 0,
            Fit::Climbs(_) => 1,
            Fit::Fails => 2,
        };
        let breaches = of.forbidden.iter().filter(is_due).filter(|link| self.holds(link, mapping)).count();
        let cost = cost + breaches + of.required.iter().filter(is_due).map(loss).sum::<usize>();
        if cost >= best.0 {
            return Ok(());
        }
        if mapping.len() == of.variables {
            *best = (cost, Some(mapping.clone()));
            return Ok(());
        }
        let free: Vec<_> = (0..self.scene.parts).map(Some).filter(|part| !mapping.contains(part)).collect();
        let is_short = free.len() < of.variables - mapping.len();
        for part in free.into_iter().chain(is_short.then_some(None)) {
            mapping.push(part);
            self.search(of, mapping, cost, best)?;
            mapping.pop();
        }
        Ok(())
    }

    fn facts_like(&self, link: &Link) -> impl Iterator<Item = &Link> {
        self.scene.links.iter().filter(|fact| fact.relation == link.relation)
    }

    fn holds(&self, link: &Link, mapping: &Mapping) -> bool {
        self.facts_like(link)
            .any(|fact| link.slots.iter().zip(&fact.slots).all(|(a, b)| self.agrees(a, b, mapping)))
    }

    fn agrees(&self, wanted: &Slot, found: &Slot, mapping: &Mapping) -> bool {
        match (wanted, found) {
            (Slot::Any, _) => true,
            (Slot::Part(variable), Slot::Part(part)) => mapping[*variable] == Some(*part),
            (Slot::Kind(group), Slot::Value(value)) => self.taxonomy.above(value).contains(group),
            _ => wanted == found,
        }
    }

    pub fn fit(&self, link: &Link, mapping: &Mapping) -> Fit {
        if self.holds(link, mapping) {
            return Fit::Holds;
        }
        let widen = |(wanted, found): (&Slot, &Slot)| match (wanted, found) {
            _ if self.agrees(wanted, found, mapping) => Some(wanted.clone()),
            (Slot::Value(a) | Slot::Kind(a), Slot::Value(b)) => {
                self.taxonomy.lowest_above(a, b).cloned().map(Slot::Kind)
            }
            _ => None,
        };
        let slots =
            self.facts_like(link).find_map(|fact| link.slots.iter().zip(&fact.slots).map(widen).collect());
        slots.map_or(Fit::Fails, |slots| Fit::Climbs(Link { relation: link.relation.clone(), slots }))
    }
}
