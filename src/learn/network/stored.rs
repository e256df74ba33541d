//! A network from its facts, which may have been edited or written by hand.

use super::Network;
use super::encoding::{Column, Encoding, Scaling};
use super::layers::{Layer, Layers};
use super::source::BIAS;
use crate::value::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Heavier weights would round too coarsely for a proof.
const HEAVIEST: f64 = 1e6;

type Facts = [Vec<Value>];

impl Network {
    /// From its scales, its input weights and its output weights. Fails with what is wrong with them.
    pub fn from_facts(scales: &Facts, hidden: &Facts, output: &Facts) -> Result<Network, &'static str> {
        let encoding = encoding(scales, hidden).ok_or("its inputs and scales do not fit together")?;
        let inputs = encoding.columns.iter().flat_map(Column::input_names).collect::<Result<Vec<_>, _>>();
        let layers = || {
            let (hidden, units) = layer(hidden, &inputs.ok()?)?;
            let (output, classes) = layer(output, &units)?;
            Some(Network { encoding, layers: Layers { hidden, output }, classes })
        };
        layers().ok_or("each unit and class needs a bias, and each link one weight, of at most a million")
    }
}

fn encoding(scales: &Facts, weights: &Facts) -> Option<Encoding> {
    let mut columns = BTreeMap::<&str, (Option<Scaling>, BTreeSet<&Value>)>::new();
    for scale in scales {
        let [name, low, high, centre, spread] = &scale[..] else { return None };
        let [low, high, centre, spread] = [low.as_f64()?, high.as_f64()?, centre.as_f64()?, spread.as_f64()?];
        let earlier =
            columns.entry(name.as_str()?).or_default().0.replace(Scaling { low, high, centre, spread });
        (earlier.is_none() && low <= high && spread > 0.0).then_some(())?;
    }
    for input in weights.iter().filter_map(|fact| fact.first()) {
        if let Value::List(input) = input
            && let [name, value] = &input[..]
        {
            let (scaling, values) = columns.entry(name.as_str()?).or_default();
            (scaling.is_none() || *value == Value::Null).then(|| values.insert(value))?;
        }
    }
    let mut encoding = Encoding::default();
    for (name, (scaling, values)) in columns {
        encoding.push(name.into(), scaling, values.into_iter().cloned().collect());
    }
    Some(encoding)
}

/// The layer and its targets, which are those that have a bias. A link without a fact weighs 0.
fn layer(facts: &Facts, sources: &[Value]) -> Option<(Layer, Vec<Value>)> {
    let bias = Value::from(BIAS);
    let biased =
        facts.iter().filter(|fact| fact.first() == Some(&bias)).filter_map(|fact| fact.get(1).cloned());
    let targets = Vec::from_iter(BTreeSet::from_iter(biased));
    let positions: BTreeMap<&Value, usize> = [&bias].into_iter().chain(sources).zip(0..).collect();
    let (mut layer, mut seen) = (Layer::zero(sources.len(), targets.len()), BTreeSet::new());
    for fact in facts {
        let [source, target, weight] = &fact[..] else { return None };
        let at = positions.get(source)? * targets.len() + targets.binary_search(target).ok()?;
        layer.weights[at] = weight.as_f64().filter(|weight| weight.abs() <= HEAVIEST && seen.insert(at))?;
    }
    (!targets.is_empty() && positions.len() > sources.len()).then_some((layer, targets))
}
