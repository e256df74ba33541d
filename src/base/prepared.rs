use super::kb::Context;
use super::outcome::Rows;
use super::run::{unset, verify};
use super::state::State;
use crate::engine;
use crate::error::{Code, Error, Place, Result, Source};
use crate::program::{self, Catalog};
use crate::syntax::{self, ast, ast::ExprKind, ast::StatementKind};
use crate::value::Value;
use arc_swap::ArcSwap;
use arcstr::ArcStr;
use smallvec::SmallVec;
use std::{fmt, sync::Arc};

/// A query that is read, checked and planned once. Any thread can [ask](crate::Snapshot::query) it of any
/// snapshot, and it follows changes to the rules.
///
/// ```
/// let kb = sorites::Kb::in_memory();
/// kb.insert("price", [("bolt", 3), ("nut", 1)])?;
/// let price = kb.prepare("price($item, Cents)")?;
///
/// let snapshot = kb.snapshot();
/// let mut rows = snapshot.query(&price, [("item", "bolt".into())])?;
/// assert_eq!(rows.next().unwrap().read::<u32>()?, 3);
/// # Ok::<(), sorites::Error>(())
/// ```
pub struct Prepared {
    written: Written,
    columns: Vec<ArcStr>,
    lowered: ArcSwap<Lowered>,
}

struct Written {
    /// Without its limit, which may be a parameter.
    query: ast::Query,
    limit: Option<ast::Expr>,
    place: Place,
}

/// What the query means under one catalog.
struct Lowered {
    catalog: Catalog,
    plans: engine::Prepared,
}

impl Prepared {
    pub(super) fn new(text: &str, state: &State) -> Result<Prepared> {
        let (query, place) = parse(text)?;
        Prepared::of(query, place, state)
    }

    /// `None` unless `text` is one whole query, of which running it would have nothing to say but its rows.
    pub(crate) fn if_plain(text: &str, state: &State) -> Option<Prepared> {
        let source = Source::new("<query>", text);
        let [statement] = syntax::parse(&source).ok()?.try_into().ok()?;
        program::warnings(&statement, &source).is_empty().then_some(())?;
        let StatementKind::Query(query) = statement.kind else { return None };
        let prepared = Prepared::of(*query, Place::new(&source, statement.span), state).ok()?;
        let kinds = |predicate: &_, column| state.stated_kinds(predicate, column);
        let is_plain =
            state.catalog.query_mismatches(prepared.lowered.load().plans.query(), &kinds).is_empty();
        is_plain.then_some(prepared)
    }

    fn of(mut query: ast::Query, place: Place, state: &State) -> Result<Prepared> {
        let written = Written { limit: query.limit.take(), query, place };
        let lowered = written.lower(&state.catalog)?;
        Ok(Prepared {
            written,
            columns: lowered.plans.query().columns.clone(),
            lowered: ArcSwap::new(lowered),
        })
    }

    /// The names of the query's variables.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(ArcStr::as_str)
    }

    #[inline]
    pub(super) fn answer<'a, 'n>(
        &'a self,
        state: &'a State,
        given: impl Iterator<Item = (&'n str, Value)>,
        context: &Context,
    ) -> Result<Rows<'a>> {
        let mut lowered = self.lowered.load();
        if !lowered.catalog.is_same(&state.catalog) {
            let fresh = self.written.lower(&state.catalog)?;
            self.lowered.store(Arc::clone(&fresh));
            lowered = arc_swap::Guard::from_inner(fresh);
        }
        let (query, written) = (lowered.plans.query(), &self.written);
        let (mut values, mut top) = (SmallVec::<[Value; 2]>::new(), None);
        let mut is_set = SmallVec::<[bool; 8]>::from_elem(false, query.parameters.len());
        values.resize(is_set.len(), Value::Null);
        for (name, value) in given {
            if written
                .limit
                .as_ref()
                .is_some_and(|it| matches!(&it.kind, ExprKind::Parameter(own) if own == name))
            {
                top = Some(value.clone());
            }
            if let Some(at) = query.parameters.iter().position(|known| known == name) {
                (values[at], is_set[at]) = (value, true);
            }
        }
        if let Some(at) = is_set.iter().position(|is_set| !is_set) {
            let help = "give it among the parameters, by its name without the `$`";
            return Err(unset(&query.parameters[at]).with_help(help));
        }
        let limit = |limit| state.catalog.limit(limit, &written.place.source, &|_| top.clone());
        let limit = written.limit.as_ref().map(limit).transpose()?;

        let is_plain = limit.is_none() && !context.settings.verify && !context.cancel.is_cancelled();
        if is_plain && let Some(ids) = lowered.plans.look_up(&state.database, &values) {
            return Ok(Rows::new(&self.columns, ids, state.dictionary()));
        }
        let job = context.job();
        if context.cancel.is_cancelled() {
            job.check()?;
        }
        let rows = lowered.plans.answer(&state.database, &values, &job);
        if context.settings.verify {
            verify(&rows, &state.database, query, &values, &job)?;
        }
        let ids = rows?.sorted(&query.order, limit, state.dictionary(), &job)?;
        Ok(Rows::new(&self.columns, ids.into(), state.dictionary()))
    }
}

impl Written {
    fn lower(&self, catalog: &Catalog) -> Result<Arc<Lowered>> {
        let query = catalog.query(&self.query, &self.place, &|_| None)?;
        Ok(Arc::new(Lowered { catalog: catalog.clone(), plans: engine::Prepared::new(query) }))
    }
}

pub(super) fn parse(text: &str) -> Result<(ast::Query, Place)> {
    let mark = if text.trim_start().starts_with("?-") { "" } else { "?- " };
    let end = if text.trim_end().ends_with('.') { "" } else { "\n." };
    let source = Source::new("<query>", format!("{mark}{text}{end}"));
    let mut statements = syntax::parse(&source)?;
    match statements.pop() {
        Some(ast::Statement { kind: StatementKind::Query(query), span }) if statements.is_empty() => {
            Ok((*query, Place::new(&source, span)))
        }
        _ => Err(Error::new(Code::Misplaced, "only one query can be prepared")
            .with_help("run other statements with `Kb::run`")),
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Prepared").field(&self.written.place.text()).finish()
    }
}
