//! `cargo xtask`: builds, serves, tests and measures Highwater.

mod bench;
mod bench_check;
mod bench_import;
mod bench_serve;
mod checks;
mod clients;
mod course;
mod dist;
mod franz_go;
mod fuzz;
mod manual;
mod serve;
mod server;
mod tools;

use anyhow::{Context, Result, bail};
use dist::Build;
use pico_args::Arguments;
use std::process::ExitCode;

const USAGE: &str = "\
cargo xtask serve [--small] [--port 8080]   build the playground and serve it on loopback
cargo xtask dist [--quick]                  write the static site and the npm package to dist/
cargo xtask test [--quick]                  run every check, browser tests included
cargo xtask browser [--quick] [ARGS…]       run the browser tests alone
cargo xtask clients [SUITE…]                test real clients alone: java, librdkafka, kafkajs, tools
cargo xtask franz-go [TEST…]                run franz-go's own tests against `highwater serve`
cargo xtask bench                           measure speed, frame time, memory and size
cargo xtask bench [--quick] ARGS…           only the figures from Chromium that ARGS name, as `views`
cargo xtask bench serve                     only `highwater serve`, beside real Kafka
cargo xtask picture [--quick] [ARGS…]       make the pictures of the manual and the README again
cargo xtask conform [ARGS…]                 compare the model with real Kafka
cargo xtask fuzz TARGET [ARGS…]             fuzz the `script`, `command`, `import` or `frame` parser

--quick skips the minutes that make the wasm small. So does serve, unless it is given --small.
--port 0 takes any free port. ARGS go to Playwright, except for conform's, and fuzz's, which go to
libFuzzer: -max_total_time=60 stops it after a minute.";

fn main() -> ExitCode {
    let Err(error) = run_task() else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run_task() -> Result<()> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    let mut args = Arguments::from_env();
    let task = args.subcommand()?.unwrap_or_default();
    if task == "conform" {
        let mut cargo = tools::cargo("run --quiet --package highwater-conformance --");
        return tools::run(cargo.args(args.finish()));
    }
    if task == "fuzz" {
        let target = args.subcommand()?.with_context(|| format!("name a target\n\n{USAGE}"))?;
        return fuzz::run(&target, &args.finish());
    }
    if task == "clients" || task == "franz-go" {
        let names = args.finish();
        let names = Vec::from_iter(names.iter().filter_map(|name| name.to_str()));
        return if task == "clients" {
            clients::build_and_test(&names)
        } else {
            franz_go::test(&names)
        };
    }
    // On loopback, the size of the download costs nothing.
    let is_quick = args.contains("--quick") || task == "serve" && !args.contains("--small");
    let build = if is_quick { Build::Quick } else { Build::Optimised };
    match task.as_str() {
        "browser" => return checks::browser(build, &args.finish()),
        "bench" => return bench::run(build, &args.finish()),
        "picture" => return manual::make_pictures(build, &args.finish()),
        _ => {}
    }
    let port = args.opt_value_from_str("--port")?.unwrap_or(8080);
    if let Some(unknown) = args.finish().first() {
        bail!("unknown argument {}\n\n{USAGE}", unknown.display());
    }
    match task.as_str() {
        "serve" => dist::build(build).and_then(|()| serve::until_stopped(port)),
        "dist" => dist::build(build).and_then(|()| dist::pack()),
        "test" => checks::all(build),
        _ => bail!("name a task\n\n{USAGE}"),
    }
}
