//! The driver's end of `Probe.java`.

use super::java::Java;
use super::process::Process;
use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{ChildStdout, Stdio};

/// One record of a log on disk.
#[derive(Deserialize)]
pub struct Entry {
    pub offset: i64,
    pub epoch: i32,
    pub timestamp: u64,
    /// The producer id, for records and markers of a transaction.
    pub transaction: Option<i64>,
    /// For a client's record: its producer and number, such as `shop#3`.
    pub id: Option<String>,
    pub key: Option<String>,
    pub value: Option<String>,
    #[serde(default)]
    pub tombstone: bool,
    #[serde(default)]
    pub preloaded: bool,
    /// For a control or metadata record: its type.
    pub kind: Option<String>,
    #[serde(default)]
    pub data: Value,
}

pub struct Probe {
    process: Process,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Probe {
    pub fn start(java: &Java, namespace: &str, directory: &Path) -> Result<Self> {
        let mut command = java.command(namespace, directory, "probe", "highwater.Probe")?;
        let mut process = Process::spawn(command.stdout(Stdio::piped()))?;
        Ok(Self { answers: process.output()?.lines(), process })
    }

    pub fn ask<T: DeserializeOwned>(&mut self, question: Value) -> Result<T> {
        self.process.tell(question)?;
        let answer = self.answers.next().context("the probe has exited")??;
        serde_json::from_str::<Result<T, String>>(&answer)?.map_err(|error| anyhow!(error))
    }

    pub fn log(&mut self, directory: &Path, from: i64) -> Result<Vec<Entry>> {
        let question = json!({"ask": "log", "directory": directory, "from": from});
        // Kafka may delete a segment between the probe listing it and reading it.
        self.ask(question.clone()).or_else(|_| self.ask(question))
    }
}
