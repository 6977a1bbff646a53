//! Puts the simulated cluster behind sockets, so that an unchanged Kafka client can run against it.
//!
//! There is no second broker here. Each request is translated into the engine's own, and sent over
//! the simulated network from a host that stands for the client. The answer is translated back.
//!
//! ```text
//! client --TCP--> connection --frame--> conversation --> apis --Call--> cluster --> engine
//!                                          standard input --> console -----^  |
//!                                                    page <--> site <---------+
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `cluster` | The run, and who waits for which of its responses. Start here |
//! | `conversation`, `call` | One connection's frames, and how a handler asks its broker |
//! | `apis` | A function for each of Kafka's requests |
//! | `records` | Record batches, between the wire and the model |
//! | `server`, `ports`, `connection` | The wall clock, the listeners and the sockets |
//! | `console`, `printer`, `report` | Typed lines, what the run prints, and the auditor's verdict |
//! | `stdin`, `stdout` | The standard streams, on threads of their own |
//! | `site` | The playground, attached to the run |
//! | [`Sandbox`] | The same cluster in simulated time and without sockets, for tests |
//!
//! A world cannot leave its thread, so everything runs on one.

#![warn(unreachable_pub)]

mod apis;
mod call;
mod clock;
mod cluster;
mod connection;
mod console;
mod conversation;
pub mod limits;
mod ports;
mod printer;
mod records;
mod report;
mod sandbox;
mod server;
mod site;
mod stdin;
mod stdout;

pub use call::Hangup;
pub use report::Finding;
pub use sandbox::{Client, Sandbox};
pub use server::{Options, serve};
