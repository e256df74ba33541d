//! What the names in a statement stand for.

use super::lower::Template;
use super::plain::name::positive;
use super::schema::counted;
use super::{Schema, inclusion};
use crate::error::{Code, Error, Place, Result, Source, closest};
use crate::syntax::ast::{Argument, Name};
use crate::value::{Aggregator, Function, Word};
use arcstr::ArcStr;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(super) struct Names {
    /// Every relation that was declared, stated, imported or defined. `~p` shares the schema of `p`.
    pub schemas: imbl::HashMap<ArcStr, Arc<Schema>>,
    /// The relations of the calculus of inclusion, while it is in force.
    pub built_in: imbl::HashMap<ArcStr, Arc<Schema>>,
    /// The relations that an empty file was imported into, which does not tell their arity.
    pub shapeless: imbl::HashSet<ArcStr>,
    /// The relations that leave variables for their callers to bind.
    pub templates: imbl::HashMap<ArcStr, Arc<Template>>,
    /// Those of the program that embeds sorites.
    pub functions: imbl::HashMap<ArcStr, Function>,
}

impl Names {
    pub fn schema(&self, name: &str) -> Option<&Schema> {
        self.shared_schema(name).map(Arc::as_ref)
    }

    pub fn shared_schema(&self, name: &str) -> Option<&Arc<Schema>> {
        let name = positive(name);
        self.schemas.get(name).or_else(|| inclusion::schema(name)).or_else(|| self.built_in.get(name))
    }

    fn is_relation(&self, name: &str) -> bool {
        self.schema(name).is_some() || self.shapeless.contains(positive(name))
    }

    fn function(&self, name: &str) -> Option<Function> {
        self.functions.get(name).cloned().or_else(|| Function::builtin(name))
    }

    /// Whether the name, standing as an atom, calls a function that answers true or false.
    pub fn is_test(&self, name: &str) -> bool {
        let name = positive(name);
        let is_built_in = || Function::builtin(name).is_some_and(|function| function.is_test());
        !self.is_relation(name) && (self.functions.contains_key(name) || is_built_in())
    }

    /// Whether the name means nothing as an atom.
    pub fn is_unknown(&self, name: &str) -> bool {
        !self.is_relation(name) && !self.is_test(name)
    }

    /// The function that a call names, if it takes those arguments.
    pub fn callee(&self, name: &Name, arguments: &[Argument], source: &Arc<Source>) -> Result<Function> {
        let place = Place::new(source, name.span);
        let word = Word(&name.text);
        let fits = |function: &Function| function.arity().contains(&arguments.len());
        if let Some(column) = arguments.iter().find_map(|argument| argument.column.as_ref()) {
            return Err(Error::new(
                Code::Misplaced,
                format!("`{word}` stands for a value here, and takes no names"),
            )
            .at(Place::new(source, column.span), "a named argument")
            .with_help("only the columns of an atom have names, and atoms do not nest"));
        }
        match self.function(&name.text) {
            Some(function) if fits(&function) => Ok(function),
            _ if Aggregator::named(&name.text).is_some() && arguments.len() <= 1 => {
                Err(Error::new(Code::BadAggregate, format!("the aggregate `{word}` needs a body here"))
                    .at(place, "over which matches?")
                    .with_help(format!("write `N = {word}(X) {{ … }}`, or put `{word}(X)` in a rule's head")))
            }
            Some(function) => {
                let takes = match function.arity().into_inner() {
                    (least, most) if least == most => counted(least, "argument"),
                    (least, usize::MAX) => format!("at least {}", counted(least, "argument")),
                    (least, most) => format!("{least} to {most} arguments"),
                };
                let given = arguments.len();
                Err(Error::new(Code::WrongArity, format!("the function `{word}` takes {takes}, not {given}"))
                    .at(place, format!("called with {given}"))
                    .with_help(format!("give it {takes}")))
            }
            None => Err(self.unknown_function(&name.text, place)),
        }
    }

    fn all_functions(&self) -> impl Iterator<Item = &Function> {
        Function::builtins().iter().chain(self.functions.values())
    }

    fn unknown_function(&self, name: &str, place: Place) -> Error {
        let word = Word(name);
        let known = self.all_functions().map(Function::name).chain(Aggregator::ALL.map(Aggregator::name));
        let help = match Function::known_elsewhere_as(name).or_else(|| closest(name, known)) {
            _ if self.schema(name).is_some() => {
                format!(
                    "`{word}` is a relation, and atoms do not nest: join them with `,` and a shared variable"
                )
            }
            _ if let Some(way) = way_without(name) => way.into(),
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("for a value with parts, write a list: `[{word}, …]`"),
        };
        Error::new(Code::UnknownFunction, format!("unknown function `{word}`"))
            .at(place, "no such function")
            .with_help(help)
    }

    pub fn unknown_relation(&self, name: &str, place: Place) -> Error {
        let name = positive(name);
        let word = Word(name);
        let tests = self.all_functions().map(Function::name).filter(|name| self.is_test(name));
        let test = || {
            Function::known_elsewhere_as(name)
                .filter(|name| self.is_test(name))
                .or_else(|| closest(name, tests))
        };
        let help = match closest(name, self.schemas.keys().map(ArcStr::as_str)).or_else(test) {
            Some(meant) => format!("did you mean `{}`?", Word(meant)),
            None if self.function(name).is_some() => {
                format!("the function `{word}` gives a value: write `X = {word}(…)`")
            }
            None => {
                format!("state, import or define it; if it may be empty, declare it: `relation {word}(…).`")
            }
        };
        Error::new(Code::UnknownRelation, format!("unknown relation `{word}`"))
            .at(place, "never declared, stated, imported or defined")
            .with_help(help)
    }
}

/// What to write for a function of other languages that has no counterpart.
fn way_without(function: &str) -> Option<&'static str> {
    Some(match function {
        "now" | "today" | "current_date" => {
            "no function reads the clock: pass the date as a parameter, `$today`"
        }
        "range" => "write `X in 1..9`, which includes both ends",
        "if" | "iif" | "case" => "write a rule for each case, and start the later ones with `else`",
        "cast" => "write `to_string(X)`, `to_number(X)`, `to_int(X)` or `to_bool(X)`",
        _ => return None,
    })
}
