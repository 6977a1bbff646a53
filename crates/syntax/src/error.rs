//! Why a line is malformed, and the words for it.

use std::fmt::{self, Display, Formatter};

use highwater_wording::language::translate;

use super::limits::Limit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub line: u32,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    UnclosedQuote,
    UnclosedHereDocument(String),
    UnsetVariable(String),
    UnknownFile(String),
    /// An operator that would send a tool's output elsewhere.
    ShellSyntax(String),
    SeveralCommands,
    ShellLoop,
    /// A line that begins with a flag.
    StrayFlag(String),
    Missing(Expected),
    Invalid {
        expected: Expected,
        found: String,
        suggestion: Option<&'static str>,
    },
    UnknownCommand {
        found: String,
        suggestion: Option<&'static str>,
    },
    UnknownOption {
        found: String,
        suggestion: Option<&'static str>,
    },
    MissingOption(&'static str),
    RepeatedOption(String),
    /// Two options that contradict each other.
    Conflict(&'static str, &'static str),
    /// With `combined`, each controller is one of the brokers.
    MoreControllersThanBrokers,
    RetryAfterWithoutRetries,
    ExtraWord(String),
    ReservedName(String),
    RepeatedBrokerId(i32),
    /// `<` or the like, on a fact that is not a number.
    NotOrdered(&'static str),
    CannotRunInBackground,
    /// An option of `cluster` about links or disks, on another line.
    OnlyOnCluster(String),
    /// A size or speed such as `100Mb/s`.
    InBits(String),
    OverLimit(Limit),
}

/// The kind of word that belongs in a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Name,
    Target,
    Partition,
    Position,
    GroupPartition,
    PartitionKey,
    ConfigSubject,
    ProcessMetric,
    Metric,
    Assignment,
    Number,
    PositiveNumber,
    NodeIds,
    Duration,
    PositiveDuration,
    Rate,
    Size,
    Speed,
    Capacity,
    Request,
    Option,
    Ratio,
    Timestamp,
    Text,
    Fact,
    Subject,
    Comparison,
    Value,
    Move,
    OneOf(&'static [&'static str]),
}

impl Cause {
    pub(super) fn invalid(expected: Expected, found: &str) -> Self {
        Self::Invalid { expected, found: found.into(), suggestion: None }
    }

    /// The word that was probably meant.
    pub fn suggestion(&self) -> Option<&'static str> {
        match self {
            Self::Invalid { suggestion, .. }
            | Self::UnknownCommand { suggestion, .. }
            | Self::UnknownOption { suggestion, .. } => *suggestion,
            _ => None,
        }
    }
}

impl std::error::Error for SyntaxError {}

impl Display for SyntaxError {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&t!("line {}: {}", self.line, self.cause))
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::UnclosedQuote => f.write_str(translate("a quote opens here and never closes.")),
            Self::UnclosedHereDocument(end) => {
                f.write_str(&t!("a here-document opens here, and no line {} ends it.", Shown(end)))
            }
            Self::UnsetVariable(name) => f.write_str(&t!(
                "{} has no value here. Set it on an earlier line, as in TOPIC=orders, or write the \
                 value in its place.",
                Shown(name)
            )),
            Self::UnknownFile(name) => f.write_str(&t!(
                "there is no file {} here. Give its text with `echo … |` or a here-document.",
                Shown(name)
            )),
            Self::ShellSyntax(operator) => f.write_str(&t!(
                "{} cannot take this command's output here. Leave out the rest of the line.",
                Shown(operator)
            )),
            Self::SeveralCommands => f.write_str(translate(
                "this line holds several commands. Give each a line of its own.",
            )),
            Self::ShellLoop => f.write_str(translate(
                "a shell's loops and conditions do not run here. Write out each command.",
            )),
            Self::StrayFlag(flag) => f.write_str(&t!(
                "{} belongs to no command. If it goes with the line above, end that with a backslash.",
                Shown(flag)
            )),
            Self::Missing(expected) => f.write_str(&t!("the line ends where it needs {expected}.")),
            Self::Invalid { expected, found, .. } => {
                f.write_str(&t!("expected {expected}, but found {}.", Shown(found)))
            }
            Self::UnknownCommand { found, suggestion: None } => f.write_str(&t!(
                "unknown command {}. A title or a note needs # in front.",
                Shown(found)
            )),
            Self::UnknownCommand { found, .. } => {
                f.write_str(&t!("unknown command {}.", Shown(found)))
            }
            Self::UnknownOption { found, .. } => {
                f.write_str(&t!("unknown option {}.", Shown(found)))
            }
            Self::MissingOption(name) => {
                f.write_str(&t!("this command needs the option `{name}=`."))
            }
            Self::RepeatedOption(name) => f.write_str(&t!("{} is given twice.", Shown(name))),
            Self::Conflict(one, other) => {
                f.write_str(&t!("`{one}` does not agree with `{other}`."))
            }
            Self::MoreControllersThanBrokers => {
                f.write_str(translate("`combined` allows no more controllers than brokers."))
            }
            Self::RetryAfterWithoutRetries => {
                f.write_str(translate("`retry-after` goes only with `commit=async-retry`."))
            }
            Self::ExtraWord(word) => f.write_str(&t!(
                "unexpected word {}. Lists have no spaces, and text with spaces needs quotes.",
                Shown(word)
            )),
            Self::ReservedName(name) => f.write_str(&t!(
                "{} cannot name a client. Use letters, digits, `.`, `_` and `-`, and neither \
                 `cluster` nor `controller`.",
                Shown(name)
            )),
            Self::RepeatedBrokerId(id) => f.write_str(&t!("broker id {id} is given twice.")),
            Self::NotOrdered(fact) => f.write_str(&t!("`{fact}` is not a number: use == or !=.")),
            Self::CannotRunInBackground => {
                f.write_str(translate("`wait` cannot run in the background."))
            }
            Self::OnlyOnCluster(name) => f.write_str(&t!(
                "{} goes only on the `cluster` line. Later on, use `limit`, `resize-disk` or `start … recovery=`.",
                Shown(name)
            )),
            Self::InBits(word) => f.write_str(&t!(
                "{} may mean bits. Write bytes, with a capital B: 1 gigabit is 125MB.",
                Shown(word)
            )),
            Self::OverLimit(limit) => {
                f.write_str(&t!("over the limit of {} {}.", limit.max, translate(limit.unit)))
            }
        }?;
        match self.suggestion() {
            Some(word) => f.write_str(&t!(" Did you mean `{word}`?")),
            None => Ok(()),
        }
    }
}

impl Display for Expected {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Name => translate("a name"),
            Self::Target => translate("a node, client or role, such as b1 or leader:orders-0"),
            Self::Partition => translate("a partition, such as orders-0"),
            Self::Position => translate("a partition and offset, such as orders-0:500"),
            Self::PartitionKey => translate("a partition and key, such as users-0/alice"),
            Self::GroupPartition => translate("a group and partition, such as billing/orders-0"),
            Self::ConfigSubject => {
                translate("an owner and config, such as orders/min.insync.replicas")
            }
            Self::ProcessMetric => {
                translate("a process and metric, such as b1/UnderReplicatedPartitions")
            }
            Self::Metric => translate("a metric's JMX name, such as UnderReplicatedPartitions"),
            Self::Assignment => translate("broker ids for each partition, such as 1:2:3,2:3:1"),
            Self::Number => translate("a whole number"),
            Self::PositiveNumber => translate("a whole number from 1 up"),
            Self::NodeIds => translate("node ids, such as 1,2,3, or none"),
            Self::Duration => {
                translate("a duration in whole milliseconds, such as 250ms, 9s, 5m, 2h or 7d")
            }
            Self::PositiveDuration => translate("a duration from 1ms up"),
            Self::Size => translate("a size above zero, such as 200kB, 5MB, 500GB or 1TB"),
            Self::Capacity => translate("a disk of 1MB or more"),
            Self::Speed => translate("a speed above zero, such as 500kB/s or 125MB/s"),
            Self::Request => translate("a request, such as Produce, OffsetCommit or EndTxn"),
            Self::Rate => translate("a rate, such as 5/s"),
            Self::Option => translate("an option, written NAME=VALUE without spaces"),
            Self::Ratio => translate("a ratio from 1 up, with two decimals at most, such as 2.5"),
            Self::Timestamp => {
                translate("milliseconds since 1970, or a time from now, such as +2h or -30m")
            }
            Self::Text => translate("text in quotes"),
            Self::Fact => translate("a fact, such as leader or isr"),
            Self::Subject => translate("what the fact is about, such as orders-0 or cluster"),
            Self::Comparison => translate("==, !=, <, <=, > or >=, with a space on each side"),
            Self::Value => translate("a value"),
            Self::Move => translate("a move, such as start b1"),
            Self::OneOf(words) => return f.write_str(&words.join(translate(" or "))),
        })
    }
}

/// A user's word in a message, cut short if it is long.
struct Shown<'a>(&'a str);

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0.char_indices().nth(60) {
            Some((end, _)) => write!(f, "`{}…`", &self.0[..end]),
            None if self.0.is_empty() => f.write_str(translate("nothing")),
            None => write!(f, "`{}`", self.0),
        }
    }
}
