//! What follows `with`.

use super::expression::Function;
use super::fit::Errors;
use crate::learn::options::{Method, Options, count, each, one_of, seed};
use crate::value::Value;

pub struct Plan {
    pub generations: usize,
    /// How many children each generation has.
    pub population: usize,
    pub max_size: usize,
    pub functions: Vec<Function>,
    /// Which to make small. By default both kinds are tried.
    pub errors: Option<Errors>,
    /// How the columns are read.
    pub columns: Options,
    pub seed: u64,
}

impl Default for Plan {
    fn default() -> Plan {
        let functions = Function::NAMED.map(|(_, function)| function).into();
        Plan {
            generations: 100,
            population: 200,
            max_size: 40,
            functions,
            errors: None,
            columns: Options::of(Method::List),
            seed: 1,
        }
    }
}

impl Plan {
    pub const OPTIONS: [&str; 8] =
        ["generations", "population", "max_size", "functions", "error", "ignore", "nominal", "seed"];

    /// Fails with what the option takes.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), &'static str> {
        match name {
            "generations" => self.generations = count(value)?,
            "population" => self.population = count(value)?,
            "max_size" => {
                self.max_size =
                    count(value).ok().filter(|&size| size <= 200).ok_or("a whole number from 1 to 200")?;
            }
            "functions" => {
                self.functions = each(value, |name| one_of(name, &Function::NAMED)).ok_or(
                    "a list of `exp`, `ln`, `sin` and `cos`; arithmetic, roots and powers are always there",
                )?;
            }
            "error" => {
                let kinds = [("absolute", Errors::Absolute), ("relative", Errors::Relative)];
                self.errors = Some(one_of(value, &kinds).ok_or("`absolute` or `relative`")?);
            }
            "seed" => self.seed = seed(value)?,
            _ => self.columns.set(name, value)?,
        }
        Ok(())
    }
}
