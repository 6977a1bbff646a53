//! What each host is set up to run: the cluster, its servers, and the applications.

mod cluster;
mod consumer;
mod producer;

use std::rc::Rc;

pub use cluster::{ClusterSpec, Hardware, NodeSpec, ServerSpec};
pub use consumer::{
    CommitStyle, ConsumerSpec, OnUnreadable, OutputSpec, Printing, RecordSource, Sink,
};
pub use producer::{ProducerSpec, Rate};

use crate::config::Library;

/// What a host runs each time it starts.
#[derive(Clone, Debug, Hash)]
pub enum HostSpec {
    Admin,
    Server(Rc<ServerSpec>),
    Producer(Rc<ProducerSpec>),
    Consumer(Rc<ConsumerSpec>),
    /// A real application, which runs outside the simulation.
    Outside,
}

impl HostSpec {
    /// Only a simulated client can have another than Java.
    pub fn library(&self) -> Library {
        match self {
            Self::Producer(spec) => spec.library,
            Self::Consumer(spec) => spec.library,
            Self::Admin | Self::Server(_) | Self::Outside => Library::Java,
        }
    }
}
