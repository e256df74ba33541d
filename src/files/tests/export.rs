//! What exports look like, and that they are whole or not there.

use super::*;

#[test]
fn each_format_has_its_usual_look() {
    let values = [0.into(), "a, \"b\"".into(), 67_108_863.into(), Value::Null];
    for (name, named, unnamed) in [
        ("a.csv", "id,note\n0,\"a, \"\"b\"\"\"\n67108863,\n", "0,\"a, \"\"b\"\"\"\n67108863,\n"),
        ("a.tsv", "id\tnote\n0\t\"a, \"\"b\"\"\"\n67108863\t\n", "0\t\"a, \"\"b\"\"\"\n67108863\t\n"),
        (
            "a.json",
            "[\n  {\"id\": 0, \"note\": \"a, \\\"b\\\"\"},\n  {\"id\": 67108863, \"note\": null}\n]\n",
            "[\n  [0, \"a, \\\"b\\\"\"],\n  [67108863, null]\n]\n",
        ),
        (
            "a.jsonl",
            "{\"id\": 0, \"note\": \"a, \\\"b\\\"\"}\n{\"id\": 67108863, \"note\": null}\n",
            "[0, \"a, \\\"b\\\"\"]\n[67108863, null]\n",
        ),
    ] {
        for (folder, expected) in [(Folder::new().declared("id, note"), named), (Folder::new(), unnamed)] {
            folder.export(name, 2, &values).unwrap();
            assert_eq!(folder.content(name), expected);
        }
    }
}

#[test]
fn no_text_is_a_formula_in_csv() {
    let folder = Folder::new().declared("=name");
    let values = ["=1+1", "+a", "-b", "@c", "\t=d", " =e", "'=f", "'g"].map(Value::from);
    folder.export("a.csv", 1, &[&values[..], &[(-5).into()]].concat()).unwrap();
    assert_eq!(folder.content("a.csv"), "'=name\n'=1+1\n'+a\n'-b\n'@c\n\"'\t=d\"\n\"' =e\"\n''=f\n'g\n-5\n");
}

#[test]
fn options_are_obeyed() {
    let folder =
        Folder::new().declared("a, b").with("delimiter", ";").with("missing", "?").with("header", false);
    let folder = folder.with("format", "csv");
    folder.export("a.txt", 2, &[Value::Null, "?".into()]).unwrap();
    assert_eq!(folder.content("a.txt"), "?;\"?\"\n");
}

#[test]
fn a_failed_export_changes_nothing() {
    let folder = file("a.csv", "old");
    assert_refused(folder.export("a.xlsx", 1, &[]), Code::UnknownFormat, &["a.xlsx", ".csv"]);
    assert_refused(folder.export("no/a.csv", 1, &[]), Code::Io, &["folder does not exist"]);
    assert_refused(folder.export("a.csv", 0, &[]), Code::UnknownFormat, &[".json"]);
    folder.cancel.cancel();
    assert_refused(folder.export("a.csv", 1, &[1.into()]), Code::Cancelled, &[]);
    assert_eq!(folder.content("a.csv"), "old");
    assert_eq!(fs::read_dir(folder.path.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = file("real.csv", "old");
    let real = folder.path.path().join("real.csv");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, folder.path.path().join("link.csv")).unwrap();
    folder.export("link.csv", 1, &[1.into()]).unwrap();
    assert_eq!(folder.content("real.csv"), "1\n");
    assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn many_numbers_keep_their_digits_and_their_order() {
    let numbers = || (0..1_100_000).map(|n| if n < 20_000 { n } else { n * 61 });
    let folder = Folder::new();
    folder.export("a.tsv", 1, &numbers().map(Value::from).collect::<Vec<_>>()).unwrap();
    assert!(folder.content("a.tsv").lines().eq(numbers().map(|n: i64| n.to_string())));
}

#[test]
fn facts_are_written_as_they_are_or_not_at_all() {
    let folder = Folder::new().declared("id, note");
    folder.export("a.facts", 2, &["7".into(), "\"a\" ".into(), (-1).into(), list([1.into()])]).unwrap();
    for value in [Value::Null, "a\tb".into(), "a\nb".into()] {
        assert_refused(
            folder.export("a.facts", 2, &[1.into(), value]),
            Code::Io,
            &["no way to spell", ".tsv"],
        );
    }
    assert_eq!(folder.content("a.facts"), "7\t\"a\" \n-1\t[1]\n");
}
