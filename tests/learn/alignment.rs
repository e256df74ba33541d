//! The examples of Wolff's paper on multiple alignment, by their figures, and what holds of any alignment.

use crate::{kb, notices, refused, rows, show};
use sorites::{Kb, Outcome};

/// A pattern a line, each with an optional `* frequency`.
fn stored(patterns: &str) -> Kb {
    let fact = |line: &str| {
        let (pattern, frequency) = line.split_once('*').unwrap_or((line, "1"));
        format!("old(split({pattern:?}), {frequency}).\n")
    };
    kb(&patterns.lines().map(fact).collect::<String>())
}

fn align(kb: &Kb, new: &str) {
    kb.run(format!("align split({new:?}) to old as it.")).unwrap();
}

/// One list of each alignment, by rank.
fn column(kb: &Kb, name: &str) -> Vec<String> {
    let answers = kb.ask(format!("?- it(rank: R, {name}: _L), Text = join(_L, \" \").")).unwrap();
    answers.to_vec::<(u32, String)>().unwrap().into_iter().map(|(_, text)| text).collect()
}

fn best(kb: &Kb, new: &str, name: &str) -> String {
    align(kb, new);
    column(kb, name).remove(0)
}

fn chances(kb: &Kb, symbols: &str) -> String {
    rows(kb, &format!("?- it_symbol(_, S, P), S in {{{symbols}}}."))
}

const ENGLISH: &str = "S NP #NP V #V #S
    NP N #N Q #Q #NP
    Q P #P N #N #Q
    N Np 0 t h e m #N
    N Np 1 s i x #N
    N Ns 0 o n e #N
    P 2 o f #P
    V Vp 2 d o #V
    V Vs 2 d o e s #V
    S PL NP Np Q Vp #S
    S SG NP Ns Q Vs #S";

#[test]
fn figure_3_parses_with_agreement() {
    let kb = stored(ENGLISH);
    assert_eq!(best(&kb, "s i x o f t h e m d o", "code"), "PL 1 2 Np 0 2");
    assert_eq!(
        column(&kb, "unified")[0],
        "S PL NP N Np 1 s i x #N Q P 2 o f #P N Np 0 t h e m #N #Q #NP V Vp 2 d o #V #S"
    );
    assert_eq!(best(&kb, "o n e o f t h e m d o e s", "code"), "SG 0 2 Np 0 2");
}

#[test]
fn figure_4_produces_the_sentence_from_its_code() {
    assert_eq!(best(&stored(ENGLISH), "PL 1 2 Np 0 2", "code"), "s i x o f t h e m d o");
}

#[test]
fn figure_6_recognises_and_produces_unary_numbers() {
    let (kb, four) = (stored("X a 0 #X\nX b X #X 1 #X"), "X b X b X b X b X a 0 #X 1 #X 1 #X 1 #X 1 #X");
    assert_eq!(best(&kb, "0 1 1 1 1", "unified"), four);
    align(&kb, "0");
    assert_eq!(column(&kb, "unified")[4], four);
}

const BITS: [(u8, u8); 4] = [(0, 0), (0, 1), (1, 0), (1, 1)];

#[test]
fn figure_8_adds_two_bits() {
    let kb = stored("A 1 1 S 0 C 1\nA 1 0 S 1 C 0\nA 0 1 S 1 C 0\nA 0 0 S 0 C 0");
    for (a, b) in BITS {
        assert_eq!(best(&kb, &format!("A {a} {b} S C"), "inferred"), format!("{} {}", a ^ b, a & b));
    }
}

#[test]
fn figure_10_feeds_xor_into_not() {
    let kb = stored(
        "XOR 1 1 A 0 #A\nXOR 1 0 A 1 #A\nXOR 0 1 A 1 #A\nXOR 0 0 A 0 #A
         A 1 #A NOT R 0 #R\nA 0 #A NOT R 1 #R\nNOTXOR XOR NOT R #R #NX",
    );
    for (a, b) in BITS {
        let expected = format!("XOR {} #A NOT R {} #R", a ^ b, 1 - (a ^ b));
        assert_eq!(best(&kb, &format!("NOTXOR {a} {b} A #NX"), "inferred"), expected);
    }
}

#[test]
fn figure_11_draws_a_syllogism() {
    let kb = stored("X #X human true => mortal true\nX Socrates #X\nX Zeus #X");
    assert_eq!(best(&kb, "Socrates human true =>", "code"), "mortal true");
}

#[test]
fn figure_12_corrects_a_spelling() {
    let kb =
        stored("%I3 i n f o r m a t i o n #I3\n%F1 f o r m a t i v e #F1\n%C1 c o m p u t a t i o n #C1");
    align(&kb, "i m f o r m t i x o n");
    assert_eq!(column(&kb, "code"), ["%I3 n a #I3", "%F1 a v e #F1", "%C1 c p u t a #C1"]);
}

#[test]
fn figure_13_inherits_through_two_levels() {
    let kb = stored(
        "baguette bread #bread long white crusty #baguette
         bread food fat small #fat protein medium #protein carbohydrate large #carbohydrate #food flour yeast water #bread
         food fat #fat protein #protein carbohydrate #carbohydrate sustains_life organic #food
         cheese food fat large #fat protein large #protein carbohydrate small #carbohydrate #food milk #cheese",
    );
    assert_eq!(
        best(&kb, "sustains_life long crusty", "code"),
        "baguette small medium large organic flour yeast water white #baguette"
    );
}

#[test]
fn figures_14_and_15_deduce_and_abduce() {
    let kb = stored(
        "name Tibbs #name\nname Tweety #name
         bird name #name warm_blooded wings feathers #bird * 59
         mammal name #name warm_blooded furry #mammal * 41
         reptile name #name cold_blooded scaly #reptile * 30",
    );
    align(&kb, "mammal Tibbs");
    assert_eq!(chances(&kb, "furry, warm_blooded, wings"), "furry,1 warm_blooded,1");
    align(&kb, "Tibbs warm_blooded");
    assert_eq!(chances(&kb, "bird, mammal, reptile"), "bird,0.59 mammal,0.41");
    assert_eq!(rows(&kb, "?- it(rank: R, relative: P), P > 0."), "1,0.59 2,0.41");
}

#[test]
fn figure_16_follows_a_chain() {
    let kb = stored("London Leeds\nLeeds York\nYork Durham\nDurham Edinburgh\nLondon Bath\nYork London");
    assert_eq!(best(&kb, "London Edinburgh", "inferred"), "Leeds York Durham");
}

#[test]
fn figures_18_and_19_override_a_default() {
    let kb = stored(
        "baguette bread #bread long colour #colour crusty #baguette * 100
         bread food #food flour yeast water #bread * 200
         food sustains_life organic #food * 500
         standard baguette colour white #colour #baguette #standard * 55
         special baguette colour brown #colour #baguette rustic #special * 45",
    );
    align(&kb, "sustains_life long crusty");
    assert_eq!(chances(&kb, "baguette, white, brown"), "baguette,1 brown,0.45 white,0.55");
    align(&kb, "sustains_life long crusty rustic");
    assert_eq!(chances(&kb, "baguette, white, brown"), "baguette,1 brown,1");
}

#[test]
fn every_row_keeps_its_order_and_every_column_one_symbol() {
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pattern = || Vec::from_iter((0..random.usize(1..7)).map(|_| random.u8(..8)));
        let facts: Vec<String> = (0..6).map(|_| format!("old({:?}).", pattern())).collect();
        let statement = format!("align {:?} to old as it with beam: 2.", pattern());
        let (forwards, backwards) =
            (kb(&facts.concat()), kb(&facts.iter().rev().cloned().collect::<String>()));
        [&forwards, &backwards].iter().for_each(|kb| drop(kb.run(&*statement).unwrap()));
        assert_eq!(show(&forwards, "it"), show(&backwards, "it"));

        let query =
            "?- it(rank: _K, unified: U, code: C), Rows = list([_P, _At]) { it_row(_, _K, _, _P, _At) }.";
        type Found = (Vec<u8>, Vec<u8>, Vec<(Vec<u8>, Vec<Option<usize>>)>);
        for (unified, code, rows) in forwards.ask(query).unwrap().to_vec::<Found>().unwrap() {
            let mut depths = vec![0; unified.len()];
            for (symbols, positions) in rows {
                assert!(positions.iter().flatten().is_sorted_by(|a, b| a < b), "seed {seed}");
                for (symbol, at) in symbols.into_iter().zip(positions).filter_map(|(it, at)| Some((it, at?)))
                {
                    assert_eq!(unified[at], symbol, "seed {seed}");
                    depths[at] += 1;
                }
            }
            let alone = unified.iter().zip(depths).filter(|&(_, depth)| depth == 1);
            assert_eq!(code, alone.map(|(&symbol, _)| symbol).collect::<Vec<_>>(), "seed {seed}");
        }
    }
}

#[test]
fn a_slip_or_a_few_symbols_retrieve_their_pattern() {
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<String> =
        (0..2_000).map(|_| (0..random.usize(8..14)).map(|_| random.lowercase()).collect()).collect();
    let kb = kb("word(W, split(W, \"\")) :- listed(W). typo(W, split(T, \"\")) :- typed(W, T).");
    kb.insert("listed", words.iter().map(|word| (word,))).unwrap();
    let typed = words.iter().take(40).enumerate().map(|(number, word)| {
        let (start, end) = word.split_at(random.usize(1..7));
        let typed = match number % 4 {
            0 => format!("{start}x{end}"),
            1 => format!("{start}x{}", &end[1..]),
            2 => format!("{start}{}{}{}", &end[1..2], &end[..1], &end[2..]),
            _ => format!("{}{}", &word[..3], &word[word.len() - 3..]),
        };
        (word, typed)
    });
    kb.insert("typed", typed).unwrap();
    kb.run("align typo to word as fix with best: 1.").unwrap();
    assert_eq!(rows(&kb, "?- typed(W, T), not fix(new: W, patterns: [W])."), "");
}

#[test]
fn among_a_few_words_a_slip_is_not_explained_by_a_long_word_or_by_several() {
    let kb = kb(r#"word(W, split(W, "")) :-
            W in {anticyclone, cat, computation, diets, inborn, leaned, lode, memoir}.
        meant(cta, cat). meant(odiets, diets). meant(dnets, diets). meant(onborn, inborn). meant(loed, lode).
        typo(T, split(T, "")) :- meant(T, _).
        align typo to word as fix."#);
    assert_eq!(rows(&kb, "?- meant(T, W), not fix(new: T, rank: 1, patterns: [W])."), "");
}

#[test]
fn single_letters_can_still_mark_slots_and_link_a_chain() {
    assert_eq!(best(&stored("x a o y\nx b x y i y"), "o i i", "code"), "x b b a y");
    assert_eq!(best(&stored("a b\nb c\nc d"), "a d", "inferred"), "b c");
}

#[test]
fn patterns_that_are_read_in_several_batches_share_their_symbols() {
    let kb = kb("old(N, [N div 200, -1 - N mod 200, end]) :- N in 0..17000.
         align [84, -200, end] to old as it with best: 1, beam: 1.");
    assert_eq!(rows(&kb, "?- it(patterns: P, code: C)."), "[16999],[]");
}

#[test]
fn no_new_patterns_have_no_alignments() {
    let kb = kb("old([a, b]). new([a]). align new to old as it with best: 1.");
    assert!(show(&kb, "it").starts_with("% aligned to old with best: 1\n"));
    kb.run("retract new([a]). align new to old as it.").unwrap();
    assert_eq!(rows(&kb, "?- it(rank: R)."), "");
}

#[test]
fn the_layouts_are_those_of_the_paper() {
    let drawn = |kb: &Kb, new: &str, layout: &str| match kb
        .run(format!("align split({new:?}) to old with best: 1, draw: {layout}."))
        .unwrap()
        .pop()
    {
        Some(Outcome::Source(text)) => text.lines().skip(1).map(String::from).collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    let word = drawn(&stored("i n f o r m a t i o n"), "i m f o r m t i x o n", "rows");
    assert_eq!(
        word,
        ["0 i m f o r m   t i x o n 0", "  |   | | | |   | |   | |", "1 i n f o r m a t i   o n 1"]
    );
    let cat = drawn(&stored("name Tibbs #name\nmammal name #name furry"), "mammal Tibbs", "columns");
    let expected = [
        "mammal --------- mammal",
        "         name -- name",
        "Tibbs -- Tibbs",
        "         #name - #name",
        "                 furry",
    ];
    assert_eq!(cat, expected);
}

#[test]
fn a_search_says_which_bound_it_reached() {
    let kb = stored(ENGLISH);
    let told =
        |options: &str| notices(&kb, &format!("align split(sixofthemdo, \"\") to old with {options}."));
    assert_eq!(told("best: 1"), "");
    assert!(told("max_rows: 3").contains("`max_rows: 3`"));
    assert!(told("max_steps: 5000").contains("`max_steps: 5000`"));
    assert!(notices(&kb, "align split(sixofthemdoit, \"\") to old with beam: 1.").contains("`beam: 1`"));
    assert!(notices(&kb, "align [zzz] to old.").contains("no stored pattern has"));
    assert!(notices(&kb, "align [\"PL\", 1] to old with beam: 1.").contains("text never matches a number"));
}

#[test]
fn bad_input_is_refused_and_stores_nothing() {
    let kb = kb(
        "old([a, b]). text(abc). rare([a], 0). named([a], first). wide([a], 1, 2). hollow([]).
         relation none(pattern). twice(n, [a]). twice(n, [b]). taken(1). learn model from old using grammar.",
    );
    for (statement, words) in [
        ("[a] to text as it", "a pattern is a list, not abc"),
        ("[a] to rare as it", "frequency cannot be 0"),
        ("[a] to named as it", "a name goes before it"),
        ("[a] to wide as it", "2 columns follow"),
        ("[a] to hollow as it", "cannot be empty"),
        ("[a] to none as it", "has no patterns"),
        ("[a] to olt as it", "did you mean `old`"),
        ("[] to old as it", "cannot be empty"),
        ("7 to old as it", "a pattern is a list, not 7"),
        ("\"a b c\" to old as it", "split(\"a b c\")"),
        ("twice to old as it", "named n"),
        ("[a] to old as it with best: 0", "from 1 to 1000"),
        ("[a] to old as it with draw: true", "`rows` or `columns`"),
        ("[a] to old as taken", "already has facts"),
        ("[a] to model as model", "already has facts"),
        (&format!("{:?} to old as it", [1; 5_001]), "5,001 symbols"),
    ] {
        refused(&kb, &format!("align {statement}."), &[words]);
    }
    refused(&kb, "?- it_row(_, _, _, _, _).", &["it_row"]);
}
