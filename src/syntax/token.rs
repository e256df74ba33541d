//! The lexer. It never fails: what it cannot read becomes a token that no statement accepts.

use crate::error::Span;
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+")]
pub(crate) enum Token {
    #[regex(r"[A-Za-z_]|[^\x00-\x7f]", word, priority = 0)]
    Word,
    Variable,
    /// `true`, `false` or `null`.
    Constant,
    #[regex(r"[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")]
    Number,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*"|'([^'\\\r\n]|\\[^\r\n])*'"#)]
    Quoted,
    #[token("$", |lexer| signed(lexer, Token::Parameter))]
    Parameter,
    #[token("@", |lexer| signed(lexer, Token::Label))]
    Label,
    #[regex(r"(%|//)[^\r\n]*", allow_greedy = true)]
    LineComment,
    #[token("/*", block_comment)]
    BlockComment,

    #[token(".")]
    Stop,
    #[token(":-")]
    If,
    #[token("?-")]
    Ask,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("|")]
    Bar,
    #[token("?")]
    Question,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,

    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("..")]
    Through,
    #[token("=")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterOrEqual,
    #[token("~")]
    Tilde,
    #[token("=>")]
    Implies,
    #[token("<=>")]
    Equivalent,
    #[token("⊂")]
    Within,
    #[token("⊨")]
    Informs,
    Not,
    Possibly,
    And,
    Or,
    In,
    Div,
    Mod,

    Link(Link),
    /// Only the reader makes these, from a word that starts a statement.
    Keyword(Keyword),

    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*\\?|'([^'\\\r\n]|\\[^\r\n])*\\?"#)]
    UnclosedQuote,
    UnclosedComment,
    Stray,
}

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $word:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name {
            $($variant,)*
        }

        impl $name {
            pub const WORDS: &[&str] = &[$($word,)*];

            pub fn named(word: &str) -> Option<$name> {
                match word {
                    $($word => Some($name::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

words! {
    /// A word that starts a statement, and is a plain name anywhere else.
    Keyword {
        Else "else" Relation "relation" Import "import" Export "export" Include "include"
        Retract "retract" Insert "insert" Drop "drop" Show "show" Owner "owner"
        Begin "begin" Commit "commit" Rollback "rollback" Why "why" Watch "watch" Unwatch "unwatch"
        Truth "truth" Abduce "abduce" Rough "rough" Learn "learn" Apply "apply" Test "test" Revise "revise"
        Consult "consult" Align "align"
    }
}

words! {
    /// A word that joins the parts of a statement, and is a plain name anywhere else.
    Link {
        From "from" To "to" With "with" Where "where" Order "order" By "by" Asc "asc" Desc "desc"
        Limit "limit" Over "over" For "for" Using "using" As "as" On "on"
    }
}

impl Token {
    pub fn is_comment(self) -> bool {
        matches!(self, Token::LineComment | Token::BlockComment)
    }

    /// Whether it can name a relation.
    pub fn is_name(self) -> bool {
        matches!(self, Token::Word | Token::Link(_) | Token::Quoted)
    }

    /// Whether it is an expression by itself. A `*` may or may not be.
    pub fn is_operand(self) -> bool {
        self.is_name() || matches!(self, Token::Variable | Token::Constant | Token::Number | Token::Parameter)
    }

    pub fn ends_operand(self) -> bool {
        self.is_operand() || self.nesting() < 0
    }

    /// Whether it binds as a comparison does.
    pub fn is_test(self) -> bool {
        use Token::*;
        matches!(
            self,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | In | Within | Informs
        )
    }

    pub fn is_infix(self) -> bool {
        use Token::*;
        self.is_test()
            || matches!(self, Plus | Minus | Star | Slash | Div | Mod | Through)
            || matches!(self, Comma | And | Or | Implies | Equivalent)
    }

    /// 1 for an opening bracket of any kind, -1 for a closing one, and otherwise 0.
    pub fn nesting(self) -> isize {
        match self {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => 1,
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => -1,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub token: Token,
    pub span: Span,
}

impl Lexeme {
    pub fn text(self, source: &str) -> &str {
        &source[self.span.range()]
    }

    /// Whether `next` follows with nothing between them.
    pub fn touches(self, next: Lexeme) -> bool {
        self.span.end == next.span.start
    }
}

/// The innermost bracket that is open at the end of `lexemes`.
pub(crate) fn open_bracket(lexemes: &[Lexeme]) -> Option<usize> {
    let mut depth = 0;
    lexemes.iter().rposition(|lexeme| {
        depth += lexeme.token.nesting();
        depth > 0
    })
}

/// The tokens of a text, with its comments.
pub(crate) struct Lexemes<'a>(Lexer<'a, Token>);

impl<'a> Lexemes<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexemes(Token::lexer(text))
    }
}

impl Iterator for Lexemes<'_> {
    type Item = Lexeme;

    #[inline]
    fn next(&mut self) -> Option<Lexeme> {
        let token = self.0.next()?.unwrap_or(Token::Stray);
        Some(Lexeme { token, span: self.0.span().into() })
    }
}

/// Letters are judged by the standard library, as they are when text is printed.
pub(crate) fn is_word_character(c: char) -> bool {
    c.is_alphabetic() || c.is_ascii_digit() || c == '_'
}

fn finish_word(lexer: &mut Lexer<Token>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()));
}

fn word(lexer: &mut Lexer<Token>) -> Token {
    if !lexer.slice().starts_with(is_word_character) {
        return Token::Stray;
    }
    finish_word(lexer);
    match lexer.slice() {
        "true" | "false" | "null" => Token::Constant,
        "not" => Token::Not,
        "possibly" => Token::Possibly,
        "and" => Token::And,
        "or" => Token::Or,
        "in" => Token::In,
        "div" => Token::Div,
        "mod" => Token::Mod,
        "within" => Token::Within,
        "informs" => Token::Informs,
        word if word.starts_with(|c: char| c.is_uppercase() || c == '_') => Token::Variable,
        word => Link::named(word).map_or(Token::Word, Token::Link),
    }
}

fn signed(lexer: &mut Lexer<Token>, token: Token) -> Token {
    finish_word(lexer);
    if lexer.slice().len() > 1 { token } else { Token::Stray }
}

fn block_comment(lexer: &mut Lexer<Token>) -> Token {
    let rest = lexer.remainder();
    let end = rest.find("*/");
    lexer.bump(end.map_or(rest.len(), |end| end + 2));
    if end.is_some() { Token::BlockComment } else { Token::UnclosedComment }
}
