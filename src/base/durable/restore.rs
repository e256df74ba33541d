//! From an image to a state that can be asked and changed.

use super::image::Image;
use super::layout::Numbered;
use crate::base::state::{Item, Share, State};
use crate::error::{Error, Place, Result, Source};
use crate::job::Job;
use crate::program::{Catalog, Column};
use crate::store::unknown;
use crate::syntax::{self, Statement, ast::StatementKind};
use crate::value::{Fault, Function, Word};

/// `state` starts empty. Constraints are not checked, as they held at the commit.
pub fn restore(state: &mut State, image: &Image, job: &Job) -> Result<()> {
    let nowhere = Place::nowhere();
    for (name, relation) in &image.relations {
        job.check()?;
        state.catalog.note_known(name, relation.arity, &nowhere)?;
        if let Some(text) = &relation.declaration {
            let (statement, place) = parse_at(text, &Numbered("<store>".into(), 1)).map_err(advise)?;
            let StatementKind::Declare { columns, .. } = statement.kind else {
                return Err(unknown("declaration"));
            };
            state.catalog.declare(name, columns.iter().map(Column::from).collect(), &place)?;
        }
    }
    for (label, rule) in &image.rules {
        job.check()?;
        rule.calls.iter().try_for_each(|function| stand_in(&mut state.catalog, function))?;
        let (statement, place) = parse_at(&rule.text, &rule.place).map_err(advise)?;
        state
            .catalog
            .restore(label.clone(), rule.position as u64, statement, place)
            .ok_or_else(|| unknown("rule"))?;
    }
    for ((name, owner), Share(facts)) in image.ledger.shares().iter().filter(|(_, share)| !share.0.is_empty())
    {
        job.check()?;
        state.add_facts(owner, name, facts.clone(), &nowhere, job)?;
    }
    for (owner, item) in image.ledger.holdings() {
        if let Item::Facts(name) = item
            && image.ledger.share(name, owner).is_none()
        {
            state.add_no_facts(owner, name);
        }
    }
    state.ledger = image.ledger.clone();
    state.compile().map_err(advise)
}

/// Reads one statement as if it stood in that file, on that line.
pub fn parse_at(text: &str, Numbered(file, line): &Numbered) -> Result<(Statement, Place)> {
    let source = Source::excerpt(file.as_str(), text, *line);
    let statement = syntax::parse(&source)?.pop().ok_or_else(|| unknown("statement"))?;
    let place = Place::new(&source, statement.span);
    Ok((statement, place))
}

/// Lets rules be kept that call a function of another program.
pub fn stand_in(catalog: &mut Catalog, Numbered(name, arity): &Numbered) -> Result<()> {
    if catalog.functions().any(|function| function.name() == name) || Function::builtin(name).is_some() {
        return Ok(());
    }
    let fault = Fault::new(format!(
        "the function `{}` is not registered here: it belongs to the program that stored the rule",
        Word(name)
    ));
    catalog.register(Function::named(name, *arity..=*arity, move |_| Err(fault.clone())))
}

fn advise(error: Error) -> Error {
    error.with_help(
        "this is in the store: `sorites dump` prints it as source, to correct and run into a new store",
    )
}
