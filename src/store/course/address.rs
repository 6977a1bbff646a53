//! Places in the course as fragments: `#lesson=elr&step=3`, `#challenge=cold-start`.

use super::contents::CHALLENGES;
use crate::store::link::fields;

const FREE_PLAY: &str = "free";

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// Of a unit, which the course may not have.
    pub name: String,
    pub part: Part,
}

/// A part of a lesson. A challenge has only one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// Counted from 0.
    Step(usize),
    FreePlay,
}

impl Address {
    /// The start of a unit.
    pub fn of(name: &str) -> Address {
        Address { name: name.into(), part: Part::Step(0) }
    }

    pub fn decode(fragment: &str) -> Option<Address> {
        let fields = fields(fragment);
        let field =
            |name| fields.get(name).map(|it| it.trim().to_lowercase()).filter(|it| !it.is_empty());
        let challenge = field("challenge").map(|name| format!("{CHALLENGES}{name}"));
        let part = match field("step").unwrap_or_default().as_str() {
            FREE_PLAY => Part::FreePlay,
            number => Part::Step(number.parse::<usize>().unwrap_or(1).saturating_sub(1)),
        };
        Some(Address { name: challenge.or_else(|| field("lesson"))?, part })
    }

    /// The fragment, with its `#`.
    pub fn encode(&self) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        match self.name.strip_prefix(CHALLENGES) {
            Some(name) => query.append_pair("challenge", name),
            None => query.append_pair("lesson", &self.name),
        };
        match self.part {
            Part::Step(0) => &mut query,
            Part::Step(index) => query.append_pair("step", &(index + 1).to_string()),
            Part::FreePlay => query.append_pair("step", FREE_PLAY),
        };
        format!("#{}", query.finish())
    }
}
