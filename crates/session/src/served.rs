//! A run that real clients take part in, and how a page follows it.
//!
//! Such a run is its script and a list of [`Input`]s, each at a millisecond. The engine is
//! deterministic, so the server sends a page only those, and the page's own engine does the rest.

use highwater_engine::ids::{HostId, Text};
use highwater_engine::sockets::{SocketAction, SocketId};
use highwater_engine::time::Millis;
use serde::{Deserialize, Serialize};

/// Something from outside that a served run takes in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input {
    /// A real client has come, and goes by this name.
    Client(Text),
    Socket {
        client: HostId,
        socket: SocketId,
        action: SocketAction,
    },
    /// A click, or a line of the server's standard input.
    Lines(Text),
}

/// What the server sends an attached page.
#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    Begin {
        script: String,
        seed: Option<u64>,
        bootstrap_servers: String,
        /// That of the world after its set-up. A page with another has another model, and would show another run.
        digest: u64,
    },
    /// No later input comes before `until`. The first one without inputs tells a page that it has
    /// been sent all that happened before it attached.
    Inputs { inputs: Vec<(Millis, Input)>, until: Millis },
    /// Why this page's latest lines were refused.
    Refused(String),
    /// Why no more will come.
    Ended(String),
}

impl Message {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("every request of a real client can be serialized")
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}
