//! DescribeClientQuotas and AlterClientQuotas.

use highwater_engine::errors::ErrorCode;
use highwater_engine::metadata::{
    EntityName, Quota, QuotaChange, QuotaEntity, QuotaKey, QuotaValue,
};
use highwater_engine::protocol::{AdminRequest, Request, Response};
use kafka_protocol::messages::describe_client_quotas_request::ComponentData;
use kafka_protocol::messages::describe_client_quotas_response::{EntityData, EntryData, ValueData};
use kafka_protocol::messages::{
    AlterClientQuotasRequest, AlterClientQuotasResponse, DescribeClientQuotasRequest,
    DescribeClientQuotasResponse, alter_client_quotas_request, alter_client_quotas_response,
};

use super::convert::{string, text};
use super::items::{Failure, Outcome, ask_each, change};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    api!(DescribeClientQuotas, 0..=1, describe_client_quotas),
    api!(AlterClientQuotas, 0..=1, alter_client_quotas),
];

const USER: &str = "user";
const CLIENT_ID: &str = "client-id";
const IP: &str = "ip";

// How a filter's component matches a name.
const EXACT: i8 = 0;
const DEFAULT: i8 = 1;
const ANY: i8 = 2;

/// An entity's parts as the wire has them: each a type, and a name or none for the default.
fn parts(entity: &QuotaEntity) -> Vec<(&'static str, Option<&str>)> {
    let given = [(USER, &entity.user), (CLIENT_ID, &entity.client_id)].into_iter();
    let parts = given.filter_map(|(kind, name)| match name.as_ref()? {
        EntityName::Default => Some((kind, None)),
        EntityName::Named(name) => Some((kind, Some(&**name))),
    });
    parts.collect()
}

async fn describe_client_quotas(
    call: &Call,
    request: DescribeClientQuotasRequest,
) -> Result<DescribeClientQuotasResponse> {
    let Response::DescribeClientQuotas(quotas) = call.ask(Request::DescribeClientQuotas).await?
    else {
        return Err(Hangup::unexpected());
    };
    let response = DescribeClientQuotasResponse::default();
    if let Err(Failure { code, message }) = check_filter(&request.components) {
        return Ok(response.with_error_code(code).with_error_message(message).with_entries(None));
    }
    let matching = Vec::from_iter(quotas.iter().filter(|quota| matches(&request, &quota.entity)));
    let entries = matching.chunk_by(|one, next| one.entity == next.entity).map(describe_entity);
    Ok(response.with_error_message(None).with_entries(Some(entries.collect())))
}

fn check_filter(components: &[ComponentData]) -> Outcome<()> {
    for (at, ComponentData { entity_type, match_type, _match: name, .. }) in
        components.iter().enumerate()
    {
        if ![USER, CLIENT_ID, IP].contains(&&**entity_type) {
            return Err(Failure::new(
                ErrorCode::UnsupportedVersion,
                &format!("Unsupported entity type {entity_type}"),
            ));
        } else if components[..at].iter().any(|earlier| earlier.entity_type == *entity_type) {
            return Err(Failure::invalid_request(&format!(
                "Entity type {entity_type} cannot appear more than once in the filter."
            )));
        } else if !matches!((*match_type, name), (EXACT, Some(_)) | (DEFAULT | ANY, None)) {
            return Err(ErrorCode::InvalidRequest.into());
        }
    }
    Ok(())
}

/// A strict filter leaves out the entities that have more parts than it has components.
fn matches(filter: &DescribeClientQuotasRequest, entity: &QuotaEntity) -> bool {
    let parts = parts(entity);
    let is_met = |wanted: &ComponentData| {
        let part = parts.iter().find(|(kind, _)| **kind == *wanted.entity_type);
        part.is_some_and(|(_, name)| wanted.match_type == ANY || *name == wanted._match.as_deref())
    };
    filter.components.iter().all(is_met)
        && (!filter.strict || parts.len() == filter.components.len())
}

/// Takes all the quotas of one entity.
fn describe_entity(quotas: &[&Quota]) -> EntryData {
    let entity = parts(&quotas[0].entity).into_iter().map(|(kind, name)| {
        EntityData::default().with_entity_type(kind.into()).with_entity_name(name.map(string))
    });
    let values = quotas.iter().map(|quota| {
        ValueData::default().with_key(quota.key.name().into()).with_value(to_double(quota.value))
    });
    EntryData::default().with_entity(entity.collect()).with_values(values.collect())
}

/// The whole part goes by itself, so that a large whole number stays one.
fn to_double(QuotaValue { millionths }: QuotaValue) -> f64 {
    (millionths / QuotaValue::ONE) as f64
        + (millionths % QuotaValue::ONE) as f64 / QuotaValue::ONE as f64
}

fn from_double(value: f64) -> QuotaValue {
    let fraction = (value.fract() * QuotaValue::ONE as f64).round() as i128;
    QuotaValue { millionths: (value as i128).saturating_mul(QuotaValue::ONE) + fraction }
}

async fn alter_client_quotas(
    call: &Call,
    request: AlterClientQuotasRequest,
) -> Result<AlterClientQuotasResponse> {
    let changes = request.entries.iter().map(|entry| {
        Ok(change(AdminRequest::AlterClientQuotas(changes_of(entry)?), request.validate_only))
    });
    let outcomes = ask_each(call, changes).await?;
    let entries = request.entries.into_iter().zip(outcomes).map(|(entry, outcome)| {
        let Failure { code, message } = Failure::of(&outcome);
        let entity = entry.entity.into_iter().map(|it| {
            alter_client_quotas_response::EntityData::default()
                .with_entity_type(it.entity_type)
                .with_entity_name(it.entity_name)
        });
        alter_client_quotas_response::EntryData::default()
            .with_error_code(code)
            .with_error_message(message)
            .with_entity(entity.collect())
    });
    Ok(AlterClientQuotasResponse::default().with_entries(entries.collect()))
}

fn changes_of(entry: &alter_client_quotas_request::EntryData) -> Outcome<Vec<QuotaChange>> {
    let entity = entity_of(&entry.entity).map_err(|message| Failure::invalid_request(&message))?;
    let changes = entry.ops.iter().map(|op| {
        let unknown = || Failure::invalid_request(&format!("Invalid configuration key {}", op.key));
        let key = QuotaKey::named(&op.key).ok_or_else(unknown)?;
        Ok(QuotaChange {
            entity: entity.clone(),
            key,
            value: (!op.remove).then(|| from_double(op.value)),
        })
    });
    changes.collect()
}

fn entity_of(parts: &[alter_client_quotas_request::EntityData]) -> Result<QuotaEntity, String> {
    let mut entity = QuotaEntity::default();
    for part in parts {
        let slot = match &*part.entity_type {
            USER => &mut entity.user,
            CLIENT_ID => &mut entity.client_id,
            IP => return Err("Highwater has no quotas for IP addresses.".into()),
            other => return Err(format!("Unhandled client quota entity type: {other}")),
        };
        *slot = Some(match part.entity_name.as_deref() {
            Some("") => return Err(format!("Empty {} not supported", part.entity_type)),
            Some(name) => EntityName::Named(text(name)),
            None => EntityName::Default,
        });
    }
    if parts.is_empty() { Err("Invalid empty client quota entity".into()) } else { Ok(entity) }
}
