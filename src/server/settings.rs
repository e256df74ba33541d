use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

/// How a [`Server`](super::Server) listens, whom it lets in, and how much it takes on.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// `127.0.0.1:7474` by default.
    pub listen: SocketAddr,
    /// Tokens that may read and write. With none of either kind, every request may.
    pub tokens: Vec<String>,
    /// Tokens that may only read.
    pub read_tokens: Vec<String>,
    /// The names that it answers to, besides `localhost` and its addresses.
    pub hosts: Vec<String>,
    /// A certificate chain and its private key, as PEM files.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// How long a request may run, and how long its client may stall.
    pub timeout: Duration,
    /// The bytes in one request. All requests together may hold four times as many.
    pub max_body: usize,
    /// How many questions may run at once, and as many changes. Those of under a millisecond do not count.
    pub max_requests: usize,
    /// How many watches may be open.
    pub max_watches: usize,
    /// How many connections may be open. The system's limit on open files may lower it.
    pub max_connections: usize,
    /// Whether every request is logged, and not just those that the server failed.
    pub logs_requests: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            listen: (Ipv4Addr::LOCALHOST, 7474).into(),
            tokens: Vec::new(),
            read_tokens: Vec::new(),
            hosts: Vec::new(),
            tls: None,
            timeout: Duration::from_secs(30),
            max_body: 256 << 20,
            max_requests: 32,
            max_watches: 1_000,
            max_connections: 10_000,
            logs_requests: false,
        }
    }
}

impl Settings {
    pub(super) fn has_tokens(&self) -> bool {
        !self.tokens.is_empty() || !self.read_tokens.is_empty()
    }
}
