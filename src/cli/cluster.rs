//! `worker`, and the cluster of `run --cluster`.

use super::arguments::Common;
use super::units;
use crate::base::{Kb, Script};
use crate::error::Result;
use clap::Args;
use std::{net::SocketAddr, process::ExitCode};
#[cfg(feature = "cluster")]
use {
    super::{commands, render},
    crate::cluster::{Cluster, Token, Worker},
    crate::job::{Job, Resources, Workers},
    std::sync::Arc,
};

#[derive(Args)]
pub struct Work {
    /// The one address at which clients and other workers reach it; port 0 takes any that is free
    #[arg(long, value_name = "ADDR", value_parser = units::address)]
    listen: SocketAddr,
}

/// `HOST:PORT`. It is looked up later, as each worker must look it up too.
pub fn address(text: &str) -> Result<String, &'static str> {
    let is_sound = |(host, port): (&str, &str)| !host.is_empty() && port.parse::<u16>().is_ok();
    let text = text.trim();
    text.rsplit_once(':')
        .is_some_and(is_sound)
        .then(|| text.into())
        .ok_or("give a host and a port, such as node1:7600")
}

#[cfg(feature = "cluster")]
pub fn work(work: &Work, common: &Common) -> Result<ExitCode> {
    #[cfg(unix)]
    restart_frugal();
    let threads = common.threads.map_or_else(|| Workers::default().threads(), usize::from);
    let (worker, address) =
        Worker::bind(work.listen, Token::from_environment()?, threads, common.options().limits.max_memory)?;
    render::notify(&format!("listening on {address}"));
    worker.serve(&|line| render::notify(&line))
}

/// A worker is there for its memory, so its allocator should keep nothing spare and use no huge pages.
/// mimalloc reads that only as a process starts. If the restart fails, the worker runs as it is.
#[cfg(all(feature = "cluster", unix))]
fn restart_frugal() {
    use std::{env, os::unix::process::CommandExt, process::Command};
    let mut unset = vec!["MIMALLOC_ALLOW_THP", "MIMALLOC_PURGE_DELAY"];
    unset.retain(|name| env::var_os(name).is_none());
    if let (false, Ok(program)) = (unset.is_empty(), env::current_exe()) {
        let _ = Command::new(program)
            .args(env::args_os().skip(1))
            .envs(unset.iter().map(|name| (name, "0")))
            .exec();
    }
}

/// A knowledge base that derives on these workers, once it is clear that the scripts can run there.
#[cfg(feature = "cluster")]
pub fn open(addresses: Vec<String>, scripts: &[Script], common: &Common) -> Result<Kb> {
    if common.connect.is_some() || common.profile {
        super::wrong_call("`--cluster` goes with neither `--connect` nor `--profile`");
    }
    let threads = common.threads.map_or(usize::MAX, usize::from);
    let cluster = Arc::new(Cluster::new(addresses, Token::from_environment()?, threads));
    let mut options = common.options();
    options.remote = Some(Arc::clone(&cluster) as _);
    let limits = options.limits;
    let kb = commands::open_with(common, options)?;
    commands::stop_on_interrupt(&kb);
    scripts.iter().try_for_each(|script| kb.admit_to_cluster(script))?;
    let (resources, cancel) =
        (Resources { limits, monitor: Arc::clone(kb.monitor()), ..Resources::default() }, kb.canceller());
    render::Console::new(&kb, common.format).attend(|_| cluster.connect(&Job::new(&resources, &cancel)))?;
    Ok(kb)
}

#[cfg(not(feature = "cluster"))]
pub fn work(_: &Work, _: &Common) -> Result<ExitCode> {
    not_built()
}

#[cfg(not(feature = "cluster"))]
pub fn open(_: Vec<String>, _: &[Script], _: &Common) -> Result<Kb> {
    not_built()
}

#[cfg(not(feature = "cluster"))]
fn not_built() -> ! {
    super::wrong_call("this sorites was built without clusters; build it with `--features cluster`")
}
