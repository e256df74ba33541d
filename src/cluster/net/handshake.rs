//! Both ends of a connection prove that they know the token, without sending it.
//!
//! Each sends a greeting: `sorites`, its version and a fresh random number. Then the caller sends an HMAC of
//! both greetings, and the worker, only if that is right, one of its own.

use super::Link;
use crate::cluster::protocol::REVISION;
use crate::error::{Code, Error, Result};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

const MAGIC: &[u8] = b"sorites\0";
const VERSION_BYTES: usize = 40;
const GREETING_BYTES: usize = MAGIC.len() + VERSION_BYTES + 16;
const PROOF_BYTES: usize = 32;
const CONNECT_TIME: Duration = Duration::from_secs(4);
const HANDSHAKE_TIME: Duration = Duration::from_secs(4);

/// The secret that the members of a cluster share.
#[derive(Clone)]
pub struct Token(Hmac<Sha256>);

impl Token {
    pub fn from_environment() -> Result<Token> {
        let secret = std::env::var_os("SORITES_TOKEN").filter(|secret| !secret.is_empty());
        secret.and_then(|secret| Hmac::new_from_slice(secret.as_encoded_bytes()).ok()).map(Token).ok_or_else(|| {
            Error::new(Code::WorkerRefused, "a cluster needs a token, and SORITES_TOKEN is not set")
                .with_help("give the client and every worker the same long secret, as from `openssl rand -hex 32`")
        })
    }

    /// `role` keeps one end's proof from serving as the other's.
    fn proof(&self, role: &str, greetings: &[u8]) -> Hmac<Sha256> {
        self.0.clone().chain_update(role).chain_update(greetings)
    }
}

pub fn random() -> io::Result<u128> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(u128::from_le_bytes(bytes))
}

/// Connects to a worker. A refusal is of the kind `PermissionDenied`.
pub fn dial(address: &str, token: &Token) -> io::Result<Link> {
    let targets: Vec<_> = address.to_socket_addrs()?.collect();
    let mut stream = Err(ErrorKind::NotFound.into());
    for target in &targets {
        stream = stream.or_else(|_| TcpStream::connect_timeout(target, CONNECT_TIME / targets.len() as u32));
    }
    let mut handshake = Handshake::new(stream?)?;
    let greetings = handshake.greet()?.concat();
    handshake.stream.write_all(&token.proof("caller", &greetings).finalize().into_bytes())?;
    handshake.verify(token.proof("worker", &greetings))?;
    Link::new(handshake.stream)
}

/// The worker's side of [`dial`].
pub fn answer(stream: TcpStream, token: &Token) -> io::Result<Link> {
    let mut handshake = Handshake::new(stream)?;
    let [own, theirs] = handshake.greet()?;
    let greetings = [theirs, own].concat();
    if let Err(refusal) = handshake.verify(token.proof("caller", &greetings)) {
        // A stranger gets nothing that a guess at the token could be tried against.
        let _ = handshake.stream.write_all(&[0; PROOF_BYTES]);
        return Err(refusal);
    }
    handshake.stream.write_all(&token.proof("worker", &greetings).finalize().into_bytes())?;
    Link::new(handshake.stream)
}

struct Handshake {
    stream: TcpStream,
    deadline: Instant,
}

impl Handshake {
    fn new(stream: TcpStream) -> io::Result<Handshake> {
        stream.set_nodelay(true)?;
        Ok(Handshake { stream, deadline: Instant::now() + HANDSHAKE_TIME })
    }

    /// This end's greeting, and the other's.
    fn greet(&mut self) -> io::Result<[Vec<u8>; 2]> {
        let version = format!("{} (protocol {REVISION})", env!("CARGO_PKG_VERSION"));
        let padded = format!("{version:VERSION_BYTES$.VERSION_BYTES$}");
        let own = [MAGIC, padded.as_bytes(), &random()?.to_le_bytes()].concat();
        self.stream.write_all(&own)?;
        if self.read(MAGIC.len())? != MAGIC {
            return Err(io::Error::new(
                ErrorKind::InvalidData,
                "it does not speak the protocol of a sorites cluster",
            ));
        }
        let rest = self.read(GREETING_BYTES - MAGIC.len())?;
        if rest[..VERSION_BYTES] != *padded.as_bytes() {
            let other = rest[..VERSION_BYTES].trim_ascii().escape_ascii();
            return Err(refusal(format!("it is sorites {other}, and this is {version}")));
        }
        Ok([own, [MAGIC, &rest].concat()])
    }

    fn verify(&mut self, expected: Hmac<Sha256>) -> io::Result<()> {
        expected
            .verify_slice(&self.read(PROOF_BYTES)?)
            .map_err(|_| refusal("it has another SORITES_TOKEN".into()))
    }

    /// One deadline covers all reads, so that a trickle cannot hold the connection.
    fn read(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let (mut bytes, mut filled) = (vec![0; count], 0);
        while filled < count {
            let left = self.deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
            self.stream.set_read_timeout(Some(left))?;
            match self.stream.read(&mut bytes[filled..])? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                read => filled += read,
            }
        }
        Ok(bytes)
    }
}

fn refusal(cause: String) -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, cause)
}
