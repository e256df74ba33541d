//! What Tab offers, which depends on where the cursor stands.

use super::{entry::Command, help};
use crate::base::LIBRARIES;
use crate::cli::render::text::is_harmful;
use crate::files::Options;
use crate::program::{Catalog, Schema};
use crate::syntax::ast::Layout;
use crate::syntax::reader::Reader;
use crate::syntax::token::{Keyword, Lexeme, Link, Token, is_word_character, open_bracket};
use crate::value::{Aggregator, BaseType, Function, Word};
use rustyline::completion::{FilenameCompleter, Pair};
use std::sync::Arc;

/// Where the word at the end of `text` starts, and what it may become.
pub fn candidates(text: &str, catalog: &Catalog) -> (usize, Vec<Pair>) {
    let statement = Reader::new(text).last_statement();
    if let [first, .., quote] = statement[..]
        && quote.token == Token::UnclosedQuote
    {
        use Keyword::{Drop, Export, Import, Include};
        let start = quote.span.start as usize + 1;
        let takes_path = matches!(first.token, Token::Keyword(Import | Export | Include | Drop));
        return (start, if takes_path { paths(&text[start..], &text[start - 1..start]) } else { Vec::new() });
    }
    let before = text.trim_end_matches(is_word_character);
    let word = &text[before.len()..];
    let mut words = match before.trim_start() {
        "help " => help::topics().map(String::from).collect(),
        _ if before.ends_with('@') => {
            catalog.clauses().iter().map(|clause| clause.label.to_string()).collect()
        }
        _ if word.starts_with(char::is_uppercase) => {
            let is_earlier_variable = |lexeme: &&Lexeme| {
                lexeme.token == Token::Variable && (lexeme.span.start as usize) < before.len()
            };
            statement.iter().filter(is_earlier_variable).map(|variable| variable.text(text).into()).collect()
        }
        _ => Context::at(before, catalog).words(),
    };
    words.retain(|candidate: &String| candidate.trim_start_matches('"').starts_with(word));
    words.sort();
    words.dedup();
    let pair = |word: String| Pair { display: word.trim_end_matches([' ', '(']).into(), replacement: word };
    (before.len(), words.into_iter().map(pair).collect())
}

/// The columns of the relation whose `(` ends `text`.
pub fn signature(text: &str, catalog: &Catalog) -> Option<String> {
    let schema = Context::at(text.ends_with('(').then_some(text)?, catalog).relation()?;
    let names: Vec<_> = schema.column_names().map(|name| Word(name).to_string()).collect();
    Some(if names.is_empty() { vec!["_"; schema.arity].join(", ") } else { names.join(", ") } + ")")
}

fn paths(start: &str, quote: &str) -> Vec<Pair> {
    // After a single quote, the completer adds none of a shell's escapes.
    let quoted = format!("'{start}");
    let found =
        FilenameCompleter::new().complete_path(&quoted, quoted.len()).ok().filter(|(from, _)| *from == 1);
    let mut paths = found.map(|(_, paths)| paths).unwrap_or_default();
    paths.retain(|path| !path.replacement.contains(is_harmful));
    for path in &mut paths {
        let end = if path.replacement.ends_with(std::path::MAIN_SEPARATOR) { "" } else { quote };
        path.replacement = path.replacement.replace('\\', "/").replace(quote, &format!("\\{quote}")) + end;
    }
    paths
}

/// The part of a statement that comes before the word being typed.
struct Context<'a> {
    text: &'a str,
    statement: Vec<Lexeme>,
    catalog: &'a Catalog,
}

impl<'a> Context<'a> {
    fn at(text: &'a str, catalog: &'a Catalog) -> Self {
        Context { text, statement: Reader::new(text).last_statement(), catalog }
    }

    fn words(&self) -> Vec<String> {
        let (Some(first), Some(last)) = (self.statement.first(), self.statement.last()) else {
            return [spaced(help::keywords().chain(Command::WORDS)), self.relations(true)].concat();
        };
        let opens_call = self.statement.get(1).is_some_and(|next| next.token == Token::OpenParen);
        let keyword = Keyword::named(first.text(self.text)).filter(|_| !opens_call);
        let in_brackets = open_bracket(&self.statement).is_some();
        match (keyword, self.statement.len(), last.token) {
            (Some(Keyword::Import), 1, _) => spaced(Layout::ALL.map(Layout::name)),
            (Some(Keyword::Include), 1, _) => LIBRARIES.map(|(name, _)| name.into()).into(),
            (Some(Keyword::Import), 2, _) | (Some(Keyword::Show | Keyword::Drop | Keyword::Export), 1, _) => {
                self.relations(false)
            }
            (Some(_), 1, _) => self.relations(true),
            (Some(Keyword::Relation), _, Token::Colon) => BaseType::ALL.map(|base| base.name().into()).into(),
            (_, _, Token::Link(Link::Order)) => spaced(["by"]),
            (_, _, Token::Link(Link::Where)) => self.conditions(),
            (Some(Keyword::Import), _, Token::Link(Link::With) | Token::Comma) => {
                keyed(Options::import_names())
            }
            (Some(Keyword::Export), _, Token::Link(Link::With) | Token::Comma) => {
                keyed(Options::export_names())
            }
            (_, _, last) if last.ends_operand() => match keyword {
                _ if in_brackets => spaced(["div", "mod", "in", "or"]),
                Some(Keyword::Import) => spaced(["from", "with"]),
                Some(Keyword::Export) => spaced(["to", "with"]),
                Some(Keyword::Learn) => spaced(["from", "for", "using", "with"]),
                Some(Keyword::Apply) => spaced(["to", "as"]),
                Some(Keyword::Test) => spaced(["on", "with"]),
                Some(Keyword::Insert | Keyword::Retract) => spaced(["where", "or", "in"]),
                _ if first.token == Token::Ask => spaced(["order by", "limit", "desc", "or", "in"]),
                _ => spaced(["or", "in"]),
            },
            (_, _, Token::OpenParen | Token::Comma) if let Some(schema) = self.relation() => {
                let columns = keyed(schema.column_names().map(|name| Word(name)));
                if columns.is_empty() { functions() } else { columns }
            }
            (_, _, last) if last.is_infix() && !matches!(last, Token::Comma | Token::And | Token::Or) => {
                functions()
            }
            _ => self.conditions(),
        }
    }

    /// The relation among whose arguments the cursor is.
    fn relation(&self) -> Option<&'a Arc<Schema>> {
        let name = self.statement[..open_bracket(&self.statement)?].last()?;
        self.catalog.schema(name.text(self.text).trim_matches(['"', '\'']))
    }

    fn relations(&self, as_atoms: bool) -> Vec<String> {
        let opened = |schema: &Arc<Schema>| {
            format!("{}{}", Word(&schema.name), if as_atoms && schema.arity > 0 { "(" } else { "" })
        };
        self.catalog.relations().into_iter().map(opened).collect()
    }

    fn conditions(&self) -> Vec<String> {
        [self.relations(true), spaced(["not"])].concat()
    }
}

fn spaced(words: impl IntoIterator<Item = &'static str>) -> Vec<String> {
    words.into_iter().map(|word| format!("{word} ")).collect()
}

fn keyed(names: impl IntoIterator<Item: std::fmt::Display>) -> Vec<String> {
    names.into_iter().map(|name| format!("{name}: ")).collect()
}

fn functions() -> Vec<String> {
    let aggregates = Aggregator::ALL.map(|aggregator| aggregator.name().to_owned());
    Function::builtins().iter().map(|function| format!("{}(", function.name())).chain(aggregates).collect()
}
