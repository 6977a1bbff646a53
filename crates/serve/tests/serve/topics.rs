//! Creating, describing, moving and deleting topics.

use highwater_serve::{Client, Sandbox};
use kafka_protocol::ResponseError::*;
use kafka_protocol::messages::alter_partition_reassignments_request::{
    ReassignablePartition, ReassignableTopic,
};
use kafka_protocol::messages::create_partitions_request::CreatePartitionsTopic;
use kafka_protocol::messages::create_topics_request::{
    CreatableReplicaAssignment, CreatableTopic, CreatableTopicConfig,
};
use kafka_protocol::messages::create_topics_response::CreatableTopicResult;
use kafka_protocol::messages::delete_records_request::{
    DeleteRecordsPartition, DeleteRecordsTopic,
};
use kafka_protocol::messages::delete_topics_request::DeleteTopicState;
use kafka_protocol::messages::describe_topic_partitions_request::Cursor;
use kafka_protocol::messages::elect_leaders_request::TopicPartitions;
use kafka_protocol::messages::*;

use crate::wire::*;

fn start() -> (Sandbox, Client) {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let client = sandbox.connect("admin", 1);
    (sandbox, client)
}

fn topic(topic: &str, partitions: i32, replicas: i16) -> CreatableTopic {
    CreatableTopic::default()
        .with_name(name(topic))
        .with_num_partitions(partitions)
        .with_replication_factor(replicas)
}

fn with_config(topic: CreatableTopic, config: &str, value: Option<&str>) -> CreatableTopic {
    topic.with_configs(vec![
        CreatableTopicConfig::default().with_name(name(config)).with_value(value.map(name)),
    ])
}

fn assigned(topic: CreatableTopic, partitions: &[(i32, i32)]) -> CreatableTopic {
    let assignment = |&(index, broker): &(i32, i32)| {
        CreatableReplicaAssignment::default()
            .with_partition_index(index)
            .with_broker_ids(vec![broker.into()])
    };
    topic.with_assignments(partitions.iter().map(assignment).collect())
}

fn create(
    client: &mut Client,
    version: i16,
    topics: Vec<CreatableTopic>,
) -> Vec<CreatableTopicResult> {
    client.call(version, &CreateTopicsRequest::default().with_topics(topics)).unwrap().topics
}

#[test]
fn a_new_topic_is_answered_with_its_id_sizes_and_configs() {
    let (sandbox, mut client) = start();
    let asked = with_config(topic("audit", -1, 2), "retention.ms", Some("5000"));
    let created = create(&mut client, 7, vec![asked]).remove(0);
    assert_eq!((created.error_code, &created.error_message), (0, &None));
    assert_eq!((created.num_partitions, created.replication_factor), (1, 2));
    let source = |config: &str| {
        created.configs.iter().flatten().find(|it| *it.name == *config).map(|it| it.config_source)
    };
    assert_eq!(
        ["retention.ms", "min.insync.replicas", "segment.ms"].map(source),
        [1, 3, 5].map(Some)
    );

    let by_id = DeleteTopicState::default().with_name(None).with_topic_id(created.topic_id);
    let deletion = DeleteTopicsRequest::default().with_topics(vec![by_id]);
    assert_eq!(client.call(6, &deletion).unwrap().responses[0].name, Some(name("audit")));
    assert_eq!(client.call(6, &deletion).unwrap().responses[0].error_code, UnknownTopicId.code());
    assert_eq!(fact(&sandbox, "partitions audit"), "0");
}

#[test]
fn every_version_creates_grows_and_deletes() {
    let (sandbox, mut client) = start();
    for version in 2..=7 {
        let asked = assigned(topic("audit", -1, -1), &[(1, 2), (0, 3)]);
        assert_eq!(create(&mut client, version, vec![asked])[0].error_code, 0);
        let growth = CreatePartitionsTopic::default()
            .with_name(name("audit"))
            .with_count(3)
            .with_assignments(None);
        client
            .call(version % 4, &CreatePartitionsRequest::default().with_topics(vec![growth]))
            .unwrap();
        assert_eq!(
            [fact(&sandbox, "leader audit-0"), fact(&sandbox, "partitions audit")],
            ["3", "3"]
        );

        let deletion = match version - 1 {
            6 => DeleteTopicsRequest::default()
                .with_topics(vec![DeleteTopicState::default().with_name(Some(name("audit")))]),
            _ => DeleteTopicsRequest::default().with_topic_names(vec![name("audit")]),
        };
        assert_eq!(client.call(version - 1, &deletion).unwrap().responses[0].error_code, 0);
    }
}

#[test]
fn each_bad_topic_is_refused_by_itself() {
    let (sandbox, mut client) = start();
    let cases = [
        (topic("orders", 1, 1), TopicAlreadyExists, "Topic 'orders' already exists."),
        (topic("a", 1, 4), InvalidReplicationFactor, "Unable to replicate the partition 4 time(s)"),
        (topic("b", 0, 1), InvalidPartitions, "Number of partitions was set to an invalid"),
        (topic("c", i32::MAX, 1), PolicyViolation, "Highwater holds at most 10000 partitions."),
        (topic("d d", 1, 1), InvalidTopicException, "Topic name is invalid"),
        (
            with_config(topic("e", 1, 1), "colour", Some("red")),
            InvalidConfig,
            "Unknown topic config name: colour",
        ),
        (
            with_config(topic("f", 1, 1), "retention.ms", None),
            InvalidConfig,
            "Null value not supported",
        ),
        (assigned(topic("g", 1, -1), &[(0, 1)]), InvalidRequest, "A manual partition assignment"),
        (
            assigned(topic("h", -1, -1), &[(1, 1)]),
            InvalidReplicaAssignment,
            "partitions should be a consecutive",
        ),
        (topic("twice", 1, 1), InvalidRequest, "Duplicate topic name."),
    ];
    let asked = cases
        .iter()
        .map(|(topic, ..)| topic.clone())
        .chain([topic("twice", 1, 1), topic("fine", 2, 1)]);
    let results = create(&mut client, 5, asked.collect());
    for ((_, error, start), result) in cases.iter().zip(&results) {
        assert_eq!(result.error_code, error.code(), "{result:?}");
        assert!(result.error_message.as_ref().unwrap().starts_with(start), "{result:?}");
    }
    assert_eq!(results.len(), cases.len() + 1);
    assert_eq!(fact(&sandbox, "partitions fine"), "2");
}

#[test]
fn validating_changes_nothing() {
    let (sandbox, mut client) = start();
    let request =
        CreateTopicsRequest::default().with_topics(vec![topic("audit", 2, 3), topic("wide", 1, 4)]);
    let results = client.call(7, &request.with_validate_only(true)).unwrap().topics;
    assert_eq!(
        (results[0].num_partitions, results[1].error_code),
        (2, InvalidReplicationFactor.code())
    );

    for (count, code) in [(2, 0), (1, InvalidPartitions.code())] {
        let growth = CreatePartitionsTopic::default()
            .with_name(name("orders"))
            .with_count(count)
            .with_assignments(None);
        let request =
            CreatePartitionsRequest::default().with_topics(vec![growth]).with_validate_only(true);
        assert_eq!(client.call(3, &request).unwrap().results[0].error_code, code);
    }
    assert_eq!(
        [fact(&sandbox, "partitions audit"), fact(&sandbox, "partitions orders")],
        ["0", "1"]
    );
}

#[test]
fn partitions_are_described_page_by_page() {
    let sandbox =
        Sandbox::new("topic a partitions=3\ntopic b partitions=1\ntopic c partitions=1").unwrap();
    let (mut client, mut pages) = (sandbox.connect("admin", 1), Vec::new());
    let mut request = DescribeTopicPartitionsRequest::default().with_response_partition_limit(2);
    loop {
        let page = client.call(0, &request).unwrap();
        let names = page.topics.iter().flat_map(|topic| {
            topic
                .partitions
                .iter()
                .map(|it| format!("{}-{}", topic.name.as_ref().unwrap().0, it.partition_index))
        });
        pages.push(names.collect::<Vec<_>>().join(" "));
        let Some(next) = page.next_cursor else { break };
        request.cursor = Some(
            Cursor::default()
                .with_topic_name(next.topic_name)
                .with_partition_index(next.partition_index),
        );
    }
    assert_eq!(pages, ["a-0 a-1", "a-2 b-0", "c-0"]);
}

#[test]
fn a_fenced_broker_is_described_only_on_request() {
    let (sandbox, mut client) = start();
    sandbox.act("kill b3").unwrap();
    sandbox.wait(15_000);
    for version in 0..=2 {
        let cluster = client.call(version, &DescribeClusterRequest::default()).unwrap();
        assert_eq!(Vec::from_iter(cluster.brokers.iter().map(|it| it.port)), [19_092, 19_093]);
    }
    let all = client
        .call(2, &DescribeClusterRequest::default().with_include_fenced_brokers(true))
        .unwrap();
    assert_eq!(Vec::from_iter(all.brokers.iter().map(|it| it.is_fenced)), [false, false, true]);
    let controllers =
        client.call(2, &DescribeClusterRequest::default().with_endpoint_type(2)).unwrap();
    assert_eq!(controllers.error_code, MismatchedEndpointType.code());
}

#[test]
fn a_partition_is_moved_and_its_preferred_leader_elected() {
    let sandbox = Sandbox::new("topic orders assignment=1:2").unwrap();
    let mut client = sandbox.connect("admin", 1);
    sandbox.act("cut b3 b1").unwrap();
    let target = ReassignablePartition::default().with_replicas(Some(vec![3.into(), 1.into()]));
    let moved =
        ReassignableTopic::default().with_name(name("orders")).with_partitions(vec![target]);
    let answer = client
        .call(0, &AlterPartitionReassignmentsRequest::default().with_topics(vec![moved]))
        .unwrap();
    assert_eq!(answer.responses[0].partitions[0].error_code, 0);

    let every = ListPartitionReassignmentsRequest::default().with_topics(None);
    let moving = client.call(0, &every).unwrap().topics.remove(0).partitions.remove(0);
    assert_eq!(
        (moving.adding_replicas, moving.removing_replicas),
        (vec![3.into()], vec![2.into()])
    );
    sandbox.act("heal").unwrap();
    sandbox.wait(60_000);
    assert_eq!(client.call(0, &every).unwrap().topics, []);

    let partitions = TopicPartitions::default().with_topic(name("orders")).with_partitions(vec![0]);
    let election = ElectLeadersRequest::default().with_topic_partitions(Some(vec![partitions]));
    for (version, code) in [(2, 0), (1, ElectionNotNeeded.code()), (0, ElectionNotNeeded.code())] {
        let answer = client.call(version, &election).unwrap();
        assert_eq!(answer.replica_election_results[0].partition_result[0].error_code, code);
    }
    assert_eq!(fact(&sandbox, "leader orders-0"), "3");
}

#[test]
fn records_are_deleted_and_logs_measured() {
    let (sandbox, mut client) = start();
    produce(&mut client, &records(&["a", "b", "c"]), -1);
    for (version, offset, answer) in
        [(0, 1, (1, 0)), (1, 4, (-1, OffsetOutOfRange.code())), (2, -1, (3, 0))]
    {
        let partition = DeleteRecordsPartition::default().with_offset(offset);
        let topic = DeleteRecordsTopic::default()
            .with_name(name("orders"))
            .with_partitions(vec![partition]);
        let topics = client
            .call(version, &DeleteRecordsRequest::default().with_topics(vec![topic]))
            .unwrap()
            .topics;
        assert_eq!(
            (topics[0].partitions[0].low_watermark, topics[0].partitions[0].error_code),
            answer
        );
    }
    assert_eq!(fact(&sandbox, "log-start orders-0"), "3");

    // The file stays until retention is next checked.
    let size =
        batch(&records(&["a", "b", "c"]), kafka_protocol::records::Compression::None).len() as i64;
    for version in 1..=3 {
        let directories = client
            .call(version, &DescribeLogDirsRequest::default().with_topics(None))
            .unwrap()
            .results;
        assert_eq!(directories[0].topics[0].partitions[0].partition_size, size);
    }
}

#[test]
fn a_frozen_broker_does_not_even_refuse() {
    let (sandbox, mut client) = start();
    sandbox.act("pause b1").unwrap();
    client
        .send(7, &CreateTopicsRequest::default().with_topics(vec![topic("huge", i32::MAX, 1)]))
        .unwrap();
    assert_eq!(client.receive_frame(5_000), Ok(None));
}
