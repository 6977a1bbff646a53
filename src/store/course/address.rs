//! Places in the course as fragments: `#lesson=elr&step=3`, `#challenge=cold-start`,
//! `#drill=all-green&seed=7`.

use super::contents::{CHALLENGES, DRILLS};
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
    /// A drill, with the cause that this seed picks.
    Seed(u64),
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
        if let Some(name) = field("drill") {
            let seed = field("seed").and_then(|seed| seed.parse().ok());
            let part = seed.map_or(Part::Step(0), Part::Seed);
            return Some(Address { name: format!("{DRILLS}{name}"), part });
        }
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
        match (self.name.strip_prefix(CHALLENGES), self.name.strip_prefix(DRILLS)) {
            (Some(name), _) => query.append_pair("challenge", name),
            (_, Some(name)) => query.append_pair("drill", name),
            _ => query.append_pair("lesson", &self.name),
        };
        match self.part {
            Part::Step(0) => &mut query,
            Part::Step(index) => query.append_pair("step", &(index + 1).to_string()),
            Part::FreePlay => query.append_pair("step", FREE_PLAY),
            Part::Seed(seed) => query.append_pair("seed", &seed.to_string()),
        };
        format!("#{}", query.finish())
    }
}
