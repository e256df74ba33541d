//! The connections to the workers of a job.

use crate::cluster::net::{Link, Token, dial, explain, random};
use crate::cluster::protocol::{Failure, Purpose, Reply, Request, Task, code_of};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use std::io::{self, ErrorKind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// Connecting has limits of its own, but looking up a name has none.
const GATHERING_TIME: Duration = Duration::from_secs(9);
const POLL: Duration = Duration::from_millis(20);

/// Dropping it ends the job on every worker.
pub struct Crew {
    addresses: Vec<String>,
    links: Vec<Option<Link>>,
    /// Each with the position of the worker that it is from.
    events: Receiver<(usize, Event)>,
    threads_each: usize,
}

enum Event {
    Connected(Link),
    Said(Reply),
    Broke(io::Error),
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.links.iter().flatten().for_each(Link::close);
    }
}

impl Crew {
    /// Waits until all of the workers are free. Each runs as many threads as the smallest of them has.
    pub fn gather(addresses: &[String], token: &Token, most_threads: usize, job: &Job) -> Result<Crew> {
        let (report, events) = channel();
        let links = vec![None; addresses.len()];
        let mut crew = Crew { addresses: addresses.to_vec(), links, events, threads_each: most_threads };
        for (worker, address) in addresses.iter().cloned().enumerate() {
            let (token, report) = (token.clone(), report.clone());
            let listen = move || {
                let _ = listen(worker, &address, &token, &report)
                    .map_err(|error| report.send((worker, Event::Broke(error))));
            };
            std::thread::Builder::new().spawn(listen).map_err(|error| crew.broken(worker, &error))?;
        }
        let (deadline, mut identities) = (Instant::now() + GATHERING_TIME, vec![None; addresses.len()]);
        while let Some(missing) = identities.iter().position(Option::is_none) {
            match crew.poll(job)? {
                Some((worker, Reply::Welcome { identity, threads })) => {
                    crew.require_new(worker, identities.iter().position(|&known| known == Some(identity)))?;
                    (identities[worker], crew.threads_each) =
                        (Some(identity), crew.threads_each.min(threads));
                }
                _ if Instant::now() > deadline => {
                    return Err(crew.broken(missing, &ErrorKind::TimedOut.into()));
                }
                _ => {}
            }
        }
        // All clients queue for workers in one order, so that no two wait for each other.
        let mut queue: Vec<usize> = (0..addresses.len()).collect();
        queue.sort_by_key(|&worker| identities[worker]);
        let name = random().map_err(|error| crew.broken(0, &error))?;
        for worker in queue {
            job.monitor().begin(format!("waiting for the worker at {}", addresses[worker]));
            crew.send(worker, &Request::Reserve { job: name });
            crew.reply(job)?;
        }
        for position in 0..addresses.len() {
            crew.send(
                position,
                &Request::Join { addresses: addresses.to_vec(), position, threads: crew.threads_each },
            );
        }
        (0..addresses.len()).try_for_each(|_| crew.reply(job).map(drop))?;
        Ok(crew)
    }

    /// Across all workers.
    pub fn threads(&self) -> usize {
        self.links.len() * self.threads_each
    }

    pub fn tell(&self, thread: usize, task: Task) {
        self.send(
            thread / self.threads_each,
            &Request::Do { thread: Some(thread % self.threads_each), task },
        );
    }

    pub fn tell_all(&self, task: Task) {
        let request = Request::Do { thread: None, task };
        (0..self.links.len()).for_each(|worker| self.send(worker, &request));
    }

    /// The next reply of any worker. A failure is an error, unless only the caller can word it.
    pub fn reply(&mut self, job: &Job) -> Result<Reply> {
        loop {
            if let Some((_, reply)) = self.poll(job)? {
                return Ok(reply);
            }
        }
    }

    /// Fails if a worker has, at a time when no reply is due.
    pub fn check(&mut self, job: &Job) -> Result<()> {
        job.check()?;
        self.events.try_recv().map_or(Ok(()), |event| self.note(event).map(drop))
    }

    fn poll(&mut self, job: &Job) -> Result<Option<(usize, Reply)>> {
        job.check()?;
        self.events.recv_timeout(POLL).map_or(Ok(None), |event| self.note(event))
    }

    fn note(&mut self, (worker, event): (usize, Event)) -> Result<Option<(usize, Reply)>> {
        let address = &self.addresses[worker];
        match event {
            Event::Connected(link) => self.links[worker] = Some(link),
            Event::Broke(error) => return Err(self.broken(worker, &error)),
            Event::Said(Reply::Failed(Failure::Lost { peer, cause })) => {
                let peer = self.addresses.get(peer).map_or("another address", String::as_str);
                return Err(Error::new(
                    Code::WorkerLost,
                    format!("the worker at {peer} is lost to the one at {address}: {cause}"),
                )
                .with_help(
                    "check that it still runs, and that the other workers can reach it at this address",
                ));
            }
            Event::Said(Reply::Failed(Failure::Error { code, message, help })) => {
                let help = match code_of(code) {
                    Code::OutOfMemory => {
                        Some("add workers, or start them with a higher `--max-memory`".into())
                    }
                    _ => help,
                };
                let error = Error::new(code_of(code), format!("on the worker at {address}, {message}"));
                return Err(help.into_iter().fold(error, Error::with_help));
            }
            Event::Said(reply) => return Ok(Some((worker, reply))),
        }
        Ok(None)
    }

    /// Whoever listens to the link reports its failure.
    fn send(&self, worker: usize, request: &Request) {
        if let Some(link) = &self.links[worker] {
            link.send(request).unwrap_or_else(|_| link.close());
        }
    }

    fn require_new(&self, worker: usize, same: Option<usize>) -> Result<()> {
        let Some(same) = same else { return Ok(()) };
        let [first, second] = [worker.min(same), worker.max(same)].map(|at| &self.addresses[at]);
        Err(Error::new(Code::BadOption, format!("{first} and {second} are the same worker"))
            .with_help("list each worker once"))
    }

    fn broken(&self, worker: usize, error: &io::Error) -> Error {
        let (address, cause) = (&self.addresses[worker], explain(error));
        if self.links[worker].is_some() {
            Error::new(Code::WorkerLost, format!("the worker at {address} is lost: {cause}"))
                .with_help("start it again, or leave it out of `--cluster`")
        } else if error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none() {
            Error::new(
                Code::WorkerRefused,
                format!("the worker at {address} is not of this cluster: {cause}"),
            )
            .with_help(
                "the client and all workers need the same version of sorites, and the same SORITES_TOKEN",
            )
        } else {
            Error::new(Code::WorkerLost, format!("the worker at {address} cannot be reached: {cause}"))
                .with_help(format!("start it there with `sorites worker --listen {address}`"))
        }
    }
}

/// Passes on what a worker says, for as long as anyone cares.
fn listen(worker: usize, address: &str, token: &Token, report: &Sender<(usize, Event)>) -> io::Result<()> {
    let link = dial(address, token)?;
    link.send(&Purpose::Client)?;
    let mut event = Event::Connected(link.clone());
    while report.send((worker, event)).is_ok() {
        event = Event::Said(link.receive()?);
    }
    Ok(())
}
