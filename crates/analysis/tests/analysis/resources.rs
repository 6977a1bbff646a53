//! Why, for links and disks.

use highwater_analysis::why::{self, Explanation, Subject};
use highwater_session::Session;

use crate::explained::assert_tells;

const SCENE: &str = "cluster controllers=1\ntopic orders assignment=1:2:3\n";

fn why_of(name: &str, lines: &str) -> Explanation {
    let mut session = Session::new(&[SCENE, lines].concat(), None).unwrap();
    session.finish();
    let host = session.world().host_named(name).unwrap().id;
    why::explain(&session, &Subject::Host(host))
}

#[test]
fn a_halted_broker_leads_back_to_its_full_disk() {
    let told = why_of("b1", "fill-disk b1\nwait 15s");
    assert_tells(&told, &["You fill the disk of broker 1", "halts", "it halts again"]);
}

#[test]
fn a_copy_has_its_time_left_and_its_link() {
    let lines =
        "preload orders 2GB\nkill b3\nwait 15s\nwipe b3\nlimit b3 10MB/s\nstart b3\nwait 20s";
    let told = why_of("b3", lines);
    assert_tells(&told, &["You narrow the link", "is saturated", "1.8 GB of orders-0"]);
    assert_tells(&told, &["about 3 min"]);
}

const REPLACED: &str = "preload orders 2GB\nkill b3\nwait 15s\nwipe b3\nstart b3\n";

#[test]
fn a_copy_leads_back_to_the_wipe_and_names_what_sets_its_pace() {
    let told = why_of("b3", &[REPLACED, "slow b1 b3 100ms\nwait 30s"].concat());
    assert_tells(&told, &["an empty disk", "room to spare"]);
    let told = why_of("b3", &[REPLACED, "limit b3 10kB/s\nwait 45s"].concat());
    assert_tells(
        &told,
        &["an empty disk", "starts again from the first byte", "Nothing has arrived"],
    );
}

#[test]
fn the_copies_of_a_broker_are_told_as_one() {
    let more = "topic logs assignment=2:1:3\npreload logs 2GB\n";
    let told = why_of("b3", &[more, REPLACED, "limit b3 10MB/s\nwait 20s"].concat());
    assert_tells(&told, &["3.8 GB of 2 partitions"]);
    assert_tells(&told, &["about 6 min"]);
}

#[test]
fn a_mark_that_holds_nothing_up_yet_has_its_cause() {
    let cases = [
        ("preload orders 900GB", "has 99.9 GB free"),
        ("preload orders 900GB", "You put 900 GB"),
        ("limit b1 5MB/s", "You narrow the link"),
        ("hold b1 b2 Fetch", "You hold back"),
    ];
    for (line, cause) in cases {
        assert_tells(&why_of("b1", &["wait 1s\n", line, "\nwait 1s"].concat()), &[cause]);
    }
}

#[test]
fn a_recovering_broker_waits_for_its_logs() {
    let told = why_of("b2", "preload orders 1GB\nkill b2\nwait 15s\nstart b2\nwait 4s");
    assert_tells(&told, &["You kill broker 2", "1 GB in all. That takes 4 s", "to check its logs"]);
}

#[test]
fn a_producer_waits_for_a_hold_a_disk_or_tcp() {
    let producer = "producer shop topic=orders\nsend shop\nwait 1s\n";
    let cases = [
        ("hold shop b1 Produce\nsend shop\nwait 1s", "to release the Produce request"),
        ("slow-disk b2 5s\nsend shop\nwait 1s", "Each write to the disk of broker 2 takes 5 s"),
        ("cut shop b1\nsend shop\nwait 8s\nheal\nwait 1s", "waits for the next retransmission"),
    ];
    for (lines, wait) in cases {
        assert_tells(&why_of("shop", &[producer, lines].concat()), &[wait]);
    }
}
