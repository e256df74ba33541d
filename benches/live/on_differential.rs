//! The workloads on differential-dataflow, with a worker for each core and joins ordered by hand.

use crate::Result;
use crate::changes::{Input, Timings, lines};
use crate::workloads::Workload;
use differential_dataflow::operators::Iterate;
use differential_dataflow::operators::iterate::Variable;
use differential_dataflow::{VecCollection, input::Input as _, lattice::Lattice};
use std::collections::HashMap;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};
use std::time::Instant;
use timely::dataflow::operators::probe::Handle;
use timely::{order::Product, progress::Timestamp};

/// A fact of any relation: the relation's position, and up to three columns.
type Fact = (usize, (u32, u32, u32));
type Pairs<'scope, T = u32> = VecCollection<'scope, T, (u32, u32)>;
type Unit<'scope> = VecCollection<'scope, u32, ()>;

static ANSWER: AtomicIsize = AtomicIsize::new(0);

pub fn run(workload: Workload, input: Input, seconds: u64) -> Result<Timings> {
    let mut ids: HashMap<String, u32> = HashMap::new();
    let mut fact = |relation: usize, line: &str| {
        let mut cells = line.split('\t').map(|cell| {
            let next = ids.len() as u32;
            cell.parse().unwrap_or_else(|_| *ids.entry(cell.into()).or_insert(next))
        });
        (relation, [(); 3].map(|()| cells.next().unwrap_or(0)).into())
    };
    let mut stated: Vec<Fact> = Vec::new();
    for (relation, name) in input.relations.iter().enumerate() {
        stated.extend(lines(name)?.map(|line| fact(relation, &line)));
    }
    let changed: Vec<Fact> = input.facts.iter().map(|(relation, line)| fact(*relation, line)).collect();

    let workers = timely::Config::process(std::thread::available_parallelism()?.get());
    let timings = timely::execute(workers, move |worker| {
        let probe = Handle::new();
        let mut facts = worker.dataflow(|scope| {
            let (handle, facts) = scope.new_collection::<Fact, isize>();
            let answer =
                answer(workload, facts).inspect(|(_, _, change)| _ = ANSWER.fetch_add(*change, SeqCst));
            answer.probe_with(&probe);
            handle
        });
        stated.iter().skip(worker.index()).step_by(worker.peers()).for_each(|&fact| facts.insert(fact));
        let mut timings = Timings::default();
        if worker.index() > 0 {
            drop(facts);
            while !probe.done() {
                worker.step();
            }
            return timings;
        }
        let mut commit = |change: Option<(Fact, isize)>| {
            change.into_iter().for_each(|(fact, change)| facts.update(fact, change));
            facts.advance_to(facts.time() + 1);
            facts.flush();
            worker.step_while(|| probe.less_than(facts.time()));
            ANSWER.load(SeqCst) as u64
        };
        commit(None);
        let first = Instant::now();
        for &fact in changed.iter().take_while(|_| first.elapsed().as_secs() < seconds) {
            for change in [-1, 1] {
                let started = Instant::now();
                timings.note(started, commit(Some((fact, change))));
            }
        }
        timings
    })?;
    Ok(timings.join().swap_remove(0)?)
}

fn answer<'scope>(workload: Workload, facts: VecCollection<'scope, u32, Fact>) -> Unit<'scope> {
    let triples = |at: usize| facts.clone().flat_map(move |(relation, row)| (relation == at).then_some(row));
    let pairs = |at: usize| triples(at).map(|(a, b, _)| (a, b));
    let size = |pairs: Pairs<'scope>| pairs.map(drop);
    match workload {
        Workload::Closure => size(extended(pairs(0), pairs(0))),
        Workload::SameGeneration => size(same_generation(pairs(0))),
        Workload::PointsTo => size(points_to([0, 1, 2, 3].map(pairs))),
        Workload::Alias => size(alias(pairs(0), pairs(1))),
        Workload::Reach => size(extended(pairs(1).map(|(source, _)| (0, source)), pairs(0))),
        Workload::Triangles => triangles(pairs(0)),
        Workload::Routes => routes(triples(0), pairs(1)),
        Workload::Liveness => size(liveness([0, 1, 2].map(pairs))),
        Workload::Access => access([0, 1, 2, 3, 4].map(pairs)),
        Workload::Taxonomy => size(taxonomy(pairs(0), pairs(1))),
    }
}

fn flipped<T: Timestamp + Lattice>(pairs: Pairs<'_, T>) -> Pairs<'_, T> {
    pairs.map(|(a, b)| (b, a))
}

/// `(a, b)` for each `(key, a)` and `(key, b)`.
fn joined<'scope, T: Timestamp + Lattice>(
    left: Pairs<'scope, T>,
    right: Pairs<'scope, T>,
) -> Pairs<'scope, T> {
    left.join_map(right, |_, &a, &b| (a, b))
}

/// `(a, c)` for each `(a, b)` and `(b, c)`.
fn chained<'scope, T: Timestamp + Lattice>(
    left: Pairs<'scope, T>,
    right: Pairs<'scope, T>,
) -> Pairs<'scope, T> {
    joined(flipped(left), right)
}

fn without<'scope, T: Timestamp + Lattice>(
    pairs: Pairs<'scope, T>,
    others: Pairs<'scope, T>,
) -> Pairs<'scope, T> {
    pairs.map(|pair| (pair, ())).antijoin(others).map(|(pair, ())| pair)
}

fn extended<'scope>(start: Pairs<'scope>, steps: Pairs<'scope>) -> Pairs<'scope> {
    start.scope().iterate(|scope, all| chained(all, steps.enter(scope)).concat(start.enter(scope)).distinct())
}

fn same_generation(edge: Pairs<'_>) -> Pairs<'_> {
    let siblings = joined(edge.clone(), edge.clone()).filter(|(x, y)| x != y);
    edge.scope().iterate(|scope, peer| {
        let edge = edge.enter(scope);
        joined(joined(peer, edge.clone()), edge).concat(siblings.enter(scope)).distinct()
    })
}

fn points_to(inputs: [Pairs<'_>; 4]) -> Pairs<'_> {
    inputs[0].scope().iterate(|scope, all| {
        let [address_of, assign, load, store] = inputs.map(|input| input.enter(scope));
        let copies = assign.concat(chained(load, all.clone())).concat(joined(all.clone(), store));
        chained(copies.distinct(), all).concat(address_of).distinct()
    })
}

fn alias<'scope>(assign: Pairs<'scope>, deref: Pairs<'scope>) -> Pairs<'scope> {
    let outer = assign.scope();
    outer.iterative::<u64, _, _>(|scope| {
        let (assign, deref) = (assign.enter(scope), deref.enter(scope));
        let [(next_flow, flow), (next_memory, memory)] =
            [(); 2].map(|()| Variable::new(scope, Product::new(0, 1)));
        let itself = assign.clone().flat_map(|(a, b)| [(a, a), (b, b)]);
        let sources = chained(memory.clone(), flow.clone()).concat(flow.clone()).distinct();
        let value = joined(flow.clone(), sources).distinct();
        next_memory
            .set(joined(joined(value.clone(), deref.clone()), deref).concat(itself.clone()).distinct());
        let steps = chained(assign.clone(), memory).concat(assign).concat(itself);
        next_flow.set(chained(flow.clone(), flow).concat(steps).distinct());
        value.leave(outer)
    })
}

/// Only for small inputs: with hubs, its paths of two edges outgrow the memory.
fn triangles(edge: Pairs<'_>) -> Unit<'_> {
    let paths = chained(edge.clone(), edge.clone()).map(|ends| (ends, ()));
    paths.semijoin(edge).map(drop)
}

fn routes<'scope>(road: VecCollection<'scope, u32, (u32, u32, u32)>, depot: Pairs<'scope>) -> Unit<'scope> {
    let distance = depot.scope().iterate(|scope, known: VecCollection<_, ((u32, u32), u32)>| {
        let road = road.enter(scope).map(|(from, to, length)| (from, (to, length)));
        let known = known.map(|((depot, at), distance)| (at, (depot, distance)));
        let further =
            known.join_map(road, |_, &(depot, distance), &(to, length)| ((depot, to), distance + length));
        let start = depot.enter(scope).map(|(depot, _)| ((depot, depot), 0));
        further.concat(start).reduce(|_, offers, best| best.push((*offers[0].0, 1)))
    });
    distance.filter(|(_, distance)| *distance < 300).map(drop)
}

fn liveness(inputs: [Pairs<'_>; 3]) -> Pairs<'_> {
    inputs[0].scope().iterate(|scope, live| {
        let [step, defines, uses] = inputs.map(|input| input.enter(scope));
        without(chained(live, flipped(step)), defines).concat(uses).distinct()
    })
}

fn access([member, subgroup, parent, grants, denies]: [Pairs<'_>; 5]) -> Unit<'_> {
    let (belongs, holds) = (extended(member, subgroup), flipped(extended(parent.clone(), parent)));
    let [granted, blocked] =
        [grants, denies].map(|rights| chained(chained(belongs.clone(), rights), holds.clone()).distinct());
    without(granted, blocked).map(|(_, document)| document).count().filter(|(_, users)| *users > 40).map(drop)
}

fn taxonomy<'scope>(hypernym: Pairs<'scope>, has_part: Pairs<'scope>) -> Pairs<'scope> {
    let is_a = extended(hypernym.clone(), hypernym.clone());
    let part: Pairs = hypernym.scope().iterate(|scope, part| {
        let (hypernym, has_part) = (hypernym.clone().enter(scope), has_part.enter(scope));
        chained(hypernym, part.clone()).concat(chained(part, has_part.clone())).concat(has_part).distinct()
    });
    let grandchild = flipped(chained(hypernym.clone(), hypernym).distinct());
    let cousin = joined(grandchild.clone(), grandchild).filter(|(x, y)| x != y);
    without(cousin, part.clone()).concat(chained(part, is_a)).distinct()
}
