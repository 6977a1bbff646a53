//! The consumer group protocol of KIP-848 (`CurrentAssignmentBuilder`).

use expect_test::expect;

use super::harness::Cluster;
use crate::ids::OFFSETS_TOPIC;
use crate::specs::CommitStyle;

const KIP_848: &[(&str, &str)] = &[("group.protocol", "consumer")];

#[test]
fn a_partition_is_revoked_before_it_is_assigned() {
    revoke_before_assign(&mut Cluster::brokers());
}

pub(super) fn revoke_before_assign(cluster: &mut Cluster) {
    cluster.create_topic("orders", &[&[1], &[1]]);
    cluster.create_topic(OFFSETS_TOPIC, &[&[3, 2]]);
    cluster.watch(&["ConsumerGroupHeartbeat", "TargetAssigned", "Revoked"]);

    // A member joins by a heartbeat with epoch 0, which raises a new group's epoch from 1 to 2. The
    // coordinator assigns, and the member confirms. Here every response repeats the assignment;
    // Kafka's normally leave out one that has not changed.
    cluster.add_consumer("ann", CommitStyle::Never, KIP_848);
    cluster.run(
        7_000,
        expect![[r#"
        55     ann -> b3    ConsumerGroupHeartbeat epoch=0 owned=[]
        55     b3           TargetAssigned epoch=2 members=1
        70     ann <- b3    ConsumerGroupHeartbeat epoch=2 assigned=[orders-0,orders-1]
        75     ann -> b3    ConsumerGroupHeartbeat epoch=2 owned=[orders-0,orders-1]
        5075   ann -> b3    ConsumerGroupHeartbeat epoch=2
    "#]],
    );

    // The new target gives bob a partition. ann still owns it, so he gets the epoch and nothing
    // else. Kafka's consumer would confirm even this empty assignment at once, which the model's
    // does not.
    cluster.add_consumer("bob", CommitStyle::Never, KIP_848);
    cluster.run(
        1_000,
        expect![[r#"
        7055   bob -> b3    ConsumerGroupHeartbeat epoch=0 owned=[]
        7055   b3           TargetAssigned epoch=3 members=2
        7070   bob <- b3    ConsumerGroupHeartbeat epoch=3 assigned=[]
    "#]],
    );

    // ann stays in her old epoch until she reports that she has let it go. She never stops reading
    // the other one.
    cluster.run(
        3_000,
        expect![[r#"
        10090  ann <- b3    ConsumerGroupHeartbeat epoch=2 assigned=[orders-0]
        10090  ann          Revoked [orders-1]
        10095  ann -> b3    ConsumerGroupHeartbeat epoch=2 owned=[orders-0]
        10110  ann <- b3    ConsumerGroupHeartbeat epoch=3 assigned=[orders-0]
    "#]],
    );

    // It is free by bob's next heartbeat.
    cluster.run(
        3_000,
        expect![[r#"
        12075  bob -> b3    ConsumerGroupHeartbeat epoch=3
        12090  bob <- b3    ConsumerGroupHeartbeat epoch=3 assigned=[orders-1]
        12095  bob -> b3    ConsumerGroupHeartbeat epoch=3 owned=[orders-1]
    "#]],
    );
}
