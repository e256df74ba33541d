//! Puts the calculus of inclusion in force while its operators are used. It is never stored.

use super::Catalog;
use crate::program::clause::Form;
use crate::program::inclusion::CALCULUS;
use crate::program::plain::name;

/// Its rules come after all others.
const FIRST_POSITION: u64 = 1 << 62;

impl Catalog {
    pub(super) fn provide_calculus(&mut self) {
        let is_used = name::operators().flat_map(|operator| name::both(operator.name())).any(|name| {
            let mut rules = self.rules_of(&name).chain(self.readers_of(&name));
            self.stated.contains(&name) || rules.any(|rule| !matches!(rule.form, Form::BuiltIn))
        });
        if is_used != self.names.built_in.is_empty() {
            return;
        }
        self.names.built_in = if is_used { CALCULUS.schemas.clone() } else { Default::default() };
        for (position, rule) in (FIRST_POSITION..).zip(&CALCULUS.rules) {
            if is_used { self.index(position, rule) } else { self.unindex(position, rule) }
        }
        CALCULUS.schemas.keys().for_each(|name| self.meaning_changed(name));
    }
}
