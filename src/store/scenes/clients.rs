//! Scenes about producers and consumers.

use highwater_wording::language::phrase;

use super::{Scene, Step};
use crate::store::Tone;

pub static DUPLICATE: Scene = Scene {
    question: phrase("Can one send be written twice?"),
    summary: phrase("A producer without idempotence retries after a timeout."),
    script: include_str!("../../../scenes/duplicate.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "With its follower frozen, the leader writes a record but cannot acknowledge it.",
            ),
            next_move: Some((phrase("Freeze broker 2 and send"), "pause b2\nsend shop")),
        },
        Step {
            when: &["duplicated orders > 0"],
            tone: Tone::Bad,
            text: phrase(
                "The producer gave up waiting and sent it again, and the leader wrote it again. With enable.idempotence=true, the default, the leader would have recognised it.",
            ),
            next_move: None,
        },
    ],
};

pub static REBALANCE: Scene = Scene {
    question: phrase("What does a group do when a consumer joins?"),
    summary: phrase("One consumer reads two partitions, and a second arrives."),
    script: include_str!("../../../scenes/rebalance.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "Within a group, each partition has one owner. Add a member, and watch who owns what.",
            ),
            next_move: Some((
                phrase("Add a consumer"),
                "consumer bill2 topics=orders group.id=billing auto.offset.reset=earliest",
            )),
        },
        Step {
            when: &["assigned-count bill1 == 1", "assigned-count bill2 == 1"],
            tone: Tone::Good,
            text: phrase(
                "That was a rebalance: bill1 gave up both partitions, and each member got one. Nobody read in between.",
            ),
            next_move: None,
        },
    ],
};

pub static CONSUMER_CRASH: Scene = Scene {
    question: phrase("What happens to a dead consumer's partition?"),
    summary: phrase("Two consumers share two partitions, and one crashes."),
    script: include_str!("../../../scenes/consumer-crash.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "A consumer that crashes cannot say goodbye. Kill one, and watch its partition.",
            ),
            next_move: Some((phrase("Kill bill2"), "kill bill2")),
        },
        Step {
            when: &["assigned-count bill1 == 2"],
            tone: Tone::Warn,
            text: phrase(
                "Its partition went unread for all of session.timeout.ms, 45 s. Then bill1 took over from the last committed offset, so any work after that is done again.",
            ),
            next_move: None,
        },
    ],
};

pub static HOT_KEY: Scene = Scene {
    question: phrase("Does a second consumer help with one busy key?"),
    summary: phrase("Five records in six have the same key. Each takes a second of work."),
    script: include_str!("../../../scenes/hot-key.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "Two consumers can finish almost two records a second between them. Send that many.",
            ),
            next_move: Some((phrase("Send two a second"), "set shop rate=2/s")),
        },
        Step {
            when: &["lag billing > 8"],
            tone: Tone::Warn,
            text: phrase(
                "One key always goes to one partition, and one partition has one owner. So app2 falls ever further behind, while app1 is mostly idle.",
            ),
            next_move: None,
        },
    ],
};

pub static OPEN_TRANSACTION: Scene = Scene {
    question: phrase("Who waits for an open transaction?"),
    summary: phrase("Two producers share a partition. The consumer is read_committed."),
    script: include_str!("../../../scenes/open-transaction.hw"),
    steps: &[
        Step {
            when: &[],
            tone: Tone::Info,
            text: phrase(
                "Let one producer begin a transaction and write a record, and leave it undecided.",
            ),
            next_move: Some((phrase("Begin a transaction"), "begin till\nsend till")),
        },
        Step {
            when: &["transaction-state till == Ongoing"],
            tone: Tone::Warn,
            text: phrase(
                "The consumer stops at the last stable offset. Even the other producer's records wait behind the open transaction.",
            ),
            next_move: Some((phrase("Commit it"), "commit till")),
        },
        Step {
            when: &["transaction-state till == CompleteCommit"],
            tone: Tone::Good,
            text: phrase("A commit marker has ended the transaction, and the consumer reads on."),
            next_move: None,
        },
    ],
};
