//! Lines that create and command clients.

use std::rc::Rc;

use highwater_engine::client::producer::{self, ProducerSpec};
use highwater_engine::config::{BOOTSTRAP_SERVERS, ConfigKind, Configs, is_known};
use highwater_engine::sim::{self, Action, ClientCommand, HostId, HostSpec};
use highwater_engine::types::{NodeId, Text};
use highwater_syntax::{self as syntax, ClientKind, RecordValue, limits};

use super::Session;
use super::names::unknown;
use crate::configs::config_warnings;
use crate::configs::{collect, validate};
use crate::{NameKind, RefusalReason, Warning};

/// A client as the script has described it.
#[derive(Clone, Debug)]
pub struct Client {
    pub name: Text,
    pub host: HostId,
    pub kind: ClientKind,
    /// Its `zone=`.
    pub placed_in: Option<String>,
    /// As written.
    pub configs: Configs,
}

impl Client {
    pub fn config_kind(&self) -> ConfigKind {
        match self.kind {
            ClientKind::Producer { .. } => ConfigKind::Producer,
            ClientKind::ShareConsumer { .. } => ConfigKind::ShareConsumer,
            ClientKind::Consumer { .. } | ClientKind::Processor { .. } => ConfigKind::Consumer,
        }
    }

    /// Where it runs.
    pub fn zone(&self) -> Option<&str> {
        let rack = self.configs.get("client.rack").map(str::trim);
        self.placed_in.as_deref().or(rack.filter(|rack| !rack.is_empty()))
    }

    /// A processor has a producer too, which takes the configs that its consumer does not know.
    pub fn config_kind_of(&self, name: &str) -> ConfigKind {
        match self.kind {
            ClientKind::Processor { .. }
                if !is_known(ConfigKind::Consumer, name)
                    && is_known(ConfigKind::Producer, name) =>
            {
                ConfigKind::Producer
            }
            _ => self.config_kind(),
        }
    }

    /// What its Kafka client is given: the configs as written, over those that its options imply.
    pub fn properties(&self) -> Configs {
        let mut properties = self.implied_configs();
        properties.merge(&self.configs);
        properties
    }
}

fn engine_rate(rate: syntax::Rate) -> producer::Rate {
    producer::Rate { records: rate.per_hour, per: 3_600_000 }
}

fn text(word: impl AsRef<str>) -> Text {
    word.as_ref().into()
}

impl Session {
    /// `thing` says which clients will do.
    pub(super) fn client_as(&self, thing: NameKind, name: &str) -> Result<&Client, RefusalReason> {
        let fits = |client: &&Client| match client.kind {
            ClientKind::Producer { .. } => thing != NameKind::Consumer,
            _ => thing != NameKind::Producer,
        };
        let mut others =
            self.clients.values().map(|client| &**client).filter(fits).map(|client| &*client.name);
        let client = self.client(name).ok_or_else(|| unknown(thing, name, &mut others))?;
        Some(client)
            .filter(fits)
            .ok_or_else(|| RefusalReason::WrongKind { thing, name: name.into() })
    }

    pub(super) fn add_client(
        &mut self,
        line: u32,
        written: &syntax::Client,
    ) -> Result<(), RefusalReason> {
        limits::CLIENTS.check(self.clients.len() as u64 + 1)?;
        let (name, configs) = (text(&written.name), collect(&written.configs));
        let (kind, placed_in) = (written.kind.clone(), written.zone.clone());
        let mut client = Client { name, host: HostId::ADMIN, kind, placed_in, configs };
        let spec = self.host_spec(&client)?;
        let taken =
            |reason: sim::Refusal| RefusalReason::WrongState { name: written.name.clone(), reason };
        client.host = self.world.add_client(client.name.clone(), spec).map_err(taken)?;
        self.keep_client(line, client.configs.clone(), client);
        Ok(())
    }

    fn keep_client(&mut self, line: u32, mut new_configs: Configs, client: Client) {
        if self.listed_brokers(&new_configs).is_some() {
            new_configs.remove(BOOTSTRAP_SERVERS);
        }
        let one = |(name, value)| {
            config_warnings(client.config_kind_of(name), &[(name, value)].into_iter().collect())
        };
        let warnings: Vec<Warning> = new_configs.iter().flat_map(one).collect();
        self.warn(line, warnings);
        if self.client(&client.name).and_then(Client::zone) != client.zone() {
            self.world.place_in_zone(client.host, client.zone());
        }
        self.clients.insert(client.name.clone(), Rc::new(client));
    }

    /// `bootstrap.servers` counts when it names this cluster's brokers, as in `b1:9092,b2:9092`.
    fn listed_brokers(&self, configs: &Configs) -> Option<Vec<NodeId>> {
        configs.get(BOOTSTRAP_SERVERS)?.split(',').map(|it| self.broker_at(it)).collect()
    }

    /// Kafka ignores a protocol in front of an address, and a host's name has no case.
    pub fn broker_at(&self, address: &str) -> Option<NodeId> {
        let name = address.trim().rsplit("://").next()?.split(':').next()?;
        self.brokers().find(|(_, host)| host.name.eq_ignore_ascii_case(name)).map(|(id, _)| id)
    }

    pub(super) fn host_spec(&self, client: &Client) -> Result<HostSpec, RefusalReason> {
        let configs = client.properties();
        validate(client.config_kind(), &configs)?;
        if matches!(client.kind, ClientKind::Processor { .. }) {
            validate(ConfigKind::Producer, &configs)?;
        }
        let bootstrap_servers =
            self.listed_brokers(&configs).unwrap_or_else(|| self.world.broker_ids());
        match &client.kind {
            ClientKind::Producer { topic, rate, keys, size } => {
                Ok(HostSpec::Producer(Rc::new(ProducerSpec {
                    topic: text(topic),
                    rate: engine_rate(*rate),
                    keys: keys.iter().map(text).collect(),
                    record_size: *size,
                    configs,
                    bootstrap_servers,
                })))
            }
            _ => Ok(HostSpec::Consumer(Rc::new(client.consumer_spec(configs, bootstrap_servers)?))),
        }
    }

    pub(super) fn set_client(
        &mut self,
        line: u32,
        mut client: Client,
        set: &syntax::Set,
    ) -> Result<(), RefusalReason> {
        let misfit = |option| {
            Err(RefusalReason::OptionDoesNotApply { option, name: client.name.to_string() })
        };
        let command = match (&mut client.kind, set.rate, set.work) {
            (_, None, None) => None,
            (ClientKind::Producer { rate, .. }, Some(new_rate), None) => {
                *rate = new_rate;
                Some(ClientCommand::SetRate(engine_rate(new_rate)))
            }
            (ClientKind::Producer { .. }, ..) => return misfit("work"),
            (
                ClientKind::Consumer { work, .. }
                | ClientKind::ShareConsumer { work, .. }
                | ClientKind::Processor { work, .. },
                None,
                Some(new_work),
            ) => {
                *work = new_work;
                Some(ClientCommand::SetWork(new_work))
            }
            _ => return misfit("rate"),
        };
        if let Err(option) = set.restyle(&mut client.kind) {
            return misfit(option);
        }
        for name in &set.unset {
            client.configs.remove(name);
        }
        client.placed_in = set.zone.clone().or(client.placed_in);
        let (host, written) = (client.host, collect(&set.configs));
        client.configs.merge(&written);
        let (spec, changed) = (self.host_spec(&client)?, written.clone());
        if set.reopens() {
            self.supersede(&client.name);
        }
        self.apply(host, Action::Reconfigure { host, spec, changed })?;
        // A client that is stopped stays so, and has its new settings when it starts.
        if self.world.check(&Action::Stop(host)).is_ok() {
            if set.reopens() {
                self.apply(host, Action::Stop(host))?;
                self.apply(host, Action::Start(host))?;
            } else if let Some(command) = command {
                self.apply(host, Action::Command(host, command))?;
            }
        }
        self.keep_client(line, written, client);
        Ok(())
    }

    pub(super) fn send(&mut self, send: &syntax::Send) -> Result<(), RefusalReason> {
        let records = producer::Send {
            count: send.count.into(),
            key: send.key.as_ref().map(text),
            value: if let RecordValue::Text(value) = &send.value {
                Some(text(value))
            } else {
                None
            },
            is_tombstone: send.value == RecordValue::Null,
            partition: send.partition,
            origin: None,
        };
        self.command_producer(&send.client, ClientCommand::Send(records))
    }
}
