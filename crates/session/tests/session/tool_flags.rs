//! Command lines that Kafka's tools turn down before they ask the cluster, as their source has it.

use highwater_session::Session;

fn printed(line: &str) -> String {
    let script = format!("cluster controllers=1\ntopic a\ntopic b\n{line}");
    let mut session = Session::new(&script, None).unwrap();
    session.finish();
    session.output().iter().map(|it| format!("{it}\n")).collect()
}

#[test]
fn a_malformed_command_line_gets_the_tools_complaint() {
    let alter = "kafka-configs.sh --alter --topic a --add-config";
    for (line, complaint) in [
        (&*format!("{alter} retention.ms=1 --add-config segment.ms=9"), "multiple arguments"),
        (&format!("{alter} retention.ms=1=2"), "Invalid entity config"),
        (&format!("{alter} 'retention ms=1'"), "Invalid character found for config key"),
        ("kafka-topics.sh --delete --topic a --topic b", "multiple arguments for option topic"),
        ("kafka-topics.sh --create --topic c --config retention.ms=", "Invalid topic config"),
        ("kafka-topics.sh --create --topic c --config a=1,b=2", "Invalid topic config"),
        ("kafka-topics.sh --create --topic c --replica-assignment 1:x", "NumberFormatException"),
        ("kafka-topics.sh --create --topic c --replica-assignment 1:2,3", "AdminOperation"),
        ("kafka-configs.sh --describe --entity-type topics --entity-default", "must not be"),
        ("kafka-configs.sh --describe --entity-type topics --entity-type topics", "Duplicate"),
        ("echo a | kafka-console-producer.sh --topic 'a b'", "Invalid topics: [a b]"),
        ("kafka-topics.sh --describe --if-exists", "--topic or --topic-id is required"),
    ] {
        assert!(printed(line).contains(complaint), "{line}: {}", printed(line));
    }
}

#[test]
fn lists_repeat_and_a_throttle_is_a_long() {
    let create = "kafka-topics.sh --create --topic c --config retention.ms=1 --config flush.ms=1";
    assert!(printed(create).contains("Created topic c."));
    let plan = r#"{"partitions":[{"topic":"a","partition":0,"replicas":[1,2]}]}"#;
    let line = format!(
        "kafka-reassign-partitions.sh --execute --reassignment-json-file '{plan}' --throttle 5000000000"
    );
    assert!(printed(&line).contains("set to 5000000000 B/s"));
}

#[test]
fn limits_hold_for_all_that_a_pattern_matches() {
    let grown = printed("kafka-topics.sh --alter --topic '.*' --partitions 6000");
    assert!(grown.contains("limit of 10000 partitions"), "{grown}");
    let listed = printed(&format!("kafka-topics.sh --list --topic {}", "a".repeat(10_001)));
    assert!(listed.contains("characters in a pattern"), "{listed}");
}

#[test]
fn a_listeners_own_config_is_one_that_kafka_knows() {
    let name = "listener.name.internal.max.connections";
    let said = printed(&format!("kafka-configs.sh --alter --broker 1 --add-config {name}=5"));
    assert!(said.contains("is kept, but not modelled"), "{said}");
}

#[test]
fn find_hanging_fails_on_a_topic_that_does_not_exist() {
    let failure = "Failed to describe 1 topics: This server does not host this topic-partition..";
    assert!(printed("kafka-transactions.sh find-hanging --topic c").contains(failure));
    assert!(printed("kafka-transactions.sh find-hanging --topic a").contains("StartOffset"));
}
