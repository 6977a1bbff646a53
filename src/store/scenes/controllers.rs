//! Scenes about the controllers, their elections, and restarts.

use highwater_wording::language::phrase;

use super::{Scene, Step};
use crate::store::Tone;

pub static CONTROLLER_FAILOVER: Scene = Scene {
    question: phrase("Do clients notice when the controller dies?"),
    summary: phrase("Three controllers keep the metadata. One of them is active."),
    script: include_str!("../../../scenes/controller-failover.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "The active controller chooses leaders, but no record passes through it. Watch the producer as it dies.",
            ),
            next_move: Some((phrase("Kill the active controller"), "kill controller")),
        },
        Step {
            when: &["active-controller cluster != none", "failed shop == 0"],
            tone: Tone::Good,
            text: phrase(
                "The other two have elected a new active controller. The producer and the consumer never noticed.",
            ),
            next_move: None,
        },
    ],
};

pub static QUORUM_LOST: Scene = Scene {
    question: phrase("What still works without a quorum?"),
    summary: phrase("Two of three controllers die, and then a leader."),
    script: include_str!("../../../scenes/quorum-lost.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase("The controllers decide nothing without a majority. Take it away."),
            next_move: Some((phrase("Kill two controllers"), "kill c1\nkill c2")),
        },
        Step {
            when: &["active-controller cluster == none"],
            tone: Tone::Warn,
            text: phrase(
                "No controller is active, and writes go on: broker 1 already knows that it leads. But what if it dies now?",
            ),
            next_move: Some((phrase("Kill the leader"), "kill b1")),
        },
        Step {
            when: &["active-controller cluster == none"],
            tone: Tone::Bad,
            text: phrase(
                "Two good replicas are running, and nobody can elect either. The partition is down for as long as the quorum is.",
            ),
            next_move: Some((phrase("Bring a controller back"), "start c1")),
        },
        Step {
            when: &["leader orders-0 == 2"],
            tone: Tone::Good,
            text: phrase(
                "Two of three are a majority. The new active controller has given up on broker 1, and broker 2 leads.",
            ),
            next_move: None,
        },
    ],
};

pub static ROLLING_RESTART: Scene = Scene {
    question: phrase("Can every broker restart with no failed write?"),
    summary: phrase("Each broker stops gracefully, and returns before the next goes."),
    script: include_str!("../../../scenes/rolling-restart.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "A broker that is asked to stop hands over its leadership first, so no client waits for a timeout.",
            ),
            next_move: Some((phrase("Restart them in turn"), "rolling-restart")),
        },
        Step {
            when: &[
                "restarts b3 == 1",
                "isr-size orders-0 == 3",
                "failed shop == 0",
                "lost orders == 0",
            ],
            tone: Tone::Good,
            text: phrase(
                "All three have restarted. The leader moved, the producer retried, and no write failed or was lost.",
            ),
            next_move: None,
        },
    ],
};

pub static UNCLEAN_ELECTION: Scene = Scene {
    question: phrase("Is a stale leader better than none?"),
    summary: phrase("Broker 2 is stopped and behind. Broker 1 has the only full copy."),
    script: include_str!("../../../scenes/unclean-election.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase("Let the only full copy die, and bring the stale one back."),
            next_move: Some((phrase("Kill 1 and start 2"), "kill b1\nstart b2")),
        },
        Step {
            when: &["leader orders-0 == none", "fenced b2 == false"],
            tone: Tone::Warn,
            text: phrase(
                "Broker 2 is up, but it had left the ISR and may lack records, so Kafka will not elect it. You can wait for broker 1, or insist.",
            ),
            next_move: Some((
                phrase("Force an unclean election"),
                "kafka-leader-election.sh --election-type unclean --topic orders --partition 0",
            )),
        },
        Step {
            when: &["leader orders-0 == 2", "lost orders > 0"],
            tone: Tone::Bad,
            text: phrase(
                "The partition takes writes again. The price is every record that broker 2 had missed.",
            ),
            next_move: None,
        },
    ],
};
