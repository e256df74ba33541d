//! TalkMine on Debian's packages:
//!
//!     apt-cache dumpavail > packages.txt
//!     cargo bench --bench recommending -- packages.txt [recall | speed]
//!
//! Each metapackage stands for a user, who knows half of its packages and should be shown the other half.

mod debian;
mod peers;

use debian::{Index, pairs};
use peers::{Scores, Vectors};
use sorites::{Kb, Script};
use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const LEAST_PACKAGES: usize = 10;
const QUESTIONS: usize = 5;
const SHOWN: usize = 50;
const DOCUMENTS: usize = 100_000;
const USERS_TIMED: usize = 30;
const LIKES_TIMED: usize = 5;
const BEST: &str = "?- recommended(mine, D, S) order by S desc limit 10.";
const FORGET: &str = "retract interest(_, _, _). retract liked(_, _).";

struct User {
    known: Vec<String>,
    held_out: Vec<String>,
    /// How many of the known packages have each tag.
    tags: BTreeMap<String, usize>,
    /// The tag that best sets those packages apart from all others.
    start: String,
}

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    let Some(file) = arguments.first() else {
        println!("give it a file with the output of `apt-cache dumpavail`");
        return Ok(());
    };
    let index = Index::read(&std::fs::read_to_string(file)?);
    let by_tags = Vectors::new(pairs(&index.tags).map(|(package, tag)| (package, tag.into())));
    let users = users(&index, &by_tags);
    println!("{} tagged packages, {} users", index.tags.len(), users.len());
    let wants = |part: &str| !users.is_empty() && arguments.get(1).is_none_or(|only| only == part);
    if wants("recall") {
        recall(&index, &by_tags, &users)?;
    }
    if wants("speed") { speed(&index, &users) } else { Ok(()) }
}

fn users(index: &Index, by_tags: &Vectors) -> Vec<User> {
    let mut random = fastrand::Rng::with_seed(1);
    let user = |selection: &debian::Names| {
        let mut known = Vec::from_iter(selection.iter().cloned());
        random.shuffle(&mut known);
        let (held_out, mut tags) = (known.split_off(known.len().div_ceil(2)), BTreeMap::new());
        known
            .iter()
            .flat_map(|it| &index.tags[it])
            .for_each(|tag| *tags.entry(tag.clone()).or_default() += 1);
        let weight =
            |tag: &String| tags[tag] as f64 * (index.tags.len() as f64 / by_tags.frequency(tag) as f64).ln();
        let start = tags.keys().max_by(|a, b| weight(a).total_cmp(&weight(b)))?.clone();
        Some(User { known, held_out, tags, start })
    };
    index.selections.iter().filter(|it| it.len() >= LEAST_PACKAGES).filter_map(user).collect()
}

impl User {
    /// Says yes to a tag that a third of the known packages have. Gives the next question.
    fn answer(&self, kb: &Kb, tag: &str) -> Result<Option<String>> {
        let is_wanted = tag == self.start || 3 * self.tags.get(tag).unwrap_or(&0) >= self.known.len();
        let script = Script::text("interest(mine, $tag, $answer). ?- next_question(mine, K).");
        Ok(kb
            .ask(script.set("tag", tag).set("answer", if is_wanted { "yes" } else { "no" }))?
            .to_vec()?
            .pop())
    }

    /// The share of the held-out packages among the best. `lots` break ties.
    fn recall(&self, mut scores: Scores, lots: &HashMap<&str, u64>) -> f64 {
        self.known.iter().for_each(|known| _ = scores.remove(known));
        let mut ranked =
            Vec::from_iter(scores.iter().map(|(name, score)| (name, score, lots[name.as_str()])));
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(a.1).then(a.2.cmp(&b.2)));
        ranked.iter().take(SHOWN).filter(|it| self.held_out.contains(it.0)).count() as f64
            / self.held_out.len() as f64
    }
}

fn recall(index: &Index, by_tags: &Vectors, users: &[User]) -> Result {
    let kb = Kb::in_memory();
    kb.run("include talkmine.")?;
    kb.insert("indexes", pairs(&index.tags).map(|(package, tag)| ("debian", package, tag)))?;
    kb.insert("cites", pairs(&index.links).map(|(from, to)| ("debian", from, to)))?;
    let links =
        pairs(&index.links).flat_map(|(from, to)| [(from, format!("to {to}")), (to, format!("from {from}"))]);
    let by_all = Vectors::new(pairs(&index.tags).map(|(package, tag)| (package, tag.into())).chain(links));
    let mut random = fastrand::Rng::with_seed(2);
    let lots = index.tags.keys().map(|package| (package.as_str(), random.u64(..))).collect();
    let recommended = || -> Result<Scores> {
        Ok(kb.ask("?- recommended(mine, D, S).")?.to_vec::<(String, f64)>()?.into_iter().collect())
    };
    let mut recalls = BTreeMap::<&str, Vec<f64>>::new();
    for user in users {
        let mut note = |method, scores| recalls.entry(method).or_default().push(user.recall(scores, &lots));
        let mut question = user.answer(&kb, &user.start)?;
        note("one keyword: matching", by_tags.matching(std::slice::from_ref(&user.start)));
        note("one keyword: TalkMine", recommended()?);
        for _ in 0..QUESTIONS {
            question = question.map(|tag| user.answer(&kb, &tag)).transpose()?.flatten();
        }
        note(
            "five answers more: matching",
            by_tags.matching(&kb.ask("?- interest(mine, K, yes).")?.to_vec()?),
        );
        note("five answers more: TalkMine", recommended()?);
        kb.insert("liked", user.known.iter().map(|package| ("mine", package)))?;
        note("the known packages: cosine of tags", by_tags.cosines(&user.known));
        note("the known packages: cosine of tags and links", by_all.cosines(&user.known));
        note("the known packages: TalkMine, with the answers", recommended()?);
        kb.run(FORGET)?;
    }
    for (method, each) in recalls {
        let (users, mean) = (each.len() as f64, each.iter().sum::<f64>() / each.len() as f64);
        let error = each.iter().map(|it| (it - mean).powi(2)).sum::<f64>().sqrt() / users;
        println!("recall at {SHOWN}: {:.1}% ± {:.1}  from {method}", 100.0 * mean, 100.0 * error);
    }
    Ok(())
}

/// Times each turn: an answer is committed, and the next question and the ten best documents are found. Then the
/// user likes packages, one a turn.
fn speed(index: &Index, users: &[User]) -> Result {
    let kb = Kb::in_memory();
    kb.run("include talkmine.")?;
    let names = index.tags.keys().cycle().take(DOCUMENTS).enumerate();
    let copies = names.map(|(at, name)| (format!("{name} {}", at / index.tags.len()), name));
    let started = Instant::now();
    for (relation, sets, ending) in [("indexes", &index.tags, ""), ("cites", &index.links, " 0")] {
        // All copies cite the first, so what is much cited stays so.
        let facts = copies.clone().flat_map(|(copy, name)| {
            sets.get(name)
                .into_iter()
                .flatten()
                .map(move |it| ("debian", copy.clone(), format!("{it}{ending}")))
        });
        kb.insert(relation, facts)?;
    }
    println!("{DOCUMENTS} documents stated in {:.0?}", started.elapsed());
    let (mut answers, mut likes) = (Vec::new(), Vec::new());
    for user in users.iter().step_by(users.len().div_ceil(USERS_TIMED)) {
        let mut question = Some(user.start.clone());
        for _ in 0..=QUESTIONS {
            let (Some(tag), started) = (question, Instant::now()) else { break };
            question = user.answer(&kb, &tag)?;
            kb.ask(BEST)?;
            answers.push(started.elapsed());
        }
        for package in user.known.iter().take(LIKES_TIMED) {
            let started = Instant::now();
            kb.insert("liked", [("mine", format!("{package} 0"))])?;
            kb.ask(BEST)?;
            likes.push(started.elapsed());
        }
        kb.run(FORGET)?;
    }
    for (kind, mut turns) in [("answers", answers), ("likes", likes)] {
        let first = turns[0];
        turns.sort_unstable();
        let [median, most, worst] = [50, 95, 100].map(|share| turns[(turns.len() - 1) * share / 100]);
        let count = turns.len();
        println!("{count} {kind}: first {first:.0?}, median {median:.0?}, 95% {most:.0?}, worst {worst:.0?}");
    }
    Ok(())
}
