//! Plain rules as dataflows over rows: all that a worker is told of a program.

mod atoms;
mod body;
mod computed;
mod nested;
mod planner;

pub use computed::Computed;
pub use planner::{Planner, Site, Table, Tables};

use super::packet::Constant;
use crate::program::plain::Best;
use crate::value::{Aggregator, BaseType, ColumnType};
use serde::{Deserialize, Serialize};

/// Names rows that the workers hold between them. A table that was never filled is empty.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TableId(pub u32);

/// A position in [`Stage::nodes`].
pub type NodeId = usize;

/// One dataflow, which runs until it gives nothing new.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stage {
    /// Each reads only those before it.
    pub nodes: Vec<Node>,
    /// The tables that it fills, each from an arrangement.
    pub heads: Vec<(TableId, NodeId)>,
    pub max_depth: u64,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    /// A finished table, before any other work.
    Load(TableId),
    /// A table, a slice at a time. If it is one of the heads, its rows come as they are found.
    Feed(TableId),
    Select {
        input: NodeId,
        tests: Vec<Test>,
        output: Vec<Cell>,
    },
    /// Where it faults, the `logged` columns go to the table `log`.
    Compute {
        input: NodeId,
        computed: Computed,
        logged: Vec<usize>,
        log: TableId,
    },
    Concat(Vec<NodeId>),
    /// Sends rows where they belong, and sorts them there. It lags behind the arrangement `after`.
    Arrange {
        input: NodeId,
        shape: Shape,
        route: Route,
        memory: Memory,
        after: Option<NodeId>,
    },
    /// The rows of an arrangement.
    Flatten(NodeId),
    /// Of two arrangements that begin with the same `key` columns.
    Join {
        bindings: NodeId,
        relation: NodeId,
        key: usize,
        kind: JoinKind,
        output: Vec<Pick>,
    },
    /// Gives for each group of an arrangement of values its columns, its result, and whether it has one.
    /// A group that faults goes to the table `log`, with the cause.
    Reduce {
        input: NodeId,
        #[serde(with = "AggregatorForm")]
        aggregator: Aggregator,
        log: TableId,
    },
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cell {
    Column(usize),
    Constant(Constant),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Test {
    Same(Cell, Cell),
    Differ(Cell, Cell),
    /// Of two columns of counts, the first is less, or else it is not.
    Fewer(usize, usize, bool),
    Misfit(usize, #[serde(with = "ColumnTypeForm")] ColumnType),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub columns: usize,
    pub keep: Keep,
}

/// What becomes of rows that agree in their key.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Keep {
    /// The key is the whole row.
    One,
    /// The best value of the last column.
    Best(#[serde(with = "BestForm")] Best),
    /// The last two columns are the high and low half of a count, and these add up.
    Weight,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Route {
    /// By a hash of this many first columns.
    By(usize),
    Everywhere,
    Here,
}

/// What an arrangement remembers of earlier slices.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Memory {
    Nothing,
    Everything,
    /// Everything, and it passes on only what is new.
    Distinct,
}

/// What a binding gets from the rows that have its key. All but the first need those rows to be complete.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum JoinKind {
    Each,
    /// It passes if there is none.
    Absent,
    /// Their number, unless it is zero.
    Count,
    /// The one that there is, or else these values.
    OrElse(Vec<Constant>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pick {
    Binding(usize),
    /// Counted from the end of the key.
    Found(usize),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Aggregator")]
enum AggregatorForm {
    Count,
    CountDistinct,
    Sum,
    Avg,
    Min,
    Max,
    List,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Best")]
enum BestForm {
    Min,
    Max,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ColumnType")]
struct ColumnTypeForm {
    #[serde(with = "BaseTypeForm")]
    base: BaseType,
    nullable: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "BaseType")]
enum BaseTypeForm {
    Text,
    Int,
    Number,
    Share,
    Bool,
    List,
}
