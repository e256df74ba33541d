//! The changes that both engines make, and what they cost.

use crate::Result;
use std::io::{BufRead, BufReader};
use std::{fs, path::Path, time::Instant};

const TIMINGS: &str = "timings.json";

/// The workload in the current folder.
pub struct Input {
    /// In the order that the program imports them.
    pub relations: Vec<String>,
    /// Each is a relation's position, and a line of its file.
    pub facts: Vec<(usize, String)>,
}

impl Input {
    /// Every stated fact is as likely to be picked.
    pub fn read(count: usize, seed: u64) -> Result<Input> {
        let program = fs::read_to_string("program.kb")?;
        let imported = |line: &str| Some(line.strip_prefix("import facts ")?.split(' ').next()?.to_owned());
        let relations: Vec<String> = program.lines().filter_map(imported).collect();
        let files = relations.iter().map(|name| lines(name)).collect::<Result<Vec<_>>>()?;
        let all = files.into_iter().enumerate().flat_map(|(at, lines)| lines.map(move |line| (at, line)));
        let mut random = fastrand::Rng::with_seed(seed);
        let mut facts = random.choose_multiple(all, count);
        random.shuffle(&mut facts);
        Ok(Input { relations, facts })
    }
}

pub fn lines(relation: &str) -> Result<impl Iterator<Item = String> + use<>> {
    Ok(BufReader::new(fs::File::open(format!("{relation}.tsv"))?).lines().map_while(std::io::Result::ok))
}

/// Of a retraction, its undoing, the next retraction, and so on.
#[derive(Default)]
pub struct Timings {
    pub seconds: Vec<f64>,
    pub answers: Vec<u64>,
}

impl Timings {
    pub fn note(&mut self, started: Instant, answer: u64) {
        self.seconds.push(started.elapsed().as_secs_f64());
        self.answers.push(answer);
    }

    /// Of every change with a `step` of 1, and of the retractions with 2.
    pub fn median(&self, step: usize) -> f64 {
        median(self.seconds.iter().step_by(step).copied().collect())
    }

    pub fn mean(&self) -> f64 {
        self.seconds.iter().sum::<f64>() / self.seconds.len() as f64
    }

    pub fn save(&self) -> Result<()> {
        println!("{}", self.answers.len());
        Ok(fs::write(TIMINGS, serde_json::to_string(&(&self.seconds, &self.answers))?)?)
    }

    pub fn load(folder: &Path) -> Result<Timings> {
        let (seconds, answers) = serde_json::from_str(&fs::read_to_string(folder.join(TIMINGS))?)?;
        Ok(Timings { seconds, answers })
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
