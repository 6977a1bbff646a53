//! What the stage shows of groups, as plain data.

use highwater_engine::ids::{NodeId, PartitionIndex};
use std::fmt::{self, Display, Formatter};

use strum::IntoStaticStr;

use super::{Contact, Countdown, Output, Process, Transaction};

/// A consumer group or share group, or with no id the consumers that belong to none.
#[derive(Clone, PartialEq)]
pub struct Group {
    pub id: Option<String>,
    pub is_share: bool,
    /// Kafka's name for it, such as `Stable`; none while no coordinator has the group.
    pub state: Option<&'static str>,
    pub countdown: Option<Countdown>,
    pub coordinator: Option<NodeId>,
    /// Partitions of any topic that have had an owner and have none now.
    pub standing_still: usize,
    /// One for each column.
    pub progress: Vec<Option<Progress>>,
    pub consumers: Vec<Consumer>,
    pub controls: Vec<GroupControl>,
}

#[derive(Clone, PartialEq)]
pub struct Consumer {
    pub process: Process,
    pub is_joining: bool,
    /// Where it writes, if it is a processor.
    pub output: Option<Output>,
    pub transaction: Option<Transaction>,
    /// One for each column: whether it is read_committed, and has read up to an open transaction.
    pub held_back: Vec<bool>,
    /// How many partitions it takes for its own, and which of them are of the topic in focus.
    pub assigned: usize,
    pub owned: Vec<PartitionIndex>,
    /// Its values of the controls on which the members differ.
    pub own_settings: Vec<OwnSetting>,
    /// One for each column: the next offset that it will read, if it owns the partition.
    pub positions: Vec<Option<i64>>,
    /// A real application's positions cannot be seen, only how many records it has been sent.
    pub fetched: Option<u64>,
    pub rack: Option<String>,
    /// One for each column.
    pub followers: Vec<Option<FollowerRead>>,
    /// One for each column.
    pub contacts: Vec<Option<Contact>>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct FollowerRead {
    pub broker: NodeId,
    /// How long after the leader it last learned of a commit. None while it does not answer.
    pub delay_ms: Option<u64>,
}

/// A group's way through one partition.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct Progress {
    /// For a share group, its start offset.
    pub committed: Option<i64>,
    pub standstill: Standstill,
    /// The records on the axis that it has reached.
    pub work: Vec<Work>,
    pub skipped: Tally,
    pub reprocessed: Tally,
}

/// Milliseconds without an owner.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Standstill {
    Now(u64),
    Past { count: u32, last_ms: u64 },
}

impl Default for Standstill {
    fn default() -> Standstill {
        Standstill::Past { count: 0, last_ms: 0 }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub struct Tally {
    pub records: i64,
    /// Where the latest run of them starts.
    pub latest: i64,
}

#[derive(Clone, PartialEq, Hash)]
pub struct Work {
    pub offset: i64,
    pub state: WorkState,
    /// A share record's delivery count, and the member that holds its lock.
    pub deliveries: u16,
    pub holder: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum WorkState {
    Unfinished,
    Finished,
    /// Unfinished and below the committed offset, so that a crash would skip it.
    AtRisk,
    Skipped,
    Reprocessed,
    /// A member's deserializer throws on it, so the member gets no further.
    Unreadable,
    // A share record's states.
    Available,
    Acquired,
    Acknowledged,
    Archived,
}

/// A switch for one setting of all of a group's members.
#[derive(Clone, PartialEq, Hash)]
pub struct GroupControl {
    pub setting: MemberSetting,
    pub values: &'static [&'static str],
    pub current: Option<String>,
}

/// What a group's controls can change in its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum MemberSetting {
    Protocol,
    Assignor,
    Commit,
    Work,
    #[strum(serialize = "isolation.level")]
    Isolation,
    Transaction,
    Offsets,
    Sink,
    Ack,
}

impl MemberSetting {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// One member's value of a setting. It is shown as `ack=release`.
#[derive(Clone, PartialEq, Hash)]
pub struct OwnSetting {
    pub setting: MemberSetting,
    pub value: String,
}

impl Display for OwnSetting {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}={}", self.setting.name(), self.value)
    }
}
