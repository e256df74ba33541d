//! The HTTP side of `--connect`.

use crate::error::{Code, Error, Result};
use crate::job::Cancel;
use crate::server::wire::{LINES, Refusal, Request};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use ureq::http::{self, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

const POLL: Duration = Duration::from_millis(50);
/// Before a larger body is sent, the server gets the chance to refuse it.
const LARGE: usize = 1 << 16;

pub struct Link {
    url: String,
    token: Option<String>,
    agent: Agent,
    cancel: Cancel,
}

impl Link {
    pub fn new(url: &str, cancel: Cancel) -> Link {
        let token = std::env::var("SORITES_TOKEN").ok().map(|token| token.trim().to_owned());
        Link { url: url.into(), token: token.filter(|token| !token.is_empty()), agent: agent(), cancel }
    }

    /// Gives the lines of the reply. If the statements failed, the last of them says so.
    pub fn post(&mut self, path: &str, request: &Request) -> Result<String> {
        let body = serde_json::to_vec(request).map_err(garbled)?;
        let mut head = http::Request::post(format!("{}{path}", self.url))
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::ACCEPT, LINES);
        if body.len() > LARGE {
            head = head.header(header::EXPECT, "100-continue");
        }
        let mut reply = String::new();
        self.exchange(head, body, |body| body.as_reader().read_to_string(&mut reply).map(drop))?;
        Ok(reply)
    }

    pub fn dump(&mut self, out: &mut dyn Write) -> Result<()> {
        let head = http::Request::get(format!("{}/v1/dump", self.url));
        let mut written = Ok(());
        self.exchange(head, (), |body| {
            let mut dump = BufReader::with_capacity(LARGE, body.as_reader());
            while written.is_ok()
                && let chunk @ [_, ..] = dump.fill_buf()?
            {
                let len = chunk.len();
                written = out.write_all(chunk);
                dump.consume(len);
            }
            Ok(())
        })?;
        written.and_then(|()| out.flush()).map_err(|error| {
            Error::new(Code::Io, format!("cannot write the dump: {error}")).with_help("check the free space")
        })
    }

    /// Ctrl-C closes the connection, which stops the statement on the server.
    fn exchange(
        &mut self,
        head: http::request::Builder,
        body: impl ureq::AsSendBody,
        read: impl FnOnce(&mut Body) -> io::Result<()>,
    ) -> Result<()> {
        let bearer = self.token.iter().map(|token| format!("Bearer {token}"));
        let request = bearer.fold(head, |head, bearer| head.header(header::AUTHORIZATION, bearer)).body(body);
        let request = request.map_err(|_| Error::new(Code::Unauthorized, "SORITES_TOKEN holds no token"))?;
        let (running, ended) = mpsc::channel::<()>();
        let (cancel, breaker) = (self.cancel.clone(), self.agent.clone());
        std::thread::spawn(move || {
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if cancel.is_cancelled() {
                    return breaker.shutdown();
                }
            }
        });
        let outcome =
            self.agent.run(request).map_err(|error| self.unreachable(error)).and_then(|mut reply| {
                let is_lines = reply.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind == LINES);
                if reply.status().is_success() || is_lines {
                    return read(reply.body_mut()).map_err(|error| self.unreachable(error));
                }
                let refusal = serde_json::from_reader(reply.body_mut().as_reader().take(1 << 24));
                let strange = |_| self.unreachable(format!("it answers {}", reply.status()));
                Err(refusal.map_or_else(strange, |Refusal { error }| error.into()))
            });
        drop(running);
        if outcome.is_err() && self.cancel.is_cancelled() {
            self.agent = agent();
            return Err(Error::new(Code::Cancelled, "interrupted")
                .with_help("nothing was changed, unless the server had committed already"));
        }
        outcome
    }

    fn unreachable(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(Code::Unreachable, format!("no reply from a sorites server at {}: {cause}", self.url))
            .with_help("check the address, and that `sorites serve` runs there; a change that reached it may have been made")
    }
}

/// The token goes to the address that was given, and to no proxy or redirection.
#[expect(deprecated, reason = "the other provider takes minutes to build")]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_connect(Some(Duration::from_secs(10)))
        .build()
        .into()
}

pub fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Unreachable, format!("the server's reply cannot be read: {cause}"))
        .with_help("check that it is a sorites server of this version")
}
