//! `learn … using grammar`

use crate::{kb, notices, refused, rows, show};
use sorites::Kb;

const PAPER: &str = "heard(split(itsbedtimenow, \"\")). heard(split(itsplaytimenow, \"\")).";
const WORDS: [(char, &str); 6] = [
    ('D', "a the"),
    ('A', "big old red small"),
    ('N', "bird cat dog horse mouse"),
    ('V', "bit chased likes sees"),
    ('P', "john mary peter susan"),
    ('I', "ate runs sleeps walked"),
];

/// Two hundred sentences of these forms, without spaces.
fn language(forms: &[&str], seed: u64) -> Kb {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut sentence = || {
        let form = forms[random.usize(..forms.len())];
        let classes = form.chars().filter_map(|class| WORDS.iter().find(|it| it.0 == class));
        classes.filter_map(|(_, words)| random.choice(Vec::from_iter(words.split(' ')))).collect::<String>()
    };
    kb(&(0..200).map(|number| format!("heard({number}, split({}, \"\")).", sentence())).collect::<String>())
}

fn classes(kb: &Kb) -> Vec<String> {
    let query = "?- g(pattern: [_C | _]), _L = list(_W) { g(_W, [_C | _], _) }, Class = join(_L, \" \").";
    kb.ask(query).unwrap().to_vec().unwrap()
}

#[test]
fn figure_20_finds_the_class_of_bed_and_play() {
    let kb = kb(&format!("{PAPER} learn g from heard using grammar."));
    assert_eq!(
        rows(&kb, "?- g(_, _P, Frequency), Text = join(_P, \" \")."),
        r#"1,"%2 0 b e d #2" 1,"%2 1 p l a y #2" 2,"%1 i t s %2 #2 t i m e n o w #1""#
    );
    assert_eq!(rows(&kb, "?- g_length(_G, _E, _Unlearned), Shorter = 1, _G + _E < _Unlearned."), "1");
}

#[test]
fn the_words_and_classes_of_generated_languages_are_found() {
    let languages: [&[&str]; 3] =
        [&["DANVDN"], &["DNVDN", "DANVDN", "DNVDAN", "DANVDAN"], &["DNI", "DNVDN", "PVDN", "PI"]];
    for (seed, forms) in (0..).zip(languages) {
        let kb = language(forms, seed);
        kb.run("learn g from heard using grammar.").unwrap();
        assert_eq!(rows(&kb, "?- g_length(G, E, Unlearned), 2 * (G + E) > Unlearned."), "");
        // A class may also have phrases, as names stand where `the dog` does.
        let words_of =
            |class: &String| Vec::from_iter(class.split(' ').filter(|it| !it.starts_with('%'))).join(" ");
        let found: Vec<String> = classes(&kb).iter().map(words_of).collect();
        for (_, words) in WORDS.iter().filter(|(class, _)| forms.concat().contains(*class)) {
            assert!(found.iter().any(|class| class == words), "{words} is not in {found:?}");
        }
    }
}

#[test]
fn the_aligner_encodes_and_decodes_a_sentence_by_the_grammar() {
    let kb = language(&["DANVDN"], 7);
    kb.run(
        "learn g from heard using grammar.
         align split(thesmallhorsechasedabird, \"\") to g as parse with best: 1, beam: 8.
         code(C) :- parse(code: C).
         align code to g as said with best: 1, beam: 8.",
    )
    .unwrap();
    assert_eq!(
        rows(&kb, "?- said(code: _Letters), Text = join(_Letters, \"\")."),
        "thesmallhorsechasedabird"
    );
}

#[test]
fn whatever_the_sequences_the_grammar_gives_them_and_is_no_longer() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pick = |from: &[String], most| {
            (0..random.usize(1..=most)).map(|_| &*from[random.usize(..from.len())]).collect::<String>()
        };
        let letters = ["a", "b", "c"].map(String::from);
        let words: Vec<String> = (0..4).map(|_| pick(&letters, 6)).collect();
        let facts: String =
            (0..12).map(|at| format!("heard({at}, split({}, \"\")).", pick(&words, 4))).collect();
        let kb = kb(&format!(
            "{facts} learn g from heard using grammar.
             letter(S, At, nth(L, At)) :- heard(S, L), At in 0..length(L) - 1.
             item(P, K, nth(P, K)) :- g(_, P, _), K in 0..length(P) - 1.
             upto(S, P, 1, At, At) :- g(_, P, _), letter(S, At, _).
             upto(S, P, 2, At, At) :- upto(S, P, 1, At, At), item(P, 1, N), is_number(N).
             upto(S, P, K + 1, From, To + 1) :- upto(S, P, K, From, To), item(P, K, X), letter(S, To, X).
             upto(S, P, K + 2, From, End) :- upto(S, P, K, From, To), item(P, K, C), covers(S, C, To, End).
             covers(S, C, From, To) :- upto(S, P, K, From, To), K = length(P) - 1, item(P, 0, C)."
        ));
        assert_eq!(rows(&kb, "?- heard(S, _L), not covers(S, \"%1\", 0, length(_L))."), "", "seed {seed}");
        assert_eq!(rows(&kb, "?- g_length(G, E, Unlearned), G + E > Unlearned + 0.2."), "", "seed {seed}");
    }
}

#[test]
fn marks_and_numbers_avoid_the_symbols_of_the_data() {
    let kb = kb(
        "heard([0, 1, 2, X, \"%1\", 3, 4, 5, 6, 7, 8]) :- X in {a, b, c}. learn g from heard using grammar.",
    );
    assert_eq!(rows(&kb, "?- g(a, Pattern, _)."), r##"["%3", 9, a, "#3"]"##);
}

#[test]
fn learning_again_replaces_the_grammar_unless_it_was_edited() {
    let kb = kb(&format!("{PAPER} learn g from heard using grammar."));
    kb.run("heard(split(itslunchtimenow, \"\")). learn g from heard using grammar.").unwrap();
    assert_eq!(classes(&kb), ["bed lunch play", "its %2 timenow"]);
    assert_eq!(classes(&crate::kb(&show(&kb, "g"))), classes(&kb));
    kb.run("retract g(bed, _, _).").unwrap();
    refused(&kb, "learn g from heard using grammar.", &["drop g"]);
}

#[test]
fn bounds_and_bad_input_are_told() {
    let kb = kb(&format!("{PAPER} text(abc)."));
    let told = notices(&kb, "learn g from heard using grammar with max_steps: 10.");
    assert!(told.contains("`max_steps: 10`") && !told.contains("share too little"), "{told}");
    refused(&kb, "learn h from text using grammar.", &["a pattern is a list", "split"]);
    refused(&kb, "learn h from heard using grammar with beam: 3.", &["no option `beam`"]);
    refused(&kb, "learn h from heard for class using grammar.", &["leave out `for`"]);
    refused(&kb, "test g.", &["`g`"]);
    refused(&kb, "revise g.", &["`g`"]);
}
