//! What a `consumer` line means to the engine, and the facts about consumers and groups.

use highwater_engine::audit::ConsumerLedger;
use highwater_engine::client::consumer::{CommitStyle, ConsumerSpec, Source};
use highwater_engine::config::{ConfigKind, Configs};
use highwater_engine::protocol::AcknowledgeType;
use highwater_engine::types::{NodeId, TopicPartition};
use highwater_syntax::{self as syntax, AckStyle, Cause, ClientKind, Fact};

use super::Session;
use super::clients::Client;
use super::facts::{number, or_none};
use super::names::unknown;
use crate::{NameKind, RefusalReason};

const GROUP_ID: &str = "group.id";
const AUTO_COMMIT: &str = "enable.auto.commit";
const ACKNOWLEDGEMENT_MODE: &str = "share.acknowledgement.mode";

impl Client {
    /// Its `group.id`. Only a consumer that is assigned its partitions may have none.
    pub fn group(&self) -> Option<&str> {
        match self.kind {
            ClientKind::Producer { .. } => None,
            ClientKind::Consumer { source: syntax::Source::Assign(_), .. } => {
                self.configs.get(GROUP_ID)
            }
            _ => self.configs.get(GROUP_ID).or(Some(&self.name)),
        }
    }

    /// The configs that a consumer's options stand for.
    pub(super) fn implied_configs(&self) -> Configs {
        let mut configs = Configs::new();
        self.group().into_iter().for_each(|group| configs.set(GROUP_ID, group));
        if matches!(self.kind, ClientKind::Processor { .. })
            || matches!(self.kind, ClientKind::Consumer { commit: Some(style), .. } if style != syntax::CommitStyle::Auto)
        {
            configs.set(AUTO_COMMIT, "false");
        }
        if let ClientKind::ShareConsumer { ack: AckStyle::Release | AckStyle::Reject, .. } =
            self.kind
        {
            configs.set(ACKNOWLEDGEMENT_MODE, "explicit");
        }
        configs
    }

    pub(super) fn consumer_spec(
        &self,
        configs: Configs,
        bootstrap_servers: Vec<NodeId>,
    ) -> Result<ConsumerSpec, RefusalReason> {
        use syntax::CommitStyle::*;
        if let &ClientKind::ShareConsumer { ref topics, work, ack } = &self.kind {
            if configs.get(ACKNOWLEDGEMENT_MODE) == Some("implicit")
                && matches!(ack, AckStyle::Release | AckStyle::Reject)
            {
                let ack =
                    if matches!(ack, AckStyle::Release) { "ack=release" } else { "ack=reject" };
                return Err(Cause::Conflict(ack, "share.acknowledgement.mode=implicit").into());
            }
            let commit = CommitStyle::Acknowledge(match ack {
                AckStyle::Accept => Some(AcknowledgeType::Accept),
                AckStyle::Release => Some(AcknowledgeType::Release),
                AckStyle::Reject => Some(AcknowledgeType::Reject),
                AckStyle::Never => None,
            });
            let source = subscription(topics);
            return Ok(ConsumerSpec {
                source,
                work,
                commit,
                handlers: 0,
                output: None,
                configs,
                bootstrap_servers,
                printing: None,
            });
        }
        let (source, work, commit, handlers) = match &self.kind {
            ClientKind::Consumer { source, work, commit, handlers } => {
                (source, *work, *commit, *handlers)
            }
            ClientKind::Processor { from, work, .. } => {
                (&syntax::Source::Topics(vec![from.clone()]), *work, Some(After), 0)
            }
            _ => return Err(unknown(NameKind::Consumer, &self.name, &mut std::iter::empty())),
        };
        let output = self.output_spec(&configs, &bootstrap_servers);
        let auto_commits = configs.flag(ConfigKind::Consumer, AUTO_COMMIT);
        let commit = match commit {
            Some(Auto) if !auto_commits => {
                return Err(Cause::Conflict("commit=auto", "enable.auto.commit=false").into());
            }
            None if !auto_commits && self.group().is_some() => CommitStyle::After,
            None | Some(Auto | Never) => CommitStyle::Never,
            Some(Before) => CommitStyle::Before,
            Some(After) => CommitStyle::After,
            Some(Async) => CommitStyle::Async,
            Some(AsyncRetry(delay)) => CommitStyle::AsyncRetry(delay),
            Some(Finished) => CommitStyle::Finished,
            Some(LastRecord) => CommitStyle::LastRecord,
        };
        let source = match source {
            syntax::Source::Topics(topics) => subscription(topics),
            syntax::Source::Assign(partitions) => {
                Source::Assign(partitions.iter().map(engine_partition).collect())
            }
        };
        Ok(ConsumerSpec {
            source,
            work,
            commit,
            handlers,
            output,
            configs,
            bootstrap_servers,
            printing: None,
        })
    }
}

fn subscription(topics: &[String]) -> Source {
    Source::Topics(topics.iter().map(|topic| topic.as_str().into()).collect())
}

fn engine_partition(partition: &syntax::Partition) -> TopicPartition {
    TopicPartition::new(&partition.topic.as_str().into(), partition.index)
}

impl Session {
    /// A group is known once a client has named it, or a tool has committed for it.
    pub(super) fn check_group(&self, name: &str) -> Result<(), RefusalReason> {
        let mut groups = self.clients.values().filter_map(|client| client.group());
        if self.world.auditor().group(name).is_some() || groups.clone().any(|group| group == name) {
            return Ok(());
        }
        Err(unknown(NameKind::Group, name, &mut groups))
    }

    pub(super) fn consumer_fact(&self, fact: Fact, name: &str) -> Result<String, RefusalReason> {
        let unused = ConsumerLedger::default();
        let host = self.client_as(NameKind::Consumer, name)?.host;
        let ledger = self.world.auditor().consumer(host).unwrap_or(&unused);
        Ok(match fact {
            Fact::Received => ledger.received.to_string(),
            Fact::AssignedCount => ledger.assigned.len().to_string(),
            Fact::RevokedCount => ledger.revoked.to_string(),
            _ => {
                let name = |it: &TopicPartition| format!("{}-{}", it.topic, it.partition);
                or_none(ledger.assigned.iter().map(name).collect::<Vec<_>>().join(","))
            }
        })
    }

    pub(super) fn read_replica_fact(
        &self,
        consumer: &str,
        partition: &syntax::Partition,
    ) -> Result<String, RefusalReason> {
        let host = self.world.host(self.client_as(NameKind::Consumer, consumer)?.host);
        let position =
            host.consumer().and_then(|it| it.consumer.positions.get(&engine_partition(partition)));
        Ok(number(position.and_then(|it| it.read_replica.follower()).map(i64::from)))
    }

    pub(super) fn group_fact(&self, fact: Fact, name: &str) -> Result<String, RefusalReason> {
        self.check_group(name)?;
        let (auditor, group) = (self.world.auditor(), self.world.group(name));
        Ok(match fact {
            Fact::GroupState => or_none(group.map_or("", |group| group.state().name()).into()),
            Fact::Members => group.map_or(0, |group| group.metadata.members.len()).to_string(),
            Fact::Lag => number(auditor.lag(name)),
            Fact::Skipped => auditor.skipped(name).to_string(),
            _ => auditor.group(name).map_or(0, |ledger| ledger.reprocessed).to_string(),
        })
    }

    pub(super) fn committed_fact(
        &self,
        group: &str,
        partition: &syntax::Partition,
    ) -> Result<String, RefusalReason> {
        self.check_group(group)?;
        let ledger = self.world.auditor().group(group);
        let committed =
            ledger.and_then(|ledger| ledger.committed.get(&engine_partition(partition)));
        Ok(number(committed.map(|committed| committed.offset)))
    }
}
