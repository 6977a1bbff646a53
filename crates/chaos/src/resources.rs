//! Narrow links, full and slow disks, slow recoveries, held requests, preloads and deleted records.

use highwater_engine::inspect::Drive;
use highwater_engine::random::Random;
use highwater_session::Session;

use crate::topology::Topology;
use crate::{Case, one_in, one_of, play};

const CLIENT_REQUESTS: [&str; 7] =
    ["Produce", "Produce", "Fetch", "Metadata", "OffsetCommit", "JoinGroup", "ShareFetch"];
const BROKER_REQUESTS: [&str; 5] =
    ["Fetch", "BrokerHeartbeat", "AlterPartition", "BrokerRegistration", "AssignReplicasToDirs"];

/// Gives one case in three such faults, at the pauses between its others.
pub fn add_resource_faults(case: &mut Case, topology: &Topology, random: &mut Random) {
    if !one_in(random, 3) {
        return;
    }
    let (mut lines, mut repairs) = (Vec::new(), Vec::new());
    for line in std::mem::take(&mut case.lines) {
        let is_pause = line.starts_with("wait ");
        if is_pause {
            lines.extend(repairs.pop_if(|_| one_in(random, 3)).into_iter().flatten());
        }
        if is_pause && one_in(random, 2) {
            let (fault, repair) = fault(topology, random);
            lines.extend(fault);
            repairs.push(repair);
        }
        lines.push(line);
    }
    case.lines = lines;
}

/// The lines of a fault, and those that undo it.
fn fault(topology: &Topology, random: &mut Random) -> (Vec<String>, Vec<String>) {
    let (broker, (topic, partition)) = (topology.broker(random), topology.partition(random));
    let node = if one_in(random, 3) { topology.controller(random).0 } else { broker.clone() };
    match random.below(9) {
        0 => {
            let host = if one_in(random, 4) { topology.client(random) } else { broker };
            let speed = one_of(random, &["200B/s", "2kB/s", "20kB/s"]);
            (vec![format!("limit {host} {speed}")], vec![format!("heal {host}")])
        }
        1 => (
            vec![format!("fill-disk {node}")],
            vec![format!("heal-disk {node}"), format!("start {node}")],
        ),
        2 => {
            let time = one_of(random, &["20ms", "300ms", "2s", "8s"]);
            (vec![format!("slow-disk {node} {time}")], vec![format!("heal-disk {node}")])
        }
        3 => {
            let start = format!("start {broker} recovery={}s", one_of(random, &[1, 5, 20]));
            (
                vec![format!("{} {broker}", one_of(random, &["kill", "power-off"])), start],
                Vec::new(),
            )
        }
        4 => {
            let (client, request) = (topology.client(random), one_of(random, &CLIENT_REQUESTS));
            (vec![format!("hold {client} {broker} {request}")], vec![format!("release {client}")])
        }
        5 => {
            let request = one_of(random, &BROKER_REQUESTS);
            let peers = format!("{},{}", topology.controller(random).0, topology.broker(random));
            (vec![format!("hold {broker} {peers} {request}")], vec![format!("release {broker}")])
        }
        6 => {
            let offset = one_of(random, &[-1, -1, 3, 20]);
            let file = format!(
                r#"{{"partitions":[{{"topic":"{topic}","partition":{partition},"offset":{offset}}}]}}"#
            );
            (vec![format!("kafka-delete-records.sh --offset-json-file '{file}' &")], Vec::new())
        }
        _ => (vec![format!("preload {topic} {}kB size=100", random.between(1, 20))], Vec::new()),
    }
}

/// Undoes what `heal` does not.
pub fn repair(session: &mut Session) {
    let is_faulty = |drive: &Drive| drive.filled_by.or(drive.slowed_by).is_some();
    let faulty = session.world().hosts().filter(|host| is_faulty(host.drive()));
    let mut lines: Vec<String> = faulty.map(|host| format!("heal-disk {}", host.name)).collect();
    lines.extend((!session.world().network().holds().is_empty()).then(|| "release".into()));
    lines.iter().for_each(|line| play(session, line));
}
