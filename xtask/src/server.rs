//! A broker's process, Highwater's or Kafka's, that ends when it is dropped.

use crate::tools;
use anyhow::{Context, Result};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub struct Server(Child);

impl Server {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::null()).spawn();
        Ok(Self(child.with_context(|| format!("could not start `{}`", tools::line(command)))?))
    }

    /// Returns once it is ready, with its `bootstrap.servers`.
    pub fn highwater(program: &Path, script: &Path, errors: Stdio) -> Result<(Self, String)> {
        let mut command = tools::command(program, "serve --port 0");
        let mut server = Self::start(command.arg(script).stdout(Stdio::piped()).stderr(errors))?;
        let mut line = String::new();
        BufReader::new(server.0.stdout.as_mut().context("no output")?).read_line(&mut line)?;
        let addresses = line.trim_end().strip_prefix("bootstrap.servers=");
        Ok((server, addresses.context("`highwater serve` did not start")?.into()))
    }

    pub fn is_running(&mut self) -> Result<bool> {
        Ok(self.0.try_wait()?.is_none())
    }

    pub fn resident_bytes(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))
            .context("measuring memory needs Linux")?;
        let kibibytes = status.lines().find_map(|it| it.strip_prefix("VmRSS:")?.strip_suffix("kB"));
        Ok(kibibytes.context("the server has ended")?.trim().parse::<u64>()? * 1024)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
