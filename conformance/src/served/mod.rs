//! Holds `highwater serve` to the recordings, through Kafka's own tools.
//!
//! A recorded script goes to the server's standard input, except for the lines of three tools. For
//! each of those the real tool connects, and must print what it printed against Kafka.

mod server;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command as Program, Stdio};

use anyhow::{Context, Result, ensure};
use highwater_syntax::{Command, Statement};
use rayon::prelude::*;

use crate::catalog::{self, Script};
use crate::compare::tool_output::comparable;
use crate::kafka_tool::{self, JVM_FLAGS};
use server::Server;

const TOOLS: [&str; 3] = ["kafka-topics", "kafka-configs", "kafka-consumer-groups"];

/// Its tool must connect within a dead broker's session, which a JVM on a busy machine does not.
const RACES_THE_JVM: &str = "killed-while-leaving";

/// A script mostly waits for the wall clock, so many more run than there are cores.
const SIDE_BY_SIDE: usize = 12;

/// Prints a line for each script that uses the tools, and a total. Returns whether all agree.
pub fn report(scripts: &[Script]) -> Result<bool> {
    let commands = |script: &Script| script.statements.iter().filter_map(real_tool).count();
    let applies = |it: &&Script| it.excuse().is_none() && it.name != RACES_THE_JVM;
    let scripts = Vec::from_iter(scripts.iter().filter(applies).filter(|it| commands(it) > 0));
    let tell = |script: &&Script| {
        let verdict = check(script);
        match &verdict {
            Ok(()) => println!("agrees   {}", script.name),
            Err(error) => println!("DIFFERS  {}: {error:#}", script.name),
        }
        verdict.ok().map(|()| commands(script))
    };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(SIDE_BY_SIDE).build()?;
    let agreeing: Vec<_> =
        threads.install(|| scripts.iter().par_bridge().filter_map(tell).collect());
    println!(
        "{} of {} scripts agree with Kafka, over {} commands of Kafka's own tools",
        agreeing.len(),
        scripts.len(),
        agreeing.iter().sum::<usize>()
    );
    Ok(!scripts.is_empty() && agreeing.len() == scripts.len())
}

/// One in the background is left out: it races with the script's next lines, and a JVM on a busy
/// machine would lose.
fn real_tool(statement: &Statement) -> Option<(&str, &[String])> {
    let Command::Tool { name, args, .. } = &statement.command else { return None };
    (TOOLS.contains(&name.as_str()) && !statement.background).then_some((name, args))
}

fn check(script: &Script) -> Result<()> {
    let recording = script.recording()?;
    let directory = tempfile::tempdir()?;
    let mut server = Server::start(&script.statements, directory.path())?;
    // Lines between two tools are sent together, so that this machine's pace cannot part them.
    let mut waiting = Vec::new();
    for (statement, recorded) in script.statements.iter().zip(&recording.runs[0].steps) {
        let Some((tool, args)) = real_tool(statement) else {
            // A fact may depend on how long a tool took, and the replays check them all anyway.
            if !matches!(statement.command, Command::Cluster(_) | Command::Expect(_)) {
                waiting.push(statement.plain());
            }
            continue;
        };
        server.run(&std::mem::take(&mut waiting))?;
        let printed = run_tool(&mut server, tool, args, directory.path())?;
        let [real, served] =
            [&recorded.output, &printed].map(|it| comparable(tool, it).join("\n            "));
        ensure!(
            real == served,
            "line {}, `{}`\n    Kafka:  {real}\n    served: {served}\n{}",
            statement.line,
            statement.text,
            server.complaints()?
        );
    }
    Ok(())
}

fn run_tool(
    server: &mut Server,
    tool: &str,
    args: &[String],
    directory: &Path,
) -> Result<Vec<String>> {
    let mut args = args.to_vec();
    kafka_tool::take(&mut args, "--bootstrap-server");
    let _inputs = kafka_tool::write_inputs(&mut args, directory)?;
    let (output, log) = (directory.join("tool.out"), directory.join("tool.log"));
    let file = File::create(&output)?;
    File::create(&log)?;
    Program::new("java")
        .args(JVM_FLAGS)
        .arg(format!("-Dorg.slf4j.simpleLogger.logFile={}", log.display()))
        .arg("-cp")
        .arg(catalog::root().join("java/target/dependency/*"))
        .args([kafka_tool::main_class(tool)?, "--bootstrap-server", &server.unfenced_brokers()?])
        .args(args)
        .stdin(Stdio::null())
        .stdout(file.try_clone()?)
        .stderr(file)
        .status()
        .context("Kafka's tools need Java 17")?;
    let lines =
        kafka_tool::transcript(fs::read_to_string(output)?, &fs::read_to_string(log)?, false);
    Ok(lines.into_iter().map(|line| server.with_recorded_addresses(line)).collect())
}
