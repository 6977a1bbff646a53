//! Works out a partition's next state: who leads, and who is in the ISR and the ELR.

use std::rc::Rc;

use super::Controller;
use crate::collections::SortedSet;
use crate::ids::{Cause, NodeId, PartitionIndex, Text, TopicPartition};
use crate::kernel::Context;
use crate::metadata::{MetadataRecord, PartitionRegistration};
use crate::notes::{ChangeTrigger, Decision, Elected, Logged, PartitionDecision, QuorumLine};
use crate::protocol::ElectionType;
use crate::sabotage::BrokenRule;

/// The configs that decide a topic's elections.
#[derive(Clone, Copy)]
pub(super) struct TopicRules {
    min_isr: usize,
    pub allows_unclean: bool,
}

/// A change to one partition in the making, like Kafka's `PartitionChangeBuilder`. The caller edits
/// what it wants changed, and `Controller::decide` works out the rest.
pub(super) struct PartitionChange {
    pub partition: TopicPartition,
    pub before: Rc<PartitionRegistration>,
    /// Starts as a copy of `before`, for the caller to edit.
    pub target: PartitionRegistration,
    /// `None` keeps the current leader if it can stay, and allows no election of an arbitrary
    /// replica.
    pub election: Option<ElectionType>,
    /// A broker that is being withdrawn. It cannot lead, although its registration may still say
    /// that it is active.
    pub leaving: Option<NodeId>,
    rules: TopicRules,
}

impl PartitionChange {
    pub(super) fn new(
        partition: TopicPartition,
        before: Rc<PartitionRegistration>,
        rules: TopicRules,
    ) -> Self {
        let election = rules.allows_unclean.then_some(ElectionType::Unclean);
        Self { partition, target: (*before).clone(), before, election, leaving: None, rules }
    }

    /// Drops the old replicas once all the new ones are in the ISR. If the replication factor goes
    /// down, every replica that stays must be in the ISR.
    fn complete_reassignment(&mut self) {
        let target = &mut self.target;
        let staying = |replicas: &[NodeId]| -> Vec<NodeId> {
            replicas.iter().copied().filter(|replica| !target.removing.contains(replica)).collect()
        };
        let (isr, replicas) = (staying(&target.isr), staying(&target.replicas));
        let awaited =
            if target.adding.len() < target.removing.len() { &replicas } else { &target.adding };
        if target.is_reassigning()
            && !isr.is_empty()
            && awaited.iter().all(|replica| isr.contains(replica))
        {
            (target.isr, target.replicas, target.adding, target.removing) =
                (isr, replicas, Vec::new(), Vec::new());
        }
    }

    /// Works out the eligible leader replicas (KIP-966). While the ISR is below
    /// `min.insync.replicas` the high watermark stands still, so a replica that leaves the ISR then
    /// holds every committed record, and can safely lead. `crashed` shut down uncleanly and may
    /// have lost records, so it is left out.
    fn update_elr(&mut self, crashed: Option<NodeId>) {
        let (before, target) = (&self.before, &mut self.target);
        let is_eligible =
            |replica: &NodeId| !target.isr.contains(replica) && crashed != Some(*replica);
        // Kafka keeps even a replica that a reassignment has just removed, though it cannot lead.
        let candidates = before.elr.iter().chain(&before.isr).copied().filter(is_eligible);
        let sorted: SortedSet<NodeId> = candidates.collect();
        target.elr =
            if target.isr.len() < self.rules.min_isr { sorted.to_vec() } else { Vec::new() };
    }

    /// Picks the leader, and says on what grounds. In order of preference:
    ///
    /// 1. A member of the ISR, or of the ELR if the ISR is empty. The preferred replica comes first
    ///    in a preferred election, then the current leader, then the replicas in their order.
    /// 2. The last known leader, if the ISR and the ELR are both empty.
    /// 3. Any replica, if the election is unclean.
    fn elect(&self, is_fit: impl Fn(NodeId) -> bool) -> Option<(NodeId, Elected)> {
        let (before, target) = (&self.before, &self.target);
        // The ELR and the last known leader can outlast a reassignment away from them.
        let may_lead = |replica| target.replicas.contains(&replica) && is_fit(replica);
        let (pool, grounds) = if target.isr.is_empty() {
            (&target.elr, Elected::FromElr)
        } else {
            (&target.isr, Elected::FromIsr)
        };
        let preferred =
            target.replicas.first().filter(|_| self.election == Some(ElectionType::Preferred));
        let mut in_order =
            preferred.into_iter().chain(&before.leader).chain(&target.replicas).copied();
        let clean = in_order.find(|&replica| pool.contains(&replica) && may_lead(replica));
        let last_known =
            before.last_known_leader.filter(|&replica| pool.is_empty() && may_lead(replica));
        let unclean = target.replicas.iter().copied().find(|&replica| may_lead(replica));
        (clean.map(|replica| (replica, grounds)))
            .or(last_known.map(|replica| (replica, Elected::LastKnownLeader)))
            .or(unclean
                .filter(|_| self.election == Some(ElectionType::Unclean))
                .map(|replica| (replica, Elected::Unclean)))
    }
}

impl Controller {
    pub(super) fn topic_rules(&self, topic: &Text) -> TopicRules {
        let settings = self.image.topic_settings(topic, &self.spec.configs, None);
        // The controller counts partition 0's replicas for all of the topic's partitions.
        let first = self.image.partition(&TopicPartition::new(topic, PartitionIndex::FIRST));
        let min_isr = settings.effective_min_isr(first.map_or(0, |state| state.replicas.len()));
        TopicRules { min_isr, allows_unclean: settings.unclean_leader_election }
    }

    /// A change, yet to be edited, for each partition that `selects` picks.
    pub(super) fn begin_changes_where(
        &self,
        selects: impl Fn(&PartitionRegistration) -> bool,
    ) -> Vec<PartitionChange> {
        let mut changes: Vec<PartitionChange> = Vec::new();
        for (partition, state) in self.image.partitions().filter(|(_, state)| selects(state)) {
            let same_topic = changes.last().filter(|last| last.partition.topic == partition.topic);
            let rules =
                same_topic.map_or_else(|| self.topic_rules(&partition.topic), |last| last.rules);
            changes.push(PartitionChange::new(partition, state.clone(), rules));
        }
        changes
    }

    /// A change, yet to be edited, for this partition, if it exists.
    pub(super) fn begin_change(&self, partition: &TopicPartition) -> Option<PartitionChange> {
        let state = self.image.partition(partition)?.clone();
        Some(PartitionChange::new(partition.clone(), state, self.topic_rules(&partition.topic)))
    }

    /// Finishes a reassignment if it can, updates the ELR, elects a leader, raises the epochs, and
    /// writes the result. Every change to an existing partition's leader or ISR comes through here.
    /// Returns the new state, or `None` if nothing changes.
    pub(super) fn decide(
        &mut self,
        ctx: &mut Context,
        mut change: PartitionChange,
        trigger: ChangeTrigger,
        cause: Cause,
    ) -> Option<Rc<PartitionRegistration>> {
        let elr_enabled = self.image.elr_enabled();
        change.complete_reassignment();
        self.place_in_directories(&mut change.target);
        change.target.elr.clear();
        if elr_enabled {
            change.update_elr(
                change.leaving.filter(|_| matches!(trigger, ChangeTrigger::UncleanShutdown(_))),
            );
        }
        let mut winner = change.elect(|replica| {
            change.leaving != Some(replica)
                && self.image.is_active(replica)
                && self.is_in_online_directory(&change.before, replica)
        });
        if ctx.breaks(BrokenRule::ElectionIgnoresIsr)
            && winner.map(|(leader, _)| leader) != change.before.leader
        {
            let anyone =
                change.target.replicas.iter().rfind(|&&replica| self.image.is_active(replica));
            winner = anyone.map(|&replica| (replica, Elected::FromElr));
        }
        let PartitionChange { partition, before, mut target, rules, .. } = change;
        target.leader = winner.map(|(leader, _)| leader);
        let elected = winner.filter(|_| target.leader != before.leader).map(|(_, grounds)| grounds);
        if target.leader != before.leader {
            target.is_leader_unclean =
                matches!(elected, Some(Elected::LastKnownLeader | Elected::Unclean));
        }
        match (winner, elected) {
            (Some((leader, _)), Some(Elected::FromElr)) => {
                target.isr = vec![leader];
                target.elr.retain(|&replica| {
                    replica != leader || ctx.breaks(BrokenRule::ElrKeepsIsrMembers)
                });
            }
            (Some((leader, _)), Some(Elected::LastKnownLeader | Elected::Unclean)) => {
                (target.isr, target.elr) = (vec![leader], Vec::new());
            }
            _ => {}
        }
        // Without ELR the last member stays in the ISR, as the only replica that may lead again.
        if target.isr.is_empty() && !elr_enabled {
            target.isr.clone_from(&before.isr);
        }
        if elr_enabled {
            target.last_known_leader =
                before.last_known_leader.or(before.leader).filter(|_| target.leader.is_none());
        }
        if target == *before {
            return None;
        }
        // Every change raises the partition epoch. A change of ISR alone keeps the leader epoch.
        let lost_a_replica =
            before.replicas.iter().any(|replica| !target.replicas.contains(replica));
        if target.leader != before.leader || lost_a_replica {
            target.leader_epoch = target.leader_epoch.next();
        }
        target.partition_epoch = target.partition_epoch.next();
        // The note also names, as a cause, whatever emptied the ISR or began the reassignment.
        let lacked_isr = target.leader != before.leader && elected != Some(Elected::FromIsr);
        let earlier = before.isr_cause.filter(|_| lacked_isr || before.is_reassigning());
        let after = Rc::new(target.clone());
        let decision = PartitionDecision {
            partition: partition.clone(),
            before: before.clone(),
            after,
            trigger,
            elected,
            min_isr: rules.min_isr as u32,
        };
        let note = ctx.note(Decision::PartitionChanged(Box::new(decision)), &[cause, earlier]);
        if target.leader != before.leader {
            target.leader_cause = note;
        }
        if (&target.isr, &target.elr, &target.replicas)
            != (&before.isr, &before.elr, &before.replicas)
        {
            target.isr_cause = note;
        }
        let state = Rc::new(target);
        if elected.is_some() && state.is_leader_unclean {
            let (partition, after) = (partition.clone(), state.clone());
            ctx.log(Logged::Quorum(QuorumLine::UncleanElection { partition, before, after }), note);
        }
        self.write(MetadataRecord::PartitionChange(partition, state.clone()), note);
        Some(state)
    }
}
