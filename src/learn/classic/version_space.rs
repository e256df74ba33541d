//! Mitchell's candidate elimination. A description gives each column a value, a group of a taxonomy, or nothing.

use super::variable;
use crate::error::{Code, Error, Result};
use crate::job::Job;
use crate::learn::{KINDS, Sheet, Taxonomy, kind_rules};
use crate::value::{Brief, Value, Word};
use fixedbitset::FixedBitSet;
use std::collections::HashMap;

/// A boundary can double with each counter-example.
const WIDEST_BOUNDARY: usize = 2_000;
/// A line of the history names no more descriptions of a boundary than this.
const MOST_SHOWN: usize = 6;
const ANYTHING: usize = 0;

/// For each column, one of its levels.
type Description = Vec<usize>;

/// What a description can say of one column: anything, or what is true of the first example there.
struct Ladder {
    column: usize,
    /// By level, less one.
    groups: Vec<Value>,
    /// For each level, those that are at least as general.
    wider: Vec<FixedBitSet>,
    /// The levels that hold each value that has been met.
    holding: HashMap<Value, FixedBitSet>,
}

impl Ladder {
    fn new(column: usize, first: &Value, taxonomy: &Taxonomy) -> Ladder {
        let groups: Vec<Value> =
            taxonomy.above(first).into_iter().filter(|it| **it != Value::Null).cloned().collect();
        let mut ladder =
            Ladder { column, groups, wider: vec![[ANYTHING].into_iter().collect()], holding: HashMap::new() };
        for group in ladder.groups.clone() {
            let wider = ladder.levels_of(&group, taxonomy);
            ladder.wider.push(wider);
        }
        ladder
    }

    fn levels_of(&mut self, value: &Value, taxonomy: &Taxonomy) -> FixedBitSet {
        let find = || {
            let above = taxonomy.above(value);
            (1..)
                .zip(&self.groups)
                .filter(|(_, group)| above.contains(group))
                .map(|(at, _)| at)
                .chain([ANYTHING])
                .collect()
        };
        self.holding.entry(value.clone()).or_insert_with(find).clone()
    }

    fn is_within(&self, narrow: usize, wide: usize) -> bool {
        self.wider[narrow].contains(wide)
    }

    fn group(&self, level: usize) -> Option<&Value> {
        self.groups.get(level.checked_sub(1)?)
    }
}

/// All descriptions that fit the examples so far lie between the two boundaries.
pub struct VersionSpace<'a> {
    sheet: &'a Sheet<'a>,
    taxonomy: &'a Taxonomy,
    ladders: Vec<Ladder>,
    specific: Vec<Description>,
    general: Vec<Description>,
}

impl<'a> VersionSpace<'a> {
    /// Starts from the row of an example.
    pub fn new(sheet: &'a Sheet<'a>, columns: &[usize], taxonomy: &'a Taxonomy, first: usize) -> Self {
        let ladders: Vec<_> =
            columns.iter().map(|&at| Ladder::new(at, &sheet.value(first, at), taxonomy)).collect();
        let specific = vec![ladders.iter().map(|ladder| ladder.groups.len().min(1)).collect()];
        VersionSpace { sheet, taxonomy, specific, general: vec![vec![ANYTHING; ladders.len()]], ladders }
    }

    /// Tells whether a boundary has moved. Fails if no description is left.
    pub fn take(&mut self, row: usize, is_example: bool, job: &Job) -> Result<bool> {
        let (sheet, taxonomy) = (self.sheet, self.taxonomy);
        let levels = self
            .ladders
            .iter_mut()
            .map(|ladder| ladder.levels_of(&sheet.value(row, ladder.column), taxonomy));
        let holding: Vec<FixedBitSet> = levels.collect();
        let covers =
            |it: &Description| it.iter().zip(&holding).all(|(&level, holding)| holding.contains(level));
        if self.specific.iter().chain(&self.general).all(|it| covers(it) == is_example) {
            return Ok(false);
        }
        let before = self.to_string();
        if is_example {
            self.general.retain(covers);
            let widened =
                self.specific.iter().map(|it| self.widened(it, &holding)).collect::<Result<Vec<_>>>()?;
            let mut specific = widened.concat();
            specific.retain(|it| self.general.iter().any(|general| self.is_within(it, general)));
            self.specific = outermost(specific, |a, b| self.is_within(a, b), job)?;
        } else {
            self.specific.retain(|it| !covers(it));
            let narrowed =
                |it: &Description| if covers(it) { self.narrowed(it, &holding) } else { vec![it.clone()] };
            self.general = outermost(
                self.general.iter().flat_map(narrowed).collect(),
                |a, b| self.is_within(b, a),
                job,
            )?;
        }
        // A description on one boundary is of no use without a partner on the other.
        let has_partner = |general: &&Description| self.specific.iter().any(|it| self.is_within(it, general));
        self.general = self.general.iter().filter(has_partner).cloned().collect();
        if self.general.is_empty() {
            let key = sheet.value(row, 0);
            let message = format!(
                "the version space collapses at row {}: no description fits it and the rows before",
                Brief(&key)
            );
            return Err(Error::new(Code::CannotLearn, message).with_help(format!(
                "until then it had {before}; correct the row, add the missing group to a `taxonomy`, or learn several rules `using aq`"
            )));
        }
        Ok(true)
    }

    /// Whether a single description is left.
    pub fn has_converged(&self) -> bool {
        self.general.iter().all(|general| self.specific.iter().all(|it| self.is_within(general, it)))
    }

    fn is_within(&self, narrow: &Description, wide: &Description) -> bool {
        self.ladders
            .iter()
            .zip(narrow.iter().zip(wide))
            .all(|(ladder, (&narrow, &wide))| ladder.is_within(narrow, wide))
    }

    /// Its least generalisations that hold a row. A value with several parents can make them several.
    fn widened(&self, description: &Description, holding: &[FixedBitSet]) -> Result<Vec<Description>> {
        let mut all = vec![Description::new()];
        for ((ladder, &level), holding) in self.ladders.iter().zip(description).zip(holding) {
            let levels: Vec<usize> = ladder.wider[level].intersection(holding).collect();
            let is_above = |a: usize, b: usize| ladder.is_within(b, a) && !ladder.is_within(a, b);
            let lowest: Vec<_> =
                levels.iter().filter(|&&it| !levels.iter().any(|&other| is_above(it, other))).collect();
            all = all
                .iter()
                .flat_map(|start| lowest.iter().map(|&&level| [&start[..], &[level]].concat()))
                .collect();
            require_narrow(all.len())?;
        }
        Ok(all)
    }

    /// Its specialisations in one column that leave out a row, and still hold the examples.
    fn narrowed(&self, description: &Description, holding: &[FixedBitSet]) -> Vec<Description> {
        let mut all = Vec::new();
        for (at, ladder) in self.ladders.iter().enumerate() {
            for level in (0..ladder.wider.len())
                .filter(|&it| ladder.is_within(it, description[at]) && !holding[at].contains(it))
            {
                let mut narrower = description.clone();
                narrower[at] = level;
                all.extend(self.specific.iter().any(|it| self.is_within(it, &narrower)).then_some(narrower));
            }
        }
        all
    }

    /// A row has the first class if the whole specific boundary holds it, and the second if none of the general
    /// one does. Any other has none.
    pub fn statements(
        &self,
        model: &str,
        classes: (&Value, Option<&Value>),
        taxonomy: Option<&str>,
    ) -> Vec<String> {
        let name = |ending: &str| Word(&format!("{model}{ending}")).to_string();
        let (head, general, kinds) = (Word(model), name("_general"), name(KINDS));
        let all_specific = self.body(&self.specific, &kinds);
        let mut statements =
            vec![format!("@{} {head}(X, {}) :- {all_specific}.", name("_specific"), classes.0)];
        if let Some(other) = classes.1 {
            statements.push(format!(
                "@{} {head}(X, {other}) :- {}, not {general}(X).",
                name("_outside"),
                self.body(&[], &kinds)
            ));
            for (number, description) in (1..).zip(&self.general) {
                let body = self.body(std::slice::from_ref(description), &kinds);
                statements.push(format!("@{} {general}(X) :- {body}.", name(&format!("_general_{number}"))));
            }
        }
        let mut groups = self.specific.iter().chain(&self.general).flat_map(|it| self.groups(it));
        let climbs = groups.any(|(_, group)| self.taxonomy.is_group(group));
        statements.extend(
            taxonomy.filter(|_| climbs).into_iter().flat_map(|taxonomy| kind_rules(&kinds, taxonomy)),
        );
        statements
    }

    fn groups<'d>(&'d self, description: &'d Description) -> impl Iterator<Item = (usize, &'d Value)> {
        self.ladders
            .iter()
            .zip(description)
            .filter_map(|(ladder, &level)| Some((ladder.column, ladder.group(level)?)))
    }

    /// That all of the descriptions hold.
    fn body(&self, descriptions: &[Description], kinds: &str) -> String {
        let mut groups: Vec<_> = descriptions.iter().flat_map(|it| self.groups(it)).collect();
        groups.sort_unstable();
        groups.dedup();
        let (mut arguments, mut tests) = (vec![format!("{}: X", Word(self.sheet.name_of(0)))], String::new());
        for (number, same) in groups.chunk_by(|a, b| a.0 == b.0).enumerate() {
            let (column, cell) = (Word(self.sheet.name_of(same[0].0)), variable(number));
            if self.taxonomy.is_group(same[0].1) {
                arguments.push(format!("{column}: {cell}"));
                tests.extend(same.iter().map(|(_, group)| format!(", {kinds}({cell}, {group})")));
            } else {
                arguments.push(format!("{column}: {}", same[0].1));
            }
        }
        format!("{}({}){tests}", Word(&self.sheet.schema.name), arguments.join(", "))
    }

    fn boundary_text(&self, boundary: &[Description]) -> String {
        let text = |description| {
            let groups = self
                .groups(description)
                .map(|(at, group)| format!("{}: {}", Word(self.sheet.name_of(at)), Brief(group)));
            groups
                .reduce(|all, next| format!("{all}, {next}"))
                .map_or("anything".into(), |all| format!("[{all}]"))
        };
        let more = (boundary.len() > MOST_SHOWN).then(|| format!("{} more", boundary.len() - MOST_SHOWN));
        boundary.iter().take(MOST_SHOWN).map(text).chain(more).collect::<Vec<_>>().join(" or ")
    }
}

impl std::fmt::Display for VersionSpace<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "specific {}, general {}",
            self.boundary_text(&self.specific),
            self.boundary_text(&self.general)
        )
    }
}

/// Those that no other supersedes.
fn outermost(
    candidates: Vec<Description>,
    supersedes: impl Fn(&Description, &Description) -> bool,
    job: &Job,
) -> Result<Vec<Description>> {
    let mut kept: Vec<Description> = Vec::new();
    for candidate in candidates {
        job.check()?;
        if !kept.iter().any(|it| supersedes(it, &candidate)) {
            kept.retain(|it| !supersedes(&candidate, it));
            kept.push(candidate);
            require_narrow(kept.len())?;
        }
    }
    Ok(kept)
}

fn require_narrow(descriptions: usize) -> Result<()> {
    if descriptions <= WIDEST_BOUNDARY {
        return Ok(());
    }
    let message = format!("a boundary of the version space has more than {WIDEST_BOUNDARY} descriptions");
    Err(Error::new(Code::CannotLearn, message)
        .with_help("add examples of the concept, or leave columns out with `ignore`"))
}
