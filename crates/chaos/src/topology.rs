//! A random cluster, with its topics and clients.

use highwater_engine::random::Random;

use crate::{groups, one_in, one_of};

const RACKS: &str =
    " racks=a,b,c replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector";

pub struct Topology {
    pub brokers: u64,
    pub controllers: u64,
    pub combined: bool,
    pub dynamic_quorum: bool,
    pub has_racks: bool,
    /// Each topic's partition count. Topics are named `t0`, `t1` and so on.
    pub topics: Vec<u64>,
    /// Named `p0`, `p1` and so on.
    pub producers: u64,
    pub consumers: u64,
}

impl Topology {
    pub fn generate(random: &mut Random) -> Self {
        let brokers = one_of(random, &[1, 2, 3, 3, 3, 3, 4, 5]);
        let controllers = one_of(random, &[1, 1, 2, 3, 3, 3, 4, 5]);
        Self {
            brokers,
            controllers,
            combined: controllers <= brokers && one_in(random, 3),
            dynamic_quorum: one_in(random, 3),
            has_racks: brokers >= 3 && one_in(random, 4),
            topics: (0..random.between(1, 2)).map(|_| random.between(1, 3)).collect(),
            producers: random.between(1, 3),
            consumers: random.below(5),
        }
    }

    pub fn cluster_line(&self, seed: u64, random: &mut Random) -> String {
        let latency = one_of(random, &[1, 1, 5, 30, 100]);
        let mut line = format!(
            "cluster brokers={} controllers={} latency={latency}ms seed={seed}",
            self.brokers, self.controllers
        );
        for (is_on, option) in [
            (self.combined, " combined"),
            (self.dynamic_quorum, " quorum=dynamic"),
            (self.has_racks, RACKS),
            (one_in(random, 3), " replica.lag.time.max.ms=5000"),
            (one_in(random, 4), " metadata.log.max.snapshot.interval.ms=4000"),
            (one_in(random, 5), " leader.imbalance.check.interval.seconds=10"),
            // Over slow links, fetches this small cannot keep up even without a fault.
            (one_in(random, 8) && latency < 100, " replica.fetch.max.bytes=400"),
            (one_in(random, 2), groups::SHORT_TIMEOUTS),
        ] {
            line += if is_on { option } else { "" };
        }
        line
    }

    pub fn setup_lines(&self, random: &mut Random) -> Vec<String> {
        let mut lines = Vec::new();
        if one_in(random, 8) {
            lines.push(
                "kafka-features.sh disable --feature eligible.leader.replicas.version".into(),
            );
        }
        for (topic, partitions) in self.topics.iter().enumerate() {
            let replicas = one_of(random, &[1, 2, 3, 3, 3, 4]).min(self.brokers);
            let min_isr = one_of(random, &[1, 2, 2, 2, 3]);
            let unclean =
                if one_in(random, 6) { " unclean.leader.election.enable=true" } else { "" };
            lines.push(format!(
                "topic t{topic} partitions={partitions} replicas={replicas} min.insync.replicas={min_isr}{unclean}"
            ));
        }
        lines.extend((0..self.producers).map(|producer| self.producer_line(producer, random)));
        lines.extend(groups::consumer_lines(self, random));
        lines
    }

    fn producer_line(&self, producer: u64, random: &mut Random) -> String {
        let guarantees =
            ["", "", "", " enable.idempotence=false", " acks=1", " acks=0", " retries=1"];
        // Five queued acks=all requests take over 2 s on the slowest links, with no fault at all.
        let timeouts = [
            "",
            " request.timeout.ms=3000",
            " request.timeout.ms=3000 delivery.timeout.ms=6000 max.block.ms=3000",
        ];
        let batching = [
            "",
            "",
            " linger.ms=0",
            " linger.ms=300",
            " batch.size=300",
            " max.in.flight.requests.per.connection=1",
        ];
        format!(
            "producer p{producer} topic={} rate={}/s{}{}{}{}",
            self.topic(random),
            one_of(random, &[1, 2, 5]),
            one_of(random, &["", " keys=a,b,c,d,e"]),
            one_of(random, &guarantees),
            one_of(random, &timeouts),
            one_of(random, &batching),
        )
    }

    pub fn topic(&self, random: &mut Random) -> String {
        format!("t{}", random.below(self.topics.len() as u64))
    }

    pub fn partition(&self, random: &mut Random) -> (String, u64) {
        let topic = random.below(self.topics.len() as u64);
        (format!("t{topic}"), random.below(self.topics[topic as usize]))
    }

    /// A node's name and its id.
    pub fn controller(&self, random: &mut Random) -> (String, u64) {
        let number = random.between(1, self.controllers);
        if self.combined {
            (format!("b{number}"), number)
        } else {
            (format!("c{number}"), 100 + number)
        }
    }

    pub fn broker(&self, random: &mut Random) -> String {
        format!("b{}", random.between(1, self.brokers))
    }

    pub fn client(&self, random: &mut Random) -> String {
        match random.below(self.producers + self.consumers).checked_sub(self.producers) {
            Some(consumer) => format!("r{consumer}"),
            None => format!("p{}", random.below(self.producers)),
        }
    }
}
