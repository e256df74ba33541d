//! Runs an engine as a process of its own.

use crate::Result;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Run {
    pub seconds: f64,
    pub mebibytes: f64,
    /// The last word that it printed: the size of the answer.
    pub answer: u64,
}

/// The fastest of some runs. `None` if the engine prints nothing, as it has no version of the workload.
pub fn fastest(command: &mut Command, runs: u32) -> Result<Option<Run>> {
    let runs = (0..runs).map(|_| once(command)).collect::<Result<Vec<_>>>()?;
    Ok(runs.into_iter().flatten().min_by(|a, b| a.seconds.total_cmp(&b.seconds)))
}

fn once(command: &mut Command) -> Result<Option<Run>> {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let output = std::io::read_to_string(child.stdout.take().ok_or("no standard output")?)?;
    let ended = child.wait4()?;
    let seconds = started.elapsed().as_secs_f64();
    if !ended.status.success() {
        return Err(format!("{command:?} ended with {}", ended.status).into());
    }
    let answer = output.split_whitespace().next_back().map(str::parse).transpose()?;
    let mebibytes = ended.rusage.maxrss as f64 / f64::from(1 << 20);
    Ok(answer.map(|answer| Run { seconds, mebibytes, answer }))
}
