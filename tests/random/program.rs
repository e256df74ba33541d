//! Random stratified programs whose recursions all end.

use crate::body::Body;
use crate::case::{Rule, Step, atom};
use crate::world::{Relation, Size, Sort, World};

/// How the relations of a stratum are defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Stated,
    Plain,
    Recursive,
    /// By one rule, with an aggregate in its head.
    Summary,
    /// By rules with this aggregate in this column of their heads, which may be recursive.
    Best(&'static str, usize),
    Fallback,
}

#[derive(Clone)]
pub struct Stratum {
    pub shape: Shape,
    /// Positions in [`Program::relations`]. All earlier ones are in lower strata.
    pub members: std::ops::Range<usize>,
}

pub struct Program {
    pub world: World,
    pub relations: Vec<Relation>,
    pub strata: Vec<Stratum>,
    /// The stratum and relation of each rule so far. A rule's label is its position here.
    pub rules: Vec<(Stratum, usize)>,
    pub steps: Vec<Step>,
    main_sort: Sort,
}

impl Program {
    pub fn new(seed: u64, size: Size) -> Program {
        let mut world = World::new(seed, size);
        let main_sort = world.pick(&[Sort::Whole, Sort::Whole, Sort::Text]);
        let mut program =
            Program { world, relations: vec![], strata: vec![], rules: vec![], steps: vec![], main_sort };
        program.add_stated();
        for _ in 0..program.world.rng.usize(1..=if size == Size::Tiny { 4 } else { 3 }) {
            program.add_stratum();
        }
        program
    }

    fn add_stated(&mut self) {
        let main = self.main_sort;
        let mut schemas = vec![vec![main, main], vec![main, main, Sort::Whole]];
        schemas.extend((0..self.world.rng.usize(1..4)).map(|_| self.columns()));
        for columns in schemas {
            let relation = self.declare("e", columns);
            self.steps.push(Step::State(self.world.first_facts(&relation)));
        }
        self.strata.push(Stratum { shape: Shape::Stated, members: 0..self.relations.len() });
    }

    fn add_stratum(&mut self) {
        let mut columns = self.columns();
        let shape = match self.world.rng.u8(..100) {
            0..22 => Shape::Plain,
            22..62 => Shape::Recursive,
            62..72 => Shape::Summary,
            72..88 => {
                Shape::Best(self.world.pick(&["min", "max"]), self.world.rng.usize(..=columns.len().min(2)))
            }
            _ => Shape::Fallback,
        };
        match shape {
            Shape::Best(_, column) => {
                columns.truncate(2);
                columns.insert(column, Sort::Whole);
            }
            Shape::Summary | Shape::Fallback => {
                columns.truncate(self.world.rng.usize(..3).max(self.world.rng.usize(..2)));
                columns.push(if shape == Shape::Summary { Sort::Mixed } else { self.sort() });
            }
            _ => {}
        }
        let first = self.relations.len();
        self.declare("p", columns.clone());
        while matches!(shape, Shape::Recursive | Shape::Best(..)) && self.world.chance(25) {
            let columns = if shape == Shape::Recursive { self.columns() } else { columns.clone() };
            self.declare("p", columns);
        }
        let stratum = Stratum { shape, members: first..self.relations.len() };
        for member in stratum.members.clone() {
            let count = match shape {
                Shape::Summary => 1,
                Shape::Plain => self.world.rng.usize(1..=2),
                _ => self.world.rng.usize(2..=3),
            };
            for nth in 0..count {
                let rule = self.new_rule(&stratum, member, nth == 0);
                self.steps.push(Step::Define(rule));
            }
            if shape != Shape::Summary && self.world.chance(25) {
                self.steps
                    .push(Step::State((0..3).map(|_| self.world.fact(&self.relations[member])).collect()));
            }
        }
        self.strata.push(stratum);
    }

    fn sort(&mut self) -> Sort {
        match self.world.rng.u8(..100) {
            _ if self.world.size == Size::Large => self.main_sort,
            0..66 => self.main_sort,
            66..78 => Sort::Whole,
            78..82 => Sort::Text,
            82..90 => Sort::List,
            _ => Sort::Mixed,
        }
    }

    fn columns(&mut self) -> Vec<Sort> {
        let arity = match self.world.size {
            Size::Tiny => self.world.pick(&[0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4]),
            Size::Large => self.world.pick(&[1, 1, 2, 2, 2, 2, 2, 3]),
        };
        (0..arity).map(|_| self.sort()).collect()
    }

    fn declare(&mut self, prefix: &str, columns: Vec<Sort>) -> Relation {
        let relation = Relation { name: format!("{prefix}{}", self.relations.len()), columns };
        let column = |(at, sort): (usize, &Sort)| match sort {
            // A rule may give it a null or a fraction all the same.
            Sort::Whole if self.world.chance(5) => format!("c{at}: int"),
            Sort::Mixed if prefix == "p" && self.world.chance(5) => format!("c{at}: number?"),
            _ => format!("c{at}"),
        };
        let columns: Vec<_> = relation.columns.iter().enumerate().map(column).collect();
        self.steps.push(Step::Declare(atom(&relation.name, &columns)));
        self.relations.push(relation.clone());
        relation
    }

    pub fn new_rule(&mut self, stratum: &Stratum, member: usize, is_base: bool) -> Rule {
        self.rules.push((stratum.clone(), member));
        self.rule(self.rules.len() - 1, is_base)
    }

    /// A random rule for the label with this number. A base rule is neither recursive nor a fallback.
    pub fn rule(&mut self, number: usize, is_base: bool) -> Rule {
        let (Stratum { shape, members }, member) = self.rules[number].clone();
        let Relation { name, columns } = &self.relations[member];
        let (lower, peers) = (&self.relations[..members.start], &self.relations[members]);
        let mut body = Body::new(&mut self.world, lower);
        let arguments = match shape {
            Shape::Recursive if !is_base && columns.len() >= 2 && body.world.chance(35) => {
                closure_step(&mut body, &self.relations[member], &lower[0])
            }
            Shape::Recursive if !is_base => {
                for _ in 0..body.world.pick(&[1, 1, 1, 1, 1, 2, 2, 3]) {
                    let peer = body.world.pick(peers);
                    body.add_atom(&peer);
                }
                if body.world.chance(75) {
                    body.add_atoms(1);
                }
                body.add_conditions(1);
                body.head(columns)
            }
            Shape::Best(best, column) => best_head(&mut body, peers, (best, column), is_base),
            _ => {
                body.add_atoms(if is_base { 2 } else { 3 });
                body.add_conditions(if is_base && shape != Shape::Plain { 1 } else { 2 });
                let mut arguments = body.head(columns);
                if shape == Shape::Summary {
                    arguments[columns.len() - 1] = body.aggregator().0;
                }
                arguments
            }
        };
        let marker = if shape == Shape::Fallback && !is_base { "else " } else { "" };
        Rule {
            label: format!("r{number}"),
            head: format!("{marker}{}", atom(name, &arguments)),
            body: body.finish(),
        }
    }
}

/// The recursions that people write most, and that an engine is likeliest to treat specially: one column
/// steps along an edge or along the relation itself, and the others are carried.
fn closure_step(body: &mut Body, relation: &Relation, edge: &Relation) -> Vec<String> {
    let head: Vec<_> = (0..relation.columns.len()).map(|at| format!("K{at}")).collect();
    let with_link = |column: usize| {
        let mut arguments = head.clone();
        arguments[column] = "Link".into();
        atom(&relation.name, &arguments)
    };
    let column = body.world.rng.usize(..head.len());
    let step = match body.world.rng.u8(..5) {
        0 => with_link((column + 1) % head.len()),
        1 | 2 => format!("{}(Link, K{column})", edge.name),
        _ => format!("{}(K{column}, Link)", edge.name),
    };
    body.parts.extend([with_link(column), step]);
    match body.world.rng.u8(..10) {
        0 => body.parts.push("K0 != K1".into()),
        1 => body.parts.push(format!("not {}(K0, K1)", edge.name)),
        _ => {}
    }
    head
}

/// A head with `min` or `max`, whose value can only get better as those that it reads do, and not for ever.
fn best_head(
    body: &mut Body,
    peers: &[Relation],
    (best, column): (&str, usize),
    is_base: bool,
) -> Vec<String> {
    let mut keys = peers[0].columns.clone();
    keys.remove(column);
    let reads = if is_base { 0 } else { body.world.pick(&[0, 1, 1, 1, 1, 1, 2]) };
    for nth in 0..reads {
        let mut arguments = body.arguments(&keys);
        arguments.insert(column, format!("Best{nth}"));
        let peer = body.world.pick(peers);
        body.parts.push(atom(&peer.name, &arguments));
    }
    body.add_atoms(1);
    body.add_conditions(1);
    let (worse, worst, is_good) = if best == "min" { ("+", "max", "< 9") } else { ("-", "min", "> -2") };
    let whole = body.term(Sort::Whole);
    let value = match (reads, body.world.rng.u8(..4)) {
        (0, _) => whole,
        (1, 0) => "Best0".into(),
        (1, 1) => format!("{worst}(Best0, {whole})"),
        (1, 2) => format!("Best0 {worse} 1"),
        (1, _) => format!("Best0 {worse} abs({whole})"),
        _ => format!("{worst}(Best0, Best1) {worse} 1"),
    };
    if reads > 0 && body.world.chance(15) {
        body.parts.push(format!("Best0 {is_good}"));
    }
    let mut arguments = body.head(&keys);
    arguments.insert(column, format!("{best}({value})"));
    arguments
}
