//! Allows recursion through `min` and `max` only where a better value can give nothing but better ones.
//!
//! While such a relation is computed, its values are still moving. Whatever a rule derives from a value that
//! is later beaten must be derived from the better value too, or be beaten itself.

use crate::error::{Code, Error, Result};
use crate::program::plain::{
    Best, Definition, Expr, Merge, Part, Rule, Stratum, Term, Var, VarSet, evaluable,
};
use crate::value::{Comparison, Fault, Function, Guard};
use std::{collections::HashMap, sync::Arc};

/// Functions whose result never falls as their first argument rises.
const RISING: [&str; 9] = ["floor", "ceil", "round", "trunc", "sqrt", "exp", "ln", "log2", "log10"];

/// Which way a value moves as the recursion goes on; `None` if it is settled.
type Trend = Option<Best>;

/// What a rule does with a moving value that it must not do.
type Misuse = &'static str;

/// The stratum, with a check at run time on each factor whose sign matters.
pub(super) fn checked(stratum: Stratum) -> Result<Stratum> {
    if !stratum.definitions.iter().any(|definition| matches!(definition.merge, Merge::Best { .. })) {
        return Ok(stratum);
    }
    let definition = |definition: &Arc<Definition>| {
        let rule = |rule: &Arc<Rule>| {
            let mut guarded = Rule::clone(rule);
            match Trends::default().follow(&mut guarded, definition.merge, &stratum) {
                Ok(()) => Ok(if guarded == **rule { Arc::clone(rule) } else { Arc::new(guarded) }),
                Err(misuse) => Err(refusal(rule, misuse)),
            }
        };
        let rules = definition.rules.iter().map(rule).collect::<Result<_>>()?;
        Ok(Arc::new(Definition { rules, ..Definition::clone(definition) }))
    };
    Ok(Stratum { definitions: stratum.definitions.iter().map(definition).collect::<Result<_>>()? })
}

fn refusal(rule: &Rule, misuse: Misuse) -> Error {
    let message = format!(
        "{} is recursive through `min` or `max`, but a better value need not give a better one",
        rule.origin.title()
    );
    Error::new(Code::Unstratified, message).at(rule.origin.place.clone(), format!("it {misuse}")).with_help(
        "within the recursion, only add to the best value, scale it, or bound it (`D < 100` under `min`); \
         do anything else in a rule outside the recursion",
    )
}

#[derive(Default)]
struct Trends(HashMap<Var, Best>);

impl Trends {
    fn follow(&mut self, rule: &mut Rule, merge: Merge, stratum: &Stratum) -> Result<(), Misuse> {
        let mut bound = self.read_atoms(rule, stratum)?;
        for at in evaluable(&rule.body, &mut bound.clone()) {
            let part = &mut rule.body[at];
            let vars = part.vars();
            if !matches!(part, Part::Atom(_)) && vars.iter().any(|var| self.0.contains_key(&var)) {
                if !matches!(merge, Merge::Best { .. }) {
                    return Err("reads the best value, but does not keep a best value itself");
                }
                self.step(part, &bound)?;
            }
            bound.extend(vars);
        }
        for (at, term) in rule.head.terms.iter().enumerate() {
            match (term.var().and_then(|var| self.0.get(&var)), merge) {
                (None, _) => {}
                (Some(&trend), Merge::Best { column, best }) if column == at => {
                    if trend != best {
                        return Err("gives a worse value for a better one");
                    }
                }
                (Some(_), _) => return Err("puts the best value in a column that is not a `min` or `max`"),
            }
        }
        Ok(())
    }

    /// Notes the moving values that the atoms give, and returns all that they bind.
    fn read_atoms(&mut self, rule: &Rule, stratum: &Stratum) -> Result<VarSet, Misuse> {
        let atoms = || {
            rule.body.iter().filter_map(|part| if let Part::Atom(atom) = part { Some(atom) } else { None })
        };
        let mut uses: HashMap<Var, usize> = HashMap::new();
        atoms().flat_map(|atom| atom.vars()).for_each(|var| *uses.entry(var).or_default() += 1);
        for atom in atoms() {
            let merge = stratum.position(&atom.predicate).map(|at| stratum.definitions[at].merge);
            if let Some(Merge::Best { column, best }) = merge {
                let var = atom.terms[column].var().filter(|var| uses[var] == 1);
                self.0.insert(var.ok_or("asks for one particular best value, or joins on it")?, best);
            }
        }
        Ok(uses.into_keys().collect())
    }

    fn step(&mut self, part: &mut Part, bound: &VarSet) -> Result<(), Misuse> {
        let Part::Compare(comparison, left, right) = part else {
            return Err("uses the best value in `not`, `in`, a pattern or an aggregate");
        };
        let defined = [&*left, &*right].into_iter().filter_map(Expr::var).find(|&var| !bound.contains(var));
        let (left, right) = (self.of(left)?, self.of(right)?);
        match (*comparison, defined) {
            (Comparison::Equal, Some(var)) => self.0.extend(left.or(right).map(|trend| (var, trend))),
            (Comparison::Less | Comparison::LessOrEqual, _) if only_widens(left, right) => {}
            (Comparison::Greater | Comparison::GreaterOrEqual, _) if only_widens(right, left) => {}
            _ => return Err("has a test that a better value can fail"),
        }
        Ok(())
    }

    fn of(&self, expr: &mut Expr) -> Result<Trend, Misuse> {
        let (function, arguments) = match expr {
            Expr::Term(term) => return Ok(term.var().and_then(|var| self.0.get(&var)).copied()),
            Expr::Call(function, arguments) => (&*function, arguments),
        };
        let trends = arguments.iter_mut().map(|argument| self.of(argument)).collect::<Result<Vec<_>, _>>()?;
        match (function, &trends[..], &mut arguments[..]) {
            _ if trends.iter().all(Option::is_none) => Ok(None),
            (Function::Negate, &[trend], _) => Ok(opposite(trend)),
            (Function::Add, &[a, b], _) => together([a, b]),
            (Function::Subtract, &[a, b], _) => together([a, opposite(b)]),
            (Function::Multiply | Function::Divide | Function::FloorDivide, &[trend, None], [_, factor])
            | (Function::Multiply, &[None, trend], [factor, _]) => Ok(scaled(trend, factor)),
            (Function::Multiply, &[a, b], factors) => {
                factors.iter_mut().for_each(require_not_negative);
                together([a, b])
            }
            _ if matches!(function.name(), "min" | "max") => together(trends.iter().copied()),
            (_, [first, rest @ ..], _)
                if RISING.contains(&function.name()) && rest.iter().all(Option::is_none) =>
            {
                Ok(*first)
            }
            _ => Err("passes the best value to a function that may turn it either way"),
        }
    }
}

/// Whether `low < high` stays true once it is.
fn only_widens(low: Trend, high: Trend) -> bool {
    low != Some(Best::Max) && high != Some(Best::Min)
}

fn opposite(trend: Trend) -> Trend {
    trend.map(|best| if best == Best::Min { Best::Max } else { Best::Min })
}

fn together(trends: impl IntoIterator<Item = Trend>) -> Result<Trend, Misuse> {
    let mut moving = trends.into_iter().flatten();
    let first = moving.next();
    if moving.all(|other| Some(other) == first) {
        Ok(first)
    } else {
        Err("combines values that move in opposite ways")
    }
}

fn scaled(trend: Trend, factor: &mut Expr) -> Trend {
    match factor {
        Expr::Term(Term::Value(value)) if value.is_negative() => return opposite(trend),
        Expr::Term(Term::Value(_)) => {}
        _ => require_not_negative(factor),
    }
    trend
}

/// Makes a negative value of `factor` a fault.
fn require_not_negative(factor: &mut Expr) {
    let guard = Function::guard("not negative", Guard::NotNegative, |value| {
        Fault::new(format!(
            "a recursive `min` or `max` cannot be scaled by the negative number {value}, which would turn a \
             better value into a worse one"
        ))
    });
    *factor = Expr::Call(guard, vec![factor.clone()]);
}
