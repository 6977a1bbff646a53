//! Retention and compaction, sped up so that they happen in the middle of the faults.

use highwater_engine::random::Random;

use crate::topology::Topology;
use crate::{Case, one_in, one_of};

/// `log.roll.ms` reaches the internal topics too, so coordinators reload from cleaned logs.
pub const FAST_CLEANING: &str = " log.initial.task.delay.ms=1000 log.retention.check.interval.ms=1500 \
    log.cleaner.backoff.ms=1000 log.roll.ms=2000 log.cleaner.min.cleanable.ratio=0.1 \
    share.coordinator.state.topic.prune.interval.ms=5000 metadata.max.retention.ms=5000";
const FAST_EXPIRY: &str =
    " producer.id.expiration.ms=4000 producer.id.expiration.check.interval.ms=1000";
const POLICIES: [&str; 6] = [
    "retention.ms=3000",
    "retention.ms=10000 segment.jitter.ms=1000",
    "retention.bytes=2000 internal.segment.bytes=20000",
    "cleanup.policy=compact delete.retention.ms=1000",
    "cleanup.policy=compact delete.retention.ms=1000 min.compaction.lag.ms=2000",
    "cleanup.policy=compact,delete retention.ms=15000 max.compaction.lag.ms=1500",
];

/// Makes two cases in five clean their logs.
pub fn add_cleaning(case: &mut Case, topology: &Topology, random: &mut Random) {
    if random.below(5) >= 2 {
        return;
    }
    case.cluster += FAST_CLEANING;
    if one_in(random, 3) {
        case.cluster += FAST_EXPIRY;
    }
    let mut lines = Vec::new();
    for mut line in std::mem::take(&mut case.lines) {
        let producer = format!("p{}", random.below(topology.producers));
        if line.starts_with("topic t") {
            line = format!("{line} {}", one_of(random, &POLICIES));
        } else if line.starts_with("producer ") && !line.contains("keys=") && !one_in(random, 5) {
            line += " keys=a,b,c";
        } else if line.starts_with("wait ") {
            // The producers' own keys never include x, so its tombstone can be its last record.
            match random.below(8) {
                0 | 1 => lines.push(format!("send {producer} key=x")),
                2 | 3 => lines.push(format!("send {producer} key=x value=null")),
                4 if one_in(random, 3) => {
                    let policy = one_of(random, &["delete", "compact", "compact,delete"]);
                    lines.push(format!("set {} cleanup.policy={policy} &", topology.topic(random)));
                }
                _ => {}
            }
        }
        lines.push(line);
    }
    case.lines = lines;
}
