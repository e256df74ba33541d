use parking_lot::{Mutex, ReentrantMutex};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::OnceLock;

/// The threads that help a statement's own. They start when work is first shared.
#[derive(Default)]
pub struct Workers {
    threads: OnceLock<usize>,
    helpers: OnceLock<Option<ThreadPool>>,
    /// Held by the statement that the helpers work for. Another would have to wait for them, so it goes alone.
    employer: ReentrantMutex<()>,
}

impl Workers {
    /// `threads` counts the caller's. The default is one for each core.
    pub fn new(threads: usize) -> Self {
        Workers { threads: threads.max(1).into(), ..Workers::default() }
    }

    pub fn threads(&self) -> usize {
        *self.threads.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// Runs `own` on this thread while every other runs `help`. They should share one queue of work,
    /// as there may be no other thread.
    pub fn together<A, B: Send>(&self, own: impl FnOnce() -> A, help: impl Fn() -> B + Sync) -> (A, Vec<B>) {
        // Inside a helper the other threads are busy already.
        let pool = if rayon::current_thread_index().is_none() { self.helpers() } else { None };
        let Some((pool, _employed)) = pool.and_then(|pool| Some((pool, self.employer.try_lock()?))) else {
            return (own(), Vec::new());
        };
        let helped = Mutex::new(Vec::new());
        let own = pool.in_place_scope(|scope| {
            for _ in 0..pool.current_num_threads() {
                scope.spawn(|_| {
                    let result = help();
                    helped.lock().push(result);
                });
            }
            own()
        });
        (own, helped.into_inner())
    }

    /// Runs `task` on each item and keeps the order.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, task: impl Fn(T) -> R + Sync) -> Vec<R> {
        if items.len() < 2 {
            return items.into_iter().map(task).collect();
        }
        let queue = Mutex::new(items.into_iter().enumerate());
        let drain = || {
            let next = || queue.lock().next();
            std::iter::from_fn(next).map(|(at, item)| (at, task(item))).collect::<Vec<_>>()
        };
        let (mut results, helped) = self.together(drain, drain);
        results.extend(helped.into_iter().flatten());
        results.sort_unstable_by_key(|&(at, _)| at);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn helpers(&self) -> Option<&ThreadPool> {
        let start = || match self.threads() {
            1 => None,
            threads => ThreadPoolBuilder::new().num_threads(threads - 1).build().ok(),
        };
        self.helpers.get_or_init(start).as_ref()
    }
}
