//! Candidate elimination, against trying every description.

use super::{code, text};
use sorites::{Code, Kb};

/// Each of the four values is in two groups, and one group lies within another.
const TAXONOMY: &str =
    "is_a(0, low). is_a(1, low). is_a(2, high). is_a(3, high). is_a(0, even). is_a(2, even).
    is_a(1, odd). is_a(3, odd). is_a(low, small). is_a(2, small).";
/// The values that each group holds, as bits: the values themselves, the groups, and anything.
const GROUPS: [u8; 10] = [1, 2, 4, 8, 0b0011, 0b1100, 0b0101, 0b1010, 0b0111, 0b1111];

type Description = [u8; 3];

fn cells(row: usize) -> [usize; 3] {
    [row % 4, row / 4 % 4, row / 16]
}

fn holds(description: Description, row: usize) -> bool {
    description.iter().zip(cells(row)).all(|(group, cell)| group >> cell & 1 == 1)
}

#[test]
fn a_row_gets_a_class_when_all_fitting_descriptions_agree() {
    let all: Vec<Description> =
        (0..1000).map(|at| [at % 10, at / 10 % 10, at / 100].map(|at| GROUPS[at])).collect();
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let target = [(); 3].map(|()| GROUPS[random.usize(4..10)]);
        let first = (0..64).find(|&row| holds(target, row)).unwrap();
        let mut labels = [None; 64];
        for row in (0..random.usize(3..30)).map(|_| random.usize(..64)).collect::<Vec<_>>() {
            labels[row] = Some(holds(target, row) != (random.u8(..40) == 0));
        }
        labels[first] = Some(true);
        let kb = Kb::in_memory();
        kb.run(format!("{TAXONOMY} relation card(id, a, b, c, wanted).")).unwrap();
        let row = |row: usize| (row, cells(row)[0], cells(row)[1], cells(row)[2], labels[row]);
        kb.insert("card", (0..64).map(row)).unwrap();
        let outcome = kb.run("learn wish from card for wanted using version_space with taxonomy: is_a.");

        let fits =
            |&it: &Description| (0..64).all(|row| labels[row].is_none_or(|label| label == holds(it, row)));
        let fitting: Vec<Description> = all.iter().copied().filter(fits).collect();
        let Some(&any) = fitting.first() else {
            assert_eq!(code(outcome), Code::CannotLearn, "seed {seed}");
            continue;
        };
        let agreed = (0..64).filter(|&row| fitting.iter().all(|&it| holds(it, row) == holds(any, row)));
        let expected: Vec<String> = agreed.map(|row| format!("{row},{}", holds(any, row))).collect();
        assert_eq!(text(kb.ask("?- wish(Row, Wanted).")), expected.join(" "), "seed {seed}");
    }
}
