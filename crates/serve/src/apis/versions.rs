//! ApiVersions: the first request on a connection, which asks what else it may send.

use bytes::Bytes;
use futures::FutureExt;
use highwater_engine::errors::ErrorCode;
use highwater_engine::protocol::{Request, Response};
use kafka_protocol::messages::api_versions_response::{
    ApiVersion, FinalizedFeatureKey, SupportedFeatureKey,
};
use kafka_protocol::messages::{ApiKey, ApiVersionsRequest, ApiVersionsResponse};

use super::{Api, api, encode};
use crate::call::{Call, Hangup, Result};
use crate::conversation::Reply;

pub(super) const APIS: &[Api] = &[api!(ApiVersions, 0..=4, api_versions)];

async fn api_versions(call: &Call, _: ApiVersionsRequest) -> Result<ApiVersionsResponse> {
    let Response::DescribeFeatures(features) = call.ask(Request::DescribeFeatures).await? else {
        return Err(Hangup::unexpected());
    };
    // Before version 4, a client cannot read a feature whose lowest level is 0 (KAFKA-17011).
    let readable =
        features.levels.iter().filter(|(feature, _)| feature.min > 0 || call.version >= 4);
    let supported = readable.map(|(feature, _)| {
        SupportedFeatureKey::default()
            .with_name(feature.name.into())
            .with_min_version(feature.min)
            .with_max_version(feature.max)
    });
    let finalized =
        features.levels.iter().filter(|(_, level)| *level > 0).map(|&(feature, level)| {
            FinalizedFeatureKey::default()
                .with_name(feature.name.into())
                .with_min_version_level(level)
                .with_max_version_level(level)
        });
    let mut apis = Vec::from_iter(super::all().map(advertise));
    apis.sort_by_key(|api| api.api_key);
    Ok(ApiVersionsResponse::default()
        .with_api_keys(apis)
        .with_supported_features(supported.collect())
        .with_finalized_features_epoch(features.epoch)
        .with_finalized_features(finalized.collect()))
}

/// Answers in version 0, which every client can read, with the versions to ask again in.
pub(super) fn unsupported(call: Call, correlation_id: i32, _: Bytes) -> Result<Reply> {
    let response = ApiVersionsResponse::default()
        .with_error_code(ErrorCode::UnsupportedVersion.number())
        .with_api_keys(APIS.iter().map(advertise).collect());
    let reply = async move {
        // A broker that is frozen or cut off does not even say this.
        call.ask(Request::DescribeFeatures).await?;
        encode(correlation_id, &response, 0).map(Some)
    };
    Ok(reply.boxed_local())
}

fn advertise(api: &Api) -> ApiVersion {
    // Kafka too lists Produce from version 0 and refuses 0 to 2, because an older librdkafka
    // otherwise sends everything uncompressed (KAFKA-18659).
    let first = if api.key == ApiKey::Produce { 0 } else { *api.versions.start() };
    ApiVersion::default()
        .with_api_key(api.key as i16)
        .with_min_version(first)
        .with_max_version(*api.versions.end())
}
