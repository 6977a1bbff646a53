//! The nodes, topics, clients and commands that the readers find in the text, before they are judged.

use std::collections::HashMap;

use highwater_engine::config::{ConfigKind, Configs, holds_login, is_credential, is_public};
use highwater_engine::ids::NodeId;
use highwater_syntax::limits as script_limits;

use crate::limits;
use crate::report::{Place, Stop};

/// What became of a value as it was read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Value {
    Plain,
    /// It was a credential, and is gone.
    Secret,
    /// It holds a variable whose value was not given.
    Unresolved,
    /// A logged dump lists Kafka's defaults too.
    Default,
}

#[derive(Clone)]
pub(crate) struct Setting {
    pub at: Place,
    pub name: String,
    pub value: String,
    pub is: Value,
}

impl Setting {
    /// Every value passes through here, so that nothing later can leak a secret.
    pub(crate) fn new(at: Place, name: &str, value: &str) -> Self {
        let (value, is) = match value.trim() {
            value if is_credential(name) || holds_secret(value) => ("[hidden]", Value::Secret),
            value if value.contains("${") || value.contains("{{") => (value, Value::Unresolved),
            value => (value, Value::Plain),
        };
        Self { at, name: name.into(), value: value.into(), is }
    }

    /// How the report names it.
    pub(crate) fn shown(&self) -> String {
        match self.is {
            Value::Plain | Value::Default if is_public(&self.name, &self.value) => {
                format!("{}={}", self.name, self.value)
            }
            _ => self.name.clone(),
        }
    }
}

/// Whether a credential is inside the text, as when a stray `\` has joined two lines.
pub(crate) fn holds_secret(text: &str) -> bool {
    let mut before_equals = text.split('=').rev().skip(1);
    let is_outside_name = |c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c);
    let ends_in_secret_name = |piece: &str| {
        let name = piece.trim_end().rsplit(is_outside_name).next().unwrap_or("");
        // The name may be glued to the value before it.
        let ends = ["jaas.config", "keystore.key", "certificate.chain", "store.certificates"];
        name.len() > 200 || is_credential(name) || ends.iter().any(|end| name.ends_with(end))
    };
    let has_user = |url: &str| url.split(['/', ',']).next().is_some_and(|it| it.contains('@'));
    // No config has a value with that many, and each takes a while to judge.
    before_equals.clone().nth(100).is_some()
        || before_equals.any(ends_in_secret_name)
        || text.contains("LoginModule")
        || text.split("://").skip(1).any(has_user)
        || text.split([',', ' ']).any(holds_login)
}

/// For a message from elsewhere, which may quote the user's text.
pub(crate) fn unless_secret(message: String) -> String {
    if holds_secret(&message) { t!("This line cannot be read.") } else { message }
}

#[derive(Clone, Default)]
pub(crate) struct Settings(pub Vec<Setting>);

impl Settings {
    /// As in a properties file, the last one counts.
    pub(crate) fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().rfind(|setting| setting.name == name && setting.is != Value::Default)
    }

    pub(crate) fn value(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|it| it.is == Value::Plain).map(|setting| &*setting.value)
    }

    pub(crate) fn list(&self, name: &str) -> Vec<&str> {
        let items = self.get(name).into_iter().flat_map(|setting| setting.value.split(','));
        items.map(str::trim).filter(|item| !item.is_empty()).collect()
    }

    pub(crate) fn number(&self, name: &str) -> Option<i64> {
        self.value(name)?.parse().ok()
    }

    pub(crate) fn configs(&self) -> Configs {
        self.0.iter().map(|setting| (&*setting.name, &*setting.value)).collect()
    }
}

/// One server's configs.
pub(crate) struct Node {
    pub at: Place,
    pub settings: Settings,
    /// What its image or operator fills in. Nobody wrote these, so they are not reported.
    pub implied: Settings,
    /// Whether all that it is started with is known, so that Kafka's verdict on it can be given.
    pub is_complete: bool,
    /// Whether it comes from a file that lists the whole cluster.
    pub is_listed: bool,
}

impl Node {
    pub(crate) fn all_settings(&self) -> Settings {
        Settings([&self.implied.0[..], &self.settings.0].concat())
    }
}

/// A line of `kafka-topics.sh --describe`.
#[derive(Clone)]
pub(crate) struct Partition {
    pub at: Place,
    pub leader: Option<NodeId>,
    pub replicas: Vec<NodeId>,
    pub isr: Vec<NodeId>,
    pub elr: Vec<NodeId>,
}

#[derive(Clone, Default)]
pub(crate) struct Topic {
    pub at: Place,
    pub name: String,
    pub partition_count: Option<i32>,
    pub replication_factor: Option<i32>,
    pub settings: Settings,
    /// Whether it is known to exist, so that its configs were accepted by some Kafka.
    pub is_described: bool,
    pub partitions: std::collections::BTreeMap<i32, Partition>,
}

impl Topic {
    pub(crate) fn size(&self) -> usize {
        let listed = self.partitions.keys().next_back().map_or(0, |&last| last as usize + 1);
        listed.max(self.partition_count.unwrap_or(1).max(1) as usize)
    }
}

pub(crate) struct Client {
    pub at: Place,
    pub kind: ConfigKind,
    pub settings: Settings,
}

/// One of Kafka's tools, as the script parser read it.
pub(crate) struct Command {
    pub at: Place,
    pub tool: String,
    pub args: Vec<String>,
}

impl Command {
    pub(crate) fn has(&self, flag: &str) -> bool {
        self.args.iter().any(|arg| arg == flag)
    }

    pub(crate) fn value(&self, flag: &str) -> Option<&str> {
        let apart = self.args.windows(2).find(|pair| pair[0] == flag).map(|pair| &*pair[1]);
        apart.or_else(|| self.args.iter().find_map(|arg| arg.strip_prefix(flag)?.strip_prefix('=')))
    }

    pub(crate) fn topic(&self) -> Option<&str> {
        let entity = self.value("--entity-type").filter(|it| *it == "topics");
        self.value("--topic").or(entity.and(self.value("--entity-name")))
    }
}

#[derive(Default)]
pub(crate) struct Inventory {
    pub nodes: Vec<Node>,
    /// Server configs that belong to no one node.
    pub shared: Vec<Settings>,
    pub topics: Vec<Topic>,
    pub clients: Vec<Client>,
    pub commands: Vec<Command>,
    /// From `.env` files and shell assignments, for Compose.
    pub variables: HashMap<String, String>,
    pub expanded_bytes: usize,
    /// Whether a reader has made up racks that only Kubernetes knows.
    pub has_guessed_racks: bool,
    settings: usize,
    shell_lines: usize,
}

impl Inventory {
    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
            && self.shared.is_empty()
            && self.topics.is_empty()
            && self.clients.is_empty()
            && self.commands.is_empty()
    }

    /// Counts settings against their limits.
    pub(crate) fn admit(&mut self, settings: &Settings) -> Result<(), Stop> {
        let at = settings.0.last().map(|setting| setting.at);
        self.settings += settings.0.len();
        for setting in &settings.0 {
            limits::check(limits::VALUE_ITEMS, setting.value.split(',').count(), Some(setting.at))?;
        }
        limits::check(limits::SETTINGS, settings.0.len(), at)?;
        limits::check(limits::ALL_SETTINGS, self.settings, at)
    }

    pub(crate) fn admit_shell_line(&mut self, at: Place) -> Result<(), Stop> {
        self.shell_lines += 1;
        limits::check(limits::COMMANDS, self.shell_lines, Some(at))
    }

    pub(crate) fn add_node(&mut self, node: Node) -> Result<(), Stop> {
        self.admit(&node.settings)?;
        // Brokers are counted exactly once roles are known.
        let controllers = script_limits::CONTROLLERS.max as usize;
        let brokers = (self.nodes.len() + 1).saturating_sub(controllers);
        limits::check(script_limits::BROKERS, brokers, Some(node.at))?;
        self.nodes.push(node);
        Ok(())
    }

    pub(crate) fn add_shared(&mut self, settings: Settings) -> Result<(), Stop> {
        self.admit(&settings)?;
        self.shared.push(settings);
        Ok(())
    }

    pub(crate) fn add_topic(&mut self, topic: Topic) -> Result<(), Stop> {
        self.admit(&topic.settings)?;
        let at_least = topic.size().max(self.topics.len() + 1);
        limits::check(script_limits::PARTITIONS, at_least, Some(topic.at))?;
        self.topics.push(topic);
        Ok(())
    }

    pub(crate) fn add_client(&mut self, client: Client) -> Result<(), Stop> {
        self.admit(&client.settings)?;
        limits::check(script_limits::CLIENTS, self.clients.len() + 1, Some(client.at))?;
        self.clients.push(client);
        Ok(())
    }
}
