//! The workloads, and the generators of their input. Ids are shuffled, so that their order says nothing.

use fastrand::Rng;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Workload {
    /// Transitive closure, in which nearly every pair is connected
    Closure,
    /// Each fact is derived many times over
    SameGeneration,
    /// Andersen's analysis: non-linear recursion over sparse, uneven sets
    PointsTo,
    /// Three mutually recursive relations, with three-way joins
    Alias,
    /// A large graph and a small answer, so that loading dominates
    Reach,
    /// A cyclic join over a graph with hubs
    Triangles,
    /// Shortest distances: `min` inside recursion
    Routes,
    /// Tens of thousands of small rounds, with a negation
    Liveness,
    /// Who may read what: text, two hierarchies, negation and an aggregate
    Access,
    /// Inherited parts and cousins in a hierarchy of terms
    Taxonomy,
}

impl Workload {
    /// Writes the input files into the current folder.
    pub fn generate(self, seed: u64, scale: f64) -> io::Result<()> {
        let generator = &mut Generator { rng: Rng::with_seed(seed), scale };
        match self {
            Workload::Closure => generator.dense_graph(4_000, 5),
            Workload::SameGeneration => generator.dense_graph(2_500, 3),
            Workload::PointsTo => generator.code(
                200_000,
                200,
                &[("address_of", 0.3, 0.0), ("assign", 0.75, 0.1), ("load", 0.17, 0.0), ("store", 0.12, 0.0)],
            ),
            Workload::Alias => generator.code(60_000, 150, &[("assign", 0.6, 0.02), ("deref", 0.3, 0.0)]),
            Workload::Reach => generator.reach(),
            Workload::Triangles => generator.triangles(),
            Workload::Routes => generator.routes(),
            Workload::Liveness => generator.liveness(),
            Workload::Access => generator.access(),
            Workload::Taxonomy => generator.taxonomy(),
        }
    }
}

struct Generator {
    rng: Rng,
    scale: f64,
}

impl Generator {
    /// A graph whose answer is quadratic in its size, so that the size goes with the root of the scale.
    fn dense_graph(&mut self, nodes: usize, degree: usize) -> io::Result<()> {
        let nodes = (nodes as f64 * self.scale.sqrt()).ceil() as usize;
        let edges = self.edges(nodes, degree * nodes);
        self.write("edge", edges)
    }

    /// Statements between the variables of a module. Each kind has a name, a number for each variable, and
    /// the share that reaches into a package of four modules.
    fn code(&mut self, variables: usize, module: usize, kinds: &[(&str, f64, f64)]) -> io::Result<()> {
        let variables = self.scaled(variables);
        let ids = self.shuffled(variables);
        for &(name, frequency, far) in kinds {
            let statements = self.many((variables as f64 * frequency) as usize, |rng, _| {
                let from = rng.usize(..variables);
                let span = if rng.f64() < far { 4 * module } else { module };
                [ids[from], ids[(from - from % span + rng.usize(..span)).min(variables - 1)]]
            });
            self.write(name, statements)?;
        }
        Ok(())
    }

    fn reach(&mut self) -> io::Result<()> {
        let nodes = self.scaled(2_000_000);
        let edges = self.edges(nodes, 3 * nodes);
        self.write("edge", edges)?;
        self.write("source", (0..5).map(|source| [source]).collect())
    }

    fn triangles(&mut self) -> io::Result<()> {
        let nodes = self.scaled(150_000);
        let ids = self.shuffled(nodes);
        let mut edges = self.many(10 * nodes, |rng, _| {
            let [a, b] = [(); 2].map(|()| ids[skewed(rng, nodes, 3.5)]);
            [a.min(b), a.max(b)]
        });
        edges.retain(|[a, b]| a != b);
        self.write("edge", edges)
    }

    fn routes(&mut self) -> io::Result<()> {
        let nodes = self.scaled(100_000);
        let roads =
            self.many(4 * nodes, |rng, _| [rng.usize(..nodes), rng.usize(..nodes), rng.usize(1..=100)]);
        self.write("road", roads)?;
        self.write("depot", (0..10).map(|depot| [depot]).collect())
    }

    fn liveness(&mut self) -> io::Result<()> {
        let points = self.scaled(300_000);
        let at = self.shuffled(points);
        let mut steps: Vec<_> = at.array_windows().copied().collect();
        for from in (0..points).step_by(20) {
            let to = from.saturating_add_signed(self.rng.isize(-30..=12)).min(points - 1);
            steps.push([at[from], at[to]]);
        }
        let (mut defines, mut uses) = (Vec::new(), Vec::new());
        for variable in 0..points / 3 {
            let span = if variable < 12 { points / 4 } else { self.rng.usize(2..=60) };
            let start = self.rng.usize(..points - span);
            defines.extend((start.saturating_sub(14)..=start).map(|point| [variable, at[point]]));
            uses.push([variable, at[start + span]]);
        }
        self.write("step", steps)?;
        self.write("defines", defines)?;
        self.write("uses", uses)
    }

    fn access(&mut self) -> io::Result<()> {
        let [users, groups, files] = [20_000, 2_000, 100_000].map(|size| self.scaled(size));
        let folders = files / 10;
        let user = |number| format!("user-{number}@example.org");
        let group = |number| format!("team/{number}");
        let item = |number| format!("doc_{number:x}");
        let right = |rng: &mut Rng, _| [group(rng.usize(..groups)), item(rng.usize(folders / 12..folders))];
        let relations = [
            ("member", self.many(2 * users, |rng, at| [user(at / 2), group(rng.usize(..groups))])),
            ("subgroup", self.many(groups - 1, |rng, at| [group(at + 1), group(rng.usize(at / 8..=at / 3))])),
            (
                "parent",
                self.many(files - 1, |rng, at| [item(at + 1), item(rng.usize(..folders.min(at + 1)))]),
            ),
            ("grants", self.many(groups, right)),
            ("denies", self.many(groups / 4, right)),
        ];
        relations.into_iter().try_for_each(|(name, rows)| self.write(name, rows))
    }

    /// A tree in which early terms have the most kinds, and one term in 30 has a second parent.
    fn taxonomy(&mut self) -> io::Result<()> {
        let terms = self.scaled(40_000);
        let ids = self.shuffled(terms);
        let term = |number: usize| format!("n{:08}", ids[number]);
        let hypernyms = self.many(terms + terms / 30, |rng, at| {
            let child = if at + 1 < terms { at + 1 } else { rng.usize(1..terms) };
            [term(child), term(skewed(rng, child, 1.5))]
        });
        let parts =
            self.many(terms / 3, |rng, _| [term(rng.usize(terms / 100..terms)), term(rng.usize(..terms))]);
        self.write("hypernym", hypernyms)?;
        self.write("has_part", parts)
    }

    fn scaled(&self, size: usize) -> usize {
        ((size as f64 * self.scale) as usize).max(100)
    }

    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut ids: Vec<_> = (0..count).collect();
        self.rng.shuffle(&mut ids);
        ids
    }

    fn many<T>(&mut self, count: usize, make: impl Fn(&mut Rng, usize) -> T) -> Vec<T> {
        (0..count).map(|at| make(&mut self.rng, at)).collect()
    }

    fn edges(&mut self, nodes: usize, count: usize) -> Vec<[usize; 2]> {
        self.many(count, |rng, _| [rng.usize(..nodes), rng.usize(..nodes)])
    }

    /// Writes the distinct rows, in random order.
    fn write<T: Ord + Display, const N: usize>(
        &mut self,
        name: &str,
        mut rows: Vec<[T; N]>,
    ) -> io::Result<()> {
        rows.sort_unstable();
        rows.dedup();
        self.rng.shuffle(&mut rows);
        let mut file = BufWriter::new(std::fs::File::create(format!("{name}.tsv"))?);
        for (at, cell) in rows.as_flattened().iter().enumerate() {
            write!(file, "{cell}{}", if at % N == N - 1 { '\n' } else { '\t' })?;
        }
        file.flush()
    }
}

/// A number below `limit`. The higher the power, the likelier the low ones.
fn skewed(rng: &mut Rng, limit: usize, power: f64) -> usize {
    (limit as f64 * libm::pow(rng.f64(), power)) as usize
}
