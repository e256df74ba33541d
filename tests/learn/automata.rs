//! Recurrent networks, and their automata.

use super::{kb, refused, report, rows, show};
use sorites::Kb;

#[path = "../../benches/extraction/tomita.rs"]
mod tomita;

#[test]
fn every_tomita_grammar_is_recovered() {
    for grammar in tomita::GRAMMARS {
        let kb = Kb::in_memory();
        kb.run("relation word(text, accepted).").unwrap();
        kb.insert("word", tomita::strings(6).map(|text| (text.clone(), (grammar.accepts)(&text)))).unwrap();
        let learned = report(&kb, "learn machine from word for accepted using automaton.");
        assert!(grammar.is_stored_in(&kb).unwrap(), "{learned}");
    }
}

#[test]
fn lists_and_several_classes_make_a_machine_that_is_its_source() {
    let data = "relation walk(id, moves, side).
        path([], 0). path([up | P], (N + 1) mod 3) :- path(P, N), length(P) < 5. path([stay | P], N) :- path(P, N), length(P) < 5.
        walk(P, P, N) :- path(P, N).";
    let kb = kb(&format!("{data} learn net from walk for side using recurrent."));
    let learned = report(&kb, "learn machine from walk using automaton with model: net.");
    assert_eq!((learned.accuracy, learned.fidelity.unwrap().share), (1.0, 1.0));
    assert_eq!(rows(&kb, "?- machine_next(S, up, T)."), "0,1 1,2 2,0");
    for model in ["net", "machine"] {
        let copy = super::kb(&format!("{data} {}", show(&kb, model)));
        assert_eq!(rows(&copy, &format!("?- {model}(P, N).")), rows(&kb, "?- path(P, N)."));
    }
    kb.run("relation new(id, moves). new(1, [up, up, up, up]). new(2, [down]). new(3, null). apply net to new as seen.
        learn net from walk for side using recurrent with units: 5.").unwrap();
    assert_eq!(rows(&kb, "?- seen(R, N)."), "1,1 3,0");
}

#[test]
fn what_holds_no_strings_is_refused() {
    let kb = kb("relation t(id, s, n, c). t(1, a, 10, yes). t(2, b, 11, no). learn m from t for c.");
    refused(&kb, "learn a from t for c using automaton.", &["which column"]);
    refused(&kb, "learn a from t for c using automaton with column: n.", &["10, which is no string"]);
    refused(
        &kb,
        "learn a from t for c using automaton with column: s, model: m.",
        &["not a whole recurrent"],
    );
    refused(
        &kb,
        "t(3, repeat(a, 2000), 0, no). learn a from t for c using recurrent with column: s.",
        &["1000 symbols"],
    );
}
