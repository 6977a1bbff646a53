//! The benchmark's rows for `highwater check`.

use crate::tools;
use anyhow::Result;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const RUNS: usize = 5;
const ONE_CORE: [&str; 2] = ["--jobs", "1"];

pub fn measure(highwater: &Path) -> Result<()> {
    let (small, large) = (time(highwater, 100, &ONE_CORE)?, time(highwater, 1_000, &ONE_CORE)?);
    let ratio = large.as_secs_f64() / small.as_secs_f64();
    println!(
        "Failure report of 1,000 partitions, against 100: {ratio:.1} times (target: 15 or less)"
    );
    let (one, all) = (large.as_millis(), time(highwater, 1_000, &[])?.as_millis());
    println!("Failure report of 1,000 partitions: {one} ms on one core, {all} ms on all");
    Ok(())
}

/// The median of whole processes, start-up included.
fn time(highwater: &Path, partitions: usize, flags: &[&str]) -> Result<Duration> {
    let file = tools::target_dir().join("bench-check.hw");
    fs::write(&file, format!("topic t partitions={partitions} min.insync.replicas=2\n"))?;
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let (mut command, start) = (Command::new(highwater), Instant::now());
        tools::run(command.arg("check").arg(&file).args(flags).stdout(Stdio::null()))?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[RUNS / 2])
}
