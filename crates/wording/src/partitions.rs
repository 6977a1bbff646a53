//! A change to a partition's leader, ISR or replicas.

use highwater_engine::ids::{NodeId, is_internal_topic};
use highwater_engine::notes::{ChangeTrigger, Elected, PartitionDecision};
use highwater_engine::protocol::ElectionType;

use super::Importance::{Fault, Notable, Routine};
use super::Sentence;
use super::phrases::{brokers, id_set, partition_name};

pub(super) fn missing_from(ids: &[NodeId], other: &[NodeId]) -> Vec<NodeId> {
    ids.iter().copied().filter(|id| !other.contains(id)).collect()
}

pub(super) fn describe(change: &PartitionDecision) -> Sentence {
    let PartitionDecision { before, after, .. } = change;
    let name = partition_name(&change.partition);
    let left = missing_from(&before.isr, &after.isr);
    let is_reassignment =
        before.replicas != after.replicas || before.is_reassigning() != after.is_reassigning();
    let mut sentence = if before.leader != after.leader {
        leader_change(&name, change)
    } else if is_reassignment {
        reassignment(&name, change)
    } else if before.isr != after.isr {
        isr_change(&name, change, &left)
    } else {
        Notable.says(match &missing_from(&before.elr, &after.elr)[..] {
            [] => t!("The controller updates {name}."),
            gone => {
                t!("{} may no longer take over {name}{}.", brokers(gone), because(change.trigger))
            }
        })
    };
    let mut eligible = missing_from(&after.elr, &before.elr);
    // A reassignment can leave a former replica in the ELR, but only a replica is elected.
    eligible.retain(|broker| after.replicas.contains(broker));
    if !eligible.is_empty() {
        sentence.text += &t!(
            " The controller believes that {} still {count|has|have} every replicated record, and may elect {count|it|them} later (ELR).",
            brokers(&eligible),
            count = eligible.len()
        );
    }
    if is_internal_topic(&change.partition.topic) && sentence.importance == Notable {
        sentence.importance = Routine;
    }
    sentence
}

/// A clause that follows what happened.
fn because(trigger: ChangeTrigger) -> String {
    match trigger {
        ChangeTrigger::BrokerFenced(id) => t!(", because broker {id} was fenced"),
        ChangeTrigger::BrokerUnfenced(id) => t!(", now that broker {id} is back"),
        ChangeTrigger::ControlledShutdown(id) => t!(", because broker {id} is shutting down"),
        ChangeTrigger::BrokerRestarted(id) => t!(", because broker {id} restarted"),
        ChangeTrigger::UncleanShutdown(id) => {
            t!(", because broker {id} restarted uncleanly and may have lost records")
        }
        ChangeTrigger::UnknownDirectory(id) => t!(", because broker {id} has a new, empty disk"),
        ChangeTrigger::BrokerUnregistered(id) => t!(", because broker {id} was unregistered"),
        ChangeTrigger::PeriodicElection(ElectionType::Preferred) => {
            t!(", as its preferred replica (auto.leader.rebalance.enable)")
        }
        ChangeTrigger::PeriodicElection(ElectionType::Unclean) => {
            t!(", at the controller's periodic check")
        }
        ChangeTrigger::RequestedElection(_) => t!(", in the election that was asked for"),
        ChangeTrigger::Reassignment | ChangeTrigger::LeaderProposal => {
            t!(", as its reassignment completes")
        }
        ChangeTrigger::ReassignmentCancelled => t!(", because its reassignment was cancelled"),
    }
}

fn leader_change(name: &str, change: &PartitionDecision) -> Sentence {
    let after = &change.after;
    let because = match change.trigger {
        ChangeTrigger::BrokerUnfenced(id) if after.leader == Some(id) => {
            t!(", now that it is back")
        }
        trigger => because(trigger),
    };
    let Some(leader) = after.leader else {
        return Fault
            .says(t!("{name} is offline{because}: no in-sync replica is left to take over."));
    };
    let lead = t!(
        "Broker {leader} becomes leader of {name} in leader epoch {}{because}.",
        after.leader_epoch
    );
    match change.elected {
        Some(Elected::FromIsr) | None => Notable.says(t!("{lead} The ISR is {}.", id_set(&after.isr))),
        Some(Elected::FromElr) => Notable.says(t!(
            "{lead} The ISR was empty, but the controller believes that it has every replicated record (ELR)."
        )),
        Some(Elected::LastKnownLeader) => Fault.says(t!(
            "{lead} No replica is sure to be complete, so Kafka falls back on the last known leader, \
             even with unclean.leader.election.enable=false."
        )),
        Some(Elected::Unclean) => {
            let is_requested = matches!(change.trigger, ChangeTrigger::RequestedElection(_));
            let setting = if is_requested { "" } else { " (unclean.leader.election.enable)" };
            Fault.says(t!("{lead} This is an unclean election{setting}: it was not in the ISR, and whatever it lacks is lost."))
        }
    }
}

fn reassignment(name: &str, change: &PartitionDecision) -> Sentence {
    let after = &change.after;
    let replicas = brokers(&missing_from(&after.replicas, &after.removing));
    Notable.says(if change.trigger == ChangeTrigger::ReassignmentCancelled {
        t!("The reassignment of {name} is cancelled. It stays on {replicas}.")
    } else if after.is_reassigning() {
        t!("{name} begins to move to {replicas}. The move completes when the new replicas are in the ISR.")
    } else {
        t!("The reassignment of {name} is complete. It is now on {replicas}.")
    })
}

fn isr_change(name: &str, change: &PartitionDecision, left: &[NodeId]) -> Sentence {
    let isr = id_set(&change.after.isr);
    if left.is_empty() {
        let joined = brokers(&missing_from(&change.after.isr, &change.before.isr));
        return Notable.says(t!("The ISR of {name} grows to {isr}: {joined} caught up."));
    }
    let reason = match change.trigger {
        ChangeTrigger::LeaderProposal => {
            t!(", because {} fell behind (replica.lag.time.max.ms)", brokers(left))
        }
        trigger => because(trigger),
    };
    Notable.says(t!("The ISR of {name} shrinks to {isr}{reason}."))
}
