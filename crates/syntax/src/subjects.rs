//! What a fact can be about.

use highwater_engine::metrics::Metric;

use super::ast::{Partition, Target};
use super::error::{Cause, Expected};
use super::keyword::Keyword;
use super::monitoring::{self, Alert};
use super::values;

/// The kind of subject that a fact takes, for completion to offer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SubjectKind {
    Partition,
    Replica,
    Key,
    /// Of a topic, a client, a group or a transaction: the fact says which.
    Name,
    ReaderPartition,
    Broker,
    Cluster,
    Config,
    Metric,
    Alert,
}

pub(super) trait Subject: Sized {
    const KIND: SubjectKind;

    fn parse(word: &str) -> Result<Self, Cause>;
}

/// One copy of a partition's log: `orders-0@b2`, or `orders-0` for the leader's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replica {
    pub partition: Partition,
    pub at: Option<Target>,
}

/// A key in one log: `users-0/alice`, or `users-0@b2/alice`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordKey {
    pub replica: Replica,
    pub key: String,
}

/// A partition as a group or a consumer reads it: `billing/orders-0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReaderPartition {
    pub reader: String,
    pub partition: Partition,
}

/// The word `cluster`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WholeCluster;

/// `orders/min.insync.replicas`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigName {
    /// A topic or a client, or `None` for the cluster.
    pub owner: Option<String>,
    pub key: String,
}

/// `b1/UnderReplicatedPartitions`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProcessMetric {
    pub process: Target,
    pub metric: Metric,
}

/// Reads `orders-0`.
impl std::str::FromStr for Partition {
    type Err = Cause;

    fn from_str(word: &str) -> Result<Self, Cause> {
        values::partition(word)
    }
}

impl Subject for Partition {
    const KIND: SubjectKind = SubjectKind::Partition;

    fn parse(word: &str) -> Result<Self, Cause> {
        values::partition(word)
    }
}

impl Subject for Replica {
    const KIND: SubjectKind = SubjectKind::Replica;

    fn parse(word: &str) -> Result<Self, Cause> {
        let (partition, at) = split_replica(word);
        Ok(Self {
            partition: values::partition(partition)?,
            at: at.map(values::target).transpose()?,
        })
    }
}

impl Subject for RecordKey {
    const KIND: SubjectKind = SubjectKind::Key;

    fn parse(word: &str) -> Result<Self, Cause> {
        let halves = word.split_once('/').filter(|(_, key)| !key.is_empty());
        let (replica, key) = halves.ok_or_else(|| Cause::invalid(Expected::PartitionKey, word))?;
        let (partition, at) = split_replica(replica);
        let at = at.map(values::target).transpose()?;
        Ok(Self {
            replica: Replica { partition: values::partition(partition)?, at },
            key: key.into(),
        })
    }
}

impl Subject for String {
    const KIND: SubjectKind = SubjectKind::Name;

    fn parse(word: &str) -> Result<Self, Cause> {
        values::name(word)
    }
}

impl Subject for ReaderPartition {
    const KIND: SubjectKind = SubjectKind::ReaderPartition;

    fn parse(word: &str) -> Result<Self, Cause> {
        let (reader, partition) = split_at_last_slash(word, Expected::GroupPartition)?;
        Ok(Self { reader: reader.into(), partition: values::partition(partition)? })
    }
}

impl Subject for Target {
    const KIND: SubjectKind = SubjectKind::Broker;

    fn parse(word: &str) -> Result<Self, Cause> {
        values::target(word)
    }
}

impl Subject for WholeCluster {
    const KIND: SubjectKind = SubjectKind::Cluster;

    fn parse(word: &str) -> Result<Self, Cause> {
        values::choice(word, &["cluster"]).map(|_| Self)
    }
}

impl Subject for ConfigName {
    const KIND: SubjectKind = SubjectKind::Config;

    fn parse(word: &str) -> Result<Self, Cause> {
        let (owner, key) = split_at_last_slash(word, Expected::ConfigSubject)?;
        let owner = (!owner.eq_ignore_ascii_case("cluster")).then(|| owner.into());
        Ok(Self { owner, key: key.into() })
    }
}

impl Subject for ProcessMetric {
    const KIND: SubjectKind = SubjectKind::Metric;

    fn parse(word: &str) -> Result<Self, Cause> {
        let (process, metric) = split_at_last_slash(word, Expected::ProcessMetric)?;
        Ok(Self { process: values::target(process)?, metric: monitoring::metric(metric)? })
    }
}

impl Subject for Alert {
    const KIND: SubjectKind = SubjectKind::Alert;

    fn parse(word: &str) -> Result<Self, Cause> {
        Keyword::parse(word)
    }
}

fn split_replica(word: &str) -> (&str, Option<&str>) {
    word.split_once('@').map_or((word, None), |(partition, node)| (partition, Some(node)))
}

fn split_at_last_slash(word: &str, expected: Expected) -> Result<(&str, &str), Cause> {
    let halves = word.rsplit_once('/').filter(|(a, b)| !a.is_empty() && !b.is_empty());
    halves.ok_or_else(|| Cause::invalid(expected, word))
}
