//! Cuts an ordered body into segments, and chooses how each gathers its output.

use super::access::{self, Need};
use super::order::{self, Placed};
use super::{Compiler, Stage};
use crate::engine::scope::{SEED, Scope, atom, temporary};
use crate::program::plain::{Atom, Expr, Part, Predicate, Term, Var, VarSet};
use crate::value::{Comparison, Dictionary, Value};
use arcstr::ArcStr;
use std::ops::RangeFrom;
use std::sync::OnceLock;

/// What the segment before gave.
pub const PREVIOUS: Predicate = temporary(arcstr::literal!("previous"), 0);

/// With fewer rows than this, repeats cost less than removing them.
const FEWEST_TO_CUT: f64 = 24.0;
/// Each loop is a call, so this bounds the stack.
const MOST_LOOPS: usize = 24;
/// From this size on, it pays to move sets whole.
const SMALLEST_SET: f64 = 2.0;
const SMALLEST_FILTERED_SET: f64 = 1.5;
const FEWEST_TO_LINK: f64 = 512.0;

/// Parts that run as one nest of loops, and give the distinct values of `output`.
pub struct Segment {
    parts: Vec<Part>,
    pub output: Vec<Term>,
    /// How many rows the loops are expected to give.
    rows: f64,
    /// How many linked segments it lies within.
    depth: u32,
    /// The variable of the sets that it unites, if it is the second half of a linked segment.
    pulls: Option<Var>,
    /// Chosen on first use, when the size of the input is known.
    method: OnceLock<Method>,
}

pub enum Method {
    Direct(Stage),
    /// Loops that give sets in no order would have to sort them row by row. Instead `links` finds which
    /// sets go to which rows of the output, and `pull`, reading that as `name`, unites them in order.
    Linked {
        name: Predicate,
        links: Box<Segment>,
        pull: Box<Segment>,
    },
}

pub fn cut(body: &[Part], placed: &[Placed], output: &[Term]) -> Vec<Segment> {
    let wanted: VarSet = output.iter().filter_map(Term::var).collect();
    let needed = order::needed(body, &wanted);
    let mut live_from = vec![wanted; placed.len() + 1];
    for (at, step) in placed.iter().enumerate().rev() {
        live_from[at] = live_from[at + 1].iter().chain(body[step.part].vars()).collect();
    }
    let (mut segments, mut parts, mut bound) = (Vec::new(), Vec::new(), VarSet::default());
    let mut unused = body.iter().map(Part::variables_end).max().unwrap_or(0)..;
    let (mut loops, mut peak) = (0, 0.0);
    for (at, step) in placed.iter().enumerate() {
        let is_costly = step.expands || matches!(body[step.part], Part::Aggregate(_));
        if let Some(before) = at.checked_sub(1).map(|before| placed[before]).filter(|_| is_costly) {
            let has_dead = bound.iter().any(|var| needed.contains(var) && !live_from[at].contains(var));
            let repeats = has_dead || before.rows > 2.0 * before.distinct;
            if (repeats && before.rows >= FEWEST_TO_CUT) || loops >= MOST_LOOPS {
                // Rows that the next atom or the seed has nothing for are better not stored at all.
                for (ahead, later) in placed[at..].iter().enumerate() {
                    if let Part::Atom(atom) = &body[later.part]
                        && (atom.predicate == SEED || (ahead == 0 && later.matching < 0.5))
                        && atom.vars().any(|var| bound.contains(var))
                    {
                        parts.push(loosened(atom, |var| !bound.contains(var), &mut unused));
                    }
                }
                bound = bound.iter().filter(|&var| live_from[at].contains(var)).collect();
                let kept = in_output_order(&bound, output);
                let next = vec![atom(&PREVIOUS, kept.clone())];
                segments.push(Segment::new(std::mem::replace(&mut parts, next), kept, peak, 0));
                (loops, peak) = (1, before.distinct);
            }
        }
        parts.push(body[step.part].clone());
        bound.extend(body[step.part].vars());
        loops += usize::from(step.expands);
        peak = step.rows.max(peak);
    }
    segments.push(Segment::new(parts, output.to_vec(), peak, 0));
    segments
}

/// The atom with a new variable in each place of those that are to be left open.
fn loosened(of: &Atom, is_open: impl Fn(Var) -> bool, unused: &mut RangeFrom<u32>) -> Part {
    let loosen = |term: &Term| {
        let fresh = term.var().filter(|&var| is_open(var)).and_then(|_| unused.next());
        fresh.map_or_else(|| term.clone(), |fresh| Term::Var(Var(fresh)))
    };
    atom(&of.predicate, of.terms.iter().map(loosen))
}

/// Those in the output's prefix come first, so that later loops give it in order, and its last comes last,
/// so that it stays a set.
fn in_output_order(vars: &VarSet, output: &[Term]) -> Vec<Term> {
    let place = |var: &Var| match output.iter().position(|term| term.var() == Some(*var)) {
        Some(at) if at + 1 == output.len() => usize::MAX,
        Some(at) => at,
        None => output.len(),
    };
    let mut vars: Vec<Var> = vars.iter().collect();
    vars.sort_by_key(place);
    vars.into_iter().map(Term::Var).collect()
}

impl Segment {
    fn new(parts: Vec<Part>, mut output: Vec<Term>, rows: f64, depth: u32) -> Segment {
        if output.is_empty() {
            output.push(Term::Value(Value::Null));
        }
        Segment { parts, output, rows, depth, pulls: None, method: OnceLock::new() }
    }

    pub fn method(&self, scope: &dyn Scope, dictionary: &Dictionary) -> &Method {
        self.method.get_or_init(|| {
            let set = match self.pulls {
                Some(var) => Some((var, 0.0)),
                None => set_variable(&self.parts, &VarSet::default(), &self.output, self.rows, scope),
            };
            let stage =
                Compiler::new(scope, dictionary).stage(&self.parts, &self.output, set.map(|(var, _)| var));
            match set {
                Some((var, size))
                    if !stage.is_ordered && size >= SMALLEST_SET && self.rows >= FEWEST_TO_LINK =>
                {
                    self.link(var, size)
                }
                _ => Method::Direct(stage),
            }
        })
    }

    fn link(&self, set: Var, size: f64) -> Method {
        let with_set: Vec<&Part> = self.parts.iter().filter(|part| part.vars().contains(set)).collect();
        let mut keys: VarSet = with_set.iter().flat_map(|part| part.vars()).collect();
        keys.extend(self.output.iter().filter_map(Term::var));
        let needed = order::needed(&self.parts, &self.output.iter().filter_map(Term::var).collect());
        let keys = in_output_order(
            &keys.iter().filter(|&var| var != set && needed.contains(var)).collect(),
            &self.output,
        );

        // An atom of the set still has to match, but each with a variable of its own.
        let mut unused = self.parts.iter().map(Part::variables_end).max().unwrap_or(0)..;
        let loosen = |part: &Part| match part {
            Part::Atom(atom) => Some(loosened(atom, |var| var == set, &mut unused)),
            _ => (!part.vars().contains(set)).then(|| part.clone()),
        };
        let links = self.parts.iter().filter_map(loosen).collect();
        let name = temporary(arcstr::literal!("links"), self.depth);
        let pull = std::iter::once(atom(&name, keys.clone())).chain(with_set.into_iter().cloned()).collect();
        Method::Linked {
            links: Box::new(Segment::new(links, keys, self.rows / size, self.depth + 1)),
            pull: Box::new(Segment {
                pulls: Some(set),
                ..Segment::new(pull, self.output.clone(), self.rows, self.depth + 1)
            }),
            name,
        }
    }

    pub(super) fn describe(&self, names: &[ArcStr]) -> Option<String> {
        match self.method.get()? {
            Method::Direct(stage) => Some(stage.describe(names)),
            Method::Linked { links, pull, .. } => Some(
                [links, pull].iter().filter_map(|half| half.describe(names)).collect::<Vec<_>>().join("; "),
            ),
        }
    }
}

/// The last variable of the output, with the likely size of its sets, if it is best found a set at a time.
/// Such a variable is bound last of all, so no other may be found through it.
pub fn set_variable(
    parts: &[Part],
    given: &VarSet,
    output: &[Term],
    rows: f64,
    scope: &dyn Scope,
) -> Option<(Var, f64)> {
    let (last, prefix) = output.split_last()?;
    let set = last.var().filter(|&var| !given.contains(var) && !prefix.contains(last))?;
    let needed = order::needed(parts, &output.iter().filter_map(Term::var).collect());
    let once = |atom: &Atom| atom.vars().filter(|&var| var == set).count() == 1;
    let (mut bound, mut supplier, mut is_tested, mut is_last) = (given.clone(), None, false, true);
    for part in parts {
        let vars = part.vars();
        let binds_others = vars.iter().any(|var| var != set && needed.contains(var) && !bound.contains(var));
        let need = Need {
            compared: None,
            bound: &bound,
            needed: &needed,
            set: Some(set),
            lead: &[],
            is_scan: false,
        };
        let is_cheap = |atom: &Atom, times: f64| {
            need.is_served(atom, scope) || rows >= times * scope.len(&atom.predicate) as f64
        };
        match (part, access::negated_atom(part)) {
            _ if !vars.contains(set) => is_last &= supplier.is_none() || !binds_others,
            (Part::Atom(atom), _) if once(atom) && supplier.is_none() => {
                supplier = Some((atom, is_cheap(atom, 2.0)));
                is_last = !binds_others || need.is_served(atom, scope);
            }
            (Part::Atom(atom), _) | (_, Some(atom))
                if once(atom) && !binds_others && is_cheap(atom, 0.25) =>
            {
                is_tested |= matches!(part, Part::Atom(_));
            }
            (Part::Compare(Comparison::NotEqual, Expr::Term(a), Expr::Term(b)), _) if a != b => {}
            _ => return None,
        }
        bound.extend(vars);
    }
    let (atom, is_cheap) = supplier?;
    let relation = scope.get(&atom.predicate)?;
    let is_key = |(_, term): &(usize, &Term)| {
        term.var().is_none_or(|var| var != set && (needed.contains(var) || given.contains(var)))
    };
    let len = relation.len() as f64;
    let size = atom
        .terms
        .iter()
        .enumerate()
        .filter(is_key)
        .fold(len, |size, (at, _)| size * relation.fan_out(at) / len);
    let is_alone = parts.iter().filter(|part| part.vars().contains(set)).count() == 1;
    (is_last && (is_alone || size >= SMALLEST_FILTERED_SET)
        || (is_cheap && !is_tested && size >= SMALLEST_SET))
        .then_some((set, size))
}
