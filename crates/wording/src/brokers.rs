//! What a broker does and learns.

use highwater_engine::World;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::is_internal_topic;
use highwater_engine::notes::{BrokerNote, ThrottledSide};

use super::Importance::{Fault, Notable, Routine};
use super::phrases::{self, duration, offsets};
use super::{Sentence, quotas, records};

pub(super) fn describe(world: &World, who: &str, note: &BrokerNote) -> Sentence {
    match note {
        BrokerNote::RegistrationRefused(ErrorCode::DuplicateBrokerRegistration) => Notable.says(t!(
            "{who} cannot register yet: the session of its previous process has not expired \
             (broker.session.timeout.ms). It keeps trying."
        )),
        BrokerNote::RegistrationRefused(code) => {
            Fault.says(t!("The controller refuses to register {who}: {}.", code.name()))
        }
        BrokerNote::AcksZeroBatchRefused { partition, error, .. } => Routine.says(match error {
            ErrorCode::InvalidRecord => t!(
                "{who} refuses a batch for {}, because a compacted topic takes no record without a \
                 key. With acks=0 it can only close the connection.",
                phrases::partition_name(partition)
            ),
            _ => t!(
                "{who} refuses a batch for {} with {}. With acks=0 it can only close the connection.",
                phrases::partition_name(partition),
                error.name()
            ),
        }),
        BrokerNote::RequestTooLarge { bytes, limit } => Notable.says(t!(
            "{who} closes a producer's connection without an answer: its request has {bytes} bytes, \
             and the limit is {limit} (socket.request.max.bytes)."
        )),
        BrokerNote::Throttled { partition, side: ThrottledSide::Leader, rate } => Notable.says(t!(
            "{who} holds back records of {} from replicas outside the ISR. All its throttled copies \
             share {rate} bytes a second (leader.replication.throttled.rate).",
            phrases::partition_name(partition)
        )),
        BrokerNote::Throttled { partition, side: ThrottledSide::Follower, rate } => Notable.says(t!(
            "{who} pauses between its fetches of {}. All its throttled copies share {rate} bytes a \
             second (follower.replication.throttled.rate).",
            phrases::partition_name(partition)
        )),
        BrokerNote::RecoveringLogs { bytes, time } => {
            let (size, wait) = (phrases::bytes(*bytes), phrases::rough_duration(*time));
            let importance = if *time < 1_000 { Routine } else { Notable };
            importance.says(match bytes {
                0 => t!("{who} recovers its logs, which takes {wait}. Until then it stays fenced."),
                _ => t!("{who} did not stop cleanly, so it checks the newest segment of each log, {size} in all. That takes {wait}, and until then it stays fenced."),
            })
        }
        BrokerNote::LogsRecovered => Routine.says(t!("{who} has recovered its logs, and asks to be unfenced.")),
        BrokerNote::ClientThrottled(throttle) => quotas::throttled(world, who, throttle),
        BrokerNote::TimestampRefused { partition, fault } => records::refused(who, partition, *fault),
        BrokerNote::Serving => Routine.says(t!("{who} is ready, and takes connections.")),
        BrokerNote::StoppedWhileStarting => Notable.says(t!(
            "{who} is stopped before it has finished starting, so it does not close its logs. Its next start counts as unclean."
        )),
        BrokerNote::ControlledShutdownTimedOut => Fault.says(t!(
            "{who} has waited 5 min for a controller to approve its shutdown, and stops anyway."
        )),
        BrokerNote::BecameLeader { partition, epoch, log_end } => Routine.says(t!(
            "{who} learns from the metadata log that it leads {} in leader epoch {epoch}, from offset {log_end}.",
            phrases::partition_name(partition)
        )),
        BrokerNote::StoppedLeading { partition, .. } => Routine.says(t!(
            "{who} learns from the metadata log that it no longer leads {}.",
            phrases::partition_name(partition)
        )),
        BrokerNote::FollowerLagging { partition, follower, max_lag } => Notable.says(t!(
            "{who} asks to drop broker {follower} from the ISR of {}: it has not caught up for {} \
             (replica.lag.time.max.ms).",
            phrases::partition_name(partition),
            duration(*max_lag)
        )),
        BrokerNote::FollowerCaughtUp { partition, follower } => Routine.says(t!(
            "{who} asks to add broker {follower} to the ISR of {}, since it has caught up.",
            phrases::partition_name(partition)
        )),
        BrokerNote::BelowMinIsr { partition, isr_size, min_isr } => Fault.says(t!(
            "{} has {isr_size} in-sync {isr_size|replica|replicas}, but min.insync.replicas asks for {min_isr}. Writes with acks=all are \
             refused, and the high watermark stands still.",
            phrases::partition_name(partition)
        )),
        BrokerNote::MinIsrRestored { partition } => {
            let importance = if is_internal_topic(&partition.topic) { Routine } else { Notable };
            importance.says(t!(
                "{} meets min.insync.replicas again. Writes with acks=all are accepted, and the \
                 high watermark moves.",
                phrases::partition_name(partition)
            ))
        }
        BrokerNote::MinIsrLowered { partition } => {
            let importance = if is_internal_topic(&partition.topic) { Routine } else { Notable };
            importance.says(t!(
                "{} meets the new min.insync.replicas, and takes writes with acks=all. Its high \
                 watermark does not move until the next write or change to the ISR.",
                phrases::partition_name(partition)
            ))
        }
        BrokerNote::Truncated { partition, from, to, leader } => Notable.says(t!(
            "{who} truncates {}, dropping {}, which the leader, broker {leader}, does not have.",
            phrases::partition_name(partition),
            offsets(*to, *from)
        )),
        BrokerNote::DuplicateBatchIgnored { partition, base_offset, count } => Notable.says(t!(
            "{who} recognises a retry of {} in {}, and does not write it twice (enable.idempotence).",
            offsets(*base_offset, base_offset + i64::from(*count)),
            phrases::partition_name(partition)
        )),
    }
}
