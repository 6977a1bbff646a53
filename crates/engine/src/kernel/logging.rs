//! A process's own log.
//!
//! For as long as a fault lasts, Kafka repeats some lines many times a second. Such a line is noted
//! once for each cause, so a long outage makes no more notes than a short one.

use super::Context;
use crate::channels::Channel;
use crate::collections::SortedSet;
use crate::ids::{Cause, LeaderEpoch, NodeId, TopicPartition};
use crate::notes::{Disconnection, LifecycleLine, Logged, QuorumState};

/// What the repeats of a line have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Repeat {
    Disconnected(Channel, Disconnection),
    Lifecycle(LifecycleLine),
    Transition(LeaderEpoch, QuorumState),
    NotEnoughReplicas(TopicPartition),
    /// With the error's name.
    Retrying(TopicPartition, &'static str),
    CoordinatorLost(NodeId),
    CommitFailed,
}

/// The repeating lines that a process has logged, each with its cause.
pub(crate) type Repeats = SortedSet<(Repeat, Cause)>;

impl Context<'_> {
    pub(crate) fn log(&mut self, line: Logged, cause: Cause) {
        if !self.is_halted {
            self.note(line, &[cause]);
        }
    }

    /// Whether this process has yet to log such a line for this cause. From now on it has.
    pub(crate) fn is_first(&mut self, repeat: Repeat, cause: Cause) -> bool {
        self.repeats.insert((repeat, cause))
    }

    /// If the end of this connection is to be logged, the fault that explains it.
    pub(crate) fn disconnection_to_log(
        &mut self,
        channel: Channel,
        reason: Disconnection,
    ) -> Option<Cause> {
        let (peer, now) = (channel.node, self.now());
        let since = now.saturating_sub(reason.longest_delay());
        // A healthy peer may have been waiting for a third node before it could answer.
        let waited = || self.blame_any_link_of(peer.addressed(), since);
        let cause = (self.blame(peer, now).or_else(|| self.blame(peer, since)))
            .or_else(|| (reason == Disconnection::RequestTimedOut).then(waited)?);
        let is_news = reason != Disconnection::Dropped
            && self.is_first(Repeat::Disconnected(channel, reason), cause);
        is_news.then_some(cause)
    }
}
