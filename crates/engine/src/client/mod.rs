//! Kafka's Java clients, and the small applications that drive them.

pub mod admin;
pub mod consumer;
mod metadata;
mod metadata_refresh;
mod network;
pub mod producer;

pub use metadata::{KnownLeader, KnownTopic, MetadataCache};
pub use network::NetworkClient;

use crate::protocol::ErrorCode;

/// What an application saw go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientError {
    Code(ErrorCode),
    /// A Java exception that has no error code.
    Exception(&'static str),
}

impl ClientError {
    pub fn name(self) -> &'static str {
        match self {
            Self::Code(code) => code.name(),
            Self::Exception(name) => name,
        }
    }
}

impl From<ErrorCode> for ClientError {
    fn from(code: ErrorCode) -> Self {
        Self::Code(code)
    }
}
