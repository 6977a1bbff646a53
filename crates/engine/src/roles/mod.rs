//! What Kafka's processes do. A role handles one input at a time through its `Context`, and knows
//! of other nodes only what their messages tell it.
//!
//! Each module uses only those above it in this list, which is also a good order to read them in.
//!
//! | Module | Answers |
//! |---|---|
//! | [`raft`] | Who is the active controller, and which metadata is committed? |
//! | [`controller`] | Which brokers are alive, and who leads each partition? |
//! | [`controller_client`] | How does a broker reach the controller? |
//! | [`replica`] | When is a record replicated, and who is in the ISR? |
//! | [`coordinator`] | How does a coordinator keep its state in a partition? |
//! | [`assignors`] | Which member of a group gets which partitions? |
//! | [`share`] | Who holds each record of a share group? |
//! | [`group`] | Who is in a group, and how far has it read? |
//! | [`txn`] | How does a transaction get one outcome in all its partitions? |
//! | [`broker`] | How does a broker join the cluster, and serve writes and reads? |
//! | [`server`] | How do those make up one process? |
//! | [`client`] | What do producers, consumers and tools do when any of it fails? |

pub(crate) mod assignors;
pub(crate) mod broker;
pub(crate) mod client;
pub(crate) mod controller;
pub(crate) mod controller_client;
pub(crate) mod coordinator;
pub(crate) mod group;
pub(crate) mod raft;
pub(crate) mod replica;
pub(crate) mod server;
pub(crate) mod share;
pub(crate) mod txn;
