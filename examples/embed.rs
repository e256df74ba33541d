//! Access control inside a Rust program: `cargo run --example embed`.

use serde::{Deserialize, Serialize};
use sorites::{Code, Kb, Options, Script, Value};

const POLICY: &str = r#"
    relation member(who: text, group: text).
    relation grant(group: text, action: text, folder: text).

    belongs(Who, Group) :- member(Who, Group).
    belongs(Who, Outer) :- belongs(Who, Inner), member(Inner, Outer).
    may(Who, Action, Path) :- belongs(Who, Group), grant(Group, Action, Folder), inside(Path, Folder).

    @separate_duties :- belongs(Who, payers), belongs(Who, auditors).
"#;

#[derive(Serialize)]
struct Grant<'a> {
    group: &'a str,
    action: &'a str,
    folder: &'a str,
}

#[derive(Deserialize)]
struct Membership<'a> {
    who: &'a str,
    groups: Vec<&'a str>,
}

fn main() -> sorites::Result<()> {
    let inside = |arguments: &[Value]| {
        let [path, folder] = [0, 1].map(|at| arguments[at].as_str().map(std::path::Path::new));
        Ok(path.zip(folder).is_some_and(|(path, folder)| path.starts_with(folder)).into())
    };
    // `Kb::open_with("access.db", …)` would keep it on disk.
    let kb = Kb::in_memory_with(Options::new().function("inside", 2, inside))?;

    // Running other text under this name would replace the policy, and leave the data.
    kb.run(Script::named("policy", POLICY))?;

    let mut transaction = kb.transaction()?;
    transaction.insert("member", [("ann", "payers"), ("bob", "auditors"), ("payers", "staff")])?;
    transaction.insert(
        "grant",
        [
            Grant { group: "staff", action: "read", folder: "/handbook" },
            Grant { group: "auditors", action: "read", folder: "/books" },
        ],
    )?;
    transaction.commit()?;

    let (may, snapshot) = (kb.prepare("may($who, read, $path)")?, kb.snapshot());
    for (who, path) in [("ann", "/handbook/leave.md"), ("ann", "/books/2026.csv"), ("bob", "/books/2026.csv")]
    {
        let is_allowed = snapshot.query(&may, [("who", who.into()), ("path", path.into())])?.next().is_some();
        println!("{who} {} read {path}", if is_allowed { "may" } else { "may not" });
    }

    let answers = snapshot.ask("?- member(Who, _), Groups = list(G) { belongs(Who, G) }.")?;
    for row in &answers {
        let Membership { who, groups } = row.read()?;
        println!("{who} belongs to {}", groups.join(", "));
    }

    match kb.insert("member", [("ann", "auditors")]) {
        Err(refusal) if refusal.code() == Code::Violation => println!("refused: {refusal}"),
        other => println!("added {}", other?),
    }
    Ok(())
}
