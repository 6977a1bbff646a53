//! What a script prints: results, warnings and refusals.

use std::fmt::{self, Display, Formatter};

use highwater_engine::config::ConfigProblem;
use highwater_engine::sim;

use super::memory;
use super::phrases::duration;
use super::refusals::config_error;
use crate::language::{phrase, translate};
use crate::session::{Check, Output, OutputKind, Problem, Refusal, Thing, Warning};
use crate::syntax::{Comparison, Target};

const REASSIGN_HINT: &str = phrase(
    "The replication factor is not a config. Choose it when you create the \
    topic (replicas=3), and change it by moving replicas with kafka-reassign-partitions.sh.",
);

impl Display for Output {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let line = self.line;
        match &self.kind {
            OutputKind::Caption { text, .. } | OutputKind::Question(text) => {
                out.write_str(crate::language::translate(text))
            }
            OutputKind::Scene(title) => write!(out, "# {}", translate(title)),
            OutputKind::Answer { text, .. } => write!(out, "→ {}", translate(text)),
            OutputKind::Fact { query, value } => write!(out, "{query} = {value}"),
            OutputKind::Tool(text) => out.write_str(text.strip_suffix('\n').unwrap_or(text)),
            OutputKind::Warning(warning) => out.write_str(&t!("line {line}: warning: {warning}")),
            OutputKind::Held(check) => {
                out.write_str(&t!("line {line}: ok: {} is {}", check.condition.query, check.actual))
            }
            OutputKind::Failed(check) => out.write_str(&t!("line {line}: {check}")),
            OutputKind::Refused(problem) => out.write_str(&t!("line {line}: {problem}")),
        }
    }
}

impl Check {
    /// The value, after the comparison unless that is `==`.
    pub fn expected(&self) -> String {
        match self.condition.comparison {
            Comparison::Equal => self.condition.value.clone(),
            other => format!("{} {}", other.symbol(), self.condition.value),
        }
    }
}

impl Display for Check {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&t!(
            "{}: expected {}, actual {}",
            self.condition.query,
            self.expected(),
            self.actual
        ))?;
        match self.waited {
            Some(waited) => out.write_str(&t!(" after waiting {}", duration(waited))),
            None => Ok(()),
        }
    }
}

fn suggest(out: &mut Formatter, suggestion: Option<&str>) -> fmt::Result {
    suggestion.map_or(Ok(()), |word| out.write_str(&t!(" Did you mean `{word}`?")))
}

fn state(name: &str, reason: sim::Refusal) -> String {
    match reason {
        sim::Refusal::AlreadyRunning => t!("`{name}` is running; stop or kill it first"),
        sim::Refusal::NotRunning => t!("`{name}` is not running"),
        sim::Refusal::AlreadyPaused => t!("`{name}` is already paused"),
        sim::Refusal::NotPaused => t!("`{name}` is not paused"),
        sim::Refusal::NotANode => t!("`{name}` is a client, and has no disk to wipe"),
        sim::Refusal::NameTaken => t!("`{name}` already exists"),
    }
}

impl Display for Warning {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::NotModelled(name) => {
                out.write_str(&t!("`{name}` is kept, but not modelled: it changes nothing here."))
            }
            Self::UnknownConfig { name, suggestion } => {
                out.write_str(&t!(
                    "`{name}` is not a config that Kafka knows here, so Kafka would ignore it."
                ))?;
                suggest(out, *suggestion)
            }
            Self::DecidedByOption { name, option } => out.write_str(&t!(
                "`{name}` is kept, but not modelled: `{option}` decides this here."
            )),
            Self::ReplicationFactorIsNoConfig => out.write_str(translate(REASSIGN_HINT)),
            Self::FileNotRead(file) => {
                out.write_str(&t!("`{file}` is not read: the tool runs with default settings."))
            }
            Self::NoEffect { name, reason: sim::Refusal::AlreadyRunning } => {
                out.write_str(&t!("`{name}` is already running."))
            }
            Self::NoEffect { name, reason } => {
                out.write_str(&t!("{}, so this does nothing to it.", state(name, *reason)))
            }
            Self::NothingToInterrupt => {
                out.write_str(translate("no tool is running, so `^C` does nothing."))
            }
            Self::ClockStartsIn1970 => out.write_str(translate(
                "that time is still to come: a run's clock starts at 1970-01-01T00:00:00.000.",
            )),
            Self::GaveUp(problem) => problem.fmt(out),
        }
    }
}

impl Thing {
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

impl Display for Problem {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Syntax(cause) => return cause.fmt(out),
            Self::Unknown { thing, name, .. } => out.write_str(&t!("unknown {} `{name}`.", thing.noun())),
            Self::WrongKind { thing, name } => out.write_str(&t!("`{name}` is not a {}.", thing.noun())),
            Self::NotModelled(word) => out.write_str(&t!("`{word}` is not modelled yet.")),
            Self::ClusterNotFirst => out.write_str(translate("`cluster` must be the first command, and there is only one. For another cluster, begin a `scene`.")),
            Self::SceneNotFirst => out.write_str(translate("Lines that are added to a run can begin with `scene`, but not change scene halfway. Add them in two goes.")),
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
            Self::OptionDoesNotApply { option, name } => out.write_str(&t!("`{name}` has no `{option}`.")),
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
            Self::OutOfMemory(usage) => out.write_str(&memory::out_of_memory(*usage)),
            Self::CannotFit { megabytes, usage } => out.write_str(&memory::cannot_fit(*megabytes, *usage)),
            Self::PatternNotModelled(pattern) => out.write_str(&t!("`{pattern}` is a regular expression beyond what is modelled. Leave out back references, look-behind, named classes and deep nesting.")),
        }?;
        suggest(out, self.suggestion())
    }
}

impl Refusal {
    /// The cause without its line, to show beside a control.
    pub fn reason(&self) -> String {
        let mut reason = self.problem.to_string();
        let starts_with_name =
            matches!(self.problem, Problem::NobodyInRole(Target::Leader(_) | Target::Follower(_)));
        if let Some(first) = reason.get_mut(..1).filter(|_| !starts_with_name) {
            first.make_ascii_uppercase();
        }
        reason
    }
}

impl Display for Refusal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&t!("line {}: {}", self.line, self.problem))
    }
}

impl std::error::Error for Refusal {}
