//! What follows `using`.

use crate::base::run::Runner;
use crate::error::{Code, Error, Place, Result};
use crate::job::Job;
use crate::learn::decompose::Reader;
use crate::learn::refine::Refiner;
use crate::learn::{Method, unknown};
use crate::syntax::ast::{Learn, Name};
use crate::value::Word;

/// The name of a method, and what runs it.
type Own<'r> = (&'static str, fn(&mut Runner<'r>, &Learn, &Place, &Job) -> Result<()>);

impl<'r> Runner<'r> {
    /// Beside each [`Method`], these learn a column of a table.
    const OF_A_COLUMN: [Own<'r>; 11] = [
        ("version_space", Self::learn_version_space),
        ("kbann", |it, learn, place, job| it.refine(learn, Refiner::Kbann, place, job)),
        ("either", |it, learn, place, job| it.refine(learn, Refiner::Either, place, job)),
        ("kt", |it, learn, place, job| it.learn_from_weights(learn, Reader::Kt, place, job)),
        ("n_of_m", |it, learn, place, job| it.learn_from_weights(learn, Reader::NOfM, place, job)),
        ("trepan", Self::learn_by_trepan),
        ("local_units", Self::learn_local_units),
        ("rulex", Self::learn_by_rulex),
        ("recurrent", Self::learn_recurrent),
        ("automaton", Self::learn_automaton),
        ("formula", Self::learn_formula),
    ];
    const WITHOUT_FOR: [Own<'r>; 7] = [
        ("paths", Self::learn_links),
        ("grammar", Self::learn_grammar),
        ("third_normal_form", Self::learn_design),
        ("near_misses", Self::learn_from_near_misses),
        ("explanation", Self::learn_by_explanation),
        ("talkmine", Self::learn_category),
        ("common", Self::learn_common_language),
    ];

    pub(in crate::base::run) fn learn(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        self.compile()?;
        let Some(Name { text: name, span }) = &learn.method else {
            return match learn.class {
                Some(_) => self.learn_from_table(learn, Method::default(), place, job),
                None => self.learn_relation(learn, place, job),
            };
        };
        let is_named = |own: &Own| own.0 == name.as_str();
        if let Some(class) = learn.class.as_ref().filter(|_| Self::WITHOUT_FOR.iter().any(is_named)) {
            return Err(Error::new(Code::BadOption, format!("the method `{name}` predicts no column"))
                .at(Place::new(self.source(), class.span), "")
                .with_help("leave out `for`"));
        }
        let own = || Self::OF_A_COLUMN.into_iter().chain(Self::WITHOUT_FOR);
        match (Method::named(name), own().find(is_named)) {
            (Some(Method::Bayes), _) if learn.class.is_none() => self.learn_completion(learn, place, job),
            (Some(method), _) => self.learn_from_table(learn, method, place, job),
            (None, Some((_, run))) => run(self, learn, place, job),
            (None, None) => {
                let known = Vec::from_iter(Method::names().chain(own().map(|own| own.0)));
                Err(unknown(format!("there is no method `{}`", Word(name)), name, &known)
                    .at(Place::new(self.source(), *span), ""))
            }
        }
    }

    /// What follows `for`, in a statement whose method needs it.
    pub(super) fn class_of<'l>(learn: &'l Learn, place: &Place) -> Result<&'l Name> {
        learn.class.as_ref().ok_or_else(|| {
            let method = learn.method.as_ref().map_or("", |name| &name.text);
            Error::new(Code::BadOption, format!("the method `{method}` predicts a column of a table"))
                .at(place.clone(), "")
                .with_help("name it before `using`, as in `for outcome`")
        })
    }
}
