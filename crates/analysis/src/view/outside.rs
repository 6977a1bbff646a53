//! Real applications, which `highwater serve` lets in.
//!
//! All that is known of one is what it has sent and been sent. Its producers and consumers may share
//! a `client.id`, so it is on the stage once for its writes, and once for each group that it reads in.

use highwater_engine::World;
use highwater_engine::config::Acks;
use highwater_engine::ids::{NodeId, Text, TopicPartition};
use highwater_engine::inspect::{GroupLedger, Host, OutsideClient};
use highwater_engine::internal_topics::{GroupMetadata, Member};

use super::partition::PartitionView;
use super::process::process;
use super::transactions::transaction_of;
use super::{Consumer, Contact, Kind, Outbox, Process, Producer, Written};

/// One real application's reading, in one group or in none.
pub(crate) struct OutsideReader<'a> {
    world: &'a World,
    pub host: &'a Host,
    pub client: &'a OutsideClient,
    pub group: Option<&'a Text>,
    appearance: usize,
    /// It is in no other group, so all that it fetches is for this one.
    is_sole: bool,
}

/// Whether the host is a real application that has neither written nor read, and has gone: most
/// likely a tool.
pub(super) fn is_bygone_tool(world: &World, host: &Host) -> bool {
    host.outside().is_some_and(|client| {
        !client.is_connected() && client.writes.is_empty() && !has_read(world, host, client)
    })
}

fn has_read(world: &World, host: &Host, client: &OutsideClient) -> bool {
    client.group.is_some()
        || !client.reads.is_empty()
        || world.auditor().consumer(host.id).is_some()
}

/// One that has only connected stands with the producers, until it shows what it is.
fn is_drawn_as_producer(world: &World, host: &Host, client: &OutsideClient) -> bool {
    !client.writes.is_empty() || client.is_connected() && !has_read(world, host, client)
}

pub(super) fn producer(world: &World, host: &Host, shown: &[PartitionView]) -> Option<Producer> {
    let client = host.outside().filter(|client| is_drawn_as_producer(world, host, client))?;
    let topics = Vec::from_iter(host.written_topics().iter().map(Text::to_string));
    let in_view =
        shown.first().map(|it| it.name.topic.to_string()).filter(|it| topics.contains(it));
    let outbox = |partition: &PartitionView| {
        let broker = *client.writes.get(&partition.name)?;
        let belief = partition.belief(Some(broker)).filter(|_| client.is_connected());
        Some(Outbox { belief, ..Outbox::default() })
    };
    Some(Producer {
        process: process(world, host, Kind::Producer),
        topic: in_view.or(topics.first().cloned()).unwrap_or_default(),
        topics,
        compression: None,
        acks: client.acks.map(acks_word).unwrap_or_default(),
        is_idempotent: false,
        transaction: client.transactional_id.as_ref().map(|id| transaction_of(world, host, id)),
        rate: None,
        unacknowledged: 0,
        written: (world.auditor().client(host.id).filter(|_| !client.writes.is_empty()))
            .map(|ledger| Written { acked: ledger.acked, lost: ledger.lost }),
        outboxes: shown.iter().map(outbox).collect(),
    })
}

fn acks_word(acks: Acks) -> String {
    match acks {
        Acks::None => "0".into(),
        Acks::Leader => "1".into(),
        Acks::All => "all".into(),
        Acks::Invalid(number) => number.to_string(),
    }
}

impl<'a> OutsideReader<'a> {
    /// One for each group that it is in or was last in. With no group, one if it fetches.
    pub(crate) fn all_of(world: &'a World, host: &'a Host) -> Vec<OutsideReader<'a>> {
        let Some(client) = host.outside().filter(|it| has_read(world, host, it)) else {
            return Vec::new();
        };
        let is_in = |ledger: &GroupLedger| {
            ledger.metadata.iter().flat_map(|it| it.members.values()).any(|it| it.host == host.id)
        };
        let joined = world.auditor().groups().filter(|(_, ledger)| is_in(ledger));
        let mut groups = Vec::from_iter(joined.map(|(name, _)| Some(name)));
        if !groups.contains(&client.group.as_ref()) {
            groups.push(client.group.as_ref());
        }
        let first = usize::from(is_drawn_as_producer(world, host, client));
        let is_sole = groups.len() == 1;
        let reader =
            |(group, appearance)| OutsideReader { world, host, client, group, appearance, is_sole };
        groups.into_iter().zip(first..).map(reader).collect()
    }

    /// Whether any real application reads in the group.
    pub(crate) fn is_any_in(world: &World, group: &str) -> bool {
        let mut all = world.hosts().flat_map(|host| OutsideReader::all_of(world, host));
        all.any(|reader| reader.group.is_some_and(|own| **own == *group))
    }

    /// As the coordinator has it, or as it was last replicated while there is no coordinator.
    fn metadata(&self) -> Option<&'a GroupMetadata> {
        let group = self.group?;
        let replicated = || self.world.auditor().group(group)?.metadata.as_deref();
        self.world.group(group).map(|it| &it.metadata).or_else(replicated)
    }

    /// The group's members that have this `client.id`, by member id.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&'a Text, &'a Member)> {
        let members = self.metadata().into_iter().flat_map(|it| it.members.iter());
        members.filter(|(_, it)| it.host == self.host.id).map(|(id, it)| (id, &**it))
    }

    /// The partitions that it has been told are its own or, with no group, that it fetches.
    pub(crate) fn owned(&self) -> Vec<&'a TopicPartition> {
        let Some(group) = self.group else {
            return self.client.reads.keys().filter(|_| self.client.is_connected()).collect();
        };
        let ledger = self.world.auditor().group(group).into_iter();
        let all = ledger.flat_map(|ledger| ledger.partitions.iter());
        all.filter(|(_, it)| it.owners.contains(&self.host.id)).map(|(name, _)| name).collect()
    }

    /// Whether it subscribes to the partition's topic, or its group has read the partition before.
    pub(crate) fn wants(&self, partition: &TopicPartition) -> bool {
        let Some(group) = self.group else { return self.client.reads.contains_key(partition) };
        let ledger = self.world.auditor().group(group);
        self.members().any(|(_, it)| it.subscription.topics.contains(&partition.topic))
            || ledger.is_some_and(|it| it.partitions.contains_key(partition))
    }

    /// Whether the coordinator holds a JoinGroup or SyncGroup of its, until the others are there.
    pub(crate) fn is_joining(&self) -> bool {
        let Some(group) = self.group.and_then(|group| self.world.group(group)) else {
            return false;
        };
        self.members().any(|(id, _)| group.sessions.get(id).is_some_and(|it| it.parked.is_some()))
    }

    pub(super) fn process(&self, kind: Kind) -> Process {
        Process { appearance: self.appearance, ..process(self.world, self.host, kind) }
    }

    pub(super) fn consumer(&self, shown: &[PartitionView]) -> Consumer {
        let (world, owned) = (self.world, self.owned());
        let group = self.group.and_then(|group| world.group(group));
        let countdown = group.and_then(|group| super::groups::session(world, self.host, group));
        let in_focus =
            owned.iter().filter(|it| shown.first().is_some_and(|own| own.name.topic == it.topic));
        let contact = |partition: &PartitionView| {
            Contact::to_read(world, self.host, &partition.name)
                .filter(|_| owned.contains(&&partition.name))
        };
        Consumer {
            process: Process { countdown, ..self.process(Kind::Consumer) },
            is_joining: self.is_joining(),
            output: None,
            transaction: None,
            held_back: vec![false; shown.len()],
            assigned: owned.len(),
            owned: in_focus.map(|it| it.partition).collect(),
            own_settings: Vec::new(),
            positions: vec![None; shown.len()],
            fetched: self
                .is_sole
                .then(|| world.auditor().consumer(self.host.id).map_or(0, |it| it.received)),
            rack: None,
            followers: vec![None; shown.len()],
            contacts: shown.iter().map(contact).collect(),
        }
    }
}

impl Contact {
    /// The broker that a real application last wrote to.
    pub(super) fn last_written(
        world: &World,
        partition: &TopicPartition,
        broker: NodeId,
    ) -> Option<Contact> {
        Some(Contact {
            broker,
            is_stale: Some(broker) != world.metadata().partition(partition)?.leader,
        })
    }

    /// The broker that it last fetched from. A follower in the ISR may be one that it was sent to.
    pub(super) fn last_read(
        world: &World,
        partition: &TopicPartition,
        broker: NodeId,
    ) -> Option<Contact> {
        Some(Contact {
            broker,
            is_stale: !world.metadata().partition(partition)?.isr.contains(&broker),
        })
    }
}
