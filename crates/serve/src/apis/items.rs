//! Admin requests about many items, each of which succeeds or fails by itself.

use std::collections::HashMap;
use std::hash::Hash;

use highwater_engine::errors::{ApiError, ErrorCode};
use highwater_engine::protocol::{AdminRequest, AdminResponse, Request, Response};
use highwater_session::broker_message;
use kafka_protocol::protocol::StrBytes;

use super::convert::string;
use crate::call::{Call, Hangup, Result};

/// An item's error, as the wire has it. The default is that of an item that succeeded.
#[derive(Clone, Default)]
pub(super) struct Failure {
    pub code: i16,
    pub message: Option<StrBytes>,
}

pub(super) type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub(super) fn new(code: ErrorCode, message: &str) -> Self {
        Self { code: code.number(), message: Some(string(message)) }
    }

    pub(super) fn invalid_request(message: &str) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    /// Some messages depend on the name of the request that they answer.
    pub(super) fn from_api(error: &ApiError, api: Option<&str>) -> Self {
        Self { code: error.code.number(), message: broker_message(error, api).map(StrBytes::from) }
    }

    pub(super) fn of<T>(outcome: &Outcome<T>) -> Self {
        outcome.as_ref().err().cloned().unwrap_or_default()
    }
}

impl From<ErrorCode> for Failure {
    fn from(code: ErrorCode) -> Self {
        Self { code: code.number(), message: None }
    }
}

/// Asks the broker about each item that has not failed already.
pub(super) async fn ask_each(
    call: &Call,
    items: impl IntoIterator<Item = Outcome<Request>>,
) -> Result<Vec<Outcome<Response>>> {
    let send = |request: Request| (request.api_name(), call.ask(request));
    let sent = Vec::from_iter(items.into_iter().map(|item| item.map(send)));
    if sent.iter().all(Result::is_err) {
        reach_broker(call).await?;
    }
    let mut outcomes = Vec::new();
    for item in sent {
        outcomes.push(match item {
            Ok((api, response)) => match response.await? {
                Response::Error(error) => Err(Failure::from_api(&error, Some(api))),
                response => Ok(response),
            },
            Err(failure) => Err(failure),
        });
    }
    Ok(outcomes)
}

/// For an answer that needs nothing of the broker. One that is frozen or cut off does not give it.
pub(super) async fn reach_broker(call: &Call) -> Result<()> {
    call.ask(Request::DescribeFeatures).await.map(drop)
}

/// Asks the controller, through the broker.
pub(super) async fn ask_controller(
    call: &Call,
    request: AdminRequest,
) -> Result<Outcome<AdminResponse>> {
    match ask_each(call, [Ok(request.into())]).await?.pop() {
        Some(Ok(Response::Admin(response))) => Ok(Ok(*response)),
        Some(Err(failure)) => Ok(Err(failure)),
        _ => Err(Hangup::unexpected()),
    }
}

/// The request for a change, or for only its checks.
pub(super) fn change(request: AdminRequest, validate_only: bool) -> Request {
    if validate_only {
        AdminRequest::ValidateOnly(Box::new(request)).into()
    } else {
        request.into()
    }
}

/// Keeps the first item with each key, and says whether the key came again.
pub(super) fn distinct<T, K: Eq + Hash>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<(T, bool)> {
    let (mut kept, mut places) = (Vec::<(T, bool)>::new(), HashMap::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(kept.len());
        match kept.get_mut(place) {
            Some((_, is_repeated)) => *is_repeated = true,
            None => kept.push((item, false)),
        }
    }
    kept
}
