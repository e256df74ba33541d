//! Runs the deduction workloads in one process, and on clusters of workers on this machine. Linux only.

#[path = "../deduction/measure.rs"]
mod measure;
#[path = "../../tests/cluster/workers.rs"]
mod workers;
#[path = "../deduction/workloads.rs"]
mod workloads;

use clap::{Parser, ValueEnum};
use std::{env, fs, path::Path, process::Command};
use workers::{Worker, Workers};
use workloads::Workload;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Gives the time, and the peak memory of the largest worker. Fails if a cluster's answer differs.
#[derive(Parser)]
#[command(bin_name = "cargo bench --features cluster --bench cluster --")]
struct Arguments {
    /// The default is all of them
    workloads: Vec<Workload>,
    /// Multiplies the size of the input
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// The sizes of the clusters. Each worker has one thread
    #[arg(long, value_delimiter = ',', default_value = "1,2,4")]
    workers: Vec<usize>,

    /// Only writes the input, into the current folder
    #[arg(long, requires = "workloads")]
    generate: bool,
    /// cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if arguments.generate {
        return Ok(arguments.workloads[0].generate(1, arguments.scale)?);
    }
    let clusters: String =
        arguments.workers.iter().map(|count| format!("{:>20}", format!("{count} workers"))).collect();
    println!(
        "{:<16}{:>11}{:>20}{clusters}{:>12}{:>12}",
        "workload", "answer", "one process", "last/first", "client"
    );
    let chosen =
        if arguments.workloads.is_empty() { Workload::value_variants() } else { &arguments.workloads };
    let mut names = chosen.iter().filter_map(ValueEnum::to_possible_value);
    names.try_for_each(|name| compare(name.get_name(), &arguments))
}

fn compare(workload: &str, arguments: &Arguments) -> Result<()> {
    let (folder, token) = (tempfile::tempdir()?, format!("{:x}", fastrand::u128(..)));
    let run = |program: &Path, words: &[&str]| {
        let mut command = Command::new(program);
        command.args(words).current_dir(&folder).env_remove("SORITES_DB").env("SORITES_TOKEN", &token);
        measure::fastest(&mut command, 1)
    };
    // A child's peak memory starts at its parent's, so this process must stay small.
    run(&env::current_exe()?, &[workload, "--generate", "--scale", &arguments.scale.to_string()])?;
    let programs = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/deduction/programs");
    fs::copy(format!("{programs}/{workload}.kb"), folder.path().join("program.kb"))?;
    let answer = |more: &[&str]| -> Result<measure::Run> {
        let words = [&["run", "--format", "tsv", "program.kb"], more].concat();
        Ok(run(env!("CARGO_BIN_EXE_sorites").as_ref(), &words)?.ok_or("sorites gave no answer")?)
    };

    let cell = |seconds: f64, mebibytes: f64| format!("{seconds:>9.2} s{mebibytes:>5.0} MiB");
    let local = answer(&[])?;
    let (mut cells, mut peaks, mut client) = (cell(local.seconds, local.mebibytes), Vec::new(), 0.0);
    for &count in &arguments.workers {
        let workers = Workers::start(count, &token, &["--threads", "1", "--max-memory", "4G"]);
        let remote = answer(&["--cluster", &workers.list()])?;
        if remote.answer != local.answer {
            return Err(format!(
                "{workload}: one process counts {}, and {count} workers {}",
                local.answer, remote.answer
            )
            .into());
        }
        let peak = workers
            .0
            .iter()
            .map(peak_mebibytes)
            .try_fold(0.0, |most, peak| peak.map(|peak| peak.max(most)))?;
        cells += &cell(remote.seconds, peak);
        peaks.push(peak);
        client = remote.mebibytes.max(client);
    }
    let share = 100.0 * peaks[peaks.len() - 1] / peaks[0];
    println!("{workload:<16}{:>11}{cells}{share:>11.0}%{client:>8.0} MiB", local.answer);
    Ok(())
}

fn peak_mebibytes(worker: &Worker) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", worker.process.id()))?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(kibibytes.ok_or("the system does not tell a process's peak memory")?.trim().parse::<f64>()? / 1024.0)
}
