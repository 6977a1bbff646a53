//! A broker: the server that producers, consumers and other brokers talk to.
//!
//! A broker holds replicas and hosts the coordinators, but does not decide what it leads. It learns
//! that from the metadata log, and in no other way. Its copy of that log may be behind, so for a
//! while two brokers can each believe that they lead a partition.
//!
//! [`Broker::handle`] takes one request, response or timer to the part that it is for. Then
//! [`Broker::after_input`] applies any new metadata, looks again at the requests that wait
//! on a partition that has changed, and sends whatever is due.
//!
//! # States
//!
//! ```text
//! Starting --> Recovery --> Running --> PendingControlledShutdown --> ShuttingDown
//! ```
//!
//! A new process registers with the controller, which gives it a broker epoch. It then heartbeats,
//! every 2 s by default, with its position in the metadata log. Once it has caught up it asks to be
//! unfenced, and only then opens its port. To stop, it asks the controller to move its leaderships
//! away, waits for permission, flushes its logs, and records that the shutdown was clean.
//!
//! A broker here has one log directory. When a write to that fails, Kafka has nowhere left to serve
//! from and halts at once, so to the rest of the cluster a full disk looks like a kill.
//!
//! # Messages
//!
//! An `acks=all` write needs two fetches from each follower in the ISR:
//!
//! ```text
//! producer            leader                    follower
//!    |                  |<-- Fetch from 7 ---------|   waits, as there is nothing new
//!    |-- Produce ------>|                          |   the leader appends offset 7
//!    |                  |--- record 7 ------------>|
//!    |                  |<-- Fetch from 8 ---------|   the high watermark moves to 8
//!    |<-- offset 7 -----|                          |
//! ```
//!
//! # In Kafka
//!
//! | File | Holds | Kafka's class |
//! |---|---|---|
//! | `mod.rs` | The parts, and dispatch | `BrokerServer`, `KafkaApis` |
//! | `lifecycle.rs` | Registration, heartbeats (KIP-631) | `BrokerLifecycleManager` |
//! | `produce.rs` | Produce | `DelayedProduce` |
//! | `fetch_sessions.rs` | Serving Fetch (KIP-227) | `FetchSession`, `DelayedFetch` |
//! | `fetcher.rs` | Fetching as a follower | `ReplicaFetcherThread` |
//! | `alter_partition.rs` | AlterPartition (KIP-497) | `AlterPartitionManager` |
//! | `quota.rs` | Replication throttles (KIP-73) | `ReplicationQuotaManager` |
//! | `request_handlers.rs` | Requests that wait for a slow disk | `KafkaRequestHandlerPool` |
//! | `recovery.rs` | Checking logs after an unclean stop | `LogManager`, `LogLoader` |
//! | `assignments.rs` | Where replicas are (KIP-858) | `AssignmentsManager` |
//! | `delete_records.rs` | DeleteRecords (KIP-107) | `DelayedDeleteRecords` |
//! | `client_quota.rs` | Client quotas (KIP-13, KIP-219) | `ClientQuotaManager` |
//! | `meter.rs` | The rate that both of those measure | `SampledStat` |
//! | `log_manager.rs` | Periodic work on logs | `LogManager` |
//! | `metadata_requests.rs` | Metadata, FindCoordinator, configs | `KafkaApis` |
//! | `transactions.rs` | Transactional writes, markers | `AddPartitionsToTxnManager` |
//! | `share_state.rs` | Calls to share coordinators | `DefaultStatePersister` |
//!
//! # Where it departs
//!
//! - Work takes no time, unless the disk is slow. So there are no request quotas.
//! - A fetch session belongs to its connection and is never evicted. Kafka's have ids, and share a
//!   cache of limited size.
//! - A follower has one fetcher for each leader, as with the default `num.replica.fetchers`.
//! - A new cluster's brokers start at random points of their heartbeat cycle.

mod alter_partition;
mod assignments;
mod client_quota;
mod delete_records;
mod fetch_sessions;
mod fetcher;
mod lifecycle;
mod log_manager;
mod metadata_requests;
mod meter;
mod produce;
mod quota;
mod recovery;
mod request_handlers;
mod share_state;
mod transactions;

use std::rc::Rc;

pub use lifecycle::{BrokerState, Lifecycle};

use self::alter_partition::IsrChanges;
use self::assignments::DirectoryAssignments;
use self::delete_records::DelayedDelete;
use self::fetch_sessions::FetchSessions;
use self::fetcher::ReplicaFetchers;
use self::metadata_requests::{describe_cluster, describe_features, list_config_resources};
use self::produce::DelayedProduces;
use self::recovery::LogRecovery;
use self::request_handlers::RequestHandlers;
use self::transactions::TransactionTraffic;
use crate::channels::{Channel, Lane, Listener, ReplyTo};
use crate::config::{Configs, LogManagerSettings, ThrottleSettings};
use crate::errors::ErrorCode;
use crate::ids::{NodeId, Offset, TopicPartition};
use crate::kernel::{Context, Input};
use crate::metadata::{MetadataDelta, MetadataImage};
use crate::notes::{DiskWrite, LifecycleLine};
use crate::protocol::{Request, Response};
use crate::roles::controller_client::Forwarding;
use crate::roles::group::GroupCoordinator;
use crate::roles::replica::ReplicaManager;
use crate::roles::share::{ShareCoordinator, SharePartitionManager};
use crate::roles::txn::TransactionCoordinator;
use crate::specs::ServerSpec;
use crate::timers::{BrokerTimer, LogTask, Timer};

/// The cluster as this node knows it, which may be out of date.
#[derive(Clone, Copy)]
pub(crate) struct KnownCluster<'a> {
    pub image: &'a MetadataImage,
    pub controller: Option<NodeId>,
}

/// Everything that a broker holds in memory, and loses when its process ends.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Broker {
    spec: Rc<ServerSpec>,
    pub lifecycle: Lifecycle,
    pub replicas: ReplicaManager,
    pub groups: GroupCoordinator,
    pub shares: SharePartitionManager,
    pub transactions: TransactionCoordinator,
    txn_traffic: TransactionTraffic,
    share_coordinator: ShareCoordinator,
    fetchers: ReplicaFetchers,
    fetch_sessions: FetchSessions,
    delayed_produces: DelayedProduces,
    delayed_deletes: Vec<DelayedDelete>,
    handlers: RequestHandlers,
    assignments: DirectoryAssignments,
    isr_changes: IsrChanges,
    forwarding: Forwarding,
    log_settings: LogManagerSettings,
}

impl Broker {
    pub(crate) fn start(spec: Rc<ServerSpec>, ctx: &mut Context) -> Self {
        ctx.set_timer(BrokerTimer::IsrShrink, spec.settings.replica_lag_time_max / 2);
        ctx.set_timer(
            BrokerTimer::HighWatermarkCheckpoint,
            spec.settings.high_watermark_checkpoint_interval,
        );
        let groups = GroupCoordinator::new(spec.clone());
        Self {
            lifecycle: Lifecycle::start(spec.clone(), ctx),
            replicas: ReplicaManager::new(spec.clone()),
            shares: SharePartitionManager::new(spec.clone(), groups.settings.share_max_sessions),
            transactions: TransactionCoordinator::new(spec.clone(), ctx.now()),
            txn_traffic: TransactionTraffic::new(spec.settings.request_timeout),
            share_coordinator: ShareCoordinator::new(groups.settings.share_write_timeout),
            groups,
            fetchers: ReplicaFetchers::new(spec.clone()),
            fetch_sessions: FetchSessions::new(&spec),
            delayed_produces: DelayedProduces::new(&spec),
            delayed_deletes: Vec::new(),
            handlers: RequestHandlers::default(),
            assignments: DirectoryAssignments::new(&spec),
            isr_changes: IsrChanges::new(&spec),
            forwarding: Forwarding::new(&spec),
            log_settings: LogManagerSettings::read(&spec.configs),
            spec,
        }
    }

    pub(crate) fn has_shut_down(&self) -> bool {
        self.lifecycle.state == BrokerState::ShuttingDown
    }

    /// The replication throttle on what it sends of a partition that it leads, or fetches of one
    /// that it follows.
    pub(crate) fn throttle_on(&self, name: &TopicPartition) -> Option<u64> {
        let partition = self.replicas.partitions.get(name)?;
        match partition.leadership {
            Some(_) => self.fetch_sessions.quota.rate_for(partition),
            None => self.fetchers.quota.rate_for(partition),
        }
    }

    /// How far its fetchers were behind their leaders' high watermarks, at their latest answers.
    pub(crate) fn max_lag(&self) -> Offset {
        self.fetchers.max_lag()
    }

    /// The requests that wait for a slow disk, or for a thread.
    pub(crate) fn waiting_requests(&self) -> impl Iterator<Item = &Request> {
        self.handlers.requests()
    }

    pub(crate) fn handle(&mut self, ctx: &mut Context, cluster: KnownCluster, input: Input) {
        match input {
            Input::Request(from, request) => {
                self.handlers.add(from, request);
                self.run_handlers(ctx, cluster);
            }
            Input::Response(channel, response) => self.on_response(ctx, cluster, channel, response),
            Input::Connected(Channel { node, lane: Lane::ReplicaFetcher }) => {
                self.fetchers.wake(node)
            }
            Input::Disconnected { channel: Channel { node, lane }, .. } => match lane {
                Lane::Heartbeat => self.lifecycle.channel.on_disconnected(ctx, node),
                Lane::AlterPartition => self.isr_changes.channel.on_disconnected(ctx, node),
                Lane::DirectoryAssignment => self.assignments.channel.on_disconnected(ctx, node),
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
            Input::Preload(name, entries) => {
                self.replicas.preload(ctx, &name, &entries);
                self.fetchers.on_log_moved(&name);
            }
            Input::Stop => self.lifecycle.begin_shutdown(ctx),
            Input::Connected(_) | Input::Timer(_) | Input::Command(_) => {}
        }
    }

    fn run_handlers(&mut self, ctx: &mut Context, cluster: KnownCluster) {
        while let Some((from, request)) =
            self.handlers.next_ready(ctx, self.spec.settings.io_threads)
        {
            self.on_request(ctx, cluster, ReplyTo { handled_at: ctx.now(), ..from }, request);
        }
    }

    fn on_request(
        &mut self,
        ctx: &mut Context,
        cluster: KnownCluster,
        from: ReplyTo,
        request: Request,
    ) {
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
            Request::DescribeCluster => describe_cluster(cluster.image),
            Request::ListConfigResources => list_config_resources(cluster.image),
            Request::DescribeConfigs(resource) => self.describe_configs(cluster.image, &resource),
            Request::DescribeClientQuotas => {
                Response::DescribeClientQuotas(cluster.image.client_quotas.clone())
            }
            Request::DescribeFeatures => describe_features(ctx, cluster.image),
            Request::InitProducerId => {
                self.forwarding.next_producer_id(ctx, self.spec.id, self.lifecycle.epoch)
            }
            Request::ListOffsets(queries) => {
                self.replicas.list_offsets(ctx, cluster.image, queries)
            }
            Request::OffsetForLeaderEpoch(queries) => {
                self.replicas.ends_of_epochs(ctx, cluster.image, queries)
            }
            Request::DeleteRecords { partition, offset } => {
                return self.on_delete_records(ctx, cluster.image, from, partition, offset);
            }
            Request::DescribeLogDirs => {
                let logs = ctx.disk.partitions.iter();
                Response::DescribeLogDirs(
                    logs.map(|(name, it)| (name.clone(), it.segments.bytes())).collect(),
                )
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
            Request::ShareFetch(mut request) => {
                let quota = &self.fetch_sessions.client_quota;
                let most = quota.max_fetch_bytes(cluster.image, &request.client_id);
                (request.min_bytes, request.max_bytes) =
                    (request.min_bytes.min(most), request.max_bytes.min(most));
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
        cluster: KnownCluster,
        channel: Channel,
        response: Response,
    ) {
        match channel.lane {
            Lane::Heartbeat => self.lifecycle.on_response(ctx, response),
            Lane::AlterPartition => {
                self.isr_changes.on_response(ctx, cluster.image, &mut self.replicas, response)
            }
            Lane::DirectoryAssignment => self.assignments.on_response(ctx, response),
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

    fn on_timer(&mut self, ctx: &mut Context, cluster: KnownCluster, timer: BrokerTimer) {
        let settings = &self.spec.settings;
        match timer {
            BrokerTimer::Heartbeat
            | BrokerTimer::Registration
            | BrokerTimer::ControlledShutdown => {
                self.lifecycle.on_timer(ctx, cluster.image, timer);
            }
            BrokerTimer::ControllerChannel(_)
            | BrokerTimer::Persister
            | BrokerTimer::LogRecovery
            | BrokerTimer::DelayedDelete => {}
            BrokerTimer::RequestWrite => self.run_handlers(ctx, cluster),
            BrokerTimer::FollowerWrite(leader) => {
                self.fetchers.on_written(ctx, &mut self.replicas, leader)
            }
            BrokerTimer::DirectoryAssignment => self.assignments.on_timer(ctx, cluster),
            BrokerTimer::Share => self.shares.release(ctx, cluster.image, &self.replicas, None),
            BrokerTimer::IsrShrink => {
                ctx.set_timer(timer, settings.replica_lag_time_max / 2);
                self.replicas.drop_lagging_followers(ctx);
            }
            BrokerTimer::HighWatermarkCheckpoint => {
                ctx.set_timer(timer, settings.high_watermark_checkpoint_interval);
                self.replicas.checkpoint_high_watermarks(ctx);
            }
            BrokerTimer::Log(task) => self.run_log_task(ctx, cluster.image, task),
            BrokerTimer::ReplicaFetcher(leader) => self.fetchers.wake(leader),
            BrokerTimer::ParkedFetch(connection) => {
                self.fetch_sessions.on_timeout(ctx, cluster.image, &self.replicas, connection)
            }
            // Until this process has registered, any leadership in the metadata belongs to the
            // broker's previous process, so the coordinators must not write.
            BrokerTimer::Coordinator if self.lifecycle.epoch.is_none() => {
                ctx.set_timer(timer, settings.heartbeat_interval)
            }
            BrokerTimer::Coordinator => {
                self.share_coordinator.settle(ctx, &self.replicas);
                self.groups.on_timer(ctx, cluster.image, &mut self.replicas)
            }
            BrokerTimer::Transactions => {
                let (coordinator, parts) = &mut self.coordinator(cluster.image);
                coordinator.on_timer(ctx, parts)
            }
            BrokerTimer::DelayedProduce => {
                self.delayed_produces.complete(ctx, cluster.image, &self.replicas)
            }
        }
    }

    /// Runs after every input to the server: applies new metadata, and sends whatever is now due.
    pub(crate) fn after_input(
        &mut self,
        ctx: &mut Context,
        cluster: KnownCluster,
        delta: Option<MetadataDelta>,
    ) {
        let had_logs = self.lifecycle.recovery == LogRecovery::Done;
        if let Some(delta) = self.lifecycle.recovery.filter(ctx, delta) {
            if !had_logs {
                LogTask::schedule_all(ctx, &self.log_settings);
            }
            let (may_touch_groups, deleted) = (delta.everything, delta.deleted_topics.clone());
            let is_leaving = self.lifecycle.state == BrokerState::PendingControlledShutdown;
            for partition in self.replicas.apply_metadata(ctx, cluster.image, delta) {
                self.fetchers.follow(ctx, &self.replicas, partition, is_leaving);
            }
            self.assignments.add(ctx, std::mem::take(&mut self.replicas.misplaced));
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
        while self.drive_transactions(ctx, cluster.image) {
            self.wake_waiting_requests(ctx, cluster.image);
        }
        self.complete_deletes(ctx, cluster.image);
        self.answer_share_fetches(ctx, cluster.image);
        self.fetchers.send_due_fetches(ctx, &self.replicas, self.lifecycle.epoch);
        self.isr_changes.send_due(
            ctx,
            cluster.controller,
            &mut self.replicas,
            self.lifecycle.epoch,
        );
        self.forwarding.send_due(ctx, cluster.controller);
        self.assignments.send_due(ctx, cluster.controller);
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

    /// Lets everything that waits on a changed partition check it again.
    fn wake_waiting_requests(&mut self, ctx: &mut Context, image: &MetadataImage) {
        // A coordinator that is woken may append, which changes a partition again.
        while !self.replicas.changed.is_empty() {
            let changed = std::mem::take(&mut self.replicas.changed);
            self.groups.on_partitions_changed(ctx, image, &mut self.replicas, &changed);
            let (coordinator, parts) = &mut self.coordinator(image);
            coordinator.on_partitions_changed(ctx, parts, &changed);
            self.share_coordinator.on_partitions_changed(ctx, image, &self.replicas, &changed);
            self.shares.on_partitions_changed(ctx, image, &self.replicas);
            self.delayed_produces.complete(ctx, image, &self.replicas);
            self.fetch_sessions.on_partitions_changed(ctx, image, &self.replicas, &changed);
        }
    }

    /// Flushes everything, and leaves the mark of a clean shutdown for the next process to find.
    fn close_logs(&mut self, ctx: &mut Context) {
        ctx.stop_listening(Listener::Broker);
        if !self.lifecycle.has_started || !ctx.reserve_disk(1, || DiskWrite::HighWatermarks) {
            return;
        }
        ctx.disk.are_logs_open = false;
        self.replicas.checkpoint_high_watermarks(ctx);
        ctx.disk.partitions.values_mut().for_each(|directory| directory.log.flush());
        for partition in self.replicas.partitions.values() {
            let directory = partition.directory_mut(ctx);
            directory.producer_snapshots.take(
                directory.log.end_offset(),
                &partition.producers,
                &partition.transactions,
            );
        }
        ctx.disk.clean_shutdown_epoch = self.lifecycle.epoch;
        Lifecycle::log_step(ctx, LifecycleLine::ShutDown);
    }
}
