//! A network as facts and rules.

use super::Network;
use super::encoding::{Column, Scaling};
use super::layers::{LEAST_SUM, Layer};
use crate::error::{Code, Error, Result};
use crate::learn::paths::Weights;
use crate::learn::print::{Printer, SCORES};
use crate::learn::scoring::Tables;
use crate::value::{Fault, List, Value, Word};
use arcstr::ArcStr;
use std::collections::BTreeMap;

/// The relations that hold its numbers, by what their names end in.
pub const SCALES: &str = "_scale";
pub const INPUT_WEIGHTS: &str = "_input_weight";
pub const OUTPUT_WEIGHTS: &str = "_output_weight";
const SCALE_COLUMNS: [&str; 5] = ["column", "low", "high", "centre", "spread"];
const INPUT_COLUMNS: [&str; 3] = ["input", "unit", "weight"];
const OUTPUT_COLUMNS: [&str; 3] = ["unit", "class", "weight"];
/// In each layer, the source whose level is always 1.
pub const BIAS: &str = "bias";

impl Column {
    /// The names of its inputs: `[age]` for a number, and `[colour, red]` for a value.
    pub(super) fn input_names(&self) -> impl Iterator<Item = Result<Value, Fault>> {
        let name = || Value::Text(self.name.clone());
        let values = self.values.iter().map(move |value| vec![name(), value.clone()]);
        self.scaling.map(|_| vec![name()]).into_iter().chain(values).map(|it| List::new(it).map(Value::List))
    }
}

impl Layer {
    fn facts(&self, columns: [&str; 3], sources: &[Value], targets: &[Value]) -> Result<Weights, Fault> {
        let (bias, mut cells) = (Value::from(BIAS), Vec::new());
        for (source, weights) in [&bias].into_iter().chain(sources).zip(self.weights.chunks(self.targets)) {
            for (target, &weight) in targets.iter().zip(weights) {
                cells.extend([source.clone(), target.clone(), weight.try_into()?]);
            }
        }
        Ok(Weights { columns: columns.map(ArcStr::from).into(), cells })
    }
}

impl Network {
    /// The relations that a network has beside its own, all empty.
    pub fn outline(printer: &Printer) -> (Vec<String>, Tables) {
        let layers = ["_number", "_input", "_sum", "_hidden", SCORES];
        let tables = [
            (SCALES, &SCALE_COLUMNS[..]),
            (INPUT_WEIGHTS, &INPUT_COLUMNS),
            (OUTPUT_WEIGHTS, &OUTPUT_COLUMNS),
        ];
        (
            layers.map(|ending| printer.nothing(ending, "Unit, Level")).into(),
            tables.map(|(ending, columns)| printer.facts(ending, columns, Vec::new())).into(),
        )
    }

    /// Its facts, by the name of their relation.
    pub fn tables(&self, model: &str) -> Result<BTreeMap<ArcStr, Weights>> {
        let tables = self.facts().map_err(|fault| {
            Error::new(Code::CannotLearn, format!("the network cannot be stored: {fault}"))
                .with_help("leave out the column with that value, as in `with ignore: [notes]`")
        })?;
        let named = |(ending, facts)| (arcstr::format!("{model}{ending}"), facts);
        Ok(tables.into_iter().filter(|(_, facts)| !facts.cells.is_empty()).map(named).collect())
    }

    fn facts(&self) -> Result<[(&str, Weights); 3], Fault> {
        let (columns, mut cells) = (&self.encoding.columns, Vec::new());
        for column in columns {
            let Some(Scaling { low, high, centre, spread }) = column.scaling else { continue };
            cells.push(Value::Text(column.name.clone()));
            for number in [low, high, centre, spread] {
                cells.push(number.try_into()?);
            }
        }
        let inputs = columns.iter().flat_map(Column::input_names).collect::<Result<Vec<_>, _>>()?;
        let units: Vec<Value> = (1..=self.layers.hidden.targets as u32).map(Value::from).collect();
        let scales = SCALE_COLUMNS.map(ArcStr::from).into();
        Ok([
            (SCALES, Weights { columns: scales, cells }),
            (INPUT_WEIGHTS, self.layers.hidden.facts(INPUT_COLUMNS, &inputs, &units)?),
            (OUTPUT_WEIGHTS, self.layers.output.facts(OUTPUT_COLUMNS, &units, &self.classes)?),
        ])
    }

    /// The rules that run it on the table `source`, whose first column is `key`.
    pub fn statements(&self, model: &str, source: &str, key: &str) -> Vec<String> {
        let [name, scale, input_weight, output_weight, number, input, sum, hidden, score] =
            ["", SCALES, INPUT_WEIGHTS, OUTPUT_WEIGHTS, "_number", "_input", "_sum", "_hidden", "_score"]
                .map(|ending| Word(&format!("{model}{ending}")).to_string());
        let (row, mut rules) = (format!("{}({}: Row", Word(source), Word(key)), Vec::new());
        for column in &self.encoding.columns {
            let (label, cell) = (Value::Text(column.name.clone()), format!("{row}, {}:", Word(&column.name)));
            if column.scaling.is_some() {
                rules.push(format!("{number}(Row, {label}, X) :- {cell} X), X != null."));
            }
            if column.scaling.is_none() {
                rules.push(format!("{input}(Row, [{label}, X], 1) :- {cell} X)."));
            } else if !column.values.is_empty() {
                rules.push(format!("{input}(Row, [{label}, null], 1) :- {cell} null)."));
            }
        }
        if self.encoding.columns.iter().any(|column| column.scaling.is_some()) {
            rules.push(format!(
                "{input}(Row, [Column], (min(max(X, Low), High) - Centre) / Spread) :- \
                 {number}(Row, Column, X), {scale}(Column, Low, High, Centre, Spread)."
            ));
        }
        rules.extend([
            format!("{input}(Row, {BIAS}, 1) :- {row})."),
            format!(
                "{sum}(Row, Unit, sum(Level * Weight)) :- {input}(Row, Input, Level), \
                 {input_weight}(Input, Unit, Weight)."
            ),
            format!("{hidden}(Row, Unit, 1 / (1 + exp(-max(Sum, {LEAST_SUM})))) :- {sum}(Row, Unit, Sum)."),
            format!("{hidden}(Row, {BIAS}, 1) :- {row})."),
            format!(
                "{score}(Row, Class, sum(Level * Weight)) :- {hidden}(Row, Unit, Level), \
                 {output_weight}(Unit, Class, Weight)."
            ),
            format!(
                "{name}(Row, Class) :- {row}), Top = max(Points) {{ {score}(Row, _, Points) }}, \
                 Class = min(Leader) {{ {score}(Row, Leader, Top) }}."
            ),
        ]);
        rules
    }
}
