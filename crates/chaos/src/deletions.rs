//! Topics that are deleted under their clients, and created again by an operator or by those clients.

use highwater_engine::World;
use highwater_engine::random::Random;
use highwater_session::Session;

use crate::topology::Topology;
use crate::{Case, one_in, one_of, play};

/// Makes one case in four delete topics between its faults.
pub fn add_deletions(case: &mut Case, topology: &Topology, random: &mut Random) {
    if !one_in(random, 4) {
        return;
    }
    case.cluster += one_of(random, &["", " auto.create.topics.enable=false"]);
    let topics: Vec<String> = case.topic_names().into_iter().map(String::from).collect();
    let (mut lines, mut missing) = (Vec::new(), Vec::new());
    for line in std::mem::take(&mut case.lines) {
        let is_pause = line.starts_with("wait ");
        lines.push(line);
        if is_pause && one_in(random, 4) {
            let topic = random.pick(&topics).expect("a case has a topic");
            lines.push(format!("kafka-topics.sh --delete --topic {topic} &"));
            lines.push(format!("wait {}ms", one_of(random, &[10, 100, 1_000])));
            missing.push(topic);
        }
        if is_pause && let Some(topic) = missing.pop_if(|_| one_in(random, 2)) {
            let (partitions, replicas) =
                (random.between(1, 3), random.between(1, topology.brokers));
            lines.push(format!(
                "kafka-topics.sh --create --topic {topic} --partitions {partitions} --replication-factor {replicas} &"
            ));
        }
    }
    case.lines = lines;
}

pub fn was_deleted(world: &World, topic: &str) -> bool {
    world.auditor().deletion_of(topic).is_some()
}

/// Creates again each topic that is still deleted when healing ends.
pub fn create_missing(session: &mut Session, case: &Case) {
    for topic in case.topic_names() {
        if !session.world().metadata().topics.contains_key(topic) {
            play(session, &format!("kafka-topics.sh --create --topic {topic} --if-not-exists"));
        }
    }
}
