//! TOML and YAML, as documents.

use super::*;

fn read(name: &str, text: &str) -> Result<Read> {
    file(name, text).import(Shape::Json, name)
}

/// Each leaf with its path, in order.
fn leaves(name: &str, text: &str) -> Vec<String> {
    let rows = read(name, text).unwrap().rows;
    let mut leaves: Vec<_> = rows.iter().map(|row| format!("{} {}", row[1], row[2])).collect();
    leaves.sort();
    leaves
}

#[test]
fn toml_gives_the_facts_of_the_same_json() {
    let toml = "version = 4\nat = 2026-03-01T10:00:00Z\nodd = [0xff, 1_000, -2.5e1, inf, true]\n\
                [[package]]\nname = 'zoë'\nneeds = []\n[[package]]\nsource.kind = \"a\\tb\"\n";
    let json = r#"{"version": 4, "at": "2026-03-01T10:00:00Z", "odd": [255, 1000, -25, "inf", true],
                   "package": [{"name": "zoë", "needs": []}, {"source": {"kind": "a\tb"}}]}"#;
    for name in ["a.toml", "app/Cargo.lock", "uv.lock"] {
        assert_eq!(leaves(name, toml), leaves("Pipfile.lock", json));
    }
}

#[test]
fn yaml_gives_the_facts_of_the_same_json() {
    let yaml = "base: &base {tls: true, port: 80}\r\nweb:\r\n  port: 443\r\n  <<: [*base]\r\n\
                200: [1.2.3, '9.0', 9.0, no, 007, ~, !!str 5, {}]\r\nnote: |\r\n  zoë\r\nnone:\r\n";
    let json = r#"{"base": {"tls": true, "port": 80}, "web": {"tls": true, "port": 443}, "none": null,
                   "200": ["1.2.3", "9.0", 9, "no", "007", null, "5", {}], "note": "zoë\n"}"#;
    assert_eq!(leaves("a.yml", yaml), leaves("a.json", json));
    assert_eq!(leaves("a.yaml", json), leaves("a.json", json));
}

#[test]
fn several_yaml_documents_are_numbered() {
    assert_eq!(leaves("a.yaml", "a: 1\n---\na: 2\n"), ["[0, a] 1", "[1, a] 2"]);
    assert!(leaves("a.yaml", "# nothing yet\n").is_empty());
}

#[test]
fn faults_are_named_by_line() {
    let deep = format!("- 1\n{}1", "- ".repeat(150));
    let long_key = ["a"; 70].join(".");
    for (name, text, cause) in [
        ("a.toml", "a = 1\nb = é", "not valid TOML"),
        ("a.toml", "a = 1\na = 2", "not valid TOML"),
        ("a.toml", &format!("[{long_key}]\n{long_key} = 1"), "100 deep"),
        ("a.yaml", "é: 1\nb: c: d", "not valid YAML"),
        ("a.yaml", "a: 1\na: 2", "twice"),
        ("a.yaml", "a: 1\n[b]: 2", "not text"),
        ("a.yaml", "a: 1\n<<: 2", "no mapping"),
        ("a.yaml", "a: &a\n  - *a", "its own value"),
        ("a.yaml", &deep, "100 deep"),
    ] {
        assert_refused(read(name, text), Code::BadData, &[name, "line 2", cause]);
    }
    assert_refused(file("a.toml", "a = 1").table("a.toml"), Code::UnknownFormat, &["import json"]);
}

#[test]
fn aliases_cannot_multiply_or_nest_without_end() {
    let chain = |length: usize, copies: usize| {
        let link = |n: usize| format!("- &a{} [{}]\n", n + 1, format!("*a{n},").repeat(copies));
        format!("- &a0 x\n{}", (0..length).map(link).collect::<String>())
    };
    assert_refused(read("a.yaml", &chain(30, 9)), Code::BadData, &["10 million"]);
    assert_refused(read("a.yaml", &chain(200, 1)), Code::BadData, &["100 deep"]);
}
