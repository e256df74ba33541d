use super::{generate, parse, printed, statements};
use crate::error::{Place, Source};
use crate::syntax::ast::{Expr, ExprKind, StatementKind};
use crate::value::{List, Number, Value};
use proptest::prelude::*;

fn kind(text: &str) -> StatementKind {
    statements(text).remove(0).kind
}

#[test]
fn every_statement_prints_as_it_is_written() {
    let program = r#"
        raining.
        ~flies(pingu).
        @step path(X, Z) :- path(X, Y), (edge(Y, Z) or edge(Z, Y)), not (shut(Y), late(Y)).
        @flat else shipping(O, 5) :- order(O, _).
        else shipping(any, 9).
        @adults :- age(P, A), A < 18.
        ?- N = count { edge(X, _) }, T = sum(S) { pay(X, S) } order by N desc, X limit 10.
        ?- loan("in": {car, tv}, amount: > 1000, age: 30..45, tags: [H | T]) limit $most.
        relation person(id, "2nd": text, age: int?).
        import table ~loan from "loans" with delimiter: ";", missing: ["?", na].
        export loan to $file.
        include "graph".
        include graph.
        retract edge(X, Y) where X > 3.
        retract @step.
        insert seen(X) where reach(a, X).
        drop edge.
        drop "edge".
        show.
        show ~flies.
        begin.
        commit.
        rollback.
        why ~(a within *).
        why not path(a, b).
        watch edge(a, X), possibly safe(X).
        unwatch 2.
        unwatch.
        @law penguin(X) => bird(X) and ~flies(X).
        * within (a within * and * informs a => b informs b).
        truth slow(X) <=> small(X) over kind.
        abduce wet(lawn) from rained, ~covered.
        rough stable(X) => safe(X) over shape = [{cube, ball}, all].
        @risk rough risky(X) over profile from defaulted.
        learn risk from loan for outcome using rough with ignore: [name].
        apply risk to applicant as verdict.
        test risk on holdout with folds: 10.
        revise risk."#;
    for line in program.trim().lines().map(str::trim) {
        assert_eq!(printed(line), line);
    }
}

#[test]
fn operators_bind_in_their_order() {
    for (bare, bracketed) in [
        ("-A * B + C mod D .. E - F - G", "(((-A) * B) + (C mod D)) .. ((E - F) - G)"),
        ("not X in 1..2, ~a within b or c", "((not (X in (1..2))), (~(a within b))) or c"),
        ("a or b => c => d <=> e", "((a or b) => (c => d)) <=> e"),
        ("X = 5-3", "X = 5 - 3"),
        ("X<-3", "X < (-3)"),
        ("p(age:-5)", "p(age: -5)"),
        ("a ⊂ b and c ⊨ d", "a within b, c informs d"),
    ] {
        assert_eq!(kind(&format!("?- {bare}.")), kind(&format!("?- {bracketed}.")), "{bare}");
    }
    assert_eq!(printed("?- X = ((1 + 2)) * (3 * 4) - (5 * 6)."), "?- X = (1 + 2) * (3 * 4) - 5 * 6.");
    assert_eq!(printed("test m with shift:-1."), "test m with shift: -1.");
}

#[test]
fn statement_words_are_keywords_only_where_a_statement_could_follow() {
    for fact in
        ["test(a).", "load(x, table).", "count(from, 3).", "why(p(a)).", "learn.", "else.", "show within b."]
    {
        assert!(matches!(kind(fact), StatementKind::Fact(_)), "{fact}");
        assert_eq!(printed(fact), fact);
    }
    for rule in ["show :- a.", "with(X):-from(X).", "@l begin:-a.", "else else:-a."] {
        assert!(matches!(kind(rule), StatementKind::Rule(_)), "{rule}");
    }
    for law in ["begin, commit.", "test => learn.", "~(a and b)."] {
        assert!(matches!(kind(law), StatementKind::Law { .. }), "{law}");
    }
    for why in ["why (a within b) within c.", "why * within a.", "why ~p."] {
        assert!(matches!(kind(why), StatementKind::Why(_)), "{why}");
    }
    assert_eq!(printed("'show'. 'test'."), "\"show\". test.");
}

#[test]
fn literals_have_one_value_however_they_are_written() {
    assert_eq!(
        printed(r#"p('ann', "\u{e9}\'\t", 1.0, -0.0, 1E3, - -2, 007)."#),
        r#"p(ann, "é'\t", 1, 0, 1000, 2, 7)."#
    );
    assert_eq!(
        printed("?- X in 1..5.?- X = 1.p(-9223372036854775808)."),
        "?- X in 1..5. ?- X = 1. p(-9223372036854775808)."
    );
}

#[test]
fn a_byte_order_mark_line_ends_and_comments_are_space() {
    let text = "\u{feff}% a\r\np(a). // b\r\n/* c. \"\r\n */ q(\"%\",\u{a0}b)\r\n.% end";
    let source = Source::new("test.kb", text);
    let places = statements(text).into_iter().map(|statement| Place::new(&source, statement.span));
    let found: Vec<_> = places.map(|place| (place.line(), place.text().to_owned())).collect();
    assert_eq!(found, [(2, "p(a).".into()), (4, "q(\"%\",\u{a0}b)\r\n.".into())]);
    assert_eq!(statements(" % nothing"), []);
}

#[test]
fn the_short_cut_for_plain_facts_agrees_with_the_grammar() {
    for atom in [r#"from(a, -1, "b\n", X, _, $c, null, -x, 2.5, by)"#, "p(1)"] {
        assert_eq!(kind(&format!("{atom}.")), kind(&format!("({atom}).")));
    }
}

#[test]
fn printed_programs_read_back_the_same() {
    for program in generate::programs(3000) {
        assert_eq!(statements(&printed(&program)), statements(&program), "{program}");
    }
}

fn value_of(expr: &Expr) -> Value {
    match &expr.kind {
        ExprKind::Value(value) => value.clone(),
        ExprKind::List { items, tail: None } => {
            Value::List(List::new(items.iter().map(value_of).collect()).unwrap())
        }
        other => panic!("{other:?} is no value"),
    }
}

fn values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_filter_map("finite", |float| Number::from_f64(float).map(Value::Number)),
        "-?[0-9]{1,40}".prop_map(|digits| Value::Number(Number::parse(&digits).unwrap())),
        "(?s).{0,6}|[a-zé][a-zA-Z0-9_ß中]{0,3}|not|null|from|show".prop_map(|text| text.as_str().into()),
    ];
    scalar.prop_recursive(3, 12, 4, |inner| {
        prop::collection::vec(inner, 0..4).prop_map(|items| Value::List(List::new(items).unwrap()))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn printed_values_read_back_the_same(value in values()) {
        let StatementKind::Fact(fact) = kind(&format!("p({value}).")) else { panic!("{value} makes no fact") };
        prop_assert_eq!(fact.children().map(value_of).collect::<Vec<_>>(), [value]);
    }
}

#[test]
fn every_plain_word_is_one_token() {
    let letters = (char::MIN..=char::MAX).filter(|letter| letter.is_lowercase());
    for word in letters.map(|letter| format!("{letter}{letter}_Z9")) {
        assert!(crate::value::is_plain_word(&word));
        assert_eq!(parse(&format!("p({word}).")).unwrap(), statements(&format!("p('{word}').")));
    }
}
