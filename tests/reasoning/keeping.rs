//! All of it survives a store, a dump and a file.

use assert_cmd::cargo::cargo_bin_cmd;
use std::path::Path;

const STATEMENTS: &str = r#"
    relation man(name: text). @die man(X) => mortal(X). ~mortal(zeus). rain or snow. ~rain. ~"Odd one"(1).
    shape(b1, cube). shape(b2, ball). seen(b1). ~seen(b2).
    rough stable(X) over shape = [{cube}, {cube}]. @known rough known(X) over shape from seen.
    a within b. b within *. * informs "x y". ~(b within a). (a within * => c informs c) within *."#;
const QUESTIONS: &str =
    "?- ~man(X), snow, ~\"Odd one\"(N). ?- ~stable(X), known(Y). ?- A within B. ?- * informs X.
    ?- ~(A within B). why ~man(zeus). show man. show.";

fn sorites(folder: &Path, arguments: &[&str]) -> String {
    let output = cargo_bin_cmd!("sorites").current_dir(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_store_and_its_dump_give_the_same_answers() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| sorites(folder.path(), arguments);
    std::fs::write(folder.path().join("all.kb"), STATEMENTS).unwrap();
    let expected = run(&["run", "--db", "one", "all.kb", "-e", QUESTIONS]);
    assert!(expected.contains("modus tollens"));
    assert_eq!(run(&["run", "--db", "one", "-e", QUESTIONS]), expected);
    let dump = run(&["dump", "--db", "one"]);
    std::fs::write(folder.path().join("dump.kb"), &dump).unwrap();
    assert_eq!(run(&["run", "--db", "two", "dump.kb", "-e", QUESTIONS]), expected);
    assert_eq!(run(&["dump", "--db", "two"]), dump);
}

#[test]
fn denials_and_formulas_come_back_from_files() {
    let folder = tempfile::tempdir().unwrap();
    for format in ["json", "jsonl", "csv", "tsv"] {
        let program = format!(
            r#"~p(1, (a within *)). ~p(2, ("x, y" informs [b] => * within 3)). export ~p to "p.{format}".
            import facts ~q from "p.{format}". ?- N = count {{ ~p(K, F), ~q(K, F) }}."#
        );
        assert_eq!(sorites(folder.path(), &["run", "--format", "csv", "-e", &program]), "N\n2\n");
    }
}
