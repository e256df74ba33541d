//! A [`Link`] as the stream that timely talks to another worker through.
//!
//! timely answers a broken stream with panics that take the process down. So it gets only whole messages,
//! and sees a failure as a clean end.

use super::Link;
use std::io::{self, Read, Write};
use std::{net::Shutdown, sync::Arc};
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

const LARGEST_FRAME: usize = 1 << 18;

pub struct MeshStream {
    link: Link,
    on_loss: Arc<dyn Fn(io::Error) + Send + Sync>,
    received: Vec<u8>,
    /// The bytes of `received` that belong to whole messages, and have yet to be read.
    ready: std::ops::Range<usize>,
    has_ended: bool,
}

impl MeshStream {
    pub fn new(link: Link, on_loss: Arc<dyn Fn(io::Error) + Send + Sync>) -> MeshStream {
        MeshStream { link, on_loss, received: Vec::new(), ready: 0..0, has_ended: false }
    }

    fn receive(&mut self) -> io::Result<()> {
        self.received.drain(..self.ready.end);
        self.ready = 0..0;
        if let Err(error) = self.link.receive_frame(&mut self.received) {
            (self.on_loss)(error);
            self.received.clear();
            let end = MessageHeader {
                channel: 0,
                source: 0,
                target_lower: 0,
                target_upper: 0,
                length: 0,
                seqno: 0,
            };
            end.write_to(&mut self.received)?;
        }
        while let Some(header) = MessageHeader::try_read(&self.received[self.ready.end..]) {
            self.ready.end += header.required_bytes();
            self.has_ended |= header.length == 0;
        }
        Ok(())
    }
}

impl Read for MeshStream {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.ready.is_empty() && !self.has_ended {
            self.receive()?;
        }
        let read = (&self.received[self.ready.clone()]).read(into)?;
        self.ready.start += read;
        Ok(read)
    }
}

impl Write for MeshStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let frame = &bytes[..bytes.len().min(LARGEST_FRAME)];
        // The reading side reports the loss.
        let _ = self.link.send_frame(frame);
        Ok(frame.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for MeshStream {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(MeshStream::new(self.link.clone(), Arc::clone(&self.on_loss)))
    }

    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    /// The link is closed when the job ends.
    fn shutdown(&self, _: Shutdown) -> io::Result<()> {
        Ok(())
    }
}
