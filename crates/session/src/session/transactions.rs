//! What `processor`, `begin`, `commit` and `abort` mean to the engine, and the facts about them.

use std::rc::Rc;

use highwater_engine::client::consumer::{OutputSpec, Sink};
use highwater_engine::client::producer::{ProducerSpec, TransactionCall};
use highwater_engine::config::Configs;
use highwater_engine::sim::{Action, ClientCommand};
use highwater_engine::types::NodeId;
use highwater_syntax::{ClientKind, Fact, OffsetsStyle, SinkStyle, TransactionStep};

use super::Session;
use super::clients::Client;
use super::facts::or_none;
use super::names::unknown;
use crate::{NameKind, RefusalReason};

impl Client {
    pub fn transactional_id(&self) -> Option<&str> {
        let can_have =
            matches!(self.kind, ClientKind::Producer { .. } | ClientKind::Processor { .. });
        self.configs.get("transactional.id").filter(|_| can_have).map(str::trim)
    }

    /// A processor gives the same configs to its consumer and its producer.
    pub(super) fn output_spec(
        &self,
        configs: &Configs,
        bootstrap_servers: &[NodeId],
    ) -> Option<OutputSpec> {
        let ClientKind::Processor { to, offsets, sink, .. } = &self.kind else { return None };
        let producer = ProducerSpec {
            topic: to.as_str().into(),
            configs: configs.clone(),
            bootstrap_servers: bootstrap_servers.to_vec(),
            ..ProducerSpec::default()
        };
        let sink = match sink {
            SinkStyle::None => None,
            SinkStyle::Plain => Some(Sink::Plain),
            SinkStyle::Dedupe => Some(Sink::Deduplicating),
        };
        Some(OutputSpec {
            producer: Rc::new(producer),
            offsets_outside: *offsets == OffsetsStyle::Outside,
            sink,
        })
    }
}

impl Session {
    pub(super) fn command_producer(
        &mut self,
        name: &str,
        command: ClientCommand,
    ) -> Result<(), RefusalReason> {
        let host = self.client_as(NameKind::Producer, name)?.host;
        self.apply(host, Action::Command(host, command))
    }

    pub(super) fn step_transaction(
        &mut self,
        name: &str,
        step: TransactionStep,
    ) -> Result<(), RefusalReason> {
        let call = match step {
            TransactionStep::Begin => TransactionCall::Begin,
            TransactionStep::Commit => TransactionCall::Commit,
            TransactionStep::Abort => TransactionCall::Abort,
        };
        self.command_producer(name, ClientCommand::Transaction(call, None))
    }

    /// An id is known once a client has named it.
    pub(super) fn check_transactional_id(&self, id: &str) -> Result<(), RefusalReason> {
        let mut ids = self.clients.values().filter_map(|client| client.transactional_id());
        if self.world.transaction(id).is_some() || ids.clone().any(|known| known == id) {
            return Ok(());
        }
        Err(unknown(NameKind::TransactionalId, id, &mut ids))
    }

    pub(super) fn transaction_fact(&self, fact: Fact, name: &str) -> Result<String, RefusalReason> {
        let auditor = self.world.auditor();
        if fact == Fact::Aborted {
            return Ok(auditor.aborted_records(self.topic(name)?.0).to_string());
        }
        if fact == Fact::TransactionState {
            self.check_transactional_id(name)?;
            return Ok(or_none(
                self.world.transaction(name).map_or("", |it| it.metadata.state.name()).into(),
            ));
        }
        let sink =
            self.client_as(NameKind::Consumer, name)?.group().and_then(|group| auditor.sink(group));
        Ok(sink
            .map_or(0, |it| if fact == Fact::SinkWrites { it.writes } else { it.repeats })
            .to_string())
    }
}
