//! Every config of Kafka 4.3.1 and librdkafka 2.16.0, read from tables that `tables/Generate.java`
//! and `tables/generate_librdkafka.py` write.
//!
//! A row has four tab-separated columns, and rows are sorted:
//! 1. the name;
//! 2. a letter for the type, then `*` if it can change cluster-wide and `_` if it is internal;
//! 3. the default, left out for null and for TLS and SASL;
//! 4. the rule: a range (`1..`, `0..10`, `1..9 -1`), choices (`a|b`, or `~a|b` in any letter
//!    case), or `+` for "not empty".
//!
//! In librdkafka's tables, `^` after the type marks a property of topics. An alias has `=` for its
//! type, and the name that it stands for in place of a default.

use super::ValueType;

/// What a set of configs is for. One name can have different defaults in different kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConfigKind {
    Server,
    Topic,
    Producer,
    Consumer,
    ShareConsumer,
    Group,
    LibrdkafkaProducer,
    LibrdkafkaConsumer,
}

static SHARED: &str = include_str!("tables/shared.tsv");
static CLIENT: &str = include_str!("tables/client.tsv");
static PRODUCER: &str = include_str!("tables/producer.tsv");
static CONSUMER: &str = include_str!("tables/consumer.tsv");
static SERVER: &str = include_str!("tables/server.tsv");
static TOPIC: &str = include_str!("tables/topic.tsv");
static GROUP: &str = include_str!("tables/group.tsv");
static LIBRDKAFKA: &str = include_str!("tables/librdkafka.tsv");
static LIBRDKAFKA_PRODUCER: &str = include_str!("tables/librdkafka-producer.tsv");
static LIBRDKAFKA_CONSUMER: &str = include_str!("tables/librdkafka-consumer.tsv");
/// The one config that a Java producer borrows from librdkafka, to show its choice of partitions.
static BORROWED: &str = "partitioner\ts\n";

impl ConfigKind {
    pub fn is_librdkafka(self) -> bool {
        matches!(self, Self::LibrdkafkaProducer | Self::LibrdkafkaConsumer)
    }

    /// The Java client's kind for the same role. Any other kind stays as it is.
    pub fn in_java(self) -> Self {
        match self {
            Self::LibrdkafkaProducer => Self::Producer,
            Self::LibrdkafkaConsumer => Self::Consumer,
            other => other,
        }
    }

    fn tables(self) -> [&'static str; 4] {
        match self {
            Self::Server => [SERVER, SHARED, "", ""],
            Self::Topic => [TOPIC, "", "", ""],
            Self::Producer => [PRODUCER, CLIENT, SHARED, BORROWED],
            Self::Consumer | Self::ShareConsumer => [CONSUMER, CLIENT, SHARED, ""],
            Self::Group => [GROUP, "", "", ""],
            Self::LibrdkafkaProducer => [LIBRDKAFKA_PRODUCER, LIBRDKAFKA, "", ""],
            Self::LibrdkafkaConsumer => [LIBRDKAFKA_CONSUMER, LIBRDKAFKA, "", ""],
        }
    }
}

/// One row of a table.
pub(super) struct Definition {
    pub name: &'static str,
    flags: &'static str,
    pub default: &'static str,
    pub rule: &'static str,
}

impl Definition {
    fn from_row(row: &'static str) -> Self {
        let mut columns = row.split('\t');
        let mut next = || columns.next().unwrap_or("");
        Self { name: next(), flags: next(), default: next(), rule: next() }
    }

    pub(super) fn value_type(&self) -> ValueType {
        match self.flags.as_bytes().first() {
            Some(b'b') => ValueType::Boolean,
            Some(b'h') => ValueType::Short,
            Some(b'i') => ValueType::Int,
            Some(b'l') => ValueType::Long,
            Some(b'd') => ValueType::Double,
            Some(b',') => ValueType::List,
            Some(b'p') => ValueType::Password,
            _ => ValueType::String,
        }
    }
}

/// A binary search over the text itself, so that nothing is parsed at start-up.
fn search(mut rows: &'static str, name: &str) -> Option<Definition> {
    while !rows.is_empty() {
        let start = rows[..rows.len() / 2].rfind('\n').map_or(0, |at| at + 1);
        let (row, later_rows) = rows[start..].split_once('\n')?;
        match name.cmp(row.split_once('\t')?.0) {
            std::cmp::Ordering::Equal => return Some(Definition::from_row(row)),
            std::cmp::Ordering::Less => rows = &rows[..start],
            std::cmp::Ordering::Greater => rows = later_rows,
        }
    }
    None
}

/// For an alias, the definition of the name that it stands for.
pub(super) fn definition(kind: ConfigKind, name: &str) -> Option<Definition> {
    let row = |name| kind.tables().into_iter().find_map(|table| search(table, name));
    let of_topics = || row(name.strip_prefix("topic.")?).filter(|it| it.flags.contains('^'));
    let found = row(name).or_else(of_topics)?;
    if found.flags.starts_with('=') { row(found.default) } else { Some(found) }
}

/// The name of every config of this kind, and every alias.
pub fn names(kind: ConfigKind) -> impl Iterator<Item = &'static str> {
    kind.tables().into_iter().flat_map(str::lines).map(|row| Definition::from_row(row).name)
}

pub fn is_known(kind: ConfigKind, name: &str) -> bool {
    definition(kind, name).is_some()
}

pub fn value_type(kind: ConfigKind, name: &str) -> Option<ValueType> {
    definition(kind, name).map(|definition| definition.value_type())
}

pub fn is_list(kind: ConfigKind, name: &str) -> bool {
    value_type(kind, name) == Some(ValueType::List)
}

/// Whether Kafka leaves the config out of its documentation and its listings.
pub fn is_internal(kind: ConfigKind, name: &str) -> bool {
    definition(kind, name).is_some_and(|definition| definition.flags.contains('_'))
}

/// Whether a server config may be changed for the whole cluster while it runs.
pub fn is_dynamic(name: &str) -> bool {
    definition(ConfigKind::Server, name).is_some_and(|definition| definition.flags.contains('*'))
}
