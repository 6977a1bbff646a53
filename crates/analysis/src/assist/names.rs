//! The names that a run has, and those of Kafka's configs.

use highwater_engine::config::{
    self, ConfigKind, ConfigProblem, Configs, Deserializer, Library, ValueType,
};
use highwater_engine::inspect::Host;
use highwater_engine::metrics::Metric;
use highwater_session::{Client, Session, engine_library};
use highwater_syntax::{ClientKind, Command};

use crate::view;

pub(super) fn strings(words: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    words.into_iter().map(|word| word.to_string()).collect()
}

pub(super) fn topics(session: &Session) -> Vec<String> {
    strings(session.world().metadata().topics.keys())
}

pub(super) fn partitions(session: &Session) -> Vec<String> {
    let partitions = session.world().metadata().partitions();
    partitions.map(|(it, _)| format!("{}-{}", it.topic, it.partition)).collect()
}

pub(super) fn nodes(session: &Session) -> Vec<String> {
    strings(session.world().hosts().filter(|host| host.node_id().is_some()).map(|host| &host.name))
}

pub(super) fn racks(session: &Session) -> Vec<String> {
    let brokers = session.world().hosts().filter_map(Host::server_spec).filter(|it| it.is_broker);
    strings(brokers.filter_map(|broker| broker.rack.as_deref()))
}

pub(super) fn zones(session: &Session) -> Vec<String> {
    strings(session.world().hosts().filter_map(|host| session.zone_of(host)))
}

fn all_clients(session: &Session) -> impl Iterator<Item = &Client> {
    session.world().hosts().filter_map(|host| session.client(&host.name))
}

pub(super) fn clients(session: &Session) -> Vec<String> {
    strings(all_clients(session).map(|client| &client.name))
}

/// Real applications, which have links and facts, but take no command of a client's.
pub(super) fn applications(session: &Session) -> Vec<String> {
    strings(view::hosts(session).filter(|host| host.outside().is_some()).map(|host| &host.name))
}

/// The `client.id` of each running client, whether it was given one or made one up.
pub(super) fn client_ids(session: &Session) -> Vec<String> {
    strings(session.world().hosts().flat_map(view::client_ids).map(|(_, id)| id))
}

/// Those that the process reports, or all of them if the name is a role's.
pub(super) fn metrics(session: &Session, process: &str) -> Vec<String> {
    let host = session.world().host_named(process);
    let own = Metric::ALL.iter().filter(|&&metric| host.is_none_or(|host| host.reports(metric)));
    strings(own.map(|metric| metric.name()))
}

pub(super) fn deserializers() -> Vec<String> {
    Deserializer::class_names().map(|name| [Deserializer::PACKAGE, name].concat()).collect()
}

pub(super) fn groups(session: &Session) -> Vec<String> {
    let world = session.world();
    let readers = world.hosts().flat_map(|host| view::OutsideReader::all_of(world, host));
    let outside = readers.filter_map(|it| it.group).map(|id| &**id);
    strings(all_clients(session).filter_map(Client::group).chain(outside))
}

pub(super) fn transactional_ids(session: &Session) -> Vec<String> {
    let outside =
        session.world().hosts().filter_map(|host| host.outside()?.transactional_id.as_deref());
    strings(
        all_clients(session)
            .filter_map(|client| client.configs.get("transactional.id"))
            .chain(outside),
    )
}

/// Whose configs a command takes.
pub(super) fn configured_by(session: &Session, command: &Command) -> Vec<ConfigKind> {
    match command {
        Command::Cluster(_) => vec![ConfigKind::Server],
        Command::Topic(_) => vec![ConfigKind::Topic],
        Command::Client(client) => {
            config_kinds_of_client(&client.kind, engine_library(client.library))
        }
        Command::Set(set) => config_kinds_of(session, set.name.as_deref()),
        _ => Vec::new(),
    }
}

/// Of a client or a topic, or without a name of the cluster.
pub(super) fn config_kinds_of(session: &Session, name: Option<&str>) -> Vec<ConfigKind> {
    match name.map(|name| session.client(name)) {
        None => vec![ConfigKind::Server],
        Some(None) => vec![ConfigKind::Topic],
        Some(Some(client)) => config_kinds_of_client(&client.kind, client.library),
    }
}

fn config_kinds_of_client(kind: &ClientKind, library: Library) -> Vec<ConfigKind> {
    match kind {
        ClientKind::Producer { .. } => vec![library.producer()],
        ClientKind::Consumer { .. } => vec![library.consumer()],
        ClientKind::ShareConsumer { .. } => vec![ConfigKind::ShareConsumer],
        ClientKind::Processor { .. } => vec![library.consumer(), library.producer()],
    }
}

pub(super) fn configs(kinds: &[ConfigKind]) -> Vec<String> {
    strings(kinds.iter().flat_map(|kind| config::names(*kind)))
}

/// Each config's name with its `=`.
pub(super) fn settings(kinds: &[ConfigKind]) -> Vec<String> {
    configs(kinds).into_iter().map(|name| name + "=").collect()
}

/// A config's choices are those that Kafka names when it refuses something else.
pub(super) fn config_values(session: &Session, kinds: &[ConfigKind], name: &str) -> Vec<String> {
    if name == "group.id" {
        return groups(session);
    } else if name == "client.rack" {
        return racks(session);
    } else if name.ends_with(".deserializer") {
        return deserializers();
    }
    let mut nonsense = Configs::new();
    nonsense.set(name, "?");
    let error = kinds.iter().find_map(|kind| config::validate(*kind, &nonsense).err());
    match error.map(|error| error.problem) {
        // One with a colon is a pattern, such as `by_duration:PnDTnHnMn.nS`.
        Some(ConfigProblem::NotOneOf(choices)) => {
            strings(choices.split('|').filter(|it| !it.contains(':')))
        }
        // librdkafka takes any number here, and a broker only these.
        Some(ConfigProblem::WrongType(_)) if name.ends_with("acks") => strings(["all", "0", "1"]),
        Some(ConfigProblem::WrongType(ValueType::Boolean)) => strings([true, false]),
        _ => Vec::new(),
    }
}
