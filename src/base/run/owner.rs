//! `owner`, the statement by which a dump restores who owns what.

use super::Runner;
use crate::base::durable::{Claim, Numbered, parse_at, stand_in};
use crate::base::models::Record;
use crate::base::state::{Item, Owner};
use crate::engine::Relation;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::syntax::ast::{Expr, Setting};

impl Runner<'_> {
    pub(super) fn owner(&mut self, owner: &Expr, options: &[Setting]) -> Result<()> {
        let owner = Owner::from_value(&self.constant(owner)?).ok_or_else(|| {
            Error::new(Code::Misplaced, "this is not an owner").at(self.place_of(owner), "not as a dump writes it").with_help(
                "an owner is `nobody`, `[file, PATH]`, `[data, PATH, RELATION]`, `[library, NAME]` or `[named, NAME]`; \
                 a fact is written `owner(…).`",
            )
        })?;
        self.frame.owner = if self.frame.append { Owner::Nobody } else { owner };
        for (option, value, place) in self.settings(options)? {
            self.claim(Claim::read(option, &value, place.clone())?, &place)?;
        }
        Ok(())
    }

    /// Runs a rule or a constraint as if it stood where the `owner` before it says.
    pub(super) fn clause_at(&mut self, origin: &Numbered, place: &Place, job: &Job) -> Result<()> {
        let (statement, place) = parse_at(place.text(), origin)?;
        let dump = std::mem::replace(&mut self.frame.source, place.source.clone());
        let done = self.statement(&statement, &place, job);
        self.frame.source = dump;
        done
    }

    fn claim(&mut self, claim: Claim, place: &Place) -> Result<()> {
        let (state, owner) = (&mut self.work.state, &self.frame.owner);
        match claim {
            Claim::Includes(_) if self.frame.append => {}
            Claim::Includes(source) => state.ledger.hold(owner, &Item::Source(source)),
            Claim::Header(relation, columns) => state.name_columns(owner, &relation, &columns, place)?,
            Claim::Empty(Numbered(relation, _)) if state.ledger.share(&relation, owner).is_some() => {}
            Claim::Empty(Numbered(relation, arity)) => {
                state.ledger.set_share(&relation, owner, Relation::empty(arity))
            }
            Claim::Blank(relation) => state.add_no_facts(owner, &relation),
            Claim::Known(Numbered(relation, arity)) => {
                state.catalog.note_known(&relation, arity, place)?;
                state.ledger.touch(&Item::Facts(relation));
            }
            Claim::Calls(function) => stand_in(&mut state.catalog, &function)?,
            Claim::Model(record) => {
                Record::from_value(&record).iter().for_each(|record| state.set_record(record))
            }
            Claim::At(origin) => self.frame.origin = Some(origin),
        }
        Ok(())
    }
}
