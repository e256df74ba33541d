//! What happens to a random program: questions, and changes between them.

use crate::body::Body;
use crate::case::{Fact, Step, atom};
use crate::program::{Program, Shape};
use crate::world::{Relation, Size};

impl Program {
    /// Asks for each derived relation, bound and free. Bound questions come first, while nothing is cached.
    pub fn ask_everything(&mut self) {
        let mut derived = self.relations[self.strata[0].members.end..].to_vec();
        self.world.rng.shuffle(&mut derived);
        for relation in &derived {
            self.ask_for(relation, 50);
        }
        self.ask_anything();
        for relation in &derived {
            self.ask_for(relation, 0);
        }
        self.ask_anything();
    }

    pub fn change(&mut self, rounds: usize) {
        let mut open = 0;
        for _ in 0..rounds {
            match self.world.rng.u8(..10) {
                0 | 1 => {
                    open += 1;
                    self.steps.push(Step::Begin);
                }
                2..6 if open > 0 => {
                    open -= 1;
                    self.steps.push(self.world.pick(&[Step::Rollback, Step::Rollback, Step::Commit]));
                    self.ask_some();
                }
                _ => {}
            }
            for _ in 0..self.world.pick(&[1, 1, 1, 2, 4]) {
                let step = if self.world.chance(85) { self.fact_change() } else { self.rule_change() };
                self.steps.push(step);
            }
            self.ask_some();
        }
        self.ask_everything();
    }

    fn fact_change(&mut self) -> Step {
        let count = match self.world.size {
            Size::Tiny => self.world.pick(&[1, 1, 1, 2, 5]),
            Size::Large => self.world.pick(&[1, 1, 3, 30, 400]),
        };
        if self.world.chance(45) {
            let stratum =
                if self.world.chance(85) { self.strata[0].clone() } else { self.world.pick(&self.strata) };
            let relation = &self.relations[self.world.rng.usize(stratum.members)];
            return Step::State((0..count).map(|_| self.world.fact(relation)).collect());
        }
        // Some of these are gone already, so stating them again brings back what was once derived.
        let known: Vec<&Fact> = self
            .steps
            .iter()
            .flat_map(|step| if let Step::State(facts) = step { &facts[..] } else { &[] })
            .collect();
        let mut facts: Vec<Fact> = self.world.rng.choose_multiple(known.into_iter().cloned(), count);
        match (self.world.rng.u8(..10), facts.first_mut()) {
            (0, _) => return Step::State(facts),
            (1 | 2, Some(fact)) => {
                fact.values.iter_mut().filter(|_| self.world.chance(60)).for_each(|it| *it = "_".into())
            }
            _ => {}
        }
        Step::Retract(facts)
    }

    fn rule_change(&mut self) -> Step {
        let number = self.world.rng.usize(..self.rules.len());
        let (stratum, member) = self.rules[number].clone();
        let is_base = self.world.chance(40);
        match self.world.rng.u8(..3) {
            0 => Step::RetractRule(format!("r{number}")),
            1 if stratum.shape != Shape::Summary => Step::Define(self.new_rule(&stratum, member, is_base)),
            _ => Step::Define(self.rule(number, is_base)),
        }
    }

    /// Leaves some relations unasked, so that they fall several changes behind.
    fn ask_some(&mut self) {
        for _ in 0..self.world.rng.usize(1..=3) {
            let relation = self.world.pick(&self.relations[self.strata[0].members.end..]);
            match self.world.rng.u8(..10) {
                0 => self.ask_anything(),
                1..4 => self.ask_for(&relation, 50),
                _ => self.ask_for(&relation, 0),
            }
        }
    }

    /// Each column is bound with a chance of `percent`.
    fn ask_for(&mut self, relation: &Relation, percent: u32) {
        let argument = |(at, &sort)| match self.world.chance(percent) {
            true => self.world.constant(sort),
            false => format!("X{at}"),
        };
        let arguments: Vec<_> = relation.columns.iter().enumerate().map(argument).collect();
        self.steps.push(Step::Ask(vec![atom(&relation.name, &arguments)]));
    }

    fn ask_anything(&mut self) {
        let mut body = Body::new(&mut self.world, &self.relations);
        body.add_atoms(2);
        body.add_conditions(3);
        self.steps.push(Step::Ask(body.finish()));
    }
}
