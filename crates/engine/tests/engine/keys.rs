use highwater_engine::ids::PartitionIndex;
use highwater_engine::log::{crc32_partition_for_key, partition_for_key};

fn check(table: &str, rows: usize, partition: fn(&[u8], i32) -> PartitionIndex) {
    let table: Vec<Vec<&str>> =
        table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert_eq!(table.len(), rows);
    for row in table {
        assert_eq!(
            partition(row[0].as_bytes(), row[1].parse().unwrap()).to_string(),
            row[2],
            "{row:?}"
        );
    }
}

/// The answers come from Kafka 4.3.1's `BuiltInPartitioner.partitionForKey`.
#[test]
fn keys_go_to_the_partitions_that_kafka_picks() {
    check(include_str!("../vectors/murmur2-keys.tsv"), 40, partition_for_key);
}

/// The answers come from librdkafka 2.16.0's `rd_kafka_msg_partitioner_consistent`.
#[test]
fn keys_go_to_the_partitions_that_librdkafka_picks() {
    check(include_str!("../vectors/crc32-keys.tsv"), 41, crc32_partition_for_key);
}
