//! Networks, the rules in their weights, and claims about them.

use crate::{kb, refused, report, rows, show};
use sorites::Kb;

/// All rows of six bits, whose class is `yes` where `condition` holds.
fn bits(condition: &str) -> Kb {
    kb(&format!(
        "relation t(id, a, b, c, d, e, f, class).
        bit(N, N mod 2, N div 2 mod 2, N div 4 mod 2, N div 8 mod 2, N div 16 mod 2, N div 32) :- N in 0..63.
        truth(N, yes) :- bit(N, A, B, C, D, E, F), A + B + C + D + E + F >= 0, {condition}.
        else truth(N, no) :- N in 0..63.
        t(N, A, B, C, D, E, F, Class) :- bit(N, A, B, C, D, E, F), truth(N, Class).
        learn net from t for class using network."
    ))
}

/// Three classes that depend on two numbers and a colour, with nulls.
const MIXED: &str = "relation t(id, x, y, colour, class).
    point(X * 100 + Y * 10 + length(C), X, nullif(Y, 0), C) :- X in 0..6, Y in 0..6, C in [red, blue, green].
    truth(R, inner) :- point(R, X, Y, _), (X - 3) * (X - 3) + (Y - 3) * (Y - 3) < 5.
    else truth(R, warm) :- point(R, _, _, red). else truth(R, cold) :- point(R, _, _, _).
    t(R, X, Y, C, Class) :- point(R, X, Y, C), truth(R, Class).";

#[test]
fn a_network_learns_an_exclusive_or() {
    let kb =
        kb("relation t(id, a, b, class). t(1, x, x, no). t(2, x, y, yes). t(3, y, x, yes). t(4, y, y, no).");
    assert_eq!(report(&kb, "learn net from t for class using network. test net.").right, 4);
}

#[test]
fn a_network_that_is_stuck_on_parity_starts_again() {
    let kb = kb("relation t(id, a, b, c, d, e, f, class). bit(0, off). bit(1, on).
        t([A, B, C, D, E, F], U, V, W, X, Y, Z, (A + B + C + D + E + F) mod 2) :-
            bit(A, U), bit(B, V), bit(C, W), bit(D, X), bit(E, Y), bit(F, Z).");
    let learned = report(&kb, "learn net from t for class using network.");
    assert!(learned.right >= 58, "{learned}");
}

#[test]
fn its_facts_and_rules_are_the_whole_network() {
    let kb = kb(MIXED);
    let learned = report(&kb, "learn net from t for class using network.");
    assert!(learned.accuracy > 0.95, "{learned}");
    assert_eq!(report(&kb, "test net.").confusion, learned.confusion);
    let other = crate::kb(&format!("{MIXED} {}", show(&kb, "net")));
    assert_eq!(rows(&other, "?- net(R, C)."), rows(&kb, "?- net(R, C)."));
    assert!(report(&other, "learn m from t for class using kt with model: net.").accuracy > 0.85);
}

#[test]
fn an_application_takes_any_cells_and_follows_learning_again() {
    let kb = kb("relation t(id, size, colour, class). t(1, 1, red, small). t(2, 2, blue, small).
        t(3, 8, red, large). t(4, 9, blue, large). learn net from t for class using network.
        relation new(id, size, colour). new(a, 1e300, pink). new(b, -1e300, null). apply net to new as v.");
    assert_eq!(rows(&kb, "?- v(K, C)."), "a,large b,small");
    kb.run("retract t(_, _, _, small). t(1, 1, red, tiny). t(2, 2, blue, tiny). revise net.").unwrap();
    assert_eq!(rows(&kb, "?- v(K, C)."), "a,large b,tiny");
    refused(&kb, "learn n from t for class using network with hidden: 0.", &["1 to 256"]);
    refused(&kb, "learn n from t for class using network with max_rules: 3.", &["no option"]);
}

#[test]
fn n_of_m_finds_a_count() {
    let kb = bits("A + B + C + D + E >= 3");
    let learned = report(&kb, "learn m from t for class using n_of_m with model: net.");
    assert_eq!((learned.right, learned.fidelity.as_ref().unwrap().agreed), (64, 64), "{learned}");
    assert!(
        learned.summary.ends_with(": 3 rules") && learned.notes[1].contains(":- t(id: Row), 3 of ("),
        "{learned}"
    );
    assert!(!learned.notes[1].contains("f:"), "{learned}");
}

#[test]
fn kt_finds_rules_that_the_weights_make_certain() {
    let kb = bits("(A = 1, B = 1 or C = 1, D = 0)");
    let learned = report(&kb, "learn m from t for class using kt with model: net.");
    assert_eq!((learned.right, learned.fidelity.as_ref().unwrap().agreed), (64, 64), "{learned}");
    assert!(
        learned.notes.iter().all(|line| line.starts_with('%') || line.ends_with("% certain")),
        "{learned}"
    );
    assert!(learned.notes.iter().all(|line| !line.contains(" e:") && !line.contains(" f:")), "{learned}");
}

#[test]
fn only_a_network_has_weights_to_read() {
    let kb = bits("A = 1");
    refused(
        &kb,
        "learn l from t for class. learn m from t for class using kt with model: l.",
        &["no weights"],
    );
    let edited = "net_input(R, [a], 5) :- t(id: R). learn m from t for class using n_of_m with model: net.";
    refused(&kb, edited, &["not a network"]);
    let doubled = "net_input_weight([a], 1, 77). c(R, yes) :- t(id: R). test c with network: net.";
    refused(&kb, doubled, &["one weight"]);
}

/// The engine, which runs the network on a fine grid and on each counter-example, is the oracle.
#[test]
fn validity_intervals_agree_with_running_the_network() {
    let kb = kb(&format!(
        "{MIXED} learn net from t for class using network with hidden: 5.
        relation none(id, x, y, colour). relation grid(id, x, y, colour).
        grid([X, Y, C], X / 2, Y / 2, C) :- X in -1..13, Y in -1..13, C in [red, blue, green].
        apply net to grid as on_grid."
    ));
    let (mut random, mut tally) = (fastrand::Rng::with_seed(1), [0, 0]);
    for _ in 0..16 {
        let [x, y, width] = [6, 6, 3].map(|end| random.u32(..end));
        let (colour, high) = (["red", "!= red"][random.usize(..2)], y + width + 1);
        let cells = format!("x: {x}..{}, y: > {y}, y: < {high}, colour: {colour}", x + width);
        let seen = rows(&kb, &format!("?- grid(id: _R, {cells}), on_grid(_R, Class)."));
        let class = seen.split(' ').next().unwrap();
        let claim =
            format!("@it claim(R, {class}) :- t(id: R, {cells}). test claim on none with network: net.");
        let finding = report(&kb, &claim).notes.remove(0);
        if let Some((_, witness)) = finding.split_once("a row with ") {
            let check = format!(
                "begin. relation one(id, x, y, colour). one(id: 1, {witness}). apply net to one as v.
                :- not one({cells}). :- v(1, {class}). commit."
            );
            kb.run(format!("begin. {check} rollback.")).unwrap();
            tally[0] += 1;
        } else {
            assert!(finding.ends_with("% proved") && seen == class, "{finding}, but the grid has {seen}");
            tally[1] += 1;
        }
    }
    assert!(tally.iter().all(|&count| count >= 3), "{tally:?}");
}

#[test]
fn a_claim_with_else_is_about_the_rows_that_are_left_for_it() {
    let kb = bits("A = 1");
    let claims = "relation none(id, a, b, c, d, e, f).
        claim(R, yes) :- t(id: R, a: > 0). else claim(R, no) :- t(id: R). else claim(R, yes) :- t(id: R, b: 1).";
    let tested = report(&kb, &format!("{claims} test claim on none with network: net."));
    let findings: Vec<_> = tested.notes.iter().map(|line| line.split_once("% ").unwrap().1).collect();
    assert!(findings[0].starts_with("refuted: net gives no to a row with a: 0.1,"), "{tested}");
    assert!(findings[1..].iter().all(|finding| finding.starts_with("proved")), "{tested}");
}
