//! Puts the nodes of a stage together.

use super::{Cell, Keep, Memory, Node, NodeId, Route, Shape, Stage, TableId, Test};
use crate::cluster::packet::Constant;
use crate::error::Result;
use crate::program::plain::{Merge, Part, Predicate, Rule, Term, Var, VarSet};
use crate::value::{ColumnType, Value};
use hashbrown::HashMap;
use indexmap::IndexSet;
use std::sync::Arc;

/// Where the workers have a relation.
#[derive(Clone)]
pub struct Table {
    pub id: TableId,
    /// The relation's column at each place of a row.
    pub order: Vec<usize>,
    /// `None` while it is being filled.
    pub len: Option<usize>,
}

/// The tables that rules can read. A relation that has none is empty.
pub struct Tables {
    pub by_predicate: HashMap<Predicate, Table>,
    /// It has one row, of no columns.
    pub unit: TableId,
    /// Those that were named since the last time that this was emptied.
    pub named: Vec<TableId>,
    count: u32,
}

impl Default for Tables {
    fn default() -> Tables {
        Tables { by_predicate: HashMap::new(), unit: TableId(0), named: Vec::new(), count: 0 }
    }
}

impl Tables {
    pub fn name(&mut self) -> TableId {
        self.count += 1;
        self.named.push(TableId(self.count));
        TableId(self.count)
    }

    pub fn add(&mut self, order: Vec<usize>) -> Table {
        Table { id: self.name(), order, len: None }
    }
}

/// A part that may fault, and the table of the values for which it has.
pub struct Site<'a> {
    pub rule: &'a Arc<Rule>,
    pub body: &'a [Part],
    /// The parts that it lies within, outermost first, each with the one of its bodies that is meant.
    pub within: Vec<(&'a Part, &'a [Part])>,
    pub part: &'a Part,
    /// Those of its variables that are known when it runs.
    pub inputs: VarSet,
    pub log: TableId,
    /// The columns of the log. That of an aggregate has the cause after them.
    pub logged: Vec<Var>,
}

/// Rows, and the variable that each column binds.
#[derive(Clone)]
pub(super) struct Flow {
    pub node: NodeId,
    pub columns: Vec<Var>,
}

impl Flow {
    pub fn bound(&self) -> VarSet {
        self.columns.iter().copied().collect()
    }

    pub fn place(&self, var: Var) -> usize {
        self.columns.iter().position(|&column| column == var).expect("a variable is kept until its last use")
    }

    pub fn cells(&self, vars: &[Var]) -> Vec<Cell> {
        vars.iter().map(|&var| Cell::Column(self.place(var))).collect()
    }
}

pub struct Planner<'a, 't> {
    pub(super) tables: &'t mut Tables,
    pub(super) parameters: &'t [Value],
    /// Equal nodes are one, so rules share their arrangements.
    nodes: IndexSet<Node>,
    heads: Vec<(TableId, NodeId)>,
    /// Those that must run before the one that is being planned.
    earlier: Vec<Stage>,
    sites: Vec<Site<'a>>,
    rule: Option<(&'a Arc<Rule>, &'a [Part])>,
    pub(super) within: Vec<(&'a Part, &'a [Part])>,
    unused_var: u32,
}

pub(super) fn constant(value: impl Into<Value>) -> Cell {
    Cell::Constant(Constant(value.into()))
}

impl<'a, 't> Planner<'a, 't> {
    pub fn new(tables: &'t mut Tables, parameters: &'t [Value]) -> Self {
        let (nodes, heads, earlier, sites, within) = Default::default();
        Planner { tables, parameters, nodes, heads, earlier, sites, rule: None, within, unused_var: 0 }
    }

    /// The `output` for each match of `body`, which stands for `rule`. `None` if there can be no match.
    pub fn rule(&mut self, rule: &'a Arc<Rule>, body: &'a [Part], output: &[Term]) -> Result<Option<NodeId>> {
        if body.iter().filter_map(Part::as_atom).any(|atom| self.table(atom).len == Some(0)) {
            return Ok(None);
        }
        self.rule = Some((rule, body));
        self.unused_var = body.iter().map(Part::variables_end).max().unwrap_or(0);
        let flow = self.solve(None, body, &output.iter().filter_map(Term::var).collect())?;
        let output = output.iter().map(|term| self.cell(term, &flow)).collect();
        Ok(Some(self.select(&flow, Vec::new(), output)))
    }

    pub fn all_of(&mut self, table: &Table) -> NodeId {
        self.add(Node::Feed(table.id))
    }

    /// The rows of a table whose `column` does not fit a type.
    pub fn misfits(&mut self, table: &Table, column: usize, accepts: ColumnType) -> NodeId {
        let tests = Vec::from_iter(
            table.order.iter().position(|&it| it == column).map(|at| Test::Misfit(at, accepts)),
        );
        let input = self.all_of(table);
        self.add(Node::Select { input, tests, output: (0..table.order.len()).map(Cell::Column).collect() })
    }

    /// Makes a table of what the `inputs` give. A best value comes last in their rows.
    pub fn fill(&mut self, table: &Table, merge: Merge, inputs: Vec<NodeId>) {
        let (columns, input) = (table.order.len(), self.concat(inputs));
        let head = match merge {
            Merge::Union | Merge::Fallback => self.distinct(input, columns),
            Merge::Best { best, .. } => {
                let tests = vec![Test::Differ(Cell::Column(columns - 1), constant(Value::Null))];
                let input =
                    self.add(Node::Select { input, tests, output: (0..columns).map(Cell::Column).collect() });
                self.arrange(
                    input,
                    Shape { columns, keep: Keep::Best(best) },
                    Route::By(columns - 1),
                    Memory::Distinct,
                )
            }
        };
        self.heads.push((table.id, head));
    }

    /// The stages to run, in order, and where they may fault.
    pub fn finish(mut self, max_depth: u64) -> (Vec<Stage>, Vec<Site<'a>>) {
        self.earlier.push(Stage { nodes: self.nodes.into_iter().collect(), heads: self.heads, max_depth });
        (self.earlier, self.sites)
    }

    /// Has an earlier stage fill the arrangement that `plan` gives, and reads that.
    pub(super) fn beforehand(&mut self, plan: &mut dyn FnMut(&mut Self) -> Result<NodeId>) -> Result<NodeId> {
        let later = std::mem::take(&mut self.nodes);
        let (head, table) = (plan(self)?, self.tables.name());
        let nodes = std::mem::replace(&mut self.nodes, later).into_iter().collect();
        self.earlier.push(Stage { nodes, heads: vec![(table, head)], max_depth: u64::MAX });
        Ok(self.add(Node::Load(table)))
    }

    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.nodes.insert_full(node).0
    }

    pub(super) fn concat(&mut self, inputs: Vec<NodeId>) -> NodeId {
        if let [only] = inputs[..] { only } else { self.add(Node::Concat(inputs)) }
    }

    pub(super) fn arrange(&mut self, input: NodeId, shape: Shape, route: Route, memory: Memory) -> NodeId {
        self.add(Node::Arrange { input, shape, route, memory, after: None })
    }

    pub(super) fn distinct(&mut self, input: NodeId, columns: usize) -> NodeId {
        self.arrange(input, Shape { columns, keep: Keep::One }, Route::By(columns), Memory::Distinct)
    }

    pub(super) fn select(&mut self, flow: &Flow, tests: Vec<Test>, output: Vec<Cell>) -> NodeId {
        if tests.is_empty() && output.iter().cloned().eq((0..flow.columns.len()).map(Cell::Column)) {
            return flow.node;
        }
        self.add(Node::Select { input: flow.node, tests, output })
    }

    pub(super) fn filter(&mut self, flow: &Flow, tests: Vec<Test>, columns: Vec<Var>) -> Flow {
        Flow { node: self.select(flow, tests, flow.cells(&columns)), columns }
    }

    pub(super) fn cell(&self, term: &Term, flow: &Flow) -> Cell {
        match term {
            Term::Var(var) => Cell::Column(flow.place(*var)),
            Term::Value(value) => constant(value.clone()),
            Term::Parameter(at) => constant(self.parameters[*at].clone()),
        }
    }

    pub(super) fn fresh_var(&mut self) -> Var {
        self.unused_var += 1;
        Var(self.unused_var - 1)
    }

    /// The log of a new site.
    pub(super) fn site(&mut self, part: &'a Part, inputs: VarSet, logged: Vec<Var>) -> TableId {
        let (log, within) = (self.tables.name(), self.within.clone());
        self.sites.extend(self.rule.map(|(rule, body)| Site {
            rule,
            body,
            within,
            part,
            inputs,
            log,
            logged,
        }));
        log
    }
}
