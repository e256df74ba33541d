//! A process that lends its memory and its cores to one client after another.

mod arrange;
mod batch;
mod dataflow;
mod feed;
mod job;
mod join;
mod share;
mod steps;
mod thread;

use super::net::{self, Link, Token};
use super::protocol::Purpose;
use crate::error::{Code, Error, Result};
use crate::job::Limits;
use parking_lot::{FairMutex, Mutex};
use std::collections::VecDeque;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::Sender;
use std::time::Duration;

/// With more callers than this yet to prove themselves, the one that came first is dropped.
const MOST_STRANGERS: usize = 256;

/// A job, and the way to hand it the calls of its other workers.
type Door = (u128, Sender<(usize, Link)>);

pub struct Worker {
    listener: TcpListener,
    token: Token,
    threads: usize,
    limits: Limits,
    identity: u128,
    /// The running job holds it.
    turn: FairMutex<()>,
    door: Mutex<Option<Door>>,
    strangers: Mutex<VecDeque<(SocketAddr, TcpStream)>>,
}

impl Worker {
    /// Listens on `address` and nowhere else: clients and other workers all come that way.
    pub fn bind(
        address: SocketAddr,
        token: Token,
        threads: usize,
        max_memory: Option<u64>,
    ) -> Result<(Worker, SocketAddr)> {
        let bind = || {
            let (listener, identity) = (TcpListener::bind(address)?, net::random()?);
            let (bound, limits) = (listener.local_addr()?, Limits { max_memory, ..Limits::default() });
            let (turn, door, strangers) = Default::default();
            Ok((Worker { listener, token, threads, limits, identity, turn, door, strangers }, bound))
        };
        bind().map_err(|error: std::io::Error| {
            Error::new(Code::Io, format!("cannot listen on {address}: {error}"))
                .with_help("give an address of this machine and a free port, such as 10.0.0.5:7600")
        })
    }

    /// `log` gets a line for each job and each refusal.
    pub fn serve(&self, log: &(dyn Fn(String) + Sync)) -> ! {
        std::thread::scope(|scope| {
            loop {
                let greet = |(stream, caller)| {
                    std::thread::Builder::new().spawn_scoped(scope, move || self.greet(stream, caller, log))
                };
                if let Err(error) = self.listener.accept().and_then(greet) {
                    log(format!("cannot take a connection: {error}"));
                    std::thread::sleep(Duration::from_millis(100));
                }
            }
        })
    }

    fn greet(&self, stream: TcpStream, caller: SocketAddr, log: &dyn Fn(String)) {
        let proved = self.prove(stream, caller).and_then(|link| Ok((link.receive()?, link)));
        match proved {
            Err(error) => log(format!("refused {caller}: {}", net::explain(&error))),
            Ok((Purpose::Peer { job, from }, link)) => {
                if let Some((_, door)) = self.door.lock().as_ref().filter(|(current, _)| *current == job) {
                    let _ = door.send((from, link));
                }
            }
            Ok((Purpose::Client, link)) => {
                log(format!("a job from {caller} has come"));
                // The client reports whatever went wrong, and otherwise ends the job by hanging up.
                let _ = self.attend(&link);
                log(format!("the job from {caller} is over"));
            }
        }
    }

    fn prove(&self, stream: TcpStream, caller: SocketAddr) -> std::io::Result<Link> {
        let mut strangers = self.strangers.lock();
        strangers.push_back((caller, stream.try_clone()?));
        if strangers.len() > MOST_STRANGERS {
            strangers.pop_front().map(|(_, oldest)| oldest.shutdown(Shutdown::Both));
        }
        drop(strangers);
        let link = net::answer(stream, &self.token);
        self.strangers.lock().retain(|(stranger, _)| *stranger != caller);
        link
    }
}
