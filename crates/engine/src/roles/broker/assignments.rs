//! Tells the controller when replicas are in another directory than it believes, as after a wipe
//! (Kafka's `AssignmentsManager`).

use crate::channels::Lane;
use crate::collections::SortedSet;
use crate::ids::{NodeId, TopicPartition};
use crate::kernel::Context;
use crate::protocol::{AssignReplicasToDirsRequest, Request, Response};
use crate::roles::broker::KnownCluster;
use crate::roles::controller_client::ControllerChannel;
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

const RETRY_TIMEOUT_MS: Millis = 60_000;
/// The wait before a request, which doubles after each failure up to the second.
const BACKOFF_MS: (Millis, Millis) = (100, 10_000);

#[derive(Clone, Debug, Hash)]
pub(super) struct DirectoryAssignments {
    broker: NodeId,
    /// Each request's purpose is the partitions that it names.
    pub channel: ControllerChannel<Vec<TopicPartition>>,
    unsent: SortedSet<TopicPartition>,
    failures: u32,
}

impl DirectoryAssignments {
    pub(super) fn new(spec: &ServerSpec) -> Self {
        let channel = ControllerChannel::new(spec, Lane::DirectoryAssignment, RETRY_TIMEOUT_MS);
        Self { broker: spec.id, channel, unsent: SortedSet::new(), failures: 0 }
    }

    pub(super) fn add(&mut self, ctx: &mut Context, partitions: Vec<TopicPartition>) {
        if !partitions.is_empty() {
            partitions.into_iter().for_each(|partition| _ = self.unsent.insert(partition));
            // The rest of a broker's start-up takes about as long as the first wait, and varies. So
            // the request may come before or after the heartbeat that unfences the broker.
            let wait = match self.failures {
                0 => ctx.random.between(1, BACKOFF_MS.0),
                failures => ctx.random.backoff(BACKOFF_MS.0, BACKOFF_MS.1, failures),
            };
            ctx.wake_by(BrokerTimer::DirectoryAssignment, ctx.now() + wait);
        }
    }

    /// The broker epoch is the one in the metadata, which may be that of the previous process.
    pub(super) fn on_timer(&mut self, ctx: &mut Context, cluster: KnownCluster) {
        let (broker, partitions) = (self.broker, std::mem::take(&mut self.unsent).to_vec());
        let request = AssignReplicasToDirsRequest {
            broker,
            broker_epoch: cluster.image.brokers.get(&broker).map(|known| known.epoch),
            directory: ctx.disk.directory_id,
            partitions: partitions.clone(),
        };
        self.channel.enqueue(ctx, Request::AssignReplicasToDirs(Box::new(request)), partitions);
    }

    pub(super) fn send_due(&mut self, ctx: &mut Context, controller: Option<NodeId>) {
        if let Some(given_up) = self.channel.poll(ctx, controller) {
            self.retry(ctx, given_up);
        }
    }

    pub(super) fn on_response(&mut self, ctx: &mut Context, response: Response) {
        match (self.channel.on_response(ctx, &response), response) {
            (Some(partitions), Response::Error(_)) => self.retry(ctx, partitions),
            (Some(_), _) => self.failures = 0,
            (None, _) => {}
        }
    }

    fn retry(&mut self, ctx: &mut Context, partitions: Vec<TopicPartition>) {
        self.failures += 1;
        self.add(ctx, partitions);
    }
}
