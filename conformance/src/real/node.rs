//! One Kafka server: its process, and its disk with an emulated page cache.

use super::disk::Disk;
use super::metadata::{self, wall_clock_ms};
use super::metrics::Beans;
use super::network::Host;
use super::probe::Probe;
use super::process::Process;
use crate::recording::{MetricValues, topic_of};
use anyhow::{Context, Result, ensure};
use nix::sys::signal::Signal;
use serde::Deserialize;
use serde_json::json;
use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Linux writes a dirty page out about this long after the write.
const WRITE_BACK: Duration = Duration::from_secs(30);

/// What a broker logs as it first tries to register, and a controller as it starts to listen.
const BOOTED: [&str; 2] = ["is now STARTING", "Enabling request processing"];

pub struct Node {
    pub name: String,
    pub id: i32,
    pub host: Host,
    pub is_broker: bool,
    pub is_controller: bool,
    pub rack: Option<String>,
    pub directory_id: String,
    pub process: Option<Process>,
    /// Those of its latest process.
    pub beans: Option<Beans>,
    /// After the process, which must go first.
    pub disk: Disk,
    pub paused: bool,
    /// It starts as soon as its last process has gone.
    pub start_wanted: bool,
    /// When its JVM started and where it logs, until it has booted.
    pub booting: Option<(Instant, PathBuf)>,
    pub boot_times: Vec<u64>,
    /// When its processes ended, on the wall clock.
    pub exits: Vec<u64>,
    /// Segment sizes, oldest first. The oldest is what has reached the disk.
    pub sizes: VecDeque<(Instant, HashMap<PathBuf, u64>)>,
}

#[derive(Deserialize, PartialEq, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub struct QuorumState {
    pub leader_id: i32,
    pub leader_epoch: i32,
}

impl Node {
    pub fn properties(&self) -> PathBuf {
        self.disk.path.with_extension("properties")
    }

    pub fn is_responsive(&self) -> bool {
        self.process.is_some() && !self.paused
    }

    pub fn signal(&mut self, signal: Signal) -> Result<()> {
        self.process.as_mut().map_or(Ok(()), |process| process.signal(signal))
    }

    pub fn metrics(&mut self) -> Result<MetricValues> {
        match (&mut self.process, &self.beans) {
            (Some(process), Some(beans)) if !self.paused => beans.read(process),
            _ => Ok(MetricValues::new()),
        }
    }

    pub fn kill(&mut self) {
        self.exits.extend(self.process.is_some().then(wall_clock_ms));
        (self.process, self.paused, self.start_wanted) = (None, false, false);
    }

    /// Replaces the disk with a newly formatted one.
    pub fn format(&mut self, probe: &mut Probe, cluster_id: &str, extra: &[String]) -> Result<()> {
        self.disk.erase()?;
        self.sizes.clear();
        let config = format!("--config={}", self.properties().display());
        let args =
            [&["format".into(), format!("--cluster-id={cluster_id}"), config], extra].concat();
        let exit_code: i32 = probe.ask(json!({"ask": "format", "args": args}))?;
        ensure!(exit_code == 0, "cannot format the disk of {}", self.name);
        let meta = fs::read_to_string(self.disk.path.join("meta.properties"))?;
        let id = meta.lines().find_map(|line| line.strip_prefix("directory.id="));
        self.directory_id = id.context("the new disk has no directory id")?.into();
        Ok(())
    }

    pub fn upkeep(&mut self) -> Result<()> {
        if let Some(process) = &mut self.process
            && process.exit_code()?.is_some()
        {
            self.process = None;
            self.exits.push(wall_clock_ms());
            if self.disk.path.join(".kafka_cleanshutdown").exists() {
                self.sizes.clear();
            }
        }
        if let (Some((began, log)), Some(took)) = (&self.booting, self.boot_times.last_mut()) {
            *took = began.elapsed().as_millis() as u64;
            let log = fs::read_to_string(log)?;
            if self.process.is_none() || BOOTED.iter().any(|line| log.contains(line)) {
                self.booting = None;
            }
        }
        let age = |sample: &(Instant, _)| sample.0.elapsed();
        if self.sizes.back().is_none_or(|last| age(last) > Duration::from_millis(500)) {
            let active = self.partition_directories().filter_map(|log| segments(&log).pop());
            self.sizes.push_back((Instant::now(), active.map(with_size).collect()));
        }
        while self.sizes.get(1).is_some_and(|next| age(next) > WRITE_BACK) {
            self.sizes.pop_front();
        }
        Ok(())
    }

    /// Cuts each active segment back to what had been written out. Older ones were flushed when
    /// they rolled.
    pub fn lose_page_cache(&mut self, flushed_topics: &[String]) -> Result<()> {
        for log in self.partition_directories() {
            let name = log.file_name().unwrap_or_default().to_string_lossy();
            let topic = topic_of(&name);
            if let Some((segment, size)) = segments(&log).pop().map(with_size)
                && !flushed_topics.iter().any(|flushed| flushed == topic)
            {
                let past = self.sizes.iter().map(|(_, sizes)| *sizes.get(&segment).unwrap_or(&0));
                let kept = past.fold(size, u64::min);
                fs::OpenOptions::new().write(true).open(segment)?.set_len(kept)?;
            }
        }
        self.sizes.clear();
        Ok(())
    }

    fn partition_directories(&self) -> impl Iterator<Item = PathBuf> {
        files(&self.disk.path).filter(|path| path.is_dir() && !path.ends_with(metadata::LOG))
    }

    pub fn log_bytes(&self, partition: &str) -> u64 {
        segments(&self.disk.path.join(partition)).into_iter().map(|file| with_size(file).1).sum()
    }

    /// The bytes in the segments of all its partitions.
    pub fn disk_used(&self) -> u64 {
        let all = self.partition_directories().flat_map(|log| segments(&log));
        all.map(|file| with_size(file).1).sum()
    }

    /// The base offsets of a partition's segments, in order.
    pub fn segment_offsets(&self, partition: &str) -> Vec<i64> {
        let base = |file: &PathBuf| file.file_stem()?.to_str()?.parse().ok();
        segments(&self.disk.path.join(partition)).iter().filter_map(base).collect()
    }

    /// A partition's offset in one of Kafka's checkpoint files.
    pub fn checkpoint(&self, file: &str, partition: &str) -> Option<i64> {
        let (topic, index) = partition.rsplit_once('-')?;
        let text = fs::read_to_string(self.disk.path.join(file)).ok()?;
        text.lines().find_map(|line| line.strip_prefix(&format!("{topic} {index} "))?.parse().ok())
    }

    pub fn quorum_state(&self) -> Option<QuorumState> {
        serde_json::from_slice(
            &fs::read(self.disk.path.join(metadata::LOG).join("quorum-state")).ok()?,
        )
        .ok()
    }
}

/// Kafka creates and deletes files under our feet, so what is missing counts as empty.
fn files(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn segments(log: &Path) -> Vec<PathBuf> {
    let is_segment = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "log");
    let mut segments: Vec<_> = files(log).filter(is_segment).collect();
    segments.sort();
    segments
}

fn with_size(file: PathBuf) -> (PathBuf, u64) {
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    (file, size)
}
