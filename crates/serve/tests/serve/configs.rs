//! Describing and changing configs and quotas.

use highwater_serve::{Client, Sandbox};
use kafka_protocol::ResponseError::*;
use kafka_protocol::messages::describe_client_quotas_request::ComponentData;
use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::DescribeConfigsResourceResult;
use kafka_protocol::messages::*;

use crate::wire::*;

/// A resource's type and name.
type Resource = (i8, &'static str);

const TOPIC: Resource = (2, "orders");
const BROKER: Resource = (4, "1");
const SET: i8 = 0;
const DELETE: i8 = 1;
const APPEND: i8 = 2;
const SUBTRACT: i8 = 3;

fn start() -> (Sandbox, Client) {
    let sandbox = Sandbox::new(ORDERS).unwrap();
    let client = sandbox.connect("admin", 1);
    (sandbox, client)
}

fn alteration(
    (kind, resource): Resource,
    operation: i8,
    config: &str,
    value: &str,
) -> IncrementalAlterConfigsRequest {
    use incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig};
    let config = AlterableConfig::default()
        .with_name(name(config))
        .with_config_operation(operation)
        .with_value(Some(name(value)));
    let resource =
        AlterConfigsResource::default().with_resource_type(kind).with_resource_name(name(resource));
    IncrementalAlterConfigsRequest::default()
        .with_resources(vec![resource.with_configs(vec![config])])
}

/// Returns the error's code and message, once the brokers know of any change.
fn alter(sandbox: &Sandbox, request: &IncrementalAlterConfigsRequest) -> (i16, String) {
    let answer = sandbox.connect("admin", 1).call(1, request).unwrap().responses.remove(0);
    sandbox.wait(500);
    (answer.error_code, answer.error_message.unwrap_or_default().to_string())
}

fn describe(
    client: &mut Client,
    version: i16,
    (kind, resource): Resource,
    config: &str,
) -> DescribeConfigsResourceResult {
    let resource = DescribeConfigsResource::default()
        .with_resource_type(kind)
        .with_resource_name(name(resource))
        .with_configuration_keys(Some(vec![name(config)]));
    let request = DescribeConfigsRequest::default()
        .with_resources(vec![resource])
        .with_include_synonyms(true);
    let mut configs = client.call(version, &request).unwrap().results.remove(0).configs;
    assert_eq!(configs.len(), 1);
    configs.remove(0)
}

#[test]
fn a_config_is_described_with_where_its_value_comes_from() {
    let (sandbox, mut client) = start();
    alter(&sandbox, &alteration(TOPIC, SET, "max.message.bytes", "2000"));
    alter(&sandbox, &alteration((4, ""), SET, "message.max.bytes", "3000"));
    for version in 1..=4 {
        let entry = describe(&mut client, version, TOPIC, "max.message.bytes");
        let synonyms =
            entry.synonyms.iter().map(|it| (it.source, &*it.name, it.value.as_deref().unwrap()));
        let expected = [
            (1, "max.message.bytes", "2000"),
            (3, "message.max.bytes", "3000"),
            (5, "message.max.bytes", "1048588"),
        ];
        assert_eq!(Vec::from_iter(synonyms), expected);
        assert_eq!(entry.config_type, if version >= 3 { 3 } else { 0 });
    }
    alter(&sandbox, &alteration(TOPIC, DELETE, "max.message.bytes", ""));
    let inherited = describe(&mut client, 4, TOPIC, "max.message.bytes");
    assert_eq!((inherited.value.as_deref(), inherited.config_source), (Some("3000"), 3));

    let own_id = describe(&mut client, 4, BROKER, "node.id");
    assert_eq!((own_id.value.as_deref(), own_id.read_only), (Some("1"), true));
    assert_eq!(describe(&mut client, 4, BROKER, "log.retention.ms").value, None);
}

#[test]
fn a_list_is_appended_to_and_subtracted_from() {
    let (sandbox, _) = start();
    for (operation, items, list) in
        [(APPEND, "compact,delete", "delete,compact"), (SUBTRACT, "delete", "compact")]
    {
        assert_eq!(alter(&sandbox, &alteration(TOPIC, operation, "cleanup.policy", items)).0, 0);
        assert_eq!(fact(&sandbox, "config orders/cleanup.policy"), list);
    }
}

#[test]
fn bad_changes_are_refused_in_kafkas_words() {
    let (sandbox, _) = start();
    for (request, error, start) in [
        (
            alteration(TOPIC, APPEND, "retention.ms", "1"),
            InvalidConfig,
            "Can't APPEND to key retention.ms because",
        ),
        (
            alteration(TOPIC, SET, "retention.ms", "soon"),
            InvalidConfig,
            "Invalid value soon for configuration retention.ms",
        ),
        (
            alteration((2, "nope"), SET, "retention.ms", "1"),
            UnknownTopicOrPartition,
            "The topic 'nope' does not exist.",
        ),
        (
            alteration(BROKER, SET, "node.id", "7"),
            InvalidRequest,
            "Cannot update these configs dynamically",
        ),
        (
            alteration((4, "2"), SET, "message.max.bytes", "7"),
            InvalidRequest,
            "Unexpected broker id",
        ),
        (alteration((3, "x"), SET, "a", "b"), InvalidRequest, "Unknown resource type 3"),
    ] {
        for validate_only in [false, true] {
            let (code, message) =
                alter(&sandbox, &request.clone().with_validate_only(validate_only));
            assert!(code == error.code() && message.starts_with(start), "{code} {message}");
        }
    }
    assert_eq!(
        alter(&sandbox, &alteration(TOPIC, SET, "retention.ms", "1").with_validate_only(true)).0,
        0
    );
    assert_eq!(fact(&sandbox, "config orders/retention.ms"), "604800000");
}

#[test]
fn the_older_request_deletes_what_it_does_not_name() {
    use alter_configs_request::{AlterConfigsResource, AlterableConfig};
    let (sandbox, mut client) = start();
    for version in 0..=2 {
        alter(&sandbox, &alteration(TOPIC, SET, "retention.ms", "1000"));
        let config =
            AlterableConfig::default().with_name(name("segment.ms")).with_value(Some(name("2000")));
        let resource = AlterConfigsResource::default()
            .with_resource_type(TOPIC.0)
            .with_resource_name(name(TOPIC.1));
        client
            .call(
                version,
                &AlterConfigsRequest::default()
                    .with_resources(vec![resource.with_configs(vec![config])]),
            )
            .unwrap();
        assert_eq!(
            ["retention.ms", "segment.ms"].map(|it| fact(&sandbox, &format!("config orders/{it}"))),
            ["604800000", "2000"]
        );
    }
}

#[test]
fn a_password_is_neither_described_nor_sent_to_a_page() {
    let sandbox = Sandbox::new(ORDERS).unwrap().with_page();
    let mut client = sandbox.connect("admin", 1);
    let config = "listener.name.outside.ssl.key.password";
    assert_eq!(alter(&sandbox, &alteration(BROKER, SET, config, "hunter2")).0, 0);
    let entry = describe(&mut client, 4, BROKER, config);
    assert_eq!(
        (entry.is_sensitive, entry.value, entry.synonyms[0].value.clone()),
        (true, None, None)
    );
    let inputs = String::from_utf8_lossy(&sandbox.take_message()).into_owned();
    assert!(inputs.contains(config) && !inputs.contains("hunter2"));
}

#[test]
fn resources_are_listed_by_type() {
    let (sandbox, mut client) = start();
    alter(&sandbox, &alteration((32, "billing"), SET, "consumer.session.timeout.ms", "50000"));
    let mut list = |version, kinds: &[i8]| {
        let answer = client
            .call(version, &ListConfigResourcesRequest::default().with_resource_types(kinds.into()))
            .unwrap();
        Vec::from_iter(answer.config_resources.iter().map(|it| it.resource_name.to_string()))
    };
    assert_eq!(list(1, &[]), ["billing", "1", "2", "3", "orders"]);
    assert_eq!(list(1, &[32]), ["billing"]);
    assert!(list(0, &[]).is_empty());
}

fn quota(
    entity: &[(&str, Option<&str>)],
    key: &str,
    value: f64,
) -> alter_client_quotas_request::EntryData {
    use alter_client_quotas_request::{EntityData, EntryData, OpData};
    let parts = entity.iter().map(|(kind, it)| {
        EntityData::default().with_entity_type(name(kind)).with_entity_name(it.map(name))
    });
    EntryData::default()
        .with_entity(parts.collect())
        .with_ops(vec![OpData::default().with_key(name(key)).with_value(value)])
}

#[test]
fn quotas_are_set_and_found_by_filters() {
    let (sandbox, mut client) = start();
    let shop = ("client-id", Some("shop"));
    let entries = vec![
        quota(&[shop], "producer_byte_rate", 1e15),
        quota(&[("client-id", None)], "request_percentage", 12.5),
        quota(&[("user", Some("ann")), shop], "consumer_byte_rate", 3.0),
        quota(&[shop], "producer_byte_rate", 0.5),
        quota(&[shop], "producer_byte_rate", f64::NAN),
        quota(&[shop], "producer_byte_rate", f64::INFINITY),
        quota(&[shop], "speed", 1.0),
        quota(&[], "producer_byte_rate", 1.0),
    ];
    let answer =
        client.call(1, &AlterClientQuotasRequest::default().with_entries(entries)).unwrap();
    let codes = Vec::from_iter(answer.entries.iter().map(|it| it.error_code));
    assert_eq!((&codes[..3], &codes[3..]), (&[0; 3][..], &[InvalidRequest.code(); 5][..]));
    let trial = AlterClientQuotasRequest::default().with_entries(vec![quota(
        &[shop],
        "producer_byte_rate",
        9.0,
    )]);
    assert_eq!(client.call(0, &trial.with_validate_only(true)).unwrap().entries[0].error_code, 0);
    sandbox.wait(500);

    let mut find = |match_type, wanted: Option<&str>, strict| {
        let component = ComponentData::default()
            .with_entity_type(name("client-id"))
            .with_match_type(match_type)
            .with_match(wanted.map(name));
        let request = DescribeClientQuotasRequest::default()
            .with_components(vec![component])
            .with_strict(strict);
        Vec::from_iter(
            client
                .call(strict.into(), &request)
                .unwrap()
                .entries
                .unwrap()
                .iter()
                .map(|it| it.values[0].value),
        )
    };
    assert_eq!(find(0, Some("shop"), true), [1e15]);
    assert_eq!(find(0, Some("shop"), false), [1e15, 3.0]);
    assert_eq!(find(1, None, false), [12.5]);
    assert_eq!(find(2, None, true), [12.5, 1e15]);
}
