//! One client's time with a worker.

use super::share::Share;
use super::{Worker, thread};
use crate::cluster::net::{Link, MeshStream, dial, explain};
use crate::cluster::protocol::{Failure, Purpose, Reply, Request, Task};
use crate::job::{Cancel, Resources, Workers, memory};
use crate::value::Dictionary;
use parking_lot::Mutex;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{AllocatorBuilder, ProcessBuilder};
use timely::communication::{Hooks, WorkerGuards};

/// How long the other workers may take to call. One that cannot tells the client sooner.
const MEETING_TIME: Duration = Duration::from_secs(9);

/// Dropping it stops the threads, and frees all that they hold.
struct Running {
    tasks: Vec<Sender<Task>>,
    peers: Vec<Option<Link>>,
    cancel: Cancel,
    threads: Option<WorkerGuards<()>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.tasks.clear();
        self.peers.iter().flatten().for_each(Link::close);
        self.threads.take().map(WorkerGuards::join);
        // The allocator would keep it, and an idle worker has no use for it.
        memory::release();
    }
}

impl Worker {
    /// Returns once the client has closed the connection, or has fallen silent.
    pub(super) fn attend(&self, client: &Link) -> io::Result<()> {
        client.send(&Reply::Welcome { identity: self.identity, threads: self.threads })?;
        let Request::Reserve { job } = client.receive()? else { return Err(ErrorKind::InvalidData.into()) };
        let _turn = self.turn.lock();
        let (door, callers) = channel();
        *self.door.lock() = Some((job, door));
        client.send(&Reply::Ready)?;

        let Request::Join { addresses, position, threads } = client.receive()? else {
            return Err(ErrorKind::InvalidData.into());
        };
        let peers = match self.meet(job, &addresses, position, callers) {
            Ok(peers) => peers,
            Err(failure) => return client.send(&Reply::Failed(failure)),
        };
        let running = self.start(peers, position, threads.clamp(1, self.threads), client)?;
        client.send(&Reply::Ready)?;
        while let Request::Do { thread, task } = client.receive()? {
            // A thread that has failed has said so, and takes no more.
            match thread {
                Some(thread) => drop(running.tasks.get(thread).map(|tasks| tasks.send(task))),
                None => running.tasks.iter().for_each(|tasks| drop(tasks.send(task.clone()))),
            }
        }
        Err(ErrorKind::InvalidData.into())
    }

    /// Calls the workers before this one, and is called by those after it.
    fn meet(
        &self,
        job: u128,
        addresses: &[String],
        position: usize,
        callers: Receiver<(usize, Link)>,
    ) -> Result<Vec<Option<Link>>, Failure> {
        let deadline = Instant::now() + MEETING_TIME;
        let mut peers = vec![None; addresses.len()];
        for (peer, address) in addresses.iter().enumerate().take(position) {
            let call = |link: Link| link.send(&Purpose::Peer { job, from: position }).map(|()| link);
            let link = dial(address, &self.token).and_then(call);
            peers[peer] = Some(link.map_err(|error| Failure::Lost { peer, cause: explain(&error) })?);
        }
        while let Some(peer) = (position + 1..peers.len()).find(|&peer| peers[peer].is_none()) {
            let called = callers.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let (from, link) = called.map_err(|_| Failure::Lost { peer, cause: "it did not call".into() })?;
            peers.get_mut(from).into_iter().for_each(|peer| *peer = Some(link.clone()));
        }
        Ok(peers)
    }

    fn start(
        &self,
        peers: Vec<Option<Link>>,
        position: usize,
        threads: usize,
        client: &Link,
    ) -> io::Result<Running> {
        let (tasks, inboxes): (Vec<_>, Vec<_>) =
            (0..threads).map(|_| channel()).map(|(to, from)| (to, Some(from))).unzip();
        let mut running = Running { tasks, peers, cancel: Cancel::default(), threads: None };
        let stream = |(peer, link): (usize, &Option<Link>)| {
            let (client, cancel) = (client.clone(), running.cancel.clone());
            let on_loss = move |error: io::Error| {
                let _ = client.send(&Reply::Failed(Failure::Lost { peer, cause: explain(&error) }));
                cancel.cancel();
            };
            Some(MeshStream::new(link.clone()?, Arc::new(on_loss)))
        };
        let streams = running.peers.iter().enumerate().map(stream).collect();
        let mut hooks = Hooks::default();
        // timely would keep every buffer that a burst has ever needed.
        hooks.refill.limit = Some(1);
        let neighbours = ProcessBuilder::new_typed_vector(threads, hooks.refill.clone(), None);
        let (builders, network) =
            initialize_networking_from_sockets(neighbours, streams, position, threads, hooks)?;

        let (dictionary, inboxes) = (Arc::new(Dictionary::default()), Mutex::new(inboxes));
        let (limits, cancel, client) = (self.limits, running.cancel.clone(), client.clone());
        let work = move |timely: &mut timely::worker::Worker| {
            let resources = Resources { limits, workers: Workers::new(1), ..Resources::default() };
            let neighbours = position * threads..(position + 1) * threads;
            let share = Share::new(Arc::clone(&dictionary), neighbours, resources, cancel.clone());
            let Some(tasks) = inboxes.lock()[timely.index() % threads].take() else { return };
            thread::serve(timely, share, tasks, &client);
        };
        let builders = builders.into_iter().map(AllocatorBuilder::Tcp).collect();
        let threads = timely::execute::execute_from(builders, Box::new(network), Default::default(), work);
        running.threads = Some(threads.map_err(io::Error::other)?);
        Ok(running)
    }
}
