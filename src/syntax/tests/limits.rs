use super::{formatted, generate, parse, printed, statements};
use crate::error::Code;
use crate::syntax::ast::Expr;

fn nested(before: &str, after: &str, depth: usize) -> String {
    format!("?- {}X{}.", before.repeat(depth), after.repeat(depth))
}

const NESTINGS: [(&str, &str); 10] = [
    ("[", "]"),
    ("{", "}"),
    ("f(", ")"),
    ("count { ", " }"),
    ("not ", ""),
    ("~", ""),
    ("- ", ""),
    ("", " + 1"),
    ("a => ", ""),
    ("(a, ", ")"),
];

#[test]
fn deep_nesting_is_refused() {
    for (before, after) in NESTINGS {
        assert_eq!(
            parse(&nested(before, after, 10_000)).unwrap_err().code(),
            Code::TooComplex,
            "{before}{after}"
        );
    }
}

#[test]
fn nesting_up_to_the_limit_prints_and_formats() {
    for (before, after) in NESTINGS {
        let text = nested(before, after, Expr::MAX_DEPTH - 1);
        assert_eq!(statements(&printed(&text)), statements(&text));
        assert_eq!(statements(&formatted(&text)), statements(&text));
    }
}

#[test]
fn parentheses_and_long_bodies_add_no_depth() {
    assert_eq!(printed(&formatted(&nested("(", ")", 10_000))), "?- X.");
    for joint in [", ", " or "] {
        let text = format!("?- {}.", ["p(X)"; 10_000].join(joint));
        assert_eq!(printed(&formatted(&text)), text);
    }
}

#[test]
fn long_tokens_take_no_stack() {
    for piece in ["é", "a\\n", "\u{3000}"] {
        let long = piece.repeat(200_000);
        assert_eq!(statements(&format!("p(\"{long}\"). % {long}\np('{long}').")).len(), 2);
        assert_eq!(parse(&format!("p(\"{long}")).unwrap_err().code(), Code::BadLiteral);
    }
}

#[test]
fn damaged_programs_get_a_place_and_a_way_out() {
    let mut rng = fastrand::Rng::with_seed(1);
    let damage: Vec<char> = "().,:-\"'\\%/*@$?~|[]{}=<>\n é“1aX".chars().collect();
    for seed in 0..3000 {
        let mut text: Vec<char> = generate::program(seed).replace("  ", " ").chars().collect();
        let at = rng.usize(..text.len());
        text.splice(at..text.len().min(at + rng.usize(..4)), rng.choice(&damage).copied());
        let text = String::from_iter(text);
        let Err(error) = parse(&text) else { continue };
        for error in error.related().iter().chain([&error]) {
            assert!(
                error.help().is_some() && !error.place().unwrap().text().is_empty(),
                "{error}, in:\n{text}"
            );
        }
    }
}
