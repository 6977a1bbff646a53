//! Questions about one host: its process, what the process believes, and what is on its disk.

use crate::actions::Action;
use crate::ids::{NodeId, TopicPartition, Uuid};
use crate::kernel::{Drive, PartitionDirectory, RaftStorage};
use crate::log::{Batch, Log};
use crate::metadata::MetadataImage;
use crate::notes::Exit;
use crate::roles::broker::Lifecycle;
use crate::roles::client::consumer::{ConsumerApplication, ConsumerState};
use crate::roles::client::outside::OutsideClient;
use crate::roles::client::producer::ProducerApplication;
use crate::roles::controller::Controller;
use crate::roles::raft::RaftClient;
use crate::roles::replica::{Partition, ReplicaManager};
use crate::roles::share::SharePartitionManager;
use crate::specs::{HostSpec, ServerSpec};
use crate::time::Countdown;
use crate::timers::Timer;
use crate::world::{Host, ProcessStatus, Program};

/// The process.
impl Host {
    pub fn server_spec(&self) -> Option<&ServerSpec> {
        match &self.spec {
            HostSpec::Server(spec) => Some(spec),
            _ => None,
        }
    }

    pub fn node_id(&self) -> Option<NodeId> {
        self.server_spec().map(|spec| spec.id)
    }

    pub fn is_down(&self) -> bool {
        matches!(self.status, ProcessStatus::Down(_))
    }

    /// Whether it has ended itself, because it could not write to its disk.
    pub fn has_halted(&self) -> bool {
        matches!(self.status, ProcessStatus::Down(Exit::LogDirFailed | Exit::MetadataLogFailed))
    }

    /// Whether a start is waiting for the process to finish stopping, with no stop behind it.
    pub fn will_restart(&self) -> bool {
        let last =
            self.after_exit.iter().rfind(|it| matches!(it, Action::Start(_) | Action::Stop(_)));
        matches!(last, Some(Action::Start(_)))
    }

    /// Whether a wipe is waiting for the process to finish stopping.
    pub fn will_be_wiped(&self) -> bool {
        self.after_exit.iter().any(|action| matches!(action, Action::Wipe(..)))
    }

    pub fn timer(&self, timer: impl Into<Timer>) -> Option<Countdown> {
        self.timers.get(timer.into())
    }

    /// Whether it has booted and not yet exited. A paused process counts.
    pub fn has_process(&self) -> bool {
        self.program.is_some()
    }
}

/// What the process has in memory. Each is none while it is down, and for a host in another role.
impl Host {
    /// The committed metadata that this node has applied, which may be stale.
    pub fn image(&self) -> Option<&MetadataImage> {
        Some(self.server()?.image())
    }

    /// What a node's process was started with. [`Host::server_spec`] is what its next start will
    /// run.
    pub fn running_server_spec(&self) -> Option<&ServerSpec> {
        Some(&self.server()?.spec)
    }

    pub fn raft(&self) -> Option<&RaftClient> {
        Some(&self.server()?.raft)
    }

    /// Present while this node believes that it is the active controller.
    pub fn controller(&self) -> Option<&Controller> {
        self.server()?.controller.as_ref()
    }

    /// How far a broker has come in starting or stopping.
    pub fn lifecycle(&self) -> Option<&Lifecycle> {
        Some(&self.broker()?.lifecycle)
    }

    /// How many requests a broker has read that wait for its slow disk, or for a thread.
    pub fn waiting_requests(&self) -> usize {
        self.broker().map_or(0, |broker| broker.waiting_requests().count())
    }

    pub fn replicas(&self) -> Option<&ReplicaManager> {
        Some(&self.broker()?.replicas)
    }

    pub fn replica(&self, partition: &TopicPartition) -> Option<&Partition> {
        self.replicas()?.partitions.get(partition)
    }

    pub fn share_partitions(&self) -> Option<&SharePartitionManager> {
        Some(&self.broker()?.shares)
    }

    pub fn consumer(&self) -> Option<&ConsumerApplication> {
        match &self.program {
            Some(Program::Consumer(consumer)) => Some(consumer),
            _ => None,
        }
    }

    /// What the simulation knows of a real application.
    pub fn outside(&self) -> Option<&OutsideClient> {
        match &self.program {
            Some(Program::Outside(client)) => Some(client),
            _ => None,
        }
    }

    /// A producer, or the one that a processor writes with.
    pub fn producer(&self) -> Option<&ProducerApplication> {
        match &self.program {
            Some(Program::Producer(producer)) => Some(producer),
            _ => self.consumer()?.output.as_deref(),
        }
    }

    /// What a client's process was started with. `spec` is what its next start will run.
    pub fn running_client_spec(&self) -> Option<HostSpec> {
        match self.program.as_ref()? {
            Program::Producer(producer) => Some(HostSpec::Producer(producer.spec.clone())),
            Program::Consumer(consumer) => Some(HostSpec::Consumer(consumer.spec.clone())),
            Program::Admin(_) | Program::Server(_) | Program::Outside(_) => None,
        }
    }

    /// The `KafkaConsumer` of a consuming application.
    pub fn kafka_consumer(&self) -> Option<&ConsumerState> {
        Some(&self.consumer()?.consumer.state)
    }
}

/// What is on the disk, whether the process runs or not.
impl Host {
    pub fn drive(&self) -> &Drive {
        &self.disk.drive
    }

    /// The bytes in use on a node's drive, the metadata log included.
    pub fn disk_used(&self) -> u64 {
        self.disk.used()
    }

    pub fn directory_id(&self) -> Uuid {
        self.disk.directory_id
    }

    /// The node's quorum epoch, vote and metadata log.
    pub fn raft_storage(&self) -> &RaftStorage {
        &self.disk.raft
    }

    pub fn directory(&self, partition: &TopicPartition) -> Option<&PartitionDirectory> {
        self.disk.partitions.get(partition)
    }

    pub fn log(&self, partition: &TopicPartition) -> Option<&Log<Batch>> {
        Some(&self.directory(partition)?.log)
    }

    pub fn log_count(&self) -> usize {
        self.disk.partitions.len()
    }

    /// How many records its application has made, over all its restarts.
    pub fn records_made(&self) -> u32 {
        self.disk.records_made
    }
}
