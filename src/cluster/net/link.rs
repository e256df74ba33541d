//! A connection that carries frames, each after its length. An empty one goes out every second, so that
//! silence means that the other end, or the way to it, is gone.

use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::{sync::Arc, thread, time::Duration};

const HEARTBEAT: Duration = Duration::from_secs(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(6);

/// Any thread may send, and one may receive.
#[derive(Clone)]
pub struct Link(Arc<Socket>);

struct Socket {
    stream: TcpStream,
    sending: Mutex<()>,
}

impl Link {
    pub(super) fn new(stream: TcpStream) -> io::Result<Link> {
        stream.set_read_timeout(Some(LONGEST_SILENCE))?;
        let socket = Arc::new(Socket { stream, sending: Mutex::new(()) });
        let beating = Arc::downgrade(&socket);
        thread::Builder::new().spawn(move || {
            while beating.upgrade().is_some_and(|socket| Link(socket).send_frame(&[]).is_ok()) {
                thread::sleep(HEARTBEAT);
            }
        })?;
        Ok(Link(socket))
    }

    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        self.send_frame(&bincode::serialize(message).map_err(io::Error::other)?)
    }

    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<T> {
        let mut frame = Vec::new();
        self.receive_frame(&mut frame)?;
        bincode::deserialize(&frame).map_err(io::Error::other)
    }

    /// Also frees whoever waits to send or to receive.
    pub fn close(&self) {
        let _ = self.0.stream.shutdown(Shutdown::Both);
    }

    pub(super) fn send_frame(&self, frame: &[u8]) -> io::Result<()> {
        let framed = [&(frame.len() as u64).to_le_bytes(), frame].concat();
        let _turn = self.0.sending.lock();
        (&self.0.stream).write_all(&framed)
    }

    /// Appends the next frame that is not empty. A failure closes the link.
    pub(super) fn receive_frame(&self, into: &mut Vec<u8>) -> io::Result<()> {
        let mut stream = &self.0.stream;
        let mut receive = || {
            let mut length = [0; 8];
            while length == [0; 8] {
                stream.read_exact(&mut length)?;
            }
            let length = u64::from_le_bytes(length);
            into.reserve(length.min(1 << 20) as usize);
            let read = stream.take(length).read_to_end(into)?;
            if read as u64 == length { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
        };
        receive().inspect_err(|_| self.close())
    }
}

/// What became of the other end, in words.
pub fn explain(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => "it does not answer".into(),
        ErrorKind::ConnectionRefused => "nothing listens there".into(),
        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
            "it closed the connection".into()
        }
        _ => error.to_string(),
    }
}
