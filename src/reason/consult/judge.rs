//! Bounds the gates of a circuit over regions of cases, and searches for a region where the answer is another.

use super::Attribute;
use super::cells::{Cell, Uses, cells};
use super::circuit::{Budget, Circuit, Gate, Guarded, Node, Reads};
use super::margin::Margin;
use super::span::Span;
use crate::error::Result;
use crate::value::{Comparison, Value};
use hashbrown::HashMap;
use indexmap::IndexSet;
use std::ops::Range;

/// Some cells of each column.
pub type Region = Vec<Range<usize>>;
/// A cell of each column, which stands for its sample.
pub type Point = Vec<usize>;

pub struct Judge<'a> {
    pub circuit: Circuit<'a>,
    outputs: Vec<Guarded>,
    /// The gates that the outputs depend on, in order.
    used: Vec<usize>,
    /// For each column. One that no gate reads has one cell.
    pub cells: Vec<Vec<Cell>>,
    /// For each gate that reads one column, its span in each cell.
    by_cell: Vec<Vec<Span>>,
    margins: HashMap<usize, Margin>,
    /// Of each gate, in the region or at the point that was looked at last.
    spans: Vec<Span>,
    /// Of one pass over the gates.
    pub cost: usize,
}

impl<'a> Judge<'a> {
    pub fn new(
        circuit: Circuit<'a>,
        outputs: Vec<Guarded>,
        case: &[Attribute],
        budget: &Budget,
    ) -> Result<Self> {
        let (mut is_used, mut uses) = (vec![false; circuit.gates.len()], vec![None::<Uses>; case.len()]);
        let (mut inputs, mut cost) = (Vec::from_iter(output_gates(&outputs)), 1);
        let column_of =
            |at: usize| if let Gate::Column(column) = circuit.gates[at] { Some(column) } else { None };
        while let Some(at) = inputs.pop() {
            if let Some(column) = column_of(at) {
                uses[column].get_or_insert_default().is_computed_with = true;
            }
            cost += 1;
            if std::mem::replace(&mut is_used[at], true) {
                continue;
            }
            match test_of(&circuit.gates[at], &circuit) {
                Some((column, test)) => uses[column].get_or_insert_default().tests.push(test),
                None => inputs.extend(circuit.gates[at].inputs()),
            }
        }
        let anything = || Ok(vec![Cell { sample: Value::Null, span: Span::Anything, seen: 0 }]);
        let cells = case
            .iter()
            .zip(&uses)
            .map(|(column, uses)| uses.as_ref().map_or_else(anything, |uses| cells(column, uses, budget)));
        let mut judge = Judge {
            cells: cells.collect::<Result<_>>()?,
            used: (0..is_used.len()).filter(|&at| is_used[at]).collect(),
            by_cell: vec![Vec::new(); is_used.len()],
            spans: vec![Span::Anything; is_used.len()],
            margins: HashMap::new(),
            circuit,
            outputs,
            cost,
        };
        for at in judge.used.clone() {
            judge.prepare(at, budget)?;
        }
        Ok(judge)
    }

    fn prepare(&mut self, at: usize, budget: &Budget) -> Result<()> {
        let gate = &self.circuit.gates[at];
        match (self.circuit.reads(Node::Gate(at)), gate) {
            (Reads::One(column), _) => {
                let (cells, is_test) = (&self.cells[column], test_of(gate, &self.circuit).is_some());
                budget.spend(cells.len() * (gate.inputs().count() + 8))?;
                let span = |(at, cell): (usize, &Cell)| match gate {
                    Gate::Column(_) => cell.span.clone(),
                    _ if is_test => {
                        combine(gate, |node| self.known(node).unwrap_or(Span::Is(cell.sample.clone())))
                    }
                    _ => combine(gate, |node| self.span_in(node, at)),
                };
                self.by_cell[at] = cells.iter().enumerate().map(span).collect();
                self.cost += cells.len() / 2;
            }
            (Reads::Nothing, _) => self.spans[at] = combine(gate, |node| self.span(node)),
            (Reads::Several, &Gate::Compare(_, left, right)) => {
                let margin = Margin::new(left, right, self, budget)?;
                self.cost += margin.as_ref().map_or(0, Margin::cost);
                self.margins.extend(margin.map(|margin| (at, margin)));
            }
            (Reads::Several, _) => {}
        }
        Ok(())
    }

    fn known(&self, node: Node) -> Option<Span> {
        self.circuit.value(node).map(|value| Span::Is(value.into_owned()))
    }

    fn span(&self, node: Node) -> Span {
        match node {
            Node::Gate(at) => self.spans[at].clone(),
            Node::Known(id) => Span::Is(self.circuit.dictionary.value(id).into_owned()),
        }
    }

    /// The node reads at most one column, of which this is a cell.
    pub fn span_in(&self, node: Node, cell: usize) -> Span {
        node.gate().and_then(|at| self.by_cell[at].get(cell).cloned()).unwrap_or_else(|| self.span(node))
    }

    pub fn everywhere(&self) -> Region {
        self.cells.iter().map(|cells| 0..cells.len()).collect()
    }

    pub fn look_at(&mut self, region: &Region) {
        for &at in &self.used {
            let gate = &self.circuit.gates[at];
            self.spans[at] = match (self.circuit.reads(Node::Gate(at)), gate) {
                (Reads::One(column), _) => {
                    let spans = &self.by_cell[at][region[column].clone()];
                    spans[1..].iter().fold(spans[0].clone(), Span::or)
                }
                (_, &Gate::Compare(comparison, left, right)) => {
                    let (left, right) = (self.span(left), self.span(right));
                    Span::of_truth(Span::compare(comparison, &left, &right).or_else(|| {
                        let sides = [left.ends()?, right.ends()?];
                        let margin = self.margins.get(&at)?.span(region, sides, |node| self.span(node));
                        Span::compare(comparison, &margin, &Span::Is(0.into()))
                    }))
                }
                _ => combine(gate, |node| self.span(node)),
            };
        }
    }

    /// `None` if a rule faults there.
    pub fn answer_at(&mut self, point: &Point) -> Option<Vec<Value>> {
        for &at in &self.used {
            let gate = &self.circuit.gates[at];
            self.spans[at] = match (self.circuit.reads(Node::Gate(at)), gate) {
                (_, &Gate::Column(column)) => Span::Is(self.cells[column][point[column]].sample.clone()),
                (Reads::One(column), _) if self.by_cell[at][point[column]].exact().is_some() => {
                    self.by_cell[at][point[column]].clone()
                }
                _ => combine(gate, |node| self.span(node)),
            };
        }
        self.answer()
    }

    /// The one answer in what was looked at last, if the spans show it.
    fn answer(&self) -> Option<Vec<Value>> {
        let (mut sure, mut possible) = (Vec::new(), Vec::new());
        for output in &self.outputs {
            match self.span(output.guard).truth() {
                Some(false) => {}
                Some(true) => sure.push(self.span(output.value).exact()?.clone()),
                None => possible.push(self.span(output.value).exact()?.clone()),
            }
        }
        sure.sort_unstable();
        sure.dedup();
        possible.iter().all(|value| sure.contains(value)).then_some(sure)
    }

    /// The answer, if it is the same everywhere. Otherwise two points, whose answers may differ.
    pub fn settle(&mut self, budget: &Budget) -> Result<Result<Vec<Value>, [Point; 2]>> {
        let corner = |region: &Region| Vec::from_iter(region.iter().map(|cells| cells.start));
        // Most open cases show at a few points.
        let points = self.samples(16);
        budget.spend(points.len() * self.cost)?;
        let doubt = |other: Point| Ok(Err([points[0].clone(), other]));
        let Some(expected) = self.answer_at(&points[0]) else { return doubt(points[0].clone()) };
        if let Some(other) = points.iter().find(|point| self.answer_at(point).as_ref() != Some(&expected)) {
            return doubt(other.clone());
        }
        let mut waiting = vec![self.everywhere()];
        while let Some(region) = waiting.pop() {
            budget.spend(2 * self.cost)?;
            self.look_at(&region);
            match self.answer() {
                Some(answer) if answer == expected => continue,
                Some(_) => return doubt(corner(&region)),
                None => {}
            }
            let Some(column) = self.undecided(&region).into_iter().find(|&it| region[it].len() > 1) else {
                return doubt(corner(&region));
            };
            let Range { start, end } = region[column];
            for half in [start.midpoint(end)..end, start..start.midpoint(end)] {
                let mut region = region.clone();
                region[column] = half;
                waiting.push(region);
            }
        }
        Ok(Ok(expected))
    }

    /// The columns that keep gates undecided in the region that was looked at last, the weightiest first.
    pub fn undecided(&self, region: &Region) -> IndexSet<usize> {
        let (mut columns, mut is_visited) = (IndexSet::new(), vec![false; self.spans.len()]);
        let mut waiting = Vec::from_iter(output_gates(&self.outputs).rev());
        while let Some(at) = waiting.pop() {
            if std::mem::replace(&mut is_visited[at], true) || self.spans[at].exact().is_some() {
                continue;
            }
            if let Reads::One(column) = self.circuit.reads(Node::Gate(at)) {
                columns.insert(column);
                continue;
            }
            let shares = self.margins.get(&at).into_iter().flat_map(|margin| margin.shares(region));
            let mut widths = Vec::from_iter(shares.map(|(column, (low, high))| (high - low, column)));
            widths.sort_by(|a, b| b.0.total_cmp(&a.0));
            columns.extend(widths.into_iter().filter(|&(width, _)| width > 0.0).map(|(_, column)| column));
            waiting.extend(self.circuit.gates[at].inputs().rev());
        }
        columns
    }
}

fn output_gates(outputs: &[Guarded]) -> impl DoubleEndedIterator<Item = usize> {
    outputs.iter().flat_map(|output| [output.guard, output.value]).filter_map(Node::gate)
}

/// The column that a gate compares with a constant, and how.
fn test_of(gate: &Gate, circuit: &Circuit) -> Option<(usize, (Comparison, Value, bool))> {
    let &Gate::Compare(comparison, left, right) = gate else { return None };
    let (at, constant) = left.gate().zip(circuit.value(right)).or(right.gate().zip(circuit.value(left)))?;
    let Gate::Column(column) = circuit.gates[at] else { return None };
    Some((column, (comparison, constant.into_owned(), left.gate().is_some())))
}

/// The span of a gate, from those of its inputs.
fn combine(gate: &Gate, span: impl Fn(Node) -> Span) -> Span {
    match gate {
        Gate::Column(_) => Span::Anything,
        Gate::Call(function, arguments) => {
            Span::call(function, &Vec::from_iter(arguments.iter().map(|&it| span(it))))
        }
        Gate::Compare(comparison, left, right) => {
            Span::of_truth(Span::compare(*comparison, &span(*left), &span(*right)))
        }
        Gate::Not(condition) => Span::of_truth(span(*condition).truth().map(|holds| !holds)),
        Gate::All(conditions) => {
            let mut holds = Some(true);
            for &condition in conditions {
                match span(condition).truth() {
                    Some(false) => return Span::of_truth(Some(false)),
                    truth => holds = holds.and(truth),
                }
            }
            Span::of_truth(holds)
        }
        Gate::Reduce(aggregator, items) => {
            Span::reduce(*aggregator, items.iter().map(|item| (span(item.guard).truth(), span(item.value))))
        }
    }
}
