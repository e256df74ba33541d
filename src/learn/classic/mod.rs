//! Three early learners, each of which takes its examples one at a time.

pub mod arch;
pub mod lemma;
pub mod version_space;

/// `A` to `W`, and then `A2` and so on. `X`, `Y` and `Z` are kept for heads.
fn variable(number: usize) -> String {
    let (letter, round) = (char::from(b'A' + (number % 23) as u8), number / 23);
    if round == 0 { letter.into() } else { format!("{letter}{}", round + 1) }
}
