//! Kafka's requests, each as a function from the wire's request to the wire's response.
//!
//! A function only translates. It asks the simulated broker through its [`Call`], and decides nothing
//! that depends on the state of the cluster. Each module lists its functions in `APIS`, with the
//! versions that work, and ApiVersions advertises exactly those.

mod alter_configs;
mod classic_groups;
mod commits;
mod consumer_groups;
mod consumer_protocol;
mod convert;
mod describe_cluster;
mod describe_configs;
mod fetch;
mod group_admin;
mod items;
mod log_offsets;
mod logs;
mod metadata;
mod produce;
mod quotas;
mod replicas;
mod topics;
mod transaction_admin;
mod transactions;
mod versions;

use std::ops::RangeInclusive;

use bytes::{Bytes, BytesMut};
use futures::FutureExt;
use kafka_protocol::messages::{ApiKey, ResponseHeader};
use kafka_protocol::protocol::{Encodable, HeaderVersion, Request};

use crate::call::{Call, Hangup, Result};
use crate::conversation::Reply;

/// Takes the correlation id, and the frame after its header.
type Handler = fn(Call, i32, Bytes) -> Result<Reply>;

struct Api {
    key: ApiKey,
    versions: RangeInclusive<i16>,
    handler: Handler,
}

/// `api!(Heartbeat, 0..=4, heartbeat)` serves those versions with that function.
macro_rules! api {
    ($key:ident, $versions:expr, $function:path) => {
        $crate::apis::Api {
            key: kafka_protocol::messages::ApiKey::$key,
            versions: $versions,
            handler: |call, id, body| $crate::apis::handle($function, call, id, body),
        }
    };
}
use api;

fn all() -> impl Iterator<Item = &'static Api> {
    let modules = [
        versions::APIS,
        metadata::APIS,
        produce::APIS,
        fetch::APIS,
        log_offsets::APIS,
        classic_groups::APIS,
        consumer_groups::APIS,
        commits::APIS,
        group_admin::APIS,
        transactions::APIS,
        transaction_admin::APIS,
        topics::APIS,
        describe_cluster::APIS,
        describe_configs::APIS,
        alter_configs::APIS,
        quotas::APIS,
        replicas::APIS,
        logs::APIS,
    ];
    modules.into_iter().flatten()
}

/// Kafka closes the connection of a request that it does not support. Only ApiVersions is answered
/// in any version, so that a client can find out which there are.
pub(crate) fn handler(key: ApiKey, version: i16) -> Result<Handler> {
    match all().find(|api| api.key == key && api.versions.contains(&version)) {
        Some(api) => Ok(api.handler),
        None if key == ApiKey::ApiVersions => Ok(versions::unsupported),
        None => Err(Hangup::BadRequest(format!("version {version} of {key:?} is not supported"))),
    }
}

/// Decodes a request, and encodes what `function` answers. That may be an `Option`, for a request
/// that need not be answered.
fn handle<R, Answer>(
    function: impl AsyncFnOnce(&Call, R) -> Result<Answer> + 'static,
    call: Call,
    correlation_id: i32,
    mut body: Bytes,
) -> Result<Reply>
where
    R: Request + 'static,
    Answer: Into<Option<R::Response>> + 'static,
{
    let request = R::decode(&mut body, call.version)?;
    let reply = async move {
        let response = function(&call, request).await?.into();
        response.map(|response| encode(correlation_id, &response, call.version)).transpose()
    };
    Ok(reply.boxed_local())
}

fn encode<R: Encodable + HeaderVersion>(
    correlation_id: i32,
    response: &R,
    version: i16,
) -> Result<Bytes> {
    let mut frame = BytesMut::new();
    let header = ResponseHeader::default().with_correlation_id(correlation_id);
    header.encode(&mut frame, R::header_version(version))?;
    response.encode(&mut frame, version)?;
    Ok(frame.freeze())
}
