//! Puts the parts of a body in order, greedily, by estimates of how many rows each leaves.

use crate::engine::scope::{SEED, Scope};
use crate::program::plain::{Atom, Collection, Expr, Part, Term, Var, VarSet};
use crate::value::Value;
use hashbrown::HashMap;

/// Each atom is tried as the first only in a body with at most this many.
const MOST_STARTS: usize = 6;
/// Guesses, where nothing better is known.
const ITEMS_IN_A_COLLECTION: f64 = 30.0;
const SHARE_PASSING_A_TEST: f64 = 0.5;
/// What it costs to put a row in an index, where reading one costs 1.
const COST_OF_INDEXING: f64 = 8.0;

/// A part, at its place in the order.
#[derive(Clone, Copy)]
pub struct Placed {
    pub part: usize,
    /// Whether it can give several rows for one.
    pub expands: bool,
    /// How many rows are expected after it.
    pub rows: f64,
    /// How many of those are expected to differ in the variables that are still needed.
    pub distinct: f64,
    /// The share of the rows before it for which it is expected to have any match.
    pub matching: f64,
}

/// How the first part is chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// The atom of [`SEED`], whatever indexes that calls for.
    Seed,
    /// By cost, with that of a new index spread over this many runs.
    Cheapest { runs: u32 },
}

impl Start {
    pub const ONCE: Start = Start::Cheapest { runs: 1 };
}

/// `given` are bound beforehand, and `wanted` are needed afterwards. `output` is given if the rows are stored.
pub fn best(
    parts: &[Part],
    given: &VarSet,
    wanted: &VarSet,
    output: &[Term],
    start: Start,
    scope: &dyn Scope,
) -> Vec<Placed> {
    let runs = if let Start::Cheapest { runs } = start { runs } else { u32::MAX };
    let body = Body {
        parts,
        vars: parts.iter().map(Part::vars).collect(),
        wanted,
        needed: needed(parts, wanted),
        ends: if let [first, .., last] = output { first.var().zip(last.var()) } else { None },
        scope,
        runs,
    };
    let atoms: Vec<usize> = (0..parts.len()).filter(|&at| matches!(parts[at], Part::Atom(_))).collect();
    let seed = parts.iter().position(|part| matches!(part, Part::Atom(atom) if atom.predicate == SEED));
    let mut starts = vec![seed];
    if (seed.is_none() || start != Start::Seed) && (2..=MOST_STARTS).contains(&atoms.len()) {
        starts.extend(atoms.into_iter().map(Some).filter(|&start| start != seed));
    }
    let orders = starts.into_iter().map(|start| body.greedy(given, start));
    orders.min_by(|a, b| a.cost.total_cmp(&b.cost)).map(|search| search.placed).unwrap_or_default()
}

/// The variables that are wanted, or that tie two places of a body together.
pub fn needed(parts: &[Part], wanted: &VarSet) -> VarSet {
    let (mut seen, mut needed) = (VarSet::default(), wanted.clone());
    for part in parts {
        match part {
            Part::Atom(atom) => atom
                .vars()
                .for_each(|var| if seen.contains(var) { needed.insert(var) } else { seen.insert(var) }),
            _ => needed.extend(part.vars()),
        }
    }
    needed
}

struct Body<'a> {
    parts: &'a [Part],
    vars: Vec<VarSet>,
    wanted: &'a VarSet,
    needed: VarSet,
    /// The first and the last variable of the output.
    ends: Option<(Var, Var)>,
    scope: &'a dyn Scope,
    runs: u32,
}

struct Search {
    placed: Vec<Placed>,
    bound: VarSet,
    /// About how many values each bound variable takes.
    values: HashMap<Var, f64>,
    /// In how many of the waiting parts each variable stands.
    uses: HashMap<Var, usize>,
    rows: f64,
    /// How many of the rows can be moved as one set.
    set_size: f64,
    cost: f64,
}

impl Body<'_> {
    fn greedy(&self, given: &VarSet, mut start: Option<usize>) -> Search {
        let mut uses = HashMap::new();
        self.vars.iter().flat_map(VarSet::iter).for_each(|var| *uses.entry(var).or_default() += 1);
        let mut search = Search {
            placed: Vec::new(),
            bound: given.clone(),
            values: HashMap::new(),
            uses,
            rows: 1.0,
            set_size: 1.0,
            cost: 0.0,
        };
        let mut waiting: Vec<usize> = (0..self.parts.len()).collect();
        loop {
            // What cannot add rows runs as soon as it can, and what cannot fault before the rest.
            let ready = |at: &usize| self.parts[*at].binds(&search.bound);
            let priority = |&at: &usize| match &self.parts[at] {
                Part::Aggregate(_) => (3, 1.0),
                _ if self.expands(at, &search.bound) && start == Some(at) => (2, 0.0),
                _ if self.expands(at, &search.bound) => (3, self.fan_out(at, &search)),
                Part::Atom(_) => (0, 0.0),
                Part::Compare(comparison, Expr::Term(_), Expr::Term(_)) => {
                    (0, f64::from(comparison.is_ordering()))
                }
                Part::Not { body, .. } if body.len() == 1 => (0, 0.5),
                _ => (1, 0.0),
            };
            let ranked = waiting.iter().copied().filter(ready).map(|at| (priority(&at), at));
            let Some((_, next)) = ranked.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            else {
                return search;
            };
            start = start.filter(|&start| start != next);
            waiting.retain(|&at| at != next);
            self.place(next, &mut search);
        }
    }

    fn expands(&self, at: usize, bound: &VarSet) -> bool {
        matches!(self.parts[at], Part::Atom(_) | Part::Member(..))
            && self.vars[at].iter().any(|var| self.needed.contains(var) && !bound.contains(var))
    }

    fn place(&self, at: usize, search: &mut Search) {
        let (expands, fan_out) = (self.expands(at, &search.bound), self.fan_out(at, search));
        let mut matching: f64 = 1.0;
        search.cost += search.rows * (1.0 + fan_out);
        if let Part::Atom(atom) = &self.parts[at] {
            search.cost +=
                self.cost_of_index(atom, &search.bound) + self.cost_of_sorting(atom, fan_out, search);
            for (column, var) in
                atom.terms.iter().enumerate().filter_map(|(column, term)| Some((column, term.var()?)))
            {
                let values = self.values_in(atom, column);
                matching = matching.min(search.values.get(&var).map_or(1.0, |known| values / known));
                search.values.entry(var).and_modify(|known| *known = known.min(values)).or_insert(values);
            }
        }
        let rows = (search.rows * fan_out).min(1e30);
        for var in self.vars[at].iter() {
            search.bound.insert(var);
            search.uses.entry(var).and_modify(|uses| *uses -= 1);
        }
        let is_live =
            |var: &Var| self.wanted.contains(*var) || search.uses.get(var).is_some_and(|&uses| uses > 0);
        let values = |var| search.values.get(&var).copied().unwrap_or(rows.max(1.0));
        let distinct = match search.bound.iter().all(|var| is_live(&var)) {
            true => rows,
            false => rows.min(search.bound.iter().filter(is_live).map(values).product()),
        };
        search.placed.push(Placed { part: at, expands, rows, distinct, matching });
        search.rows = distinct;
    }

    /// How many rows a part gives for each that it is given.
    fn fan_out(&self, at: usize, search: &Search) -> f64 {
        let expands = self.expands(at, &search.bound);
        match &self.parts[at] {
            Part::Atom(atom) if expands => self.matches(atom, search),
            Part::Atom(atom) => self.matches(atom, search).clamp(0.01, 1.0),
            Part::Member(_, collection) if expands => size_of_collection(collection),
            _ if self.vars[at].is_subset(&search.bound) => SHARE_PASSING_A_TEST,
            _ => 1.0,
        }
    }

    fn matches(&self, atom: &Atom, search: &Search) -> f64 {
        let Some(relation) = self.scope.get(&atom.predicate).filter(|relation| !relation.is_empty()) else {
            return 0.0;
        };
        let len = relation.len() as f64;
        let is_bound = |term: &Term| term.var().is_none_or(|var| search.bound.contains(var));
        let shares =
            atom.terms.iter().enumerate().filter(|(_, term)| is_bound(term)).map(|(column, term)| {
                let probes = term.var().and_then(|var| search.values.get(&var)).copied().unwrap_or(1.0);
                1.0 / self.values_in(atom, column).max(probes)
            });
        len * shares.product::<f64>()
    }

    fn values_in(&self, atom: &Atom, column: usize) -> f64 {
        let relation = self.scope.get(&atom.predicate);
        relation.map_or(1.0, |relation| (relation.len() as f64 / relation.fan_out(column)).max(1.0))
    }

    /// Unless the outermost loop gives the first column of the output, each set that it gives has to be sorted.
    fn cost_of_sorting(&self, atom: &Atom, fan_out: f64, search: &mut Search) -> f64 {
        let (Some((first, last)), Some(relation)) = (self.ends, self.scope.get(&atom.predicate)) else {
            return 0.0;
        };
        let binds = |var: Var| {
            atom.terms.iter().position(|term| term.var() == Some(var) && !search.bound.contains(var))
        };
        if let Some(set) = binds(last) {
            let keys = (0..atom.terms.len())
                .filter(|&column| column != set)
                .map(|column| self.values_in(atom, column));
            search.set_size = (relation.len() as f64 / keys.product::<f64>()).max(1.0);
        }
        let Some(column) = binds(first) else { return 0.0 };
        let is_outermost = !search.placed.iter().any(|placed| placed.expands);
        let is_ordered = is_outermost && relation.indexes().any(|index| index.order[0] as usize == column);
        if is_ordered { 0.0 } else { COST_OF_INDEXING * search.rows * fan_out / search.set_size }
    }

    fn cost_of_index(&self, atom: &Atom, bound: &VarSet) -> f64 {
        let Some(relation) = self.scope.get(&atom.predicate) else { return 0.0 };
        let is_bound = |term: &Term| term.var().is_none_or(|var| bound.contains(var));
        let leads = |order: &[u32]| atom.terms.get(order[0] as usize).is_none_or(is_bound);
        let exists = !atom.terms.iter().any(is_bound) || relation.indexes().any(|index| leads(&index.order));
        let runs = if atom.predicate == SEED { 1 } else { self.runs };
        if exists { 0.0 } else { COST_OF_INDEXING * relation.len() as f64 / f64::from(runs) }
    }
}

fn size_of_collection(collection: &Collection) -> f64 {
    let constant = |expr: &Expr| match expr {
        Expr::Term(Term::Value(Value::Number(number))) => Some(number.to_f64()),
        _ => None,
    };
    match collection {
        Collection::List(Expr::Term(Term::Value(Value::List(items)))) => items.len() as f64,
        Collection::List(_) => ITEMS_IN_A_COLLECTION,
        Collection::Range(low, high) => constant(low)
            .zip(constant(high))
            .map_or(ITEMS_IN_A_COLLECTION, |(low, high)| (high - low + 1.0).max(0.0)),
    }
}
