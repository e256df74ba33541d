//! Listening, and the limits on each connection.

use super::app::App;
use crate::error::{Code, Error, Result};
use axum::Extension;
use axum::middleware::AddExtension;
use axum_server::accept::Accept;
use axum_server::tls_rustls::RustlsConfig;
use prometheus_client::metrics::gauge::Gauge;
use std::future::{Ready, ready};
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{TcpSocket, TcpStream};
use tokio_io_timeout::TimeoutWriter;
use tower_layer::Layer;

/// A connection is closed once it has waited this long for the head of a request. Proxies usually give up sooner.
pub const IDLE: Duration = Duration::from_secs(75);
/// Connections must leave the store some files to open.
const SPARE_FILES: u64 = 64;
const BACKLOG: u32 = 4096;

pub async fn listen(address: SocketAddr) -> Result<TcpListener> {
    let attempt = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)?.into_std()
    };
    attempt().map_err(|error| {
        Error::new(Code::CannotServe, format!("cannot listen on {address}: {error}"))
            .with_help("choose another address with `--listen`")
    })
}

pub async fn tls((certificate, key): &(PathBuf, PathBuf)) -> Result<RustlsConfig> {
    let config = RustlsConfig::from_pem_file(certificate, key).await.map_err(|error| {
        let (certificate, key) = (certificate.display(), key.display());
        Error::new(Code::CannotServe, format!("cannot use {certificate} and {key} for TLS: {error}"))
            .with_help("give a certificate chain and its private key, as PEM files")
    })?;
    let mut config = Arc::unwrap_or_clone(config.get_inner());
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(RustlsConfig::from_config(config.into()))
}

/// Refuses a connection too many, and cuts off a client that stops reading.
#[derive(Clone)]
pub struct Acceptor {
    open: Gauge,
    most: i64,
    stall: Duration,
}

/// Counts its connection as open.
pub struct Counted(Gauge);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Acceptor {
    pub fn new(app: &App) -> Acceptor {
        let wanted = app.settings.max_connections as u64;
        let files = rlimit::increase_nofile_limit(wanted.saturating_add(SPARE_FILES)).unwrap_or(u64::MAX);
        let most = wanted.min(files.saturating_sub(SPARE_FILES)).try_into().unwrap_or(i64::MAX);
        Acceptor { open: app.metrics.connections.clone(), most, stall: app.settings.timeout }
    }
}

impl<S> Accept<TcpStream, S> for Acceptor {
    type Stream = Pin<Box<TimeoutWriter<TcpStream>>>;
    type Service = AddExtension<S, Arc<Counted>>;
    type Future = Ready<io::Result<(Self::Stream, Self::Service)>>;

    fn accept(&self, stream: TcpStream, service: S) -> Self::Future {
        let (others, counted) = (self.open.inc(), Counted(self.open.clone()));
        if others >= self.most {
            tracing::warn!("refused a connection: the limit of {} is reached", self.most);
            return ready(Err(io::ErrorKind::ConnectionRefused.into()));
        }
        ready(stream.set_nodelay(true).map(|()| {
            let mut stream = TimeoutWriter::new(stream);
            stream.set_timeout(Some(self.stall));
            (Box::pin(stream), Extension(Arc::new(counted)).layer(service))
        }))
    }
}
