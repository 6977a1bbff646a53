//! Serves ShareFetch and ShareAcknowledge on a partition's leader.

use std::rc::Rc;

use super::persister::Persister;
use super::{CallPurpose, Completion, SharePartition};
use crate::channels::{ConnectionId, ReplyTo};
use crate::collections::{SortedMap, SortedSet};
use crate::errors::ErrorCode;
use crate::ids::{Cause, Text, TopicPartition};
use crate::internal_topics::{Partitions, ShareKey, ShareState};
use crate::kernel::Context;
use crate::metadata::{MetadataImage, SHARE_VERSION};
use crate::notes::GroupEvent;
use crate::protocol::{Response, ShareFetchRequest, ShareFetchResponse};
use crate::roles::coordinator::group_settings;
use crate::roles::replica::ReplicaManager;
use crate::specs::ServerSpec;
use crate::time::Millis;
use crate::timers::BrokerTimer;

/// A request that waits for records, or for its acknowledgements to be written.
#[derive(Clone, Debug, Hash)]
struct Parked {
    from: ReplyTo,
    request: ShareFetchRequest,
    deadline: Millis,
    response: ShareFetchResponse,
    /// How many writes of this request's acknowledgements are still unanswered.
    writes: u32,
}

/// A leader's share sessions and share-partitions (Kafka's `SharePartitionManager`).
#[derive(Clone, Debug, Hash)]
pub struct SharePartitionManager {
    spec: Rc<ServerSpec>,
    /// By group and partition.
    pub partitions: SortedMap<(Text, TopicPartition), SharePartition>,
    pub(crate) persister: Persister,
    /// Each session's group.
    sessions: SortedMap<ConnectionId, Text>,
    max_sessions: u64,
    /// The connections that were refused a session, so that each refusal is noted only once.
    refused: SortedSet<ConnectionId>,
    /// Oldest first, which is the order in which they get records.
    parked: Vec<Parked>,
    /// The ShareFetch responses that the broker has yet to send, each with its client's id.
    pub(crate) answers: Vec<(ReplyTo, Text, ShareFetchResponse)>,
    /// How many share-partitions have been loaded, which numbers each load.
    loads: u32,
}

impl SharePartitionManager {
    pub(crate) fn new(spec: Rc<ServerSpec>, max_sessions: u64) -> Self {
        Self {
            spec,
            partitions: SortedMap::new(),
            persister: Persister::default(),
            sessions: SortedMap::new(),
            max_sessions,
            refused: SortedSet::new(),
            parked: Vec::new(),
            answers: Vec::new(),
            loads: 0,
        }
    }

    pub(crate) fn on_request(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        from: ReplyTo,
        mut request: ShareFetchRequest,
    ) {
        let (mut response, mut writes) = (ShareFetchResponse::default(), 0);
        let deadline = ctx.now() + if request.partitions.is_empty() { 0 } else { request.max_wait };
        if let Err(error) = self.check_session(image, from, &request) {
            let cause = ctx.blame_host(from.client, 0);
            response.acknowledge_failure = request.acknowledgements.first().map(|_| (error, cause));
            response.has_stale_partition = true;
            return ctx.respond(from, Response::ShareFetch(Box::new(response)));
        }
        response.has_session = self.open_session(ctx, from, &request.group);
        if !response.has_session {
            request.partitions = Partitions::default();
        }
        for alike in request.acknowledgements.chunk_by(|one, next| one.0 == next.0) {
            let name = (request.group.clone(), alike[0].0.clone());
            let Some(partition) = self.partitions.get_mut(&name) else {
                let cause = image.partition(&name.1).and_then(|state| state.leader_cause);
                response.acknowledge_failure = Some((ErrorCode::UnknownTopicOrPartition, cause));
                continue;
            };
            // Offsets below the start offset are finished with, and acknowledging one late is no
            // error.
            let start_offset = partition.start_offset;
            let mut in_window = alike.iter().filter(|it| Some(it.1) >= start_offset);
            let mut change = partition.change();
            let mut acknowledge = |&(_, offset, how): &_| {
                partition.acknowledge(from.connection, offset, how, &mut change)
            };
            if let Err(cause) = in_window.try_for_each(&mut acknowledge) {
                partition.roll_back(&change);
                response.acknowledge_failure = Some((ErrorCode::InvalidRecordState, cause));
                continue;
            }
            if change.records.is_empty() {
                continue;
            }
            let purpose = CallPurpose::Acknowledge(partition.load, from.connection);
            self.persister.call(purpose, partition.key.clone(), change);
            writes += 1;
        }
        for name in request.partitions.iter() {
            self.load(image, replicas, &request.group, name);
        }
        self.parked.push(Parked { from, request, deadline, response, writes });
        self.serve(ctx, image, replicas);
    }

    fn check_session(
        &mut self,
        image: &MetadataImage,
        from: ReplyTo,
        request: &ShareFetchRequest,
    ) -> Result<(), ErrorCode> {
        if image.feature_level(SHARE_VERSION) == 0 {
            self.partitions.clear();
            return Err(ErrorCode::UnsupportedVersion);
        }
        let is_known = request.opens_session || self.sessions.contains_key(&from.connection);
        is_known.then_some(()).ok_or(ErrorCode::ShareSessionNotFound)
    }

    /// Returns whether the connection has a session. Without one, its fetches wait and get nothing.
    fn open_session(&mut self, ctx: &mut Context, from: ReplyTo, group: &Text) -> bool {
        let has_room = (self.sessions.len() as u64) < self.max_sessions
            || self.sessions.contains_key(&from.connection);
        if has_room {
            self.sessions.insert(from.connection, group.clone());
        } else if self.refused.insert(from.connection) {
            ctx.note(GroupEvent::SessionRefused(from.client, self.max_sessions).of(group), &[]);
        }
        has_room
    }

    /// Starts to read the share-partition's state, unless it is in memory.
    fn load(
        &mut self,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        group: &Text,
        name: &TopicPartition,
    ) {
        let Ok(led) = replicas.leader_partition(image, name, None) else { return };
        self.partitions.get_or_insert_with((group.clone(), name.clone()), || {
            self.loads += 1;
            let key =
                ShareKey { group: group.clone(), partition: name.clone(), topic_id: led.topic_id };
            let settings = group_settings(image, &self.spec, group);
            let partition =
                SharePartition::new(key.clone(), settings, led.state.leader_epoch, self.loads);
            self.persister.call(CallPurpose::Load(self.loads), key, partition.change());
            partition
        });
    }

    /// Gives records to the requests that wait, and answers those that have waited enough.
    fn serve(&mut self, ctx: &mut Context, image: &MetadataImage, replicas: &ReplicaManager) {
        self.parked.retain_mut(|Parked { from, request, deadline, response, writes }| {
            let wants_records = response.records.is_empty() && ctx.now() <= *deadline;
            let bytes_ahead = |name: &TopicPartition| {
                let held = self.partitions.get(&(request.group.clone(), name.clone()))?;
                Some(held.bytes_ahead(ctx, replicas.leader_partition(image, name, None).ok()?))
            };
            let has_enough = request.min_bytes <= 1
                || ctx.now() >= *deadline
                || request.partitions.iter().filter_map(bytes_ahead).sum::<u64>()
                    >= request.min_bytes;
            // Starting somewhere else each time keeps a busy partition from starving the rest.
            let count = if wants_records { request.partitions.len() } else { 0 };
            let first = ctx.now() % count.max(1) as u64;
            let max_bytes = request.max_bytes.min(self.spec.settings.fetch_max_bytes);
            let room = max_bytes / count.max(1) as u64;
            for name in request.partitions.iter().cycle().skip(first as usize).take(count) {
                let held = self.partitions.get_mut(&(request.group.clone(), name.clone()));
                match held.zip(replicas.leader_partition(image, name, None).ok()) {
                    Some((held, led)) if has_enough => {
                        held.acquire(ctx, led, *from, request, room, &mut response.records)
                    }
                    Some(_) => {}
                    None => response.has_stale_partition = true,
                }
            }
            let has_news = !response.records.is_empty() || response.has_stale_partition;
            if !has_news && ctx.now() < *deadline {
                ctx.wake_by(BrokerTimer::Share, *deadline);
            } else if *writes == 0 {
                let response = std::mem::take(response);
                if request.partitions.is_empty() {
                    // No byte rate applies to a ShareAcknowledge.
                    ctx.respond(*from, Response::ShareFetch(Box::new(response)));
                } else {
                    self.answers.push((*from, request.client_id.clone(), response));
                }
                return false;
            }
            true
        });
    }

    pub(crate) fn on_partitions_changed(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
    ) {
        // Locks are lost with the leadership, but survive a new epoch under the same leader.
        self.partitions.retain(|(_, name), held| {
            let led = replicas.leader_partition(image, name, None);
            led.is_ok_and(|led| led.topic_id == held.key.topic_id)
        });
        self.serve(ctx, image, replicas);
    }

    pub(crate) fn on_configs_changed(&mut self, image: &MetadataImage) {
        for partition in self.partitions.values_mut() {
            partition.settings = group_settings(image, &self.spec, &partition.key.group);
        }
    }

    /// Releases the locks of a session that has ended or, given None, the locks that have expired.
    pub(crate) fn release(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        session: Option<ConnectionId>,
    ) {
        self.refused.retain(|&refused| Some(refused) != session);
        if session.is_some_and(|session| self.sessions.remove(&session).is_none()) {
            return;
        }
        self.parked.retain(|parked| Some(parked.from.connection) != session);
        self.partitions.retain(|(group, name), partition| {
            let mut requests = self.parked.iter().map(|parked| &parked.request);
            let is_awaited = requests.any(|it| it.group == *group && it.partitions.contains(name));
            let change = partition.release(ctx, session, is_awaited);
            if !change.records.is_empty() {
                self.persister.call(
                    CallPurpose::Release(partition.load),
                    partition.key.clone(),
                    change,
                );
            }
            self.sessions.values().any(|other| other == group)
        });
        self.serve(ctx, image, replicas);
    }

    /// Hands a share coordinator's answer to its share-partition, and to any request that waits for
    /// it.
    pub(crate) fn on_persisted(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        replicas: &ReplicaManager,
        Completion { purpose, key, change, result }: Completion,
    ) {
        let (CallPurpose::Load(load)
        | CallPurpose::Acknowledge(load, _)
        | CallPurpose::Release(load)) = purpose
        else {
            return;
        };
        let name = (key.group, key.partition);
        let mut failure = result.as_ref().err().copied();
        match self.partitions.get_mut(&name).filter(|held| held.load == load) {
            None => failure = Some((ErrorCode::NotLeaderOrFollower, None)),
            Some(partition) => {
                if !partition.on_persisted(ctx, replicas, purpose, &change, result) {
                    self.partitions.remove(&name);
                }
            }
        }
        let waits = |parked: &&mut Parked| {
            purpose == CallPurpose::Acknowledge(load, parked.from.connection)
        };
        if let Some(parked) = self.parked.iter_mut().find(waits) {
            parked.writes = parked.writes.saturating_sub(1);
            parked.response.acknowledge_failure = failure.or(parked.response.acknowledge_failure);
        }
        self.serve(ctx, image, replicas);
    }
}

impl SharePartition {
    /// Applies a call's result, and returns whether this share-partition is still usable. If not,
    /// it is dropped, and the next fetch reads the state again.
    fn on_persisted(
        &mut self,
        ctx: &mut Context,
        replicas: &ReplicaManager,
        purpose: CallPurpose,
        change: &ShareState,
        result: Result<ShareState, (ErrorCode, Cause)>,
    ) -> bool {
        match (purpose, result, replicas.partitions.get(&self.key.partition)) {
            (CallPurpose::Load(_), Ok(state), Some(led)) => self.on_loaded(ctx, led, state),
            (CallPurpose::Acknowledge(..), Ok(_), _) => self.on_acknowledged(ctx, change),
            (CallPurpose::Load(_), ..) => return false,
            (_, Err((error, _)), _) if error != ErrorCode::CoordinatorNotAvailable => return false,
            (CallPurpose::Acknowledge(..), ..) => {
                self.roll_back(change);
                ctx.wake_by(BrokerTimer::Share, ctx.now());
            }
            _ => {}
        }
        true
    }
}
