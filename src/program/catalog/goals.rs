//! What `why` and `why not` ask about.

use super::Catalog;
use crate::error::{Code, Error, Place, Result};
use crate::program::Parameters;
use crate::program::atom::{Written, in_body};
use crate::program::literal::spelt_out;
use crate::program::lower::Lowering;
use crate::program::plain::{Definition, Predicate, Query};
use crate::syntax::ast::{Expr, ExprKind};
use crate::value::Value;
use std::{collections::HashSet, sync::Arc};

const ROLE: &str = "what is explained";

/// An atom that is to be explained.
pub struct Goal {
    pub predicate: Predicate,
    /// Its answers are the whole facts that fit the atom.
    pub instances: Query,
    /// The relation's rules, if they are inlined into their callers and so not in the program.
    pub inlined: Option<Arc<Definition>>,
}

impl Catalog {
    /// `place` is the whole statement.
    pub fn goal(&self, atom: &Expr, place: &Place) -> Result<Goal> {
        let atom = &spelt_out(atom);
        let written = Written::expect(atom, ROLE, &place.source)?;
        self.require_known(in_body(atom), &place.source)?;
        if self.names.is_test(written.name) {
            return Err(Error::new(
                Code::NoProof,
                format!("`{}` is a function, not a relation", written.name),
            )
            .at(Place::new(&place.source, atom.span), "has no facts to explain")
            .with_help("ask for its answer with `?-`"));
        }
        Ok(Goal {
            predicate: Predicate::named(written.name),
            instances: Lowering::of_query(&self.names, place).instances(written)?,
            inlined: self.names.templates.get(written.name).map(|it| Arc::new(it.definition.clone())),
        })
    }

    /// The value that an atom has in each column, if it has one.
    pub fn pattern(&self, atom: &Expr, place: &Place, parameters: Parameters) -> Result<Vec<Option<Value>>> {
        let (source, mut seen) = (&place.source, HashSet::new());
        let atom = &spelt_out(atom);
        let written = Written::expect(atom, ROLE, source)?;
        let (arity, columns) = written.columns(self.names.schema(written.name), source)?;
        let mut values = vec![None; arity];
        for (argument, column) in written.arguments.iter().map(|argument| &argument.value).zip(columns) {
            let refusal = |label: &str| {
                Error::new(Code::NoProof, "`why not` takes one value, or `_`, for each column")
                    .at(Place::new(source, argument.span), label)
                    .with_help("ask about one fact, or make this the body of a rule and ask about its head")
            };
            values[column] = match &argument.kind {
                _ if values[column].is_some() => return Err(refusal("a second value")),
                ExprKind::Wildcard => None,
                ExprKind::Variable(name) if seen.insert(name) => None,
                _ => {
                    Some(self.constant(argument, source, parameters).map_err(|error| match error.code() {
                        Code::Unbound | Code::Misplaced => refusal("neither"),
                        _ => error,
                    })?)
                }
            };
        }
        Ok(values)
    }
}
