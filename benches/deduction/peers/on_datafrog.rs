//! The workloads that suit datafrog, with their joins planned by hand.

use super::Loader;
use crate::workloads::Workload;
use datafrog::{Iteration, Relation, RelationLeaper};

type Pairs = Relation<(u32, u32)>;

fn flipped(pairs: &Pairs) -> Pairs {
    pairs.iter().map(|&(a, b)| (b, a)).collect()
}

pub fn run(workload: Workload, files: &mut Loader) -> Option<usize> {
    let mut iteration = Iteration::new();
    let facts = iteration.variable::<(u32, u32)>("facts");
    match workload {
        Workload::Closure => {
            let edge: Pairs = files.pairs("edge");
            facts.insert(flipped(&edge));
            while iteration.changed() {
                facts.from_join(&facts, &edge, |_, &x, &z| (z, x));
            }
        }
        Workload::SameGeneration => {
            let edge: Pairs = files.pairs("edge");
            let half = iteration.variable::<(u32, u32)>("half");
            facts
                .extend(Relation::from_join(&edge, &edge, |_, &x, &y| (x, y)).iter().filter(|(x, y)| x != y));
            while iteration.changed() {
                half.from_join(&facts, &edge, |_, &b, &x| (b, x));
                facts.from_join(&half, &edge, |_, &x, &y| (x, y));
            }
        }
        Workload::Reach => {
            let edge: Pairs = files.pairs("edge");
            facts.extend(files.singles::<Vec<_>>("source").iter().map(|&(s,)| (s, 0)));
            while iteration.changed() {
                facts.from_join(&facts, &edge, |_, _, &y| (y, 0));
            }
        }
        Workload::Triangles => {
            let edge: Pairs = files.pairs("edge");
            let both = (edge.extend_with(|&(a, _)| a), edge.extend_with(|&(_, b)| b));
            return Some(Relation::from_leapjoin(&edge, both, |&(a, b), &c| (a, b, c)).len());
        }
        Workload::Liveness => {
            let (before, defines): (Pairs, Pairs) = (flipped(&files.pairs("step")), files.pairs("defines"));
            facts.insert(files.pairs("uses"));
            while iteration.changed() {
                let leapers = (before.extend_with(|&(_, q)| q), defines.extend_anti(|&(v, _)| v));
                facts.from_leapjoin(&facts, leapers, |&(v, _), &p| (v, p));
            }
        }
        _ => return None,
    }
    Some(facts.complete().len())
}
