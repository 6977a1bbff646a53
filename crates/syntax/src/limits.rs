//! The most that a script may ask for. The parser checks each line; totals that build up over
//! several lines are for whoever runs them to check, with [`Limit::check`].

use highwater_wording::language::phrase;

use super::error::Cause;
use super::sizes::TB;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub max: u64,
    /// What is counted, to follow the number in a sentence.
    pub unit: &'static str,
}

impl Limit {
    pub fn check(self, amount: u64) -> Result<u64, Cause> {
        if amount <= self.max { Ok(amount) } else { Err(Cause::OverLimit(self)) }
    }
}

const DAY_MS: u64 = 86_400_000;

pub const TEXT_BYTES: Limit = Limit { max: 2 * 1024 * 1024, unit: phrase("bytes of script") };
/// What a run may take, by the engine's estimate. A page holds several runs, in 4 GB at most.
pub const MEMORY_MB: u64 = 500;
pub const SCENES: Limit = Limit { max: 100, unit: phrase("scenes") };
pub const ANSWERS: Limit = Limit { max: 20, unit: phrase("causes and decoys in a drill") };
pub const CRITERIA: Limit = Limit { max: 20, unit: phrase("goals and forfeits in a drill") };
pub const BROKERS: Limit = Limit { max: 200, unit: phrase("brokers") };
pub const CONTROLLERS: Limit = Limit { max: 7, unit: phrase("controllers") };
pub const CONTROLLER_NODES: Limit =
    Limit { max: 15, unit: phrase("controllers, added ones included") };
pub const NODE_ID: Limit = Limit { max: i32::MAX as u64, unit: phrase("for a node id") };
pub const PARTITIONS: Limit = Limit { max: 10_000, unit: phrase("partitions") };
pub const CLIENTS: Limit = Limit { max: 500, unit: phrase("clients") };
pub const HANDLERS: Limit = Limit { max: 100, unit: phrase("handlers") };
pub const LIST_ITEMS: Limit = Limit { max: 10_000, unit: phrase("items in a list") };
pub const OPTIONS: Limit = Limit { max: 1_000, unit: phrase("options on a line") };
pub const RECORDS_PER_SECOND: Limit = Limit { max: 10_000, unit: phrase("records a second") };
pub const RECORDS_PER_SEND: Limit = Limit { max: 100_000, unit: phrase("records in one send") };
pub const RECORD_BYTES: Limit = Limit { max: 100 * 1024 * 1024, unit: phrase("bytes in a record") };
pub const COMPRESSION_RATIO: Limit = Limit { max: 1_000, unit: phrase("for a compression ratio") };
pub const TIMESTAMP_MS: Limit =
    Limit { max: 253_402_300_799_999, unit: phrase("ms (the year 9999) in a timestamp") };
pub const DURATION_MS: Limit =
    Limit { max: 30 * DAY_MS, unit: phrase("ms (30 days) in a duration") };
pub const DELAY_MS: Limit =
    Limit { max: 600_000, unit: phrase("ms (10 minutes) of network delay") };
pub const WRITE_MS: Limit = Limit { max: 600_000, unit: phrase("ms (10 minutes) for a write") };
pub const SIZE_BYTES: Limit = Limit { max: 100 * TB, unit: phrase("bytes (100TB)") };
pub const BYTES_PER_SECOND: Limit =
    Limit { max: TB / 10, unit: phrase("bytes a second (100GB/s)") };
pub const PRELOADED_SEGMENTS: Limit =
    Limit { max: 300_000, unit: phrase("segments in one preload, over all replicas") };
pub const VARIABLES: Limit = Limit { max: 1_000, unit: phrase("shell variables and files") };
pub const SHELLS: Limit = Limit { max: 4, unit: phrase("shells inside one another") };
pub const PATTERN: Limit = Limit { max: 10_000, unit: phrase("characters in a pattern") };
