//! Evidence sets, on a case worked by hand and on random ones.

use crate::{kb, refused, rows};

const TWO_SETS: &str = "
    include evidence.
    evidence(a, x, ann, 0.1, 0.3, 0.4). evidence(a, x, bob, 0.4, 0.9, 0.6).
    evidence(b, x, ann, 0.2, 0.5, 0.5). evidence(b, x, bob, 0.2, 0.5, 0.5). evidence(b, y, ann, 1, 1, 1).";

#[test]
fn operations_and_measures_are_as_worked_by_hand() {
    let kb = kb(&format!("{TWO_SETS} union_of(u, a, b). intersection_of(i, a, b). complement_of(c, a)."));
    let focal = |set: &str| rows(&kb, &format!("?- focal({set}, X, L, H, M)."));
    assert_eq!(focal("u"), "x,0.2,0.5,0.4 x,0.4,0.9,0.6 y,1,1,1");
    assert_eq!(focal("i"), "x,0.1,0.3,0.4 x,0.2,0.5,0.6 y,0,0,1");
    assert_eq!(focal("c"), "x,0.1,0.6,0.6 x,0.7,0.9,0.4 y,1,1,1");
    // Fuzziness is 0.4 * 0.4 + 0.6 * (1 - 0.17 / 0.5), and the intervals do not meet: 2 * 0.4 * 0.6.
    assert_eq!(rows(&kb, "?- uncertainty(a, X, F, N, C)."), "x,0.556,0.38,0.48 y,0,0,0");
    // They share 0.1, which is a third of one and a fifth of the other: 0.24 * (2 / 3 + 4 / 5).
    assert_eq!(rows(&kb, "?- uncertainty(u, x, _, _, C)."), "0.352");
    assert_eq!(rows(&kb, "?- set_uncertainty(a, F, N, C)."), "0.278,0.19,0.24");
    assert_eq!(rows(&kb, "?- expected_degree(a, x, D), belief(a, x, 0, 0.5, B, P)."), "0.47,0.4,1");
}

#[test]
fn de_morgans_law_holds_and_masses_still_sum_to_1() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut source = "include evidence. complement_of(na, a). complement_of(nb, b). complement_of(nna, na).
        union_of(u, a, b). complement_of(nu, u). intersection_of(i, na, nb)."
        .to_string();
    for (set, element) in ["a", "b"].into_iter().flat_map(|set| (0..20).map(move |element| (set, element))) {
        for (context, mass) in
            [[1.0].as_slice(), &[0.5, 0.5], &[0.2, 0.3, 0.5], &[]][random.usize(..4)].iter().enumerate()
        {
            let low = random.u8(..=5);
            source += &format!(
                "evidence({set}, {element}, {context}, {low} / 5, {} / 5, {mass}).",
                random.u8(low..=5)
            );
        }
    }
    let kb = kb(&source);
    let focal = |set: &str| rows(&kb, &format!("?- focal({set}, X, L, H, M)."));
    assert!(focal("i").len() > 200);
    assert_eq!((focal("nu"), focal("nna")), (focal("i"), focal("a")));
    assert_eq!(
        rows(&kb, "?- focal(_S, _X, _, _, _), Sum = round(sum(M) { focal(_S, _X, _, _, M) }, 9)."),
        "1"
    );
    assert_eq!(
        rows(
            &kb,
            "?- uncertainty(a, X, F, N, C), uncertainty(na, X, G, M, D), abs(F - G) + abs(N - M) + abs(C - D) > 1e-9."
        ),
        ""
    );
}

#[test]
fn bad_evidence_is_refused() {
    let kb = kb(TWO_SETS);
    for (bad, words) in [
        ("evidence(c, x, ann, 0, 1, 0.9).", "masses_sum_to_1"),
        ("evidence(a, x, cy, 0, 1, 0.1).", "masses_sum_to_1"),
        ("evidence(c, x, ann, 0, 1, 1.5). evidence(c, x, bob, 0, 1, -0.5).", "mass_is_from_0_to_1"),
        ("evidence(c, x, ann, 0, 1.1, 1).", "within_0_to_1"),
        ("evidence(c, x, ann, 0.6, 0.5, 1).", "ascends"),
        ("union_of(u, a, c).", "operand_is_a_set"),
        ("complement_of(a, b).", "made_once"),
        ("union_of(u, a, v). complement_of(v, u). ?- focal(u, x, _, _, _).", "not_made_of_itself"),
    ] {
        refused(&kb, bad, &[words]);
        assert_eq!(rows(&kb, "?- focal(S, _, _, _, _)."), "a b");
    }
}
