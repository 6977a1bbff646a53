//! Runs Kafka's own command-line tools, filling in what a script may leave out.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use highwater_syntax::{Set, Topic};
use tempfile::NamedTempFile;

use super::cluster::Cluster;
use super::java;
use super::process::Process;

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

pub struct Tool {
    pub process: Process,
    output: NamedTempFile,
    log: PathBuf,
    /// The console producer or consumer, whose logged errors need the exception below them.
    is_client: bool,
    /// Files that its arguments name.
    _inputs: Vec<NamedTempFile>,
}

impl Tool {
    pub fn start(
        cluster: &Cluster,
        name: &str,
        args: &[String],
        input: Option<&str>,
    ) -> Result<Self> {
        let main = MAIN_CLASSES.iter().find(|(tool, _)| *tool == name);
        let (_, main) =
            main.with_context(|| format!("{name} is not a tool that can be recorded"))?;
        let mut args = complete(cluster, name, args.to_vec())?;
        let mut inputs = Vec::new();
        let offsets = args.iter().position(|arg| arg == "--from-file").map(|at| at + 1);
        let is_file =
            |(at, arg): &(usize, &mut String)| arg.starts_with('{') || offsets == Some(*at);
        for (_, text) in args.iter_mut().enumerate().filter(is_file) {
            let file = NamedTempFile::new_in(cluster.directory)?;
            fs::write(&file, std::mem::replace(text, file.path().display().to_string()))?;
            inputs.push(file);
        }
        let output = NamedTempFile::new_in(cluster.directory)?;
        let log = java::next_log(cluster.directory, name);
        let namespace = cluster.network.namespace(cluster.tools_host);
        let mut command = cluster.java.command(namespace, cluster.directory, name, main)?;
        let file = output.as_file();
        command.args(args).stdout(file.try_clone()?).stderr(file.try_clone()?);
        let mut process = Process::spawn(&mut command)?;
        input.map(|text| process.tell(text)).transpose()?;
        process.close_input();
        Ok(Self {
            process,
            output,
            log,
            is_client: name.starts_with("kafka-console-"),
            _inputs: inputs,
        })
    }

    /// Its output, without stack frames or the paths of this machine.
    pub fn output(&self, cluster: &Cluster) -> Result<Vec<String>> {
        let mut text = fs::read_to_string(&self.output)?;
        // Kafka's own scripts send logged errors to the terminal too.
        let mut follows_error = false;
        for line in fs::read_to_string(&self.log)?.lines() {
            if self.is_client && std::mem::take(&mut follows_error) {
                text.extend([line, "\n"]);
            }
            follows_error = line.contains("] ERROR ");
            let error = line.split_once("] ERROR ").and_then(|(_, rest)| rest.split_once(" - "));
            text.extend(error.map(|(_, message)| format!("ERROR {message}\n")));
        }
        let text = text.replace(&*cluster.directory.to_string_lossy(), "/data");
        let is_frame = |line: &&str| line.starts_with("\tat ") || line.starts_with("\t... ");
        Ok(text.lines().filter(|line| !is_frame(line)).map(String::from).collect())
    }
}

/// Removes a flag, and returns its value.
fn take(args: &mut Vec<String>, flag: &str) -> Option<String> {
    let at = args.iter().position(|arg| arg.split('=').next() == Some(flag))?;
    match args.remove(at).split_once('=') {
        Some((_, value)) => Some(value.into()),
        None => (at < args.len()).then(|| args.remove(at)),
    }
}

fn complete(cluster: &Cluster, name: &str, mut args: Vec<String>) -> Result<Vec<String>> {
    take(&mut args, "--bootstrap-server");
    let mut head = vec!["--bootstrap-server".to_owned(), cluster.bootstrap()];
    if take(&mut args, "--bootstrap-controller").is_some() {
        let running = cluster.nodes.iter().filter(|n| n.is_controller && n.is_responsive());
        let addresses: Vec<_> = running.map(|node| format!("{}:9093", node.name)).collect();
        head = vec!["--bootstrap-controller".into(), addresses.join(",")];
    }
    if let Some(id) = take(&mut args, "--controller-id") {
        let node = cluster.nodes.iter().find(|node| node.id.to_string() == id);
        if args.iter().any(|arg| arg == "add-controller") {
            // The real tool takes the id from the new controller's own config file.
            let properties = node.with_context(|| format!("no node {id}"))?.properties();
            head.extend(["--command-config".into(), properties.display().to_string()]);
        } else {
            let voter = cluster.metadata.voters.iter().find(|v| v.voter_id.to_string() == id);
            let directory = take(&mut args, "--controller-directory-id")
                .or(voter.and_then(|voter| voter.voter_directory_id.clone()))
                .or(node.map(|node| node.directory_id.clone()))
                .unwrap_or("Tm9TdWNoRGlyZWN0b3J5IQ".into());
            args.extend([
                format!("--controller-id={id}"),
                format!("--controller-directory-id={directory}"),
            ]);
        }
    }
    // This one tool wants its subcommand first.
    Ok(if name == "kafka-cluster" { [args, head] } else { [head, args] }.concat())
}

/// The arguments of `kafka-topics.sh` that a `topic` line stands for.
pub fn create_topic(topic: &Topic, brokers: usize) -> Vec<String> {
    let mut args = vec!["--create".into(), format!("--topic={}", topic.name)];
    if let Some(assignment) = &topic.assignment {
        let replicas =
            |ids: &Vec<i32>| ids.iter().map(i32::to_string).collect::<Vec<_>>().join(":");
        let partitions: Vec<_> = assignment.iter().map(replicas).collect();
        args.push(format!("--replica-assignment={}", partitions.join(",")));
    } else {
        let replicas = topic.replicas.unwrap_or(brokers.min(3) as i32);
        args.push(format!("--partitions={}", topic.partitions.unwrap_or(1)));
        args.push(format!("--replication-factor={replicas}"));
    }
    args.extend(topic.configs.iter().map(|(key, value)| format!("--config={key}={value}")));
    args
}

/// The arguments of `kafka-configs.sh` that a `set` on a topic or the cluster stands for.
pub fn alter_configs(change: &Set) -> Vec<String> {
    let pairs: Vec<_> =
        change.configs.iter().map(|(key, value)| format!("{key}=[{value}]")).collect();
    let mut args = vec!["--alter".into(), format!("--add-config={}", pairs.join(","))];
    args.extend(match &change.name {
        Some(topic) => ["--entity-type=topics".into(), format!("--entity-name={topic}")],
        None => ["--entity-type=brokers".into(), "--entity-default".into()],
    });
    args
}
