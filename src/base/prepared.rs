use super::kb::Context;
use super::outcome::Rows;
use super::run::{bind, verify};
use super::state::State;
use crate::engine;
use crate::error::{Code, Error, Place, Result, Source};
use crate::program::Catalog;
use crate::syntax::{self, ast, ast::StatementKind};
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
        let (mut query, place) = parse(text)?;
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

    pub(super) fn answer<'a>(
        &'a self,
        state: &'a State,
        mut given: SmallVec<[(&str, Value); 4]>,
        context: &Context,
    ) -> Result<Rows<'a>> {
        let mut lowered = self.lowered.load();
        if !lowered.catalog.is_same(&state.catalog) {
            let fresh = self.written.lower(&state.catalog)?;
            self.lowered.store(Arc::clone(&fresh));
            lowered = arc_swap::Guard::from_inner(fresh);
        }
        let copy =
            |name: &str| given.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone());
        let limit = self
            .written
            .limit
            .as_ref()
            .map(|limit| state.catalog.limit(limit, &self.written.place.source, &copy));
        let take = |name: &str| {
            Some(std::mem::replace(&mut given.iter_mut().find(|(known, _)| *known == name)?.1, Value::Null))
        };
        let parameters: SmallVec<[Value; 4]> = bind(&lowered.plans.query().parameters, take)
            .map_err(|error| error.with_help("give it among the parameters, by its name without the `$`"))?;

        let job = context.job();
        if context.cancel.is_cancelled() {
            job.check()?;
        }
        let rows = lowered.plans.answer(&state.database, &parameters, &job);
        if context.settings.verify {
            verify(&rows, &state.database, lowered.plans.query(), &parameters, &job)?;
        }
        let rows = rows?;
        let ids = rows.sorted(&lowered.plans.query().order, limit.transpose()?, state.dictionary(), &job)?;
        Ok(Rows::new(&self.columns, ids.into(), state.dictionary()))
    }
}

impl Written {
    fn lower(&self, catalog: &Catalog) -> Result<Arc<Lowered>> {
        let query = catalog.query(&self.query, &self.place, &|_| None)?;
        Ok(Arc::new(Lowered { catalog: catalog.clone(), plans: engine::Prepared::new(query) }))
    }
}

fn parse(text: &str) -> Result<(ast::Query, Place)> {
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
