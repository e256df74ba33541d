//! Connections whose ends have proved who they are, and notice when the other falls silent.

mod handshake;
mod link;
mod mesh;

pub use handshake::{Token, answer, dial, random};
pub use link::{Link, explain};
pub use mesh::MeshStream;
