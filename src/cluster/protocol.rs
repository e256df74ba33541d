//! What a client and its workers say to each other.

use super::packet::Packet;
use super::plan::{Stage, TableId};
use crate::error::{Code, Error};
use serde::{Deserialize, Serialize};

/// Raise it with any change to these messages, to a plan, or to where a row belongs.
pub const REVISION: u32 = 1;

/// The first message on a connection to a worker.
#[derive(Serialize, Deserialize)]
pub enum Purpose {
    Client,
    /// To carry timely's traffic, for the worker at this position in the job.
    Peer {
        job: u128,
        from: usize,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered by [`Reply::Ready`] once the worker has no other job. This one lasts as long as the connection.
    Reserve { job: u128 },
    /// Answered by [`Reply::Ready`] once the worker is connected to the others.
    Join { addresses: Vec<String>, position: usize, threads: usize },
    /// For one of the worker's threads, or for all.
    Do { thread: Option<usize>, task: Task },
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Task {
    Add {
        table: TableId,
        rows: Packet,
    },
    Forget(TableId),
    /// Answered by [`Reply::Done`].
    Run(Stage),
    /// Gets the thread's share of a table ready to be read.
    Sort(Sorting),
    /// Answered by [`Reply::Page`]. One that is not full is the last.
    NextPage,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sorting {
    pub table: TableId,
    /// Where the table has each column.
    pub places: Vec<usize>,
    /// The columns that come first in the order, each with whether it descends.
    pub keys: Vec<(usize, bool)>,
    pub limit: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The first. `identity` tells workers apart, whatever they are called.
    Welcome {
        identity: u128,
        threads: usize,
    },
    Ready,
    /// Threads are numbered across the cluster.
    Progress {
        thread: usize,
        progress: Progress,
    },
    /// How many rows the thread has of each table that a stage has filled.
    Done(Vec<(TableId, usize)>),
    Page {
        thread: usize,
        rows: Packet,
    },
    /// The job cannot go on.
    Failed(Failure),
}

/// How far one thread has come with a stage.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    /// How many steps deep the recursion is.
    pub depth: u64,
    pub added: u64,
    /// How often a best value has been beaten.
    pub improved: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Failure {
    /// The connection to the worker at this position.
    Lost {
        peer: usize,
        cause: String,
    },
    TooDeep,
    Error {
        code: u16,
        message: String,
        help: Option<String>,
    },
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let help = error.help().map(str::to_owned);
        Failure::Error { code: error.code() as u16, message: error.message().into(), help }
    }
}

pub fn code_of(number: u16) -> Code {
    Code::ALL.iter().copied().find(|&code| code as u16 == number).unwrap_or(Code::WorkerLost)
}
