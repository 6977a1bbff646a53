//! Errors as Kafka's admin client throws them.

use std::fmt::{self, Display, Formatter};

use highwater_engine::config::{ConfigError, ConfigException};
use highwater_engine::errors::{ApiError, ClientError, ErrorCode, ErrorDetail, FeatureProblem};
use highwater_engine::metadata::{EntityName, QuotaEntity, ReplicaKey, VoterSet};
use highwater_engine::protocol::Request;
use highwater_wording::language::Language;
use highwater_wording::phrases::partition_name;
use highwater_wording::{api_error, config_error};

use crate::uuid::uuid_text;

const ERRORS: &str = "org.apache.kafka.common.errors";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exception {
    package: &'static str,
    pub class: String,
    /// In English, as a tool prints it.
    pub message: String,
    pub code: Option<ErrorCode>,
    /// The error of a call, and the call's name, from which the message can be worded again.
    answer: Option<Box<(ApiError, &'static str)>>,
}

impl Exception {
    pub(crate) fn of(package: &'static str, class: &str, message: String) -> Self {
        Self { package, class: class.into(), message, code: None, answer: None }
    }

    pub(crate) fn from_client(error: ClientError) -> Self {
        match error {
            ClientError::Code(code) => Self::from_api(&code.into()),
            // No tool is built on librdkafka.
            ClientError::Local(error) => Self::of("", error.name(), String::new()),
            ClientError::Exception(class) => {
                Self::of("org.apache.kafka.clients.consumer", class, String::new())
            }
        }
    }

    pub(crate) fn qualified_class(&self) -> String {
        [self.package, ".", &self.class].concat()
    }

    /// The tool's own complaint.
    pub(crate) fn of_tool(message: String) -> Self {
        Self::of("org.apache.kafka.tools", "AdminCommandFailedException", message)
    }

    pub(crate) fn illegal_argument(message: String) -> Self {
        Self::of("java.lang", "IllegalArgumentException", message)
    }

    pub(crate) fn number_format(word: &str) -> Self {
        Self::of("java.lang", "NumberFormatException", format!("For input string: \"{word}\""))
    }

    pub(crate) fn from_config(error: &ConfigError) -> Self {
        let package = match error.exception {
            ConfigException::Config => "org.apache.kafka.common.config",
            ConfigException::InvalidConfiguration | ConfigException::InvalidGroupId => ERRORS,
            ConfigException::IllegalArgument | ConfigException::ClassNotFound => "java.lang",
            // Only tools print a package, and they all use the Java client.
            ConfigException::LibrdkafkaInvalidArgument => "",
        };
        Self::of(package, error.exception.name(), in_english(|| config_error(error)))
    }

    pub(crate) fn new(code: ErrorCode, message: String) -> Self {
        Self { code: Some(code), ..Self::of(ERRORS, &class_name(code), message) }
    }

    pub(crate) fn from_api(error: &ApiError) -> Self {
        Self::new(error.code, message(error, None))
    }

    /// The exception's message as the tool catches it: the admin client wraps the cluster's errors.
    pub(crate) fn caught_message(&self) -> String {
        if self.code.is_some() { self.to_string() } else { self.message.clone() }
    }

    /// A stack trace without its frames.
    pub(crate) fn trace(&self) -> String {
        match self.code {
            Some(_) => {
                format!("java.util.concurrent.ExecutionException: {self}\nCaused by: {self}")
            }
            // Its message is its cause.
            None if self.message.starts_with("java.") => {
                format!("{self}\nCaused by: {}", self.message)
            }
            None => self.to_string(),
        }
    }

    pub(crate) fn from_call(request: &Request, error: &ApiError) -> Self {
        let call = request.api_name();
        let answer = Some(Box::new((error.clone(), call)));
        Self { answer, ..Self::new(error.code, message(error, Some(call))) }
    }

    /// The message in the current language, for the refusal of a script's line.
    pub(crate) fn translated_message(&self) -> String {
        let answer = self.answer.as_deref();
        let worded = answer.and_then(|(error, call)| api_error(error, Some(call)));
        worded.unwrap_or_else(|| self.message.clone())
    }
}

/// What a tool prints is part of the run, so it must not depend on who is reading.
fn in_english<T>(word: impl FnOnce() -> T) -> T {
    let readers = Language::English.make_current();
    let worded = word();
    readers.make_current();
    worded
}

fn message(error: &ApiError, call: Option<&str>) -> String {
    in_english(|| api_error(error, call))
        .or_else(|| detailed_message(error.detail.as_deref()?))
        .unwrap_or_else(|| standard_message(error.code).into())
}

/// What a broker writes beside the error's code in its answer to `call`. None where it leaves the
/// client to use the code's standard message.
pub fn broker_message(error: &ApiError, call: Option<&str>) -> Option<String> {
    error.detail.is_some().then(|| message(error, call))
}

/// As Java prints one.
impl Display for Exception {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}.{}: {}", self.package, self.class, self.message)
    }
}

fn class_name(code: ErrorCode) -> String {
    let name = match code {
        ErrorCode::InvalidConfig => "INVALID_CONFIGURATION",
        ErrorCode::NonEmptyGroup => "GROUP_NOT_EMPTY",
        ErrorCode::RequestTimedOut => "TIMEOUT",
        ErrorCode::MessageTooLarge => "RECORD_TOO_LARGE",
        ErrorCode::TopicAlreadyExists => "TOPIC_EXISTS",
        _ => code.name().trim_end_matches("_EXCEPTION"),
    };
    let capitalised = |word: &str| word[..1].to_owned() + &word[1..].to_ascii_lowercase();
    name.split('_').map(capitalised).collect::<String>() + "Exception"
}

fn standard_message(code: ErrorCode) -> &'static str {
    use ErrorCode::*;
    match code {
        NotEnoughReplicas => {
            "Messages are rejected since there are fewer in-sync replicas than required."
        }
        NotEnoughReplicasAfterAppend => {
            "Messages are written to the log, but to fewer in-sync replicas than required."
        }
        OffsetOutOfRange => {
            "The requested offset is not within the range of offsets maintained by the server."
        }
        PolicyViolation => "Request parameters do not satisfy the configured policy.",
        InvalidTopic => "The request attempted to perform an operation on an invalid topic.",
        TopicDeletionDisabled => "Topic deletion is disabled.",
        PreferredLeaderNotAvailable => "The preferred leader was not available.",
        EligibleLeadersNotAvailable => "Eligible topic partition leaders are not available.",
        NoReassignmentInProgress => "No partition reassignment is in progress.",
        GroupIdNotFound => "The group id does not exist.",
        NonEmptyGroup => "The group is not empty.",
        UnknownMemberId => "The coordinator is not aware of this member.",
        GroupSubscribedToTopic => {
            "Deleting offsets of a topic is forbidden while the consumer group is actively \
             subscribed to it."
        }
        ErrorCode::UnsupportedVersion => "The version of API is not supported.",
        _ => code.name(),
    }
}

/// The details that only a tool can meet.
fn detailed_message(detail: &ErrorDetail) -> Option<String> {
    use ErrorDetail::*;
    Some(match detail {
        UnknownPartition(partition) => {
            format!("No such partition as {}", partition_name(partition))
        }
        NotAList { config, appending } => format!(
            "Can't {} to key {config} because its type is not LIST.",
            if *appending { "APPEND" } else { "SUBTRACT" }
        ),
        PartitionsNotIncreased { current, requested, .. } if current == requested => {
            format!("Topic already has {current} partition(s).")
        }
        PartitionsNotIncreased { topic, current, requested } => format!(
            "The topic {topic} currently has {current} partition(s); {requested} would not be an increase."
        ),
        AssignmentCountMismatch { additional, assignments } => format!(
            "Attempted to add {additional} additional partition(s), but only {assignments} \
             assignment(s) were specified."
        ),
        CancelNeedsUncleanElection(partition) => format!(
            "Unable to revert partition assignment for {}:{} because it would require an unclean \
             leader election.",
            partition.topic, partition.partition
        ),
        Feature { name, level, problem } => format!(
            "The update failed for all features since the following feature had an error: \
             Invalid update version {level} for feature {name}. {}",
            feature_message(*problem)
        ),
        StaticQuorum { adding } => format!(
            "Cluster doesn't support {} voter because the kraft.version feature is 0",
            if *adding { "adding" } else { "removing" }
        ),
        QuotaNotPositive(key) => format!("Quota {} must be greater than 0", key.name()),
        QuotaTooLarge(key) => format!("Proposed value for {} is too large for a LONG.", key.name()),
        QuotaFractional(key) => format!("{} cannot be a fractional value.", key.name()),
        QuotaRepeated(entity) => format!("Ignoring duplicate entity {}", entity_text(entity)),
        VoterChangePending => {
            "Request timed out waiting for leader to handle previous voter change request".into()
        }
        VoterExists { voter, voters } => format!(
            "The voter id for {} is already part of the set of voters {}.",
            voter_text(voter),
            voters_text(voters)
        ),
        VoterLagging(voter) => format!(
            "Aborted add voter operation for {} since it is lagging behind",
            voter_text(voter)
        ),
        VoterNotRemovable { voter, voters } => format!(
            "Cannot remove voter {} from the set of voters {}",
            voter_text(voter),
            voters_text(voters)
        ),
        _ => return None,
    })
}

fn feature_message(problem: FeatureProblem) -> String {
    match problem {
        FeatureProblem::Unsupported { min, max } if min == max => {
            "Local controller does not support this feature.".into()
        }
        FeatureProblem::Unsupported { min, max } => {
            format!("Local controller only supports versions {min}-{max}")
        }
        FeatureProblem::DowngradeNotRequested => {
            "Can't downgrade the version of this feature without setting the upgrade type to \
             either safe or unsafe downgrade."
                .into()
        }
        FeatureProblem::DowngradeToNewer => "Can't downgrade to a newer version.".into(),
        FeatureProblem::CannotDowngrade => "Can't downgrade the version of this feature.".into(),
        FeatureProblem::VoterUnknown(id) => {
            format!("Voter {id} has not told the leader that it supports it.")
        }
    }
}

fn entity_text(QuotaEntity { user, client_id }: &QuotaEntity) -> String {
    let entry = |(kind, name): (&str, &Option<EntityName>)| {
        Some(match name.as_ref()? {
            EntityName::Named(name) => format!("{kind}={name}"),
            EntityName::Default => format!("{kind}=null"),
        })
    };
    let entries: Vec<_> =
        [("client-id", client_id), ("user", user)].into_iter().filter_map(entry).collect();
    format!("ClientQuotaEntity(entries={{{}}})", entries.join(", "))
}

fn voter_text(voter: &ReplicaKey) -> String {
    let directory = voter.directory.map_or_else(|| "<undefined>".into(), uuid_text);
    format!("ReplicaKey(id={}, directoryId={directory})", voter.id)
}

fn voters_text(voters: &VoterSet) -> String {
    format!("[{}]", voters.iter().map(voter_text).collect::<Vec<_>>().join(", "))
}
