//! `test … with network: …`: proves or refutes each rule, as a claim about a network.

use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::Effort;
use crate::learn::theory::features::Feature;
use crate::learn::theory::written::{Parts, Subject};
use crate::learn::validity::{Analysis, Claim, Finding};
use crate::program::plain::Title;
use crate::program::{Clause, Schema};
use crate::value::{Brief, Word};
use arcstr::ArcStr;
use indexmap::IndexSet;

impl Runner<'_> {
    /// Looks at no more than `regions` for each rule. Real rows of `table` are tried first.
    pub(super) fn test_claims(
        &mut self,
        (model, place): (ArcStr, Place),
        table: Option<(ArcStr, Place)>,
        (name, regions): (ArcStr, usize),
        job: &Job,
    ) -> Result<()> {
        let state = self.work.state.clone();
        let (own, clauses) =
            (state.family(&model, &place)?.table, state.rules_of_all(std::slice::from_ref(&model)));
        let claims = clauses.iter().map(|clause| state.claim(clause, &own)).collect::<Result<Vec<_>>>()?;
        let schema = table.map_or(Ok(own), |(table, place)| state.table(&table, &place))?;
        state.catalog.known(&name, &place)?;
        if self.faults.is_some() {
            return Ok(());
        }
        let (network, sheet) = (state.network(&name, &place, job)?, state.sheet(&schema, &place, job)?);
        let tested = || claims.iter().flat_map(Claim::cells);
        let columns: IndexSet<_> =
            network.encoding.columns.iter().map(|it| &it.name).chain(tested().map(|it| it.0)).collect();
        let mut table = state.inputs(&name, columns.into_iter(), &sheet, &place, job)?;
        table.attributes.sort_by_key(|attribute| sheet.position(&attribute.name).ok());
        for (column, selector) in tested() {
            let mut attributes = table.attributes.iter().filter(|attribute| attribute.name == *column);
            attributes
                .try_for_each(|it| selector.comparable(it))
                .map_err(|error: Error| error.at(place.clone(), ""))?;
        }

        let effort = Effort::new(job, format!("testing {} against {}", Word(&model), Word(&name)));
        let (analysis, mut notes, mut tally) = (Analysis::new(&network, &claims, &table), Vec::new(), [0; 3]);
        for (at, clause) in clauses.iter().enumerate() {
            let gives = |class| format!("refuted: {} gives {} to", Word(&name), Brief(&class));
            let (kind, finding) = match analysis.check(at, regions, &effort) {
                Finding::Proved => (0, "proved".into()),
                Finding::Vacuous => (0, "proved, as no row can meet it".into()),
                Finding::RefutedByRow(class, row) => {
                    (1, format!("{} row {}", gives(class), Brief(&sheet.value(row, 0))))
                }
                Finding::RefutedByCells(class, cells) => {
                    let cells: Vec<_> =
                        cells.iter().map(|(column, cell)| format!("{}: {cell}", Word(column))).collect();
                    (1, format!("{} a row with {}", gives(class), cells.join(", ")))
                }
                Finding::Undecided => {
                    (2, format!("undecided after {}; `regions` allows more", count(regions, "region")))
                }
            };
            tally[kind] += 1;
            notes.push(format!("{clause}  % {finding}"));
            effort.advance(1.0 / clauses.len() as f32);
        }
        effort.finish()?;
        let [proved, refuted, undecided] = tally;
        let undecided = if undecided > 0 { format!(", {undecided} undecided") } else { String::new() };
        let summary = format!(
            "tested {} against {}: {proved} proved, {refuted} refuted{undecided}",
            Word(&model),
            Word(&name)
        );
        self.tell(&model, summary, notes)
    }
}

impl State {
    fn claim(&self, clause: &Clause, table: &Schema) -> Result<Claim> {
        let (written, key) =
            (self.written(clause, table)?, table.column_names().next().map_or("", ArcStr::as_str));
        let Parts { head, is_fallback, alternatives } = written.parts(Subject { table: &table.name, key })?;
        if let Some((Feature::Fact(fact), _)) =
            alternatives.iter().flatten().find(|it| matches!(it.0, Feature::Fact(_)))
        {
            let refusal = written.refusal(&format!("it reads `{}`", Title(&fact.relation)));
            return Err(refusal.with_help("a claim about a network tests only the cells of a row"));
        }
        let [class] = <[_; 1]>::try_from(head.constants).map_err(|_| {
            Error::new(Code::CannotLearn, format!("the rule @{} gives no class", Word(&clause.label)))
                .at(clause.place.clone(), "")
                .with_help("a claim has the row and a class in its head, as in `claim(Row, benign)`")
        })?;
        Ok(Claim { class, is_fallback, alternatives })
    }
}
