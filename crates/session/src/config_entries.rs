//! A resource's configs as a broker describes them: each with its value, and where that comes from
//! (Kafka's `ConfigHelper`).

use highwater_engine::collections::SortedSet;
use highwater_engine::config::{self, ConfigKind, Configs};
use highwater_engine::metadata::ConfigResource;
use highwater_engine::protocol::ConfigLayers;

pub struct ConfigEntry {
    pub name: String,
    /// None if it is null or sensitive.
    pub value: Option<String>,
    pub is_sensitive: bool,
    /// Everywhere that a value for it comes from, strongest first.
    pub synonyms: Vec<Synonym>,
}

impl ConfigEntry {
    pub fn source(&self) -> ConfigSource {
        self.synonyms.first().map_or(ConfigSource::Default, |it| it.source)
    }
}

pub struct Synonym {
    pub source: ConfigSource,
    pub name: String,
    /// None if it is sensitive.
    pub value: Option<String>,
}

/// Each has the number that stands for it on the wire.
#[derive(Clone, Copy)]
pub enum ConfigSource {
    DynamicTopic = 1,
    DynamicBroker = 2,
    DynamicDefaultBroker = 3,
    StaticBroker = 4,
    Default = 5,
    DynamicGroup = 8,
}

impl ConfigSource {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::DynamicTopic => "DYNAMIC_TOPIC_CONFIG",
            Self::DynamicBroker => "DYNAMIC_BROKER_CONFIG",
            Self::DynamicDefaultBroker => "DYNAMIC_DEFAULT_BROKER_CONFIG",
            Self::StaticBroker => "STATIC_BROKER_CONFIG",
            Self::Default => "DEFAULT_CONFIG",
            Self::DynamicGroup => "DYNAMIC_GROUP_CONFIG",
        }
    }
}

/// Every config of the resource, in the order of their names. The cluster has only those that are
/// set for it.
pub fn config_entries(resource: &ConfigResource, layers: &ConfigLayers) -> Vec<ConfigEntry> {
    let kind = resource.kind();
    let known = config::names(kind)
        .filter(|name| *resource != ConfigResource::Cluster && !config::is_internal(kind, name));
    let own = layers.own.iter().map(|(name, _)| name);
    let names: SortedSet<&str> = own.chain(known.collect::<Vec<_>>()).collect();
    let effective = config::resolve(kind, &effective_configs(kind, layers));
    let entry = |&name: &&str| {
        let (value, is_sensitive) = (effective.effective(kind, name), config::is_secret(name));
        let is_null =
            value.is_empty() && effective.get(name).is_none() && !config::is_list(kind, name);
        let mut synonyms = synonyms(resource, layers, name);
        if is_sensitive {
            synonyms.iter_mut().for_each(|it| it.value = None);
        }
        let value = (!is_null && !is_sensitive).then(|| value.into());
        ConfigEntry { name: name.into(), value, is_sensitive, synonyms }
    };
    names.iter().map(entry).collect()
}

/// What is set for a resource, by itself or by inheritance.
pub(crate) fn effective_configs(kind: ConfigKind, layers: &ConfigLayers) -> Configs {
    let mut configs = layers.server.clone();
    configs.merge(&layers.cluster);
    if kind == ConfigKind::Topic {
        configs = config::topic_defaults(&configs);
    } else if kind == ConfigKind::Group {
        configs = config::group_defaults(&configs);
    }
    configs.merge(&layers.own);
    configs
}

fn synonyms(resource: &ConfigResource, layers: &ConfigLayers, name: &str) -> Vec<Synonym> {
    let group_default = config::server_name(name, "");
    let (source, server_names) = match resource {
        ConfigResource::Topic(_) => (ConfigSource::DynamicTopic, config::server_synonyms(name)),
        ConfigResource::Group(_) => (ConfigSource::DynamicGroup, vec![&*group_default]),
        ConfigResource::Broker(_) => (ConfigSource::DynamicBroker, vec![name]),
        ConfigResource::Cluster => (ConfigSource::DynamicDefaultBroker, Vec::new()),
    };
    let own = set_in(&layers.own, source, &[name]);
    own.into_iter().chain(server_synonyms(layers, &server_names)).collect()
}

/// Where the server configs of these names are set, which all mean the same. Kafka lists nothing
/// ahead of the first name, so it hides `log.retention.hours` unless `log.retention.ms` is set.
fn server_synonyms(layers: &ConfigLayers, names: &[&str]) -> Vec<Synonym> {
    let unset = Configs::new();
    let defaults = names.iter().map(|name| (*name, unset.effective(ConfigKind::Server, name)));
    let defaults: Configs = defaults.filter(|(_, value)| !value.is_empty()).collect();
    let sources = [
        (&layers.cluster, ConfigSource::DynamicDefaultBroker),
        (&layers.server, ConfigSource::StaticBroker),
        (&defaults, ConfigSource::Default),
    ];
    let all = sources.into_iter().flat_map(|(configs, source)| set_in(configs, source, names));
    all.skip_while(|it| it.name != names[0]).collect()
}

fn set_in(configs: &Configs, source: ConfigSource, names: &[&str]) -> Vec<Synonym> {
    let synonym = |&name: &&str| {
        Some(Synonym { source, name: name.into(), value: Some(configs.get(name)?.into()) })
    };
    names.iter().filter_map(synonym).collect()
}
