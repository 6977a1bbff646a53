//! What the script's clients do with the cluster, and with which settings.

use highwater_engine::collections::SortedSet;
use highwater_engine::config::{self, ConfigKind, Configs};
use highwater_engine::sim::{Exit, Host, HostSpec, Status, World};
use highwater_engine::types::{NodeId, Text};

use super::plan::names;
use crate::session::{Client, Session};
use crate::syntax::{ClientKind, Source, quote};

/// How the names of the configs begin that a probe chooses for itself.
const NOT_COPIED: [&str; 10] = [
    "auto.commit.",
    "auto.offset.reset",
    "bootstrap.servers",
    "client.id",
    "enable.auto.commit",
    "group.id",
    "group.instance.id",
    "key.serializer",
    "partitioner",
    "transactional.id",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Writes,
    Transacts,
    Reads,
    /// It is a member of a classic or consumer group.
    Subscribes,
    Shares,
}

/// Which brokers a client can get to.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Reach {
    /// Empty if it lists them all.
    pub bootstrap: Vec<NodeId>,
    pub cut_off: Vec<NodeId>,
}

/// The settings that a probe takes over from a client.
#[derive(Clone, PartialEq)]
pub(super) struct Profile {
    pub configs: Configs,
    pub reach: Reach,
}

/// All the clients that do one thing with the same settings.
pub(super) struct Use {
    pub role: Role,
    pub profile: Profile,
    pub topics: SortedSet<Text>,
    /// The first of them.
    pub client: Text,
}

/// The script's clients, but for those that it has stopped.
pub(super) fn wanted_clients(session: &Session) -> impl Iterator<Item = &Client> {
    let hosts = session.world().hosts().filter(|host| !host.is_down() || has_given_up(host));
    hosts.filter_map(|host| session.client(&host.name))
}

/// Whether a client has exited over an exception.
pub(super) fn has_given_up(host: &Host) -> bool {
    matches!(host.status, Status::Down(Exit::PollThrew | Exit::TransactionFailed))
}

pub(super) fn uses(session: &Session) -> Vec<Use> {
    let mut uses = Vec::<Use>::new();
    for client in wanted_clients(session) {
        let reach = Reach::of(session.world(), client);
        for (role, topic) in roles(client) {
            let profile = Profile { configs: copied_configs(client, role), reach: reach.clone() };
            match uses.iter_mut().find(|it| it.role == role && it.profile == profile) {
                Some(alike) => _ = alike.topics.insert(topic.into()),
                None => {
                    let topics = [topic.into()].into_iter().collect();
                    uses.push(Use { role, profile, topics, client: client.name.clone() });
                }
            }
        }
    }
    uses
}

/// What the client does, and to which topic.
fn roles(client: &Client) -> Vec<(Role, &str)> {
    fn subscriber(topic: &str) -> [(Role, &str); 2] {
        [(Role::Reads, topic), (Role::Subscribes, topic)]
    }
    fn writer<'a>(client: &Client, topic: &'a str) -> impl Iterator<Item = (Role, &'a str)> {
        let transacts = client.transactional_id().map(|_| (Role::Transacts, topic));
        [(Role::Writes, topic)].into_iter().chain(transacts)
    }
    match &client.kind {
        ClientKind::Producer { topic, .. } => writer(client, topic).collect(),
        ClientKind::Processor { from, to, .. } => {
            writer(client, to).chain(subscriber(from)).collect()
        }
        ClientKind::Consumer { source: Source::Topics(topics), .. } => {
            topics.iter().flat_map(|topic| subscriber(topic)).collect()
        }
        ClientKind::Consumer { source: Source::Assign(partitions), .. } => {
            partitions.iter().map(|it| (Role::Reads, it.topic.as_str())).collect()
        }
        ClientKind::ShareConsumer { topics, .. } => {
            topics.iter().map(|topic| (Role::Shares, topic.as_str())).collect()
        }
    }
}

fn copied_configs(client: &Client, role: Role) -> Configs {
    let kind = match role {
        Role::Writes | Role::Transacts => ConfigKind::Producer,
        Role::Reads | Role::Subscribes => ConfigKind::Consumer,
        Role::Shares => ConfigKind::ShareConsumer,
    };
    let is_copied = |(name, _): &(&str, &str)| {
        config::is_modelled(kind, name) && !NOT_COPIED.iter().any(|it| name.starts_with(it))
    };
    client.configs.iter().filter(is_copied).collect()
}

impl Reach {
    fn of(world: &World, client: &Client) -> Self {
        let mut bootstrap = match &world.host(client.host).spec {
            HostSpec::Producer(spec) => spec.bootstrap_servers.to_vec(),
            HostSpec::Consumer(spec) => spec.bootstrap_servers.to_vec(),
            _ => Vec::new(),
        };
        let mut brokers = world.broker_ids();
        if brokers.iter().all(|id| bootstrap.contains(id)) {
            bootstrap.clear();
        }
        brokers.retain(|id| {
            world.node(*id).is_some_and(|broker| world.network().is_cut(client.host, broker.id))
        });
        Self { bootstrap, cut_off: brokers }
    }
}

impl Profile {
    /// For a probe that copies no client: Kafka's defaults, but for one. A client waits for a
    /// connection that is being made before it asks another broker for metadata. One that hurries
    /// back to a silent leader can by chance go minutes without, which says nothing of the cluster.
    pub fn stand_in() -> Self {
        // Longer than any retry backoff.
        let unhurried = [("reconnect.backoff.ms", "1500"), ("reconnect.backoff.max.ms", "1500")];
        Self { configs: unhurried.into_iter().collect(), reach: Reach::default() }
    }

    /// Ends the line that starts the probe `name`, and adds what else it takes to be like its model.
    pub fn rest_of_line(&self, world: &World, name: &str) -> String {
        let option = |(key, value)| format!(" {}", quote(&[key, "=", value].concat()));
        let mut text: String = self.configs.iter().map(option).collect();
        if self.configs.get("client.rack").is_some() {
            // A zone of its own, so that it is not cut off with the one that it reads from.
            text += &format!(" zone={name}");
        }
        let Reach { bootstrap, cut_off } = &self.reach;
        if !bootstrap.is_empty() {
            let addresses: Vec<_> = bootstrap.iter().map(|id| format!("b{id}:9092")).collect();
            text += &format!(" bootstrap.servers={}", addresses.join(","));
        }
        if !cut_off.is_empty() {
            text += &format!("\ncut {name} {}", names(world, cut_off));
        }
        text + "\n"
    }
}
