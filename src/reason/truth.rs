//! `truth`: what chaining says of a formula, and what the cases say where that is not enough.

use super::Knowledge;
use super::cases::{Cases, Claim, Ground, Seeds, Theory};
use crate::engine::{Database, Relation};
use crate::error::Result;
use crate::program::plain::{Atom, Definition, Expr, Part, Query, Rule, Term, VarSet, evaluable};
use crate::program::{Leaf, Proposition};
use crate::value::{Comparison, Id, List, Value};
use arcstr::ArcStr;
use hashbrown::HashMap;

/// A formula, asked of some objects.
pub(super) struct Question<'a> {
    pub knowledge: Knowledge<'a>,
    pub proposition: &'a Proposition,
    /// It has the objects.
    pub database: Database,
}

/// The objects for which chaining shows a leaf to be true, and to be false.
pub(super) struct Chained {
    pub holds: Relation,
    pub denied: Option<Relation>,
}

/// A question that is ready for the cases.
pub(super) struct Grounded {
    pub ground: Ground,
    /// For each leaf that is an open atom, and each object, the atoms that would make it true.
    instances: Vec<Option<HashMap<Id, Vec<u32>>>>,
}

impl Knowledge<'_> {
    /// Whether a formula without variables is true in every case, false in every case, or neither.
    pub fn truth(self, proposition: &Proposition) -> Result<Option<bool>> {
        let question = Question::new(self, proposition, vec![Id::NULL])?;
        let (chained, asked) = (question.chain()?, question.relations());
        let by_chaining = question.value(&chained, Id::NULL);
        if proposition.leaves.iter().all(|leaf| leaf.open.is_none()) {
            return Ok(by_chaining);
        }
        let whole = Theory::new(self, &asked);
        self.require_cases(&whole.without_variables(), &Seeds::default())?;
        let theory = whole.connected(&asked);
        // A settled question still shows up a contradiction near it, where that costs little.
        if by_chaining.is_some() && !theory.is_local() {
            return Ok(by_chaining);
        }
        let grounded = question.ground(&theory)?;
        let mut cases = Cases::new(&grounded.ground, self.job)?;
        let claim = question.claim(&grounded, &chained, Id::NULL, &mut cases);
        Ok(if cases.entail(claim)? { Some(true) } else { cases.entail(!claim)?.then_some(false) })
    }

    /// Fails if the laws leave no case.
    pub fn require_consistent(self) -> Result<()> {
        self.require_cases(&Theory::new(self, &[]), &Seeds::default())
    }

    pub(super) fn require_cases(self, theory: &Theory, seeds: &Seeds) -> Result<()> {
        if theory.disjunctions.is_empty() {
            return Ok(());
        }
        let mut ground = Ground::new(self, theory, seeds)?;
        ground.add_known(self.job)?;
        Cases::new(&ground, self.job).map(drop)
    }
}

impl<'a> Question<'a> {
    pub fn new(knowledge: Knowledge<'a>, proposition: &'a Proposition, objects: Vec<Id>) -> Result<Self> {
        let mut database = knowledge.database.clone();
        database.set_stated(Proposition::OBJECTS, Relation::from_rows(1, vec![objects], knowledge.job)?);
        Ok(Question { knowledge, proposition, database })
    }

    pub fn answer(&self, query: &Query) -> Result<Relation> {
        self.database.answer(query, &[], self.knowledge.job)
    }

    pub fn chain(&self) -> Result<Vec<Chained>> {
        let chained = |leaf: &Leaf| {
            let denied = leaf.open.as_ref().and_then(|open| open.denied.as_ref());
            Ok(Chained {
                holds: self.answer(&leaf.holds)?,
                denied: denied.map(|it| self.answer(it)).transpose()?,
            })
        };
        self.proposition.leaves.iter().map(chained).collect()
    }

    pub fn value(&self, chained: &[Chained], object: Id) -> Option<bool> {
        self.proposition.logic.value(&|at| self.leaf_value(chained, at, object))
    }

    pub fn leaf_value(&self, chained: &[Chained], at: usize, object: Id) -> Option<bool> {
        let Chained { holds, denied } = &chained[at];
        let is_denied = || denied.as_ref().is_some_and(|denied| denied.contains(&[object]));
        let holds = holds.contains(&[object]);
        (holds || self.proposition.leaves[at].open.is_none() || is_denied()).then_some(holds)
    }

    /// For each leaf that is an open atom, its rule, and that rule's parts before the atom, and the atom.
    pub fn atoms(&self) -> impl Iterator<Item = Option<(&'a Rule, &'a [Part], &'a Atom)>> + use<'a> {
        self.proposition.leaves.iter().map(|leaf| {
            let rule = leaf.open.as_ref()?.instances.as_ref()?.answer.rules.first()?;
            let (Part::Atom(atom), rest) = rule.body.split_last()? else { return None };
            Some((&**rule, rest, atom))
        })
    }

    pub fn relations(&self) -> Vec<ArcStr> {
        self.atoms().flatten().map(|(.., atom)| atom.predicate.name.clone()).collect()
    }

    pub fn ground(&self, theory: &Theory) -> Result<Grounded> {
        let job = self.knowledge.job;
        let mut seeds = Seeds { is_local: theory.is_local(), ..Seeds::default() };
        let mut witnessed = Vec::new();
        for (rule, parts, atom) in self.atoms().flatten() {
            let body = with_witnesses(parts, atom, &mut seeds);
            let atoms = self.answer(&asking(rule, atom.terms.clone(), body.clone()))?;
            let all = seeds
                .atoms
                .entry(atom.predicate.name.clone())
                .or_insert_with(|| Relation::empty(atoms.arity()));
            all.insert_all(&atoms, job)?;
            witnessed.push(body);
        }
        let mut ground =
            Ground::new(Knowledge { database: &self.database, ..self.knowledge }, theory, &seeds)?;
        let (mut instances, mut witnessed) = (Vec::new(), witnessed.into_iter());
        for leaf in self.atoms() {
            let Some((rule, parts, atom)) = leaf else {
                instances.push(None);
                continue;
            };
            let in_play =
                Atom { predicate: Ground::in_play(&atom.predicate.name), terms: atom.terms.clone() };
            let real = parts
                .iter()
                .cloned()
                .chain([Part::Atom(in_play)])
                .chain(atom.vars().filter_map(|var| seeds.no_witness(var)));
            let mut by_object: HashMap<Id, Vec<u32>> = HashMap::new();
            for body in witnessed.next().into_iter().chain([real.collect()]) {
                let mut rows =
                    ground.database.answer(&asking(rule, rule.head.terms.clone(), body), &[], job)?.rows();
                while let Some([object, row @ ..]) = rows.next_row() {
                    by_object
                        .entry(*object)
                        .or_default()
                        .push(ground.number(&atom.predicate.name, row.iter().copied()));
                }
            }
            instances.push(Some(by_object));
        }
        ground.add_known(job)?;
        Ok(Grounded { ground, instances })
    }

    /// The formula, for one object.
    pub fn claim(&self, grounded: &Grounded, chained: &[Chained], object: Id, cases: &mut Cases) -> Claim {
        let leaf = |(at, instances): (usize, &Option<HashMap<Id, Vec<u32>>>)| match instances {
            Some(instances) => cases.any_atom(instances.get(&object).map_or(&[], Vec::as_slice)),
            None => match self.leaf_value(chained, at, object) {
                Some(value) => cases.constant(value),
                None => cases.unknown(),
            },
        };
        let leaves: Vec<Claim> = grounded.instances.iter().enumerate().map(leaf).collect();
        cases.claim(&self.proposition.logic, &leaves)
    }
}

/// The parts that can run without `atom`. Each variable of it that they leave open gets a new witness.
fn with_witnesses(parts: &[Part], atom: &Atom, seeds: &mut Seeds) -> Vec<Part> {
    let mut bound = VarSet::default();
    let mut body: Vec<Part> = evaluable(parts, &mut bound).into_iter().map(|at| parts[at].clone()).collect();
    seeds.is_local &=
        atom.terms.first().is_some_and(|first| first.var().is_none_or(|var| bound.contains(var)));
    for var in atom.vars().filter(|&var| !bound.contains(var)) {
        let name = vec!["some value".into(), Value::from(seeds.witnesses.len() as u32 + 1)];
        let witness = List::new(name).map_or(Value::Null, Value::List);
        let [var, value] = [Term::Var(var), Term::Value(witness.clone())].map(Expr::Term);
        body.push(Part::Compare(Comparison::Equal, var, value));
        seeds.witnesses.push(witness);
    }
    body
}

/// The query for `terms` in the matches of `body`, which has the variables of `like`.
pub(super) fn asking(like: &Rule, terms: Vec<Term>, body: Vec<Part>) -> Query {
    let arity = terms.len();
    let rule = Rule { head: Atom { terms, ..like.head.clone() }, body, ..like.clone() };
    Query::new(Vec::new(), Definition::of_query(0, arity, vec![rule]))
}
