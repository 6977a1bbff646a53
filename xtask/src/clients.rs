//! Real clients, and Kafka's own tools, against `highwater serve`.

use crate::tools::{self, cargo, run};
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::thread;

pub const SUITES: [&str; 4] = ["java", "librdkafka", "kafkajs", "tools"];

/// Without `names`, every suite runs.
pub fn build_and_test(names: &[&str]) -> Result<()> {
    let names = if names.is_empty() { &SUITES } else { names };
    let highwater = tools::highwater("build --package highwater", "debug")?;
    if names.contains(&"tools") {
        run(&mut cargo("build --package highwater-conformance"))?;
    }
    test(names, &highwater)
}

/// The suites mostly wait for the wall clock, so they run side by side.
pub fn test(names: &[&str], highwater: &Path) -> Result<()> {
    let suites = names.iter().map(|name| prepare(name)).collect::<Result<Vec<_>>>()?;
    thread::scope(|scope| {
        let start = |suite| scope.spawn(|| run_aside(suite, highwater));
        let running: Vec<_> = suites.into_iter().flatten().map(start).collect();
        running.into_iter().try_for_each(|suite| suite.join().expect("no suite panics"))
    })
}

/// Fetches what a suite needs. None if the machine lacks its language.
fn prepare(name: &str) -> Result<Option<Command>> {
    Ok(match name {
        "java" => tools::optional("mvn", "Kafka's Java clients").map(|maven| {
            tools::command(
                maven,
                "--batch-mode --no-transfer-progress --file tests/clients/java test",
            )
        }),
        "librdkafka" if tools::optional("python3", "librdkafka's clients").is_none() => None,
        "librdkafka" => {
            let mut python = tools::python("tests/clients/python/requirements.txt")?;
            python.args("-B -m pytest -p no:cacheprovider -n 7 tests/clients/python".split(' '));
            Some(python)
        }
        "kafkajs" => Some(tools::node("--test-reporter spec tests/clients/node/kafkajs.test.js")?),
        "tools" if tools::optional("mvn", "Kafka's own tools").is_none() => None,
        "tools" => {
            tools::fetch_kafka()?;
            Some(tools::command(
                tools::target_dir().join("debug/highwater-conformance"),
                "--served",
            ))
        }
        _ => bail!("`{name}` is not one of the suites: {}", SUITES.join(", ")),
    })
}

/// Shows a suite's output when it ends, so that it is not mixed with another's.
fn run_aside(mut suite: Command, highwater: &Path) -> Result<()> {
    let line = tools::line(&suite);
    let done = suite.env("HIGHWATER", highwater).output();
    let done = done.with_context(|| format!("could not start `{line}`"))?;
    let output = [format!("$ {line}\n").into_bytes(), done.stderr, done.stdout].concat();
    io::stderr().write_all(&output)?;
    ensure!(done.status.success(), "`{line}` failed");
    Ok(())
}
