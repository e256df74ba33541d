//! Builds the dataflow of a stage.

use super::arrange::{arrange, follow};
use super::batch::{Batch, Order};
use super::feed::{feed, load};
use super::join::Tactic;
use super::share::Share;
use super::steps::{self, Give, Select};
use crate::cluster::packet::Rows;
use crate::cluster::plan::{Node, NodeId, Stage, TableId};
use differential_dataflow::operators::arrange::{Arranged, TraceAgent};
use differential_dataflow::operators::join::join_with_tactic;
use differential_dataflow::trace::{Span, implementations::spine_fueled::Spine};
use hashbrown::HashMap;
use std::rc::Rc;
use timely::Container;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::generic::operator::empty;
use timely::dataflow::operators::{Concat, Concatenate, ConnectLoop, Feedback, Operator};
use timely::dataflow::{Scope, Stream};

pub type Flow<'s> = Stream<'s, u64, Rows>;
pub type Batches<'s> = Stream<'s, u64, Spans>;
pub type Trace = TraceAgent<Spine<Rc<Batch>>>;
pub type Arrangement<'s> = Arranged<'s, Trace>;
type Spans = Vec<Span<u64, Rc<Batch>>>;

/// Gives the trace of each head.
pub fn build(scope: Scope<'_, u64>, stage: &Stage, share: &Rc<Share>) -> Vec<(TableId, Trace)> {
    let (to_gate, gate) = scope.feedback(1);
    let mut to_news = Vec::new();
    let mut built = Built { flows: HashMap::new(), arrangements: HashMap::new(), share };
    for (at, node) in stage.nodes.iter().enumerate() {
        let flow = match node {
            Node::Load(table) => load(scope, share.table(*table)),
            Node::Feed(table) => {
                let head = stage.heads.iter().find(|(head, _)| head == table);
                let news = head.map(|&(_, head)| {
                    let (handle, news) = scope.feedback(1);
                    to_news.push((head, handle));
                    news
                });
                let news = news.unwrap_or_else(|| empty(scope));
                feed(share.table(*table), news, gate.clone(), stage.max_depth, Rc::clone(share))
            }
            &Node::Arrange { input, shape, route, memory, after } => {
                let rows = built.flow(input);
                let rows = after.into_iter().fold(rows, |rows, after| rows.concat(built.times_of(after)));
                built
                    .arrangements
                    .insert(at, arrange(rows, Order::new(shape, &share.dictionary), route, memory, share));
                continue;
            }
            Node::Concat(inputs) if inputs.is_empty() => empty(scope),
            Node::Concat(inputs) => scope.concatenate(inputs.iter().map(|&input| built.flow(input))),
            Node::Join { bindings, relation, key, kind, output } => {
                let [relation, bindings] = [relation, bindings].map(|side| built.arrangements[side].clone());
                join_with_tactic(
                    relation,
                    bindings,
                    "Join",
                    Tactic::new(*key, kind, output, &share.dictionary),
                )
            }
            Node::Select { input, tests, output } => {
                let select = Select::new(tests, output, &share.dictionary);
                built.each_chunk(
                    *input,
                    Box::new(move |rows, share, give| give(select.run(rows, &share.dictionary))),
                )
            }
            Node::Compute { input, computed, logged, log } => {
                let (computation, logged, log) = (share.or_fail(computed.prepare()), logged.clone(), *log);
                let step = move |rows: &Rows, share: &Share, give: Give| {
                    if let Some(computation) = &computation {
                        share.or_fail(steps::compute(computation, rows, &logged, log, share, give));
                    }
                };
                built.each_chunk(*input, Box::new(step))
            }
            Node::Flatten(input) => {
                built.each_batch(*input, Box::new(|batch, _, give| give(batch.rows(0..batch.count()))))
            }
            &Node::Reduce { input, aggregator, log } => {
                let step = move |batch: &Batch, share: &Share, give: Give| {
                    share.or_fail(steps::reduce(batch, aggregator, log, share, give));
                };
                built.each_batch(input, Box::new(step))
            }
        };
        built.flows.insert(at, flow);
    }
    for (head, handle) in to_news {
        built.arrangements[&head].stream.clone().connect_loop(handle);
    }
    scope.concatenate(stage.heads.iter().map(|&(_, head)| built.times_of(head))).connect_loop(to_gate);
    stage.heads.iter().map(|(table, head)| (*table, follow(&built.arrangements[head]))).collect()
}

struct Built<'s, 'a> {
    flows: HashMap<NodeId, Flow<'s>>,
    arrangements: HashMap<NodeId, Arrangement<'s>>,
    share: &'a Rc<Share>,
}

/// Boxed, so that timely's generic code is compiled once for all.
type Step<T> = Box<dyn Fn(&T, &Share, Give)>;

impl<'s> Built<'s, '_> {
    fn flow(&self, node: NodeId) -> Flow<'s> {
        self.flows[&node].clone()
    }

    /// No rows, but the progress of an arrangement.
    fn times_of(&self, arrangement: NodeId) -> Flow<'s> {
        self.each_batch(arrangement, Box::new(|_, _, _| {}))
    }

    fn each_chunk(&self, flow: NodeId, step: Step<Rows>) -> Flow<'s> {
        self.each(self.flow(flow), step)
    }

    fn each_batch(&self, arrangement: NodeId, step: Step<Batch>) -> Flow<'s> {
        let step = move |spans: &Spans, share: &Share, give: Give| {
            spans.iter().filter_map(|span| span.inner.as_ref()).for_each(|batch| step(batch, share, give));
        };
        self.each(self.arrangements[&arrangement].stream.clone(), Box::new(step))
    }

    fn each<C: Container>(&self, stream: Stream<'s, u64, C>, step: Step<C>) -> Flow<'s> {
        let share = Rc::clone(self.share);
        stream.unary::<CapacityContainerBuilder<Rows>, _, _, _>(Pipeline, "Step", move |_, _| {
            move |input, output| {
                input.for_each(|time, container| {
                    let mut session = output.session(&time);
                    step(&std::mem::take(container), &share, &mut |mut rows| {
                        if !rows.ids.is_empty() {
                            session.give_container(&mut rows);
                        }
                    });
                })
            }
        })
    }
}
