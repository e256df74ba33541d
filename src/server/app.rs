//! What all requests share.

use super::Settings;
use super::body::Bodies;
use super::lanes::Lane;
use super::metrics::Metrics;
use super::quick::Quick;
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
            reads: Lane::new(settings.max_requests, "questions", "--max-requests"),
            writes: Lane::new(settings.max_requests, "changes", "--max-requests"),
            watches: Lane::new(settings.max_watches, "watches", "--max-watches"),
            bodies: Bodies::new(settings.max_body, settings.timeout),
            metrics: Metrics::new(),
            kb,
            settings,
        }
    }
}
