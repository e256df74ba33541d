//! Format 1 must stay readable. `fixtures/format-1` was written by `fill` below, and must never be remade.

use crate::support::{Site, dump, files, noise, numbers, site_with_store};
use sorites::{Kb, Options, Script, Value};
use std::io::Read;
use std::path::{Path, PathBuf};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/store/fixtures")
}

/// A store's log is mostly zeros, so it is kept compressed.
fn site_with_fixture(name: &str) -> Site {
    let unpack = |(path, bytes): (PathBuf, Vec<u8>)| match path.extension().is_some_and(|end| end == "gz") {
        true => {
            let unpacked = std::io::BufReader::new(flate2::read::GzDecoder::new(&bytes[..]));
            (path.with_extension(""), unpacked.bytes().flatten().collect())
        }
        false => (path, bytes),
    };
    site_with_store(&files(&fixtures().join(name)).into_iter().map(unpack).collect())
}

fn options() -> Options {
    Options::new().function("negated", 1, |values: &[Value]| Ok((-values[0].as_i64().unwrap()).into()))
}

/// Stores every kind of value, statement and owner, as a checkpoint and later additions and removals.
fn fill(site: &Site) -> Kb {
    files(&fixtures().join("sources"))
        .iter()
        .for_each(|(path, text)| site.write(path.to_str().unwrap(), text));
    site.ok(&["run", "main.kb"]);
    let kb = Kb::open_with(site.path("db"), options()).unwrap();
    kb.run(Script::named("request", "n(1). n(2). n(3). minus(negated(N)) :- n(N). gone(1).")).unwrap();
    kb.run(format!("retract n(2). retract gone(_). long({}).", noise(1, 5000))).unwrap();
    kb.run("@first else cost(I, C + 1) :- price(I, C).").unwrap();
    kb
}

#[test]
fn the_first_format_is_read_and_extended() {
    let site = site_with_fixture("format-1");
    let expected = std::fs::read_to_string(fixtures().join("format-1.kb")).unwrap();
    assert_eq!(site.ok(&["dump", "--salvage"]), expected);
    assert_eq!(site.ok(&["dump"]), expected);

    let kb = Kb::open_with(site.path("db"), options()).unwrap();
    assert_eq!(numbers(&kb, "?- cost(_, C)."), [0, 251]);
    kb.run("retract @first. retract n(1). n(4).").unwrap();
    drop(kb);
    let kb = Kb::open_with(site.path("db"), options()).unwrap();
    assert_eq!(numbers(&kb, "?- cost(_, C)."), [0]);
    assert_eq!(numbers(&kb, "?- minus(N)."), [-4, -3]);
}

#[test]
fn the_first_dump_still_restores() {
    let site = Site::new();
    site.ok(&["run", fixtures().join("format-1.kb").to_str().unwrap()]);
    assert_eq!(site.ok(&["dump"]), site_with_fixture("format-1").ok(&["dump"]));
}

#[test]
fn every_kind_of_thing_survives_reopening_and_compacting() {
    let site = Site::new();
    let expected = dump(&fill(&site));
    assert_eq!(dump(&site.open()), expected);
    site.ok(&["compact"]);
    assert_eq!(dump(&site.open()), expected);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let site = site_with_fixture("format-1");
    site.write("db/sorites.head", "sorites store, format 2\nand then who knows what");
    let before = files(&site.path("db"));
    for command in [&["run", "-e", "p(1)."][..], &["dump"], &["dump", "--salvage"], &["verify"], &["compact"]]
    {
        assert!(site.refused(command).contains("has the newer format 2"));
    }
    assert!(files(&site.path("db")) == before);
}
