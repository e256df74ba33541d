//! Sutherland's holographic neuron, as Souček describes it. A value is the phase of a complex number, and every
//! pair of a stimulus and its response is enfolded onto one matrix.

mod grow;
mod memory;
mod stimulus;

use super::effort::Effort;
use super::print::{Printer, SCORES};
use super::scoring::{Scorer, Scoring, Tables, number};
use super::table::Table;
use crate::error::{Code, Error, Result};
use crate::value::Value;
use num_complex::Complex64 as Complex;
use stimulus::{Element, Term};

/// The relations of a model, by what their names end in.
const PHASES: &str = "_phase";
const CODES: &str = "_code";
const FACTORS: &str = "_factor";
const MEMORY: &str = "_memory";

/// Scores are computed in whole numbers, at which rules are over twice as quick. These stand for 1 in the memory
/// and the scores, and in the stimulus.
const POINTS: f64 = 1_000.0;
const RADIUS: f64 = 10_000.0;
/// Learning compares each with each.
const MOST_PLAIN_TERMS: usize = 2_000;

pub struct Holographic {
    elements: Vec<Element>,
    terms: Vec<Term>,
    /// For each class, a number for each term.
    memory: Vec<Vec<Complex>>,
}

impl Holographic {
    pub fn learn(table: &Table, options: Scoring, effort: &Effort) -> Result<Holographic> {
        let elements = effort.job.map(table.all_attributes(), |at| Ok(Element::of(table, at)))?;
        let elements: Vec<Element> = elements.into_iter().flatten().collect();
        let mut terms = Term::plain(&elements);
        if terms.len() > MOST_PLAIN_TERMS {
            let message =
                format!("the columns need {} terms, and the limit is {MOST_PLAIN_TERMS}", terms.len());
            return Err(Error::new(Code::CannotLearn, message)
                .with_help("leave some out with `ignore`, or choose some with `attributes`"));
        }
        // The term of no factors, which is always 1, stands for the prior.
        if options.epochs > 1 || terms.is_empty() {
            terms.insert(0, Term::default());
        }
        effort.job.reserve((terms.len() + options.terms.unwrap_or(0)).pow(2) * 4 * size_of::<f64>())?;
        let mut model = Holographic { elements, terms, memory: Vec::new() };
        model.grow(table, options, effort);
        model.memory = model.enfold(table, options.epochs, effort);
        // Half a memory is of no use.
        effort.job.check().map(|()| model)
    }
}

impl Scorer for Holographic {
    fn scores(&self, rows: &Table, row: usize) -> Vec<f64> {
        let whole = |point: Complex| Complex::new(libm::round(point.re), libm::round(point.im));
        let stimulus: Vec<Complex> =
            self.terms.iter().map(|term| whole(RADIUS * term.at(&self.elements, rows, row))).collect();
        let points = |(term, cell): (&Complex, &Complex)| {
            (((term * whole(POINTS * cell)).re + RADIUS / 2.0) / RADIUS).floor()
        };
        self.memory.iter().map(|cells| stimulus.iter().zip(cells).map(points).sum()).collect()
    }

    fn size(&self) -> Vec<(usize, &'static str)> {
        let higher = self.terms.iter().filter(|term| term.degree(&self.elements) > 1).count();
        vec![(self.terms.len() - higher, "plain term"), (higher, "higher-order term")]
    }

    fn is_constant(&self) -> bool {
        self.elements.is_empty()
    }

    fn rules(&self, printer: &Printer) -> Result<Vec<String>> {
        let [scores, response, stimulus, phases, factors, memory] =
            [SCORES, "_response", "_stimulus", PHASES, FACTORS, MEMORY].map(|ending| printer.helper(ending));
        let [point, trace] = ["_point", "_trace"].map(|ending| printer.helper(ending));
        let (row, half) = (printer.row(&[]), RADIUS / 2.0);
        let products = format!("{stimulus}(Row, Term, Angle), {memory}(Term, Class, Magnitude, Phase)");
        let mut rules = vec![
            format!(
                "{scores}(Row, Class, Points) :- {row}, {memory}(_, Class, _, _), \
                 Points = sum((X * U - Y * V + {half}) div {RADIUS}) {{ \
                 {point}(Row, Term, X, Y), {trace}(Term, Class, U, V) }}."
            ),
            format!(
                "{point}(Row, Term, round({RADIUS} * cos(Angle)), round({RADIUS} * sin(Angle))) :- \
                 {stimulus}(Row, Term, Angle)."
            ),
            format!(
                "{trace}(Term, Class, round({POINTS} * Magnitude * cos(Phase)), \
                 round({POINTS} * Magnitude * sin(Phase))) :- {memory}(Term, Class, Magnitude, Phase)."
            ),
            format!(
                "{response}(Row, Class, Real / Known, Imaginary / Known) :- {row}, {memory}(_, Class, _, _), \
                 Known = max(1, count {{ {stimulus}(Row, _, _) }}), \
                 Real = sum(Magnitude * cos(Angle + Phase)) {{ {products} }}, \
                 Imaginary = sum(Magnitude * sin(Angle + Phase)) {{ {products} }}."
            ),
            format!(
                "{stimulus}(Row, Term, Angle) :- {row}, {memory}(Term, _, _, _), \
                 not ({factors}(Term, Column, _), not {phases}(Row, Column, _)), \
                 Angle = sum(Power * Phase) {{ {factors}(Term, Column, Power), {phases}(Row, Column, Phase) }}."
            ),
        ];
        rules.extend(self.is_constant().then(|| printer.nothing(PHASES, "Column, Phase")));
        for element in &self.elements {
            rules.push(element.rule(printer)?);
        }
        Ok(rules)
    }

    fn tables(&self, printer: &Printer) -> Result<Tables> {
        let (mut codes, mut factors, mut memory) = (Vec::new(), Vec::new(), Vec::new());
        for element in &self.elements {
            codes.extend(element.codes(printer.table)?);
        }
        for (at, term) in self.terms.iter().enumerate() {
            let name = Value::from(term.name(&self.elements));
            for &(element, power) in &term.0 {
                factors.extend([name.clone(), self.elements[element].name.clone(), power.into()]);
            }
            for (class, cells) in printer.table.classes.iter().zip(&self.memory) {
                let Complex { re, im } = cells[at];
                let polar = [number(libm::hypot(re, im))?, number(libm::atan2(im, re))?];
                memory.extend([name.clone(), class.clone()].into_iter().chain(polar));
            }
        }
        Ok(Tables::from([
            printer.facts(CODES, &["column", "value", "phase"], codes),
            printer.facts(FACTORS, &["term", "column", "power"], factors),
            printer.facts(MEMORY, &["term", "class", "magnitude", "phase"], memory),
        ]))
    }
}
