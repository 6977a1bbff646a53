//! The machines of a world, and the Kafka nodes among them.

use derive_more::{Display, FromStr, Into};
use serde::{Deserialize, Serialize};

/// A machine, be it a node or a client, numbered in the order of creation. Kafka has no such id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct HostId(pub u16);

impl HostId {
    /// Where Kafka's command-line tools run.
    pub const ADMIN: Self = Self(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Kafka's `node.id`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Display,
    FromStr,
    Into,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
#[into(i64)]
pub struct NodeId(pub i32);

impl NodeId {
    /// A client cannot tell which broker is behind a bootstrap address. It gives the address a
    /// negative id, so a connection to it is never used as the connection to that broker.
    pub(crate) fn as_bootstrap_address(self) -> Self {
        Self(-1 - self.0)
    }

    pub(crate) fn is_bootstrap_address(self) -> bool {
        self.0 < 0
    }

    /// The node that a connection to this id reaches, be it a node's id or a bootstrap address.
    pub(crate) fn addressed(self) -> Self {
        if self.is_bootstrap_address() { Self(-1 - self.0) } else { self }
    }
}
