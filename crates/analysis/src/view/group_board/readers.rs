//! Groups and their members: what each member believes, beside what the coordinator does.

use highwater_engine::World;
use highwater_engine::config::{Assignor, ConsumerSettings, Isolation};
use highwater_engine::ids::{PartitionIndex, Text, TopicPartition};
use highwater_engine::inspect::{ClassicPhase, ConsumerState, Host, MemberStatus};
use highwater_engine::internal_topics::GroupProtocol;
use highwater_engine::specs::{ConsumerSpec, HostSpec, RecordSource};
use highwater_engine::{inspect, internal_topics};

use super::rows::last_marker;
use super::{Hold, Member, Protocol, Reader, Standing, TopicRows, outside};
use crate::view::process::countdown;
use crate::view::{self, Countdown, OutsideReader, Stage};

/// The consumers that share a `group.id`, or one that has none.
pub(super) struct Readership<'a> {
    pub world: &'a World,
    /// As the auditor knows it.
    pub name: &'a str,
    has_group: bool,
    /// As its coordinator has it.
    group: Option<&'a inspect::Group>,
    pub seats: Vec<Seat<'a>>,
    pub outsiders: Vec<OutsideReader<'a>>,
}

/// One consumer's place among them.
pub(super) struct Seat<'a> {
    pub host: &'a Host,
    pub spec: &'a ConsumerSpec,
    /// None while it is down.
    pub client: Option<&'a ConsumerState>,
    /// What the coordinator has of the running process.
    pub member: Option<&'a internal_topics::Member>,
    /// What it still has of a process that is gone.
    pub former: Option<&'a internal_topics::Member>,
}

pub(super) fn reads(spec: &ConsumerSpec, partition: &TopicPartition) -> bool {
    match &spec.source {
        RecordSource::Topics(topics) => topics.contains(&partition.topic),
        RecordSource::Assign(partitions) => partitions.contains(partition),
    }
}

impl<'a> Readership<'a> {
    pub(super) fn all(world: &'a World) -> Vec<Readership<'a>> {
        let mut all: Vec<Readership> = Vec::new();
        for host in world.hosts() {
            for reader in OutsideReader::all_of(world, host) {
                Self::among(&mut all, world, host, reader.group.map(|id| &**id))
                    .outsiders
                    .push(reader);
            }
            let HostSpec::Consumer(spec) = &host.spec else { continue };
            let readership = Self::among(&mut all, world, host, spec.configs.get("group.id"));
            readership.seats.push(Seat::new(host, spec, readership.group));
        }
        all
    }

    /// That of a consumer with this `group.id`. It is added if it is not there yet.
    fn among<'b>(
        all: &'b mut Vec<Self>,
        world: &'a World,
        host: &'a Host,
        id: Option<&'a str>,
    ) -> &'b mut Self {
        let (name, has_group) = (id.unwrap_or(&host.name), id.is_some());
        let known = all.iter().position(|it| it.name == name && it.has_group == has_group);
        let index = known.unwrap_or_else(|| {
            let (group, seats, outsiders) =
                (id.and_then(|id| world.group(id)), Vec::new(), Vec::new());
            all.push(Readership { world, name, has_group, group, seats, outsiders });
            all.len() - 1
        });
        &mut all[index]
    }

    pub(super) fn wants(&self, partition: &TopicPartition) -> bool {
        self.seats.iter().any(|seat| reads(seat.spec, partition))
            || self.outsiders.iter().any(|it| it.wants(partition))
    }

    /// For each of a topic's partitions, whether it is wanted and no running member has it.
    pub(super) fn neglected(&self, topic: &Text, count: usize) -> Vec<bool> {
        let is_wanted = |index| self.wants(&TopicPartition::new(topic, PartitionIndex::at(index)));
        let mut neglected: Vec<_> = (0..count).map(is_wanted).collect();
        let running = self.seats.iter().filter(|seat| !seat.host.paused);
        let owned = running.filter_map(|seat| seat.client).flat_map(|it| it.positions.keys());
        let owned = owned.chain(self.outsiders.iter().flat_map(OutsideReader::owned));
        for partition in owned.filter(|it| it.topic == *topic) {
            if let Some(is_neglected) = neglected.get_mut(partition.partition.as_usize()) {
                *is_neglected = false;
            }
        }
        neglected
    }

    pub(super) fn reader(&self, stage: &Stage, topics: &[TopicRows]) -> Reader {
        let id = self.has_group.then_some(self.name);
        let staged = stage.groups.iter().find(|group| group.id.as_deref() == id);
        let consumer =
            |host: &Host| staged?.consumers.iter().find(|it| it.process.name == *host.name);
        let member = |seat: &Seat| Some(self.member(seat, consumer(seat.host)?, topics));
        let outsider =
            |it: &OutsideReader| Some(outside::member(it, self.group, consumer(it.host)?));
        let outsiders = self.outsiders.iter().filter_map(outsider);
        Reader {
            name: self.name.into(),
            protocol: self.protocol(),
            state: staged.and_then(|it| it.state),
            countdown: staged
                .and_then(|it| it.countdown.clone())
                .filter(|_| !self.waits_for_sessions()),
            coordinator: staged.and_then(|it| it.coordinator),
            epoch: self.group.map(|group| group.metadata.epoch),
            lag: id.and_then(|id| self.world.auditor().lag(id)).map(|lag| lag.max(0) as u64),
            members: self.seats.iter().filter_map(member).chain(outsiders).collect(),
        }
    }

    /// All that a rebalance waits for is members whose processes are gone, and their sessions end
    /// before its own time limit does.
    fn waits_for_sessions(&self) -> bool {
        let outsiders = || self.outsiders.iter().map(|it| outside::standing(it, self.group));
        let mut standings = self.seats.iter().map(|seat| self.standing(seat)).chain(outsiders());
        (self.seats.iter().any(|seat| seat.former.is_some())
            || outsiders().any(|it| it == Standing::Missing))
            && standings.all(|it| it != Standing::Awaited)
    }

    /// Members may differ during a migration. Of a classic group, one eager member makes it eager.
    pub(super) fn protocol(&self) -> Protocol {
        let any = |is_so: fn(&Seat) -> bool| self.seats.iter().any(is_so);
        let is_cooperative = self
            .group
            .is_some_and(|group| group.metadata.assignor == Some(Assignor::CooperativeSticky));
        let subscribes = any(|it| matches!(it.spec.source, RecordSource::Topics(_)))
            || !self.outsiders.is_empty();
        let mut outside_members =
            self.outsiders.iter().flat_map(|it| it.members()).map(|(_, it)| it);
        match () {
            () if !self.has_group => Protocol::NoGroup,
            () if !subscribes => Protocol::Manual,
            () if outside_members.any(|it| outside::uses_consumer_protocol(&it)) => {
                Protocol::Consumer
            }
            () if any(|it| it.spec.is_share()) => Protocol::Share,
            () if any(|it| it.uses_consumer_protocol()) => Protocol::Consumer,
            () if any(|it| it.client.is_some_and(ConsumerState::is_eager)) => Protocol::Eager,
            () if is_cooperative || any(|it| it.client.is_some()) => Protocol::Cooperative,
            () => Protocol::Eager,
        }
    }

    fn member(&self, seat: &Seat, consumer: &view::Consumer, topics: &[TopicRows]) -> Member {
        let lanes = topics.iter().flat_map(|topic| &topic.rows).flat_map(|row| &row.lanes);
        let mut claims = lanes.flat_map(|lane| &lane.claims);
        let named = |it: &TopicPartition| (it.topic.to_string(), it.partition);
        let partitions = match (seat.client, seat.former) {
            (Some(client), _) => client.positions.keys().map(named).collect(),
            (None, Some(former)) => former.assigned.iter().map(named).collect(),
            (None, None) => Vec::new(),
        };
        Member {
            consumer: consumer.clone(),
            standing: self.standing(seat),
            partitions,
            instance_id: seat.spec.configs.get("group.instance.id").map(String::from),
            is_read_committed: seat.is_read_committed(),
            is_held_back: claims
                .any(|it| it.hold == Hold::HeldBack && it.member == *seat.host.name),
            commits_outside: seat.spec.output.as_ref().is_some_and(|it| it.offsets_outside),
            last_marker: last_marker(self.world, consumer),
            heartbeat: self.heartbeat(seat),
        }
    }

    fn standing(&self, seat: &Seat) -> Standing {
        let Some(client) = seat.client else {
            return if seat.former.is_some() { Standing::Missing } else { Standing::Outside };
        };
        let gathering = self.group.filter(|group| matches!(group.phase, ClassicPhase::Joining(_)));
        let session = gathering.and_then(|group| group.sessions.get(&client.member_id));
        match (session.filter(|_| seat.member.is_some()), client.status) {
            (Some(session), _) if session.parked.is_some() => Standing::Waiting,
            (Some(_), _) => Standing::Awaited,
            _ if matches!(seat.spec.source, RecordSource::Assign(_)) => Standing::Settled,
            (None, MemberStatus::Stable) => Standing::Settled,
            (None, MemberStatus::Joining | MemberStatus::Syncing) => Standing::Joining,
            (None, MemberStatus::Outside) => Standing::Outside,
        }
    }

    fn heartbeat(&self, seat: &Seat) -> Option<Countdown> {
        let (client, target) = (seat.client.filter(|_| !seat.host.paused)?, seat.target()?);
        let is_there = client.positions.keys().eq(target.iter());
        let wait = seat.host.consumer()?.consumer.next_heartbeat().filter(|_| !is_there)?;
        let config = "group.consumer.heartbeat.interval.ms";
        countdown(self.world, config, wait.since, wait.until - wait.since, 0)
    }
}

impl<'a> Seat<'a> {
    fn new(host: &'a Host, spec: &'a ConsumerSpec, group: Option<&'a inspect::Group>) -> Seat<'a> {
        let client = host.kafka_consumer();
        let find = |is_current: bool| {
            let is_own = |id: &Text| client.is_some_and(|it| it.member_id == *id);
            let mut members = group?.metadata.members.iter();
            let found = members.find(|(id, it)| it.host == host.id && is_own(id) == is_current);
            found.map(|(_, member)| &**member)
        };
        Seat { host, spec, client, member: find(true), former: find(false) }
    }

    /// What the coordinator wants it to end up with. Only KIP-848 decides that ahead.
    pub(super) fn target(&self) -> Option<&'a [TopicPartition]> {
        let member =
            self.member.filter(|it| it.subscription.protocol == GroupProtocol::Consumer)?;
        Some(&member.target)
    }

    pub(super) fn is_read_committed(&self) -> bool {
        let isolation = match self.client {
            Some(client) => client.settings.isolation,
            None => ConsumerSettings::read(&self.spec.java_configs()).isolation,
        };
        isolation == Isolation::ReadCommitted
    }

    fn uses_consumer_protocol(&self) -> bool {
        let protocol = self.spec.configs.get("group.protocol");
        protocol.is_some_and(|it| it.trim().eq_ignore_ascii_case("consumer"))
    }
}
