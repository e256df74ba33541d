//! `learn CUT from EXAMPLES using common`, which states a cut and the rough concepts over it.

use super::Runner;
use crate::base::outcome::{Outcome, count};
use crate::base::state::Owner;
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::program::plain::Title;
use crate::program::relation_name;
use crate::reason::{Region, Vocabulary};
use crate::syntax::ast::Learn;
use crate::value::{Brief, Value, Word, is_plain_word};
use arcstr::ArcStr;

impl Runner<'_> {
    pub(super) fn learn_common_language(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        self.compile()?;
        let (cut, vocabulary) = (relation_name(&learn.model), self.vocabulary(learn, job)?);
        let language = vocabulary.language(job)?;
        // The labels tell a later run what to replace.
        let prefix = format!("{}_concept_", if is_plain_word(&cut) { &cut } else { "cut" });
        let (mut statements, mut text) = (Vec::new(), String::new());
        for (number, (concept, cells)) in (1..).zip(&language.concepts) {
            let name = concept.as_str().ok_or_else(|| {
                Error::new(Code::WrongType, format!("a concept's name is text, not {}", Brief(concept)))
                    .at(Place::new(self.source(), learn.examples.name.span), "in its last column but one")
                    .with_help("each example is a fact such as `knows(agent, concept, object).`")
            })?;
            let [core, envelope] = [Region::Core, Region::Boundary].map(|least| {
                let cells = cells.iter().filter(|&&(_, region)| region >= least);
                cells.map(|(cell, _)| cell.to_string()).collect::<Vec<_>>().join(", ")
            });
            let statement = format!(
                "@{prefix}{number} rough {}(X) over {} = [{{{core}}}, {{{envelope}}}].",
                Word(name),
                Title(&cut)
            );
            text += &format!("{statement}\n");
            statements.push(statement);
        }

        self.forget_language(&cut, &prefix, place, job)?;
        let state = &mut self.work.state;
        let pairs = language
            .cells
            .iter()
            .flat_map(|(cell, objects)| objects.iter().flat_map(move |&object| [object, cell]));
        let facts =
            Relation::from_rows(2, vec![pairs.map(|value| state.dictionary().intern(value)).collect()], job)?;
        let (cells, objects) = (count(language.cells.len(), "cell"), count(facts.len(), "object"));
        state.check_types(&cut, &facts, job)?;
        state.add_facts(&Owner::Nobody, &cut, facts, place, job)?;
        state.add_rules(format!("<{cut}>"), &statements)?;
        self.give(Outcome::Source(format!("% {} puts {objects} in {cells}\n{text}", Title(&cut))))
    }

    fn forget_language(&mut self, cut: &ArcStr, prefix: &str, place: &Place, job: &Job) -> Result<()> {
        let state = &mut self.work.state;
        let over_cut = state.catalog.clauses().into_iter().filter(|clause| clause.cut() == Some(cut));
        let labels: Vec<ArcStr> =
            over_cut.map(|clause| clause.label.clone()).filter(|label| label.starts_with(prefix)).collect();
        if labels.is_empty() {
            return state.require_free(cut, place);
        }
        labels.iter().try_for_each(|label| state.retract_rule(label, place))?;
        state.stated(cut).cloned().map_or(Ok(()), |facts| state.remove_facts(cut, &facts, job))
    }

    fn vocabulary(&self, learn: &Learn, job: &Job) -> Result<Vocabulary> {
        let place = Place::new(self.source(), learn.examples.name.span);
        let examples = self.last_pairs(&relation_name(&learn.examples), &place, job)?;
        let mut vocabulary = Vocabulary { examples, attributes: Vec::new(), taxonomy: Vec::new() };
        for (option, value, place) in self.settings(&learn.options)? {
            let refusal = || {
                Error::new(Code::BadOption, "`common` has no such option")
                    .at(place.clone(), "not understood")
                    .with_help(
                        "its options name relations: `with attributes: [shape, material], taxonomy: is_a`",
                    )
            };
            let names = if let Value::List(names) = &value { names } else { std::slice::from_ref(&value) };
            let facts = names
                .iter()
                .map(|name| self.last_pairs(&name.as_str().ok_or_else(refusal)?.into(), &place, job));
            match option {
                "attributes" => vocabulary.attributes = facts.collect::<Result<_>>()?,
                "taxonomy" => vocabulary.taxonomy = facts.collect::<Result<Vec<_>>>()?.concat(),
                _ => return Err(refusal()),
            }
        }
        vocabulary.taxonomy.sort_unstable();
        Ok(vocabulary)
    }

    /// The last two values of each fact.
    fn last_pairs(&self, name: &ArcStr, place: &Place, job: &Job) -> Result<Vec<[Value; 2]>> {
        let state = &self.work.state;
        let (predicate, arity) =
            (state.catalog.readable(name, place)?, state.catalog.known(name, place)?.unwrap_or(2));
        if arity < 2 {
            return Err(Error::new(Code::WrongArity, format!("`{}` needs at least two columns here", Title(name)))
                .at(place.clone(), format!("has {arity}"))
                .with_help("an example ends in a concept and an object, an attribute in an object and its value, and a taxonomy in a value and a more general one"));
        }
        let ids =
            state.database.relation(&predicate, arity, job)?.sorted(&[], None, state.dictionary(), job)?;
        let pair =
            |row: &[_]| [row[arity - 2], row[arity - 1]].map(|id| state.dictionary().value(id).into_owned());
        Ok(ids.chunks(arity).map(pair).collect())
    }
}
