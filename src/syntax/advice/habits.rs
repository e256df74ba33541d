//! What people type because other languages spell it so.

use super::Attempt;
use crate::error::Error;
use crate::syntax::token::{Keyword, Token};

const IF: &str = "write `:-` between a rule's head and its body";
const COMMENT: &str = "start a comment with `%` or `//`";

/// Spellings, and what to write instead. One that contains another comes before it.
const SYMBOLS: &[(&[&str], &str)] = &[
    (&["<->", "↔", "⇔"], "write `<=>` for \"exactly if\""),
    (&["=\\=", "\\==", "!==", "\\=", "<>", "/=", "~=", "≠"], "write `!=` for \"differs from\""),
    (&["=:=", "=="], "write `=`, which both compares and binds"),
    (&[":=", ": -", "-:", "←"], IF),
    (&["=<", "≤"], "write `<=` for \"at most\""),
    (&["≥"], "write `>=` for \"at least\""),
    (&["->", "→", "⇒"], "write `conclusion :- condition.` for a rule, or `=>` in a law"),
    (&["\\+", "!", "¬"], "write `not` for \"is not known\", as in `not blocked(U)`"),
    (&["&&", "&", "∧"], "join conditions with `,` or `and`"),
    (&["||"], "write `or` between alternatives, or `concat(A, B)` to join text"),
    (&[";", "|", "∨"], "write `or` between alternatives, and `.` at the end of a statement"),
    (&["^"], "write `pow(X, 2)` for a power"),
    (&["#include"], "write `include \"rules.kb\".`"),
    (&["#", "--"], COMMENT),
    (&["“", "”", "„", "‘", "’", "«", "»", "`"], "put text in straight quotes: \"…\" or '…'"),
    (&["−", "–", "—"], "write a plain `-`"),
    (
        &["?"],
        "start a query with `?-` and end it with `.`; a variable starts with a capital, as in `?- parent(ann, Who).`",
    ),
];

/// Words between or before conditions, in any letter case.
const WORDS: &[(&[&str], &str)] = &[
    (&["is"], "write `=`, as in `Y = X + 1` or `X = null`"),
    (&["if", "when"], IF),
    (&["then", "implies"], "write `conclusion :- condition.` for a rule, or `=>` in a law"),
    (&["and", "or", "not", "in"], "write it in lower case"),
    (&["between"], "write `X >= 1, X <= 9`, or the selector `1..9` as an argument"),
    (&["like", "ilike"], r#"write `starts_with(X, "a")`, `contains(X, "a")` or `matches(X, "^a.*z$")`"#),
    (&["band", "bor", "bxor"], "write `bit_and(X, Y)`, `bit_or(X, Y)` or `bit_xor(X, Y)`"),
    (&["bshl", "bshr", "bshru"], "write `X * pow(2, N)` or `X div pow(2, N)`"),
    (&["having"], "name the aggregate and test it: `?- dept(D), N = count { staff(_, D) }, N > 5.`"),
    (&["group"], "an aggregate groups by the variables outside it: `?- dept(D), N = count { staff(_, D) }.`"),
];

impl Attempt<'_> {
    /// `p(X) <- q(X).` would read as "p(X) is less than minus q(X)".
    pub(super) fn arrow_for_if(self) -> Option<Error> {
        let mut depth = 0;
        let at = self.lexemes.iter().position(|lexeme| {
            depth += lexeme.token.nesting();
            depth == 0 && (lexeme.token.is_infix() || lexeme.token == Token::If)
        })?;
        let is_arrow = self.token(at)? == Token::Less && self.after(at).starts_with('-');
        let first = self.token(self.start())?;
        let has_head = first.is_name() || matches!(first, Token::Tilde | Token::Keyword(Keyword::Else));
        let is_law =
            self.lexemes.iter().any(|lexeme| matches!(lexeme.token, Token::Implies | Token::Equivalent));
        (is_arrow && has_head && !is_law)
            .then(|| self.error(self.span(at).to(self.span(at + 1)), "`<-` does not make a rule", IF))
    }

    /// Soufflé's directives, and SQL.
    pub(super) fn other_language(self, at: usize) -> Option<Error> {
        if self.token(0)? == Token::Stop {
            let word = self.after(0).split(|c: char| !c.is_ascii_alphabetic()).next()?;
            let help = match word {
                "decl" => {
                    "write `relation edge(from: int, to: int).`, or nothing: a relation needs no declaration"
                }
                "input" => r#"write `import facts edge from "edge.facts".`"#,
                "output" => r#"write `?- path(X, Y).` to see a relation, or `export path to "path.facts".`"#,
                "printsize" => "write `?- N = count { path(_, _) }.`",
                "comp" | "init" => "write the component's rules once, with a column for the instance",
                "type" | "functor" | "pragma" | "plan" => "leave it out",
                _ => return None,
            };
            let start = self.span(0).start as usize;
            let span = (start..start + 1 + word.len()).into();
            return Some(self.error(span, format!("`.{word}` is a directive of Soufflé"), help));
        }
        let [first, second] = [0, 1].map(|at| self.text(at).to_lowercase());
        let help = match (first.as_str(), second.as_str()) {
            _ if self.token(1) == Some(Token::OpenParen)
                || (at > 1 && first != "select" && second != "into") =>
            {
                return None;
            }
            ("select", _) => "ask with `?-`, as in `?- person(name: N, age: A), A > 30.`",
            ("create", _) => "declare a relation as in `relation person(name: text, age: int).`",
            ("insert", "into") => "state a fact, as in `person(ann, 30).`",
            ("delete", _) => "remove facts as in `retract person(ann, _).`",
            ("update", _) => {
                "retract the old fact and state the new one: `retract age(ann, _). age(ann, 31).`"
            }
            _ => return None,
        };
        Some(self.error(self.span(0), "sorites does not read SQL", help))
    }

    pub(super) fn foreign_symbol(self, at: usize) -> Option<Error> {
        let (text, start) = (self.source.text(), self.lexemes.get(at)?.span.start as usize);
        let covers = |symbol: &str| {
            let mut starts = start.saturating_sub(symbol.len() - 1)..=start;
            starts.find(|&from| text.as_bytes()[from..].starts_with(symbol.as_bytes()))
        };
        let in_list = self.open_bracket(at).is_some_and(|open| self.token(open) == Some(Token::OpenBracket));
        if self.token(at) == Some(Token::Ask) || (in_list && self.token(at) == Some(Token::Bar)) {
            return None;
        }
        // Soufflé's `sum x : { … }` already goes wrong at the `x`.
        let colon = at + usize::from(matches!(self.text(at.wrapping_sub(1)), "sum" | "min" | "max" | "mean"));
        if self.token(colon) == Some(Token::Colon)
            && (colon > at || self.token(at + 1) == Some(Token::OpenBrace))
        {
            let help = "leave out the colon: `N = count { edge(X, _) }`, `T = sum(S) { pay(_, S) }`";
            return Some(self.error(self.span(colon), "an aggregate has no `:`", help));
        }
        SYMBOLS.iter().find_map(|(symbols, help)| {
            let (symbol, from) = symbols.iter().find_map(|symbol| Some((symbol, covers(symbol)?)))?;
            Some(self.error(
                (from..from + symbol.len()).into(),
                format!("`{symbol}` has no meaning here"),
                *help,
            ))
        })
    }

    pub(super) fn foreign_word(self, at: usize) -> Option<Error> {
        let before = at.checked_sub(1)?;
        let upper_case_not =
            self.token(before)? == Token::Variable && self.text(before).eq_ignore_ascii_case("not");
        let word = match self.token(at)? {
            _ if upper_case_not => before,
            Token::Variable if self.text(before).eq_ignore_ascii_case("distinct") => {
                let help =
                    "answers are always distinct; to count different values, write `count_distinct(X)`";
                return Some(self.error(self.span(before), "`distinct` has no meaning here", help));
            }
            Token::Not if self.token(at + 1) == Some(Token::In) => {
                let help = "put it before the whole test, as in `not X in {a, b}`";
                return Some(self.error(self.span(at), "`not` cannot stand before `in`", help));
            }
            Token::Word | Token::Variable if self.follows_operand(at) && !self.after(at).starts_with('(') => {
                at
            }
            _ => return None,
        };
        let lower = self.text(word).to_lowercase();
        let (_, help) = WORDS.iter().find(|(words, _)| words.contains(&lower.as_str()))?;
        Some(self.error(self.span(word), format!("{} has no meaning here", self.shown(word)), *help))
    }

    /// `X % 2` and `X // 2` hide the rest of their line.
    pub(super) fn comment_for_operator(self, at: usize) -> Option<Error> {
        (1..=at).find_map(|at| {
            let gap = self.gap(at);
            let comment = gap.trim_start_matches(' ');
            let (sign, meant) =
                [("%", "mod"), ("//", "div")].into_iter().find(|(sign, _)| comment.starts_with(sign))?;
            let line = comment[sign.len()..].lines().next()?.trim();
            let hides_code = line.starts_with(|c: char| c.is_ascii_digit() || c.is_uppercase())
                && line.ends_with(['.', ',']);
            let start = self.span(at - 1).end as usize + gap.len() - comment.len();
            (hides_code && matches!(self.token(at - 1)?, Token::Variable | Token::Number)).then(|| {
                let message = format!("`{sign}` starts a comment, which hides the rest of the line");
                self.error(
                    (start..start + sign.len()).into(),
                    message,
                    format!("for arithmetic, write `X {meant} 2`"),
                )
            })
        })
    }
}
