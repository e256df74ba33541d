//! A line on the terminal that tells what long work is doing.

use super::text::harmless;
use crate::job::Monitor;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(1);
const BAR: usize = 24;
const TICK: Duration = Duration::from_millis(100);

/// Its thread ends when it is dropped.
pub struct Progress(Arc<Mutex<Option<Work>>>);

struct Work {
    started: Instant,
    line: Option<ProgressBar>,
}

impl Progress {
    pub fn new(monitor: Arc<Monitor>) -> Progress {
        let work = Arc::<Mutex<Option<Work>>>::default();
        let watched = Arc::downgrade(&work);
        std::thread::spawn(move || {
            while let Some(work) = watched.upgrade() {
                if let Some(work) = work.lock().as_mut().filter(|work| work.started.elapsed() > PATIENCE) {
                    work.draw(&monitor);
                }
                std::thread::sleep(TICK);
            }
        });
        Progress(work)
    }

    /// The line appears if [`stop`](Self::stop) does not follow within a second.
    pub fn start(&self) {
        *self.0.lock() = Some(Work { started: Instant::now(), line: None });
    }

    /// Clears the line.
    pub fn stop(&self) {
        *self.0.lock() = None;
    }
}

impl Work {
    fn draw(&mut self, monitor: &Monitor) {
        let line = self.line.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is valid");
            ProgressBar::new_spinner().with_style(style)
        });
        let activity = monitor.activity();
        let facts = if activity.facts > 0 {
            format!(", {} facts", HumanCount(activity.facts))
        } else {
            String::new()
        };
        let bar = activity.done.map(|done| (done * BAR as f32) as usize);
        let bar = bar.map(|filled| format!(" [{}{}]", "█".repeat(filled), "░".repeat(BAR - filled)));
        line.set_message(format!(
            "{} s: {}{facts}{}",
            self.started.elapsed().as_secs(),
            harmless(if activity.doing.is_empty() { "waiting" } else { &activity.doing }),
            bar.unwrap_or_default()
        ));
        line.tick();
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        if let Some(line) = &self.line {
            line.finish_and_clear();
        }
    }
}
