//! IncrementalAlterConfigs, and the older AlterConfigs.

use std::collections::HashSet;

use highwater_engine::config::{self, Configs};
use highwater_engine::ids::Text;
use highwater_engine::protocol::{AdminRequest, ConfigOp};
use highwater_session::rewrite::HIDDEN;
use kafka_protocol::messages::incremental_alter_configs_request::AlterableConfig;
use kafka_protocol::messages::{
    AlterConfigsRequest, AlterConfigsResponse, IncrementalAlterConfigsRequest,
    IncrementalAlterConfigsResponse, alter_configs_response, incremental_alter_configs_response,
};
use kafka_protocol::protocol::StrBytes;

use super::convert::text;
use super::describe_configs::resource;
use super::items::{Failure, Outcome, ask_each, change, distinct};
use super::{Api, api};
use crate::call::{Call, Result};

pub(super) const APIS: &[Api] = &[
    api!(IncrementalAlterConfigs, 0..=1, incremental_alter_configs),
    api!(AlterConfigs, 0..=2, alter_configs),
];

/// A secret never enters the run, which a page may follow. No broker would give it back anyway.
fn without_secret<'a>(name: &str, value: &'a str) -> &'a str {
    if config::is_secret(name) { HIDDEN } else { value }
}

/// The configs with these names and values, or else the names whose values are null.
pub(super) fn given_configs<'a>(
    pairs: impl Iterator<Item = (&'a StrBytes, &'a Option<StrBytes>)>,
) -> Result<Configs, Vec<&'a str>> {
    let (mut configs, mut nulls) = (Configs::new(), Vec::new());
    for (name, value) in pairs {
        match value {
            Some(value) => configs.set(name, without_secret(name, value)),
            None => nulls.push(&**name),
        }
    }
    if nulls.is_empty() { Ok(configs) } else { Err(nulls) }
}

fn null_values(names: Vec<&str>) -> Failure {
    Failure::invalid_request(&format!("Null value not supported for : {}", names.join(", ")))
}

/// Refuses a resource that a request has twice, or that has a config twice.
fn check_repeats<'a>(
    is_repeated: bool,
    mut names: impl Iterator<Item = &'a StrBytes>,
) -> Outcome<()> {
    let mut seen = HashSet::new();
    if is_repeated {
        Err(Failure::invalid_request("Each resource must appear at most once."))
    } else if !names.all(|name| seen.insert(&**name)) {
        Err(Failure::invalid_request("Error due to duplicate config keys"))
    } else {
        Ok(())
    }
}

async fn incremental_alter_configs(
    call: &Call,
    request: IncrementalAlterConfigsRequest,
) -> Result<IncrementalAlterConfigsResponse> {
    let resources = distinct(request.resources, |it| (it.resource_type, it.resource_name.clone()));
    let changes = resources.iter().map(|(asked, is_repeated)| {
        check_repeats(*is_repeated, asked.configs.iter().map(|it| &it.name))?;
        let changes = asked.configs.iter().map(operation).collect::<Outcome<_>>()?;
        let resource = resource(call, asked.resource_type, &asked.resource_name)?;
        Ok(change(
            AdminRequest::IncrementalAlterConfigs { resource, changes },
            request.validate_only,
        ))
    });
    let outcomes = ask_each(call, changes).await?;
    let responses = resources.into_iter().zip(outcomes).map(|((asked, _), outcome)| {
        let Failure { code, message } = Failure::of(&outcome);
        incremental_alter_configs_response::AlterConfigsResourceResponse::default()
            .with_error_code(code)
            .with_error_message(message)
            .with_resource_type(asked.resource_type)
            .with_resource_name(asked.resource_name)
    });
    Ok(IncrementalAlterConfigsResponse::default().with_responses(responses.collect()))
}

/// The numbers are those of `AlterConfigOp.OpType`.
fn operation(
    AlterableConfig { name, config_operation, value, .. }: &AlterableConfig,
) -> Outcome<(Text, ConfigOp)> {
    let value = || {
        value
            .as_deref()
            .map(|it| text(without_secret(name, it)))
            .ok_or_else(|| null_values(vec![name]))
    };
    let operation = match config_operation {
        0 => ConfigOp::Set(value()?),
        1 => ConfigOp::Delete,
        2 => ConfigOp::Append(value()?),
        3 => ConfigOp::Subtract(value()?),
        other => return Err(Failure::invalid_request(&format!("Unknown operations type {other}"))),
    };
    Ok((text(name), operation))
}

async fn alter_configs(call: &Call, request: AlterConfigsRequest) -> Result<AlterConfigsResponse> {
    let resources = distinct(request.resources, |it| (it.resource_type, it.resource_name.clone()));
    let changes = resources.iter().map(|(asked, is_repeated)| {
        check_repeats(*is_repeated, asked.configs.iter().map(|it| &it.name))?;
        let configs = given_configs(asked.configs.iter().map(|it| (&it.name, &it.value)))
            .map_err(null_values)?;
        let resource = resource(call, asked.resource_type, &asked.resource_name)?;
        Ok(change(AdminRequest::AlterConfigs { resource, configs }, request.validate_only))
    });
    let outcomes = ask_each(call, changes).await?;
    let responses = resources.into_iter().zip(outcomes).map(|((asked, _), outcome)| {
        let Failure { code, message } = Failure::of(&outcome);
        alter_configs_response::AlterConfigsResourceResponse::default()
            .with_error_code(code)
            .with_error_message(message)
            .with_resource_type(asked.resource_type)
            .with_resource_name(asked.resource_name)
    });
    Ok(AlterConfigsResponse::default().with_responses(responses.collect()))
}
