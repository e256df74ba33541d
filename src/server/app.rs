//! What all requests share.

use super::Settings;
use super::body::Bodies;
use super::lanes::Lane;
use super::metrics::Metrics;
use super::quick::Quick;
use super::threads::Threads;
use crate::base::Kb;

pub struct App {
    pub kb: Kb,
    pub settings: Settings,
    pub quick: Quick,
    pub reads: Lane,
    /// Apart from the reads, so that changes which wait for the writer keep no question out.
    pub writes: Lane,
    pub watches: Lane,
    pub bodies: Bodies,
    pub metrics: Metrics,
}

impl App {
    pub fn new(kb: Kb, settings: Settings) -> App {
        App {
            quick: Quick::new(&kb),
            reads: Lane::new(
                settings.max_requests,
                Threads::one_for_each_core(),
                "questions",
                "--max-requests",
            ),
            // Changes mostly wait for the disk, and share a sync only if they do so together.
            writes: Lane::new(
                settings.max_requests,
                Threads::at_most(settings.max_requests),
                "changes",
                "--max-requests",
            ),
            watches: Lane::new(
                settings.max_watches,
                Threads::one_for_each_core(),
                "watches",
                "--max-watches",
            ),
            bodies: Bodies::new(settings.max_body, settings.timeout),
            metrics: Metrics::new(),
            kb,
            settings,
        }
    }
}
