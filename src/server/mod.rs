//! The HTTP server and its workbench.

mod app;
mod body;
mod connections;
mod gate;
mod lanes;
mod metrics;
mod quick;
mod reply;
mod routes;
mod settings;
mod threads;
pub(crate) mod wire;
mod workbench;

pub use settings::Settings;

use crate::base::Kb;
use crate::error::{Code, Error, Result};
use app::App;
use axum_server::Handle;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use connections::Acceptor;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;
use tokio::runtime::Runtime;
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};

/// Statements nest as deeply here as on a program's main thread.
const STACK: usize = 8 << 20;
/// When the server stops, questions get this long to end by themselves.
const GRACE: Duration = Duration::from_secs(2);

/// Serves a knowledge base, which the program may go on using meanwhile.
///
/// ```no_run
/// use sorites::server::{Server, Settings};
///
/// let server = Server::bind(sorites::Kb::open("app.db")?, Settings::default())?;
/// println!("listening on {}", server.url());
/// server.run(std::future::pending())?;
/// # Ok::<(), sorites::Error>(())
/// ```
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    address: SocketAddr,
    tls: Option<RustlsConfig>,
    app: Arc<App>,
}

impl Server {
    /// Takes the address. One that other machines can reach needs a token.
    pub fn bind(kb: Kb, settings: Settings) -> Result<Server> {
        if !settings.listen.ip().is_loopback() && !settings.has_tokens() {
            return Err(Error::new(
                Code::CannotServe,
                format!("anyone could use the store at {}", settings.listen),
            )
            .with_help("set a token in SORITES_TOKEN or with `--token-file`, or listen on 127.0.0.1"));
        }
        let runtime =
            tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK).enable_all().build();
        let runtime = runtime.map_err(failed)?;
        let tls = settings.tls.as_ref().map(|files| runtime.block_on(connections::tls(files))).transpose()?;
        let listener = runtime.block_on(connections::listen(settings.listen))?;
        let address = listener.local_addr().map_err(failed)?;
        Ok(Server { runtime, listener, address, tls, app: Arc::new(App::new(kb, settings)) })
    }

    /// Such as `http://127.0.0.1:7474`.
    pub fn url(&self) -> String {
        format!("{}://{}", if self.tls.is_some() { "https" } else { "http" }, self.address)
    }

    /// A future for [`run`](Self::run) that is ready at Ctrl-C or SIGTERM. From now on, those end nothing else.
    pub fn on_signal(&self) -> Result<impl Future<Output = ()> + Send + use<>> {
        let _inside = self.runtime.enter();
        #[cfg(unix)]
        let [interrupt, terminate] = [SignalKind::interrupt(), SignalKind::terminate()].map(signal);
        #[cfg(windows)]
        let (interrupt, terminate) =
            (tokio::signal::windows::ctrl_c(), tokio::signal::windows::ctrl_shutdown());
        let (mut interrupt, mut terminate) = (interrupt.map_err(failed)?, terminate.map_err(failed)?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        })
    }

    /// Serves until `stop` is ready, and then finishes the changes that are under way.
    pub fn run(self, stop: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let Server { runtime, listener, tls, app, .. } = self;
        let handle = Handle::new();
        runtime.spawn(stop_after(stop, handle.clone(), Arc::clone(&app)));
        runtime.spawn(tidy(app.kb.clone()));
        let (acceptor, service) = (Acceptor::new(&app), routes::router(&app).into_make_service());
        let serving = async {
            let mut server = axum_server::from_tcp(listener)?.handle(handle).http1_only();
            server.http_builder().http1().header_read_timeout(connections::IDLE);
            match tls {
                Some(tls) => {
                    server.acceptor(RustlsAcceptor::new(tls).acceptor(acceptor)).serve(service).await
                }
                None => server.acceptor(acceptor).serve(service).await,
            }
        };
        runtime.block_on(serving).map_err(failed)
    }
}

async fn stop_after(stop: impl Future<Output = ()>, handle: Handle<SocketAddr>, app: Arc<App>) {
    stop.await;
    tracing::info!("stopping, once the changes under way are done");
    handle.graceful_shutdown(Some(app.settings.timeout.saturating_add(GRACE)));
    app.watches.close();
    tokio::time::sleep(GRACE).await;
    app.reads.close();
    while app.writes.taken() > 0 {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    // Who is left has not finished sending a request, or is not reading its reply.
    app.writes.close();
    tokio::time::sleep(GRACE).await;
    handle.shutdown();
}

/// Gives back the memory that requests have left behind, as no commit and no allocation may come to do it.
async fn tidy(kb: Kb) {
    loop {
        tokio::time::sleep(Duration::from_millis(500)).await;
        let kb = kb.clone();
        let _ = tokio::task::spawn_blocking(move || {
            kb.tidy();
            crate::job::memory::release();
        })
        .await;
    }
}

fn failed(error: impl std::fmt::Display) -> Error {
    Error::new(Code::CannotServe, format!("the server failed: {error}"))
}
