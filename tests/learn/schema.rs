//! Schema design, against definitions that are checked by brute force.

use super::*;
use sorites::{Code, Value};
use std::collections::{BTreeSet, HashMap};

/// Columns as bits.
type Set = u32;
type Dependencies = Vec<(Set, Set)>;

const LEARN: &str = "learn d from t using third_normal_form";
const SALES: &str = "relation t(sale, item, buyer, town). t(1, tea, ann, york). t(1, jam, ann, york).
    t(2, tea, bob, hull). t(3, tea, ann, york). t(4, tea, cy, york).";

fn members(set: Set) -> impl Iterator<Item = usize> + Clone {
    (0..32).filter(move |column| set >> column & 1 == 1)
}

fn subsets(set: Set) -> impl Iterator<Item = Set> {
    (0..=set).filter(move |subset| subset & !set == 0)
}

fn listed(prefix: &str, set: Set) -> String {
    members(set).map(|column| format!("{prefix}{column}")).collect::<Vec<_>>().join(", ")
}

fn closure(set: Set, dependencies: &[(Set, Set)]) -> Set {
    let wider = dependencies.iter().filter(|(from, _)| from & !set == 0).fold(set, |set, (_, to)| set | to);
    if wider == set { set } else { closure(wider, dependencies) }
}

fn minimal(within: Set, holds: impl Fn(Set) -> bool) -> Vec<Set> {
    subsets(within).filter(|&set| holds(set) && members(set).all(|it| !holds(set ^ 1 << it))).collect()
}

fn set_of(value: &Value) -> Set {
    match value {
        Value::List(names) => names.iter().map(set_of).sum(),
        name => 1 << name.as_str().unwrap()[1..].parse::<u32>().unwrap(),
    }
}

fn sets(kb: &Kb, query: &str) -> Vec<Set> {
    let mut sets = Vec::new();
    kb.ask(format!("?- {query}."))
        .unwrap()
        .rows()
        .for_each(|row| sets.extend(row.values().map(|value| set_of(&value))));
    sets
}

fn dependencies(kb: &Kb, relation: &str) -> Dependencies {
    sets(kb, &format!("{relation}(From, To)")).chunks(2).map(|pair| (pair[0], pair[1])).collect()
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    items.into_iter().collect()
}

/// Everything that a design promises, given the dependencies that are true.
fn assert_is_a_design(kb: &Kb, all: Set, truth: &Dependencies) {
    let (cover, tables) = (dependencies(kb, "d_cover"), sets(kb, "d(_, _, Columns)"));
    assert!(subsets(all).all(|set| closure(set, &cover) == closure(set, truth)), "{cover:?} for {truth:?}");
    for (at, &(from, to)) in cover.iter().enumerate() {
        assert_eq!(
            closure(from, &[&cover[..at], &cover[at + 1..]].concat()) & to,
            0,
            "needless in {cover:?}"
        );
        assert!(members(from).all(|it| closure(from ^ 1 << it, &cover) & to == 0), "too wide in {cover:?}");
    }
    assert_eq!(sorted(sets(kb, "d_key(Key)")), sorted(minimal(all, |set| closure(set, truth) == all)));

    let mut kept = Vec::new();
    for &table in &tables {
        let reach = |set| closure(set, truth) & table;
        let primes = minimal(table, |set| reach(set) == table).into_iter().fold(0, |all, key| all | key);
        let is_third = subsets(table).all(|set| reach(set) == table || reach(set) & !set & !primes == 0);
        assert!(is_third, "{table:b} is not in third normal form under {truth:?}");
        assert_eq!(tables.iter().filter(|&&other| table & !other == 0).count(), 1, "one lies in another");
        kept.extend(subsets(table).map(|set| (set, reach(set))));
    }
    assert!(truth.iter().all(|&(from, to)| to & !closure(from, &kept) == 0), "{tables:?} lose {truth:?}");
    assert_eq!(tables.iter().fold(0, |all, table| all | table), all);
    assert!(tables.iter().any(|&table| closure(table, truth) == all), "no table has a key of the whole");
}

fn determines(table: &[Vec<u32>], from: Set, to: usize) -> bool {
    let mut seen = HashMap::<Vec<u32>, u32>::new();
    table
        .iter()
        .all(|row| *seen.entry(members(from).map(|it| row[it]).collect()).or_insert(row[to]) == row[to])
}

fn facts(table: &[Vec<u32>]) -> String {
    let fact =
        |row: &Vec<u32>| format!("t({}).", row.iter().map(u32::to_string).collect::<Vec<_>>().join(", "));
    table.iter().map(fact).collect()
}

#[test]
fn a_design_from_rows_joins_back_and_keeps_their_dependencies() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (width, length) = (random.usize(1..=6), if seed % 6 == 0 { 400 } else { random.usize(1..30) });
        let (all, mut table) = ((1 << width) - 1, vec![Vec::new(); length]);
        for column in 0..width {
            let (variety, source, mut chosen) =
                (random.u32(1..12), random.u32(..1 << column), HashMap::new());
            for row in &mut table {
                let (from, fresh) =
                    (Vec::from_iter(members(source).map(|it| row[it])), random.u32(..variety));
                row.push(if source.count_ones() % 3 == 0 {
                    fresh
                } else {
                    *chosen.entry(from).or_insert(fresh)
                });
            }
        }
        let kb = kb(&format!(
            "relation t({}). {} {LEARN} with keep_coincidences: true.",
            listed("c", all),
            facts(&table)
        ));
        let of_column = |to: usize| {
            minimal(all ^ 1 << to, |from| determines(&table, from, to))
                .into_iter()
                .map(move |from| (from, 1 << to))
        };
        let truth: Dependencies = (0..width).flat_map(of_column).collect();
        assert_eq!(sorted(dependencies(&kb, "d_dependency")), sorted(truth.clone()), "seed {seed}");
        assert_is_a_design(&kb, all, &truth);
        let variables = listed("V", all);
        assert_eq!(
            rows(&kb, &format!("?- d_joined({variables}).")),
            rows(&kb, &format!("?- t({variables})."))
        );

        // The constraints refuse just the rows that break a dependency.
        for _ in 0..3 {
            let mut row = table[random.usize(..length)].clone();
            row[random.usize(..width)] = random.u32(..13);
            let more = [&table[..], &[row]].concat();
            let holds = truth.iter().all(|&(from, to)| determines(&more, from, to.ilog2() as usize));
            let outcome = kb.run(format!("begin. begin. {} commit. rollback.", facts(&more[length..])));
            assert_eq!(outcome.err().map(|it| it.code()), (!holds).then_some(Code::Violation), "seed {seed}");
        }
    }
}

#[test]
fn a_design_from_stated_dependencies_is_in_third_normal_form() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (width, stated) = (random.u32(2..=7), random.usize(..9));
        let mut side = |most| (0..random.u32(1..=most)).fold(0, |set, _| set | 1 << random.u32(..width));
        let truth: Dependencies =
            (0..stated).map(|at| (side(3) * u32::from(at + seed as usize % 30 > 0), side(2))).collect();
        let fact = |&(from, to): &(Set, Set)| format!("fd([{}], [{}]).", listed("c", from), listed("c", to));
        let (all, facts) = ((1 << width) - 1, String::from_iter(truth.iter().map(fact)));
        let source = format!("relation t({}). relation fd(a, b). {facts}", listed("c", all));
        assert_is_a_design(&kb(&format!("{source} {LEARN} with dependencies: fd.")), all, &truth);
    }
}

#[test]
fn one_row_in_a_large_table_refutes_a_dependency() {
    let kb = kb("relation t(n, a, b, c). t(N, N mod 2, N mod 3, N mod 6) :- N in 1..20000.");
    let found = || rows(&kb, "?- d_dependency(From, To), not n in From.");
    kb.run(format!("{LEARN}.")).unwrap();
    assert_eq!(found(), "[a, b],c [c],a [c],b");
    kb.run(format!("t(20001, 1, 2, 7). {LEARN}.")).unwrap();
    assert_eq!(found(), "[c],a [c],b");
}

#[test]
fn what_chance_explains_stays_out_of_the_design() {
    let mut random = fastrand::Rng::with_seed(1);
    let row = |_| {
        let noise: [u32; 7] = std::array::from_fn(|_| random.u32(..30));
        [&[noise[0] % 3, (noise[0] + noise[1]) % 5], &noise[..]].concat()
    };
    let table: Vec<_> = (0..500).map(row).collect();
    let kb = kb(&format!("relation t({}). {}", listed("c", 511), facts(&table)));
    assert!(report(&kb, &format!("{LEARN}.")).to_string().contains("that chance explains, in d_coincidence"));
    assert_eq!(rows(&kb, "?- d_cover(From, To)."), "[c2],c0 [c2, c3],c1");
    assert_eq!(rows(&kb, "?- count { d_joined(_, _, _, _, _, _, _, _, _) } = N."), "500");
    let found = sorted([dependencies(&kb, "d_dependency"), dependencies(&kb, "d_coincidence")].concat());
    kb.run(format!("begin. {LEARN} with keep_coincidences: true.  rollback.")).unwrap();
    assert!(
        found.len() > 20 && found.iter().all(|&(from, to)| determines(&table, from, to.ilog2() as usize))
    );
}

#[test]
fn row_numbers_are_left_out_unless_rows_repeat() {
    let kb = kb("relation t(row, a, b). t(1, x, 1). t(2, y, 1). t(3, z, 2).");
    assert!(notices(&kb, &format!("{LEARN}.")).contains("left out `row`"));
    assert_eq!(rows(&kb, "?- d(Table, Key, Columns)."), "d_by_a,[a],[a, b]");
    kb.run(format!("{LEARN} with ignore: [].")).unwrap();
    assert_eq!(rows(&kb, "?- d_key(Key)."), "[a] [row]");
    assert_eq!(notices(&kb, &format!("t(4, z, 2). {LEARN}.")), "");
    assert_eq!(rows(&kb, "?- d(Table, _, Columns)."), "d_by_a,[a, b] d_by_row,[row, a]");
}

#[test]
fn a_design_is_shown_replaced_and_dropped_with_its_constraints() {
    let kb = kb(&format!("{SALES} {LEARN}."));
    let copy = super::kb(&format!("{SALES} {}", show(&kb, "d")));
    for kb in [&kb, &copy] {
        assert_eq!(rows(kb, "?- d_by_buyer(Buyer, Town)."), "ann,york bob,hull cy,york");
        refused(kb, "t(5, tea, ann, hull).", &["@d_by_buyer_unique_1", "Buyer = ann"]);
    }
    kb.run(format!("t(5, tea, ann, hull). {LEARN}.")).unwrap();
    assert!(!show(&kb, "d").contains("d_by_buyer"));
    kb.run("retract @d_by_sale_unique_1.").unwrap();
    refused(&kb, &format!("{LEARN}."), &["edited"]);
    let Some(Outcome::Relations(left)) = kb.run("drop d. show.").unwrap().pop() else { panic!("no list") };
    assert_eq!(left.len(), 1);
}

#[test]
fn any_names_of_columns_will_do() {
    let kb = kb(
        r#"relation "my t"("in", "2nd", a_b, "a b", "é"). "my t"(1, 1, 1, 1, null). "my t"(2, 1, 2, 1, null).
        "my t"(3, 2, 2, 1, [x]). learn "my d" from "my t" using third_normal_form."#,
    );
    assert_eq!(rows(&kb, r#"?- "my d_joined"(A, B, C, D, E)."#), rows(&kb, r#"?- "my t"(A, B, C, D, E)."#));
    refused(&kb, r#""my t"(4, 3, 3, 2, z)."#, &["my_d_constant_unique_1"]);
}

#[test]
fn a_search_says_when_it_reaches_a_bound() {
    let kb = kb("relation t(a, b, c). t(A, B, (A + B) mod 3) :- A in 0..2, B in 0..2.");
    assert!(notices(&kb, &format!("{LEARN} with max_size: 1.")).contains("stopped at `max_size`"));
    assert_eq!(
        (rows(&kb, "?- d_cover(From, To)."), rows(&kb, "?- length(K) = N, d_key(K), N != 2.")),
        Default::default()
    );

    let pair = |n: u32| format!("fd(c{0}, c{1}). fd(c{1}, c{0}).", 2 * n, 2 * n + 1);
    let pairs =
        format!("relation t({}). {}", listed("c", (1 << 22) - 1), String::from_iter((0..11).map(pair)));
    let kb = super::kb(&pairs);
    assert!(
        notices(&kb, &format!("{LEARN} with dependencies: fd."))
            .contains("keys stopped at its limit of 1000")
    );
    assert_eq!(rows(&kb, "?- N = count { d_key(_) }."), "1000");
}

#[test]
fn bad_input_stores_nothing() {
    let wide = Vec::from_iter((0..121).map(|column| format!("c{column}"))).join(", ");
    let kb = kb(&format!("{SALES} relation empty(a, b). bare(1, 2). relation wide({wide})."));
    let stated = format!("{LEARN} with dependencies: fd");
    for (source, words) in [
        (
            format!("fd(town, buyer). {stated}."),
            "break [town] → buyer: (town: york, buyer: ann) and (town: york, buyer: cy)",
        ),
        (format!("fd([buyr], town). {stated}."), "did you mean `buyer`?"),
        (format!("fd([1], town). {stated}."), "in `fd([1], town)`: a side is a column"),
        (format!("fd(buyer). {stated}."), "has 1 column, not 2"),
        (format!("fd(buyer, town). {stated}, ignore: town."), "`town` is ignored"),
        (format!("fd(buyer, town). {stated}, max_size: 2."), "no option `max_size`"),
        (format!("{stated}."), "unknown relation `fd`"),
        (format!("{LEARN} with ignore: [sale, item, buyer, town]."), "from 1 to 120 columns, not 0"),
        (format!("{LEARN} with max_size: 0."), "a whole number from 1"),
        (format!("d_key(1). {LEARN}."), "`d_key` already has facts"),
        (format!("@d_by_sale_unique_1 :- bare(3, _). {LEARN}."), "needs the label"),
        ("learn d from t for town using third_normal_form.".into(), "leave out `for`"),
        ("learn d from empty using third_normal_form.".into(), "with dependencies:"),
        ("learn d from bare using third_normal_form.".into(), "no names"),
        ("learn d from wide using third_normal_form.".into(), "not 121"),
    ] {
        refused(&kb, &source, &[words]);
        refused(&kb, "show d.", &["unknown relation"]);
    }
}
