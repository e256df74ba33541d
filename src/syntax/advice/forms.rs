//! How each statement that starts with a keyword is written.

use super::Attempt;
use crate::error::{Error, closest};
use crate::syntax::token::{Keyword, Link, Token};

/// Whether an expression follows the keyword.
pub(super) fn takes_formula(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, Else | Retract | Insert | Why | Watch | Truth | Abduce | Rough)
}

fn example(keyword: Keyword) -> &'static str {
    match keyword {
        Keyword::Else => "`else price(I, 5) :- item(I).`",
        Keyword::Relation => "`relation person(id, name: text, age: int?).`",
        Keyword::Import => {
            r#"`import table loan from "loans.csv" with delimiter: ";".` (or `facts`, or `json`)"#
        }
        Keyword::Export => r#"`export edge to "edges.csv".`"#,
        Keyword::Include => r#"`include "rules.kb".` or, for a library, `include graph.`"#,
        Keyword::Retract => "`retract edge(a, _).`, `retract edge(X, Y) where X > 3.` or `retract @label.`",
        Keyword::Insert => "`insert seen(X) where reach(a, X).`",
        Keyword::Drop => r#"`drop edge.` or, for all that came from a file, `drop "old.kb".`"#,
        Keyword::Show => "`show.` or `show edge.`; to see facts, ask `?- edge(X, Y).`",
        Keyword::Owner => r#"`owner [file, "policy.kb"].` in a dump; a fact is written `owner(ann, car).`"#,
        Keyword::Begin | Keyword::Commit | Keyword::Rollback => "`begin.`, `commit.` or `rollback.`",
        Keyword::Why => "`why path(a, c).` or `why not path(c, a).`",
        Keyword::Watch => "`watch edge(a, X).`",
        Keyword::Unwatch => "`unwatch 1.` or, for all watches, `unwatch.`",
        Keyword::Truth => "`truth wet(lawn).` or `truth stable(X) over shape.`",
        Keyword::Abduce => "`abduce wet(lawn) from rained, sprinkler.`",
        Keyword::Align => "`align [c, a, t] to word.` or `align typo to word as fix with best: 1.`",
        Keyword::Rough => {
            "`rough stable(X) over shape = [{cube}, all].` or `rough risky(X) over profile from defaulted.`"
        }
        Keyword::Learn => "`learn risk from loan for outcome using aq with max_rules: 10.`",
        Keyword::Apply => "`apply risk to applicant as verdict.`",
        Keyword::Test => "`test risk on holdout.` or `test risk with folds: 10.`",
        Keyword::Revise => "`revise risk.`",
        Keyword::Consult => "`consult risk.`, `consult risk for 17.` or `consult risk with age: 30.`",
    }
}

impl Attempt<'_> {
    /// `drop old.kb.` would read as `drop old.` and the fact `kb.`
    pub(super) fn unquoted_file(self) -> Option<Error> {
        let [Token::Keyword(Keyword::Drop | Keyword::Include), Token::Word | Token::Link(_), Token::Stop] =
            [self.token(0)?, self.token(1)?, self.token(2)?]
        else {
            return None;
        };
        let rest = self.after(2);
        let extension =
            rest.split(|c: char| !c.is_ascii_alphanumeric()).next().filter(|word| !word.is_empty())?;
        let help = format!("write `{} \"{}.{extension}\".`", self.text(0), self.text(1));
        let ends = rest[extension.len()..].chars().next().is_none_or(|c| c == '.' || c == '\n');
        ends.then(|| self.error(self.span(1), "a file's name goes in quotes", help))
    }

    pub(super) fn wrong_form(self, at: usize) -> Option<Error> {
        let first = self.start();
        let (name, example) = match self.token(first)? {
            Token::Keyword(_) | Token::Ask if at == first => {
                let message = format!("{} takes no label", self.shown(first));
                return Some(self.error(
                    self.span(0),
                    message,
                    "only rules, laws and constraints have labels",
                ));
            }
            Token::Keyword(keyword)
                if !takes_formula(keyword)
                    || (self.open_bracket(at).is_none() && self.token(at + 1) != Some(Token::OpenParen)) =>
            {
                (format!("{} statement", self.shown(first)), example(keyword))
            }
            Token::Ask if self.near_query_options(at) => {
                ("query".into(), "`?- age(P, A) order by A desc, P limit 10.`")
            }
            _ => return None,
        };
        let after_link =
            |links: &[Link]| matches!(self.token(at - 1), Some(Token::Link(link)) if links.contains(&link));
        let takes_path = matches!(self.token(first), Some(Token::Keyword(Keyword::Import | Keyword::Export)));
        let message = match self.token(at) {
            Some(Token::Word | Token::Variable | Token::Slash | Token::Through)
                if takes_path && after_link(&[Link::From, Link::To]) =>
            {
                "a file's name goes in quotes".into()
            }
            None | Some(Token::Stop) => format!("this {name} ends too early"),
            _ => format!("{} does not fit in this {name}", self.shown(at)),
        };
        let meant = closest(
            self.text(at),
            Link::WORDS.iter().copied().filter(|word| example.contains(&format!(" {word} "))),
        );
        let label = meant
            .filter(|_| self.token(at) != Some(Token::Stop))
            .map_or("here".into(), |meant| format!("did you mean `{meant}`?"));
        Some(self.labelled(self.span(at), &label, message, format!("write it as in {example}")))
    }

    /// Whether a token lies in or at the `order by` or `limit` of a query.
    fn near_query_options(self, at: usize) -> bool {
        let starts_options = |at| {
            let word = self.text(at).to_lowercase();
            self.follows_operand(at) && matches!(word.as_str(), "order" | "sort" | "limit" | "top" | "desc")
        };
        (0..=at).any(starts_options) || matches!(self.text(at.wrapping_sub(1)), "order" | "limit")
    }
}
