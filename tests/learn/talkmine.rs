//! TalkMine, on a case worked by hand and beside a naive implementation.

use crate::{kb, notices, refused, report, rows};
use sorites::{Kb, Listener, Outcome, Reply};
use std::collections::{BTreeMap, BTreeSet};

/// In `biology`, genes and selection share one of three documents, as do selection and fossils.
const LIBRARIES: &str = "
    include talkmine.
    indexes(biology, b1, genes). indexes(biology, b2, genes). indexes(biology, b2, selection).
    indexes(biology, b3, selection). indexes(biology, b3, fossils). indexes(biology, b4, fossils).
    indexes(computing, c1, genes). indexes(computing, c1, algorithms).";

#[test]
fn a_category_is_as_worked_by_hand() {
    let kb = kb(&format!(
        "{LIBRARIES} interest(c, genes, yes). trust(c, biology, 0.75). trust(c, computing, 0.25)."
    ));
    assert_eq!(rows(&kb, "?- direct_distance(biology, genes, K, D)."), "genes,0 selection,2");
    assert_eq!(rows(&kb, "?- keyword_distance(biology, genes, K, D)."), "fossils,4 genes,0 selection,2");
    assert_eq!(rows(&kb, "?- perspective(c, fossils, S, L, H, M)."), "biology,0,0.5,0.75 computing,0,0,0.25");
    assert_eq!(rows(&kb, "?- category(c, K, D)."), "algorithms,0.25 fossils,0.1875 genes,1 selection,0.5");
    // 1.5 / sqrt(2 * 1.9375)
    assert_eq!(rows(&kb, "?- recommended(c, D, S) order by S desc limit 1."), "b2,0.762");
    assert_eq!(rows(&kb, "?- next_question(c, K)."), "fossils");
    kb.run("interest(c, fossils, no).").unwrap();
    assert_eq!(rows(&kb, "?- category(c, K, D)."), "algorithms,0.25 genes,1 selection,0.25");
    assert_eq!(rows(&kb, "?- suggested_trust(c, S, _M), M = round(_M, 2)."), "biology,0.67 computing,0.33");
}

#[test]
fn citations_give_proximity() {
    let kb = kb(
        "include talkmine. cites(s, a, x). cites(s, a, y). cites(s, b, y). cites(s, p, a). cites(s, p, b). cites(s, y, z).",
    );
    assert_eq!(rows(&kb, "?- outward_proximity(s, a, b, O), inward_proximity(s, a, b, I)."), "0.5,1");
    assert_eq!(rows(&kb, "?- document_proximity(s, a, D, P)."), "a,1 b,0.75");
    assert_eq!(rows(&kb, "liked(c, a). ?- recommended(c, D, S)."), "b,0.375");
    assert_eq!(rows(&kb, "talkmine_setting(depth, 2). ?- outward_proximity(s, a, b, _P), N = 3 * _P."), "2");
}

#[test]
fn sources_learn_from_use_and_keep_it() {
    let folder = tempfile::tempdir().unwrap();
    let proximity =
        |kb: &Kb, other: &str| rows(kb, &format!("?- keyword_proximity(biology, genes, {other}, P)."));
    let kb = Kb::open(folder.path()).unwrap();
    kb.run(format!(
        "{LIBRARIES} talkmine_setting(taught, 0.6). interest(c, genes, yes). interest(c, algorithms, yes)."
    ))
    .unwrap();
    assert_eq!(proximity(&kb, "algorithms"), "");
    (0..2).for_each(|_| _ = report(&kb, "learn c from interest using talkmine with adapt: true."));
    drop(kb);
    // Two uses of both, and the two documents of genes; and selection is now one in five.
    let kb = Kb::open(folder.path()).unwrap();
    assert_eq!([proximity(&kb, "algorithms"), proximity(&kb, "selection")], ["0.5", "0.2"]);
    assert_eq!(
        rows(&kb, "interest(d, algorithms, yes). trust(d, biology, 1). ?- recommended(d, D, _) limit 1."),
        "b1"
    );
    kb.run("retract used(_, _, _, _).").unwrap();
    assert_eq!(proximity(&kb, "algorithms"), "");
}

struct User(Vec<Reply>, Vec<String>);

impl Listener for User {
    fn receive(&mut self, _: Outcome) -> sorites::Result<()> {
        Ok(())
    }

    fn ask(&mut self, question: &str, _: &[String]) -> sorites::Result<Option<Reply>> {
        self.1.push(question.into());
        Ok(self.0.pop())
    }
}

#[test]
fn a_dialogue_stores_its_answers_and_a_script_goes_on_from_them() {
    let kb = kb(LIBRARIES);
    let mut user =
        User(vec![Reply::Skipped, Reply::Text("genes".into()), Reply::Text("jeans".into())], Vec::new());
    kb.run_with("learn c from interest using talkmine.", &mut user).unwrap();
    assert_eq!(user.1.len(), 4);
    assert_eq!(rows(&kb, "?- interest(c, K, A)."), "genes,yes selection,unsure");
    assert!(report(&kb, "learn c from interest using talkmine.").to_string().contains(&user.1[3]));
    assert_eq!(rows(&kb, "?- c(D, S)."), rows(&kb, "?- recommended(c, D, S)."));
    assert!(
        notices(&kb, "interest(c, gene, no). learn c from interest using talkmine.")
            .contains("did you mean genes")
    );
}

#[test]
fn bad_answers_and_sources_are_refused() {
    refused(&kb(""), "learn c from interest using talkmine.", &["no source has documents"]);
    refused(&kb(""), "include talkmine. interest(c, genes, yes).", &["some_source_has_documents"]);
    let kb = kb(LIBRARIES);
    for (bad, words) in [
        ("interest(c, fossils, maybe).", "yes_no_or_unsure"),
        ("interest(c, genes, no).", "one_answer"),
        ("trust(c, biology, 0.5).", "trust_sums_to_1"),
        ("trust(c, biology, 1.5). trust(c, computing, -0.5).", "trust_is_from_0_to_1"),
        ("trust(c, biology, 0.5). trust(c, poetry, 0.5).", "trusted_source_has_documents"),
        ("used(1, biology, genes, 2).", "degree_is_from_0_to_1"),
        ("indexes(biology, b9, null).", "keyword_is_not_null"),
        ("talkmine_setting(widht, 2).", "setting_is_known"),
        ("talkmine_setting(steps, 0.5).", "from_1_to_100"),
        ("learn d from interest using talkmine.", "no keyword to start from"),
        ("learn c from indexes using talkmine.", "from interest"),
        ("learn c from interest using talkmine with questions: -1.", "from 0"),
    ] {
        refused(&kb, &format!("interest(c, genes, yes). {bad}"), &[words]);
        assert_eq!(rows(&kb, "?- interest(C, K, A)."), "");
    }
}

const KEYWORDS: usize = 12;

/// Each keyword's degree in one source, by the definitions.
fn degrees(documents: &[BTreeSet<usize>], yes: &[usize], no: usize) -> Vec<f64> {
    let direct = |k: usize, l: usize| {
        let count = |holds: &dyn Fn(bool, bool) -> bool| {
            documents.iter().filter(|it| holds(it.contains(&k), it.contains(&l))).count() as f64
        };
        count(&|a, b| a || b) / count(&|a, b| a && b) - 1.0
    };
    let direct: Vec<Vec<f64>> =
        (0..KEYWORDS).map(|k| (0..KEYWORDS).map(|l| direct(k, l)).collect()).collect();
    let interest = |distance: f64| if distance <= 19.0 + 1e-9 { 4.0 / (4.0 + distance) } else { 0.0 };
    let sure = |from: &[usize], l: usize| from.iter().map(|&k| interest(direct[k][l])).fold(0.0, f64::max);
    let possible = |from: &[usize], l: usize| {
        from.iter()
            .flat_map(|&k| (0..KEYWORDS).map(move |by| (k, by)))
            .map(|(k, by)| interest(direct[k][by] + direct[by][l]))
            .fold(0.0, f64::max)
    };
    let degree = |l: usize| match l {
        _ if yes.contains(&l) => 1.0,
        _ if l == no => 0.0,
        _ => (sure(yes, l).min(1.0 - possible(&[no], l)) + possible(yes, l).min(1.0 - sure(&[no], l))) / 2.0,
    };
    (0..KEYWORDS).map(degree).collect()
}

#[test]
fn scores_are_those_of_a_naive_implementation() {
    // The larger source has keywords of over a thousand documents, which the library treats apart.
    for (seed, sizes) in [(1, [15, 8]), (2, [30, 2500])] {
        let (mut random, kb) = (fastrand::Rng::with_seed(seed), kb("include talkmine."));
        let mut keyword =
            || random.usize(..KEYWORDS).min(random.usize(..KEYWORDS)).min(random.usize(..KEYWORDS));
        let sources = sizes
            .map(|size| Vec::from_iter((0..size).map(|_| BTreeSet::from([keyword(), keyword(), keyword()]))));
        let documents =
            || sources.iter().enumerate().flat_map(|(at, it)| it.iter().map(move |it| (at, it))).enumerate();
        kb.insert(
            "indexes",
            documents().flat_map(|(id, (source, it))| it.iter().map(move |k| (source, id, k))),
        )
        .unwrap();
        kb.run("interest(c, 0, yes). interest(c, 5, yes). interest(c, 2, no). trust(c, 0, 0.3). trust(c, 1, 0.7).").unwrap();
        let [first, second] = sources.each_ref().map(|source| degrees(source, &[0, 5], 2));
        let category: Vec<f64> = first.iter().zip(second).map(|(a, b)| 0.3 * a + 0.7 * b).collect();
        let found: Vec<(usize, f64)> = kb.ask("?- recommended(c, D, S).").unwrap().to_vec().unwrap();
        let found = BTreeMap::from_iter(found);
        for (id, (_, keywords)) in documents() {
            let overlap: f64 = keywords.iter().map(|&k| category[k]).sum();
            let expected = overlap / (keywords.len() as f64 * category.iter().sum::<f64>()).sqrt();
            assert!(
                (found.get(&id).unwrap_or(&0.0) - expected).abs() < 3e-4,
                "{seed}: {id} should score {expected}"
            );
        }
    }
}
