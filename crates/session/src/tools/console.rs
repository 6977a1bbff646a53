//! What a tool can do: call the cluster, and print.

use std::rc::Rc;

use highwater_engine::World;
use highwater_engine::actions::{API_TIMEOUT_MS, Route};
use highwater_engine::config::{ConfigKind, Configs};
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{NodeId, TopicPartition};
use highwater_engine::metadata::{ConfigResource, PartitionRegistration};
use highwater_engine::protocol::{
    AdminRequest, AdminResponse, ConfigLayers, MetadataRequest, MetadataResponse, Request, Response,
};
use highwater_engine::time::Millis;

use super::{Exception, Flags, Outcome};
use crate::configs::config_warnings;
use crate::{RefusalReason, Warning};

/// Why a tool's function returns early.
pub(crate) enum EarlyReturn {
    /// Send these, and run the function again once all are answered.
    Call(Vec<(Route, Request)>),
    Thrown(Exception),
    /// Print this and end.
    Exit(String),
    /// The line itself is at fault.
    Refused(RefusalReason),
}

impl From<RefusalReason> for EarlyReturn {
    fn from(reason: RefusalReason) -> Self {
        Self::Refused(reason)
    }
}

impl From<Exception> for EarlyReturn {
    fn from(exception: Exception) -> Self {
        Self::Thrown(exception)
    }
}

impl EarlyReturn {
    pub(super) fn exit(message: &str) -> Self {
        Self::Exit(message.into())
    }

    /// For a response of the wrong shape, which only a bug of ours could cause.
    pub(super) fn unexpected() -> Self {
        Self::Thrown(Exception::from_api(&ErrorCode::InvalidRequest.into()))
    }
}

pub(crate) struct Console<'a> {
    /// Stands in for local files, such as a node's `meta.properties`. All else comes by a call.
    pub(super) world: &'a World,
    /// The answers to the tool's calls so far. The tool runs from the top each time, and each call
    /// that it repeats takes the next one.
    answers: &'a [Response],
    /// How long the tool may take: `default.api.timeout.ms`.
    pub time_limit: Millis,
    pub started_at: Millis,
    pub text: String,
    /// What the tool said as it failed, without the stack trace.
    pub failure: Option<String>,
    pub warnings: Vec<Warning>,
    /// Set by the console producer and consumer: the client that the session is to open for them.
    pub opening: Option<super::ConsoleClient>,
    /// What it has asked the controller to change. A tool that reads first adds what it will ask.
    pub changes: Vec<AdminRequest>,
}

pub(super) type Reassignments = [(TopicPartition, Rc<PartitionRegistration>)];

impl<'a> Console<'a> {
    pub(crate) fn new(world: &'a World, answers: &'a [Response]) -> Self {
        Self {
            world,
            answers,
            time_limit: API_TIMEOUT_MS,
            started_at: world.now(),
            text: String::new(),
            failure: None,
            warnings: Vec::new(),
            opening: None,
            changes: Vec::new(),
        }
    }

    /// Whether the tool has sent nothing yet. It is only meaningful before the tool's first call.
    pub(super) fn is_first_run(&self) -> bool {
        self.answers.is_empty()
    }

    pub(super) fn read_connection_flags(&mut self, flags: &Flags) {
        if flags.has("bootstrap-controller") {
            self.warnings.push(Warning::NotModelled("--bootstrap-controller".into()));
        }
        if flags.subcommand != Some("add-controller") {
            let file = flags.value("command-config");
            self.warnings.extend(file.map(|file| Warning::FileNotRead(file.into())));
        }
    }

    pub(super) fn print(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    pub(super) fn warn_about(&mut self, kind: ConfigKind, configs: &Configs) {
        self.warnings.extend(config_warnings(kind, configs));
    }

    /// Makes the calls side by side.
    pub(super) fn call_each(&mut self, calls: Vec<(Route, Request)>) -> Outcome<&'a [Response]> {
        self.answers.split_off(..calls.len()).ok_or(EarlyReturn::Call(calls))
    }

    /// The same, but the first that fails is thrown.
    pub(super) fn call_all(&mut self, calls: Vec<(Route, Request)>) -> Outcome<&'a [Response]> {
        let responses = self.call_each(calls.clone())?;
        for (response, (_, request)) in responses.iter().zip(&calls) {
            if let Response::Error(error) = response {
                return Err(Exception::from_call(request, error).into());
            }
        }
        Ok(responses)
    }

    pub(super) fn call(&mut self, route: Route, request: Request) -> Outcome<&'a Response> {
        Ok(&self.call_all(vec![(route, request)])?[0])
    }

    /// Like `call`, but only a timeout is thrown.
    pub(super) fn try_call(
        &mut self,
        route: Route,
        request: Request,
    ) -> Outcome<Result<&'a Response, ErrorCode>> {
        match self.call(route, request) {
            Err(EarlyReturn::Thrown(Exception { code: Some(code), .. }))
                if code != ErrorCode::RequestTimedOut =>
            {
                Ok(Err(code))
            }
            other => other.map(Ok),
        }
    }

    /// Lets the stage show a change as pending, from before it is sent.
    pub(super) fn intend(&mut self, request: &AdminRequest) {
        let only_reads = matches!(
            request,
            AdminRequest::ListPartitionReassignments
                | AdminRequest::DescribeQuorum
                | AdminRequest::UpdateFeature { validate_only: true, .. }
        );
        if !only_reads {
            self.changes.push(request.clone());
        }
    }

    pub(crate) fn admin(&mut self, request: AdminRequest) -> Outcome<&'a AdminResponse> {
        self.intend(&request);
        match self.call(Route::AnyBroker, request.into())? {
            Response::Admin(response) => Ok(response),
            _ => Err(EarlyReturn::unexpected()),
        }
    }

    pub(super) fn admin_all(&mut self, requests: Vec<AdminRequest>) -> Outcome {
        requests.iter().for_each(|request| self.intend(request));
        let calls = requests.into_iter().map(|request| (Route::AnyBroker, request.into()));
        self.call_all(calls.collect()).map(drop)
    }

    /// Every topic and live broker, as one broker knows them.
    pub(super) fn metadata(&mut self) -> Outcome<&'a MetadataResponse> {
        let request = MetadataRequest { topics: None, allow_auto_topic_creation: false };
        match self.call(Route::AnyBroker, Request::Metadata(request))? {
            Response::Metadata(response) => Ok(response),
            _ => Err(EarlyReturn::unexpected()),
        }
    }

    pub(super) fn reassignments(&mut self) -> Outcome<&'a Reassignments> {
        match self.admin(AdminRequest::ListPartitionReassignments)? {
            AdminResponse::Reassignments(partitions) => Ok(partitions),
            _ => Err(EarlyReturn::unexpected()),
        }
    }

    pub(super) fn configs(
        &mut self,
        resources: &[ConfigResource],
    ) -> Outcome<Vec<&'a ConfigLayers>> {
        let calls = resources.iter().map(|resource| {
            let route = match resource {
                ConfigResource::Broker(id) => Route::Broker(*id),
                _ => Route::AnyBroker,
            };
            (route, Request::DescribeConfigs(resource.clone()))
        });
        let layers = |response: &'a Response| match response {
            Response::DescribeConfigs(layers) => Ok(&**layers),
            _ => Err(EarlyReturn::unexpected()),
        };
        self.call_all(calls.collect())?.iter().map(layers).collect()
    }
}

/// The state of one partition in a metadata response.
pub(super) fn partition_in<'a>(
    metadata: &'a MetadataResponse,
    partition: &TopicPartition,
) -> Option<&'a PartitionRegistration> {
    let (_, topic) = metadata.topics.iter().find(|(name, _)| *name == partition.topic)?;
    Some(topic.as_ref().ok()?.partitions.get(partition.partition.as_usize())?)
}

/// A leader that the answering broker does not list as live counts as none.
pub(super) fn live_leader(
    metadata: &MetadataResponse,
    state: &PartitionRegistration,
) -> Option<NodeId> {
    state.leader.filter(|leader| metadata.brokers.iter().any(|(id, _)| id == leader))
}
