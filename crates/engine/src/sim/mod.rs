//! The kernel: one clock, one event queue, and the hosts, network and disks that they drive.

mod actions;
mod calls;
mod connection;
mod context;
mod disk;
mod faults;
mod host;
mod network;
mod notes;
mod queue;
mod random;
mod sabotage;
mod setup;
mod timeouts;
mod timer;
mod world;

pub use actions::{Action, Refusal};
pub use connection::{Channel, ConnectionId, Lane, Listener, Payload, ReplyTo};
pub use context::{Context, Input};
pub use disk::{Disk, PAGE_CACHE_FLUSH_MS, PartitionDirectory};
pub(crate) use faults::Faults;
pub use faults::{LinkEffect, LinkFault};
pub use host::{ClientCommand, Exit, Host, HostId, HostSpec, Program, Status};
pub use network::{Network, Transit};
pub use notes::{Cause, Note, NoteId, NoteKind, Notes};
pub use random::Random;
pub use sabotage::BrokenRule;
pub use setup::{ClusterSpec, NodeSpec};
pub use timer::{Countdown, Timer};
pub use world::World;
