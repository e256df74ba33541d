//! Tries against `BTreeSet`, over shapes that reach every form of node.

use super::*;
use fastrand::Rng;
use std::collections::BTreeSet;

type Model = BTreeSet<Vec<Id>>;

fn random_rows(rng: &mut Rng, spans: &[u32]) -> Model {
    let count = [0, 1, 5, 40, 300, 3_000, 25_000][rng.usize(..7)];
    let offset = if rng.u8(..8) == 0 { 3_000_000 } else { 0 };
    let cell = |rng: &mut Rng, span: u32| Id((1 << 31) - 70 + offset + rng.u32(..span).min(rng.u32(..span)));
    (0..count).map(|_| spans.iter().map(|&span| cell(rng, span)).collect()).collect()
}

fn trie_of(model: &Model, width: usize, rng: &mut Rng, job: &Job) -> Trie {
    let mut rows: Vec<&Vec<Id>> = model.iter().chain(model.iter().step_by(3)).collect();
    rng.shuffle(&mut rows);
    let chunks = rows.chunks(7_000).map(|rows| rows.iter().copied().flatten().copied().collect()).collect();
    Trie::from_rows(width, chunks, job).unwrap()
}

#[track_caller]
fn assert_holds(trie: &Trie, model: &Model) {
    assert_eq!(trie.len(), model.len());
    assert_eq!(trie.is_empty(), model.is_empty());
    assert!(trie.view().packed(trie.width).iter().eq(model.iter().flatten()));
    let positions: Vec<usize> = (0..model.len()).step_by(97).collect();
    let mut sample = Vec::new();
    trie.view().append_at(trie.width, &positions, 0, &[], &mut sample);
    assert!(sample.iter().eq(model.iter().step_by(97).flatten()));
}

#[test]
fn edits_and_differences_match_a_model_and_leave_old_versions_alone() {
    let job = Job::for_test(2);
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let width = [1, 2, 2, 3, 3, 4, 6][rng.usize(..7)];
        let spans: Vec<u32> = (0..width).map(|_| [2, 12, 200, 5_000, 400_000][rng.usize(..5)]).collect();
        let (mut trie, mut model) = (Trie::empty(width), Model::new());
        for _ in 0..5 {
            let mut change = random_rows(&mut rng, &spans);
            let (old, old_model) = (trie.clone(), model.clone());
            let edit = if rng.u8(..3) == 0 { Edit::Remove } else { Edit::Insert };
            if edit == Edit::Remove {
                change.extend(model.iter().step_by(rng.usize(1..4)).cloned());
                model.retain(|row| !change.contains(row));
            } else {
                model.extend(change.iter().cloned());
            }
            trie.apply(edit, &trie_of(&change, width, &mut rng, &job), &job).unwrap();
            assert_holds(&trie, &model);
            assert_holds(&old, &old_model);
            assert_holds(&trie.minus(&old, &job).unwrap(), &(&model - &old_model));
            assert_holds(&old.minus(&trie, &job).unwrap(), &(&old_model - &model));
            for row in change.iter().take(200) {
                assert_eq!(trie.view().descend(row).is_some(), model.contains(row));
            }
        }
    }
}
