//! Holds the engine to the recordings.
//!
//! Kafka does not do the same thing twice, and nor does the engine from one seed to the next. So
//! every seed must meet the script's expectations, and each recorded run must be reproduced in
//! full by at least one seed.

mod differences;
mod log_lines;
mod metrics;
mod replay;
pub(crate) mod tool_output;

pub use differences::differences;
pub use replay::replay;

use crate::catalog::Script;
use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use std::fmt::Write;

pub const SEEDS: u64 = 20;

/// How far apart the same event may be, measured from the script's last action before it.
pub const TOLERANCE_MS: u64 = 2_000;

/// How many replays reproduced their recorded run, and how many there were.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agreement {
    pub runs: u64,
    pub matching_replays: u64,
}

/// Fails with the differences of the seed that came closest.
pub fn check(script: &Script, seeds: u64) -> Result<Agreement> {
    let mut agreement = Agreement::default();
    for (real, number) in script.recording()?.runs.iter().zip(1..) {
        let mut attempts = Vec::new();
        for seed in 1..=seeds {
            let model = replay(script, real, seed).with_context(|| format!("seed {seed}"))?;
            attempts.push((differences(script, real, &model), seed));
        }
        agreement.runs += 1;
        agreement.matching_replays += attempts.iter().filter(|(d, _)| d.is_empty()).count() as u64;
        let (closest, seed) = attempts.iter().min_by_key(|(d, _)| d.len()).context("no seeds")?;
        if !closest.is_empty() {
            bail!(
                "no seed reproduces run {number}; seed {seed} is closest:\n{}",
                closest.join("\n")
            );
        }
    }
    Ok(agreement)
}

/// A line for each script and a total, and whether all agree.
pub fn report(scripts: &[Script], seeds: u64) -> (String, bool) {
    let (mut text, mut agreeing, mut total) = (String::new(), 0, Agreement::default());
    let (scripts, excused): (Vec<_>, Vec<_>) = scripts.iter().partition(|it| it.excuse().is_none());
    for script in excused {
        let excuse = script.excuse().unwrap_or_default();
        _ = writeln!(text, "skipped  {} cannot be recorded: {excuse}", script.name);
    }
    let verdicts: Vec<_> = scripts.par_iter().map(|script| check(script, seeds)).collect();
    for (script, verdict) in scripts.iter().zip(verdicts) {
        _ = match verdict {
            Ok(Agreement { runs, matching_replays }) => {
                agreeing += 1;
                total.runs += runs;
                total.matching_replays += matching_replays;
                let replays = runs * seeds;
                writeln!(text, "agrees   {} ({matching_replays} of {replays} replays)", script.name)
            }
            Err(error) => {
                let reason = format!("{error:#}").replace('\n', "\n    ");
                writeln!(text, "DIFFERS  {}: {reason}", script.name)
            }
        };
    }
    let Agreement { runs, matching_replays } = total;
    _ = writeln!(
        text,
        "{agreeing} of {} scripts agree with Kafka, over {runs} recorded runs; \
         {matching_replays} of {} replays match their run in full",
        scripts.len(),
        runs * seeds
    );
    (text, agreeing == scripts.len())
}
