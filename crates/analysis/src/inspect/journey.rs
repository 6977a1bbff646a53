//! One record's way through the cluster, found by replaying the run and watching the network.

use highwater_engine::World;
use highwater_engine::actions::Action;
use highwater_engine::config::Acks;
use highwater_engine::ids::{HostId, NoteId, Offset, TopicPartition};
use highwater_engine::inspect::{Host, Payload, SendOutcome, Transit};
use highwater_engine::log::{Batch, Entry, RecordId};
use highwater_engine::notes::{BrokerNote, Decision, NoteKind};
use highwater_engine::protocol::{FetchResponse, GroupCall, Request, Response};
use highwater_engine::time::Millis;
use highwater_session::timeline::{Cursor, Timeline};
use highwater_wording::{self as wording, Importance};

/// How long to watch after the last thing known of the record, for slow followers and consumers.
const AFTERMATH_MS: Millis = 30_000;
const MOST_HOPS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HopKind {
    /// A message that carries the record.
    Record,
    /// A message that confirms it.
    Ack,
    Error,
    /// Something that happens at one process.
    Local,
    /// A fault or a decision that bears on the record.
    Event,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hop {
    pub at: Millis,
    pub kind: HopKind,
    /// None for what happens to the cluster as a whole.
    pub from: Option<HostId>,
    /// None unless it is a message.
    pub to: Option<HostId>,
    pub has_arrived: bool,
    pub text: String,
}

/// What has been seen of the record at one broker or consumer.
#[derive(Clone, Copy, Default)]
struct Replica {
    offset: Option<Offset>,
    /// Where a fetch delivered it, until the consumer commits past it.
    fetched: Option<Offset>,
    is_confirmed: bool,
    is_committed: bool,
    /// When a Produce request that awaits its answer was due there.
    asked_at: Option<Millis>,
}

pub struct Journey {
    record: RecordId,
    partition: Option<TopicPartition>,
    cursor: Cursor,
    sent_at: Millis,
    until: Millis,
    hops: Vec<Hop>,
    /// The hops whose message is under way, each with when it is due.
    under_way: Vec<(usize, Millis)>,
    /// By host.
    copies: Vec<Replica>,
    next_note: NoteId,
    watched_until: Option<Millis>,
    /// Events after the last hop of the record's own are left out.
    kept: usize,
}

impl Journey {
    pub fn new(timeline: &Timeline, record: RecordId) -> Option<Self> {
        let world = timeline.head().world();
        let fate = world.auditor().record(record)?;
        let time_of = |cause: Option<NoteId>| Some(world.notes().get(cause?)?.at);
        let answered = match fate.outcome {
            SendOutcome::Acknowledged { at, .. } => Some(at),
            SendOutcome::Failed { cause, .. } => time_of(cause),
            SendOutcome::Pending => None,
        };
        let last =
            answered.map(|at| Some(at).max(time_of(fate.lost)).max(time_of(fate.duplicated)));
        Some(Self {
            record,
            partition: fate.partition.clone(),
            cursor: timeline.cursor(fate.sent_at),
            sent_at: fate.sent_at,
            until: last.flatten().map_or(Millis::MAX, |at| at + AFTERMATH_MS).min(timeline.end()),
            hops: Vec::new(),
            under_way: Vec::new(),
            copies: vec![Replica::default(); world.hosts().count() + 1],
            next_note: NoteId::FIRST,
            watched_until: None,
            kept: 0,
        })
    }

    pub fn hops(&self) -> &[Hop] {
        &self.hops[..self.kept]
    }

    /// The producer and the partition's replicas, whether or not the record reached them.
    pub fn participants(&self) -> Vec<HostId> {
        let world = self.cursor.session().world();
        let state = self.partition.as_ref().and_then(|it| world.metadata().partition(it));
        let replicas = state.iter().flat_map(|it| &it.replicas).filter_map(|id| world.node(*id));
        [self.record.producer].into_iter().chain(replicas.map(|host| host.id)).collect()
    }

    /// Returns whether the journey is complete.
    pub fn work(&mut self, timeline: &Timeline, mut steps: u32) -> bool {
        let mut cursor = self.cursor.clone();
        if self.watched_until.is_none()
            && timeline.move_cursor(&mut cursor, self.sent_at, &mut steps)
        {
            let world = cursor.session().world();
            self.next_note = world.notes().next_id();
            // A real application's record is first seen in a request, some time after its send().
            if world.host(self.record.producer).outside().is_none() {
                self.happen(world, HopKind::Local, Some(self.record.producer), "send()".into());
            }
            self.watch(world);
        }
        let is_done = (0..steps).any(|_| {
            let is_at_end = timeline.step_cursor(&mut cursor, self.until);
            self.watch(cursor.session().world());
            is_at_end || self.hops.len() >= MOST_HOPS
        });
        self.cursor = cursor;
        is_done
    }

    fn happen(&mut self, world: &World, kind: HopKind, from: Option<HostId>, text: String) {
        self.hops.push(Hop { at: world.now(), kind, from, to: None, has_arrived: true, text });
        if kind != HopKind::Event {
            self.kept = self.hops.len();
        }
    }

    fn watch(&mut self, world: &World) {
        self.watch_arrivals(world);
        self.watch_notes(world);
        world.hosts().for_each(|host| self.watch_log(world, host));
        let watched_until = self.watched_until.replace(world.now());
        for transit in world.network().in_transit().filter(|it| Some(it.sent_at) > watched_until) {
            let Some((kind, text)) = self.concerns_record(world, &transit) else { continue };
            self.under_way.push((self.hops.len(), transit.due));
            self.happen(world, kind, Some(transit.from), text);
            let hop = &mut self.hops[self.kept - 1];
            (hop.to, hop.has_arrived) = (Some(transit.to), false);
        }
    }

    fn watch_arrivals(&mut self, world: &World) {
        self.under_way.retain_mut(|(index, due)| {
            let hop = &mut self.hops[*index];
            let is_it = |it: &Transit| {
                (Some(it.from), Some(it.to), it.sent_at) == (hop.from, hop.to, hop.at)
            };
            let transit = world.network().in_transit().find(is_it);
            match transit {
                Some(transit) => *due = if transit.stalled { Millis::MAX } else { transit.due },
                None => {
                    let is_up = hop.to.is_some_and(|to| !world.host(to).is_down());
                    hop.has_arrived = is_up && world.now() >= *due;
                }
            }
            transit.is_some()
        });
    }

    fn watch_notes(&mut self, world: &World) {
        let first = std::mem::replace(&mut self.next_note, world.notes().next_id());
        let fate = world.auditor().record(self.record);
        for (id, note) in world.notes().since(first) {
            let is_ours = |partition| self.partition.as_ref() == Some(partition);
            let is_its_fate = fate.is_some_and(|fate| {
                [fate.lost, fate.duplicated, fate.reordered].contains(&Some(id))
                    || matches!(fate.outcome, SendOutcome::Failed { cause, .. } if cause == Some(id))
            });
            let bears_on_it = match &note.kind {
                NoteKind::Action(action) => !matches!(action, Action::Command(..)),
                NoteKind::Committed(decided) => matches!(
                    world.notes().get(*decided).map(|note| &note.kind),
                    Some(NoteKind::Decided(Decision::PartitionChanged(change))) if is_ours(&change.partition)
                ),
                NoteKind::Broker(BrokerNote::BecameLeader { partition, .. }) => is_ours(partition),
                NoteKind::Producer(_) => {
                    note.host == Some(self.record.producer)
                        && fate.is_some_and(|fate| fate.outcome == SendOutcome::Pending)
                        && wording::describe(world, note).importance > Importance::Routine
                }
                _ => false,
            };
            if is_its_fate || bears_on_it {
                let kind = if is_its_fate { HopKind::Error } else { HopKind::Event };
                let host = match note.kind {
                    NoteKind::Committed(decided) => {
                        world.notes().get(decided).and_then(|it| it.host)
                    }
                    _ => note.host,
                };
                self.happen(world, kind, host, wording::describe(world, note).text);
            }
        }
    }

    fn watch_log(&mut self, world: &World, host: &Host) {
        let Some(partition) = self.partition.clone() else { return };
        let log = host.log(&partition);
        let mut copy = self.copies[host.id.index()];
        let mut tell = Vec::new();
        if let Some(offset) = copy.offset
            && log.and_then(|log| log.record_at(offset)).is_none_or(|it| it.id != self.record)
        {
            copy = Replica::default();
            tell.push((HopKind::Error, t!("drops offset {offset}")));
        }
        let is_new = |written_at| Some(written_at) > self.watched_until;
        let entries = log.iter().flat_map(|log| log.entries().rev());
        for entry in entries.take_while(|entry| is_new(entry.written_at)) {
            if let Some(offset) = self.place_in(&entry.payload).map(|at| entry.base_offset + at) {
                copy =
                    Replica { offset: Some(offset), asked_at: copy.asked_at, ..Replica::default() };
                tell.push((HopKind::Local, t!("appends at offset {offset}")));
            }
        }
        let leads =
            world.metadata().partition(&partition).is_some_and(|it| it.leader == host.node_id());
        if let Some(replica) = host.replica(&partition).filter(|_| leads)
            && copy
                .offset
                .is_some_and(|offset| offset < replica.high_watermark && !copy.is_committed)
        {
            copy.is_committed = true;
            tell.push((
                HopKind::Local,
                t!("replicated: high watermark {}", replica.high_watermark),
            ));
        }
        self.copies[host.id.index()] = copy;
        for (kind, text) in tell {
            self.happen(world, kind, Some(host.id), text);
        }
    }

    fn place_in(&self, batch: &Batch) -> Option<Offset> {
        batch.records.iter().position(|record| record.id == self.record).map(|at| at as Offset)
    }

    fn concerns_record(&mut self, world: &World, transit: &Transit) -> Option<(HopKind, String)> {
        let partition = self.partition.as_ref()?;
        let sender = self.copies[transit.from.index()];
        match transit.payload {
            Payload::Request(Request::Produce(produce)) => {
                produce.batches.iter().find_map(|(_, batch)| self.place_in(batch))?;
                self.copies[transit.to.index()].asked_at = Some(transit.due);
                let acks = match produce.acks {
                    Acks::None => "0",
                    Acks::Leader => "1",
                    Acks::All => "all",
                    Acks::Invalid(number) => &number.to_string(),
                };
                Some((HopKind::Record, format!("Produce, acks={acks}")))
            }
            Payload::Response(Response::Produce(all)) if transit.to == self.record.producer => {
                sender.asked_at.filter(|at| *at <= transit.sent_at)?;
                let answer = match all
                    .partitions
                    .iter()
                    .find(|it| it.partition == *partition)?
                    .base_offset
                {
                    Err(code) => (HopKind::Error, code.name().into()),
                    Ok(base) => {
                        let log = world.host(transit.from).log(partition)?;
                        let offset = base + self.place_in(&log.entry_at(base)?.payload)?;
                        (HopKind::Ack, t!("acknowledges offset {offset}"))
                    }
                };
                self.copies[transit.from.index()].asked_at = None;
                Some(answer)
            }
            Payload::Response(Response::Fetch(FetchResponse { partitions: all, .. })) => {
                let fetched = all.iter().find(|it| it.0 == *partition)?.1.as_ref().ok()?;
                let offset =
                    |entry: &Entry<Batch>| Some(entry.base_offset + self.place_in(&entry.payload)?);
                let offset = fetched.entries.iter().find_map(offset)?;
                self.copies[transit.to.index()].fetched = Some(offset);
                Some((HopKind::Record, t!("Fetch response")))
            }
            Payload::Request(Request::Fetch(fetch)) if !sender.is_confirmed => {
                let from = fetch.partitions.iter().find(|it| it.0 == *partition)?.1.offset;
                sender.offset.filter(|offset| *offset < from)?;
                self.copies[transit.from.index()].is_confirmed = true;
                Some((HopKind::Ack, t!("Fetch from offset {from}")))
            }
            Payload::Request(Request::Group(request)) => {
                let (GroupCall::OffsetCommit(offsets) | GroupCall::TxnOffsetCommit(offsets, ..)) =
                    &request.call
                else {
                    return None;
                };
                let committed = offsets.get(partition)?.offset;
                sender.fetched.filter(|offset| *offset < committed)?;
                self.copies[transit.from.index()].fetched = None;
                Some((HopKind::Ack, format!("{} {committed}", request.call.api_name())))
            }
            _ => None,
        }
    }
}
