//! Queries, and the facts that `insert` and `retract` pick.

use super::{Draft, Lowering, Reduction, union, vars_of};
use crate::error::{Code, Error, Place, Result, closest};
use crate::program::Proposition;
use crate::program::atom::Written;
use crate::program::names::Names;
use crate::program::plain::{Atom, Merge, Origin, Part, Predicate, Query, Rule, SortKey, Term, Var, VarSet};
use crate::syntax::ast::{self, Order};
use arcstr::ArcStr;

impl<'a> Lowering<'a> {
    pub fn of_query(names: &'a Names, place: &Place) -> Self {
        Lowering::new(names, Origin::new(None, place), None, &[])
    }

    pub fn query(mut self, body: &ast::Expr, order: &[Order], limit: Option<usize>) -> Result<Query> {
        let branches = self.body(body, &VarSet::default())?;
        let mut shown = self.in_written_order(&branches);
        shown.retain(|&var| !self.variable(var).name.starts_with('_'));
        let mut query =
            self.answering(shown.iter().copied().map(Term::Var).collect(), &branches, Merge::Union)?;
        query.order = order.iter().map(|key| self.sort_key(key, &query.columns)).collect::<Result<_>>()?;
        Ok(Query { limit, ..query })
    }

    pub fn insertion(mut self, head: Written, condition: Option<&ast::Expr>) -> Result<Query> {
        let headed = self.headed(head, self.own_predicate(0), condition)?;
        let merge = match headed.reduction {
            Reduction::Best(column, best) => Merge::Best { column, best },
            Reduction::None | Reduction::Grouped => Merge::Union,
        };
        self.answering(headed.head.terms, &headed.branches, merge)
    }

    /// The whole facts that match `pattern`.
    pub fn instances(mut self, pattern: Written) -> Result<Query> {
        let mut draft = Draft::new(self.exposed(pattern.arguments.iter().map(|argument| &argument.value)));
        let terms = self.arguments(pattern, &mut draft)?;
        let branches = self.read(pattern, terms.clone(), draft)?;
        self.answering(terms, &branches, Merge::Union)
    }

    /// The [objects](Proposition::OBJECTS) for which `body` holds.
    pub fn objects(mut self, object: &ast::Expr, body: &ast::Expr) -> Result<Query> {
        let mut draft = Draft::new(self.exposed([object]));
        let term = self.object(object, &mut draft)?;
        let body = self.body(body, &draft.visible)?;
        let branches = self.conjoin(vec![vec![draft.parts], body], &draft.visible)?;
        self.answering(vec![term], &branches, Merge::Union)
    }

    /// Each object with the facts that fit `pattern` for it, and whether only one fact can.
    pub fn object_instances(mut self, object: &ast::Expr, pattern: Written) -> Result<(Query, bool)> {
        let mut draft = Draft::new(self.exposed([object]));
        let term = self.object(object, &mut draft)?;
        let atom =
            Atom { predicate: Predicate::named(pattern.name), terms: self.arguments(pattern, &mut draft)? };
        let has_choice = draft.parts.iter().any(|part| matches!(part, Part::Member(..)));
        let is_one = !has_choice && Rule::can_run(&draft.parts, &atom);
        let terms = [&[term], &atom.terms[..]].concat();
        draft.parts.push(Part::Atom(atom));
        Ok((self.answering(terms, &[draft.parts], Merge::Union)?, is_one))
    }

    fn object(&mut self, object: &ast::Expr, draft: &mut Draft) -> Result<Term> {
        let term = self.term(object, draft)?;
        draft.parts.push(Part::Atom(Atom { predicate: Proposition::OBJECTS, terms: vec![term.clone()] }));
        Ok(term)
    }

    /// The rows of `candidates` that match `pattern`.
    pub fn retraction(
        mut self,
        pattern: Written,
        candidates: Predicate,
        condition: Option<&ast::Expr>,
    ) -> Result<Query> {
        let in_pattern = self.exposed(pattern.arguments.iter().map(|argument| &argument.value));
        let mut draft = Draft::new(union(in_pattern, &self.exposed(condition)));
        let terms = self.arguments(pattern, &mut draft)?;
        draft.parts.push(Part::Atom(Atom { predicate: candidates, terms: terms.clone() }));
        let condition = self.optional_body(condition, &vars_of(&draft.parts))?;
        let branches = self.conjoin(vec![vec![draft.parts], condition], &draft.visible)?;
        self.answering(terms, &branches, Merge::Union)
    }

    /// The variables that no `or` keeps to itself, in the order of their first appearance.
    pub(super) fn in_written_order(&self, branches: &[Vec<Part>]) -> Vec<Var> {
        let mut vars = self.common_variables(branches);
        vars.sort_by_key(|&var| self.variable(var).span.start);
        vars
    }

    fn answering(&self, terms: Vec<Term>, branches: &[Vec<Part>], merge: Merge) -> Result<Query> {
        let name =
            |term: &Term| term.var().map_or(arcstr::literal!("_"), |var| self.variable(var).name.clone());
        Ok(Query {
            columns: terms.iter().map(name).collect(),
            parameters: self.parameters.iter().cloned().collect(),
            helpers: self.helpers.clone(),
            answer: self.definition(&Atom { predicate: self.own_predicate(0), terms }, branches, merge)?,
            order: Vec::new(),
            limit: None,
        })
    }

    fn sort_key(&self, key: &Order, columns: &[ArcStr]) -> Result<SortKey> {
        let name = &key.variable.text;
        let column = columns.iter().position(|column| column == name).ok_or_else(|| {
            let help = match closest(name, columns.iter().map(ArcStr::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if columns.is_empty() => "this query has no columns".into(),
                None => format!("its columns are {}", columns.join(", ")),
            };
            Error::new(
                Code::Unbound,
                format!("cannot order by `{name}`, which is not a column of the answer"),
            )
            .at(self.place(key.variable.span), "not a column")
            .with_help(help)
        })?;
        Ok(SortKey { column, descending: key.descending })
    }
}
