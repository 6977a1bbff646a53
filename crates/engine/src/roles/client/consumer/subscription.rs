//! What a consumer asks its group for, and the partitions that it takes and gives up.

use std::rc::Rc;

use super::{ConsumerState, Position};
use crate::config::{Assignor, ConsumerSettings};
use crate::ids::{Cause, NO_GENERATION, Text, TopicPartition};
use crate::internal_topics::{GroupProtocol, Partitions, Subscription};
use crate::kernel::Context;
use crate::notes::{ClientLine, GroupEvent};
use crate::observations::GroupObservation;
use crate::specs::{ConsumerSpec, RecordSource};

/// What the consumer tells the coordinator about itself when it first joins.
pub(super) fn subscription(
    spec: &ConsumerSpec,
    settings: &ConsumerSettings,
    client_id: &Text,
) -> Subscription {
    let instance = Some(settings.instance.clone()).filter(|instance| !instance.is_empty());
    let group = if settings.group.is_empty() { "null" } else { &settings.group };
    let default_id = ["consumer-", group, "-", instance.as_deref().unwrap_or("1")].concat();
    Subscription {
        protocol: match settings.protocol.eq_ignore_ascii_case("consumer") {
            _ if spec.is_share() => GroupProtocol::Share,
            true => GroupProtocol::Consumer,
            false => GroupProtocol::Classic,
        },
        client_id: if client_id.is_empty() { default_id.into() } else { client_id.clone() },
        instance,
        topics: match &spec.source {
            RecordSource::Topics(topics) => topics.clone(),
            RecordSource::Assign(_) => Vec::new(),
        },
        rack: Some(settings.rack.clone()).filter(|rack| !rack.is_empty()),
        assignors: settings.assignors.split(',').filter_map(Assignor::of_class).collect(),
        remote_assignor: settings.remote_assignor.clone(),
        session_timeout: settings.session_timeout,
        rebalance_timeout: settings.max_poll_interval,
        generation: NO_GENERATION,
        ..Subscription::default()
    }
}

impl ConsumerState {
    pub(super) fn owned(&self) -> Partitions {
        Rc::new(self.positions.keys().cloned().collect())
    }

    /// Adds the partitions that the consumer does not have yet (`onPartitionsAssigned`).
    pub(super) fn take_partitions(&mut self, ctx: &mut Context, partitions: &[TopicPartition]) {
        let new = partitions.iter().filter(|partition| !self.positions.contains_key(partition));
        let partitions: Partitions = Rc::new(new.cloned().collect());
        if partitions.is_empty() {
            return self.log_callback(ctx, ClientLine::Assigned(partitions), self.cause);
        }
        let cause = self.note(ctx, GroupEvent::Assigned(partitions.clone()), self.cause);
        self.log_callback(ctx, ClientLine::Assigned(partitions.clone()), cause);
        for partition in partitions.iter() {
            self.network.track_topic(&partition.topic);
            self.positions.insert(partition.clone(), Position::new(cause));
        }
        let member = self.is_subscribed().then(|| self.member_id.clone());
        self.observe(ctx, GroupObservation::Assigned { partitions, member, cause });
    }

    /// Drops the chosen partitions, and returns whether there were any. `lost` means that the
    /// member is already out of the group: Kafka calls `onPartitionsLost`, and not
    /// `onPartitionsRevoked`.
    pub(super) fn give_up_partitions(
        &mut self,
        ctx: &mut Context,
        is_chosen: &dyn Fn(&TopicPartition) -> bool,
        lost: bool,
    ) -> bool {
        let chosen = self.positions.keys().filter(|partition| is_chosen(partition));
        let partitions: Partitions = Rc::new(chosen.cloned().collect());
        if partitions.is_empty() {
            return false;
        }
        self.positions.retain(|partition, _| !is_chosen(partition));
        let revoked = GroupEvent::Revoked { partitions: partitions.clone(), lost };
        let cause = self.note(ctx, revoked, self.cause);
        let line = if lost { ClientLine::Lost } else { ClientLine::Revoked };
        self.log_callback(ctx, line(partitions.clone()), cause);
        self.observe(ctx, GroupObservation::Revoked { partitions, cause });
        true
    }

    /// Logs a call of the rebalance listener, which only a member of a consumer group has.
    fn log_callback(&self, ctx: &mut Context, line: ClientLine, cause: Cause) {
        if self.is_subscribed() && !self.is_share() {
            self.network.log(ctx, line, cause);
        }
    }
}
