//! Judges what was found as Kafka 4.3.1 would.

pub(crate) mod listeners;
pub(crate) mod node;
mod resources;
pub(crate) mod settings;
pub(crate) mod suspects;

/// What Kafka throws, and what to do about it.
pub(crate) struct Fault {
    pub exception: &'static str,
    /// The config to change.
    pub setting: &'static str,
    pub message: String,
    pub fix: String,
}

type Checked<T = ()> = Result<T, Fault>;

fn config_exception<T>(setting: &'static str, message: String, fix: String) -> Checked<T> {
    Err(Fault { exception: "ConfigException", setting, message, fix })
}

fn illegal_argument<T>(setting: &'static str, message: String, fix: String) -> Checked<T> {
    Err(Fault { exception: "IllegalArgumentException", setting, message, fix })
}
