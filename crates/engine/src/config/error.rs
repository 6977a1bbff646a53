//! Why Kafka refuses a config.

use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    Boolean,
    Short,
    Int,
    Long,
    Double,
    String,
    List,
    Password,
}

impl ValueType {
    pub fn name(self) -> &'static str {
        ["BOOLEAN", "SHORT", "INT", "LONG", "DOUBLE", "STRING", "LIST", "PASSWORD"][self as usize]
    }
}

/// The root cause of what Kafka throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConfigException {
    Config,
    InvalidConfiguration,
    IllegalArgument,
    ClassNotFound,
    InvalidGroupId,
}

impl ConfigException {
    pub fn name(self) -> &'static str {
        match self {
            Self::Config => "ConfigException",
            Self::InvalidConfiguration => "InvalidConfigurationException",
            Self::IllegalArgument => "IllegalArgumentException",
            Self::ClassNotFound => "ClassNotFoundException",
            Self::InvalidGroupId => "InvalidGroupIdException",
        }
    }
}

/// What a value must be, or must come with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    Exactly(&'static str),
    AtLeast(i64),
    AtMost(i64),
    GroupId,
    /// One that a topic could have.
    LegalName,
    BuiltInAssignor,
    TieredStorage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ConfigProblem {
    UnknownName(super::ConfigKind),
    WrongType(ValueType),
    BelowMinimum(&'static str),
    AboveMaximum(&'static str),
    /// The choices, with `|` between them.
    NotOneOf(&'static str),
    Empty,
    /// What an idempotent producer needs this setting to be.
    IdempotenceNeeds(Requirement),
    TransactionsNeedIdempotence,
    /// The least that linger and the request timeout allow.
    DeliveryTimeoutTooShort(i64),
    /// The other setting, as `name=value`.
    NotAllowedWith(&'static str),
    NotAllowedInShareGroup,
    Needs(Requirement),
    /// Another config, and its value.
    MustBeBelow(&'static str, i64),
    MustNotExceed(&'static str, i64),
    MustReach(&'static str, i64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    pub exception: ConfigException,
    /// The config to change.
    pub setting: Rc<str>,
    pub value: Rc<str>,
    pub problem: ConfigProblem,
}
