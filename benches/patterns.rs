//! Alignment and grammar induction: `cargo bench --bench patterns [-- WORDS [MISSPELLINGS]]`.
//!
//! `WORDS` has a word a line, and `MISSPELLINGS` has lines such as `teh->the`. Without them, both are generated.

use sorites::{Kb, Script};
use std::{collections::BTreeSet, fs, time::Instant};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SAMPLE: usize = 1_000;
const TIMED: usize = 40;

fn main() -> Result {
    let files: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let texts = files.iter().map(fs::read_to_string).collect::<std::io::Result<Vec<_>>>()?;
    let mut random = fastrand::Rng::with_seed(1);
    let words: BTreeSet<String> = match texts.first() {
        Some(text) => text.lines().filter(|word| is_plain(word)).map(String::from).collect(),
        None => (0..50_000).map(|_| word(&mut random, 5..12)).collect(),
    };
    let listed = Vec::from_iter(&words);
    let mut typos: Vec<(String, String)> = match texts.get(1) {
        Some(text) => (text.lines().filter_map(|line| line.split_once("->")))
            .filter(|&(typo, meant)| is_plain(typo) && !words.contains(typo) && words.contains(meant))
            .map(|(typo, meant)| (typo.into(), meant.into()))
            .collect(),
        None => {
            listed.iter().map(|&word| (slip(&slip(word, &mut random), &mut random), word.clone())).collect()
        }
    };
    random.shuffle(&mut typos);
    typos.truncate(SAMPLE);
    spelling(&listed, &typos)?;
    [(200, 6), (2_000, 20)].into_iter().try_for_each(|(sentences, words)| grammars(sentences, words))
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|letter| letter.is_ascii_lowercase())
}

fn word(random: &mut fastrand::Rng, lengths: std::ops::Range<usize>) -> String {
    (0..random.usize(lengths)).map(|_| random.lowercase()).collect()
}

/// Adds, replaces or drops a letter.
fn slip(word: &str, random: &mut fastrand::Rng) -> String {
    let (start, end) = word.split_at(random.usize(..word.len()));
    match random.u8(..3) {
        0 => format!("{start}{}{end}", random.lowercase()),
        1 if word.len() > 1 => format!("{start}{}", &end[1..]),
        _ => format!("{start}{}{}", random.lowercase(), &end[1..]),
    }
}

fn spelling(words: &[&String], typos: &[(String, String)]) -> Result {
    let kb = Kb::in_memory();
    kb.insert("listed", words.iter().map(|word| (word,)))?;
    kb.insert("meant", typos)?;
    kb.run(r#"insert word(W, split(W, "")) where listed(W). typo(T, split(T, "")) :- meant(T, _)."#)?;
    let mut times = Vec::new();
    for (typo, _) in typos.iter().take(TIMED) {
        let start = Instant::now();
        kb.run(Script::text(r#"align split($typo, "") to word."#).set("typo", typo.as_str()))?;
        times.push(start.elapsed());
    }
    times.sort_unstable();
    if let (Some(median), Some(most)) = (times.get(times.len() / 2), times.last()) {
        println!("one `align` among {} words: median {median:.0?}, slowest {most:.0?}", words.len());
    }
    let start = Instant::now();
    kb.run("align typo to word as fix with best: 1.")?;
    println!("{} misspellings in one `align`: {:.2?}", typos.len(), start.elapsed());
    let share = |right: f64| 100.0 * right / typos.len() as f64;
    let right = kb.ask("?- meant(T, W), fix(new: T, patterns: [W]).")?.len();
    println!("{:.1}% right by alignment", share(right as f64));
    type Distance = fn(&str, &str) -> usize;
    let peers: [(_, Distance); 2] =
        [("Levenshtein distance", strsim::levenshtein), ("the same with swaps", strsim::osa_distance)];
    for (name, distance) in peers {
        let right = typos.iter().map(|(typo, meant)| chance_of_being_nearest(typo, meant, words, distance));
        println!("{:.1}% right by {name}", share(right.sum()));
    }
    Ok(())
}

/// If a tie is broken at random.
fn chance_of_being_nearest(
    typo: &str,
    meant: &str,
    words: &[&String],
    distance: fn(&str, &str) -> usize,
) -> f64 {
    let letters = |word: &str| word.bytes().fold(0u32, |set, letter| set | 1 << (letter - b'a'));
    let (own, typed, mut ties) = (distance(typo, meant), letters(typo), 0.0);
    let may_be_near = |word: &str| {
        word.len().abs_diff(typo.len()) <= own && (letters(word) ^ typed).count_ones() as usize <= 2 * own
    };
    for word in words.iter().filter(|word| may_be_near(word)) {
        match distance(typo, word) {
            other if other < own => return 0.0,
            other => ties += f64::from(other == own),
        }
    }
    1.0 / ties
}

/// Languages of five classes of random words, in sentences of three forms.
fn grammars(sentences: usize, words: usize) -> Result {
    const FORMS: [&[usize]; 3] = [&[0, 1, 2, 0, 1], &[0, 3, 1, 2, 0, 1], &[0, 1, 4]];
    let (languages, mut right, start) = (if sentences > 200 { 3 } else { 20 }, 0, Instant::now());
    for seed in 0..languages {
        let mut random = fastrand::Rng::with_seed(seed);
        let classes = [(); 5].map(|()| Vec::from_iter((0..words).map(|_| word(&mut random, 3..8))));
        let mut sentence = || -> String {
            FORMS[random.usize(..3)].iter().map(|&class| &*classes[class][random.usize(..words)]).collect()
        };
        let kb = Kb::in_memory();
        kb.insert("text", (0..sentences).map(|number| (number, sentence())))?;
        kb.run(r#"heard(N, split(T, "")) :- text(N, T). learn g from heard using grammar."#)?;
        let found = kb.ask("?- g(pattern: [_C | _]), Words = list(_W) { g(_W, [_C | _], _) }.")?;
        let found = found.to_vec::<(BTreeSet<String>,)>()?;
        right +=
            classes.into_iter().filter(|class| found.contains(&(class.iter().cloned().collect(),))).count();
    }
    let each = start.elapsed() / languages as u32;
    println!(
        "{sentences} sentences, {words} words a class: {right} of {} classes exact, {each:.0?} each",
        5 * languages
    );
    Ok(())
}
