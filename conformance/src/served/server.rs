//! A `highwater serve` process, driven through its standard input.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command as Program, Stdio};

use anyhow::{Context, Result, ensure};
use highwater_syntax::{Cluster, Command, Statement};

pub struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    errors: PathBuf,
    /// Each broker's name and address.
    brokers: Vec<(String, String)>,
}

impl Server {
    /// Runs only the `cluster` line of `statements`.
    pub fn start(statements: &[Statement], directory: &Path) -> Result<Self> {
        let cluster = statements.iter().find_map(|statement| match &statement.command {
            Command::Cluster(cluster) => Some((statement.plain(), cluster.clone())),
            _ => None,
        });
        let (line, Cluster { broker_ids, .. }) = cluster.unwrap_or_default();
        let (script, errors) = (directory.join("cluster.hw"), directory.join("serve.err"));
        fs::write(&script, line)?;
        let mut process = Program::new(std::env::var_os("HIGHWATER").unwrap_or("highwater".into()))
            .args(["serve", "--port", "0"])
            .arg(script)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(&errors)?)
            .spawn()
            .context("cannot start `highwater`; set HIGHWATER to its path")?;
        let output = BufReader::new(process.stdout.take().context("no standard output")?);
        let mut server = Self { process, output, errors, brokers: Vec::new() };
        let addresses = server.read_line()?.replace("bootstrap.servers=", "");
        let names = broker_ids.iter().map(|id| format!("b{id}"));
        server.brokers = names.zip(addresses.split(',').map(String::from)).collect();
        Ok(server)
    }

    /// Returns once the lines have run, with what they printed.
    pub fn run(&mut self, lines: &[&str]) -> Result<Vec<String>> {
        let input = self.process.stdin.as_mut().context("no standard input")?;
        input.write_all(format!("{}\nsay done\n", lines.join("\n")).as_bytes())?;
        let printed = std::iter::repeat_with(|| self.read_line());
        printed.take_while(|line| !line.as_ref().is_ok_and(|line| line == "done")).collect()
    }

    /// As in a recording, a tool starts from brokers that answer.
    pub fn unfenced_brokers(&mut self) -> Result<String> {
        let mut addresses = Vec::new();
        for (name, address) in self.brokers.clone() {
            if self.run(&[&format!("print fenced {name}")])?.concat().ends_with("= false") {
                addresses.push(address);
            }
        }
        Ok(addresses.join(","))
    }

    pub fn with_recorded_addresses(&self, text: String) -> String {
        let brokers = self.brokers.iter();
        brokers.fold(text, |text, (name, address)| text.replace(address, &format!("{name}:9092")))
    }

    /// Its standard error so far.
    pub fn complaints(&self) -> Result<String> {
        Ok(fs::read_to_string(&self.errors)?)
    }

    fn read_line(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(self.output.read_line(&mut line)? > 0, "the server ended: {}", self.complaints()?);
        Ok(line.trim_end().into())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
