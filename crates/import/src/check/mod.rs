//! Judges what was found as Kafka 4.3.1 would.

pub mod listeners;
pub mod node;
mod resources;
pub mod settings;
pub mod suspects;

/// What Kafka throws, and what to do about it.
pub struct Fault {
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
