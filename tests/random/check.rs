//! Runs a case on knowledge bases that live through it, and checks each answer against a new one
//! that is told only the present facts and rules, and verifies by the reference evaluator.

use crate::case::{Fact, Rule, Step, source};
use indexmap::{IndexMap, IndexSet};
use sorites::{Code, Error, Kb, Options, Outcome, Session, Value};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

/// A question that takes longer than this to verify is too large to be of use, and ends its case.
const VERIFY_TIME: Duration = Duration::from_secs(10);

/// What the cases came to, to tell whether they test anything.
#[derive(Debug, Default)]
pub struct Tally {
    pub cases: usize,
    pub too_large: usize,
    pub rules: usize,
    pub refusals: Vec<String>,
    pub questions: usize,
    pub with_rows: usize,
    pub with_faults: usize,
    pub most_rows: usize,
}

pub struct Failure {
    /// Shrinking keeps this the same.
    pub kind: String,
    pub details: String,
}

pub fn check(steps: &[Step], tally: &mut Tally) -> Result<(), Failure> {
    catch_unwind(AssertUnwindSafe(|| run(steps, tally)))
        .unwrap_or_else(|_| Err(Failure { kind: "a panic".into(), details: String::new() }))
}

fn run(steps: &[Step], tally: &mut Tally) -> Result<(), Failure> {
    let bases = [1, 2].map(|threads| Kb::in_memory_with(options(6 * VERIFY_TIME).threads(threads)).unwrap());
    let mut sessions = bases.each_ref().map(Kb::session);
    let (mut model, mut saved) = (Model::default(), Vec::new());
    let mut fresh = None;
    tally.cases += 1;
    for step in steps {
        if let Step::Ask(_) = step {
            let base = match &fresh {
                Some(base) => base,
                None => fresh.insert(model.load()?),
            };
            let expected = base.run(step.to_string()).map(rows);
            if expected
                .as_ref()
                .is_err_and(|error| matches!(error.code(), Code::TimedOut | Code::OutOfMemory))
            {
                tally.too_large += 1;
                return Ok(());
            }
            compare(step, &expected, &mut sessions)?;
            tally.add_answer(step, &expected);
            continue;
        }
        let [one, two] = sessions.each_mut().map(|session| enter(session, step));
        if one.is_ok() != two.is_ok() {
            return Err(failure("threads change whether a statement is accepted", step, &one, &two));
        }
        tally.rules += usize::from(matches!(step, Step::Define(_)));
        match (step, one) {
            (Step::Define(_), Err(error)) => tally.add_refusal(step, &error),
            (_, Err(_)) => {}
            (Step::Begin, _) => saved.push(model.clone()),
            (Step::Commit, _) => drop(saved.pop()),
            (Step::Rollback, _) => model = saved.pop().expect("a rollback without a begin is refused"),
            _ => model.apply(step),
        }
        fresh = None;
    }
    Ok(())
}

type Answer = Result<Vec<Vec<Value>>, Error>;

fn compare(question: &Step, expected: &Answer, sessions: &mut [Session]) -> Result<(), Failure> {
    if let Some(error) =
        expected.as_ref().err().filter(|error| matches!(error.code(), Code::Disagreement | Code::Endless))
    {
        return Err(Failure {
            kind: format!("error {}", error.code()),
            details: format!("{question}\n{error}"),
        });
    }
    for session in sessions {
        let found = enter(session, question);
        let agrees = match (expected, &found) {
            (Ok(expected), Ok(found)) => expected == found,
            (Err(expected), Err(found)) => {
                expected.code() == found.code() || is_fault(expected) && is_fault(found)
            }
            _ => false,
        };
        if !agrees {
            return Err(failure("an answer differs from a fresh one", question, expected, &found));
        }
    }
    Ok(())
}

fn is_fault(error: &Error) -> bool {
    matches!(error.code(), Code::Fault | Code::WrongType)
}

fn options(timeout: Duration) -> Options {
    Options::new().timeout(timeout).max_memory(2 << 30).max_rounds(100_000)
}

fn enter(session: &mut Session, step: &Step) -> Answer {
    let mut outcomes = Vec::new();
    session.run(step.to_string(), &mut outcomes)?;
    Ok(rows(outcomes))
}

fn rows(outcomes: Vec<Outcome>) -> Vec<Vec<Value>> {
    let rows_of = |outcome| match outcome {
        Outcome::Answers(answers) => answers.rows().map(|row| row.values().collect()).collect(),
        _ => Vec::new(),
    };
    outcomes.into_iter().flat_map(rows_of).collect()
}

fn failure(kind: &str, step: &Step, expected: &Answer, found: &Answer) -> Failure {
    let show = |answer: &Answer| match answer {
        Ok(rows) => {
            let shown = rows.iter().take(20).map(|row| row.iter().map(Value::to_string).collect::<Vec<_>>());
            format!("{} rows {:?}", rows.len(), shown.collect::<Vec<_>>())
        }
        Err(error) => format!("{} {error}", error.code()),
    };
    Failure {
        kind: kind.into(),
        details: format!("{step}\nexpected {}\nfound {}", show(expected), show(found)),
    }
}

impl Tally {
    fn add_answer(&mut self, question: &Step, answer: &Answer) {
        self.questions += 1;
        match answer {
            Ok(rows) => {
                self.with_rows += usize::from(!rows.is_empty());
                self.most_rows = self.most_rows.max(rows.len());
            }
            Err(error) if is_fault(error) => self.with_faults += 1,
            Err(error) => self.add_refusal(question, error),
        }
    }

    fn add_refusal(&mut self, step: &Step, error: &Error) {
        self.refusals.push(format!("{} {error}: {step}", error.code()));
    }
}

/// What a knowledge base should hold.
#[derive(Clone, Default)]
struct Model {
    declarations: Vec<Step>,
    facts: IndexSet<Fact>,
    rules: IndexMap<String, Rule>,
}

impl Model {
    fn apply(&mut self, step: &Step) {
        match step {
            Step::Declare(_) => self.declarations.push(step.clone()),
            Step::State(facts) => self.facts.extend(facts.iter().cloned()),
            Step::Retract(patterns) => {
                for pattern in patterns {
                    if pattern.values.iter().any(|value| value == "_") {
                        self.facts.retain(|fact| !covers(pattern, fact));
                    } else {
                        self.facts.swap_remove(pattern);
                    }
                }
            }
            Step::Define(rule) => drop(self.rules.insert(rule.label.clone(), rule.clone())),
            Step::RetractRule(label) => drop(self.rules.shift_remove(label)),
            Step::Begin | Step::Commit | Step::Rollback | Step::Ask(_) => {}
        }
    }

    /// Each body is reversed, which must change nothing.
    fn load(&self) -> Result<Kb, Failure> {
        let reversed = |rule: &Rule| Rule { body: rule.body.iter().rev().cloned().collect(), ..rule.clone() };
        let mut steps = self.declarations.clone();
        steps.push(Step::State(self.facts.iter().cloned().collect()));
        steps.extend(self.rules.values().map(reversed).map(Step::Define));
        let base = Kb::in_memory_with(options(VERIFY_TIME).threads(1).verify(true)).unwrap();
        match base.run(source(&steps)) {
            Ok(_) => Ok(base),
            Err(error) => Err(Failure {
                kind: format!("a reload is refused with {}", error.code()),
                details: error.to_string(),
            }),
        }
    }
}

fn covers(pattern: &Fact, fact: &Fact) -> bool {
    pattern.relation == fact.relation
        && pattern.values.iter().zip(&fact.values).all(|(wanted, value)| wanted == "_" || wanted == value)
}
