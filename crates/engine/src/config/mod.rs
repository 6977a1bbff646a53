//! Kafka's configs: names, defaults and validation.

mod catalogue;
mod client_settings;
mod configs;
mod error;
mod group_settings;
mod resolve;
mod rules;
mod secrets;
mod settings;
mod synonyms;
mod value;

pub use catalogue::{ConfigKind, is_dynamic, is_internal, is_known, is_list, names};
pub use client_settings::{Acks, NetworkSettings, ProducerSettings};
pub use configs::Configs;
pub use error::{ConfigError, ConfigException, ConfigProblem, Requirement, ValueType};
pub use group_settings::{
    ConsumerSettings, CoordinatorSettings, GroupSettings, INTERNAL_TOPIC_PREFIXES, Isolation,
    group_defaults, server_name,
};
pub use resolve::{has_idempotence, resolve};
pub use rules::{validate, validate_group};
pub use secrets::{holds_login, is_credential, is_public, is_secret};
pub use settings::*;
pub use synonyms::{server_synonyms, topic_defaults};
pub use value::{iso_duration_millis, millionths};
