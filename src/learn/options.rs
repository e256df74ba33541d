//! The method after `using`, and what follows `with`.

use super::network::layers::Training;
use super::rule::Size;
use super::scoring::Scoring;
use crate::error::{Code, Error, Place, Result, closest};
use crate::value::{Brief, Value, Word};
use arcstr::ArcStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    List,
    Boost,
    Aq,
    Hcv,
    Id3,
    Rough,
    Uniclass,
    Fuzzy,
    Network,
    Bayes,
    Holographic,
}

/// Checked options. Columns are checked when the table is read.
#[derive(Clone)]
pub struct Options {
    pub method: Method,
    pub size: Size,
    pub ignore: Vec<ArcStr>,
    pub nominal: Vec<ArcStr>,
    /// Columns that are measurements, though they look like ids.
    pub numeric: Vec<ArcStr>,
    /// Columns, each with its values from the lowest.
    pub order: Vec<(ArcStr, Vec<Value>)>,
    pub weights: Weights,
    /// How many columns to choose.
    pub attributes: Option<usize>,
    /// How many rows of each class to choose.
    pub examples: Option<usize>,
    /// A relation of children and parents.
    pub taxonomy: Option<ArcStr>,
    pub cover: Cover,
    pub star: usize,
    pub criteria: Vec<(Criterion, f64)>,
    pub gain_ratio: bool,
    pub prune: bool,
    pub simplify: bool,
    pub window: Option<usize>,
    /// How many fuzzy terms a column of numbers gets.
    pub terms: usize,
    pub class: Option<Value>,
    pub density: f64,
    pub training: Training,
    pub scoring: Scoring,
}

#[derive(Clone)]
pub enum Weights {
    Balanced,
    /// Other classes weigh 1.
    Given(Vec<(Value, f64)>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    Ordered,
    Disjoint,
    Intersecting,
}

/// What makes one of AQ's candidates better than another.
#[derive(Clone, Copy)]
pub enum Criterion {
    /// It covers more of the rows that are left.
    Coverage,
    /// It tests fewer columns.
    Conditions,
    /// It covers fewer counter-examples.
    Exclusion,
}

const METHODS: [(&str, Method); 11] = [
    ("list", Method::List),
    ("boost", Method::Boost),
    ("aq", Method::Aq),
    ("hcv", Method::Hcv),
    ("id3", Method::Id3),
    ("rough", Method::Rough),
    ("uniclass", Method::Uniclass),
    ("fuzzy", Method::Fuzzy),
    ("network", Method::Network),
    ("bayes", Method::Bayes),
    ("holographic", Method::Holographic),
];
/// Beside [`Options::COLUMNS`].
const ANY_METHOD: [&str; 6] = ["max_rules", "max_conditions", "weights", "order", "attributes", "examples"];
/// These shape conditions and rules, which a network does not have.
const RULES_ONLY: [&str; 3] = ["max_rules", "max_conditions", "order"];

impl Method {
    pub fn named(name: &str) -> Option<Method> {
        METHODS.iter().find(|(known, _)| *known == name).map(|&(_, method)| method)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        METHODS.into_iter().map(|(name, _)| name)
    }

    pub fn name(self) -> &'static str {
        METHODS.iter().find(|(_, method)| *method == self).map_or("", |(name, _)| name)
    }

    /// Whether it gives each class a score, from weights that every row has a share in.
    pub fn scores(self) -> bool {
        matches!(self, Method::Bayes | Method::Holographic)
    }

    fn own_options(self) -> &'static [&'static str] {
        match self {
            Method::Aq => &["cover", "star", "criteria", "taxonomy"],
            Method::Id3 => &["criterion", "prune", "window", "simplify"],
            Method::Fuzzy => &["terms"],
            Method::Uniclass => &["class", "density"],
            Method::Network => &Training::OPTIONS,
            Method::Bayes => &["m", "naive", "intervals"],
            Method::Holographic => &["terms", "degree", "epochs"],
            Method::List | Method::Boost | Method::Hcv | Method::Rough => &[],
        }
    }
}

impl Options {
    /// They say how columns are read, and notices name them. So whatever reads columns takes them.
    pub const COLUMNS: [&str; 3] = ["ignore", "nominal", "numeric"];

    pub fn of(method: Method) -> Options {
        Options {
            method,
            size: Size { rules: usize::MAX, conditions: usize::MAX },
            ignore: Vec::new(),
            nominal: Vec::new(),
            numeric: Vec::new(),
            order: Vec::new(),
            weights: Weights::Given(Vec::new()),
            attributes: None,
            examples: None,
            taxonomy: None,
            cover: Cover::Ordered,
            star: 5,
            criteria: vec![(Criterion::Coverage, 0.0), (Criterion::Conditions, 0.0)],
            gain_ratio: false,
            prune: false,
            simplify: false,
            window: None,
            terms: 5,
            class: None,
            density: 0.5,
            training: Training::default(),
            scoring: Scoring::default(),
        }
    }

    /// From each option's name, value and place.
    pub fn new(method: Method, given: &[(&str, Value, Place)]) -> Result<Options> {
        let mut options = Options::of(method);
        let (statement, mut names) = (
            format!("the method `{}`", method.name()),
            [&Self::COLUMNS[..], &ANY_METHOD, method.own_options()].concat(),
        );
        names.retain(|name| method != Method::Network || !RULES_ONLY.contains(name));
        names.retain(|name| !method.scores() || !name.starts_with("max_"));
        read_options(&statement, &names, given, |name, value| options.set(name, value))?;
        Ok(options)
    }

    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), &'static str> {
        const COLUMNS: &str = "a list of columns, such as `[name, phone]`";
        match name {
            _ if self.method.scores() && self.method.own_options().contains(&name) => {
                self.scoring.set(name, value)?
            }
            _ if Training::OPTIONS.contains(&name) => self.training.set(name, value)?,
            "max_rules" if self.method == Method::Boost && count(value)? < 3 => {
                return Err("a whole number from 3, as two rules count the votes");
            }
            "max_rules" => self.size.rules = count(value)?,
            "max_conditions" => self.size.conditions = count(value)?,
            "attributes" => self.attributes = Some(count(value)?),
            "examples" => self.examples = Some(count(value)?),
            "window" => self.window = Some(count(value)?),
            "terms" => {
                let is_named = |terms: &usize| (2..=super::fuzzy::MOST_TERMS).contains(terms);
                self.terms = count(value).ok().filter(is_named).ok_or("a whole number from 2 to 7")?;
            }
            "star" => self.star = count(value)?,
            "ignore" => self.ignore = each(value, word).ok_or(COLUMNS)?,
            "nominal" => self.nominal = each(value, word).ok_or(COLUMNS)?,
            "numeric" => self.numeric = each(value, word).ok_or(COLUMNS)?,
            "taxonomy" => self.taxonomy = Some(word(value).ok_or("a relation of children and parents")?),
            "prune" => self.prune = flag(value)?,
            "simplify" => self.simplify = flag(value)?,
            "class" => self.class = Some(value.clone()),
            "density" => self.density = share(value).ok_or("a number from 0 to 1")?,
            "criterion" => {
                let criteria = [("gain", false), ("gain_ratio", true)];
                self.gain_ratio = one_of(value, &criteria).ok_or("`gain` or `gain_ratio`")?;
            }
            "cover" => {
                let covers = [
                    ("ordered", Cover::Ordered),
                    ("disjoint", Cover::Disjoint),
                    ("intersecting", Cover::Intersecting),
                ];
                self.cover = one_of(value, &covers).ok_or("`ordered`, `disjoint` or `intersecting`")?;
            }
            "criteria" => {
                self.criteria = each(value, criterion)
                    .ok_or("a list of `coverage`, `conditions` and `exclusion`, each alone or with a tolerance: `[coverage, 0.1]`")?;
            }
            "order" => {
                let order = |value: &Value| {
                    items(value)
                        .split_first()
                        .and_then(|(column, values)| Some((word(column)?, values.to_vec())))
                };
                self.order = each(value, order)
                    .filter(|orders| orders.iter().all(|(_, values)| values.len() > 1))
                    .ok_or("lists of a column and its values, such as `[[size, small, medium, large]]`")?;
            }
            _ if value.as_str() == Some("balanced") => self.weights = Weights::Balanced,
            _ => {
                let weight = |value: &Value| match items(value) {
                    [class, weight] => {
                        Some((class.clone(), weight.as_f64().filter(|it| (1e-6..=1e6).contains(it))?))
                    }
                    _ => None,
                };
                self.weights = Weights::Given(each(value, weight).ok_or(
                    "`balanced`, or classes with positive weights, such as `[[bad, 5], [good, 1]]`",
                )?);
            }
        }
        Ok(())
    }
}

/// Hands each option to `set`, which tells what it expects if the value is something else.
pub fn read_options(
    statement: &str,
    names: &[&str],
    given: &[(&str, Value, Place)],
    mut set: impl FnMut(&str, &Value) -> Result<(), &'static str>,
) -> Result<()> {
    for (at, (name, value, place)) in given.iter().enumerate() {
        let word = Word(name);
        let done = if !names.contains(name) {
            Err(unknown(format!("{statement} has no option `{word}`"), name, names))
        } else if given[..at].iter().any(|(earlier, ..)| earlier == name) {
            Err(Error::new(Code::BadOption, format!("the option `{word}` is given twice"))
                .with_help("keep one"))
        } else {
            set(name, value).map_err(|expected| {
                Error::new(Code::BadOption, format!("`{word}` cannot be {}", Brief(value)))
                    .with_help(format!("it takes {expected}"))
            })
        };
        done.map_err(|error| error.at(place.clone(), ""))?;
    }
    Ok(())
}

pub fn unknown(message: String, name: &str, known: &[&str]) -> Error {
    Error::new(Code::BadOption, message).with_help(match closest(name, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("choose from `{}`", known.join("`, `")),
    })
}

pub fn count(value: &Value) -> Result<usize, &'static str> {
    value
        .as_i64()
        .and_then(|count| usize::try_from(count).ok())
        .filter(|&count| count > 0)
        .ok_or("a whole number from 1")
}

pub fn seed(value: &Value) -> Result<u64, &'static str> {
    value.as_i64().map(i64::cast_unsigned).ok_or("a whole number")
}

pub fn flag(value: &Value) -> Result<bool, &'static str> {
    if let Value::Bool(flag) = value { Ok(*flag) } else { Err("`true` or `false`") }
}

pub fn share(value: &Value) -> Option<f64> {
    value.as_f64().filter(|share| (0.0..=1.0).contains(share))
}

pub fn word(value: &Value) -> Option<ArcStr> {
    value.as_str().map(ArcStr::from)
}

pub fn one_of<T: Copy>(value: &Value, choices: &[(&str, T)]) -> Option<T> {
    choices.iter().find(|(name, _)| value.as_str() == Some(name)).map(|&(_, choice)| choice)
}

/// Anything but a list is a list of one.
fn items(value: &Value) -> &[Value] {
    if let Value::List(items) = value { items } else { std::slice::from_ref(value) }
}

/// A list of what `read` takes, or one such thing alone.
pub fn each<T>(value: &Value, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    items(value).iter().map(&read).collect::<Option<_>>().or_else(|| Some(vec![read(value)?]))
}

fn criterion(value: &Value) -> Option<(Criterion, f64)> {
    let criteria = [
        ("coverage", Criterion::Coverage),
        ("conditions", Criterion::Conditions),
        ("exclusion", Criterion::Exclusion),
    ];
    match items(value) {
        [name] => Some((one_of(name, &criteria)?, 0.0)),
        [name, tolerance] => one_of(name, &criteria).zip(share(tolerance)),
        _ => None,
    }
}
