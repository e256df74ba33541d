//! Winston's learning from near misses. The first example is the description; further examples loosen it, and each
//! counter-example that it still fits adds something that must not hold.

mod read;
mod scene;

pub use read::scenes;
pub use scene::Scene;

use super::variable;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::learn::{KINDS, Taxonomy, kind_rules};
use crate::value::{Brief, Word};
use scene::{Description, Fit, Link, Mapping, Matcher, Slot};

pub struct Learner<'a> {
    examples: &'a [Scene],
    taxonomy: &'a Taxonomy,
    job: &'a Job<'a>,
    description: Description,
    /// What each scene has taught.
    pub history: Vec<String>,
}

impl<'a> Learner<'a> {
    /// All examples come first, so that no later one can undo what a near miss has taught.
    pub fn learn(
        examples: &'a [Scene],
        misses: &[Scene],
        taxonomy: &'a Taxonomy,
        job: &'a Job<'a>,
    ) -> Result<Self> {
        let first = &examples[0];
        let description =
            Description { variables: first.parts, required: first.links.clone(), forbidden: Vec::new() };
        let mut learner = Learner { examples, taxonomy, job, description, history: Vec::new() };
        learner.note(first, "the first example", vec![format!("has {}", list(&first.links))]);
        examples[1..].iter().try_for_each(|example| learner.generalise(example))?;
        misses.iter().try_for_each(|miss| learner.specialise(miss))?;
        Ok(learner)
    }

    fn matcher<'s>(&self, scene: &'s Scene) -> Matcher<'s>
    where
        'a: 's,
    {
        Matcher { scene, taxonomy: self.taxonomy, job: self.job }
    }

    fn note(&mut self, scene: &Scene, role: &str, lessons: Vec<String>) {
        if !lessons.is_empty() {
            self.history.push(format!("{}, {role}: {}", Brief(&scene.name), lessons.join("; ")));
        }
    }

    fn generalise(&mut self, example: &Scene) -> Result<()> {
        let matcher = self.matcher(example);
        let mapping = matcher.nearest(&self.description)?;
        let (mut kept, mut lessons) = (Vec::new(), Vec::new());
        for link in std::mem::take(&mut self.description.required) {
            match matcher.fit(&link, &mapping) {
                Fit::Holds => kept.push(link),
                Fit::Climbs(wider) => {
                    lessons.push(format!("{} widens to {}", list([&link]), list([&wider])));
                    kept.push(wider);
                }
                Fit::Fails => lessons.push(format!("need not have {}", list([&link]))),
            }
        }
        // The variables that found no part have lost all their links, and the rest move up.
        for slot in kept.iter_mut().flat_map(|link| &mut link.slots) {
            if let Slot::Part(variable) = slot {
                *variable = mapping[..*variable].iter().flatten().count();
            }
        }
        self.description.variables = mapping.iter().flatten().count();
        self.description.required = kept;
        self.note(example, "an example", lessons);
        Ok(())
    }

    fn specialise(&mut self, miss: &Scene) -> Result<()> {
        let (matcher, mut lessons) = (self.matcher(miss), Vec::new());
        while let Some(mapping) = matcher.exact(&self.description)? {
            let link = self.difference(miss, &mapping)?;
            lessons.push(format!("must not have {}", list([&link])));
            self.description.forbidden.push(link);
        }
        if lessons.is_empty() {
            let mapping = matcher.nearest(&self.description)?;
            let lacks = self
                .description
                .required
                .iter()
                .filter(|link| !matches!(matcher.fit(link, &mapping), Fit::Holds));
            lessons.extend(lacks.map(|link| format!("must have {}", list([link]))));
        }
        self.note(miss, "a near miss", lessons);
        Ok(())
    }

    /// A fact of a near miss that all examples can do without, if possible one among the matched parts.
    fn difference(&self, miss: &Scene, mapping: &Mapping) -> Result<Link> {
        let as_described = |slot: &Slot| match slot {
            Slot::Part(part) => {
                mapping.iter().position(|it| *it == Some(*part)).map_or(Slot::Any, Slot::Part)
            }
            other => other.clone(),
        };
        let described = |fact: &Link| Link {
            relation: fact.relation.clone(),
            slots: fact.slots.iter().map(as_described).collect(),
        };
        let mut links: Vec<Link> = miss.links.iter().map(described).collect();
        links.retain(|link| link.parts().next().is_some() || link.slots.contains(&Slot::Whole));
        links.sort_by_key(|link| (link.slots.contains(&Slot::Any), std::cmp::Reverse(link.parts().count())));
        'links: for link in links {
            let mut stricter = self.description.clone();
            stricter.forbidden.push(link.clone());
            for example in self.examples {
                if self.matcher(example).exact(&stricter)?.is_none() {
                    continue 'links;
                }
            }
            return Ok(link);
        }
        let message = format!("no single fact tells the near miss {} from the examples", Brief(&miss.name));
        Err(Error::new(Code::CannotLearn, message)
            .with_help("state the fact in which it differs, or leave out `using` to learn several rules"))
    }

    pub fn statements(&self, model: &str, taxonomy: Option<&str>) -> Vec<String> {
        let Description { variables, required, forbidden } = &self.description;
        let (kinds, mut tests) = (Word(&format!("{model}{KINDS}")).to_string(), Vec::new());
        let mut kind = |group: &dyn std::fmt::Display| {
            let cell = format!("Kind{}", tests.len() + 1);
            tests.push(format!("{kinds}({cell}, {group})"));
            cell
        };
        let mut body: Vec<String> = required.iter().map(|link| text(link, &mut kind)).collect();
        let climbs = !tests.is_empty();
        body.extend(tests);
        body.extend(
            (0..*variables).flat_map(|a| {
                (a + 1..*variables).map(move |b| format!("{} != {}", variable(a), variable(b)))
            }),
        );
        body.extend(forbidden.iter().map(|link| format!("not {}", list([link]))));
        let rule = format!("{}(X) :- {}.", Word(model), body.join(", "));
        [rule]
            .into_iter()
            .chain(taxonomy.filter(|_| climbs).into_iter().flat_map(|it| kind_rules(&kinds, it)))
            .collect()
    }
}

fn text(link: &Link, kind: &mut dyn FnMut(&dyn std::fmt::Display) -> String) -> String {
    let slot = |slot: &Slot| match slot {
        Slot::Whole => "X".into(),
        Slot::Part(number) => variable(*number),
        Slot::Value(value) => value.to_string(),
        Slot::Kind(group) => kind(group),
        Slot::Any => "_".into(),
    };
    crate::program::plain::Predicate::named(&link.relation)
        .atom_text(&link.slots.iter().map(slot).collect::<Vec<_>>())
}

/// A group stands in the place of its values.
fn list<'l>(links: impl IntoIterator<Item = &'l Link>) -> String {
    links.into_iter().map(|link| text(link, &mut |group| group.to_string())).collect::<Vec<_>>().join(", ")
}
