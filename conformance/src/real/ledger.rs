//! What a client application has reported, over all its lives.

use crate::recording::{ErrorStreak, Ownership};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

/// As `Events.java` writes them.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    StandingBy,
    Started,
    Sent { count: u64 },
    Acked(Ack),
    Failed { error: String },
    Error { error: String },
    Received { count: u64 },
    Throttled { millis: u64 },
    Finished { partition: String, offset: i64 },
    SinkWritten { id: String, dedupes: bool },
    Assigned { partitions: Vec<String> },
    Revoked { partitions: Vec<String> },
    ReadReplicas { replicas: BTreeMap<String, i32> },
}

#[derive(Deserialize)]
pub struct Ack {
    pub id: String,
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
    #[serde(skip)]
    pub at: u64,
}

#[derive(Default)]
pub struct Ledger {
    pub sent: u64,
    pub acks: Vec<Ack>,
    pub failed: u64,
    pub errors: Vec<ErrorStreak>,
    pub received: u64,
    pub longest_throttle: u64,
    /// The partition and offset of each piece of work done.
    pub finished: Vec<(String, i64)>,
    /// When each write to the outside sink came, its event, and whether the sink deduplicates.
    pub sink_writes: Vec<(u64, String, bool)>,
    pub assigned: BTreeSet<String>,
    pub ownership: Vec<Ownership>,
    pub revoked: usize,
    /// By partition; -1 where it reads from the leader.
    pub read_replicas: BTreeMap<String, i32>,
}

impl Ledger {
    pub fn note(&mut self, at: u64, event: Event) {
        match event {
            Event::StandingBy | Event::Started => {}
            Event::Sent { count } => self.sent += count,
            Event::Acked(ack) => self.acks.push(Ack { at, ..ack }),
            Event::Failed { error } => {
                self.failed += 1;
                self.note(at, Event::Error { error });
            }
            Event::Error { error } => match self.errors.last_mut() {
                Some(streak) if streak.error == error => streak.count += 1,
                _ => self.errors.push(ErrorStreak { at, error, count: 1 }),
            },
            Event::SinkWritten { id, dedupes } => self.sink_writes.push((at, id, dedupes)),
            Event::Received { count } => self.received += count,
            Event::Throttled { millis } => {
                self.longest_throttle = self.longest_throttle.max(millis)
            }
            Event::Finished { partition, offset } => self.finished.push((partition, offset)),
            Event::Assigned { partitions } => self.assigned.extend(partitions),
            Event::ReadReplicas { replicas } => self.read_replicas = replicas,
            Event::Revoked { partitions } => {
                self.revoked += partitions.len();
                self.assigned.retain(|partition| !partitions.contains(partition));
            }
        }
        Ownership { at, partitions: self.assigned.len() }.append_to(&mut self.ownership);
    }

    pub fn note_exit(&mut self, at: u64) {
        self.assigned.clear();
        Ownership { at, partitions: 0 }.append_to(&mut self.ownership);
    }
}
