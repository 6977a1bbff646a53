//! What a schedule does to its scene: faults, their repairs, and operators' moves.

use super::Dice;
use super::scene::{PRODUCER, Quorum, Scene};

const BROKERS: [&str; 3] = ["b1", "b2", "b3"];

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Kill,
    Stop,
    Pause,
    Isolate,
    PowerOff,
    CutFromBrokers,
    CutFromControllers,
}

/// The faults that can strike any process, and then those that only brokers get.
const FAULTS: [Fault; 7] = [
    Fault::Kill,
    Fault::Stop,
    Fault::Pause,
    Fault::Isolate,
    Fault::PowerOff,
    Fault::CutFromBrokers,
    Fault::CutFromControllers,
];
const FAULTS_OF_ANY_PROCESS: usize = 4;

pub struct Faults<'a> {
    scene: &'a Scene,
    /// Each broken target and its fault, oldest first.
    standing: Vec<(&'static str, Fault)>,
}

impl<'a> Faults<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self { scene, standing: Vec::new() }
    }

    pub fn next_move(&mut self, dice: &mut Dice) -> String {
        let target = match dice.below(8) {
            0 | 1 if self.lets_tools_work() => return self.operators_move(dice),
            2 => dice.pick(&Vec::from_iter(self.scene.clients())),
            3 => self.controller_target(dice),
            _ => dice.pick(&BROKERS),
        };
        if let Some(index) = self.standing.iter().position(|&(broken, _)| broken == target) {
            return repair(self.standing.remove(index));
        }
        let fault = match self.scene.quorum {
            _ if !BROKERS.contains(&target) => dice.pick(&FAULTS[..FAULTS_OF_ANY_PROCESS]),
            Quorum::Combined => dice.pick(&FAULTS[..FAULTS.len() - 1]),
            _ => dice.pick(&FAULTS),
        };
        self.standing.push((target, fault));
        self.inflict(target, fault)
    }

    fn controller_target(&self, dice: &mut Dice) -> &'static str {
        let broken = self.standing.iter().map(|&(target, _)| target).find(|it| it.starts_with('c'));
        broken.unwrap_or_else(|| match self.scene.quorum {
            Quorum::OneController => "c1",
            Quorum::ThreeControllers => dice.pick(&["c1", "c2", "c3", "c1,c2", "c2,c3"]),
            Quorum::Combined => dice.pick(&BROKERS),
        })
    }

    fn inflict(&self, target: &str, fault: Fault) -> String {
        match fault {
            Fault::Kill => format!("kill {target}"),
            Fault::Stop => format!("stop {target}"),
            Fault::Pause => format!("pause {target}"),
            Fault::Isolate => format!("isolate {target}"),
            Fault::PowerOff => format!("power-off {target}"),
            Fault::CutFromBrokers => {
                let others = Vec::from_iter(BROKERS.into_iter().filter(|&it| it != target));
                format!("cut {target} {}", others.join(","))
            }
            Fault::CutFromControllers => match self.scene.quorum {
                Quorum::OneController => format!("cut {target} c1"),
                _ => format!("cut {target} c1,c2,c3"),
            },
        }
    }

    /// A tool picks a broker at random, and waits half a minute if that one is silent.
    fn lets_tools_work(&self) -> bool {
        let is_client = |target| self.scene.clients().any(|client| client == target);
        match Vec::from_iter(self.standing.iter().filter(|(target, _)| !is_client(*target)))[..] {
            [] => true,
            [(target, Fault::Kill | Fault::Stop)] => BROKERS.contains(target),
            _ => false,
        }
    }

    fn operators_move(&self, dice: &mut Dice) -> String {
        let partition = dice.below(self.scene.partitions);
        match dice.below(4) {
            0 => format!(
                "kafka-leader-election.sh --election-type preferred --topic orders --partition {partition}"
            ),
            1 => format!("set orders min.insync.replicas={}", 1 + dice.below(3)),
            2 => "set orders unclean.leader.election.enable=true".into(),
            _ => {
                let replicas = dice.pick(&["1,2", "2,3", "3,1", "3,2,1"]);
                format!(
                    "kafka-reassign-partitions.sh --execute --additional --reassignment-json-file \
                     '{{\"version\":1,\"partitions\":[{{\"topic\":\"orders\",\"partition\":{partition},\"replicas\":[{replicas}]}}]}}'"
                )
            }
        }
    }

    pub fn leaves_producer_running(&self) -> bool {
        self.standing.iter().all(|&(target, fault)| target != PRODUCER || fault == Fault::Isolate)
    }

    pub fn repairs(self) -> impl Iterator<Item = String> {
        self.standing.into_iter().map(repair)
    }
}

fn repair((target, fault): (&str, Fault)) -> String {
    match fault {
        Fault::Kill | Fault::Stop | Fault::PowerOff => format!("start {target}"),
        Fault::Pause => format!("resume {target}"),
        _ => format!("heal {target}"),
    }
}
