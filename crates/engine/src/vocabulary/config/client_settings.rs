//! Typed views of the configs that every client, and the producer, read.

use serde::{Deserialize, Serialize};

use super::settings::Setting;
use super::settings::settings;
use super::{Codec, ConfigKind, Configs};
use crate::ids::Text;
use crate::time::Millis;

/// What `kafka-configs.sh` sets for a user or a client id.
pub const QUOTA_CONFIGS: [&str; 4] =
    ["consumer_byte_rate", "controller_mutation_rate", "request_percentage", "producer_byte_rate"];

/// `acks`: who must have a batch before the producer counts it as sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Acks {
    /// `0`: nobody. The broker sends no response.
    None,
    /// `1`: the leader.
    Leader,
    /// `all`: every replica in the ISR.
    All,
    /// A number above 1, which librdkafka passes on and a broker refuses.
    Invalid(i16),
}

impl Setting for Acks {
    fn read(configs: &Configs, kind: ConfigKind, name: &str) -> Self {
        match configs.effective(kind, name) {
            "0" => Self::None,
            "1" => Self::Leader,
            other => other.parse().map_or(Self::All, Self::Invalid),
        }
    }
}

settings! {
    /// What every client reads to reach the cluster.
    NetworkSettings for Producer {
        request_timeout: Millis = "request.timeout.ms",
        retry_backoff: Millis = "retry.backoff.ms",
        retry_backoff_max: Millis = "retry.backoff.max.ms",
        reconnect_backoff: Millis = "reconnect.backoff.ms",
        reconnect_backoff_max: Millis = "reconnect.backoff.max.ms",
        connection_setup_timeout: Millis = "socket.connection.setup.timeout.ms",
        connection_setup_timeout_max: Millis = "socket.connection.setup.timeout.max.ms",
        metadata_max_age: Millis = "metadata.max.age.ms",
        recovery_strategy: Text = "metadata.recovery.strategy",
        rebootstrap_trigger: Millis = "metadata.recovery.rebootstrap.trigger.ms",
        max_idle: Option<Millis> = "connections.max.idle.ms",
        client_id: Text = "client.id",
    }
}

impl NetworkSettings {
    pub(crate) fn rebootstraps(&self) -> bool {
        self.recovery_strategy.trim().eq_ignore_ascii_case("rebootstrap")
    }
}

settings! {
    ProducerSettings for Producer {
        acks: Acks = "acks",
        idempotent: bool = "enable.idempotence",
        retries: u64 = "retries",
        linger: Millis = "linger.ms",
        batch_size: u64 = "batch.size",
        buffer_memory: u64 = "buffer.memory",
        max_request_size: u64 = "max.request.size",
        max_in_flight: u64 = "max.in.flight.requests.per.connection",
        max_block: Millis = "max.block.ms",
        delivery_timeout: Millis = "delivery.timeout.ms",
        codec: Codec = "compression.type",
        key_serializer: Text = "key.serializer",
        value_serializer: Text = "value.serializer",
        partitioner_class: Text = "partitioner.class",
        librdkafka_partitioner: Text = "partitioner",
        ignore_keys: bool = "partitioner.ignore.keys",
        adaptive_partitioning: bool = "partitioner.adaptive.partitioning.enable",
        availability_timeout: Millis = "partitioner.availability.timeout.ms",
        topic_max_idle: Millis = "metadata.max.idle.ms",
        transactional_id: Text = "transactional.id",
        transaction_timeout: Millis = "transaction.timeout.ms",
    }
}
