//! The `highwater` command.

mod chaos;
mod check;
mod cores;
mod export;
mod import;
mod json;
mod run;
mod scene;
mod serve;
mod sweep;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a script on the simulated cluster
    ///
    /// Exits 0 when every expectation holds, 1 when one fails, and 2 when a line is malformed or
    /// refused.
    Run(run::Options),
    /// Let real Kafka clients connect to a script's cluster, on 127.0.0.1
    ///
    /// Prints bootstrap.servers, runs further script lines from standard input, and at SIGINT or
    /// SIGTERM reports what was lost or duplicated. It keeps nothing on disk, and is no production
    /// broker.
    Serve(serve::Options),
    /// Turn config files, `--describe` output and command lines into a script
    ///
    /// Prints the script, and reports on every line on standard error. Exits 2 where Kafka would
    /// refuse a file, or nothing is recognised.
    Import(import::Options),
    /// Write a script's scene as .properties files and commands for real Kafka
    Export(export::Options),
    /// Lose each broker, pair, zone and controller in turn, and report what still works
    ///
    /// Exits 1 when a promise given with --survive fails, and 2 when the script is refused.
    Check(check::Options),
    /// Run a script under several settings and seeds, and tabulate what each cost
    Sweep(sweep::Options),
    /// Run generated fault schedules, and check every invariant
    ///
    /// Exits 1 at the first failure, and prints it shrunk to a short script.
    Chaos(chaos::Options),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(options) => run::run(&options),
        Command::Serve(options) => serve::run(options),
        Command::Import(options) => import::run(&options),
        Command::Export(options) => export::run(&options),
        Command::Check(options) => check::run(&options),
        Command::Sweep(options) => sweep::run(&options),
        Command::Chaos(options) => chaos::run(&options),
    };
    result.unwrap_or_else(|error| {
        eprintln!("highwater: {error}");
        ExitCode::from(2)
    })
}
