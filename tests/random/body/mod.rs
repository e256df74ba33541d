//! Random bodies in which everything is bound.

mod condition;

use crate::case::atom;
use crate::world::{Relation, Size, Sort, World};

#[derive(Clone)]
struct Variable {
    name: String,
    sort: Sort,
    /// Whether it has finitely many values even if a recursion feeds them back.
    is_finite: bool,
}

pub struct Body<'a> {
    pub world: &'a mut World,
    /// The relations that may be read anywhere, as they are in lower strata.
    lower: &'a [Relation],
    variables: Vec<Variable>,
    pub parts: Vec<String>,
    /// How many `not`s and aggregates are around it. Siblings use the same names for their own variables.
    depth: u8,
    next_name: usize,
}

impl<'a> Body<'a> {
    pub fn new(world: &'a mut World, lower: &'a [Relation]) -> Self {
        Body { world, lower, variables: Vec::new(), parts: Vec::new(), depth: 0, next_name: 0 }
    }

    /// The parts, in random order.
    pub fn finish(mut self) -> Vec<String> {
        self.world.rng.shuffle(&mut self.parts);
        self.parts
    }

    /// Adds up to `most` atoms, and at least one.
    pub fn add_atoms(&mut self, most: usize) {
        let most = if self.world.size == Size::Large { most.min(2) } else { most };
        for _ in 0..self.world.rng.usize(1..=most) {
            // Later relations are preferred, as they are the derived ones.
            let at = self.world.rng.usize(..self.lower.len()).max(self.world.rng.usize(..self.lower.len()));
            self.add_atom(&self.lower[at]);
        }
    }

    pub fn add_atom(&mut self, relation: &Relation) {
        let arguments = self.arguments(&relation.columns);
        self.parts.push(atom(&relation.name, &arguments));
    }

    pub fn arguments(&mut self, columns: &[Sort]) -> Vec<String> {
        let before = self.variables.clone();
        let must_join = self.world.size == Size::Large || self.world.chance(80);
        let joined = self.world.rng.usize(..columns.len().max(1));
        let mut arguments = Vec::new();
        for (at, &sort) in columns.iter().enumerate() {
            let known = choose(self.world, &before, |variable| variable.sort == sort);
            arguments.push(match (self.world.rng.u8(..100), known) {
                (_, Some(known)) if must_join && at == joined => known,
                (0..12, Some(known)) => known,
                (12..14, Some(known)) if sort == Sort::Whole => format!("{known} + 1"),
                (14..17, _) => self.term(sort),
                (17..21, _) => self.world.constant(sort),
                (21..29, _) => "_".into(),
                (29..31, _) => format!("{{{}, {}}}", self.world.constant(sort), self.world.constant(sort)),
                (31..33, _) => {
                    format!("{} {}", self.world.pick(&["!=", ">=", "<="]), self.world.constant(sort))
                }
                (33..60, _) if sort == Sort::List => self.list_pattern(),
                _ => self.bind(sort, true),
            });
        }
        arguments
    }

    /// The arguments of a head. They have finitely many values, so that every recursion ends.
    pub fn head(&mut self, columns: &[Sort]) -> Vec<String> {
        let mut arguments: Vec<String> = Vec::new();
        for &sort in columns {
            let fits = |it: &Variable| it.is_finite && (it.sort == sort || sort == Sort::Mixed);
            let unused = choose(self.world, &self.variables, |it| fits(it) && !arguments.contains(&it.name));
            let any = choose(self.world, &self.variables, fits);
            arguments.push(match (self.world.rng.u8(..100), unused.or(any.clone()), any) {
                (0..5, ..) if sort == Sort::Whole => format!("{} mod 7", self.arithmetic()),
                (5..10, _, Some(any)) => any,
                (14.., Some(unused), _) => unused,
                _ => self.world.constant(sort),
            });
        }
        arguments
    }

    /// A variable that is bound already if there is one, and otherwise a constant.
    pub fn term(&mut self, sort: Sort) -> String {
        choose(self.world, &self.variables, |variable| variable.sort == sort)
            .unwrap_or_else(|| self.world.constant(sort))
    }

    /// An aggregator with its argument, and the sort of the result.
    pub fn aggregator(&mut self) -> (String, Sort) {
        let sort = self.some_sort();
        let (name, argument, result) = match self.world.rng.u8(..8) {
            0 => ("count", sort, Sort::Whole),
            1 => ("count_distinct", sort, Sort::Whole),
            2 => ("sum", Sort::Whole, Sort::Whole),
            3 if self.world.chance(25) => ("sum", Sort::Mixed, Sort::Mixed),
            3 => ("avg", Sort::Whole, Sort::Mixed),
            4 | 5 => ("min", sort, sort),
            6 => ("max", sort, sort),
            _ => ("list", Sort::Whole, Sort::List),
        };
        (format!("{name}({})", self.term(argument)), result)
    }

    fn bind(&mut self, sort: Sort, is_finite: bool) -> String {
        let name = format!("{}{}", ["V", "L", "M"][usize::from(self.depth)], self.next_name);
        self.next_name += 1;
        self.variables.push(Variable { name: name.clone(), sort, is_finite });
        name
    }

    /// A new variable to bind or, now and then, something to test against.
    fn target(&mut self, sort: Sort, is_finite: bool) -> String {
        if self.world.chance(15) { self.term(sort) } else { self.bind(sort, is_finite) }
    }

    fn some_sort(&mut self) -> Sort {
        if self.variables.is_empty() { Sort::Whole } else { self.world.pick(&self.variables).sort }
    }

    fn list_pattern(&mut self) -> String {
        let first = self.target(Sort::Whole, true);
        match self.world.rng.u8(..4) {
            0 => format!("[{first}]"),
            1 => format!("[{first}, _]"),
            _ => format!("[{first} | {}]", self.bind(Sort::List, true)),
        }
    }
}

fn choose(world: &mut World, variables: &[Variable], fits: impl Fn(&Variable) -> bool) -> Option<String> {
    let fitting: Vec<_> = variables.iter().filter(|variable| fits(variable)).collect();
    world.rng.choice(fitting).map(|variable| variable.name.clone())
}
