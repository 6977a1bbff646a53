//! Producers, with what each holds for the partitions in view.

use super::transactions::transaction;
use highwater_engine::World;
use highwater_engine::config::{Codec, ConfigKind, Configs, Library, resolve};
use highwater_engine::inspect::{self, Host, ProducerBatch};
use highwater_engine::specs::{HostSpec, Rate};

use super::partition::PartitionView;
use super::process::{countdown, process};
use super::{Kind, Outbox, Producer};

pub(super) fn producer(world: &World, host: &Host, shown: &[PartitionView]) -> Option<Producer> {
    let HostSpec::Producer(next) = &host.spec else { return None };
    let running = host.producer();
    let spec = running.map_or(next, |application| &application.spec);
    let rate = running.map_or(&spec.rate, |application| &application.rate);
    let topics = host.written_topics();
    let outbox = |partition: &PartitionView| {
        let client = running.map(|application| &application.producer);
        topics
            .contains(&partition.name.topic)
            .then(|| client.map(|client| outbox(world, client, partition)).unwrap_or_default())
    };
    Some(Producer {
        process: process(world, host, Kind::Producer),
        topic: (shown.iter().map(|it| &it.name.topic).find(|it| topics.contains(it)))
            .or(topics.first())?
            .to_string(),
        topics: topics.iter().map(ToString::to_string).collect(),
        compression: (running.map(|application| application.producer.settings.codec))
            .filter(|codec| *codec != Codec::None)
            .map(|codec| (codec, spec.compression_ratio)),
        acks: acks(spec.library, &spec.configs),
        is_idempotent: spec.java_configs().flag(ConfigKind::Producer, "enable.idempotence"),
        transaction: transaction(world, host, &spec.configs),
        rate: (rate.records > 0).then(|| in_whole_records(rate)),
        unacknowledged: running.map_or(0, |application| unacknowledged(&application.producer)),
        written: None,
        outboxes: shown.iter().map(outbox).collect(),
    })
}

/// `-1` and `all` are one value.
pub(super) fn acks(library: Library, configs: &Configs) -> String {
    resolve(library.producer(), configs).effective(library.producer(), "acks").into()
}

fn in_whole_records(rate: &Rate) -> String {
    let per_hour = rate.records * 3_600_000 / rate.per;
    let units = [(3600, "s"), (60, "m")];
    let (count, unit) =
        units.into_iter().find(|(count, _)| per_hour.is_multiple_of(*count)).unwrap_or((1, "h"));
    format!("{}/{unit}", per_hour / count)
}

fn unacknowledged(client: &inspect::Producer) -> usize {
    let batches = client.queues.values().flat_map(|it| it.waiting.iter().chain(&it.in_flight));
    let unassigned = client.unassigned().map_or(0, |(records, _)| records);
    unassigned + batches.map(|batch| batch.content.records.len()).sum::<usize>()
}

fn outbox(world: &World, client: &inspect::Producer, partition: &PartitionView) -> Outbox {
    let known = client.network.metadata.leader(&partition.name);
    let belief = known.and_then(|known| partition.belief(known.node));
    let Some(queue) = client.queues.get(&partition.name) else {
        return Outbox { belief, ..Outbox::default() };
    };
    let records = |batch: &ProducerBatch| batch.content.records.len();
    let oldest = queue.in_flight.first().or(queue.waiting.front());
    let limit = client.settings.delivery_timeout;
    let config = match client.network.library {
        Library::Java => "delivery.timeout.ms",
        Library::Librdkafka => "message.timeout.ms",
    };
    Outbox {
        queued: queue.waiting.iter().map(records).sum(),
        in_flight: queue.in_flight.iter().map(records).sum(),
        belief,
        countdown: oldest.and_then(|it| countdown(world, config, it.created_at, limit, limit / 8)),
    }
}
