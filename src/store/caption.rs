//! The line under the stage.

use super::{Action, Store};

#[derive(Clone, PartialEq)]
pub struct Caption {
    pub tone: Tone,
    pub text: String,
    pub next_move: Option<NextMove>,
}

#[derive(Clone, PartialEq)]
pub struct NextMove {
    pub label: String,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Info,
    Good,
    Warn,
    Bad,
}

impl Tone {
    /// The value of a `data-tone` attribute.
    pub fn name(self) -> &'static str {
        match self {
            Tone::Plain => "plain",
            Tone::Info => "info",
            Tone::Good => "good",
            Tone::Warn => "warn",
            Tone::Bad => "bad",
        }
    }
}

impl Store {
    pub fn caption(&self) -> Caption {
        Caption { tone: Tone::Info, text: "Try it: kill broker 1.".into(), next_move: None }
    }
}
