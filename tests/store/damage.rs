//! A damaged store gives the right contents or an error, and can be salvaged.

use crate::support::{Files, Site, dump, files, noise, numbers, site_with_store};
use sorites::{Code, Kb};
use std::path::PathBuf;

/// A store of several segments, and its dump after each commit.
fn sample() -> (Files, Vec<String>) {
    let site = Site::new();
    let kb = site.open();
    let commit = |n: u64| {
        let bulk = noise(n, if n % 10 == 5 { 100_000 } else { 20 });
        kb.run(format!("may({n}, {bulk}). may({}, x). retract may({n}, x). r(X) :- may(X, {n}).", n + 1))
            .unwrap();
        dump(&kb)
    };
    let dumps = (1..=40).map(commit).collect();
    drop(kb);
    (files(&site.path("db")), dumps)
}

fn log_of(files: &Files) -> PathBuf {
    files.keys().find(|path| path.ends_with("db")).unwrap().clone()
}

fn used(bytes: &[u8]) -> usize {
    bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)
}

/// Says whether the change to the file was reported.
fn survives(sample: &(Files, Vec<String>), path: &PathBuf, spoil: impl FnOnce(&mut Vec<u8>)) -> bool {
    let (mut spoilt, dumps) = (sample.0.clone(), &sample.1);
    spoil(spoilt.get_mut(path).unwrap());
    let site = site_with_store(&spoilt);
    let error = match Kb::open(site.path("db")) {
        Ok(kb) => {
            assert!(Some(&dump(&kb)) == dumps.last(), "{path:?} was misread");
            kb.run("more(1).").unwrap();
            return false;
        }
        Err(error) => error,
    };
    assert_eq!(error.code(), Code::StoreDamaged, "{error}");
    let saved = site.sorites(&["dump", "--salvage"]);
    match error.help().unwrap().split_once("all of what it held after commit ") {
        Some((_, rest)) => {
            let commit: usize = rest.split(' ').next().unwrap().parse().unwrap();
            assert!(saved.stdout == dumps[commit - 1].as_bytes(), "not as promised: {:?}", error.help());
        }
        None => assert!(!saved.status.success(), "{:?}", error.help()),
    }
    assert!(
        files(&site.path("db"))[&log_of(&spoilt)] == spoilt[&log_of(&spoilt)],
        "the evidence was changed"
    );
    true
}

#[test]
fn flipped_bytes_and_cuts_in_any_file() {
    let (sample, mut rng) = (sample(), fastrand::Rng::with_seed(7));
    for (path, bytes) in sample.0.iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let (len, matters) = (used(bytes), ["db", "tail", "sorites.head"].contains(&name));
        let mut reported = vec![survives(&sample, path, Vec::clear)];
        for _ in 0..if matters { 12 } else { 2 } {
            // Most of the structure is near the ends.
            let near = rng.usize(..len.min(1000));
            let at = [rng.usize(..len), near, len - 1 - near][rng.usize(..3)];
            reported.push(survives(&sample, path, |bytes| bytes[at] ^= 0x84));
            reported.push(survives(&sample, path, |bytes| bytes.truncate(at)));
        }
        // The tail ends in old commits, which sled has too.
        reported.truncate(if name == "tail" { 1 } else { usize::MAX });
        assert!(reported.iter().all(|&was| was == matters), "{path:?}: {reported:?}");
    }
}

#[test]
fn blank_and_misplaced_sectors() {
    let sample = sample();
    let log = log_of(&sample.0);
    for at in [0, 4096, 256 << 10, 300 << 10] {
        assert!(survives(&sample, &log, |bytes| bytes[at..at + 4096].fill(0)));
        assert!(survives(&sample, &log, |bytes| bytes.copy_within(8192..12_288, at)));
    }
}

#[test]
fn a_lost_end_does_not_pass_for_an_older_store() {
    // The first goes to the tail, and the second to sled.
    for more in [String::new(), format!("bulk({}).", noise(1, 10_000))] {
        let site = Site::new();
        site.ok(&["run", "-e", "may(ann, delete). may(ann, read)."]);
        let mut older = files(&site.path("db"));
        site.ok(&["run", "-e", &format!("retract may(ann, delete). {more}")]);
        older.insert("sorites.head".into(), std::fs::read(site.path("db/sorites.head")).unwrap());

        let site = site_with_store(&older);
        for command in [&["run", "-e", "?- may(ann, delete)."][..], &["verify"], &["dump"], &["compact"]] {
            let message = site.refused(command);
            assert!(message.contains("is damaged") && message.contains("after commit 1"), "{message}");
            assert!(message.contains("the last commit was 2") && message.contains("--salvage"), "{message}");
        }
    }
}

/// Why the store looks at sled's file before sled does.
#[test]
fn sled_alone_would_drop_what_follows_damage_without_a_word() {
    let site = Site::new();
    let open = |name| sled::Config::new().path(site.path(name)).flush_every_ms(None).open().unwrap();
    let written = open("sound");
    for key in ["first", "second", "third"] {
        written.insert(key, key).unwrap();
    }
    written.flush().unwrap();
    let mut bytes = std::fs::read(site.path("sound/db")).unwrap();
    let at = memchr::memmem::find(&bytes, b"second").unwrap();
    bytes[at] ^= 1;
    site.write("spoilt/db", bytes);
    assert_eq!(open("spoilt").len(), 1);
    assert!(memchr::memmem::find(&std::fs::read(site.path("spoilt/db")).unwrap(), b"third").is_none());
}

#[test]
fn a_missing_file_is_damage_and_not_an_empty_store() {
    let site = Site::new();
    site.ok(&["run", "-e", "p(1).", "-e", "p(2)."]);
    let (sound, expected) = (files(&site.path("db")), site.ok(&["dump"]));
    for (gone, can_be_saved) in [(PathBuf::from("sorites.head"), true), (log_of(&sound), false)] {
        let site = site_with_store(&sound);
        std::fs::remove_file(site.path("db").join(gone)).unwrap();
        assert!(site.refused(&["run", "-e", "p(3)."]).contains("is damaged"));
        match can_be_saved {
            true => assert_eq!(site.ok(&["dump", "--salvage"]), expected),
            false => assert!(site.refused(&["dump", "--salvage"]).contains("nothing can be saved")),
        }
    }
}

#[test]
fn most_of_a_damaged_checkpoint_is_saved_with_the_commits_after_it() {
    let site = Site::new();
    let kb = site.open();
    kb.insert("n", (0..100_000).map(|n| (3 * n,))).unwrap();
    kb.run("retract n(0). n(1). big(X) :- n(X), X > 9.").unwrap();
    drop(kb);
    let mut spoilt = files(&site.path("db"));
    spoilt.get_mut(&log_of(&spoilt)).unwrap()[20_000] ^= 1;

    let site = site_with_store(&spoilt);
    assert!(site.refused(&["verify"]).contains("part of what it held after commit 2"));
    let saved = Kb::in_memory();
    saved.run(site.ok(&["dump", "--salvage"])).unwrap();
    let found = numbers(&saved, "?- n(X).");
    assert!((60_000..100_000).contains(&found.len()), "{}", found.len());
    assert!(found[0] == 1 && found[1..].iter().all(|n| n % 3 == 0));
    assert_eq!(numbers(&saved, "?- big(X) limit 1."), [12]);
}

#[test]
fn a_head_that_lags_after_a_power_cut_loses_nothing() {
    let site = Site::new();
    site.ok(&["run", "-e", "p(1)."]);
    let head = std::fs::read(site.path("db/sorites.head")).unwrap();
    site.ok(&["run", "-e", "p(2).", "-e", "p(3)."]);
    site.write("db/sorites.head", head);
    assert_eq!(numbers(&site.open(), "?- p(N)."), [1, 2, 3]);
}

#[test]
fn half_written_files_of_sled_do_not_block_opening() {
    let site = Site::new();
    site.ok(&["run", "-e", "p(1)."]);
    let log = log_of(&files(&site.path("db")));
    site.write(&format!("db/{}", log.with_file_name("snap.7FFFFFFFFFFFFFFF.generating").display()), "half");
    assert_eq!(numbers(&site.open(), "?- p(N)."), [1]);
}
