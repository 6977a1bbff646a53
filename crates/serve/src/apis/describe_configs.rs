//! DescribeConfigs and ListConfigResources.

use highwater_engine::config::{self, ConfigKind, ValueType};
use highwater_engine::errors::{ErrorCode, ErrorDetail};
use highwater_engine::ids::{NodeId, is_legal_topic_name};
use highwater_engine::metadata::ConfigResource;
use highwater_engine::protocol::{ConfigLayers, Request, Response};
use highwater_session::config_entries::{ConfigEntry, config_entries};
use kafka_protocol::messages::describe_configs_response::{
    DescribeConfigsResourceResult, DescribeConfigsResult, DescribeConfigsSynonym,
};
use kafka_protocol::messages::{
    DescribeConfigsRequest, DescribeConfigsResponse, ListConfigResourcesRequest,
    ListConfigResourcesResponse, list_config_resources_response,
};

use super::convert::{HOST, string, text};
use super::items::{Failure, Outcome, ask_each};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    api!(DescribeConfigs, 1..=4, describe_configs),
    api!(ListConfigResources, 0..=1, list_config_resources),
];

// The types of resource, by the numbers of Kafka's `ConfigResource.Type`.
const TOPIC: i8 = 2;
const BROKER: i8 = 4;
const BROKER_LOGGER: i8 = 8;
const CLIENT_METRICS: i8 = 16;
const GROUP: i8 = 32;

/// The resource that a request names. A broker answers for no other broker than itself.
pub(super) fn resource(call: &Call, kind: i8, name: &str) -> Outcome<ConfigResource> {
    Err(Failure::invalid_request(&match (kind, name.parse().map(NodeId)) {
        (TOPIC, _) if is_legal_topic_name(name) => return Ok(ConfigResource::Topic(text(name))),
        (TOPIC, _) => {
            let error = ErrorCode::InvalidTopic.with(ErrorDetail::IllegalTopicName(text(name)));
            return Err(Failure::from_api(&error, None));
        }
        (GROUP, _) if name.is_empty() => "Group name must not be empty".into(),
        (GROUP, _) => return Ok(ConfigResource::Group(text(name))),
        (BROKER, _) if name.is_empty() => return Ok(ConfigResource::Cluster),
        (BROKER, Ok(broker)) if broker == call.broker => return Ok(ConfigResource::Broker(broker)),
        (BROKER, Ok(_)) => format!(
            "Unexpected broker id, expected {} or empty string, but received {name}",
            call.broker
        ),
        (BROKER, Err(_)) => format!("Broker id must be an integer, but it is: {name}"),
        (BROKER_LOGGER, _) => "Highwater has no loggers to configure.".into(),
        (CLIENT_METRICS, _) => "Highwater collects no client metrics.".into(),
        _ => format!("Unknown resource type {kind}"),
    }))
}

async fn describe_configs(
    call: &Call,
    request: DescribeConfigsRequest,
) -> Result<DescribeConfigsResponse> {
    let resources = Vec::from_iter(
        request.resources.iter().map(|it| resource(call, it.resource_type, &it.resource_name)),
    );
    let outcomes =
        ask_each(call, resources.iter().map(|it| it.clone().map(Request::DescribeConfigs))).await?;
    let results = request.resources.into_iter().zip(resources).zip(outcomes).map(
        |((asked, resource), outcome)| {
            let Failure { code, message } = Failure::of(&outcome);
            let result = DescribeConfigsResult::default()
                .with_error_code(code)
                .with_error_message(message)
                .with_resource_type(asked.resource_type)
                .with_resource_name(asked.resource_name);
            let (Ok(resource), Ok(Response::DescribeConfigs(mut layers))) = (resource, outcome)
            else {
                return result;
            };
            add_own_address(call, &mut layers);
            let keys = asked.configuration_keys.unwrap_or_default();
            let mut entries = config_entries(&resource, &layers);
            entries.retain(|entry| keys.is_empty() || keys.iter().any(|key| **key == *entry.name));
            result.with_configs(
                entries
                    .iter()
                    .map(|it| describe_entry(resource.kind(), it, request.include_synonyms))
                    .collect(),
            )
        },
    );
    Ok(DescribeConfigsResponse::default().with_results(results.collect()))
}

/// The model's brokers share one `server.properties`, without what a real one has for itself.
fn add_own_address(call: &Call, layers: &mut ConfigLayers) {
    let listener = format!("PLAINTEXT://{HOST}:{}", call.port_of(call.broker));
    for name in ["node.id", "broker.id"] {
        layers.server.set(name, &call.broker.to_string());
    }
    for name in ["listeners", "advertised.listeners"] {
        layers.server.set(name, &listener);
    }
    if let Some(rack) = call.rack_of(call.broker) {
        layers.server.set("broker.rack", &rack);
    }
}

fn describe_entry(
    kind: ConfigKind,
    entry: &ConfigEntry,
    with_synonyms: bool,
) -> DescribeConfigsResourceResult {
    let synonyms = entry.synonyms.iter().filter(|_| with_synonyms).map(|it| {
        DescribeConfigsSynonym::default()
            .with_name(string(&it.name))
            .with_value(it.value.as_deref().map(string))
            .with_source(it.source as i8)
    });
    DescribeConfigsResourceResult::default()
        .with_name(string(&entry.name))
        .with_value(entry.value.as_deref().map(string))
        .with_read_only(kind == ConfigKind::Server && !config::is_dynamic(&entry.name))
        .with_config_source(entry.source() as i8)
        .with_is_sensitive(entry.is_sensitive)
        .with_synonyms(synonyms.collect())
        .with_config_type(type_number(config::value_type(kind, &entry.name)))
        .with_documentation(None)
}

/// The numbers of `DescribeConfigsResponse.ConfigType`.
fn type_number(value_type: Option<ValueType>) -> i8 {
    match value_type {
        None => 0,
        Some(ValueType::Boolean) => 1,
        Some(ValueType::String) => 2,
        Some(ValueType::Int) => 3,
        Some(ValueType::Short) => 4,
        Some(ValueType::Long) => 5,
        Some(ValueType::Double) => 6,
        Some(ValueType::List) => 7,
        Some(ValueType::Password) => 9,
    }
}

async fn list_config_resources(
    call: &Call,
    request: ListConfigResourcesRequest,
) -> Result<ListConfigResourcesResponse> {
    let Response::ListConfigResources(resources) = call.ask(Request::ListConfigResources).await?
    else {
        return Err(Hangup::unexpected());
    };
    // Version 0 had the name ListClientMetricsResources.
    let kinds = if call.version == 0 { vec![CLIENT_METRICS] } else { request.resource_types };
    if kinds
        .iter()
        .any(|kind| ![TOPIC, BROKER, BROKER_LOGGER, CLIENT_METRICS, GROUP].contains(kind))
    {
        return Ok(ListConfigResourcesResponse::default()
            .with_error_code(ErrorCode::UnsupportedVersion.number()));
    }
    let named = resources.iter().map(|resource| match resource {
        ConfigResource::Cluster => (BROKER, String::new()),
        ConfigResource::Broker(broker) => (BROKER, broker.to_string()),
        ConfigResource::Topic(name) => (TOPIC, name.to_string()),
        ConfigResource::Group(name) => (GROUP, name.to_string()),
    });
    let listed =
        named.filter(|(kind, _)| kinds.is_empty() || kinds.contains(kind)).map(|(kind, name)| {
            list_config_resources_response::ConfigResource::default()
                .with_resource_type(kind)
                .with_resource_name(name.into())
        });
    Ok(ListConfigResourcesResponse::default().with_config_resources(listed.collect()))
}
