//! Times single changes to computed answers, beside a one-shot run and beside differential-dataflow.

mod changes;
#[path = "../deduction/measure.rs"]
mod measure;
mod on_differential;
mod on_sorites;
mod permission;
#[path = "../deduction/workloads.rs"]
mod workloads;

use changes::{Input, Timings};
use clap::{Parser, ValueEnum};
use std::{env, fs, path::Path, process::Command};
use workloads::Workload;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Retracts random facts and states them again, counting the answer after each change.
#[derive(Parser)]
#[command(bin_name = "cargo bench --features peers --bench live --")]
struct Arguments {
    /// The default is all of them
    workloads: Vec<Workload>,
    /// Chooses the random input and the changes
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Multiplies the size of the input
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// How many facts are retracted and stated again
    #[arg(long, default_value_t = 500)]
    facts: usize,
    /// The peer stops making changes after this many seconds of them; 0 leaves it out
    #[arg(long, default_value_t = 2)]
    peer_seconds: u64,

    /// Only does this part, in the current folder
    #[arg(long, hide = true, requires = "workloads")]
    part: Option<Part>,
    /// cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Each runs in a process of its own, so that its peak memory can be told.
#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Generate,
    Sorites,
    Differential,
    Permission,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let input = || Input::read(arguments.facts, arguments.seed);
    match (&arguments.workloads[..], arguments.part) {
        (&[workload, ..], Some(Part::Generate)) => Ok(workload.generate(arguments.seed, arguments.scale)?),
        (_, Some(Part::Sorites)) => on_sorites::run(input()?)?.save(),
        (&[workload, ..], Some(Part::Differential)) => {
            on_differential::run(workload, input()?, arguments.peer_seconds)?.save()
        }
        (_, Some(Part::Permission)) => permission::run(arguments.seed),
        ([], _) => compare(Workload::value_variants(), &arguments),
        (workloads, _) => compare(workloads, &arguments),
    }
}

fn compare(workloads: &[Workload], arguments: &Arguments) -> Result<()> {
    println!("Times are in milliseconds; `x` is how many times cheaper a change is than the one-shot run.\n");
    let engine = format!("{:>9}{:>9}{:>9}{:>7}", "median", "retract", "mean", "MiB");
    println!("{:<25}{:^50}{:^34}", "", "sorites", "differential-dataflow");
    println!("{:<16}{:>9}{engine}{:>8}{:>8}{engine}", "workload", "one-shot", "median", "mean");
    for workload in workloads.iter().filter_map(ValueEnum::to_possible_value) {
        let (name, folder) = (workload.get_name(), tempfile::tempdir()?);
        let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/deduction/programs");
        fs::copy(programs.join(name).with_extension("kb"), folder.path().join("program.kb"))?;
        let this = env::current_exe()?;
        let part = |part: &str| {
            let Arguments { seed, scale, facts, peer_seconds, .. } = arguments;
            let options = format!(
                "{name} --part {part} --seed {seed} --scale {scale} --facts {facts} --peer-seconds {peer_seconds}"
            );
            let mut command = Command::new(&this);
            command.args(options.split(' ')).current_dir(&folder);
            command
        };
        let changes = |engine: &str| -> Result<(Timings, f64)> {
            let run = measure::fastest(&mut part(engine), 1)?.ok_or("no answer")?;
            Ok((Timings::load(folder.path())?, run.mebibytes))
        };
        measure::fastest(&mut part("generate"), 1)?;
        let mut one_shot = Command::new(env!("CARGO_BIN_EXE_sorites"));
        one_shot.args(["run", "--format", "tsv", "program.kb"]).current_dir(&folder).env_remove("SORITES_DB");
        let one_shot = measure::fastest(&mut one_shot, 2)?.ok_or("no answer")?;

        let (ours, memory) = changes("sorites")?;
        let has_peer = arguments.peer_seconds > 0 && (name != "triangles" || arguments.scale <= 0.05);
        let theirs = has_peer.then(|| changes("differential")).transpose()?;
        let agrees = |(theirs, _): &(Timings, f64)| ours.answers.starts_with(&theirs.answers);
        if ours.answers.last() != Some(&one_shot.answer) || !theirs.iter().all(agrees) {
            return Err(format!("{name}: the answers differ").into());
        }
        let [median, mean] = [ours.median(1), ours.mean()].map(|change| one_shot.seconds / change);
        let theirs = theirs.map(|(theirs, memory)| cells(&theirs, memory)).unwrap_or_default();
        println!(
            "{name:<16}{:>9.1}{}{median:>7.0}x{mean:>7.0}x{theirs}",
            one_shot.seconds * 1e3,
            cells(&ours, memory)
        );
        if name == "access" {
            part("permission").status()?;
        }
    }
    Ok(())
}

fn cells(timings: &Timings, mebibytes: f64) -> String {
    let [median, retraction, mean] =
        [timings.median(1), timings.median(2), timings.mean()].map(|seconds| seconds * 1e3);
    format!("{median:>9.3}{retraction:>9.3}{mean:>9.3}{mebibytes:>7.0}")
}
