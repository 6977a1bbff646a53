//! What it takes to run one of Kafka's own tools from its jars, whatever it connects to.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// A short-lived JVM starts soonest with these, and prints the same on every machine.
pub const JVM_FLAGS: [&str; 9] = [
    "-Xmx768m",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xlog:disable",
    "-Dfile.encoding=UTF-8",
    "-Duser.timezone=UTC",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
];

const MAIN_CLASSES: [(&str, &str); 16] = [
    ("kafka-cluster", "org.apache.kafka.tools.ClusterTool"),
    ("kafka-configs", "kafka.admin.ConfigCommand"),
    ("kafka-console-consumer", "org.apache.kafka.tools.consumer.ConsoleConsumer"),
    ("kafka-console-producer", "org.apache.kafka.tools.ConsoleProducer"),
    ("kafka-consumer-groups", "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"),
    ("kafka-delete-records", "org.apache.kafka.tools.DeleteRecordsCommand"),
    ("kafka-features", "org.apache.kafka.tools.FeatureCommand"),
    ("kafka-get-offsets", "org.apache.kafka.tools.GetOffsetShell"),
    ("kafka-groups", "org.apache.kafka.tools.GroupsCommand"),
    ("kafka-leader-election", "org.apache.kafka.tools.LeaderElectionCommand"),
    ("kafka-log-dirs", "org.apache.kafka.tools.LogDirsCommand"),
    ("kafka-metadata-quorum", "org.apache.kafka.tools.MetadataQuorumCommand"),
    ("kafka-reassign-partitions", "org.apache.kafka.tools.reassign.ReassignPartitionsCommand"),
    ("kafka-share-groups", "org.apache.kafka.tools.consumer.group.ShareGroupCommand"),
    ("kafka-topics", "org.apache.kafka.tools.TopicCommand"),
    ("kafka-transactions", "org.apache.kafka.tools.TransactionsCommand"),
];

pub fn main_class(name: &str) -> Result<&'static str> {
    let found = MAIN_CLASSES.iter().find(|(tool, _)| *tool == name);
    Ok(found.with_context(|| format!("{name} is not a tool that can be recorded"))?.1)
}

/// Removes a flag, and returns its value.
pub fn take(args: &mut Vec<String>, flag: &str) -> Option<String> {
    let at = args.iter().position(|arg| arg.split('=').next() == Some(flag))?;
    match args.remove(at).split_once('=') {
        Some((_, value)) => Some(value.into()),
        None => (at < args.len()).then(|| args.remove(at)),
    }
}

/// A script gives a file's text in place of its name. This makes the files, and names them.
pub fn write_inputs(args: &mut [String], directory: &Path) -> Result<Vec<NamedTempFile>> {
    let mut inputs = Vec::new();
    let offsets = args.iter().position(|arg| arg == "--from-file").map(|at| at + 1);
    let is_file = |(at, arg): &(usize, &mut String)| arg.starts_with('{') || offsets == Some(*at);
    for (_, text) in args.iter_mut().enumerate().filter(is_file) {
        let file = NamedTempFile::new_in(directory)?;
        fs::write(&file, std::mem::replace(text, file.path().display().to_string()))?;
        inputs.push(file);
    }
    Ok(inputs)
}

/// What a terminal would show, without stack frames. A console client's logged errors need the
/// exception below them.
pub fn transcript(mut printed: String, log: &str, is_client: bool) -> Vec<String> {
    // Kafka's own scripts send logged errors to the terminal too.
    let mut follows_error = false;
    for line in log.lines() {
        if is_client && std::mem::take(&mut follows_error) {
            printed.extend([line, "\n"]);
        }
        follows_error = line.contains("] ERROR ");
        let error = line.split_once("] ERROR ").and_then(|(_, rest)| rest.split_once(" - "));
        printed.extend(error.map(|(_, message)| format!("ERROR {message}\n")));
    }
    let is_frame = |line: &&str| line.starts_with("\tat ") || line.starts_with("\t... ");
    printed.lines().filter(|line| !is_frame(line)).map(String::from).collect()
}
