//! Facts, their subjects, and the conditions that `expect` and `wait until` put on them.

use super::ast::{Partition, Target};
use super::error::{Cause, Expected};
use super::lookahead::Wanted;
use super::near_miss::near_miss;
use super::values::{self, Words};

/// The kind of subject that a fact takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum About {
    Partition,
    Replica,
    Key,
    Name,
    GroupPartition,
    Broker,
    Cluster,
    Config,
}

/// The kind of value that a fact has.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Number,
    IdSet,
    IdList,
    PartitionSet,
    Flag,
    Text,
}

macro_rules! facts {
    ($($fact:ident $name:literal $about:ident $shape:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fact { $($fact),* }

        const FACTS: &[(Fact, &str, About, Shape)] =
            &[$((Fact::$fact, $name, About::$about, Shape::$shape)),*];
    };
}

facts! {
    Leader "leader" Partition Number,
    LeaderEpoch "leader-epoch" Partition Number,
    Replicas "replicas" Partition IdList,
    Isr "isr" Partition IdSet,
    IsrSize "isr-size" Partition Number,
    Elr "elr" Partition IdSet,
    LogStart "log-start" Replica Number,
    LogEnd "log-end" Replica Number,
    HighWatermark "high-watermark" Replica Number,
    LastStable "last-stable" Replica Number,
    Records "records" Replica Number,
    Keys "keys" Replica Text,
    Backdated "backdated" Replica Number,
    Segments "segments" Replica Number,
    Tombstones "tombstones" Replica Number,
    Value "value" Key Text,
    Partitions "partitions" Name Number,
    Lost "lost" Name Number,
    Duplicated "duplicated" Name Number,
    Reordered "reordered" Name Number,
    Aborted "aborted" Name Number,
    Acked "acked" Name Number,
    Failed "failed" Name Number,
    LastOffset "last-offset" Name Number,
    LastPartition "last-partition" Name Number,
    Received "received" Name Number,
    Assigned "assigned" Name PartitionSet,
    AssignedCount "assigned-count" Name Number,
    RevokedCount "revoked-count" Name Number,
    LastError "last-error" Name Text,
    TransactionState "transaction-state" Name Text,
    SinkWrites "sink-writes" Name Number,
    SinkRepeats "sink-repeats" Name Number,
    GroupState "group-state" Name Text,
    Members "members" Name Number,
    Lag "lag" Name Number,
    Reprocessed "reprocessed" Name Number,
    Skipped "skipped" Name Number,
    Committed "committed" GroupPartition Number,
    PreferredReadReplica "preferred-read-replica" GroupPartition Number,
    Fenced "fenced" Broker Flag,
    Restarts "restarts" Broker Number,
    Brokers "brokers" Cluster Number,
    ActiveController "active-controller" Cluster Number,
    Voters "voters" Cluster IdSet,
    OfflinePartitions "offline-partitions" Cluster Number,
    UnderReplicated "under-replicated" Cluster Number,
    Config "config" Config Text,
}

impl Fact {
    pub fn name(self) -> &'static str {
        FACTS[self as usize].1
    }

    pub fn all() -> impl Iterator<Item = Fact> {
        FACTS.iter().map(|row| row.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// `at` is the `b2` of `orders-0@b2`, which only facts about a log can have.
    Partition {
        partition: Partition,
        at: Option<Target>,
    },
    /// `users-0/alice`, or `users-0@b2/alice`.
    Key {
        partition: Partition,
        at: Option<Target>,
        key: String,
    },
    /// A topic, a client or a group: the fact says which.
    Name(String),
    GroupPartition {
        group: String,
        partition: Partition,
    },
    Broker(Target),
    Cluster,
    /// `owner` is a topic or a client, or `None` for the cluster.
    Config {
        owner: Option<String>,
        key: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    pub fact: Fact,
    pub subject: Subject,
    /// The subject as written.
    pub subject_text: String,
}

/// `FACT SUBJECT`, as `print` starts its line.
impl std::fmt::Display for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.fact.name(), self.subject_text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

const SYMBOLS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

impl Comparison {
    pub fn symbol(self) -> &'static str {
        SYMBOLS[self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub query: Query,
    pub comparison: Comparison,
    /// Numbers, `none`, `true` and `false` are in the form that `print` writes.
    pub value: String,
}

impl Condition {
    /// Whether a fact that prints as `actual` meets the condition. Sets are equal in any order,
    /// and `none` is neither less nor greater than a number.
    pub fn holds(&self, actual: &str) -> bool {
        let within = |a: &str, b: &str| a.split(',').all(|item| b.split(',').any(|i| i == item));
        let is_set =
            matches!(FACTS[self.query.fact as usize].3, Shape::IdSet | Shape::PartitionSet);
        let equal = || {
            actual == self.value
                || (is_set && within(actual, &self.value) && within(&self.value, actual))
        };
        match (self.comparison, actual.parse::<i64>(), self.value.parse::<i64>()) {
            (Comparison::Equal, ..) => equal(),
            (Comparison::NotEqual, ..) => !equal(),
            (Comparison::Less, Ok(actual), Ok(bound)) => actual < bound,
            (Comparison::AtMost, Ok(actual), Ok(bound)) => actual <= bound,
            (Comparison::Greater, Ok(actual), Ok(bound)) => actual > bound,
            (Comparison::AtLeast, Ok(actual), Ok(bound)) => actual >= bound,
            _ => false,
        }
    }
}

pub(super) fn query(words: &mut Words) -> Result<Query, Cause> {
    let word = words.next(Expected::Fact)?;
    let row = FACTS.iter().find(|row| row.1.eq_ignore_ascii_case(word));
    let &(fact, _, about, _) = row.ok_or_else(|| Cause::Invalid {
        expected: Expected::Fact,
        found: word.into(),
        suggestion: near_miss(word, Fact::all().map(Fact::name)),
    })?;
    let text = words.could_take(Wanted::Subject(about)).next(Expected::Subject)?;
    if SYMBOLS.contains(&text) {
        return Err(Cause::invalid(Expected::Subject, text));
    }
    Ok(Query { fact, subject: subject(about, text)?, subject_text: text.into() })
}

fn subject(about: About, word: &str) -> Result<Subject, Cause> {
    let halves = |expected| {
        let halves = word.rsplit_once('/').filter(|(a, b)| !a.is_empty() && !b.is_empty());
        halves.ok_or_else(|| Cause::invalid(expected, word))
    };
    Ok(match (about, word.split_once('@')) {
        (About::Replica, Some((partition, node))) => Subject::Partition {
            partition: values::partition(partition)?,
            at: Some(values::target(node)?),
        },
        (About::Partition | About::Replica, _) => {
            Subject::Partition { partition: values::partition(word)?, at: None }
        }
        (About::Key, _) => {
            let halves = word.split_once('/').filter(|(_, key)| !key.is_empty());
            let (log, key) = halves.ok_or_else(|| Cause::invalid(Expected::PartitionKey, word))?;
            let (partition, at) = log.split_once('@').map_or((log, None), |(a, b)| (a, Some(b)));
            let at = at.map(values::target).transpose()?;
            Subject::Key { partition: values::partition(partition)?, at, key: key.into() }
        }
        (About::Name, _) => Subject::Name(values::name(word)?),
        (About::GroupPartition, _) => {
            let (group, partition) = halves(Expected::GroupPartition)?;
            Subject::GroupPartition {
                group: group.into(),
                partition: values::partition(partition)?,
            }
        }
        (About::Broker, _) => Subject::Broker(values::target(word)?),
        (About::Cluster, _) => values::choice(word, &["cluster"]).map(|_| Subject::Cluster)?,
        (About::Config, _) => {
            let (owner, key) = halves(Expected::ConfigSubject)?;
            let owner = (!owner.eq_ignore_ascii_case("cluster")).then(|| owner.into());
            Subject::Config { owner, key: key.into() }
        }
    })
}

pub(super) fn condition(words: &mut Words) -> Result<Condition, Cause> {
    condition_on(query(words)?, words)
}

pub(super) fn condition_on(query: Query, words: &mut Words) -> Result<Condition, Cause> {
    use Comparison::*;
    words.could_take(Wanted::Word(Expected::OneOf(&SYMBOLS)));
    let symbol = words.next(Expected::Comparison)?;
    let index = SYMBOLS.iter().position(|&s| s == symbol).ok_or_else(|| Cause::Invalid {
        expected: Expected::Comparison,
        found: symbol.into(),
        suggestion: (symbol == "=").then_some("=="),
    })?;
    let comparison = [Equal, NotEqual, Less, AtMost, Greater, AtLeast][index];
    let mut shape = FACTS[query.fact as usize].3;
    let ordered = !matches!(comparison, Equal | NotEqual);
    if ordered && shape != Shape::Number {
        if query.fact != Fact::Config {
            return Err(Cause::NotOrdered(query.fact.name()));
        }
        shape = Shape::Number;
    }
    let word = words.next(Expected::Value)?;
    let none = !ordered && shape != Shape::Flag && word.eq_ignore_ascii_case("none");
    let value = if none { "none".into() } else { value(shape, word)? };
    Ok(Condition { query, comparison, value })
}

fn value(shape: Shape, word: &str) -> Result<String, Cause> {
    match shape {
        Shape::Number => match word.parse::<i64>() {
            Ok(number) => return Ok(number.to_string()),
            Err(_) => return Err(Cause::invalid(Expected::Number, word)),
        },
        Shape::IdSet | Shape::IdList => {
            let ids = values::list(word, super::setup::node_id);
            ids.map_err(|_| Cause::invalid(Expected::NodeIds, word))?;
        }
        Shape::PartitionSet => drop(values::list(word, values::partition)?),
        Shape::Flag => {
            values::choice(word, &["true", "false"])?;
            return Ok(word.to_ascii_lowercase());
        }
        Shape::Text => {}
    }
    Ok(word.into())
}
