use super::{code, text};
use sorites::{Change, Code, Kb, Outcome, Result, Script};
use std::{fs, path::PathBuf};

struct Project {
    kb: Kb,
    folder: tempfile::TempDir,
}

impl Project {
    fn new() -> Project {
        Project { kb: Kb::in_memory(), folder: tempfile::tempdir().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// Gives what it removed.
    fn load(&self, name: &str, text: &str) -> Result<String> {
        self.kb.run(Script::file(self.write(name, text))).map(removed)
    }

    /// Types a statement in which `$path` is a file's.
    fn with_path(&self, statement: &str, name: &str) -> Result<String> {
        self.kb.run(Script::text(statement).set("path", self.path(name).to_str().unwrap())).map(removed)
    }

    fn ask(&self, body: &str) -> String {
        text(self.kb.ask(format!("?- {body}.")))
    }
}

fn removed(outcomes: Vec<Outcome>) -> String {
    let removal = |outcome| match outcome {
        Outcome::Change(Change::Reloaded { removed, .. }) => Some(removed.to_string()),
        _ => None,
    };
    outcomes.into_iter().filter_map(removal).collect()
}

#[test]
fn a_reload_reports_what_it_removed_and_keeps_what_others_state() {
    let project = Project::new();
    project.load("a.kb", "may(read). may(write). may(delete). @all can(X) :- may(X). flag.").unwrap();
    project.load("b.kb", "may(write).").unwrap();
    let removed = project.load("a.kb", "may(read).").unwrap();
    assert_eq!(removed, "2 facts (flag, may(delete)), 1 rule (@all), 2 relations (can, flag)");
    assert_eq!(project.ask("may(X)"), "read write");
    assert_eq!(project.load("a.kb", "may(read).").unwrap(), "");
    assert_eq!(project.load("b.kb", "?- may(X).").unwrap(), "1 fact (may(write))");
}

#[test]
fn a_failed_reload_leaves_the_old_file() {
    let project = Project::new();
    project.load("a.kb", "p(1).").unwrap();
    assert_eq!(code(project.load("a.kb", "p(2). q(X, Y) :- p(X).")), Code::Unbound);
    assert_eq!(project.ask("p(X)"), "1");
}

#[test]
fn a_reload_may_change_arities_columns_and_types() {
    let project = Project::new();
    project.load("a.kb", "relation p(a: int). p(1). q(X) :- p(a: X).").unwrap();
    project.load("a.kb", "relation p(b: text, c). p(x, 2). q(X, Y) :- p(b: X, c: Y).").unwrap();
    assert_eq!(project.ask("q(X, Y)"), "x,2");
    project.load("a.kb", "p(3).").unwrap();
    assert_eq!(code(project.kb.ask("?- p(b: X).")), Code::UnknownColumn);
}

#[test]
fn a_reload_that_breaks_another_files_rule_is_refused() {
    let project = Project::new();
    project.load("facts.kb", "p(1).").unwrap();
    project.load("rules.kb", "q(X) :- p(X).").unwrap();
    assert_eq!(code(project.load("facts.kb", "p(1, 2).")), Code::WrongArity);
}

#[test]
fn retract_takes_a_fact_from_every_source_until_one_is_reloaded() {
    let project = Project::new();
    project.load("a.kb", "p(1). p(2).").unwrap();
    project.load("b.kb", "p(1). p(3).").unwrap();
    project.kb.run("retract p(1).").unwrap();
    project.with_path("drop $path.", "a.kb").unwrap();
    assert_eq!(project.ask("p(X)"), "3");
    project.load("b.kb", "p(1). p(3).").unwrap();
    assert_eq!(project.ask("p(X)"), "1 3");
    assert_eq!(code(project.with_path("drop $path.", "a.kb")), Code::UnknownName);
}

#[test]
fn what_is_inserted_or_appended_has_no_owner() {
    let project = Project::new();
    project.load("a.kb", "p(1). insert p(X + 1) where p(X).").unwrap();
    project.write("more.tsv", "4\n");
    let appended = project.write("a.kb", r#"p(3). import facts p from "more.tsv"."#);
    project.kb.run(Script::file(appended).append(true)).unwrap();
    assert_eq!(project.ask("p(X)"), "1 2 3 4");
    project.load("a.kb", "").unwrap();
    assert_eq!(project.ask("p(X)"), "2 3 4");
}

#[test]
fn includes_and_imports_go_with_the_last_file_that_names_them() {
    let project = Project::new();
    project.write("lib/common.kb", r#"p(common). import facts p from "rows.tsv"."#);
    project.write("lib/rows.tsv", "row\n");
    project.load("a.kb", r#"p(a). include "lib/common.kb"."#).unwrap();
    project.load("b.kb", r#"include "lib/../lib/common.kb"."#).unwrap();
    project.load("a.kb", "p(a).").unwrap();
    assert_eq!(project.ask("p(X)"), "a common row");
    assert_eq!(project.load("b.kb", "").unwrap(), "2 facts (p(common), p(row))");
}

#[test]
fn a_data_file_owns_its_facts_in_each_relation() {
    let project = Project::new();
    project.write("e.tsv", "1\n2\n");
    project.with_path("import facts p from $path. import facts q from $path. p(7).", "e.tsv").unwrap();
    project.write("e.tsv", "2\n3\n");
    assert_eq!(project.with_path("import facts p from $path.", "e.tsv").unwrap(), "1 fact (p(1))");
    assert_eq!((project.ask("p(X)").as_str(), project.ask("q(X)").as_str()), ("2 3 7", "1 2"));
    project.with_path("drop $path.", "e.tsv").unwrap();
    assert_eq!(project.ask("p(X)"), "7");
}

#[test]
fn a_table_keeps_its_row_numbers_unless_it_outgrows_them() {
    let project = Project::new();
    let import = |name, rows| {
        project.write(name, rows);
        project.with_path("import table t from $path.", name).unwrap()
    };
    import("a.csv", "name\nann\nbob\n");
    import("b.csv", "name\ncy\n");
    assert_eq!(import("a.csv", "name\nann\nbob\n"), "");
    assert_eq!(project.ask("t(R, N)"), "1,ann 2,bob 3,cy");
    import("a.csv", "name\nann\nbob\ndi\n");
    assert_eq!(project.ask("t(R, N)"), "3,cy 4,ann 5,bob 6,di");
}

#[test]
fn an_empty_file_imports_a_relation_of_any_arity() {
    let project = Project::new();
    project.write("none.tsv", "");
    project
        .load("a.kb", r#"import facts blocked from "none.tsv". ok(U) :- U = ann, not blocked(U, _)."#)
        .unwrap();
    assert_eq!(project.ask("ok(U)"), "ann");
    let uses = r#"retract blocked(a, b). show blocked. export blocked to "out.tsv". drop ok. drop blocked."#;
    project.load("b.kb", uses).unwrap();
    assert_eq!(code(project.kb.ask("?- blocked(X).")), Code::UnknownRelation);
}

#[test]
fn a_glob_is_one_source() {
    let project = Project::new();
    project.write("parts/1.kb", "p(1).");
    project.write("parts/2.kb", "p(2).");
    project.with_path("include $path.", "parts/*.kb").unwrap();
    fs::remove_file(project.path("parts/1.kb")).unwrap();
    assert_eq!(project.with_path("include $path.", "parts/*.kb").unwrap(), "1 fact (p(1))");
}

#[cfg(unix)]
#[test]
fn a_link_stands_for_its_target_even_when_it_moves() {
    let project = Project::new();
    let point_at = |target: PathBuf| {
        let _ = fs::remove_file(project.path("live.kb"));
        std::os::unix::fs::symlink(target, project.path("live.kb")).unwrap();
        project.kb.run(Script::file(project.path("live.kb"))).unwrap();
    };
    point_at(project.write("v1.kb", "p(1)."));
    point_at(project.write("v2.kb", "p(2)."));
    assert_eq!(project.ask("p(X)"), "2");
    project.load("v2.kb", "p(3).").unwrap();
    assert_eq!(project.ask("p(X)"), "3");
}

#[test]
fn reloaded_fallbacks_keep_their_place_among_others() {
    let project = Project::new();
    project.load("a.kb", "item(x). else price(I, 1) :- item(I).").unwrap();
    project.kb.run("else price(I, 9) :- item(I).").unwrap();
    project
        .load("a.kb", "item(x). else price(I, 2) :- item(I), I = y. else price(I, 3) :- item(I).")
        .unwrap();
    assert_eq!(project.ask("price(x, P)"), "3");
}

#[test]
fn includes_cannot_form_a_cycle_or_close_their_callers_transaction() {
    let project = Project::new();
    project.write("b.kb", r#"include "a.kb"."#);
    assert_eq!(code(project.load("a.kb", r#"include "b.kb"."#)), Code::IncludeCycle);
    project.write("b.kb", "commit.");
    assert_eq!(code(project.load("a.kb", r#"begin. include "b.kb"."#)), Code::Transaction);
}

#[test]
fn an_export_is_readable_at_once_and_taken_back_if_the_run_fails() {
    let project = Project::new();
    let read = |name| fs::read_to_string(project.path(name)).ok();
    project.load("a.kb", r#"p(1). export p to "p.tsv". import facts q from "p.tsv"."#).unwrap();
    assert_eq!(project.ask("q(X)"), "1");

    let failing = r#"p(2). export p to "p.tsv". p(3). export p to "p.tsv". export p to "new.tsv". :- p(2)."#;
    assert_eq!(code(project.load("b.kb", failing)), Code::Violation);
    assert_eq!((read("p.tsv").as_deref(), read("new.tsv")), (Some("1\n"), None));

    project.load("b.kb", r#"begin. p(2). export p to "p.tsv". rollback."#).unwrap();
    assert_eq!(read("p.tsv").as_deref(), Some("1\n2\n"));
    assert_eq!(fs::read_dir(project.folder.path()).unwrap().count(), 3);
}
