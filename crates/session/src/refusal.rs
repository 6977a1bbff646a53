//! Why a line of a script is refused, as data and in words.

use std::fmt::{self, Display, Formatter};

use highwater_engine::actions::ActionError;
use highwater_engine::config::{ConfigError, ConfigException, ConfigProblem};
use highwater_engine::errors::ErrorCode;
use highwater_engine::metrics::Metric;
use highwater_syntax::{Cause, SyntaxError, Target, near_miss};
use highwater_wording::config_error;
use highwater_wording::language::{phrase, translate};
use highwater_wording::metrics::reporters;
use highwater_wording::phrases;

use crate::drill::DrillRefusal;
use crate::exception::Exception;
use crate::memory_use::{self, MemoryUse};

pub(crate) const REASSIGN_HINT: &str = phrase(
    "The replication factor is not a config. Choose it when you create the \
    topic (replicas=3), and change it by moving replicas with kafka-reassign-partitions.sh.",
);

/// A line that cannot run. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub line: u32,
    pub reason: RefusalReason,
}

/// Why a line is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefusalReason {
    Syntax(Cause),
    Unknown {
        kind: NameKind,
        name: String,
        suggestion: Option<String>,
    },
    NotModelled(String),
    ClusterNotFirst,
    /// Lines that are added to a run have a `scene` after their first.
    SceneNotFirst,
    Drill(DrillRefusal),
    Config {
        error: ConfigError,
        suggestion: Option<&'static str>,
    },
    /// The cluster's answer to a `topic`, `set` or `remove-broker`.
    Kafka(Exception),
    /// A client that exists, and is not of the `kind` that the line needs.
    WrongKind {
        kind: NameKind,
        name: String,
    },
    WrongState {
        name: String,
        reason: ActionError,
    },
    NobodyInRole(Target),
    /// The named process is not of the kind that reports the metric.
    NotItsMetric(String, Metric),
    /// This client is built on librdkafka.
    NoJmx(String),
    /// An option that the named client or topic does not have, such as `rate` on a consumer.
    OptionDoesNotApply {
        option: &'static str,
        name: String,
    },
    /// A `timestamp=` that reaches back past the start of the run.
    Before1970,
    StaticQuorum,
    /// A `hold` whose receiver is a client.
    TakesNoRequests(String),
    /// A `preload` into one of Kafka's own topics.
    InternalTopic(String),
    ClusterDidNotStart,
    /// A broker that a rolling restart or a removal waits for.
    BrokerDidNotStop(String),
    BrokerDidNotRejoin(String),
    FlagNeedsValue(&'static str),
    ZooKeeper,
    NoConsoleProducer,
    NeedsFileText(String),
    NeedsController,
    PatternNotModelled(String),
    /// The run has reached its memory limit.
    OutOfMemory(MemoryUse),
    /// The line would take the run to this size, which is past its memory limit.
    CannotFit {
        megabytes: u64,
        usage: MemoryUse,
    },
}

/// What a name in a script was meant to stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    NodeOrClient,
    Broker,
    Client,
    Producer,
    Consumer,
    Group,
    TransactionalId,
    Topic,
    TopicOrClient,
    Partition,
    Rack,
    Zone,
    Config,
    Tool,
    Flag,
}

impl RefusalReason {
    pub(crate) fn at(self, line: u32) -> Refusal {
        Refusal { line, reason: self }
    }

    pub(crate) fn is_timeout(&self) -> bool {
        match self {
            Self::Kafka(exception) => exception.code == Some(ErrorCode::RequestTimedOut),
            _ => matches!(self, Self::BrokerDidNotStop(_) | Self::BrokerDidNotRejoin(_)),
        }
    }

    /// The word that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        match self {
            Self::Syntax(cause) => cause.suggestion(),
            Self::Unknown { suggestion, .. } => suggestion.as_deref(),
            Self::Config { suggestion, .. } => *suggestion,
            Self::ZooKeeper => Some("--bootstrap-server"),
            _ => None,
        }
    }
}

impl From<Cause> for RefusalReason {
    fn from(cause: Cause) -> Self {
        Self::Syntax(cause)
    }
}

impl From<SyntaxError> for Refusal {
    fn from(error: SyntaxError) -> Self {
        RefusalReason::from(error.cause).at(error.line)
    }
}

impl Refusal {
    /// The reason without its line, to show beside a control.
    pub fn sentence(&self) -> String {
        let mut sentence = self.reason.to_string();
        let starts_with_name = matches!(
            self.reason,
            RefusalReason::NobodyInRole(Target::Leader(_) | Target::Follower(_))
        );
        if let Some(first) = sentence.get_mut(..1).filter(|_| !starts_with_name) {
            first.make_ascii_uppercase();
        }
        sentence
    }
}

impl Display for Refusal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&t!("line {}: {}", self.line, self.reason))
    }
}

impl std::error::Error for Refusal {}

impl Display for RefusalReason {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Syntax(cause) => return cause.fmt(out),
            Self::Drill(refusal) => refusal.fmt(out),
            Self::Unknown { kind, name, .. } => out.write_str(&t!("unknown {} `{name}`.", kind.noun())),
            Self::WrongKind { kind, name } => out.write_str(&t!("`{name}` is not a {}.", kind.noun())),
            Self::NotModelled(word) => out.write_str(&t!("`{word}` is not modelled yet.")),
            Self::ClusterNotFirst => out.write_str(translate("`cluster` must be the first command, and there is only one. For another cluster, begin a `scene`.")),
            Self::SceneNotFirst => out.write_str(translate("Lines that are added to a run can begin with `scene`, but not change scene halfway. Add them in two goes.")),
            Self::Config { error, .. } if error.exception == ConfigException::LibrdkafkaInvalidArgument => {
                out.write_str(&t!("The librdkafka client refuses this: {error}.", error = config_error(error)))
            }
            Self::Config { error, .. } => {
                out.write_str(&t!("Kafka refuses this with {}: {error}.", error.exception.name(), error = config_error(error)))?;
                match error.problem {
                    ConfigProblem::UnknownName(_) if &*error.setting == "replication.factor" => write!(out, " {}", translate(REASSIGN_HINT)),
                    _ => Ok(()),
                }
            }
            Self::Kafka(exception) => out.write_str(&t!("Kafka answers with {}: {}", exception.class, exception.translated_message())),
            Self::WrongState { name, reason } => out.write_str(&t!("{}.", state(name, *reason))),
            Self::NobodyInRole(Target::Leader(partition)) => out.write_str(&t!("{partition} has no leader right now.")),
            Self::NobodyInRole(Target::Follower(partition)) => out.write_str(&t!("{partition} has no follower.")),
            Self::NobodyInRole(Target::TransactionCoordinator(id)) => out.write_str(&t!("transactional.id `{id}` has no coordinator right now.")),
Self::NobodyInRole(Target::Coordinator(group)) => out.write_str(&t!("group `{group}` has no coordinator right now.")),
            Self::NobodyInRole(_) => out.write_str(translate("there is no active controller right now.")),
            Self::NoJmx(name) => out.write_str(&t!("`{name}` uses librdkafka, which has none of the Java client's metrics.")),
            Self::NotItsMetric(name, metric) => out.write_str(&t!("`{name}` does not report {}. {}", metric.name(), reporters(metric.reporter()))),
            Self::OptionDoesNotApply { option, name } => out.write_str(&t!("`{name}` has no `{option}`.")),
            Self::TakesNoRequests(name) => out.write_str(&t!("`{name}` is a client, and takes no requests. Name the sender first, and then the node.")),
            Self::InternalTopic(name) => out.write_str(&t!("`{name}` is an internal topic, which only its coordinators write to.")),
            Self::Before1970 => out.write_str(translate("this timestamp would be negative, which a producer refuses. A run's clock starts at 0, so wait longer first.")),
            Self::StaticQuorum => out.write_str(
                translate("a static quorum's controllers are fixed by controller.quorum.voters. Set the \
                 cluster up with quorum=dynamic, or upgrade kraft.version to 1 with kafka-features.sh."),
            ),
            Self::ClusterDidNotStart => out.write_str(
                translate("the cluster has not started after 60 s. Its latency may be too high for its timeouts."),
            ),
            Self::BrokerDidNotStop(name) => out.write_str(&t!("gave up: `{name}` has not stopped after 60 s.")),
            Self::BrokerDidNotRejoin(name) => out.write_str(&t!("gave up: `{name}` is not back in sync after 60 s.")),
            Self::ZooKeeper => return out.write_str(translate("Kafka 4 has no ZooKeeper, so `--zookeeper` is gone. Use `--bootstrap-server` with a broker's address instead.")),
            Self::NoConsoleProducer => out.write_str(translate("a line that starts with `>` is typed into kafka-console-producer.sh, and none is running.")),
            Self::FlagNeedsValue(flag) => out.write_str(&t!("`{flag}` needs a value.")),
            Self::NeedsFileText(file) => out.write_str(&t!("a script cannot read the file `{file}`. Put its JSON here instead, in single quotes.")),
            Self::NeedsController => out.write_str(
                translate("name the controller to add, as --controller-id 104 or --command-config \
                 c4.properties. The command `add-controller` starts a new one."),
            ),
            Self::OutOfMemory(usage) => out.write_str(&memory_use::out_of_memory(*usage)),
            Self::CannotFit { megabytes, usage } => out.write_str(&memory_use::cannot_fit(*megabytes, *usage)),
            Self::PatternNotModelled(pattern) => out.write_str(&t!("`{pattern}` is a regular expression beyond what is modelled. Leave out back references, look-behind, named classes and deep nesting.")),
        }?;
        suggest(out, self.suggestion())
    }
}

impl NameKind {
    fn noun(self) -> &'static str {
        match self {
            Self::NodeOrClient => translate("node or client"),
            Self::Broker => translate("broker"),
            Self::Client => translate("client"),
            Self::Producer => translate("producer"),
            Self::Consumer => translate("consumer"),
            Self::TransactionalId => "transactional.id",
            Self::Group => translate("group"),
            Self::Topic => translate("topic"),
            Self::TopicOrClient => translate("topic or client"),
            Self::Partition => translate("partition"),
            Self::Rack => translate("rack"),
            Self::Zone => translate("zone"),
            Self::Config => translate("config"),
            Self::Tool => translate("tool"),
            Self::Flag => translate("option"),
        }
    }
}

pub(crate) fn suggest(out: &mut Formatter, suggestion: Option<&str>) -> fmt::Result {
    suggestion.map_or(Ok(()), |word| out.write_str(&t!(" Did you mean `{word}`?")))
}

pub(crate) fn state(name: &str, reason: ActionError) -> String {
    match reason {
        ActionError::AlreadyRunning => t!("`{name}` is running; stop or kill it first"),
        ActionError::NotRunning => t!("`{name}` is not running"),
        ActionError::AlreadyPaused => t!("`{name}` is already paused"),
        ActionError::NotPaused => t!("`{name}` is not paused"),
        ActionError::NotANode => t!("`{name}` is a client, and has no disk"),
        ActionError::NotABroker => t!("`{name}` is no broker, and has no logs to recover"),
        ActionError::NotInSync => t!(
            "`{name}` has a replica that is not running or not in sync. A preload needs them all"
        ),
        ActionError::NoRoom { free, .. } => t!(
            "the disk of `{name}` has only {} free. Preload less, or enlarge it (`resize-disk`, `cluster disk=`)",
            phrases::bytes(free)
        ),
        ActionError::HoldsMore(held) => {
            t!("the logs of `{name}` take {}, so its disk cannot be smaller", phrases::bytes(held))
        }
        ActionError::NotSimulated => {
            t!("`{name}` is a real application, so only its links can be changed here")
        }
        ActionError::NameTaken => t!("`{name}` already exists"),
    }
}

/// The refusal of a name that is not among the `known` ones.
pub(crate) fn unknown(
    kind: NameKind,
    name: &str,
    known: &mut dyn Iterator<Item = &str>,
) -> RefusalReason {
    let suggestion = near_miss(name, known).filter(|meant| *meant != name).map(String::from);
    RefusalReason::Unknown { kind, name: name.into(), suggestion }
}
