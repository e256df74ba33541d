use crate::{kb, refused, rows, truth};
use fastrand::Rng;
use sorites::{Code, Kb};

const CELLS: u32 = 5;
const ALL: u32 = (1 << CELLS) - 1;

/// A core and an envelope, with a bit for each cell.
type Measure = [u32; 2];

fn statement(formula: &str, measure: Measure) -> String {
    let cells = |bits: u32| {
        (0..CELLS).filter(|at| bits >> at & 1 == 1).map(|at| at.to_string()).collect::<Vec<_>>().join(", ")
    };
    format!("rough {formula} over cut = [{{{}}}, {{{}}}].\n", cells(measure[0]), cells(measure[1]))
}

fn measure(kb: &Kb, formula: &str) -> Measure {
    let answers = kb.ask(format!("truth {formula} over cut.")).unwrap();
    let (_, core, envelope): (String, Vec<u32>, Vec<u32>) = answers.to_vec().unwrap().remove(0);
    [core, envelope].map(|cells| cells.iter().map(|at| 1 << at).sum())
}

#[test]
fn each_inference_is_at_least_as_tight_as_the_theorem() {
    // The premises, the conclusion, and whether the second premise widens its envelope.
    let inferences = [
        ("p(X) => q(X)", "p(X)", "q(X)", false),
        ("p(X) => q(X)", "~q(X)", "~p(X)", false),
        ("p(X) or q(X)", "~p(X) or r(X)", "q(X) or r(X)", true),
        ("p(X) => q(X)", "q(X) => r(X)", "p(X) => r(X)", true),
    ];
    let rng = &mut Rng::with_seed(1);
    let cut = format!("cut(N, N mod {CELLS}) :- N in 1..{}.\n", 2 * CELLS);
    for _ in 0..12 {
        let random = |rng: &mut Rng, envelope: u32| [envelope & rng.u32(..) & ALL, envelope & ALL];
        let beta = rng.u32(..) | rng.u32(..);
        for (one, other, conclusion, widens) in inferences {
            // In each pair of premises, one is true wherever the other is false.
            let delta = !beta | rng.u32(..);
            let ([alpha, beta], [gamma, delta]) = (random(rng, beta), random(rng, delta));
            let program =
                [cut.clone(), statement(one, [alpha, beta]), statement(other, [gamma, delta])].concat();
            let [core, envelope] = measure(&kb(&program), conclusion);
            assert_eq!(alpha & gamma & !core, 0, "{program}");
            assert_eq!(envelope & !(if widens { beta | delta } else { beta }), 0, "{program}");
        }
        // Universal instantiation: what holds of all objects in a cell holds of each.
        let general = random(rng, beta);
        let kb = kb(&(cut.clone() + &statement("p(X)", general)));
        assert_eq!(measure(&kb, "p(X)"), general);
        for object in (1..=CELLS).filter(|object| general[0] >> (object % CELLS) & 1 == 1) {
            assert_eq!(truth(&kb, &format!("p({object})")), "true");
        }
    }
}

#[test]
fn a_cell_has_the_truth_that_its_objects_share() {
    let laws = [
        "p(X) => q(X) or r(X).",
        "q(X) => s(X).",
        "r(X) => s(X).",
        "next(X, Y), s(X) => p(Y).",
        "s(1) => q(4).",
    ];
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let mut program =
            format!("cut(N, N mod {CELLS}) :- N in 0..9. next(N, N + 1) :- N in 0..3. p(-1). s(-1).");
        program.extend(laws[..3 + seed as usize % 3].iter().copied());
        for object in (0..10).filter(|object| *object > 4 || seed % 2 == 0) {
            program += &format!(
                "{}({object}).",
                ["p", "p", "q", "~r", if object > 4 { "~s" } else { "p" }][rng.usize(..5)]
            );
        }
        let kb = kb(&program);
        let truths: Vec<String> = (0..10).map(|object| truth(&kb, &format!("s({object})"))).collect();
        let cells = |word| {
            (0..5).filter(|&at| truths[at] == word && truths[at + 5] == word).map(|at| 1 << at).sum::<u32>()
        };
        assert_eq!(measure(&kb, "s(X)"), [cells("true"), ALL & !cells("false")], "{program}");
    }
}

#[test]
fn formulas_are_ordered_and_measured() {
    let kb = kb("cut(1, a). cut(2, b). cut(3, b). cut(4, c). p(1). p(2). q(1). r(4).");
    let orders = ["p(X) > q(X)", "q(X) >= p(X)", "r(X) >= q(X)", "r(X) <= q(X)", "(p(X) and q(X)) = q(X)"];
    assert_eq!(
        orders.map(|it| truth(&kb, &format!("{it} over cut"))),
        ["true", "false", "false", "false", "true"]
    );
    assert_eq!(rows(&kb, "truth accuracy(p(X)) over cut."), (1.0 / 3.0).to_string());
    assert_eq!(truth(&kb, "X > 2 over cut"), "partly true, [c], [b, c]");
}

#[test]
fn malformed_statements_are_refused() {
    let kb = kb("shape(b1, cube). one(b1). rough stable(X) over shape = [{cube}, all].");
    refused(&kb, "shape(b1, ball).", Code::BadRough, &["b1", "ball", "cube"]);
    refused(&kb, "rough near(X, Y) over shape = [{}, all].", Code::BadRough, &["one variable"]);
    refused(&kb, "rough p(X) over shape = [cube, all].", Code::BadRough, &["set of cells"]);
    refused(&kb, "rough p(X) over shape = [all, {}].", Code::Contradiction, &["cube"]);
    refused(&kb, "rough p(X) over shap = [{}, all].", Code::UnknownRelation, &["shape"]);
    refused(&kb, "rough p(X) over shape from one.", Code::BadRough, &["~one(X) :- shape(X, _), not one(X)."]);
    refused(&kb, "truth stable(X) over one.", Code::BadRough, &["two columns"]);
    refused(&kb, "drop shape.", Code::InUse, &[]);
}

#[test]
fn two_agents_cars_give_ten_cells() {
    let kb = kb("knows(one, small, C) :- C in {metro, mini, escort}. knows(one, fast, C) :- C in {lotus, golf}.
        knows(one, slow, C) :- C in {metro, mini, reliant}. knows(two, family, C) :- C in {[cortina, escort], corolla}.
        knows(two, van, C) :- C in {transit, astra}. knows(two, slow, C) :- C in {metro, micra}.
        learn kind from knows using common. learn kind from knows using common.");
    assert_eq!(rows(&kb, "?- N = count_distinct(C) { kind(_, C) }."), "10");
    assert_eq!(
        truth(&kb, "small(X) over kind"),
        "partly true, [metro, mini], [metro, mini, [cortina, escort]]"
    );
    assert_eq!(rows(&kb, "?- fast(X) or slow(X)."), "golf; lotus; metro; micra; mini; reliant");
    assert_eq!(truth(&kb, "(small(X) => slow(X)) > (slow(X) <=> small(X)) over kind"), "true");
}

#[test]
fn blocks_are_cut_by_their_attributes() {
    let kb = kb("block(concat(S, to_string(N)), S) :- S in {cube, pyramid, prism, ball}, N in 1..2.
        material(B, wood) :- block(B, ball). material(B, metal) :- block(B, != ball).
        knows(stable, B) :- block(B, {cube, pyramid}) or B = prism1. knows(toms, B) :- block(B, {ball, pyramid}) or B = cube1.
        learn cut from knows using common with attributes: [block, material].");
    assert_eq!(truth(&kb, "stable(X) over cut"), "partly true, [cube, pyramid], [cube, prism, pyramid]");
    assert_eq!(truth(&kb, "toms(X) over cut"), "partly true, [ball, pyramid], [ball, cube, pyramid]");
}

#[test]
fn a_taxonomy_merges_what_no_concept_tells_apart() {
    let kb = kb("material(1, wood). material(2, stone).");
    kb.run(
        "material(3, metal). material(4, metal). material(5, plastic). material(6, plastic).
        is_a(wood, natural). is_a(stone, natural). is_a(natural, stuff). is_a(metal, stuff).
        knows(interesting, N) :- N in 1..3. knows(tedious, N) :- N in 3..5.",
    )
    .unwrap();
    let learn = "learn cut from knows using common with attributes: material, taxonomy: is_a.";
    kb.run(learn).unwrap();
    assert_eq!(truth(&kb, "interesting(X) over cut"), "partly true, [natural], [metal, natural]");
    assert_eq!(truth(&kb, "tedious(X) over cut"), "partly true, [metal], [metal, plastic]");
    kb.run(format!("knows(light, 1). {learn}")).unwrap();
    assert_eq!(rows(&kb, "?- cut(_, Cell)."), "metal; plastic; stone; wood");
}
