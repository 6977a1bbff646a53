//! Client quotas: how many bytes a second a client may produce to this broker, or fetch from it.
//!
//! A broker refuses nothing for a quota. It measures each client's rate, and when that is too high,
//! works out how long the client must be silent for the average to come down. It puts that
//! *throttle time* in its response, and reads nothing from the connection until it is over
//! (KIP-219).
//!
//! A produce has been appended by then. A fetch has not been sent yet, so the consumer gets an
//! empty response in its place, and the bytes are not counted.
//!
//! Each broker measures by itself, so a client that uses three gets three times its quota. Clients
//! with one `client.id` are measured together, and so are all of a user's under a user's quota.

use super::Broker;
use super::meter::Meter;
use crate::channels::ReplyTo;
use crate::collections::SortedMap;
use crate::ids::{Cause, HostId, NodeId, Text};
use crate::kernel::Context;
use crate::metadata::{MetadataImage, QuotaKey};
use crate::metrics::Metric;
use crate::notes::{BrokerNote, Throttle};
use crate::observations::Observation;
use crate::protocol::{ConsumerRecord, ProduceRequest, Response, ShareFetchResponse};
use crate::specs::ServerSpec;
use crate::time::{Countdown, Millis};

/// A quota counts whole messages. These are about what surrounds the batches in them.
const PRODUCE_HEADER_BYTES: u64 = 20;
const PRODUCED_TOPIC_BYTES: u64 = 18;
const PRODUCED_PARTITION_BYTES: u64 = 7;
const FETCH_HEADER_BYTES: u64 = 16;
const FETCHED_PARTITION_BYTES: u64 = 56;

/// Who is measured together: a user's clients, those with one client id, or those with both.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Sharers {
    is_by_user: bool,
    client_id: Option<Text>,
}

/// A run of throttles on one client, which one note covers.
#[derive(Clone, Copy, Debug, Hash)]
struct Episode {
    note: Cause,
    /// The decision that set the quota, and whether the wait was hopeless.
    reason: (Cause, bool),
    until: Millis,
}

/// One broker's produce quotas, or its fetch quotas (Kafka's `ClientQuotaManager`).
#[derive(Clone, Debug, Hash)]
pub(super) struct ClientQuotaManager {
    key: QuotaKey,
    broker: NodeId,
    /// What each new meter starts as.
    unused_meter: Meter,
    meters: SortedMap<Sharers, Meter>,
    episodes: SortedMap<HostId, Episode>,
}

impl ClientQuotaManager {
    pub(super) fn new(key: QuotaKey, spec: &ServerSpec) -> Self {
        let window = spec.settings.client_quota_window_seconds * 1000;
        Self {
            key,
            broker: spec.id,
            unused_meter: Meter::new(window, spec.settings.client_quota_windows),
            meters: SortedMap::new(),
            episodes: SortedMap::new(),
        }
    }

    /// The most that a fetch may ask for. Any more would be throttled however long it had waited.
    pub(super) fn max_fetch_bytes(&self, image: &MetadataImage, client_id: &str) -> u64 {
        let seconds = self.unused_meter.least_span() / 1000;
        let quota = image.client_quotas.applying_to(client_id, self.key);
        quota.map_or(u64::MAX, |quota| quota.value.whole_part().saturating_mul(seconds))
    }

    /// Counts a message's bytes. If the client is then over its quota, this mutes its connection
    /// and returns the throttle time. Otherwise it returns 0.
    pub(super) fn charge(
        &mut self,
        ctx: &mut Context,
        image: &MetadataImage,
        from: ReplyTo,
        client_id: &Text,
        bytes: u64,
    ) -> Millis {
        // Kafka measures nobody until somebody has a quota, and from then on everybody.
        if image.client_quotas.iter().all(|quota| quota.key != self.key) {
            return 0;
        }
        let quota = image.client_quotas.applying_to(client_id, self.key);
        let sharers = Sharers {
            is_by_user: quota.is_some_and(|it| it.entity.user.is_some()),
            client_id: quota
                .is_none_or(|it| it.entity.client_id.is_some())
                .then(|| client_id.clone()),
        };
        let meter = self.meters.get_or_insert_with(sharers, || self.unused_meter.clone());
        meter.record(ctx.now(), bytes);
        let Some(quota) = quota else { return 0 };
        let (rate, (total, elapsed)) = (quota.value.whole_part(), meter.measure_padded(ctx.now()));
        // The time that these bytes would take at the quota's rate, less the time that they took.
        let owed = (total * 1000 + rate / 2) / rate;
        let throttle_time = owed.saturating_sub(elapsed).min(i32::MAX as Millis);
        if throttle_time == 0 {
            return 0;
        }
        let is_fetch = self.key == QuotaKey::ConsumerByteRate;
        if is_fetch {
            meter.unrecord(bytes);
        }
        let longest_span = meter.span().saturating_add(meter.span() - meter.least_span());
        let throttle = Throttle {
            broker: self.broker,
            client: from.client,
            client_id: client_id.clone(),
            quota: quota.clone(),
            measured: total * 1000 / elapsed,
            wait: Countdown::new(ctx.now(), throttle_time),
            is_hopeless: is_fetch && bytes * 1000 > rate.saturating_mul(longest_span),
        };
        let note = self.note_once(ctx, &throttle);
        ctx.mute(from, throttle.wait.until, note);
        ctx.observe(Observation::ClientThrottled(Box::new(throttle), note));
        throttle_time
    }

    /// Notes a throttle, unless the client had a like one within the windows. Returns the note that
    /// covers it.
    fn note_once(&mut self, ctx: &mut Context, throttle: &Throttle) -> Cause {
        let reason = (throttle.quota.cause, throttle.is_hopeless);
        let goes_on = |last: &&Episode| {
            last.reason == reason
                && ctx.now() <= last.until.saturating_add(self.unused_meter.span())
        };
        let note = match self.episodes.get(&throttle.client).filter(goes_on) {
            Some(episode) => episode.note,
            None => ctx.note(BrokerNote::ClientThrottled(Box::new(throttle.clone())), &[reason.0]),
        };
        self.episodes.insert(throttle.client, Episode { note, reason, until: throttle.wait.until });
        note
    }
}

/// What a Produce request counts for.
pub(super) fn produce_bytes(request: &ProduceRequest) -> u64 {
    PRODUCE_HEADER_BYTES
        + request.client_id.len() as u64
        + request.topic_ids.len() as u64 * PRODUCED_TOPIC_BYTES
        + request.batches.len() as u64 * PRODUCED_PARTITION_BYTES
        + request.bytes()
}

/// What a response counts for, given the bytes of records that it has for each partition.
pub(super) fn fetch_bytes(partitions: impl Iterator<Item = u64>) -> u64 {
    let with_records = partitions.filter(|&bytes| bytes > 0);
    FETCH_HEADER_BYTES + with_records.map(|bytes| bytes + FETCHED_PARTITION_BYTES).sum::<u64>()
}

impl Broker {
    /// Sends the ShareFetch responses that are ready. They count against the same quota as Fetch.
    ///
    /// A throttled one is emptied although its records have been acquired. So, as in Kafka, those
    /// stay locked until their locks expire, and have used up a delivery.
    pub(super) fn answer_share_fetches(&mut self, ctx: &mut Context, image: &MetadataImage) {
        for (from, client_id, mut response) in std::mem::take(&mut self.shares.answers) {
            let by_partition =
                response.records.chunk_by(|one, next| one.partition == next.partition);
            let sizes: Vec<u64> = by_partition.map(|records| batch_bytes(ctx, records)).collect();
            response.bytes = sizes.iter().sum();
            let (quota, bytes) =
                (&mut self.fetch_sessions.client_quota, fetch_bytes(sizes.into_iter()));
            let throttle_time = quota.charge(ctx, image, from, &client_id, bytes);
            if throttle_time > 0 {
                let has_session = response.has_session;
                response = ShareFetchResponse { has_session, throttle_time, ..Default::default() };
            }
            ctx.meters.add(Metric::BytesOutPerSec, response.bytes);
            ctx.respond(from, Response::ShareFetch(Box::new(response)));
        }
    }
}

/// The size of the batches that hold these records of one partition.
fn batch_bytes(ctx: &Context, records: &[ConsumerRecord]) -> u64 {
    let Some(directory) = ctx.disk.partitions.get(&records[0].partition) else { return 0 };
    let batches = records.chunk_by(|one, next| one.batch_offset == next.batch_offset);
    let size = |batch: &[ConsumerRecord]| match &batch[0].record {
        first if first.is_preloaded() => Some(batch.len() as u64 * u64::from(first.size)),
        _ => directory.log.entry_at(batch[0].offset).map(|entry| entry.size().into()),
    };
    batches.filter_map(size).sum()
}
