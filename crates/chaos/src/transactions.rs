//! Transactional producers and processors, and the demand that each input comes out once.
//!
//! The producers `feed`, `x0` and `x1` write to the topic `in`. The last two share a
//! `transactional.id`, so each fences the other. The processors `j0` and `j1` copy `in` to `out`,
//! which the read_committed consumer `strict` reads.

use highwater_engine::World;
use highwater_engine::ids::OFFSETS_TOPIC;
use highwater_engine::inspect::{Activity, Host};
use highwater_engine::log::{RecordId, TransactionIndex};
use highwater_engine::random::Random;
use highwater_engine::specs::HostSpec;
use highwater_session::Session;

use crate::topology::Topology;
use crate::{Case, deletions, groups, one_in, one_of, play};

const SHORT_TIMEOUTS: &str = " transaction.abort.timed.out.transaction.cleanup.interval.ms=2000";

/// A case that exactly-once must survive: replication factor 3, min ISR 2 on all topics,
/// clean elections, and one broker down at a time.
pub fn survivable_case(seed: u64, random: &mut Random) -> (Topology, Case) {
    let topology = Topology {
        brokers: random.between(3, 4),
        controllers: one_of(random, &[1, 3]),
        combined: false,
        dynamic_quorum: false,
        has_racks: false,
        topics: Vec::new(),
        producers: 0,
        consumers: 0,
    };
    let mut lines = vec!["wait 5s".into()];
    for _ in 0..random.between(2, 6) {
        let broker = topology.broker(random);
        let (fault, repair) = one_of(
            random,
            &[
                ("kill", "start"),
                ("stop", "start"),
                ("power-off", "start"),
                ("pause", "resume"),
                ("isolate", "heal"),
            ],
        );
        lines.push(format!("{fault} {broker}"));
        lines.extend(
            (0..random.between(1, 3)).map(|_| format!("wait {}ms", random.between(1, 7_000))),
        );
        lines.push(format!("{repair} {broker}"));
        lines.push(format!("wait {}ms", random.between(3_000, 6_000)));
        // A broker is down until it serves again, and one that lost data until it has it back.
        lines.push(format!("wait until fenced {broker} == false within 400s"));
        if fault == "power-off" || one_in(random, 2) {
            lines.extend(
                ["wait 12s", "wait until under-replicated cluster == 0 within 400s"]
                    .map(String::from),
            );
        }
    }
    let cluster = topology.cluster_line(seed, random) + " min.insync.replicas=2";
    (topology, Case { cluster, lines, is_survivable: true })
}

/// Adds the clients to a case, and has them act between its faults.
pub fn add_transactions(case: &mut Case, topology: &Topology, random: &mut Random) {
    case.cluster += one_of(random, &["", SHORT_TIMEOUTS]);
    let (replicas, twins_topic) = (
        topology.brokers.min(3),
        if !case.is_survivable && one_in(random, 2) { "t0" } else { "in" },
    );
    let mut lines: Vec<String> = ["in", "out"]
        .map(|name| format!("topic {name} partitions=2 replicas={replicas} min.insync.replicas=2"))
        .into();
    let first_wait = case.lines.iter().position(|line| line.starts_with("wait ")).unwrap_or(0);
    lines.extend(case.lines.drain(..first_wait));
    lines
        .push(format!("producer feed topic=in rate={}/s keys=a,b,c,d", one_of(random, &[1, 2, 4])));
    lines.push("consumer strict assign=out-0,out-1 isolation.level=read_committed auto.offset.reset=earliest".into());
    lines.push(format!(
        "producer x0 topic={twins_topic} keys=a,b,c,d transactional.id=x{}",
        timeouts(random)
    ));
    let protocol = one_of(random, &["session.timeout.ms=6000", "group.protocol=consumer"]);
    for name in &["j0", "j1"][..random.between(1, 2) as usize] {
        lines.push(format!(
            "processor {name} from=in to=out work={}ms sink=plain group.id=job transactional.id={name} {protocol} \
             isolation.level=read_committed auto.offset.reset=earliest max.poll.records={}{}",
            one_of(random, &[0, 50, 300]), one_of(random, &[3, 500]), timeouts(random)));
    }
    let (mut writer, mut is_open) = ("x0", false);
    for line in std::mem::take(&mut case.lines) {
        if line.starts_with("wait ") && !line.starts_with("wait until") {
            // Whoever runs a processor restarts it when it exits.
            lines.extend(["start j0", "start j1"].map(String::from));
            let processor = one_of(random, &["j0", "j0", "j1"]);
            match random.below(12) {
                0 | 1 => lines.push(format!("kill {processor}")),
                2 => lines.push(format!("stop {processor}")),
                3 => lines.push(format!("pause {processor}")),
                4 => lines.push(format!("kafka-transactions.sh forceTerminateTransaction --transactionalId {processor} &")),
                5 => lines.push(format!("producer x1 topic={twins_topic} keys=a,b,c,d transactional.id=x")),
                6 => {
                    (writer, is_open) = (one_of(random, &["x0", "x1"]), false);
                    lines.extend(["kill", "start"].map(|verb| format!("{verb} {writer}")));
                }
                _ => lines.push(format!("resume {processor}")),
            }
            if is_open {
                lines.push(format!("{} {writer}", one_of(random, &["commit", "commit", "abort"])));
            }
            is_open = !one_in(random, 3);
            if is_open {
                lines.extend([
                    format!("begin {writer}"),
                    format!("send {writer} {}", random.between(1, 6)),
                ]);
            }
            lines.push(line);
            // The next fault then comes in the middle of a commit.
            if is_open && one_in(random, 2) {
                is_open = false;
                let longest = one_of(random, &[10, 150, 600]);
                lines.extend([
                    format!("commit {writer}"),
                    format!("wait {}ms", random.between(1, longest)),
                ]);
            }
        } else {
            lines.push(line);
        }
    }
    case.lines = lines;
}

fn timeouts(random: &mut Random) -> &'static str {
    one_of(
        random,
        &[
            "",
            " transaction.timeout.ms=8000",
            " request.timeout.ms=3000",
            " request.timeout.ms=3000 delivery.timeout.ms=6000 max.block.ms=8000",
        ],
    )
}

/// Whether the host is one of this module's clients, which the demands on others do not apply to.
pub fn is_transaction_client(host: &Host) -> bool {
    ["x0", "x1", "j0", "j1", "strict"].contains(&&*host.name)
}

/// Kafka's promise holds unless a log that it rests on was allowed to lose committed records.
fn is_exactly_once_promised(world: &World, is_survivable: bool) -> bool {
    let mut partitions = world.metadata().partitions();
    world.host_named("feed").is_some()
        && (is_survivable
            || partitions.all(|(it, _)| {
                !["in", "out", "t0", OFFSETS_TOPIC].contains(&&*it.topic)
                    || world.auditor().promises_transactions(&it)
            }))
}

/// Demands that a new transaction commits, and waits for the processors to catch up.
pub fn settle(session: &mut Session, is_survivable: bool) {
    if !is_exactly_once_promised(session.world(), is_survivable) {
        return;
    }
    if session.world().host_named("x0").is_some() {
        // It may have been fenced, or have given a call up.
        play(
            session,
            "kill x0\nset x0 unset=max.block.ms,transaction.timeout.ms\nstart x0\nwait until transaction-state x == Empty within 200s",
        );
        play(
            session,
            "wait 2s\nbegin x0\nsend x0\ncommit x0\nwait until transaction-state x == CompleteCommit within 200s",
        );
    }
    // Over the slowest links a processor drains about one record a second.
    for round in 0..400 {
        if unmet_demand(session.world(), is_survivable).is_none() {
            return;
        }
        groups::delete_if_stranded(session, "job", round);
        let down = session.world().hosts().filter(|host| {
            is_transaction_client(host)
                && host.is_down()
                && matches!(host.spec, HostSpec::Consumer(_))
        });
        let starts: String = down.map(|host| format!("start {}\n", host.name)).collect();
        play(session, &format!("{starts}wait 5s"));
    }
}

/// What read_committed finds in the topic's leaders' logs. None while a transaction is open there.
fn committed_events(world: &World, topic: &str) -> Option<Vec<RecordId>> {
    let mut events = Vec::new();
    for (partition, state) in world.metadata().partitions().filter(|(it, _)| &*it.topic == topic) {
        let log = world.node(state.leader?)?.log(&partition)?;
        let index = Some(TransactionIndex::load(log)).filter(|index| index.open.is_empty())?;
        let committed = log.entries().filter(|entry| index.abort_of(entry).is_none());
        events
            .extend(committed.flat_map(|entry| entry.records()).map(|(_, record)| record.event()));
    }
    events.sort();
    Some(events)
}

/// Whether each partition of the input has a processor that waits at its end.
fn is_input_processed(world: &World) -> bool {
    let processors = ["j0", "j1"].into_iter().filter_map(|name| world.host_named(name)?.consumer());
    let idle = processors.filter(|it| it.activity == Activity::Polling);
    world.metadata().partitions().filter(|(it, _)| &*it.topic == "in").all(|(partition, _)| {
        let mut positions =
            idle.clone().filter_map(|it| it.consumer.state.positions.get(&partition));
        positions.any(|position| position.known_offset() == groups::log_end(world, &partition))
    })
}

/// What keeps the output from holding each input exactly once. If either topic was deleted, the
/// processors must only have caught up.
pub fn unmet_demand(world: &World, is_survivable: bool) -> Option<String> {
    let strict = world.host_named("strict").filter(|_| {
        is_exactly_once_promised(world, is_survivable) && world.host_named("j0").is_some()
    })?;
    let received = world.auditor().consumer(strict.id).map_or(0, |ledger| ledger.received);
    let kept_both_topics =
        !deletions::was_deleted(world, "in") && !deletions::was_deleted(world, "out");
    match (committed_events(world, "in"), committed_events(world, "out")) {
        (Some(_), Some(_)) if !kept_both_topics => {
            (!is_input_processed(world)).then(|| "the processors have not caught up".into())
        }
        (Some(input), Some(output)) if input != output => Some(format!(
            "out does not hold each input once: {} in, {} out",
            input.len(),
            output.len()
        )),
        (Some(_), Some(output)) if received != output.len() as u64 => {
            Some(format!("strict received {received} of {}", output.len()))
        }
        (Some(_), Some(_)) => None,
        _ => Some("a transaction never ends".into()),
    }
}
