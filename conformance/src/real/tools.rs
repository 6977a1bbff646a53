//! Runs Kafka's own command-line tools, filling in what a script may leave out.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use highwater_syntax::{Set, Topic};
use tempfile::NamedTempFile;

use super::cluster::Cluster;
use super::java;
use super::process::Process;
use crate::kafka_tool::{self, take};

pub struct Tool {
    pub process: Process,
    output: NamedTempFile,
    log: PathBuf,
    /// The console producer or consumer.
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
        let main = kafka_tool::main_class(name)?;
        let mut args = complete(cluster, name, args.to_vec())?;
        let inputs = kafka_tool::write_inputs(&mut args, cluster.directory)?;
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
        let (printed, log) = (fs::read_to_string(&self.output)?, fs::read_to_string(&self.log)?);
        let directory = cluster.directory.to_string_lossy();
        let lines = kafka_tool::transcript(printed, &log, self.is_client);
        Ok(lines.iter().map(|line| line.replace(&*directory, "/data")).collect())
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
