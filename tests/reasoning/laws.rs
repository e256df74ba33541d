use crate::{holds, kb, proof, refused, rows, truth};
use sorites::{Code, Script};

#[test]
fn proofs_name_the_four_modi() {
    let kb = kb("p(X) => q(X). r or s. ~(t and u). p(1). ~q(2). ~r. t.");
    let by = |goal| proof(&kb, goal).steps.pop().unwrap().by;
    let expected = ["modus ponens", "modus tollens", "modus tollendo ponens", "modus ponendo tollens"];
    assert_eq!(["q(1)", "~p(2)", "s", "~u"].map(by), expected);
}

#[test]
fn conditions_hold_in_every_direction_and_are_never_concluded() {
    let kb = kb("relation age(who, years). age(ann, 30). age(bob, 12). banned(cy).
        age(who: P, years: >= 18), not banned(P), is_text(P) => adult(P). ~adult(bob). ~adult(cy).");
    assert_eq!(rows(&kb, "?- adult(P)."), "ann");
    assert_eq!(rows(&kb, "?- ~age(P, A)."), "bob, 30");
    assert_eq!(truth(&kb, "banned(bob)"), "false");
    assert_eq!(truth(&kb, "age(bob, 99)"), "false");
    assert_eq!(truth(&kb, "age(cy, 99)"), "unknown");
}

#[test]
fn a_relation_may_take_a_functions_name_after_the_law() {
    let kb = kb("contains(Box, lead) => heavy(Box). contains(a, lead). ~heavy(b).");
    assert!(holds(&kb, "heavy(a), ~contains(b, lead)"));
}

#[test]
fn malformed_laws_are_refused() {
    let kb = kb("");
    refused(&kb, "p(X) => q(X, Y).", Code::Unbound, &["`Y`"]);
    refused(&kb, "p(X) => q(X, _).", Code::Unbound, &["`_`"]);
    refused(&kb, "p(X) => not q(X).", Code::Misplaced, &["condition"]);
    refused(&kb, "p(X), Y > 1 => q(X, Y).", Code::Unbound, &["`Y`"]);
    refused(&kb, "p(X) => p(X, X).", Code::WrongArity, &[]);
    refused(&kb, "p(X), X > $n => q(X).", Code::BadParameter, &[]);
    refused(&kb, "@a p(X), not q(X) => r(X). ~p(X) => q(X).", Code::Unstratified, &["backward step of @a"]);
    let wide: Vec<_> = (0..40).map(|at| format!("(a{at} and b{at})")).collect();
    refused(&kb, &format!("{}.", wide.join(" or ")), Code::TooComplex, &[]);
}

#[test]
fn contradictions_are_refused_with_both_proofs() {
    let kb = kb("@fly bird(X) => flies(X). @walk penguin(X) => ~flies(X). bird(pingu).");
    refused(&kb, "penguin(pingu).", Code::Contradiction, &["@fly", "@walk", "bird(pingu)", "penguin(pingu)"]);
    refused(&kb, "begin. ~bird(pingu). commit. retract ~bird(_).", Code::Contradiction, &["pingu"]);
    refused(&kb, "late(T) :- T > 5. ~late(7).", Code::Contradiction, &["late(7)"]);
    refused(&kb, "~(a(X, Y) and b(Y, Z) and Z > X). a(1, 2). b(2, 3).", Code::Contradiction, &[]);
    kb.run("ok(1). ~ok(X) :- bird(_), X = 1, not spared. spared.").unwrap();
    refused(&kb, "retract spared.", Code::Contradiction, &["ok(1)"]);
}

#[test]
fn open_products_are_not_built_for_a_commit_or_a_bound_question() {
    let kb = kb("wide(X, _A, _B, _C) => seen(X).
        wide(N, N, N, N) :- N in 1..3000. ~seen(N) :- N in 5001..8000. ~wide(0, 0, 0, 0).");
    assert!(holds(&kb, "~wide(5001, 1, 2, 3)"));
    assert_eq!(truth(&kb, "wide(5001, _, _, _)"), "false");
}

#[test]
fn possibly_follows_whether_a_relation_is_open() {
    let kb = kb("thing(a). thing(b). red(a). maybe(X) :- thing(X), possibly red(X).");
    assert_eq!(rows(&kb, "?- maybe(X)."), "a");
    kb.run("~red(c).").unwrap();
    assert_eq!(rows(&kb, "?- maybe(X)."), "a; b");
    kb.run("pale(X) :- thing(X), not red(X). warm(X) :- red(X).").unwrap();
    assert_eq!([truth(&kb, "pale(z)"), truth(&kb, "warm(z)")], ["false", "unknown"]);
}

#[test]
fn some_value_is_any_value() {
    let kb = kb("parent(X, _Y) => adult(X). ~(parent(X, Y) and X = Y). ~adult(bob).
        twin(X) => parent(X, a) or parent(X, b). twin(cy).");
    let truths = ["parent(bob, _)", "parent(_, _)", "parent(cy, _)", "parent(di, _)", "parent(_, bob)"];
    assert_eq!(truths.map(|it| truth(&kb, it)), ["false", "true", "true", "unknown", "unknown"]);
    assert_eq!(
        kb.ask(Script::text("truth adult($who).").set("who", "cy")).unwrap().to_vec::<&str>().unwrap(),
        ["true"]
    );
    refused(&kb, "truth adult(X).", Code::Unbound, &["`X`"]);
    refused(&kb, "truth adlt(cy).", Code::UnknownRelation, &["adult"]);
}

#[test]
fn why_gives_just_the_laws_that_the_cases_need() {
    let kb = kb("@a cloudy => rain or snow. @b rain => wet. @c snow => wet. @d wet => slow. cloudy.");
    let steps = proof(&kb, "wet").steps;
    let mut laws: Vec<_> = steps.iter().filter_map(|step| step.rule.as_deref()).collect();
    laws.sort_unstable();
    assert_eq!(laws, ["@a", "@b", "@c"]);
    assert!(steps.iter().any(|step| step.fact == "cloudy" && step.by == "stated"));
}

#[test]
fn a_law_goes_with_its_label_or_its_source() {
    let kb = kb("~mortal(zeus).");
    kb.run(Script::named("myth", "@die man(X) => mortal(X).")).unwrap();
    refused(&kb, "drop mortal.", Code::InUse, &["@die"]);
    kb.run("man(Y) => mortal(Y). @die god(X) => ~mortal(X).").unwrap();
    assert!(!holds(&kb, "~man(zeus)"));
    kb.run("retract @die. drop mortal.").unwrap();
    refused(&kb, "?- ~mortal(X).", Code::UnknownRelation, &[]);
    kb.run(Script::named("myth", "nymph(X) => shy(X).")).unwrap();
    kb.run(Script::named("myth", "")).unwrap();
    refused(&kb, "?- nymph(X).", Code::UnknownRelation, &[]);
}
