//! The facts that a script can ask for.
//!
//! To add one, add its row to the table below. The compiler then points to each `match` that must
//! say how it is read: from the model, and from real Kafka.

use strum::{IntoStaticStr, VariantArray, VariantNames};

use super::ast::{Partition, Target};
use super::conditions::Comparison;
use super::error::{Cause, Expected};
use super::keyword::Keyword;
use super::lookahead::Wanted;
use super::monitoring::Alert;
use super::near_miss::near_miss;
use super::subjects::{
    ConfigName, ProcessMetric, ReaderPartition, RecordKey, Replica, Subject, SubjectKind,
    WholeCluster,
};
use super::values::Words;

/// The kind of value that a fact has, which decides what it may be compared with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Number,
    /// A number, which a condition may also write as a size.
    Bytes,
    IdSet,
    IdList,
    PartitionSet,
    Flag,
    AlertState,
    Text,
}

/// Makes [`Fact`] and [`Lookup`] from one table, so that they cannot disagree.
macro_rules! facts {
    ($($fact:ident($subject:ty) -> $shape:ident,)*) => {
        /// The name of a fact. A script writes it in kebab case: `leader-epoch`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray, VariantNames)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Fact { $($fact),* }

        /// A fact together with its subject.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum Lookup { $($fact($subject)),* }

        impl Fact {
            pub(super) fn shape(self) -> Shape {
                match self { $(Self::$fact => Shape::$shape),* }
            }

            fn subject_kind(self) -> SubjectKind {
                match self { $(Self::$fact => <$subject as Subject>::KIND),* }
            }

            fn of(self, subject: &str) -> Result<Lookup, Cause> {
                match self { $(Self::$fact => Subject::parse(subject).map(Lookup::$fact)),* }
            }
        }

        impl Lookup {
            pub fn fact(&self) -> Fact {
                match self { $(Self::$fact(_) => Fact::$fact),* }
            }
        }
    };
}

facts! {
    Leader(Partition) -> Number,
    LeaderEpoch(Partition) -> Number,
    Replicas(Partition) -> IdList,
    Isr(Partition) -> IdSet,
    IsrSize(Partition) -> Number,
    Elr(Partition) -> IdSet,
    LogStart(Replica) -> Number,
    LogEnd(Replica) -> Number,
    HighWatermark(Replica) -> Number,
    LastStable(Replica) -> Number,
    Records(Replica) -> Number,
    Keys(Replica) -> Text,
    Backdated(Replica) -> Number,
    Segments(Replica) -> Number,
    LogSize(Replica) -> Bytes,
    Tombstones(Replica) -> Number,
    Value(RecordKey) -> Text,
    Partitions(String) -> Number,
    Lost(String) -> Number,
    Duplicated(String) -> Number,
    Reordered(String) -> Number,
    Aborted(String) -> Number,
    Acked(String) -> Number,
    Failed(String) -> Number,
    LastOffset(String) -> Number,
    LastPartition(String) -> Number,
    Received(String) -> Number,
    Assigned(String) -> PartitionSet,
    AssignedCount(String) -> Number,
    RevokedCount(String) -> Number,
    LastError(String) -> Text,
    Throttled(String) -> Flag,
    ThrottleTime(String) -> Number,
    TransactionState(String) -> Text,
    SinkWrites(String) -> Number,
    SinkRepeats(String) -> Number,
    GroupState(String) -> Text,
    Members(String) -> Number,
    Lag(String) -> Number,
    Reprocessed(String) -> Number,
    Skipped(String) -> Number,
    Committed(ReaderPartition) -> Number,
    PreferredReadReplica(ReaderPartition) -> Number,
    Fenced(Target) -> Flag,
    Restarts(Target) -> Number,
    DiskUsed(Target) -> Bytes,
    Brokers(WholeCluster) -> Number,
    ActiveController(WholeCluster) -> Number,
    Voters(WholeCluster) -> IdSet,
    OfflinePartitions(WholeCluster) -> Number,
    UnderReplicated(WholeCluster) -> Number,
    Config(ConfigName) -> Text,
    Metric(ProcessMetric) -> Number,
    Alert(Alert) -> AlertState,
}

/// A fact as a script asks for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    pub lookup: Lookup,
    /// The subject as written.
    pub subject_text: String,
}

impl Query {
    pub fn fact(&self) -> Fact {
        self.lookup.fact()
    }
}

/// `FACT SUBJECT`, as `print` starts its line.
impl std::fmt::Display for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.fact().word(), self.subject_text)
    }
}

pub(super) fn query(words: &mut Words) -> Result<Query, Cause> {
    let word = words.next(Expected::Fact)?;
    let fact = Fact::parse(word).map_err(|_| Cause::Invalid {
        expected: Expected::Fact,
        found: word.into(),
        suggestion: near_miss(word, Fact::WORDS.iter().copied()),
    })?;
    let text = words.could_take(Wanted::Subject(fact.subject_kind())).next(Expected::Subject)?;
    if Comparison::WORDS.contains(&text) {
        return Err(Cause::invalid(Expected::Subject, text));
    }
    Ok(Query { lookup: fact.of(text)?, subject_text: text.into() })
}
