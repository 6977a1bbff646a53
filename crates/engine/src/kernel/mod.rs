//! The machines that Kafka runs on: one clock, a network, and a disk for each host.
//!
//! Kafka leaves these to the operating system and the JVM. The kernel simulates them, so that a run
//! depends only on its seed and on the user's actions, and a failure can be replayed exactly.
//!
//! A process is a state machine. The world takes the next `Event` from the queue, moves the clock
//! to it, and hands the process one `Input`, such as a request, a response or a timer. The process
//! reacts through its `Context`, which may put more events in the queue. Handling an input takes no
//! time, and events that are due in the same millisecond run in the order in which they were
//! queued.
//!
//! # Connections
//!
//! ```text
//! client          server
//!   |--Connect----->|   TCP's handshake, which the operating system answers
//!   |<-Accept-------|
//!   |<-ApiVersions->|   Kafka's handshake, which only a running process answers
//!   |--Request----->|   The server reads no further request on this connection
//!   |<-Response-----|   until it has answered this one
//! ```
//!
//! # Failures
//!
//! Much of Kafka's behaviour follows from what a peer can and cannot see of a failure.
//!
//! | Failure | What peers see | What the disk keeps |
//! |---|---|---|
//! | Kill | Connections close at once, and new ones are refused | Everything |
//! | Pause | TCP still connects, but nothing is answered | Everything |
//! | Cut link | Silence. After it heals, stalled data waits for TCP to try again | Everything |
//! | Power loss | Silence | Only what has left the page cache |
//! | Full disk | As after a kill, once the process has tried to write | Everything |
//! | Slow disk, narrow link | Late answers about records. Heartbeats are on time | Everything |
//!
//! # Files
//!
//! | File | Holds |
//! |---|---|
//! | `context.rs` | All that a process can see and do. Start here |
//! | `queue.rs`, `timer_table.rs` | The clock, the events to come, and each process's timers |
//! | `network.rs`, `connection.rs` | Connections, and the packets on them |
//! | `transmission.rs`, `bandwidth.rs` | How long a packet takes to leave, on links that are shared |
//! | `retransmission.rs` | TCP's waits after a cut |
//! | `holds.rs`, `transit.rs` | Keeping one request back, and looking at those on their way |
//! | `timeouts.rs` | Request timeouts and idle connections |
//! | `muting.rs` | Connections that are muted for a quota, or whose sockets are full |
//! | `faults.rs` | Cut and slow links, and which action a note names as its cause |
//! | `logging.rs` | A process's own log, without its repeats |
//! | `meters.rs` | What a process counts for its metrics |
//! | `disk/` | What outlives a process |
//!
//! # In Kafka
//!
//! The client's end of a connection follows `NetworkClient`, which closes the whole connection when
//! one request times out. The server's end follows `SocketServer`, which mutes a connection while
//! it handles a request, so that responses keep the order of their requests.
//!
//! # Where it departs
//!
//! - Messages are typed values. There is no wire format, TLS or authentication.
//! - There is no limit of CPU. Only records take time on a link, and TCP's slow start and windows
//!   do not hold them back.
//! - An unflushed write reaches the disk exactly 30 s later. A power loss drops whole batches and
//!   corrupts nothing.

mod bandwidth;
mod connection;
mod context;
mod disk;
mod faults;
mod holds;
mod logging;
mod meters;
mod muting;
mod network;
mod queue;
mod retransmission;
mod timeouts;
mod timer_table;
mod transit;
mod transmission;

pub use bandwidth::LinkLoad;
pub use connection::Payload;
pub(crate) use context::{Context, Input, Kernel};
pub(crate) use disk::{Disk, METADATA_RECORD_SIZE};
pub use disk::{Drive, PartitionDirectory, RaftStorage};
pub(crate) use faults::Faults;
pub use faults::{LinkEffect, LinkFault};
pub use holds::Hold;
pub(crate) use logging::{Repeat, Repeats};
pub(crate) use meters::Meters;
pub use network::Network;
pub(crate) use queue::Event;
pub(crate) use timer_table::TimerTable;
pub use transit::Transit;
