//! A random schedule of faults, repairs and operator commands.

use highwater_engine::random::Random;

use crate::topology::Topology;
use crate::{one_in, one_of};

/// The time between two faults. It may be shorter than a round trip, an election or a broker's
/// session, or longer than all of them.
const PAUSES_MS: [(u64, u64); 5] =
    [(1, 100), (100, 3_000), (100, 3_000), (3_000, 12_000), (9_000, 20_000)];

struct Schedule<'a> {
    topology: &'a Topology,
    random: &'a mut Random,
    lines: Vec<String>,
    /// What undoes each fault that is still in force.
    repairs: Vec<String>,
    /// One voter can be lost for good, by a wipe or a removal.
    has_lost_a_voter: bool,
}

type Disturbance = fn(&mut Schedule);

/// The first this many disturbances stop a node or cut it off. Every case has one of them.
const OUTAGES: usize = 6;

const DISTURBANCES: [Disturbance; 16] = [
    |schedule| schedule.halt("kill", "start"),
    |schedule| schedule.halt("stop", "start"),
    |schedule| schedule.halt("power-off", "start"),
    |schedule| schedule.halt("pause", "resume"),
    |schedule| schedule.isolate(),
    |schedule| schedule.cut(),
    |schedule| schedule.slow(),
    |schedule| schedule.wipe(),
    |schedule| schedule.elect(),
    |schedule| schedule.reassign(),
    |schedule| schedule.configure(),
    |schedule| schedule.change_membership(),
    |schedule| schedule.disturb_client(),
    |schedule| schedule.burst(),
    |schedule| schedule.disturb_consumer(),
    |schedule| schedule.disturb_consumer(),
];

pub fn schedule(topology: &Topology, random: &mut Random) -> Vec<String> {
    // Each case leaves out some kinds of disturbance, so that the others come often enough to overlap.
    let mut kinds: Vec<Disturbance> =
        DISTURBANCES.into_iter().filter(|_| one_in(random, 2)).collect();
    kinds.push(one_of(random, &DISTURBANCES[..OUTAGES]));
    let mut schedule = Schedule {
        topology,
        random,
        lines: vec!["wait 2s".into()],
        repairs: Vec::new(),
        has_lost_a_voter: false,
    };
    for _ in 0..schedule.random.between(4, 16) {
        if schedule.random.below(5) < schedule.repairs.len() as u64 {
            let repair = schedule.random.below(schedule.repairs.len() as u64) as usize;
            schedule.lines.push(schedule.repairs.remove(repair));
        } else {
            one_of(schedule.random, &kinds)(&mut schedule);
        }
        let (shortest, longest) = one_of(schedule.random, &PAUSES_MS);
        schedule.lines.push(format!("wait {}ms", schedule.random.between(shortest, longest)));
    }
    schedule.lines
}

impl Schedule<'_> {
    fn fault(&mut self, line: String, repair: String) {
        self.lines.push(line);
        self.repairs.push(repair);
    }

    fn node(&mut self) -> String {
        if one_in(self.random, 3) {
            self.topology.controller(self.random).0
        } else {
            self.topology.broker(self.random)
        }
    }

    fn halt(&mut self, verb: &str, undo: &str) {
        let (topic, partition) = self.topology.partition(self.random);
        let node = self.node();
        match self.random.below(8) {
            // The role will move to another node, so no later line could name this one to repair it.
            0 => self.lines.push(format!("{verb} leader:{topic}-{partition}")),
            1 if self.topology.controllers > 2 => self.lines.push(format!("{verb} controller")),
            3 if self.topology.consumers > 0 => self.lines.push(format!("{verb} coordinator:g0")),
            2 if self.topology.has_racks => {
                self.fault(format!("{verb} rack:a"), format!("{undo} rack:a"))
            }
            _ => self.fault(format!("{verb} {node}"), format!("{undo} {node}")),
        }
    }

    fn isolate(&mut self) {
        let node = if one_in(self.random, 4) { "controller".into() } else { self.node() };
        self.fault(format!("isolate {node}"), "heal".into());
    }

    fn cut(&mut self) {
        let from =
            if one_in(self.random, 5) { self.topology.client(self.random) } else { self.node() };
        let (to, arrow) =
            (format!("{},{}", self.node(), self.node()), one_of(self.random, &["", "", " ->"]));
        self.fault(format!("cut {from}{arrow} {to}"), format!("heal {from}"));
    }

    fn slow(&mut self) {
        let (node, delay) = (self.node(), one_of(self.random, &[50, 200, 600, 1_500]));
        self.fault(format!("slow {node} {delay}ms"), format!("heal {node}"));
    }

    /// A wiped static voter voids Raft's promises, so only a dynamic quorum loses a voter's disk.
    fn wipe(&mut self) {
        let topology = self.topology;
        let spare_voter =
            topology.dynamic_quorum && topology.controllers > 2 && !self.has_lost_a_voter;
        let first_plain_broker = if topology.combined { topology.controllers + 1 } else { 1 };
        let node = if spare_voter && one_in(self.random, 3) {
            self.has_lost_a_voter = true;
            topology.controller(self.random).0
        } else if first_plain_broker <= topology.brokers {
            format!("b{}", self.random.between(first_plain_broker, topology.brokers))
        } else {
            return;
        };
        self.lines.push(format!("kill {node}"));
        self.fault(format!("wipe {node}"), format!("start {node}"));
    }

    fn elect(&mut self) {
        let election = one_of(self.random, &["preferred", "preferred", "unclean"]);
        self.lines.push(format!(
            "kafka-leader-election.sh --election-type {election} --all-topic-partitions &"
        ));
    }

    fn reassign(&mut self) {
        let (topic, partition) = self.topology.partition(self.random);
        let mut brokers: Vec<String> =
            (1..=self.topology.brokers).map(|broker| broker.to_string()).collect();
        self.random.shuffle(&mut brokers);
        let replicas = brokers[..self.random.between(1, self.topology.brokers) as usize].join(",");
        let plan = format!(
            r#"{{"version":1,"partitions":[{{"topic":"{topic}","partition":{partition},"replicas":[{replicas}]}}]}}"#
        );
        let command = |mode| {
            format!("kafka-reassign-partitions.sh {mode} --reassignment-json-file '{plan}' &")
        };
        self.fault(command("--execute --additional"), command("--cancel"));
    }

    fn configure(&mut self) {
        let topic = self.topology.topic(self.random);
        self.lines.push(match self.random.below(5) {
            0 => format!("set {topic} unclean.leader.election.enable=true &"),
            1 => format!("kafka-topics.sh --alter --topic {topic} --partitions 4 &"),
            _ => format!("set {topic} min.insync.replicas={} &", self.random.between(1, 3)),
        });
    }

    fn change_membership(&mut self) {
        let topology = self.topology;
        let quorum =
            |verb, id| format!("kafka-metadata-quorum.sh {verb}-controller --controller-id {id} &");
        match self.random.below(4) {
            0 if topology.dynamic_quorum => {
                self.fault("add-controller 120".into(), quorum("add", 120))
            }
            1 if topology.dynamic_quorum
                && !std::mem::replace(&mut self.has_lost_a_voter, true) =>
            {
                let (_, id) = topology.controller(self.random);
                self.fault(quorum("remove", id), quorum("add", id));
            }
            2 => self.lines.push("rolling-restart &".into()),
            _ => self.lines.push("add-broker".into()),
        }
    }

    fn disturb_client(&mut self) {
        let client = self.topology.client(self.random);
        let (verb, undo) =
            one_of(self.random, &[("kill", "start"), ("stop", "start"), ("pause", "resume")]);
        self.fault(format!("{verb} {client}"), format!("{undo} {client}"));
    }

    fn disturb_consumer(&mut self) {
        let consumer = format!("r{}", self.random.below(self.topology.consumers));
        let faults = [
            ("kill @", "start @"),
            ("stop @", "start @"),
            ("pause @", "resume @"),
            ("isolate @", "heal @"),
            ("slow @ 1500ms", "heal @"),
            ("set @ work=7s", "set @ work=0ms"),
        ];
        let (fault, repair) = one_of(self.random, &faults);
        self.fault(fault.replace('@', &consumer), repair.replace('@', &consumer));
    }

    fn burst(&mut self) {
        let producer = self.random.below(self.topology.producers);
        self.lines.push(format!("send p{producer} {}", self.random.between(1, 40)));
    }
}
