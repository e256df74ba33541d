//! Times sorites beside Ascent and datafrog: whole processes on the same files, loading included.

mod measure;
mod peers;
mod reverse;
mod workloads;

use clap::{Parser, ValueEnum};
use measure::Run;
use peers::Peer;
use std::{env, fs, process::Command};
use workloads::Workload;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times sorites beside Ascent and datafrog, and fails if the sizes of their answers differ.
#[derive(Parser)]
#[command(bin_name = "cargo bench --features peers --bench deduction --")]
struct Arguments {
    /// The default is all of them
    workloads: Vec<Workload>,
    /// Chooses the random input
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Multiplies the size of the input
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// The fastest of this many runs counts
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Gives sorites each body in the reverse order
    #[arg(long)]
    reverse_bodies: bool,
    /// Gives sorites the columns of each derived relation in the reverse order
    #[arg(long)]
    reverse_columns: bool,

    /// Only writes the input, into the current folder
    #[arg(long, requires = "workloads")]
    generate: bool,
    /// Only runs this peer, on the input in the current folder
    #[arg(long, requires = "workloads")]
    peer: Option<Peer>,
    /// cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match (&arguments.workloads[..], arguments.peer) {
        (&[workload, ..], _) if arguments.generate => workload.generate(arguments.seed, arguments.scale)?,
        (&[workload, ..], Some(peer)) => peer.run(workload).into_iter().for_each(|size| println!("{size}")),
        ([], _) => compare(Workload::value_variants(), &arguments)?,
        (workloads, _) => compare(workloads, &arguments)?,
    }
    Ok(())
}

fn compare(workloads: &[Workload], arguments: &Arguments) -> Result<()> {
    let peers: String = Peer::value_variants().iter().map(|peer| format!("{:>20}", name(peer))).collect();
    println!("{:<16}{:>11}{:>20}{peers}{:>9}{:>9}", "workload", "answer", "sorites", "speed", "memory");
    let (mut speeds, mut memories) = (Vec::new(), Vec::new());
    for workload in workloads {
        let (ours, theirs) = run_engines(&name(workload), arguments)?;
        let lead = |cost: fn(&Run) -> f64| least(theirs.iter().flatten().map(cost)) / cost(&ours);
        let (speed, memory) = (lead(|run| run.seconds), lead(|run| run.mebibytes));
        let cells: String = [Some(ours)].iter().chain(&theirs).map(cell).collect();
        println!("{:<16}{:>11}{cells}{speed:>8.2}x{memory:>8.2}x", name(workload), ours.answer);
        speeds.push(speed);
        memories.push(memory);
    }
    println!(
        "\nAgainst the best peer of each workload, as geometric means: speed {:.2}x (worst {:.2}x), memory {:.2}x.",
        geometric_mean(&speeds),
        least(speeds.iter().copied()),
        geometric_mean(&memories),
    );
    Ok(())
}

/// The run of sorites, and that of each peer.
fn run_engines(workload: &str, arguments: &Arguments) -> Result<(Run, Vec<Option<Run>>)> {
    let folder = tempfile::tempdir()?;
    let this = env::current_exe()?;
    let command = |program: &std::path::Path, words: &[&str]| {
        let mut command = Command::new(program);
        command.args(words).current_dir(&folder).env_remove("SORITES_DB");
        command
    };

    // A child's peak memory starts at its parent's, so this process must stay small.
    let (seed, scale) = (arguments.seed.to_string(), arguments.scale.to_string());
    measure::fastest(&mut command(&this, &[workload, "--generate", "--seed", &seed, "--scale", &scale]), 1)?;
    fs::write(folder.path().join("program.kb"), program(workload, arguments)?)?;

    let mut sorites =
        command(env!("CARGO_BIN_EXE_sorites").as_ref(), &["run", "--format", "tsv", "program.kb"]);
    let ours = measure::fastest(&mut sorites, arguments.runs)?.ok_or("sorites gave no answer")?;
    let mut theirs = Vec::new();
    for peer in Peer::value_variants().iter().map(name) {
        let run = measure::fastest(&mut command(&this, &[workload, "--peer", &peer]), arguments.runs)?;
        if let Some(Run { answer, .. }) = run.filter(|run| run.answer != ours.answer) {
            return Err(format!("{workload}: sorites counts {}, and {peer} {answer}", ours.answer).into());
        }
        theirs.push(run);
    }
    Ok((ours, theirs))
}

fn program(workload: &str, arguments: &Arguments) -> Result<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/deduction/programs");
    let mut program = fs::read_to_string(format!("{folder}/{workload}.kb"))?;
    if arguments.reverse_bodies {
        program = reverse::bodies(&program)?;
    }
    if arguments.reverse_columns {
        program = reverse::columns(&program)?;
    }
    Ok(program)
}

/// How the command line spells it.
fn name(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn cell(run: &Option<Run>) -> String {
    run.map_or(format!("{:>20}", "-"), |run| format!("{:>9.3} s{:>5.0} MiB", run.seconds, run.mebibytes))
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, f64::min)
}

fn geometric_mean(values: &[f64]) -> f64 {
    values.iter().product::<f64>().powf(1.0 / values.len() as f64)
}
