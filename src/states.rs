//! The word and the colour of each state, which the stage and the inspector share.

use highwater_script::view::{Health, RaftRole, TransactionPhase};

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
