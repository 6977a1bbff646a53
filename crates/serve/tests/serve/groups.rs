//! Real members of classic and KIP-848 groups, and their offsets.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use highwater_serve::{Client, Sandbox};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::join_group_request::JoinGroupRequestProtocol;
use kafka_protocol::messages::leave_group_request::MemberIdentity;
use kafka_protocol::messages::offset_commit_request::{
    OffsetCommitRequestPartition, OffsetCommitRequestTopic,
};
use kafka_protocol::messages::sync_group_request::SyncGroupRequestAssignment;
use kafka_protocol::messages::*;
use kafka_protocol::protocol::{Decodable, Encodable};

use crate::wire::*;

fn join_request(protocol_type: &str, assignor: &str, metadata: Bytes) -> JoinGroupRequest {
    JoinGroupRequest::default()
        .with_group_id(name("billing"))
        .with_session_timeout_ms(45_000)
        .with_rebalance_timeout_ms(60_000)
        .with_protocol_type(name(protocol_type))
        .with_protocols(vec![
            JoinGroupRequestProtocol::default().with_name(name(assignor)).with_metadata(metadata),
        ])
}

fn sync(client: &mut Client, joined: &JoinGroupResponse, own_share: Option<Bytes>) -> Bytes {
    let share = |bytes| {
        SyncGroupRequestAssignment::default()
            .with_member_id(joined.member_id.clone())
            .with_assignment(bytes)
    };
    let request = SyncGroupRequest::default()
        .with_group_id(name("billing"))
        .with_member_id(joined.member_id.clone())
        .with_generation_id(joined.generation_id)
        .with_assignments(own_share.map(share).into_iter().collect());
    client.call(3, &request).unwrap().assignment
}

#[test]
fn a_classic_groups_bytes_pass_through_unread() {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let mut worker = coordinator(&sandbox, "worker", 0, "billing");
    let request = join_request("connect", "sessioned", "my own format".into());
    let first = worker.call(5, &request).unwrap();
    assert_eq!(first.error_code, ResponseError::MemberIdRequired.code());
    let joined = worker.call(5, &request.with_member_id(first.member_id)).unwrap();
    assert_eq!(
        (&joined.leader, joined.protocol_name.as_deref()),
        (&joined.member_id, Some("sessioned"))
    );
    assert_eq!(joined.members[0].metadata, "my own format");
    assert_eq!(sync(&mut worker, &joined, Some("tasks 1 and 2".into())), "tasks 1 and 2");

    let consumer = worker.call(3, &join_request("consumer", "sessioned", Bytes::new())).unwrap();
    assert_eq!(consumer.error_code, ResponseError::InconsistentGroupProtocol.code());

    // The next coordinator reads the same bytes from the log.
    sandbox.act("stop coordinator:billing").unwrap();
    sandbox.wait(5_000);
    let request = DescribeGroupsRequest::default().with_groups(vec![name("billing")]);
    let answers =
        (1..=3).filter_map(|broker| sandbox.connect("tool", broker).call(5, &request).ok());
    let group = answers.flat_map(|it| it.groups).find(|it| it.error_code == 0).unwrap();
    assert_eq!([&*group.group_state, &group.protocol_type], ["Stable", "connect"]);
    assert_eq!(group.members[0].member_assignment, "tasks 1 and 2");
}

#[test]
fn a_real_member_shares_a_group_with_the_scripts_own() {
    let sandbox =
        Sandbox::new("topic orders partitions=4\nconsumer own topics=orders group.id=billing")
            .unwrap();
    sandbox.wait(10_000);
    let mut app = coordinator(&sandbox, "app", 0, "billing");
    let mut metadata = BytesMut::new();
    metadata.put_i16(0);
    ConsumerProtocolSubscription::default()
        .with_topics(vec![name("orders")])
        .encode(&mut metadata, 0)
        .unwrap();
    // This version is from before a member was asked to join again with its id.
    let joined = app.call(2, &join_request("consumer", "range", metadata.freeze())).unwrap();
    assert_ne!(joined.leader, joined.member_id);
    let mut share = sync(&mut app, &joined, None);
    let version = share.get_i16();
    let share = ConsumerProtocolAssignment::decode(&mut share, version).unwrap();
    assert_eq!(share.assigned_partitions[0].partitions, [0, 1]);
    assert_eq!(
        [fact(&sandbox, "assigned app"), fact(&sandbox, "members billing")],
        ["orders-0,orders-1", "2"]
    );
    assert_eq!(fact(&sandbox, "skipped billing"), "none");
}

#[test]
fn an_operator_removes_a_static_member_by_its_instance_id() {
    let sandbox = Sandbox::new(&format!(
        "{ORDERS}\nconsumer own topics=orders group.id=billing group.instance.id=one"
    ))
    .unwrap();
    sandbox.wait(10_000);
    let id = sandbox
        .session()
        .world()
        .group("billing")
        .unwrap()
        .metadata
        .members
        .keys()
        .next()
        .unwrap()
        .clone();
    let members =
        [("another", "one"), (&*id, "two"), ("", "two"), ("", "one")].map(|(id, instance)| {
            MemberIdentity::default()
                .with_member_id(name(id))
                .with_group_instance_id(Some(name(instance)))
        });
    let request =
        LeaveGroupRequest::default().with_group_id(name("billing")).with_members(members.into());
    let answer = coordinator(&sandbox, "tool", 0, "billing").call(5, &request).unwrap();
    assert_eq!(
        Vec::from_iter(answer.members.iter().map(|it| it.error_code)),
        [
            ResponseError::FencedInstanceId.code(),
            ResponseError::UnknownMemberId.code(),
            ResponseError::UnknownMemberId.code(),
            0
        ]
    );
    assert_eq!(fact(&sandbox, "members billing"), "0");
}

#[test]
fn a_commit_keeps_its_metadata_and_fails_only_for_the_partitions_at_fault() {
    let sandbox = Sandbox::new("topic orders partitions=2").unwrap();
    let mut app = coordinator(&sandbox, "app", 0, "billing");
    let partitions = [(0, "note".into()), (1, "x".repeat(5_000)), (2, String::new())].map(
        |(index, metadata)| {
            let partition = OffsetCommitRequestPartition::default().with_partition_index(index);
            partition.with_committed_offset(i64::MIN).with_committed_metadata(Some(metadata.into()))
        },
    );
    let topic = OffsetCommitRequestTopic::default()
        .with_name(name("orders"))
        .with_partitions(partitions.into());
    let answer = app
        .call(
            8,
            &OffsetCommitRequest::default().with_group_id(name("billing")).with_topics(vec![topic]),
        )
        .unwrap();
    assert_eq!(
        Vec::from_iter(answer.topics[0].partitions.iter().map(|it| it.error_code)),
        [
            0,
            ResponseError::OffsetMetadataTooLarge.code(),
            ResponseError::UnknownTopicOrPartition.code()
        ]
    );
    let all = app
        .call(7, &OffsetFetchRequest::default().with_group_id(name("billing")).with_topics(None))
        .unwrap();
    let held = all.topics[0]
        .partitions
        .iter()
        .map(|it| (it.partition_index, it.committed_offset, it.metadata.as_deref()));
    assert_eq!(Vec::from_iter(held), [(0, i64::MIN, Some("note"))]);

    sandbox.act("kafka-consumer-groups.sh --describe --group billing").unwrap();
    sandbox.wait(1_000);
    assert!(
        sandbox.session().output().iter().any(|it| it.to_string().contains(&i64::MIN.to_string()))
    );
}

#[test]
fn a_kip_848_member_says_only_what_has_changed_and_its_pattern_finds_new_topics() {
    let sandbox = Sandbox::new("topic orders partitions=2\ntopic reorders").unwrap();
    let mut app = coordinator(&sandbox, "app", 0, "billing");
    let bare = ConsumerGroupHeartbeatRequest::default()
        .with_group_id(name("billing"))
        .with_member_id(name("me"));
    let join = |regex| {
        bare.clone()
            .with_rebalance_timeout_ms(60_000)
            .with_subscribed_topic_regex(Some(name(regex)))
    };
    assert_eq!(
        app.call(1, &join("(")).unwrap().error_code,
        ResponseError::InvalidRegularExpression.code()
    );
    let joined = app.call(1, &join("orders.*")).unwrap();
    assert_eq!(joined.assignment.unwrap().topic_partitions[0].partitions, [0, 1]);

    let stay = bare.clone().with_member_epoch(joined.member_epoch);
    sandbox.wait(2_000);
    assert_eq!(app.call(1, &stay).unwrap().member_epoch, joined.member_epoch);
    sandbox.act("topic orders-eu").unwrap();
    sandbox.wait(2_000);
    app.call(1, &stay).unwrap();
    assert_eq!(fact(&sandbox, "assigned app"), "orders-0,orders-1,orders-eu-0");

    assert_eq!(app.call(1, &bare.with_member_epoch(-1)).unwrap().member_epoch, -1);
    assert_eq!(
        [fact(&sandbox, "members billing"), fact(&sandbox, "assigned-count app")],
        ["0", "0"]
    );
}
