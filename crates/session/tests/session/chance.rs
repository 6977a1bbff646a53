//! What Kafka leaves to chance must vary from seed to seed.

use std::collections::BTreeMap;

use highwater_session::Session;

#[test]
fn any_two_brokers_may_enter_the_elr_after_a_total_power_loss() {
    let script = "cluster brokers=3 controllers=1
        topic orders assignment=1:2:3 min.insync.replicas=2
        wait 3s
        power-off b1,b2,b3
        wait until leader orders-0 == none within 20s";
    let mut counts = BTreeMap::<String, u32>::new();
    for seed in 1..=120 {
        let mut session = Session::new(script, Some(seed)).unwrap();
        session.finish();
        *counts.entry(session.fact("elr orders-0").unwrap()).or_default() += 1;
    }
    assert_eq!(Vec::from_iter(counts.keys()), ["1,2", "1,3", "2,3"]);
    // Three standard deviations on either side of a third.
    assert!(counts.values().all(|count| (25..=55).contains(count)), "{counts:?}");
}
