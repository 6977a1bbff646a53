//! A broker. It learns what it leads from the metadata log, and in no other way.

mod controller_channel;
mod describing;
mod fetch_sessions;
mod fetcher;
mod forwarding;
mod isr_changes;
mod leader;
mod lifecycle;
mod log_manager;
mod notes;
mod partition;
mod produce;
mod producer_snapshots;
mod producer_state;
mod quota;
mod replica_selector;
mod replicas;
mod share_state;
mod transactions;

use std::rc::Rc;

pub use leader::{FollowerProgress, Leadership};
pub use lifecycle::{BrokerState, Lifecycle};
pub use log_manager::LogTask;
pub use notes::BrokerNote;
pub use partition::Partition;
pub use producer_snapshots::ProducerSnapshots;
pub use quota::ThrottledSide;
pub use replica_selector::RACK_AWARE_SELECTOR;
pub use replicas::Replicas;

use self::fetch_sessions::FetchSessions;
use self::fetcher::ReplicaFetchers;
pub(crate) use self::forwarding::Forwarding;
use self::isr_changes::IsrChanges;
use self::produce::DelayedProduces;
use self::transactions::TransactionTraffic;
use crate::collections::SortedSet;
use crate::config::{Configs, LogManagerSettings, ThrottleSettings};
use crate::group::GroupCoordinator;
use crate::metadata::MetadataImage;
use crate::protocol::{ErrorCode, Request, Response};
use crate::server::ServerSpec;
use crate::share::{ShareCoordinator, ShareSessions};
use crate::sim::{Channel, ConnectionId, Context, Input, Lane, Listener, ReplyTo, Timer};
use crate::txn::TransactionCoordinator;
use crate::types::{NodeId, Text, TopicPartition};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BrokerTimer {
    /// `broker.heartbeat.interval.ms`
    Heartbeat,
    /// `initial.broker.registration.timeout.ms`
    Registration,
    ControlledShutdown,
    /// A request to the controller on this lane can be retried, or has waited too long.
    ControllerChannel(Lane),
    /// Half of `replica.lag.time.max.ms`.
    IsrShrink,
    HighWatermarkCheckpoint,
    Log(LogTask),
    /// A backoff in fetching from this leader has ended.
    ReplicaFetcher(NodeId),
    ParkedFetch(ConnectionId),
    DelayedProduce,
    /// A coordinator's earliest session, rebalance or write timeout.
    Coordinator,
    /// The earliest record lock or parked share fetch.
    Share,
    /// A call to a share coordinator can be retried.
    Persister,
    /// A transaction's earliest timeout or retry.
    Transactions,
}

impl From<BrokerTimer> for Timer {
    fn from(timer: BrokerTimer) -> Self {
        Self::Broker(timer)
    }
}

/// The cluster as this node knows it, which may be out of date.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub image: &'a MetadataImage,
    pub controller: Option<NodeId>,
}

/// Which partitions newly applied metadata may have changed.
#[derive(Clone, Debug, Default)]
pub struct MetadataDelta {
    pub everything: bool,
    pub partitions: SortedSet<TopicPartition>,
    /// A new topic may already have taken the name.
    pub deleted_topics: Vec<Text>,
}

#[derive(Clone, Debug)]
pub struct Broker {
    spec: Rc<ServerSpec>,
    pub lifecycle: Lifecycle,
    pub replicas: Replicas,
    pub groups: GroupCoordinator,
    pub shares: ShareSessions,
    pub transactions: TransactionCoordinator,
    txn_traffic: TransactionTraffic,
    share_coordinator: ShareCoordinator,
    fetchers: ReplicaFetchers,
    fetch_sessions: FetchSessions,
    delayed_produces: DelayedProduces,
    isr_changes: IsrChanges,
    forwarding: Forwarding,
    log_settings: LogManagerSettings,
}

impl Broker {
    pub fn start(spec: Rc<ServerSpec>, ctx: &mut Context) -> Self {
        ctx.set_timer(BrokerTimer::IsrShrink, spec.settings.replica_lag_time_max / 2);
        ctx.set_timer(
            BrokerTimer::HighWatermarkCheckpoint,
            spec.settings.high_watermark_checkpoint_interval,
        );
        let log_settings = LogManagerSettings::read(&spec.configs);
        LogTask::schedule_all(ctx, &log_settings);
        let groups = GroupCoordinator::new(spec.clone());
        Self {
            lifecycle: Lifecycle::start(spec.clone(), ctx),
            replicas: Replicas::new(spec.clone()),
            shares: ShareSessions::new(spec.clone(), groups.settings.share_max_sessions),
            transactions: TransactionCoordinator::new(spec.clone(), ctx.now()),
            txn_traffic: TransactionTraffic::new(spec.settings.request_timeout),
            share_coordinator: ShareCoordinator::new(groups.settings.share_write_timeout),
            groups,
            fetchers: ReplicaFetchers::new(spec.clone()),
            fetch_sessions: FetchSessions::new(&spec),
            delayed_produces: DelayedProduces::default(),
            isr_changes: IsrChanges::new(&spec),
            forwarding: Forwarding::new(&spec),
            log_settings,
            spec,
        }
    }

    pub fn has_shut_down(&self) -> bool {
        self.lifecycle.state == BrokerState::ShuttingDown
    }

    pub fn handle(&mut self, ctx: &mut Context, cluster: Cluster, input: Input) {
        match input {
            Input::Request(from, request) => self.on_request(ctx, cluster, from, request),
            Input::Response(channel, response) => self.on_response(ctx, cluster, channel, response),
            Input::Connected(Channel { node, lane: Lane::ReplicaFetcher }) => {
                self.fetchers.wake(node)
            }
            Input::Disconnected { channel: Channel { node, lane }, .. } => match lane {
                Lane::Heartbeat => self.lifecycle.channel.on_disconnected(ctx, node),
                Lane::AlterPartition => self.isr_changes.channel.on_disconnected(ctx, node),
                Lane::Forwarding => self.forwarding.channel.on_disconnected(ctx, node),
                Lane::ShareState => self.shares.persister.on_response(ctx, node, None),
                Lane::AddPartitions => self.txn_traffic.additions.on_response(ctx, node, None),
                Lane::TxnMarkers => self.txn_traffic.markers.on_response(ctx, node, None),
                _ => self.fetchers.on_disconnected(ctx, node),
            },
            Input::ClientGone(connection) => {
                self.fetch_sessions.close(connection);
                self.shares.release(ctx, cluster.image, &self.replicas, Some(connection));
            }
            Input::Timer(Timer::Broker(timer)) => self.on_timer(ctx, cluster, timer),
            Input::Stop => self.lifecycle.begin_shutdown(ctx),
            Input::Connected(_) | Input::Timer(_) | Input::Command(_) => {}
        }
    }

    fn on_request(&mut self, ctx: &mut Context, cluster: Cluster, from: ReplyTo, request: Request) {
        let response = match request {
            Request::Produce(produce) if produce.bytes() > self.spec.settings.request_max_bytes => {
                return self.refuse_oversized(ctx, from, &produce);
            }
            Request::Produce(_) | Request::Group(_) => {
                return self.on_write(ctx, cluster.image, from, request);
            }
            Request::Fetch(request) => {
                return self.fetch_sessions.on_fetch(
                    ctx,
                    cluster.image,
                    &mut self.replicas,
                    from,
                    request,
                );
            }
            Request::Admin(request) => return self.forwarding.forward(ctx, from, request),
            Request::Metadata(request) => self.describe_topics(ctx, cluster.image, request),
            Request::DescribeConfigs(resource) => self.describe_configs(cluster.image, &resource),
            Request::DescribeFeatures => describing::features(ctx, cluster.image),
            Request::InitProducerId => {
                self.forwarding.next_producer_id(ctx, self.spec.id, self.lifecycle.epoch)
            }
            Request::ListOffsets(queries) => {
                self.replicas.list_offsets(ctx, cluster.image, queries)
            }
            Request::OffsetForLeaderEpoch(queries) => {
                self.replicas.ends_of_epochs(ctx, cluster.image, queries)
            }
            Request::FindCoordinator { topic, key } => {
                self.find_coordinator(ctx, cluster.image, topic, &key)
            }
            Request::Txn(requests) => {
                return self.on_txn_requests(ctx, cluster.image, from, requests);
            }
            Request::ListTransactions => Response::Transactions(self.transactions.list(None)),
            Request::DescribeTransactions(id) => self.transactions.describe(cluster.image, &id),
            Request::DescribeProducers(name) => self.describe_producers(cluster.image, &name),
            Request::ShareFetch(request) => {
                return self.shares.on_request(ctx, cluster.image, &self.replicas, from, *request);
            }
            Request::ShareState(request) => {
                let (coordinator, replicas) = (&mut self.share_coordinator, &mut self.replicas);
                return coordinator.on_request(ctx, cluster.image, replicas, from, request);
            }
            Request::ListGroups => self.groups.list_groups(),
            _ => ErrorCode::InvalidRequest.into(),
        };
        ctx.respond(from, response);
    }

    fn on_response(
        &mut self,
        ctx: &mut Context,
        cluster: Cluster,
        channel: Channel,
        response: Response,
    ) {
        match channel.lane {
            Lane::Heartbeat => self.lifecycle.on_response(ctx, response),
            Lane::AlterPartition => {
                self.isr_changes.on_response(ctx, cluster.image, &mut self.replicas, response)
            }
            Lane::Forwarding => self.forwarding.on_response(ctx, response),
            Lane::AddPartitions => {
                self.txn_traffic.additions.on_response(ctx, channel.node, Some(response))
            }
            Lane::TxnMarkers => {
                self.txn_traffic.markers.on_response(ctx, channel.node, Some(response))
            }
            Lane::ShareState => {
                self.shares.persister.on_response(ctx, channel.node, Some(response))
            }
            _ => self.fetchers.on_response(ctx, &mut self.replicas, channel.node, response),
        }
    }

    fn on_timer(&mut self, ctx: &mut Context, cluster: Cluster, timer: BrokerTimer) {
        let settings = &self.spec.settings;
        match timer {
            BrokerTimer::Heartbeat
            | BrokerTimer::Registration
            | BrokerTimer::ControlledShutdown => {
                self.lifecycle.on_timer(ctx, cluster.image, timer);
            }
            BrokerTimer::ControllerChannel(_) | BrokerTimer::Persister => {}
            BrokerTimer::Share => self.shares.release(ctx, cluster.image, &self.replicas, None),
            BrokerTimer::IsrShrink => {
                ctx.set_timer(timer, settings.replica_lag_time_max / 2);
                self.replicas.drop_lagging_followers(ctx);
            }
            BrokerTimer::HighWatermarkCheckpoint => {
                ctx.set_timer(timer, settings.high_watermark_checkpoint_interval);
                self.replicas.checkpoint_high_watermarks(ctx);
            }
            BrokerTimer::Log(task) => self.tend_logs(ctx, cluster.image, task),
            BrokerTimer::ReplicaFetcher(leader) => self.fetchers.wake(leader),
            BrokerTimer::ParkedFetch(connection) => {
                self.fetch_sessions.on_timeout(ctx, cluster.image, &self.replicas, connection)
            }
            // Until it registers, what the metadata says that it leads is its previous process's.
            BrokerTimer::Coordinator if self.lifecycle.epoch.is_none() => {
                ctx.set_timer(timer, settings.heartbeat_interval)
            }
            BrokerTimer::Coordinator => {
                self.share_coordinator.settle(ctx, &self.replicas);
                self.groups.on_timer(ctx, cluster.image, &mut self.replicas)
            }
            BrokerTimer::Transactions => {
                let (coordinator, around) = &mut self.coordinator(cluster.image);
                coordinator.on_timer(ctx, around)
            }
            BrokerTimer::DelayedProduce => {
                self.delayed_produces.complete(ctx, cluster.image, &self.replicas)
            }
        }
    }

    /// Runs after every input to the server: applies new metadata, and sends whatever is now due.
    pub fn on_quorum_progress(
        &mut self,
        ctx: &mut Context,
        cluster: Cluster,
        delta: Option<MetadataDelta>,
    ) {
        if let Some(delta) = delta {
            // From here on a crash leaves the logs in doubt.
            ctx.disk.clean_shutdown_epoch = None;
            let (may_touch_groups, deleted) = (delta.everything, delta.deleted_topics.clone());
            let is_leaving = self.lifecycle.state == BrokerState::PendingControlledShutdown;
            for partition in self.replicas.apply_metadata(ctx, cluster.image, delta) {
                self.fetchers.follow(ctx, &self.replicas, partition, is_leaving);
            }
            if may_touch_groups {
                self.reconfigure_logs(ctx, cluster.image);
                self.reconfigure_quotas(cluster.image);
                self.shares.on_configs_changed(cluster.image);
                self.groups.on_metadata(ctx, cluster.image, &mut self.replicas, &deleted);
            }
        }
        self.wake_waiting_requests(ctx, cluster.image);
        self.persist_share_state(ctx, cluster.image);
        self.wake_waiting_requests(ctx, cluster.image);
        while self.carry_transactions(ctx, cluster.image) {
            self.wake_waiting_requests(ctx, cluster.image);
        }
        self.fetchers.send_due_fetches(ctx, &self.replicas, self.lifecycle.epoch);
        self.isr_changes.send_due(
            ctx,
            cluster.controller,
            &mut self.replicas,
            self.lifecycle.epoch,
        );
        self.forwarding.send_due(ctx, cluster.controller);
        self.lifecycle.send_due(ctx, cluster.controller);
        if self.has_shut_down() {
            self.close_logs(ctx);
        }
    }

    fn reconfigure_quotas(&mut self, image: &MetadataImage) {
        let dynamic = image.server_configs(&Configs::new(), Some(self.spec.id));
        let settings = ThrottleSettings::read(&dynamic);
        self.fetch_sessions.quota.reconfigure(&settings);
        self.fetchers.quota.reconfigure(&settings);
    }

    fn wake_waiting_requests(&mut self, ctx: &mut Context, image: &MetadataImage) {
        // A coordinator that is woken may write in its turn.
        while !self.replicas.changed.is_empty() {
            let changed = std::mem::take(&mut self.replicas.changed);
            self.groups.on_partitions_changed(ctx, image, &mut self.replicas, &changed);
            let (coordinator, around) = &mut self.coordinator(image);
            coordinator.on_partitions_changed(ctx, around, &changed);
            self.share_coordinator.on_partitions_changed(ctx, image, &self.replicas, &changed);
            self.shares.on_partitions_changed(ctx, image, &self.replicas);
            self.delayed_produces.complete(ctx, image, &self.replicas);
            self.fetch_sessions.on_partitions_changed(ctx, image, &self.replicas, &changed);
        }
    }

    fn close_logs(&mut self, ctx: &mut Context) {
        ctx.stop_listening(Listener::Broker);
        self.replicas.checkpoint_high_watermarks(ctx);
        ctx.disk.partitions.values_mut().for_each(|directory| directory.log.flush());
        for partition in self.replicas.partitions.values() {
            let directory = partition.directory_mut(ctx);
            directory.producer_snapshots.take(directory.log.end_offset(), partition);
        }
        ctx.disk.clean_shutdown_epoch = self.lifecycle.epoch;
    }
}
