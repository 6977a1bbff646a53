//! `cargo xtask conform`.

use anyhow::Result;
use clap::Parser;
use highwater_conformance::catalog::{self, Script};
use highwater_conformance::{compare, generator, served};
#[cfg(target_os = "linux")]
use highwater_conformance::{real, recording::Backoff};
use std::path::PathBuf;
use std::process::ExitCode;

/// Compares the engine with recordings of Apache Kafka, or makes the recordings.
#[derive(Parser)]
#[command(name = "cargo xtask conform")]
struct Arguments {
    /// Names in conformance/scripts, lessons/NAME, generated/SEED, or paths [default: every script
    /// and lesson]
    scripts: Vec<PathBuf>,
    /// Replay each run on seeds 1 to this
    #[arg(long, default_value_t = compare::SEEDS, conflicts_with = "record")]
    seeds: u64,
    /// Run Kafka's own tools against the `highwater serve` that HIGHWATER names. `cargo xtask clients
    /// tools` prepares both
    #[arg(long, conflicts_with_all = ["record", "seeds"])]
    served: bool,
    /// Run on real Kafka. Needs Linux, root, Java 17, Maven, iproute2 and nftables
    #[arg(long)]
    record: bool,
    /// Add a run to each recording instead of replacing it
    #[arg(long, requires = "record")]
    append: bool,
    /// How many scripts to record side by side
    #[arg(long, requires = "record", default_value = "3")]
    jobs: std::num::NonZeroUsize,
    /// Keep the nodes' disks and logs, and say where they are
    #[arg(long, requires = "record")]
    keep: bool,
    /// Let TCP wait at most 1 s to retransmit, so that a cut heals at once
    #[arg(long, requires = "record")]
    cap_backoff: bool,
    /// Write the generated fault schedules for seeds 1 to COUNT
    #[arg(long, value_name = "COUNT", exclusive = true)]
    generate: Option<u64>,
    /// Used by the recorder inside its network namespace
    #[arg(long, hide = true)]
    delay_line: bool,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    if let Some(count) = arguments.generate {
        for seed in 1..=count {
            let path = catalog::root().join(format!("{}.hw", generator::name(seed)));
            std::fs::write(path, generator::script(seed))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let passed = if arguments.record {
        record(&arguments)?
    } else if arguments.served {
        served::report(&chosen_scripts(&arguments)?)?
    } else {
        let (report, all_agree) = compare::report(&chosen_scripts(&arguments)?, arguments.seeds);
        print!("{report}");
        all_agree
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn chosen_scripts(arguments: &Arguments) -> Result<Vec<Script>> {
    if arguments.scripts.is_empty() {
        return Script::all();
    }
    arguments.scripts.iter().map(|name| Script::open(name)).collect()
}

#[cfg(target_os = "linux")]
fn record(arguments: &Arguments) -> Result<bool> {
    if arguments.delay_line {
        return real::serve_delay_line().map(|()| true);
    }
    let &Arguments { append, jobs, keep, .. } = arguments;
    let backoff = if arguments.cap_backoff { Backoff::Capped } else { Backoff::Linux };
    let options = real::Options { append, jobs: jobs.get(), keep, backoff };
    real::record(&chosen_scripts(arguments)?, options)
}

#[cfg(not(target_os = "linux"))]
fn record(_: &Arguments) -> Result<bool> {
    anyhow::bail!("recording needs Linux, for its network namespaces")
}
