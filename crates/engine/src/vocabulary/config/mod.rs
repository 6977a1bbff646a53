//! Kafka's configs: their names, defaults and validation, and the typed settings that roles read.
//!
//! A config goes through three steps:
//!
//! ```text
//!  Configs --validate--> accepted --resolve--> one spelling --read--> ProducerSettings, …
//! ```
//!
//! [`Configs`] holds only what someone set, as text. [`validate`] refuses what Kafka would refuse.
//! [`resolve()`] fills in the defaults that depend on other configs: `acks=1`, for one, quietly
//! turns idempotence off. A settings struct then reads each field by its config's name. Every
//! config of Kafka's servers, topics, groups, producers and consumers is known, but only some
//! change the simulation, and [`is_modelled`] tells which.
//!
//! A topic takes each value from the first of these that sets it: the topic itself, the broker's
//! dynamic configs, the cluster's dynamic configs (KIP-226), `server.properties`, and the default.
//! On a server the config often has another name, as `log.retention.hours` is for `retention.ms`.
//!
//! | File | Holds | In Kafka |
//! |---|---|---|
//! | `configs.rs` | Names and values | |
//! | `catalogue.rs`, `tables/` | Each config's type, default and range | `ConfigDef` |
//! | `value.rs` | Checks of one value | `ConfigDef` |
//! | `rules.rs`, `error.rs` | Checks across configs | `KafkaConfig`, `ProducerConfig`, … |
//! | `resolve.rs` | Defaults that depend on other configs | `ProducerConfig`, `ConsumerConfig` |
//! | `synonyms.rs` | The server's names for topic configs | `ServerTopicConfigSynonyms` |
//! | `settings.rs`, `*_settings.rs` | The typed views | `KafkaConfig`, `LogConfig`, … |
//! | `classes.rs` | The Java classes that the model knows | |
//! | `secrets.rs` | Which values may be shared | |
//! | `librdkafka/` | All of this for the other client library | |
//!
//! # Where it departs
//!
//! - When settings conflict, the exception's name is Kafka's, and the explanation is not.
//! - No class is loaded. The model knows a few of Kafka's own by name.
//! - Decimals are kept in millionths, because the engine has no floating point.
//! - A Java producer also takes librdkafka's `partitioner`, to show how that client places keys.

mod catalogue;
mod classes;
mod client_settings;
mod configs;
mod error;
mod group_settings;
mod librdkafka;
mod record_settings;
mod resolve;
mod rules;
mod secrets;
mod settings;
mod synonyms;
mod value;

pub use catalogue::{ConfigKind, is_dynamic, is_internal, is_known, is_list, names, value_type};
pub use classes::{Assignor, INTEGER_SERIALIZER, ROUND_ROBIN_PARTITIONER};
pub(crate) use classes::{LONG_SERIALIZER, STRING_SERIALIZER};
pub use client_settings::{Acks, NetworkSettings, ProducerSettings, QUOTA_CONFIGS};
pub use configs::Configs;
pub use error::{ConfigError, ConfigException, ConfigProblem, Requirement, ValueType};
pub use group_settings::{
    ConsumerSettings, CoordinatorSettings, GroupSettings, INTERNAL_TOPIC_PREFIXES, Isolation,
    group_defaults, server_name,
};
pub use librdkafka::{
    Library, LibrdkafkaConsumerSettings, LibrdkafkaProducerSettings, canonical_name, counterparts,
    is_for_other_role, own_name,
};
pub use record_settings::{Codec, Deserializer, TimestampType, uuid_fields};
pub use resolve::{has_idempotence, in_java_terms, resolve};
pub use rules::validate;
pub(crate) use rules::validate_group;
pub use secrets::{holds_login, is_credential, is_public, is_secret};
pub use settings::{
    BOOTSTRAP_SERVERS, CleanupPolicy, LogManagerSettings, MIN_ISR, OFFSETS_REPLICAS, Ratio,
    ServerSettings, ThrottleSettings, TopicSettings, is_foreign_class, is_modelled,
};
pub use synonyms::{server_synonyms, topic_defaults};
pub use value::{iso_duration_millis, millionths};
