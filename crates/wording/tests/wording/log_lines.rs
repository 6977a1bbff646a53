use highwater_wording::log_lines::LineKind::{self, *};
use highwater_wording::log_lines::{fits, recognise};

#[test]
fn a_line_is_known_in_any_layout() {
    for pasted in [
        "[2026-03-04 10:15:02,113] INFO [Partition pay-3 broker=2] Shrinking ISR from 2,1 to 2. (kafka.cluster.Partition)",
        r#"{"level":"INFO","message":"[Partition pay-3 broker\u003d2] Shrinking\u0020ISR from 2,1 to 2.\n"}"#,
        "[pod/kafka-2/kafka] 2026-03-04T10:15:02Z \u{1b}[32mINFO\u{1b}[0m \u{1b}[01;31m\u{1b}[KShrinking\u{1b}[m\u{1b}[K ISR from",
        "\u{feff}INFO [Partition pay-3 broker=2] Shrink\r\ning\tISR from 2,1\r\n\r\n",
        "SHRINKING\u{a0}ISR",
        "shrinking",
    ] {
        assert_eq!(recognise(pasted), [ShrinkingIsr], "{pasted}");
    }
}

#[test]
fn several_lines_are_given_in_their_order_and_once() {
    let pasted = "Node -1 disconnected.
Node 2 disconnected.
WARN Error in response for fetch request (type=FetchRequest, replicaId=1)
java.io.IOException: Connection to 2 was disconnected before the response was read
\tat org.apache.kafka.clients.NetworkClientUtils.sendAndReceive(NetworkClientUtils.java:100)
Shrinking ISR from 1,2 to 1";
    assert_eq!(recognise(pasted), [NodeDisconnected, FetchFailed, ShrinkingIsr]);
}

#[test]
fn the_wording_of_earlier_versions_is_known() {
    for (pasted, kind) in [
        (
            "Connection to node -1 could not be established. Broker may not be available.",
            ConnectionRefused,
        ),
        ("[Partition t-0 broker=1] Expanding ISR from 1 to 1,2", IsrUpdated),
        ("Revoking previously assigned partitions [t-0]", PartitionsRevoked),
        ("Setting newly assigned partitions [t-0]", PartitionsAssigned),
        ("Resetting offset for partition t-0 to offset 12.", OffsetReset),
        ("Stabilized group g generation 4 (__consumer_offsets-3)", GroupStabilized),
        ("Marking the coordinator k1:9092 (id: 2147483646 rack: null) dead", CoordinatorLost),
        ("Fetch offset 4 is out of range for partition t-0, resetting offset", OffsetOutOfRange),
        ("[KafkaServer id=0] started (kafka.server.KafkaServer)", ServerStarted),
        (
            "Found deletable segments with base offsets [0] due to retention time 5ms breach",
            DeletingSegment,
        ),
    ] {
        assert_eq!(recognise(pasted), [kind], "{pasted}");
    }
}

#[test]
fn a_piece_gives_the_few_lines_that_have_it() {
    assert_eq!(recognise("Disconnecting from node 3"), [RequestTimedOut, ConnectionTimedOut]);
    assert_eq!(recognise("Error processing append operation"), [NotEnoughReplicas]);
    assert_eq!(recognise("could not be established"), [ConnectionRefused]);
}

#[test]
fn other_text_is_not_taken_for_a_line() {
    let long = "Leader ".repeat(100_000);
    for pasted in [
        "",
        " \n",
        "node",
        "partition",
        "The node was disconnected",
        "注文",
        "\\u12\\\u{1b}[",
        "\\u+0é1",
        &long,
    ] {
        assert_eq!(recognise(pasted), [], "{pasted}");
    }
}

#[test]
fn a_pattern_must_fit_the_whole_text() {
    assert!(fits("a…c…e", "abcde") && fits("a…", "a") && fits("ab", "ab"));
    assert!(
        !fits("a…c…e", "abde") && !fits("ab…ba", "aba") && !fits("a…c", "abcd") && !fits("a", "ab")
    );
}

#[test]
fn the_manual_lists_every_line_with_its_level() {
    let manual = include_str!("../../../../docs/log-lines.md").replace('`', "");
    for kind in LineKind::ALL {
        let row = format!("| {} | {} |", kind.level().name(), kind.meaning());
        assert!(manual.contains(&row), "{row}");
    }
}
