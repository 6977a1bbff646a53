//! Undoes every fault as an operator would, and demands that the cluster recovers.

use highwater_engine::World;
use highwater_engine::inspect::{BrokerState, Host, ProcessStatus, SendOutcome};
use highwater_engine::metadata::PartitionRegistration;
use highwater_engine::specs::{CommitStyle, HostSpec};
use highwater_session::Session;

use crate::{Case, client_limits, deletions, groups, play, resources, transactions};

/// How long to wait after each round of repairs. Later waits are long, since a controlled shutdown
/// that no controller answers takes five minutes.
const ROUNDS_IN_SECONDS: [u64; 14] = [5, 5, 5, 5, 10, 10, 20, 20, 40, 60, 120, 120, 30, 30];

pub fn heal(session: &mut Session, case: &Case) {
    play(session, "heal");
    resources::repair(session);
    for seconds in ROUNDS_IN_SECONDS {
        let repairs = session.world().hosts().filter_map(|host| repair(session.world(), host));
        let repairs = client_limits::repairs(session).into_iter().chain(repairs);
        let repairs: Vec<String> = repairs.chain(unclean_election(session)).collect();
        let is_settled =
            |host: &Host| host.status == ProcessStatus::Running && has_nothing_pending(host);
        if repairs.is_empty()
            && !session.has_jobs()
            && session.world().hosts().all(is_settled)
            && is_healthy(session)
        {
            break;
        }
        repairs.iter().for_each(|line| play(session, line));
        play(session, &format!("wait {seconds}s"));
    }
    client_limits::wait_out_throttles(session);
    deletions::create_missing(session, case);
    for line in health_expectations(session) {
        play(session, &line);
    }
    demand_that_writes_work(session);
    transactions::settle(session, case.is_survivable);
    demand_that_replicas_agree(session);
    groups::settle(session);
}

/// The line that brings a host back, or stops its load. A broker that gave up registering is started
/// again too, as Kafka leaves that to the operator.
fn repair(world: &World, host: &Host) -> Option<String> {
    let name = &host.name;
    match (host.consumer(), host.producer()) {
        _ if host.paused => Some(format!("resume {name}")),
        _ if host.is_down() => Some(format!("start {name}")),
        (None, Some(application)) if application.rate.records > 0 => {
            Some(format!("set {name} rate=0/s"))
        }
        (Some(application), _) if application.handlers.work > 0 => {
            Some(format!("set {name} work=0ms"))
        }
        // It would retry a commit for a partition that is gone, for ever.
        (Some(application), _)
            if matches!(application.spec.commit, CommitStyle::AsyncRetry(_))
                && (application.consumer.state.subscription.topics.iter())
                    .any(|topic| deletions::was_deleted(world, topic)) =>
        {
            Some(format!("set {name} commit=async"))
        }
        _ => None,
    }
}

/// An election for an offline partition with no replica in its ISR or ELR. Every other partition
/// must get a leader without help.
fn unclean_election(session: &Session) -> Option<String> {
    let metadata = session.world().metadata();
    let all_back = metadata.brokers.keys().all(|&broker| metadata.is_active(broker));
    let mut offline = metadata.partitions().filter(|(_, state)| state.leader.is_none());
    let has_no_candidate = |state: &PartitionRegistration| {
        state
            .replicas
            .iter()
            .all(|replica| !state.isr.contains(replica) && !state.elr.contains(replica))
    };
    let (partition, _) = offline.find(|(_, state)| all_back && has_no_candidate(state))?;
    let (topic, index) = (partition.topic, partition.partition);
    Some(format!(
        "kafka-leader-election.sh --election-type unclean --topic {topic} --partition {index}"
    ))
}

fn has_nothing_pending(host: &Host) -> bool {
    // A processor's output is awaited with its transactions.
    let producer = host.producer().filter(|_| host.consumer().is_none());
    host.has_process() && producer.is_none_or(|it| it.blocked.is_none() && it.producer.is_drained())
}

/// Facts about the cluster, each with the value that it has when all is well.
fn health_facts(session: &Session) -> Vec<(String, &'static str)> {
    let brokers = session
        .world()
        .hosts()
        .filter(|host| host.server_spec().is_some_and(|spec| spec.is_broker));
    let mut signs: Vec<_> =
        brokers.map(|host| (format!("fenced {}", host.name), "false")).collect();
    signs.extend([
        ("offline-partitions cluster".into(), "0"),
        ("under-replicated cluster".into(), "0"),
    ]);
    signs
}

fn is_healthy(session: &Session) -> bool {
    let is_serving = |host: &Host| {
        host.lifecycle().is_none_or(|lifecycle| lifecycle.state == BrokerState::Running)
    };
    session.world().hosts().all(is_serving)
        && !session.world().metadata().partitions().any(|(_, state)| state.is_reassigning())
        && session.fact("active-controller cluster").is_ok_and(|id| id != "none")
        && health_facts(session)
            .iter()
            .all(|(fact, value)| session.fact(fact).is_ok_and(|actual| actual == *value))
}

fn health_expectations(session: &Session) -> Vec<String> {
    let signs =
        health_facts(session).into_iter().map(|(fact, value)| format!("expect {fact} == {value}"));
    ["expect active-controller cluster != none".into()].into_iter().chain(signs).collect()
}

fn demand_that_writes_work(session: &mut Session) {
    let producers = session.world().hosts().filter(|host| {
        matches!(host.spec, HostSpec::Producer(_)) && !transactions::is_transaction_client(host)
    });
    let producers: Vec<_> = producers.map(|host| (host.id, host.name.clone())).collect();
    for (host, name) in producers {
        let acked = session.world().auditor().client(host).map_or(0, |client| client.acked);
        // With few retries, a send can be used up on finding out that a leader has moved.
        for attempt in 0..10 {
            // A compacted topic refuses a record without a key.
            play(session, &format!("send {name}{}", if attempt == 0 { "" } else { " key=a" }));
            play(session, "wait 2s");
            let latest =
                session.world().auditor().client(host).and_then(|client| client.records.last());
            if latest.is_none_or(|fate| matches!(fate.outcome, SendOutcome::Acknowledged { .. })) {
                break;
            }
        }
        play(session, &format!("wait until acked {name} > {acked} within 60s"));
    }
}

fn demand_that_replicas_agree(session: &mut Session) {
    let metadata = session.world().metadata().clone();
    play(session, "wait 1s");
    for (partition, state) in
        metadata.partitions().filter(|(partition, _)| !partition.topic.starts_with("__"))
    {
        let name = format!("{}-{}", partition.topic, partition.partition);
        let end = session.fact(&format!("log-end {name}")).unwrap_or_default();
        let lines = state.replicas.iter().map(|broker| {
            format!("wait until high-watermark {name}@b{broker} >= {end} within 30s\n")
        });
        play(session, &lines.collect::<String>());
    }
}
