//! The word and the colour of each state, which the stage and the inspector share.

use highwater_analysis::view::{Health, Part, RaftRole, TransactionPhase, Work, WorkState};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Info,
    Good,
    Warn,
    Bad,
    /// Something believed that is no longer so.
    Stale,
    Leader,
}

impl Tone {
    /// The value of a `data-tone`.
    pub fn name(self) -> &'static str {
        match self {
            Tone::Plain => "plain",
            Tone::Info => "info",
            Tone::Good => "good",
            Tone::Warn => "warn",
            Tone::Bad => "bad",
            Tone::Stale => "stale",
            Tone::Leader => "leader",
        }
    }
}

pub fn health(health: Health) -> (Tone, String) {
    match health {
        Health::Healthy => (Tone::Good, t!("Healthy")),
        Health::UnderReplicated => (Tone::Warn, t!("Under-replicated")),
        Health::UnderMinIsr => (Tone::Bad, t!("Below min ISR")),
        Health::Offline => (Tone::Bad, t!("Offline")),
    }
}

pub fn raft_role(role: RaftRole) -> (Tone, String) {
    match role {
        RaftRole::Leader => (Tone::Good, t!("Active")),
        RaftRole::StaleLeader => (Tone::Stale, t!("Thinks it leads")),
        RaftRole::Follower => (Tone::Plain, t!("Follower")),
        RaftRole::Prospective => (Tone::Warn, t!("Prospective")),
        RaftRole::Candidate => (Tone::Warn, t!("Candidate")),
        RaftRole::Unattached => (Tone::Warn, t!("Unattached")),
        RaftRole::Resigned => (Tone::Warn, t!("Resigned")),
        RaftRole::Observer => (Tone::Info, t!("Observer")),
    }
}

pub fn transaction_phase(phase: TransactionPhase) -> (Tone, String) {
    match phase {
        TransactionPhase::Initializing => (Tone::Warn, t!("Initializing")),
        TransactionPhase::Ready => (Tone::Plain, t!("No transaction")),
        TransactionPhase::Open => (Tone::Info, t!("In a transaction")),
        TransactionPhase::Committing => (Tone::Info, t!("Committing")),
        TransactionPhase::Aborting => (Tone::Warn, t!("Aborting")),
        TransactionPhase::MustAbort => (Tone::Bad, t!("Failed: must abort")),
        TransactionPhase::Failed => (Tone::Bad, t!("Failed: must restart")),
        TransactionPhase::Zombie => (Tone::Stale, t!("Fenced, and unaware")),
        TransactionPhase::Fenced => (Tone::Bad, t!("Fenced")),
        TransactionPhase::TimedOut => (Tone::Stale, t!("Aborted, and unaware")),
    }
}

/// Its `data-part`, and its name in words.
pub fn part_wording(part: Part) -> (&'static str, String) {
    match part {
        Part::Open => ("open", t!("open transaction")),
        Part::Committed => ("committed", t!("committed transaction")),
        Part::Aborted => ("aborted", t!("aborted")),
        Part::CommitMarker => ("commit-marker", t!("commit marker")),
        Part::AbortMarker => ("abort-marker", t!("abort marker")),
    }
}

/// Its `data-work`, and its name in words.
pub fn work_wording(state: WorkState) -> (&'static str, String) {
    match state {
        WorkState::Unfinished => ("unfinished", t!("polled, unfinished")),
        WorkState::Finished => ("finished", t!("finished")),
        WorkState::AtRisk => ("at-risk", t!("committed, unfinished")),
        WorkState::Skipped => ("skipped", t!("skipped")),
        WorkState::Reprocessed => ("reprocessed", t!("reprocessed")),
        WorkState::Unreadable => ("unreadable", t!("cannot be read")),
        WorkState::Available => ("available", t!("available")),
        WorkState::Acquired => ("acquired", t!("acquired")),
        WorkState::Acknowledged => ("acknowledged", t!("acknowledged")),
        WorkState::Archived => ("archived", t!("archived")),
    }
}

pub fn work_description(work: &Work) -> String {
    use WorkState::*;
    let mut words = t!("Offset {0}: {1}", work.offset, work_wording(work.state).1);
    if matches!(work.state, Available | Acquired | Acknowledged | Archived) {
        words += &t!(", delivery count {0}", work.deliveries);
    }
    words
}
