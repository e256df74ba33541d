//! Tomita's seven languages of 0s and 1s.

use sorites::Kb;
use std::collections::HashMap;

pub struct Grammar {
    pub accepts: fn(&str) -> bool,
    /// Those of its least automaton.
    states: usize,
}

pub const GRAMMARS: [Grammar; 7] = [
    Grammar { accepts: |text| !text.contains('0'), states: 2 },
    Grammar { accepts: |text| text == "10".repeat(text.len() / 2), states: 3 },
    // No odd run of 0s comes after an odd run of 1s.
    Grammar {
        accepts: |text| {
            !runs(text)
                .filter(|run| run.len() % 2 == 1)
                .skip_while(|run| run[0] == b'0')
                .any(|run| run[0] == b'0')
        },
        states: 5,
    },
    Grammar { accepts: |text| !text.contains("000"), states: 4 },
    Grammar { accepts: |text| text.len().is_multiple_of(2) && ones(text).is_multiple_of(2), states: 4 },
    Grammar { accepts: |text| ones(text) % 3 == (text.len() - ones(text)) % 3, states: 3 },
    Grammar { accepts: |text| runs(&format!("0{text}")).count() <= 4, states: 5 },
];

fn runs(text: &str) -> impl Iterator<Item = &[u8]> {
    text.as_bytes().chunk_by(|a, b| a == b)
}

fn ones(text: &str) -> usize {
    text.matches('1').count()
}

/// All of up to this length.
pub fn strings(longest: u32) -> impl Iterator<Item = String> {
    (1..2u32 << longest).map(|number| format!("{number:b}")[1..].to_owned())
}

impl Grammar {
    /// Whether the model `machine` is its least automaton. Two of five states that differ do so within eight symbols.
    pub fn is_stored_in(&self, kb: &Kb) -> sorites::Result<bool> {
        let accepted: Vec<(usize, bool)> = kb.ask("?- machine_state(State, Class).")?.to_vec()?;
        let moves: Vec<(usize, String, usize)> = kb.ask("?- machine_next(State, Symbol, Next).")?.to_vec()?;
        let next: HashMap<_, _> =
            moves.into_iter().map(|(state, symbol, next)| ((state, symbol), next)).collect();
        let run = |text: &str| text.chars().fold(0, |state, symbol| next[&(state, symbol.to_string())]);
        Ok(accepted.len() == self.states
            && strings(8).all(|text| accepted[run(&text)].1 == (self.accepts)(&text)))
    }
}
