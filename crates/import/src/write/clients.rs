//! The `producer` and `consumer` lines.

use std::collections::BTreeSet;

use highwater_analysis::check::bootstrap_list;
use highwater_engine::config::{BOOTSTRAP_SERVERS, ConfigKind};
use highwater_engine::ids::is_internal_topic;
use highwater_syntax::NodeName;

use super::cluster::Cluster;
use super::line;
use crate::Options;
use crate::check::settings::Judge;
use crate::check::suspects;
use crate::inventory::{self, Setting, Settings};
use crate::report::{Place, Report};

const SAMPLE_TOPIC: &str = "sample";
const RATE: &str = "rate=2/s";
/// Without keys a producer sticks to one partition, and a compacted topic refuses its records.
const KEYS: &str = "keys=1,2,3,4,5,6,7,8";

struct Client {
    name: String,
    kind: ConfigKind,
    settings: Settings,
}

impl Client {
    /// A transactional producer may send only between `begin` and `commit`.
    fn can_send_freely(&self) -> bool {
        self.kind == ConfigKind::Producer && self.settings.get("transactional.id").is_none()
    }
}

pub(super) struct Clients {
    list: Vec<Client>,
    topic: String,
    /// Creates their topic, where the text has none.
    topic_line: String,
    sends: bool,
}

fn verb(kind: ConfigKind) -> &'static str {
    match kind {
        ConfigKind::Producer => "producer",
        ConfigKind::ShareConsumer => "share-consumer",
        _ => "consumer",
    }
}

/// A client's `bootstrap.servers` as a script writes it, if that is some of the brokers and not all.
fn own_bootstrap_list(settings: &Settings, cluster: &Cluster) -> Option<Setting> {
    let entries = settings.list(BOOTSTRAP_SERVERS).into_iter();
    let listed: BTreeSet<_> =
        entries.map(|it| cluster.nodes.broker_at(it)).collect::<Option<_>>()?;
    let list = bootstrap_list(&listed);
    let at = settings.get(BOOTSTRAP_SERVERS)?.at;
    (1..cluster.nodes.brokers.len())
        .contains(&listed.len())
        .then(|| Setting::new(at, BOOTSTRAP_SERVERS, &list))
}

impl Clients {
    pub(super) fn new(
        inventory: &[inventory::Client],
        topics: &[String],
        cluster: &Cluster,
        options: Options,
        report: &mut Report,
    ) -> Self {
        let topic = topics.iter().find(|name| !is_internal_topic(name));
        let name = topic.map_or(SAMPLE_TOPIC, |name| name).to_owned();
        let mut clients = Self {
            list: Vec::new(),
            topic: name,
            topic_line: String::new(),
            sends: options.traffic,
        };
        for &inventory::Client { at, kind, ref settings } in inventory {
            let (mut settings, own_list) =
                (settings.clone(), own_bootstrap_list(settings, cluster));
            settings.0.retain(|it| own_list.is_none() || it.name != BOOTSTRAP_SERVERS);
            let mut settings = Judge { kind, at, exists: false, report }.judge(&settings);
            if let Some(list) = own_list {
                report.applied(
                    list.at,
                    &list.shown(),
                    t!("Its addresses are those of these brokers."),
                );
                settings.0.push(list);
            }
            if kind == ConfigKind::Producer {
                suspects::producer(&settings, report);
            }
            let role = if kind == ConfigKind::Producer { "producer" } else { "consumer" };
            let name = clients.add(role, kind, settings);
            let message = match kind {
                ConfigKind::Producer => t!(
                    "A producer. Configs do not say where it sends, so it sends to {}.",
                    clients.topic
                ),
                _ => t!(
                    "A consumer. Configs do not say what it reads, so it reads {}.",
                    clients.topic
                ),
            };
            report.applied(at, &name, message);
        }
        for (kind, is_producer) in [(ConfigKind::Producer, true), (ConfigKind::Consumer, false)] {
            let has_one = match is_producer {
                true => clients.list.iter().any(Client::can_send_freely),
                false => clients.has_consumers(),
            };
            if options.traffic && !has_one {
                let (name, settings) = match is_producer {
                    true => ("writer", Vec::new()),
                    false => (
                        "reader",
                        vec![Setting::new(Place::default(), "auto.offset.reset", "earliest")],
                    ),
                };
                let name = clients.add(name, kind, Settings(settings));
                report.applied(None, &name, t!("Added as sample traffic on {}.", clients.topic));
            }
        }
        if topic.is_none() && !clients.list.is_empty() {
            let brokers = cluster.nodes.brokers.len() as i64;
            let partitions = cluster.settings.number("num.partitions").unwrap_or(3).clamp(1, 50);
            let stated = cluster.settings.number("default.replication.factor");
            let replicas = stated.unwrap_or(3).clamp(1, brokers);
            let assumed = if stated.is_none() && replicas > 1 { " assumed=replicas" } else { "" };
            clients.topic_line = format!(
                "topic {SAMPLE_TOPIC} partitions={partitions} replicas={replicas}{assumed}\n"
            );
            report.applied(None, SAMPLE_TOPIC, t!("The text has no topic, so this one is added, with {replicas} {replicas|replica|replicas}."));
        }
        clients
    }

    fn add(&mut self, fallback: &str, kind: ConfigKind, settings: Settings) -> String {
        let name = self.unused_name(
            settings.value("client.id").filter(|id| !id.is_empty()).unwrap_or(fallback),
        );
        self.list.push(Client { name: name.clone(), kind, settings });
        name
    }

    /// As close to `wanted` as a script allows.
    pub(super) fn unused_name(&self, wanted: &str) -> String {
        let legal = |c: char| if c.is_alphanumeric() || "._-".contains(c) { c } else { '-' };
        let wanted: String = wanted.chars().take(260).map(legal).collect();
        let is_free = |name: &String| {
            let is_reserved =
                ["cluster", "controller", "admin"].iter().any(|it| it.eq_ignore_ascii_case(name));
            !is_reserved
                && NodeName::parse(name).is_none()
                && self.list.iter().all(|it| it.name != *name)
        };
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        std::iter::once(wanted.clone()).chain(numbered).find(is_free).unwrap_or_default()
    }

    pub(super) fn has_consumers(&self) -> bool {
        self.list.iter().any(|client| client.kind != ConfigKind::Producer)
    }

    pub(super) fn lines(&self, sends_at_once: bool) -> String {
        let client_line = |client @ Client { name, kind, settings }: &Client| {
            let (verb, topic) = (verb(*kind), &self.topic);
            let start = match kind {
                ConfigKind::Producer if self.sends && sends_at_once && client.can_send_freely() => {
                    format!("{verb} {name} topic={topic} {KEYS} {RATE}")
                }
                ConfigKind::Producer if self.sends => format!("{verb} {name} topic={topic} {KEYS}"),
                ConfigKind::Producer => format!("{verb} {name} topic={topic}"),
                _ => format!("{verb} {name} topics={topic}"),
            };
            line(&start, settings)
        };
        self.topic_line.clone() + &self.list.iter().map(client_line).collect::<String>()
    }

    pub(super) fn start_sending(&self) -> String {
        let producers = self.list.iter().filter(|it| self.sends && it.can_send_freely());
        producers.map(|client| format!("set {} {RATE}\n", client.name)).collect()
    }
}
