//! Searches the cases.

use super::{Ground, Reason};
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::program::Logic;
use crate::value::Word;
use batsat::{Callbacks, Lit, Solver, SolverInterface, lbool};
use indexmap::IndexMap;

/// One search ends after this many restarts, which is some hundred thousand dead ends.
const MAX_RESTARTS: usize = 1_000;
/// How many of the clauses that a refutation used are tried for being needless.
const MAX_SHRINKS: usize = 200;
const MAX_LAWS_NAMED: usize = 10;

/// Something that each case makes true or false.
pub type Claim = Lit;

struct Budget<'a> {
    job: &'a Job<'a>,
    restarts: usize,
}

impl Callbacks for Budget<'_> {
    fn on_start(&mut self) {
        self.restarts = 0;
    }

    fn on_restart(&mut self) {
        self.restarts += 1;
    }

    fn stop(&self) -> bool {
        self.restarts > MAX_RESTARTS || self.job.check().is_err()
    }
}

pub struct Cases<'a> {
    solver: Solver<Budget<'a>>,
    atoms: Vec<Lit>,
    truth: Lit,
    /// If refutations are traced, what switches on each clause.
    switches: Vec<Lit>,
}

impl<'a> Cases<'a> {
    /// Fails if there is no case at all.
    pub fn new(ground: &Ground, job: &'a Job) -> Result<Cases<'a>> {
        job.monitor().begin("reasoning by cases".into());
        let mut cases = Cases::load(ground, false, job)?;
        if cases.allow(&[])? {
            return Ok(cases);
        }
        let mut traced = Cases::traced(ground, job)?;
        let truth = traced.truth;
        Err(contradictory(ground, &traced.refutation(truth)?))
    }

    /// These can give a [`refutation`](Self::refutation), and nothing else.
    pub fn traced(ground: &Ground, job: &'a Job) -> Result<Cases<'a>> {
        Cases::load(ground, true, job)
    }

    fn load(ground: &Ground, is_traced: bool, job: &'a Job) -> Result<Cases<'a>> {
        let mut solver = Solver::new(Default::default(), Budget { job, restarts: 0 });
        let mut fresh = || Lit::new(solver.new_var_default(), true);
        let (truth, atoms) = (fresh(), ground.atoms.iter().map(|_| fresh()).collect());
        let switches = ground.clauses.iter().filter(|_| is_traced).map(|_| fresh()).collect();
        let mut cases = Cases { solver, atoms, truth, switches };
        cases.require([truth]);
        for (at, (_, literals)) in ground.clauses.iter().enumerate() {
            let literals = literals.iter().map(|&(atom, holds)| cases.atoms[atom as usize] ^ !holds);
            let clause: Vec<Lit> = literals.chain(cases.switches.get(at).map(|&switch| !switch)).collect();
            cases.require(clause);
            job.check()?;
        }
        Ok(cases)
    }

    fn require(&mut self, one_of: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut one_of.into_iter().collect());
    }

    pub fn constant(&self, value: bool) -> Claim {
        self.truth ^ !value
    }

    /// A claim of which nothing is known.
    pub fn unknown(&mut self) -> Claim {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn any_atom(&mut self, atoms: &[u32]) -> Claim {
        self.any(atoms.iter().map(|&atom| self.atoms[atom as usize]).collect())
    }

    fn any(&mut self, claims: Vec<Claim>) -> Claim {
        if let [only] = claims[..] {
            return only;
        }
        let any = self.unknown();
        claims.iter().for_each(|&claim| self.require([!claim, any]));
        self.require(claims.into_iter().chain([!any]));
        any
    }

    pub fn claim(&mut self, logic: &Logic, leaves: &[Claim]) -> Claim {
        let mut all = |parts: &[Logic], flip: bool| {
            parts.iter().map(|it| self.claim(it, leaves) ^ flip).collect::<Vec<_>>()
        };
        match logic {
            Logic::Leaf(at) => leaves[*at],
            Logic::Not(inner) => !self.claim(inner, leaves),
            Logic::Or(parts) => {
                let parts = all(parts, false);
                self.any(parts)
            }
            Logic::And(parts) => {
                let parts = all(parts, true);
                !self.any(parts)
            }
            Logic::Equivalent(sides) => {
                let [left, right] = sides.each_ref().map(|side| self.claim(side, leaves));
                let failures = vec![!self.any(vec![!left, right]), !self.any(vec![left, !right])];
                !self.any(failures)
            }
        }
    }

    /// Whether `claim` is true in every case.
    pub fn entail(&mut self, claim: Claim) -> Result<bool> {
        let last_case = self.solver.get_model().get(claim.var().idx() as usize);
        let is_refuted = last_case.is_some_and(|&value| value == lbool::from(!claim.sign()));
        Ok(!is_refuted && !self.allow(&[!claim])?)
    }

    fn allow(&mut self, claims: &[Claim]) -> Result<bool> {
        let outcome = self.solver.solve_limited(claims);
        if outcome != lbool::TRUE && outcome != lbool::FALSE {
            self.solver.cb().job.check()?;
            return Err(Error::new(
                Code::TooManyCases,
                "the search by cases passed its limit without an answer",
            )
            .with_help(
                "state more facts to rule cases out, or ask with `?-`, which does not reason by cases",
            ));
        }
        Ok(outcome == lbool::TRUE)
    }

    /// The positions of a few clauses that leave no case for `claim`. All of them together leave none.
    pub fn refutation(&mut self, claim: Claim) -> Result<Vec<usize>> {
        let mut used: Vec<usize> = (0..self.switches.len()).collect();
        self.shrink(&mut used, None, claim)?;
        for tried in used.clone().into_iter().take(MAX_SHRINKS) {
            self.shrink(&mut used, Some(tried), claim)?;
        }
        Ok(used)
    }

    fn shrink(&mut self, used: &mut Vec<usize>, without: Option<usize>, claim: Claim) -> Result<()> {
        let others = used.iter().filter(|&&at| Some(at) != without);
        if !self.allow(&others.map(|&at| self.switches[at]).chain([claim]).collect::<Vec<_>>())? {
            used.retain(|&at| {
                Some(at) != without && self.solver.unsat_core_contains_var(self.switches[at].var())
            });
        }
        Ok(())
    }
}

fn contradictory(ground: &Ground, used: &[usize]) -> Error {
    let mut laws = IndexMap::new();
    let mut facts = Vec::new();
    for (reason, literals) in used.iter().map(|&at| &ground.clauses[at]) {
        match &ground.reasons[*reason] {
            Reason::Instance(rule) => {
                laws.extend(rule.origin.label.iter().map(|it| (format!("@{}", Word(it)), rule)))
            }
            Reason::Known => facts.push(ground.text(literals)),
        }
    }
    laws.truncate(MAX_LAWS_NAMED);
    facts.truncate(MAX_LAWS_NAMED);
    let named: Vec<String> = laws.keys().cloned().chain(facts).collect();
    let message = format!("the laws are contradictory: no case satisfies all of {}", named.join(", "));
    let error = Error::new(Code::Contradiction, message).with_help("retract one of them");
    laws.values().fold(error, |error, rule| error.at(rule.origin.place.clone(), "one of them"))
}
