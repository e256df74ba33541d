//! `serve`

use super::arguments::Common;
use super::{render, units};
use crate::base::Script;
use crate::error::{Code, Error, Result};
use crate::server::{Server, Settings};
use clap::Args;
use std::mem::ManuallyDrop;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Args)]
#[command(after_help = "Tokens are also read from SORITES_TOKEN and SORITES_READ_TOKEN. \
    `--timeout` is for a whole request here, and 30s by default.")]
pub struct Serve {
    /// Files to load before the first request
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The address and port. Any but a loopback address needs a token
    #[arg(long, value_name = "ADDR", value_parser = units::address, default_value_t = Settings::default().listen)]
    listen: SocketAddr,
    /// A file of tokens that may read and write, one on each line
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// A file of tokens that may only read
    #[arg(long, value_name = "FILE")]
    read_token_file: Option<PathBuf>,
    /// A name to answer to, besides localhost and the server's addresses
    #[arg(long = "host", value_name = "NAME", value_parser = host)]
    hosts: Vec<String>,
    /// Serve HTTPS with this certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The size of one request [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = units::bytes)]
    max_body: Option<u64>,
    /// Questions that run at once, and as many changes [default: 32]
    #[arg(long, value_name = "N")]
    max_requests: Option<NonZeroUsize>,
    /// Open watches [default: 1000]
    #[arg(long, value_name = "N")]
    max_watches: Option<usize>,
    /// Open connections [default: 10000]
    #[arg(long, value_name = "N")]
    max_connections: Option<NonZeroUsize>,
    /// Log the method, path, status and time of every request
    #[arg(long)]
    log_requests: bool,
}

pub fn serve(serve: Serve, mut common: Common) -> Result<ExitCode> {
    // Huge pages speed up one large job, but with many threads they about triple the memory held.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let defaults = Settings::default();
    let settings = Settings {
        listen: serve.listen,
        tokens: tokens("SORITES_TOKEN", serve.token_file.as_deref())?,
        read_tokens: tokens("SORITES_READ_TOKEN", serve.read_token_file.as_deref())?,
        hosts: serve.hosts,
        tls: serve.tls_cert.zip(serve.tls_key),
        timeout: common.timeout.take().unwrap_or(defaults.timeout),
        max_body: serve.max_body.map_or(defaults.max_body, |bytes| bytes as usize),
        max_requests: serve.max_requests.map_or(defaults.max_requests, NonZeroUsize::get),
        max_watches: serve.max_watches.unwrap_or(defaults.max_watches),
        max_connections: serve.max_connections.map_or(defaults.max_connections, NonZeroUsize::get),
        logs_requests: serve.log_requests,
    };
    // The system takes back the memory far faster than dropping would.
    let kb = ManuallyDrop::new(super::commands::open(&common)?);
    let server = Server::bind((*kb).clone(), settings)?;
    kb.claim_store()?;
    let mut console = render::Console::new(&kb, common.format);
    for file in serve.files {
        console.attend(|listener| kb.run_with(common.apply(Script::file(file)), listener))?;
    }
    // A log on a full disk must not stop the server, as reporting that on the same disk would.
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    let stop = server.on_signal()?;
    render::notify(&format!("{}\nlistening on {}", common.home(), server.url()));
    server.run(stop).map(|()| ExitCode::SUCCESS)
}

/// Any scheme and port are left out, as a proxy may change them.
fn host(text: &str) -> Result<String, &'static str> {
    let address = units::url(text).ok().and_then(|url| url.parse::<ureq::http::Uri>().ok());
    let name = address.as_ref().and_then(|address| address.host()).filter(|name| !name.contains(['*', ',']));
    name.map(String::from).ok_or("give one name, such as kb.example.com; the option may be repeated")
}

fn tokens(variable: &str, file: Option<&Path>) -> Result<Vec<String>> {
    let refuse = |place: String, cause: String| {
        Error::new(Code::CannotServe, format!("cannot take a token from {place}: {cause}")).with_help(
            "a token is a word of ASCII letters, digits and signs, as `openssl rand -hex 32` prints",
        )
    };
    let mut texts = Vec::new();
    if let Some(token) = std::env::var_os(variable) {
        texts.push((variable.to_owned(), token.to_string_lossy().into_owned()));
    }
    if let Some(file) = file {
        texts.push((file.display().to_string(), crate::base::read_source(file)?.text().to_owned()));
    }
    let mut tokens = Vec::new();
    for (place, text) in texts {
        let found: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        // A secret that failed to arrive must not leave the server open.
        if found.is_empty() {
            return Err(refuse(place, "it is empty".into()));
        }
        if let Some(at) = found.iter().position(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(refuse(place, format!("token {} holds a space or a character beyond ASCII", at + 1)));
        }
        tokens.extend(found.into_iter().map(String::from));
    }
    Ok(tokens)
}
