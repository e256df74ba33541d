use crate::{holds, kb, proof, refused, rows, truth};
use sorites::Code;

/// External, internal, metaphysical and phenomenal.
const MODES: [&str; 4] = ["E within *", "* within E", "E within E", "(E within * and * within E)"];

fn mode(at: usize, entity: &str) -> String {
    MODES[at].replace('E', entity)
}

/// Each pair of modes, included in one way or the other, and written with either operator.
fn forms() -> impl Iterator<Item = (usize, usize, String)> {
    (0..16).map(|form| {
        let (p, q) = (form / 4, form % 4);
        let implication = format!("({} => {})", mode(p, "a"), mode(q, "b"));
        let implication = if form % 3 == 0 { implication.replace("within", "informs") } else { implication };
        (
            p,
            q,
            if (p + q) % 2 == 0 {
                format!("{implication} within t.")
            } else {
                format!("* within {implication}.")
            },
        )
    })
}

#[test]
fn modus_ponens_has_sixteen_forms() {
    let premises = ["a within x.", "x within a.", "a within x. x within a.", "a within x. y within a."];
    for (p, q, implication) in forms() {
        let kb = kb(&implication);
        assert!(!holds(&kb, "b within * or * within b"), "{implication}");
        kb.run(premises[p]).unwrap();
        let modes = [0, 1, 2].map(|at| holds(&kb, &mode(at, "b")));
        assert_eq!(modes, [q != 1, q != 0, q == 2], "{implication}");
        assert_eq!(proof(&kb, &mode(q % 3, "b")).steps.pop().unwrap().by, "modus ponens");
    }
}

#[test]
fn modus_tollens_has_sixteen_forms() {
    for (p, q, implication) in forms() {
        let kb = kb(&format!("{implication} ~({}).", mode(if q == 3 { p % 2 } else { q }, "b")));
        if p == 3 {
            assert!(!holds(&kb, "~(a within *) or ~(* within a)"), "{implication}");
            kb.run("y within a.").unwrap();
        }
        let denied = [0, 1, 2].map(|at| holds(&kb, &format!("~({})", mode(at, "a"))));
        assert_eq!(denied, [0, 1, 2].map(|at| at == p % 3), "{implication}");
        assert_eq!(proof(&kb, &format!("~({})", mode(p % 3, "a"))).steps.pop().unwrap().by, "modus tollens");
    }
}

#[test]
fn rectus_concludes_and_obliquus_only_guesses() {
    assert_eq!(rows(&kb(""), "?- intention(I, A), I within A."), "");
    let kb = kb("* within cell. (leak informs * => alarm informs *) within *. alarm within log.");
    assert_eq!(rows(&kb, "?- intention(I, A)."), "");
    kb.run("intention(life, cell).").unwrap();
    assert_eq!(proof(&kb, "life within cell").steps.pop().unwrap().by, "modus rectus");
    assert_eq!(rows(&kb, "?- P within belief."), "(leak within *)");
    assert!(!holds(&kb, "leak within *"));
}

#[test]
fn the_operators_are_atoms_in_rules_laws_and_changes() {
    let kb = kb("part(piston, engine). P within W :- part(P, W). engine within car. wire informs lamp.
        X within car => insured(X). ~insured(dog). lamp informs driver.");
    assert_eq!(rows(&kb, "?- insured(X)."), "engine; piston");
    assert_eq!(rows(&kb, "?- wire informs X."), "driver; lamp");
    assert_eq!(rows(&kb, "?- X informs *, not * informs X."), "wire");
    assert_eq!([truth(&kb, "dog within piston"), truth(&kb, "cat within piston")], ["false", "unknown"]);
    refused(&kb, "dog within engine.", Code::Contradiction, &["dog"]);
    refused(&kb, "* within *.", Code::Misplaced, &["`*`"]);
    kb.run("retract engine within _.").unwrap();
    assert_eq!(rows(&kb, "?- piston within X."), "engine");
}

#[test]
fn formulas_are_values_that_sort_last_and_match_patterns() {
    let kb =
        kb("v((a within *)). v([1]). v((~(a informs -1) or (* informs [b] <=> (a within b) within c))).");
    let printed = "[1]; (a within *); ((~(a informs -1)) or (* informs [b] <=> (a within b) within c))";
    assert_eq!(rows(&kb, "?- v(F)."), printed);
    assert!(printed.split("; ").all(|value| holds(&kb, &format!("v({value})"))));
    assert_eq!(rows(&kb, "?- v((a within X))."), "");
    assert_eq!(rows(&kb, "?- v((~(_ informs N) or (_ <=> F within _)))."), "-1, (a within b)");
    refused(&kb, "n(a). n((X within X)) :- n(X). ?- n(X).", Code::Fault, &[]);
}

#[test]
fn an_inclusion_expands_to_a_depth() {
    let kb = kb("include expansion. a within b. expand(a, b, 1).");
    assert_eq!(rows(&kb, "?- F within a."), "(a informs b); (b informs a)");
    kb.run("expand(a, b, 2).").unwrap();
    assert!(holds(&kb, "(b informs (a informs b)) within (a informs b)"));
    assert!(!holds(&kb, "(((_ informs _) informs _) informs _) within *"));
}
