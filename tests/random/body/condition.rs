//! The parts of a body that are not atoms.

use super::Body;
use crate::world::Sort;

impl Body<'_> {
    /// Adds up to `most` parts that are not atoms.
    pub fn add_conditions(&mut self, most: usize) {
        for _ in 0..self.world.rng.usize(..=most) {
            let can_nest = self.depth < 2;
            let part = match self.world.rng.u8(..100) {
                0..20 if can_nest => self.absence(),
                20..34 if can_nest => self.aggregate(),
                34..44 if can_nest => self.alternatives(),
                44..66 => self.computation(),
                66..76 => self.membership(),
                _ => self.comparison(),
            };
            self.parts.push(part);
        }
    }

    /// Builds a body that sees this one's variables, and keeps its own.
    fn nested<T>(&mut self, build: impl FnOnce(&mut Body) -> T) -> (String, T) {
        let mut inner = Body {
            variables: self.variables.clone(),
            depth: self.depth + 1,
            ..Body::new(self.world, self.lower)
        };
        inner.add_atoms(1);
        if inner.world.chance(30) {
            inner.add_atoms(1);
        }
        if inner.world.chance(40) {
            inner.add_conditions(2);
        }
        let built = build(&mut inner);
        (inner.finish().join(", "), built)
    }

    fn absence(&mut self) -> String {
        format!("not ({})", self.nested(|_| ()).0)
    }

    fn aggregate(&mut self) -> String {
        let (body, (aggregator, sort)) = self.nested(|inner| match inner.world.chance(25) {
            true => ("count".into(), Sort::Whole),
            false => inner.aggregator(),
        });
        format!("{} = {aggregator} {{ {body} }}", self.target(sort, false))
    }

    /// Branches that have variables of their own, and may all bind one more.
    fn alternatives(&mut self) -> String {
        let (sort, before) = (self.some_sort(), self.variables.clone());
        let shared = self.world.chance(50).then(|| self.bind(sort, false));
        let after = self.variables.clone();
        let mut branches = Vec::new();
        for _ in 0..self.world.rng.usize(2..=3) {
            self.variables.clone_from(&before);
            let outer = std::mem::take(&mut self.parts);
            let part = match self.world.rng.u8(..4) {
                0 => self.comparison(),
                1 => self.absence(),
                _ => {
                    self.add_atoms(1);
                    self.parts.remove(0)
                }
            };
            let binding = shared.as_ref().map(|shared| format!(", {shared} = {}", self.term(sort)));
            branches.push(part + &binding.unwrap_or_default());
            self.parts = outer;
        }
        self.variables = after;
        format!("({})", branches.join(" or "))
    }

    fn comparison(&mut self) -> String {
        let sort = self.some_sort();
        let other_sort = if self.world.chance(5) { self.some_sort() } else { sort };
        let left =
            if sort == Sort::Whole && self.world.chance(25) { self.arithmetic() } else { self.term(sort) };
        let mut right = self.term(other_sort);
        if right == left {
            right = self.world.constant(other_sort);
        }
        let operator = self.world.pick(&["=", "!=", "!=", "<", "<=", "<=", ">", ">="]);
        if sort == Sort::Mixed && self.world.chance(70) {
            self.parts.push(format!("type_of({left}) = type_of({right})"));
        }
        format!("{left} {operator} {right}")
    }

    pub(super) fn arithmetic(&mut self) -> String {
        let left = self.term(Sort::Whole);
        let right =
            if self.world.chance(50) { self.term(Sort::Whole) } else { self.world.rng.i8(-1..4).to_string() };
        let operator = self.world.pick(&["+", "+", "-", "*", "div", "mod"]);
        if matches!(operator, "div" | "mod") {
            self.guard(format!("{right} != 0"));
        }
        format!("({left} {operator} {right})")
    }

    /// Most parts that can fault are guarded, or few programs would have answers.
    fn guard(&mut self, test: String) {
        if self.world.chance(75) {
            self.parts.push(test);
        }
    }

    fn computation(&mut self) -> String {
        let [whole, list, mixed] = [Sort::Whole, Sort::List, Sort::Mixed].map(|sort| self.term(sort));
        let (value, sort, is_finite) = match self.world.rng.u8(..12) {
            0 | 1 => (self.arithmetic(), Sort::Whole, false),
            2 | 3 => (format!("{} mod 5", self.arithmetic()), Sort::Whole, true),
            4 => {
                let next = self.bind(Sort::Whole, true);
                self.parts.extend([format!("{next} < 9"), format!("{next} >= 0")]);
                return format!("{next} = {whole} + 1");
            }
            5 => {
                self.guard(format!("{whole} != 0"));
                (format!("6 / {whole}"), Sort::Mixed, false)
            }
            6 => {
                self.guard(format!("is_number({mixed})"));
                (format!("{mixed} + {whole}"), Sort::Mixed, false)
            }
            7 => {
                self.parts.push(format!("length({list}) < 2"));
                (format!("[{whole} mod 3 | {list}]"), Sort::List, self.is_finite(&list))
            }
            8 if self.is_finite(&list) => return format!("{list} = {}", self.list_pattern()),
            9 => (format!("concat(t, {whole} mod 4)"), Sort::Text, true),
            10 => (format!("min({whole}, {})", self.term(Sort::Whole)), Sort::Whole, false),
            _ => {
                let sort = self.some_sort();
                let other = self.term(sort);
                let is_finite = self.is_finite(&other);
                (other, sort, is_finite)
            }
        };
        let target = self.target(sort, is_finite);
        if self.world.chance(70) { format!("{target} = {value}") } else { format!("{value} = {target}") }
    }

    fn membership(&mut self) -> String {
        let sort = self.some_sort();
        let [whole, list, mixed, any] =
            [Sort::Whole, Sort::List, Sort::Mixed, sort].map(|sort| self.term(sort));
        let (collection, sort, is_finite) = match self.world.rng.u8(..10) {
            0..3 => (format!("{{{any}, {}}}", self.world.constant(sort)), sort, self.is_finite(&any)),
            3..5 => ("0..2".into(), Sort::Whole, true),
            5 => (format!("{whole} - 0.5..{whole} + 1"), Sort::Whole, false),
            6 => {
                self.guard(format!("is_list({mixed})"));
                (mixed, Sort::Mixed, false)
            }
            _ => (list.clone(), Sort::Whole, self.is_finite(&list)),
        };
        format!("{} in {collection}", self.target(sort, is_finite))
    }

    fn is_finite(&self, term: &str) -> bool {
        self.variables.iter().all(|variable| variable.name != term || variable.is_finite)
    }
}
