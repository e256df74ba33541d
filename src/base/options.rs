use crate::engine::Remote;
use crate::job::{Limits, Monitor, Resources, Workers};
use crate::value::{Fault, Function, Value};
use std::{sync::Arc, time::Duration};

/// How a [`Kb`](crate::Kb) runs its statements.
///
/// ```
/// use sorites::{Fault, Kb, Options, Value};
///
/// let shout = |arguments: &[Value]| match arguments[0].as_str() {
///     Some(text) => Ok(format!("{}!", text.to_uppercase()).into()),
///     None => Err(Fault::new("`shout` needs text")),
/// };
/// let kb = Kb::in_memory_with(Options::new().threads(1).function("shout", 1, shout))?;
/// assert_eq!(kb.ask("?- X = shout(hello).")?.to_vec::<&str>()?, ["HELLO!"]);
/// # Ok::<(), sorites::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) limits: Limits,
    threads: Option<usize>,
    profile: bool,
    pub(super) verify: bool,
    pub(super) functions: Vec<Function>,
    pub(crate) remote: Option<Arc<dyn Remote>>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Options {
        Options::default()
    }

    /// How many threads one statement may use. The default is one for each core.
    pub fn threads(mut self, threads: usize) -> Options {
        self.threads = Some(threads);
        self
    }

    /// How long one statement may run. The default is no limit.
    pub fn timeout(mut self, timeout: Duration) -> Options {
        self.limits.timeout = Some(timeout);
        self
    }

    /// How many bytes the whole process may hold while a statement runs. The default is half of the machine's.
    pub fn max_memory(mut self, bytes: u64) -> Options {
        self.limits.max_memory = Some(bytes);
        self
    }

    /// How many steps deep a recursion that computes new values may go.
    pub fn max_rounds(mut self, rounds: u64) -> Options {
        self.limits.max_rounds = rounds;
        self
    }

    /// Whether to compare each answer with that of a second, slow evaluator, and fail if they differ.
    pub fn verify(mut self, verify: bool) -> Options {
        self.verify = verify;
        self
    }

    /// Whether the [monitor](crate::Kb::monitor) collects the cost of each rule.
    pub fn profile(mut self, profile: bool) -> Options {
        self.profile = profile;
        self
    }

    /// Lets rules and queries call `name` with `arity` arguments. Results are cached, so `body` must always
    /// give the same one for the same arguments. As with built-in functions, a null argument gives null.
    pub fn function(
        mut self,
        name: &str,
        arity: usize,
        body: impl Fn(&[Value]) -> Result<Value, Fault> + Send + Sync + 'static,
    ) -> Options {
        let body = move |values: &[Value]| {
            if values.contains(&Value::Null) { Ok(Value::Null) } else { body(values) }
        };
        self.functions.push(Function::named(name, arity..=arity, body));
        self
    }

    pub(super) fn resources(&self) -> Resources {
        Resources {
            limits: self.limits,
            workers: self.threads.map(Workers::new).unwrap_or_default(),
            monitor: Arc::new(if self.profile { Monitor::profiling() } else { Monitor::default() }),
            is_hurried: false,
        }
    }
}
