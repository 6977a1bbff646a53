//! DeleteRecords (KIP-107), which moves a log's start up. The files go at the next retention check.

use super::Broker;
use crate::channels::ReplyTo;
use crate::errors::ErrorCode;
use crate::ids::{Offset, TopicPartition, is_internal_topic};
use crate::kernel::Context;
use crate::log::Deletion;
use crate::metadata::MetadataImage;
use crate::protocol::Response;
use crate::time::Millis;
use crate::timers::BrokerTimer;

/// Stands for the high watermark, in place of an offset.
const HIGH_WATERMARK: Offset = -1;
/// The admin client's `request.timeout.ms`, which its request carries.
const TIMEOUT_MS: Millis = 30_000;

/// A deletion that waits for the live followers to move their log starts too
/// (`DelayedDeleteRecords`).
#[derive(Clone, Debug, Hash)]
pub(super) struct DelayedDelete {
    reply_to: ReplyTo,
    partition: TopicPartition,
    offset: Offset,
    deadline: Millis,
}

impl Broker {
    pub(super) fn on_delete_records(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        reply_to: ReplyTo,
        partition: TopicPartition,
        offset: Offset,
    ) {
        match self.move_log_start(ctx, image, &partition, offset) {
            Ok(offset) => {
                let deadline = ctx.now() + TIMEOUT_MS;
                self.delayed_deletes.push(DelayedDelete { reply_to, partition, offset, deadline });
            }
            Err(error) => ctx.respond(reply_to, Response::DeleteRecords(Err(error))),
        }
    }

    fn move_log_start(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        name: &TopicPartition,
        offset: Offset,
    ) -> Result<Offset, ErrorCode> {
        if is_internal_topic(&name.topic) {
            return Err(ErrorCode::InvalidTopic);
        }
        self.replicas.leader_partition(image, name, None)?;
        let led = self.replicas.partitions.get_mut(name).ok_or(ErrorCode::NotLeaderOrFollower)?;
        if led.settings.cleanup_policy.compacts && !led.settings.cleanup_policy.deletes {
            return Err(ErrorCode::PolicyViolation);
        }
        let offset = if offset == HIGH_WATERMARK { led.high_watermark } else { offset };
        if !(0..=led.high_watermark).contains(&offset) {
            return Err(ErrorCode::OffsetOutOfRange);
        }
        led.advance_log_start(ctx, offset, Deletion::Requested);
        self.replicas.changed.push(name.clone());
        Ok(offset)
    }

    /// Answers each deletion that all live replicas have followed, or whose time is up.
    pub(super) fn complete_deletes(&mut self, ctx: &mut Context, image: &MetadataImage) {
        self.delayed_deletes.retain(|delayed| {
            let led = self.replicas.leader_partition(image, &delayed.partition, None);
            let result = match led.map(|led| led.low_watermark(ctx, image)) {
                Ok(start) if start < delayed.offset && ctx.now() < delayed.deadline => {
                    ctx.wake_by(BrokerTimer::DelayedDelete, delayed.deadline);
                    return true;
                }
                Ok(start) if start < delayed.offset => Err(ErrorCode::RequestTimedOut),
                result => result,
            };
            ctx.respond(delayed.reply_to, Response::DeleteRecords(result));
            false
        });
    }
}
