//! "Why?": a walk back along the causes that the engine noted, and what a stuck thing waits for.

mod alert;
mod cleaning;
mod clients;
mod copies;
mod debrief;
mod follower;
mod group;
mod metric;
mod outcomes;
mod outside;
mod record;
mod resources;
mod sentences;
mod transaction;
mod wait_sentences;
mod waiting;

pub(crate) use cleaning::Uncleaned;
pub(crate) use clients::ClientWait;
pub use debrief::Debrief;
pub(crate) use follower::FollowerRead;
use std::fmt;

use highwater_engine::World;
use highwater_engine::collections::SortedSet;
use highwater_engine::ids::{Cause, HostId, NoteId, Offset, Text, TopicPartition};
use highwater_engine::log::RecordId;
use highwater_engine::metrics::Metric;
use highwater_engine::notes::{AuditNote, ChangeTrigger, Decision, Note, NoteKind};
use highwater_engine::time::{Countdown, Millis};
pub use outcomes::{Effect, MoveOutcome};
pub(crate) use record::RecordEvent;
pub(crate) use transaction::TransactionWait;
pub(crate) use waiting::Obstacle;

use highwater_session::Session;
use highwater_syntax::Alert;
use highwater_wording as wording;
use highwater_wording::phrases::timed;

/// The nearest causes are kept, and beyond this many only what the user did.
const CAUSES_TOLD: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Record(RecordId),
    /// Any event: an election, an ISR change, an error, a rebalance.
    Note(NoteId),
    Leader(TopicPartition),
    Isr(TopicPartition),
    /// Whether it is stalled, and on what.
    Partition(TopicPartition),
    /// A node's state, or a client's last error and what holds it up.
    Host(HostId),
    /// Its last rebalance, and what it waits for.
    Group(Text),
    /// What a group made of one offset: skipped it, did it twice, or has yet to reach it.
    Consumption {
        group: Text,
        partition: TopicPartition,
        offset: Offset,
    },
    /// An offset that a transaction marker takes.
    Marker(TopicPartition, Offset),
    /// What emptied this offset of a broker's log.
    Gap {
        host: HostId,
        partition: TopicPartition,
        offset: Offset,
    },
    Quorum,
    /// What one process reports of itself.
    Metric(HostId, Metric),
    Alert(Alert),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub at: Millis,
    /// Names the config that decided it, where one did.
    pub text: String,
    /// The user did this, or set it up to happen.
    pub is_users: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wait {
    pub text: String,
    /// Set where a timeout will end it.
    pub countdown: Option<Countdown>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    pub title: String,
    /// What a metric or an alert means, and what it counts. Empty for other subjects.
    pub remarks: Vec<String>,
    /// Oldest first.
    pub steps: Vec<Step>,
    /// Empty unless the subject is stuck now.
    pub waits: Vec<Wait>,
}

/// As a terminal shows it.
impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.title)?;
        self.steps.iter().try_for_each(|step| write!(out, "\n{}", timed(step.at, &step.text)))?;
        self.waits.iter().try_for_each(|wait| write!(out, "\n{}", wait.text))
    }
}

/// What is known of a subject, before it is put into words.
#[derive(Default)]
struct Evidence {
    causes: Vec<Cause>,
    events: Vec<(Millis, RecordEvent)>,
    obstacles: Vec<Obstacle>,
    remarks: Vec<String>,
}

pub fn explain(session: &Session, subject: &Subject) -> Explanation {
    let world = session.world();
    let mut evidence = Evidence::default();
    let state = |partition| world.metadata().partition(partition);
    match subject {
        Subject::Record(id) => record::gather(session, *id, &mut evidence),
        Subject::Note(id) => match world.notes().get(*id).and_then(first_record) {
            Some(record) => {
                record::gather(session, record, &mut evidence);
                evidence.causes.push(Some(*id));
            }
            None if world.notes().get(*id).is_none() => {
                evidence.events.push((world.now(), RecordEvent::Forgotten))
            }
            None => evidence.causes.push(Some(*id)),
        },
        Subject::Leader(partition) | Subject::Isr(partition) | Subject::Partition(partition) => {
            let is_about_leader = matches!(subject, Subject::Leader(_));
            evidence.causes.extend(
                state(partition).map(|state| {
                    if is_about_leader { state.leader_cause } else { state.isr_cause }
                }),
            );
            match is_about_leader {
                true => _ = waiting::of_leader(session, partition, &mut evidence),
                false => waiting::of_partition(session, partition, &mut evidence),
            }
            if !is_about_leader {
                copies::of_outsiders(world, partition, &mut evidence);
            }
            if matches!(subject, Subject::Partition(_)) {
                transaction::of_partition(session, partition, None, &mut evidence);
            }
        }
        Subject::Host(host) => waiting::of_host(session, world.host(*host), &mut evidence),
        Subject::Group(name) => {
            group::of_group(session, name, &mut evidence);
            group::of_readers(session, name, &mut evidence);
            for host in world
                .hosts()
                .filter(|it| it.kafka_consumer().is_some_and(|it| it.settings.group == *name))
            {
                transaction::of_consumer(session, host, &mut evidence);
            }
        }
        Subject::Consumption { group, partition, offset } => {
            group::of_consumption(session, group, partition, *offset, &mut evidence)
        }
        Subject::Marker(partition, offset) => {
            transaction::of_offset(session, partition, *offset, &mut evidence)
        }
        Subject::Gap { host, partition, offset } => {
            cleaning::of_gap(session, *host, partition, *offset, &mut evidence)
        }
        Subject::Quorum => waiting::of_quorum(session, &mut evidence),
        Subject::Alert(of) => alert::gather(session, *of, &mut evidence),
        Subject::Metric(host, of) => metric::gather(session, world.host(*host), *of, &mut evidence),
    }
    let mut steps = chain(session, &evidence.causes);
    for (at, event) in &evidence.events {
        // What the user did in the same millisecond came after the record's own event.
        let place = steps.partition_point(|step| {
            step.at < *at || step.at == *at && !step.is_users && event.follows_its_peers()
        });
        steps.insert(
            place,
            Step {
                at: *at,
                text: sentences::record_event(world, event),
                is_users: matches!(
                    event,
                    RecordEvent::Unacceptable(_) | RecordEvent::Stamped { .. }
                ),
            },
        );
    }
    let wait = |obstacle: &Obstacle| Wait {
        text: sentences::obstacle(world, obstacle),
        countdown: obstacle.countdown(),
    };
    // Without a quorum no other wait can end, so it is told first.
    evidence.obstacles.sort_by_key(|obstacle| !matches!(obstacle, Obstacle::Quorum { .. }));
    let mut waits: Vec<Wait> = Vec::new();
    for wait in evidence.obstacles.iter().map(wait) {
        if !waits.contains(&wait) {
            waits.push(wait);
        }
    }
    let title = sentences::title(world, subject, &evidence.obstacles);
    Explanation { title, remarks: evidence.remarks, steps, waits }
}

/// One subject for each group of records that is still lost, duplicated, reordered or skipped.
pub fn findings(world: &World) -> impl Iterator<Item = Subject> {
    let still_holds = |(id, note): &(NoteId, &Note)| {
        if let NoteKind::Audit(AuditNote::PreloadedLost { partition, .. }) = &note.kind {
            return world.auditor().has_lost_preloaded(partition);
        }
        let fate = first_record(note).and_then(|record| world.auditor().record(record));
        fate.is_some_and(|fate| [fate.lost, fate.duplicated, fate.reordered].contains(&Some(*id)))
    };
    world
        .notes()
        .since(NoteId::FIRST)
        .filter(still_holds)
        .map(|(id, _)| Subject::Note(id))
        .chain(group::skipped(world))
}

pub fn first_record(note: &Note) -> Option<RecordId> {
    match note.kind {
        NoteKind::Audit(
            AuditNote::Lost { first, .. }
            | AuditNote::Duplicated { first, .. }
            | AuditNote::Reordered { first, .. },
        ) => Some(first),
        _ => None,
    }
}

fn chain(session: &Session, causes: &[Cause]) -> Vec<Step> {
    let world = session.world();
    let mut queue: Vec<NoteId> = causes.iter().flatten().copied().collect();
    let (mut seen, mut told, mut next) = (SortedSet::new(), SortedSet::new(), 0);
    let mut has_reached_user = false;
    while let Some(&id) = queue.get(next).filter(|_| told.len() < CAUSES_TOLD || !has_reached_user)
    {
        next += 1;
        let Some(note) = world.notes().get(id).filter(|_| seen.insert(id)) else { continue };
        queue.extend(&note.causes);
        // Every chain of causes reaches the topic's creation, so that is not treated as the user's
        // doing.
        let is_creation = matches!(note.kind, NoteKind::Decided(Decision::TopicCreated { .. }));
        has_reached_user |= is_users(note) && !is_creation;
        let only_repeats = matches!(note.kind, NoteKind::Committed(_))
            || matches!(note.kind, NoteKind::Exited(_)) && !wording::is_event(note);
        if !only_repeats && (told.len() < CAUSES_TOLD || is_users(note)) {
            told.insert(id);
        }
    }
    let in_effect: SortedSet<NoteId> = told.iter().map(|&id| taking_effect(world, id)).collect();
    let step = |&id: &NoteId| {
        let note = world.notes().get(id)?;
        let decided = if let NoteKind::Committed(decision) = note.kind { decision } else { id };
        let is_users = world.notes().get(decided).is_some_and(is_users);
        Some(Step { at: note.at, text: session.describe(id, note).text, is_users })
    };
    in_effect.iter().filter_map(step).collect()
}

/// A decision is told at its commit, as in the list of events.
fn taking_effect(world: &World, id: NoteId) -> NoteId {
    let is_decision =
        world.notes().get(id).is_some_and(|note| matches!(note.kind, NoteKind::Decided(_)));
    let mut later = world.notes().since(id).take_while(|_| is_decision);
    later
        .find(|(_, note)| matches!(note.kind, NoteKind::Committed(of) if of == id))
        .map_or(id, |(commit, _)| commit)
}

/// Whether the note is an action, a command's effect, or something that a setting alone brings about.
fn is_users(note: &Note) -> bool {
    use ChangeTrigger::*;
    match &note.kind {
        NoteKind::Action(_) => true,
        NoteKind::Decided(Decision::PartitionChanged(change)) => {
            matches!(
                change.trigger,
                RequestedElection(_) | PeriodicElection(_) | Reassignment | ReassignmentCancelled
            )
        }
        NoteKind::Decided(
            Decision::BrokerRegistered { .. }
            | Decision::DirectoryAssigned { .. }
            | Decision::BrokerUnfenced(_)
            | Decision::BrokerFenced { .. }
            | Decision::ControlledShutdownBegan(_),
        ) => false,
        NoteKind::Decided(_) => true,
        _ => false,
    }
}
