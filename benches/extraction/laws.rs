//! Formulas from 100 rows of four columns, each drawn evenly from 1 to 5. Not all of them matter.

use super::{Result, report};
use fastrand::Rng;
use sorites::Kb;
use std::time::Instant;

const LAWS: [&str; 12] = [
    "6.674e-11 * A * B / pow(C, 2)",
    "6.283 * sqrt(A / B)",
    "A * B + 0.5 * C * B * B",
    "1.8 * A + 32",
    "A * B / (A + B)",
    "sqrt(A * A + B * B)",
    "A * exp(-0.7 * B)",
    "A / sqrt(1 - B * B / 36)",
    "A * sin(2 * B)",
    "A / pow(B, 1.4)",
    "A * ln(B / C)",
    "exp(-pow(A - 3, 2) / 2)",
];

pub fn measure() -> Result {
    for law in LAWS {
        println!("{law}");
        for noise in [0.0, 0.02] {
            let (kb, mut random) = (Kb::in_memory(), Rng::with_seed(1));
            let draw = |id: u32| {
                let [a, b, c, d] = [(); 4].map(|()| 1.0 + 4.0 * random.f64());
                let bell = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
                (id, a, b, c, d, 1.0 + noise * bell)
            };
            kb.insert("drawn", (0..600).map(draw))?;
            kb.run(format!(
                "relation seen(id, a, b, c, d, y). relation unseen(id, a, b, c, d, y).
                seen(R, A, B, C, D, Noise * ({law})) :- drawn(R, A, B, C, D, Noise), R < 100.
                unseen(R, A, B, C, D, {law}) :- drawn(R, A, B, C, D, _), R >= 100."
            ))?;
            let started = Instant::now();
            let learned = report(&kb, "learn law from seen for y using formula.")?;
            let (time, formula) =
                (started.elapsed(), learned.notes[0].rsplit(" = ").next().unwrap_or_default());
            println!(
                "  noise {noise}, {time:.2?}: {formula} {}",
                report(&kb, "test law on unseen.")?.fit.ok_or("no fit")?
            );
        }
    }
    Ok(())
}
