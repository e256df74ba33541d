//! `learn … using kt` and `n_of_m`, which read a stored network's weights.

use super::install::Definition;
use crate::base::models::parse;
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::base::state::State;
use crate::error::{Code, Error, Place, Result, Source};
use crate::job::Job;
use crate::learn::decompose::{self, Extraction, Followed, Reader};
use crate::learn::network::Network;
use crate::learn::network::source::{INPUT_WEIGHTS, OUTPUT_WEIGHTS, SCALES};
use crate::learn::theory::source::Wording;
use crate::learn::theory::written::Subject;
use crate::learn::{Effort, Method, ModelReport, Options, Sheet, Table, read_options, word};
use crate::syntax::{self, ast::Learn};
use crate::value::Word;
use arcstr::ArcStr;

impl Runner<'_> {
    pub(super) fn learn_from_weights(
        &mut self,
        learn: &Learn,
        reader: Reader,
        place: &Place,
        job: &Job,
    ) -> Result<()> {
        let (mut recipe, schema) = self.extraction(learn)?;
        let mut options = Options { size: decompose::SIZE, ..Options::of(Method::List) };
        let names: &[&str] = match reader {
            Reader::Kt => &["model", "max_rules", "max_conditions"],
            Reader::NOfM => &["model", "max_rules"],
        };
        let (method, given) = (format!("the method `{}`", recipe.method), self.settings(&learn.options)?);
        read_options(&method, names, &given, |name, value| match name {
            "model" => word(value).map(drop).ok_or("the name of a network"),
            _ => options.set(name, value),
        })?;
        let (state, model) = (self.work.state.clone(), recipe.parts[0].clone());
        let oracle = state.oracle(&recipe, place)?;
        if self.faults.is_some() {
            return self.install_on(&schema, &mut recipe, Definition::default(), place, job);
        }
        let (network, sheet) = (state.network(&oracle.name, place, job)?, state.sheet(&schema, place, job)?);
        let table = state.inputs(
            &oracle.name,
            network.encoding.columns.iter().map(|it| &it.name),
            &sheet,
            place,
            job,
        )?;
        if table.len() == 0 {
            return Err(Error::new(
                Code::CannotLearn,
                format!("`{}` is empty: it has no rows", Word(&schema.name)),
            )
            .at(place.clone(), "")
            .with_help("the rows tell which rules matter, and they need no class"));
        }
        let effort = Effort::new(job, format!("learning {}", Word(&model)));
        let found = Extraction::new(&network, &table, reader, options.size, &effort)?;
        effort.finish()?;

        let (heads, prefix) = (found.heads(), format!("{model}_"));
        let subject = Subject { table: &schema.name, key: sheet.name_of(0) };
        let wording = Wording { subject, features: &found.features.known, heads: &heads, prefix: &prefix };
        let rules = wording.statements(&model, &found.theory, &network.classes);
        let summary = recipe.summary(count(found.rule_count(), "rule"));
        self.install_on(&schema, &mut recipe, Definition { rules, ..Definition::default() }, place, job)?;
        let mut report = self.assess(recipe, Some(&oracle), &sheet, place, job)?;
        report.notes.splice(..0, unit_lines(&found, &wording));
        self.report(ModelReport { summary, ..report })
    }
}

fn unit_lines(found: &Extraction, wording: &Wording) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, Followed { unit, level, is_above, certain }) in found.followed() {
        let side = if *is_above { "above" } else { "below" };
        lines.push(format!("% hidden unit {} is {side} {level:.3}", unit + 1));
        for (number, rule) in found.theory.concepts[at].iter().enumerate() {
            let remark = certain.get(number).map_or("", |&is| if is { "  % certain" } else { "  % likely" });
            lines.push(format!("{} :- {}.{remark}", wording.concept(at), wording.short(rule)));
        }
    }
    lines
}

impl State {
    /// Its weights may have been edited. Its rules must be those that run a network.
    pub(super) fn network(&self, name: &ArcStr, place: &Place, job: &Job) -> Result<Network> {
        let refusal = |problem: &str| {
            Error::new(Code::CannotLearn, format!("`{}` is not a network: {problem}", Word(name)))
                .at(place.clone(), "")
                .with_help("learn one `using network`; the method `trepan` extracts rules from any model")
        };
        let family = self.family(name, place)?;
        let [scales, hidden, output] = [SCALES, INPUT_WEIGHTS, OUTPUT_WEIGHTS].map(|ending| {
            let facts = arcstr::format!("{name}{ending}");
            self.catalog.schema(&facts).map_or(Ok(Vec::new()), |_| self.rows_of(&facts, place, job))
        });
        let hidden =
            Some(hidden?).filter(|facts| !facts.is_empty()).ok_or_else(|| refusal("it has no weights"))?;
        let network = Network::from_facts(&scales?, &hidden, &output?).map_err(refusal)?;

        let key = family.table.column_names().next().map_or("", ArcStr::as_str);
        let expected =
            syntax::parse(&Source::new("", network.statements(name, &family.table.name, key).join("\n")))?;
        let stored =
            self.rules_of_all(&family.members).iter().map(|it| parse(it)).collect::<Result<Vec<_>>>()?;
        let is_intact = stored.len() == expected.len()
            && expected.iter().all(|statement| stored.contains(&statement.kind))
            && family.members.iter().all(|member| self.stated(member).is_none());
        if is_intact { Ok(network) } else { Err(refusal("its rules do not just run its weights")) }
    }

    /// These columns of all rows. Fails if the network cannot be applied to them.
    pub(super) fn inputs<'a>(
        &self,
        network: &ArcStr,
        columns: impl Iterator<Item = &'a ArcStr>,
        sheet: &Sheet,
        place: &Place,
        job: &Job,
    ) -> Result<Table> {
        self.require_like_kinds(&self.family(network, place)?, sheet.schema, place, job)?;
        let columns =
            columns.map(|name| sheet.schema.position(name, place.clone())).collect::<Result<_>>()?;
        let attributes = job.map(columns, |at| Ok(sheet.attribute(at)))?;
        Ok(Table { attributes, classes: Vec::new(), costs: Vec::new(), labels: vec![0; sheet.len()] })
    }
}
