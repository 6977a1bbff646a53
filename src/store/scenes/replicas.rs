//! Scenes about what replicas keep and lose.

use highwater_wording::language::phrase;

use super::{Scene, Step};
use crate::store::Tone;

/// Its steps depend on the outcome, so `store::demo` tells them.
pub static OPENING: Scene = Scene {
    question: phrase("Can Kafka lose a record it has acknowledged?"),
    summary: phrase(
        "A producer writes to three brokers. Followers here fetch only every 2 s, so you can watch.",
    ),
    script: include_str!("../../../scenes/acks-1.hw"),
    steps: &[],
};

pub static TWO_BROKERS_DOWN: Scene = Scene {
    question: phrase("What if two of three brokers die?"),
    summary: phrase("Three replicas, acks=all and min.insync.replicas=2."),
    script: include_str!("../../../scenes/two-brokers-down.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "Each record is on all three brokers before it is acknowledged. Take two of them away.",
            ),
            next_move: Some((phrase("Kill both followers"), "kill b2\nkill b3")),
        },
        Step {
            when: &["isr-size orders-0 == 1"],
            tone: Tone::Warn,
            text: phrase(
                "Broker 1 still leads, but one in-sync replica is fewer than min.insync.replicas, so it refuses writes. The producer retries each until delivery.timeout.ms, 2 minutes.",
            ),
            next_move: Some((phrase("Bring one back"), "start b2")),
        },
        Step {
            when: &["isr-size orders-0 == 2", "lost orders == 0"],
            tone: Tone::Good,
            text: phrase(
                "Two replicas are in sync again, so writes go through. Nothing that was acknowledged is lost.",
            ),
            next_move: None,
        },
    ],
};

pub static SLOW_FOLLOWER: Scene = Scene {
    question: phrase("Can one follower hold up every write?"),
    summary: phrase("A follower is alive, but cannot reach its leader."),
    script: include_str!("../../../scenes/slow-follower.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "acks=all waits for every in-sync replica, not just min.insync.replicas of them. Cut one off from the leader.",
            ),
            next_move: Some((phrase("Cut broker 3 from broker 1"), "cut b1 b3")),
        },
        Step {
            when: &["isr orders-0 == 1,2"],
            tone: Tone::Good,
            text: phrase(
                "No write was acknowledged until replica.lag.time.max.ms ran out and the leader dropped broker 3 from the ISR. Now two replicas are enough.",
            ),
            next_move: None,
        },
    ],
};

pub static ZOMBIE_LEADER: Scene = Scene {
    question: phrase("Can a partition have two leaders at once?"),
    summary: phrase("The leader loses the cluster, but not its producer."),
    script: include_str!("../../../scenes/zombie-leader.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "Cut broker 1 off from the other brokers and the controllers. The producer, with acks=1, can still reach it.",
            ),
            next_move: Some((phrase("Cut the leader off"), "cut b1 b2,b3,c1,c2,c3")),
        },
        Step {
            when: &["leader orders-0 == 2", "lost orders > 0"],
            tone: Tone::Bad,
            text: phrase(
                "The controller has made broker 2 the leader, but nobody can tell broker 1. Until the producer finds out, this zombie acknowledges records that are already lost.",
            ),
            next_move: Some((phrase("Heal the network"), "heal")),
        },
        Step {
            when: &["isr-size orders-0 == 3", "lost orders > 0"],
            tone: Tone::Warn,
            text: phrase(
                "Broker 1 has learned that it was replaced, and has thrown away what only it had. With acks=all it could not have acknowledged those records.",
            ),
            next_move: None,
        },
    ],
};
