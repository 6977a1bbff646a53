//! What the controller decides about brokers, topics and configs.

use highwater_engine::config::is_secret;
use highwater_engine::ids::is_internal_topic;
use highwater_engine::metadata::{ConfigResource, ELR_VERSION};
use highwater_engine::notes::{Decision, FencingReason};

use super::Importance::{Fault, Notable, Routine};
use super::phrases::duration;
use super::{Sentence, partitions, quotas};

pub(super) fn describe(decision: &Decision) -> Sentence {
    match decision {
        Decision::BrokerRegistered { broker, clean_shutdown: None } => {
            Routine.says(t!("Broker {broker} registers with the controller."))
        }
        Decision::BrokerRegistered { broker, clean_shutdown: Some(true) } => {
            Routine.says(t!("Broker {broker} registers again, after a clean shutdown."))
        }
        Decision::BrokerRegistered { broker, clean_shutdown: Some(false) } => Notable.says(t!(
            "Broker {broker} registers again. Its shutdown was not clean, so the controller no \
             longer trusts its logs to be complete."
        )),
        Decision::BrokerUnfenced(broker) => Notable.says(t!(
            "The controller unfences broker {broker}: it may lead partitions and join ISRs."
        )),
        Decision::BrokerFenced { broker, reason: FencingReason::SessionExpired(silence) } => Fault.says(t!(
            "The controller fences broker {broker}: no heartbeat for {} (broker.session.timeout.ms). It now counts as down.",
            duration(*silence)
        )),
        Decision::BrokerFenced { broker, reason: FencingReason::ShutDown } => {
            Routine.says(t!("The controller fences broker {broker}, and lets it shut down."))
        }
        Decision::BrokerFenced { broker, reason: FencingReason::Requested } => {
            Routine.says(t!("Broker {broker} asks to be fenced until it has loaded its logs."))
        }
        Decision::ControlledShutdownBegan(broker) => Notable.says(t!(
            "Broker {broker} asks to shut down, so the controller moves its work to other brokers first."
        )),
        Decision::BrokerUnregistered(broker) => {
            Notable.says(t!("Broker {broker} is unregistered, and no longer part of the cluster."))
        }
        Decision::DirectoryAssigned { broker, replicas } => Routine.says(t!(
            "Broker {broker} reports that {replicas} of its replicas {replicas|is|are} now in a new log directory."
        )),
        Decision::TopicCreated { topic, partitions, replication_factor } => {
            let importance = if is_internal_topic(topic) { Routine } else { Notable };
            importance.says(t!(
                "Topic {topic} is created, with {partitions} {partitions|partition|partitions} and replication factor {replication_factor}."
            ))
        }
        Decision::TopicDeleted(topic) => Notable.says(t!("Topic {topic} is deleted.")),
        Decision::PartitionsAdded { topic, count } => Notable.says(t!(
            "Topic {topic} now has {count} partitions, so a key may go to a different one than before."
        )),
        Decision::ConfigChanged { resource, name, value } => {
            let owner = match resource {
                ConfigResource::Cluster => t!("the cluster"),
                ConfigResource::Broker(id) => t!("broker {id}"),
                ConfigResource::Group(group) => t!("group {group}"),
                ConfigResource::Topic(topic) => t!("topic {topic}"),
            };
            let importance = if name.contains(".throttled.") { Routine } else { Notable };
            importance.says(match value {
                Some(_) if is_secret(name) => t!("{name} is changed for {owner}."),
                Some(value) => t!("{name} is now {value} for {owner}."),
                None => t!("{name} is back to its default for {owner}."),
            })
        }
        Decision::FeatureChanged { name, level } => Notable.says(match (*name == ELR_VERSION, level) {
            (true, 0) => t!("Eligible leader replicas are switched off ({name}=0)."),
            (true, _) => t!("Eligible leader replicas are switched on ({name}={level})."),
            (false, _) => t!("Feature {name} is now at level {level}."),
        }),
        Decision::QuotaChanged(change) => quotas::changed(change),
        Decision::VoterAdded(id) => Notable.says(t!("Controller {id} joins the quorum as a voter.")),
        Decision::VoterRemoved(id) => Notable.says(t!("Controller {id} is no longer a voter.")),
        Decision::PartitionChanged(change) => partitions::describe(change),
    }
}
