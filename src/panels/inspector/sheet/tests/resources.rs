//! Disks, links and bad records, in the inspector.

use highwater_analysis::view::Kind;

use super::{Visit, broker, orders_0, process};

const SHOP: &str = "topic orders assignment=1:2:3\nproducer shop topic=orders rate=5/s\nwait 2s\n";

#[test]
fn a_disk_is_filled_and_repaired() {
    let mut visit = Visit::at_end_of(SHOP);
    visit.press(&broker(1), "Fill its disk");
    visit.wait(12);
    assert_eq!(visit.sheet(&broker(1)).state[0], "halted");
    assert_eq!(visit.read(&broker(1), "In use"), "1 of 1 TB");
    visit.press(&broker(1), "Repair its disk");
    visit.press(&broker(1), "Start");
    visit.wait(10);
    assert_eq!(visit.fact("isr-size orders-0"), "3");
}

#[test]
fn a_narrowed_link_is_restored() {
    let mut visit = Visit::at_end_of(&format!("{SHOP}limit b1 5MB/s\n"));
    assert_eq!(visit.read(&broker(1), "Link, each way"), "5 MB/s");
    visit.press(&broker(1), "Restore its link");
    assert_eq!(visit.read(&broker(1), "Link, each way"), "125 MB/s");
}

#[test]
fn a_preloaded_partition_has_a_size_and_its_broker_lists_it() {
    let mut visit = Visit::at_end_of("topic orders assignment=1\npreload orders 500GB\nwait 1s\n");
    assert_eq!(visit.read(&orders_0(), "High watermark"), "500,000,000");
    assert_eq!(visit.read(&orders_0(), "Size on the leader"), "500 GB");
    visit.press(&broker(1), "List its logs");
    visit.wait(2);
    assert!(visit.0.story(false).iter().any(|it| it.text.contains(r#""size":500000000000"#)));
}

#[test]
fn a_consumer_is_sent_a_bad_record_and_skips_it() {
    let mut visit = Visit::at_end_of(
        "topic orders
producer shop topic=orders
consumer sum topics=orders auto.offset.reset=earliest value.deserializer=org.apache.kafka.common.serialization.IntegerDeserializer
wait 10s
",
    );
    let (shop, sum) = (process(Kind::Producer, "shop"), process(Kind::Consumer, "sum"));
    visit.press(&shop, "Write values as numbers");
    visit.wait(1);
    visit.press(&shop, "Send a record");
    visit.wait(1);
    visit.press(&sum, "Send it a bad record");
    visit.wait(1);
    visit.press(&shop, "Send a record");
    visit.wait(5);
    assert_eq!(
        (visit.read(&sum, "Stuck at"), visit.fact("received sum")),
        ("offset 1 of orders-0".into(), "1".into())
    );
    let skips: Vec<_> = visit.facts(&sum).into_iter().filter_map(|fact| fact.offer).collect();
    visit.try_press(&skips, "Skip such records").unwrap();
    visit.wait(15);
    assert_eq!(visit.fact("received sum"), "2");
}
