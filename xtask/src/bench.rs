//! Measures the benchmark scene: natively here, and in Chromium through bench/.

use crate::dist::{self, Build};
use crate::{checks, tools};
use anyhow::Result;
use std::ffi::OsString;
use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const SIMULATED_SECONDS: u64 = 3600;
const RUNS: usize = 5;

/// With `playwright_args`, only the part of bench/ that they select.
pub fn run(build: Build, playwright_args: &[OsString]) -> Result<()> {
    if playwright_args == ["serve"] {
        return crate::bench_serve::measure();
    }
    dist::build(build)?;
    if build == Build::Quick {
        println!("This build is not optimised, so its figures say nothing of the real site.");
    }
    tools::run(checks::playwright("bench/playwright.config.js")?.args(playwright_args))?;
    if !playwright_args.is_empty() {
        return Ok(());
    }
    let native = native_speed()?;
    tools::run(&mut tools::cargo("run --release --package highwater --example engine_memory"))?;
    println!("Native speed: {native:.0} simulated s per s (target: 25000 or more)");
    let highwater = tools::target_dir().join("release/highwater");
    crate::bench_import::measure(&highwater)?;
    crate::bench_check::measure(&highwater)?;
    crate::bench_serve::measure()
}

/// The median of whole `highwater run` processes, start-up included.
fn native_speed() -> Result<f64> {
    tools::run(&mut tools::cargo("build --release --package highwater"))?;
    let script = tools::target_dir().join("bench.hw");
    let scene = fs::read_to_string("bench/scene.hw")?;
    fs::write(&script, format!("{scene}wait {SIMULATED_SECONDS}s\n"))?;
    let mut times: Vec<Duration> = Vec::new();
    for _ in 0..RUNS {
        let mut highwater = Command::new(tools::target_dir().join("release/highwater"));
        let start = Instant::now();
        tools::run(highwater.arg("run").arg(&script).stdout(Stdio::null()))?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(SIMULATED_SECONDS as f64 / times[RUNS / 2].as_secs_f64())
}
