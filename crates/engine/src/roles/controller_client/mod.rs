//! How a broker reaches the active controller.
//!
//! A broker cannot change the cluster's metadata. It asks the active controller, which may be
//! another node at any moment. The broker's own Raft client fetches the metadata log, so it knows
//! the quorum's leader, and that is where requests go.
//!
//! A broker keeps four channels, each with its own connection and queue, so that a slow admin
//! request never holds up a heartbeat.
//!
//! # Messages
//!
//! | Channel | Carries | A request is retried for |
//! |---|---|---|
//! | Heartbeat | BrokerRegistration, BrokerHeartbeat | `broker.heartbeat.interval.ms` (2 s) |
//! | AlterPartition | A leader's changes to its ISRs | As long as it takes |
//! | Forwarding | Admin requests, automatic topic creation, AllocateProducerIds | 60 s |
//! | DirectoryAssignment | AssignReplicasToDirs, after a wipe | 60 s, and then again |
//!
//! A channel sends one request at a time. If the answer is NOT_CONTROLLER, or the connection fails,
//! it forgets that controller, asks the Raft client again, and resends the request. So a request
//! can be carried out twice, when only its response was lost.
//!
//! `channel.rs` holds the queue that all four use, and `forwarding.rs` the third channel. The
//! other three belong to the `broker` module.
//!
//! # In Kafka
//!
//! A channel is a `NodeToControllerChannelManagerImpl` with its `NodeToControllerRequestThread`.
//! The forwarding channel serves `ForwardingManager` (KIP-590), `AutoTopicCreationManager` and
//! `RPCProducerIdManager` (KIP-730).
//!
//! # Where it departs
//!
//! - Kafka wraps a forwarded request in an Envelope, which names the client for authorization. Here
//!   the request is passed on as it is.
//! - A channel that knows no controller learns of one as soon as the Raft client does. Kafka's
//!   thread looks every 100 ms.

mod channel;
mod forwarding;

pub(crate) use channel::ControllerChannel;
pub(crate) use forwarding::Forwarding;
