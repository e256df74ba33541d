//! `learn … using grammar`

use super::super::install::Definition;
use super::read::Collection;
use super::{bits, label, list, table};
use crate::base::outcome::count;
use crate::base::run::Runner;
use crate::error::{Place, Result};
use crate::job::Job;
use crate::learn::patterns::grammar::{Grammar, Induced, Item, STEPS, induce};
use crate::learn::{self, Effort, read_options};
use crate::syntax::ast::Learn;
use crate::value::{Value, Word};

// A report shows no more than this.
const CLASSES_SHOWN: usize = 50;
const MEMBERS_SHOWN: usize = 20;

impl Runner<'_> {
    pub(in super::super) fn learn_grammar(&mut self, learn: &Learn, place: &Place, job: &Job) -> Result<()> {
        let mut steps = STEPS;
        read_options("the method `grammar`", &["max_steps"], &self.settings(&learn.options)?, |_, value| {
            learn::count(value).map(|most| steps = most)
        })?;
        let (mut recipe, (source, at_source)) = (self.recipe(learn)?, self.named(&learn.examples)?);
        let (name, state) = (recipe.parts[0].clone(), self.work.state.clone());
        let definition = |patterns, lengths| {
            let tables = [
                (name.clone(), table(&["name", "pattern", "frequency"], patterns)),
                (format!("{name}_length").into(), table(&["grammar", "encoding", "unlearned"], lengths)),
            ];
            Definition { tables: tables.into(), ..Definition::default() }
        };
        if self.faults.is_some() {
            state.catalog.known(&source, &at_source)?;
            return self.install(&mut recipe, definition(Vec::new(), Vec::new()), place, job).map(drop);
        }
        let sequences = state.collection(&source, &at_source, job)?;
        let effort = Effort::new(job, format!("learning {}", Word(&name)));
        let Induced { grammar, unlearned, is_cut_short } =
            induce(&sequences.patterns, steps, &|| effort.goes_on());
        effort.finish()?;

        let (spelling, length) = (Spelling::new(&sequences, &grammar), grammar.length());
        let lengths = [length.grammar, length.encoding, unlearned.total()].map(bits);
        self.install(&mut recipe, definition(spelling.patterns()?, lengths.into()), place, job)?;
        self.notify(is_cut_short.then(|| {
            format!(
                "the search reached its bound `max_steps: {steps}`; a higher one may find a shorter grammar"
            )
        }))?;
        self.notify((grammar.classes.len() == 1 && !is_cut_short).then(|| {
            "the sequences share too little for a class to pay, so each is a pattern of its own".into()
        }))?;
        let summary = format!(
            "learned {} {}: {}, {:.0} + {:.0} bits in place of {:.0}",
            Word(&name),
            recipe.recipe(),
            count(grammar.members().count(), "pattern"),
            length.grammar,
            length.encoding,
            unlearned.total()
        );
        self.tell(&name, summary, spelling.outline())
    }
}

/// Writes a grammar with marks and numbers that the sequences do not use.
struct Spelling<'a> {
    alphabet: &'a [Value],
    grammar: &'a Grammar,
    /// Each class's start and end, such as `%2` and `#2`.
    marks: Vec<[Value; 2]>,
    is_letters: bool,
}

impl<'a> Spelling<'a> {
    fn new(sequences: &'a Collection, grammar: &'a Grammar) -> Self {
        let (alphabet, is_letters) = (&sequences.alphabet[..], sequences.is_characters(|_| true));
        let marks = (1u64..).map(|number| ['%', '#'].map(|sign| Value::from(format!("{sign}{number}"))));
        let marks = marks.filter(|marks| marks.iter().all(|mark| alphabet.binary_search(mark).is_err()));
        Spelling { alphabet, grammar, marks: marks.take(grammar.classes.len()).collect(), is_letters }
    }

    fn values(&self, item: &Item) -> &[Value] {
        match *item {
            Item::Symbol(symbol) => std::slice::from_ref(&self.alphabet[symbol as usize]),
            Item::Class(class) => &self.marks[class as usize],
        }
    }

    /// Such as `its %2 timenow`.
    fn name(&self, items: &[Item]) -> String {
        let runs =
            items.chunk_by(|a, b| self.is_letters && matches!((a, b), (Item::Symbol(_), Item::Symbol(_))));
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let run = |run: &[Item]| run.iter().map(|item| text(&self.values(item)[0])).collect::<String>();
        runs.map(run).collect::<Vec<_>>().join(" ")
    }

    /// Each one's name, list and frequency.
    fn patterns(&self) -> Result<Vec<Value>> {
        let mut numbers =
            (0i64..).map(Value::from).filter(|number| self.alphabet.binary_search(number).is_err());
        let mut cells = Vec::new();
        for (members, [start, end]) in self.grammar.classes.iter().zip(&self.marks) {
            for member in members {
                let number = (members.len() > 1).then(|| numbers.next()).flatten();
                let body = member.items.iter().flat_map(|item| self.values(item));
                let pattern = list([start].into_iter().chain(&number).chain(body).chain([end]).cloned())?;
                cells.extend([
                    self.name(&member.items).into(),
                    pattern,
                    member.uses.try_into().unwrap_or(Value::Null),
                ]);
            }
        }
        Ok(cells)
    }

    /// A line for each class.
    fn outline(&self) -> Vec<String> {
        let shown = |all: Vec<String>, most: usize| {
            let more = (all.len() > most).then(|| format!("and {} more", all.len() - most));
            all.into_iter().take(most).chain(more).collect::<Vec<_>>()
        };
        let lines = self.grammar.classes.iter().zip(&self.marks).map(|(members, [start, _])| {
            let names =
                members.iter().map(|it| self.name(&it.items).replace(char::is_control, " ")).collect();
            format!("{} → {}", label(start), shown(names, MEMBERS_SHOWN).join(" | "))
        });
        shown(lines.collect(), CLASSES_SHOWN)
    }
}
