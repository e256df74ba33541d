//! Explanations of the facts of random programs.

use crate::case::{Step, atom, source};
use crate::judge::Judge;
use crate::program::{Program, Shape};
use crate::world::Size;
use crate::{any_fact, kb_of, rows, seeds, why, why_not};
use sorites::{Code, Kb, Options, Verdict};

const FACTS_PER_RELATION: usize = 3;

struct Case {
    program: Program,
    steps: Vec<Step>,
    kb: Kb,
    /// For each derived relation, its position and its facts.
    derived: Vec<(usize, Vec<String>)>,
}

/// `None` if the program faults.
fn case(seed: u64) -> Option<Case> {
    let (program, kb) = (Program::new(seed, Size::Tiny), Kb::in_memory());
    let steps: Vec<Step> =
        program.steps.iter().filter(|step| kb.run(step.to_string()).is_ok()).cloned().collect();
    let facts = |at: usize| {
        let relation = &program.relations[at];
        let answers = kb.ask(format!("?- {}.", any_fact(relation))).ok()?;
        Some((at, rows(&answers).iter().map(|row| atom(&relation.name, row)).collect()))
    };
    let derived =
        (program.strata[0].members.end..program.relations.len()).map(facts).collect::<Option<_>>()?;
    Some(Case { program, steps, kb, derived })
}

/// The same program with nothing computed, other threads, and ids in another order.
fn twin(steps: &[Step]) -> Kb {
    let kb = Kb::in_memory_with(Options::new().threads(1)).unwrap();
    kb.run("other(t7, t6, t5, t4, t3, t2, t1, t0, [3, 0], [2], [1], [], 2.5, -1, -2, -3).").unwrap();
    steps.iter().for_each(|step| _ = kb.run(step.to_string()).unwrap());
    kb
}

#[test]
fn proofs_are_sound_shallowest_and_always_the_same() {
    let (mut proofs, mut deep) = (0, 0);
    for seed in seeds(30) {
        let Some(Case { mut program, steps, kb, derived }) = case(seed) else { continue };
        // A twin can fault where its rule, as a fallback, does not.
        let judge = Judge::new(&program, &steps).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let Ok(heights) = judge.least_heights() else { continue };
        let cold = twin(&steps);
        for (_, mut facts) in derived.into_iter().rev() {
            program.world.rng.shuffle(&mut facts);
            facts.sort_by_key(|fact| std::cmp::Reverse(heights.get(fact).copied()));
            for fact in facts.iter().step_by(facts.len() / FACTS_PER_RELATION + 1) {
                let about = || format!("seed {seed}:\n{}why {fact}.\n", source(&steps));
                let [proof, again] =
                    [&kb, &cold].map(|kb| why(kb, fact).unwrap_or_else(|it| panic!("{}{it}", about())));
                assert_eq!(proof.to_string(), again.to_string(), "{}", about());
                assert_eq!(&proof.steps.last().unwrap().fact, fact);
                let Some(&least) = heights.get(fact) else {
                    let has_best = program.strata.iter().any(|it| matches!(it.shape, Shape::Best(..)));
                    assert!(has_best, "only a beaten value can leave the judge without a proof: {}", about());
                    continue;
                };
                assert_eq!(proof.height(), least, "{}{proof}", about());
                assert_eq!(judge.first_flaw(&proof).unwrap(), None, "{}{proof}", about());
                (proofs, deep) = (proofs + 1, deep + usize::from(least > 2));
            }
        }
    }
    assert!(proofs > 60 && deep > 5, "{proofs} proofs, of which {deep} are deep");
}

#[test]
fn the_judge_refuses_a_proof_that_lacks_a_premise() {
    let mut refused = 0;
    for Case { program, steps, kb, derived } in seeds(5).filter_map(case) {
        let judge = Judge::new(&program, &steps).unwrap();
        for fact in derived.iter().filter_map(|(_, facts)| facts.first()) {
            let mut proof = why(&kb, fact).unwrap();
            proof.steps.last_mut().unwrap().from.pop();
            refused += usize::from(judge.first_flaw(&proof).is_ok_and(|flaw| flaw.as_ref() == Some(fact)));
        }
    }
    assert!(refused > 2);
}

#[test]
fn every_rule_for_a_missing_fact_has_a_part_that_fails() {
    let mut misses = 0;
    for seed in seeds(40) {
        let Some(Case { mut program, steps, kb, derived }) = case(seed) else { continue };
        let cold = kb_of(&source(&steps));
        for (at, facts) in derived.into_iter().rev() {
            let fact = program.world.fact(&program.relations[at]);
            let fact = atom(&fact.relation, &fact.values);
            let about = || format!("seed {seed}:\n{}why not {fact}.\n", source(&steps));
            if facts.contains(&fact) {
                assert_eq!(why_not(&kb, &fact).unwrap_err().code(), Code::NoProof);
                continue;
            }
            let [report, again] =
                [&kb, &cold].map(|kb| why_not(kb, &fact).unwrap_or_else(|it| panic!("{}{it}", about())));
            assert_eq!(report.missing.len(), again.missing.len(), "{}", about());
            for gap in &report.missing {
                assert!(kb.ask(format!("?- {}.", gap.fact)).unwrap().is_empty(), "{}{report}", about());
                for miss in &gap.rules {
                    let has_lost =
                        gap.nearest.is_some() || gap.fact.contains(['_']) || gap.fact.contains("null");
                    assert!(has_lost || miss.failed().next().is_some(), "{}{report}", about());
                    let is_atom = |part: &str| part.starts_with(['e', 'p']);
                    for check in
                        miss.parts.iter().filter(|it| is_atom(&it.part) && it.verdict != Verdict::Untried)
                    {
                        let Ok(answers) = kb.ask(format!("?- {}.", check.part)) else { continue };
                        assert_eq!(
                            answers.is_empty(),
                            check.verdict == Verdict::Fails,
                            "{}{report}",
                            about()
                        );
                    }
                    misses += 1;
                }
            }
        }
    }
    assert!(misses > 100, "{misses} misses");
}
