//! Keeps a run within its memory limit.
//!
//! The estimate, and the moments at which it is taken, follow from the run alone. So a script stops
//! at the same moment on the command line and in the page, however its time is sliced.

use highwater_engine::World;
use highwater_engine::config::{self, ConfigKind};
use highwater_engine::inspect::{BYTES_PER_RECORD, Footprint, REMEMBERED_MS};
use highwater_engine::metadata::ConfigResource;
use highwater_engine::time::Millis;
use highwater_syntax::{ClientKind, Command, Source, limits};

use super::names::Names;
use super::output::{OutputKind, Transcript};
use crate::monitoring::Samples;
use crate::{MemoryUse, Refusal, RefusalReason};

const MB: u64 = 1_000_000;
pub const MEMORY_LIMIT_BYTES: u64 = limits::MEMORY_MB * MB;
const EVENTS_BETWEEN_ESTIMATES: u64 = 4_096;
/// One event can bring any number of a real client's records.
const RECORDS_BETWEEN_ESTIMATES: u64 = 16_384;
/// One of a client's configs or keys, without its text.
const SETTING_BYTES: u64 = 50;

#[derive(Clone, Debug, Default)]
pub(super) struct Meter {
    footprint: Footprint,
    /// The memory taken by the notes of `set` lines, each of which holds all of its client's
    /// settings.
    settings_bytes: u64,
    samples_bytes: u64,
    /// How far the run had got at the last estimate.
    measured_at: Milestone,
    /// The lines so far that did more than wait. A live line splits a wait in two, which must not
    /// move the estimates.
    commands_run: u64,
    outside_records: u64,
    stop: Option<Refusal>,
}

/// Changes whenever the run may have grown by much.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Milestone {
    rounds_of_events: u64,
    rounds_of_outside_records: u64,
    commands_run: u64,
    partitions: usize,
    printed_mb: u64,
}

impl Meter {
    /// The latest estimate of the memory that the run takes.
    pub(super) fn bytes(&self, transcript: &Transcript) -> u64 {
        self.footprint.total() + transcript.bytes() + self.settings_bytes + self.samples_bytes
    }

    pub(super) fn footprint(&self) -> &Footprint {
        &self.footprint
    }

    /// Set once the run has reached its memory limit.
    pub(super) fn stop(&self) -> Option<&Refusal> {
        self.stop.as_ref()
    }

    pub(super) fn count_samples(&mut self, samples: &Samples) {
        self.samples_bytes = samples.bytes();
    }

    pub(super) fn count_outside_records(&mut self, count: u64) {
        self.outside_records += count;
    }

    pub(super) fn count_command(&mut self, names: Names, command: &Command) {
        use Command::{Wait, WaitForBackground, WaitUntil};
        let is_wait = matches!(command, Wait(_) | WaitUntil { .. } | WaitForBackground);
        self.commands_run += u64::from(!is_wait);
        let Command::Set(set) = command else { return };
        let Some(client) = names.client_to_set(set) else { return };
        let texts = match &client.kind {
            ClientKind::Producer { keys: texts, .. }
            | ClientKind::ShareConsumer { topics: texts, .. }
            | ClientKind::Consumer { source: Source::Topics(texts), .. } => &texts[..],
            _ => &[],
        };
        let lengths =
            texts.iter().map(String::len).chain(client.configs.iter().map(|it| it.1.len()));
        self.settings_bytes += lengths.map(|it| SETTING_BYTES + it as u64).sum::<u64>();
    }

    /// Joins what a tool prints, and leaves off once that takes the run past its limit.
    pub(super) fn text_within_limit(
        &self,
        transcript: &Transcript,
        pieces: impl Iterator<Item = String>,
    ) -> String {
        let room = MEMORY_LIMIT_BYTES.saturating_sub(self.bytes(transcript)) + MB;
        let mut text = String::new();
        for piece in pieces {
            text += &piece;
            if text.len() as u64 > room {
                break;
            }
        }
        text.shrink_to_fit();
        text
    }

    /// Takes an estimate if one is due, and stops the run on `line` at the limit. Returns whether
    /// it may go on.
    pub(super) fn check(&mut self, world: &World, transcript: &mut Transcript, line: u32) -> bool {
        let milestone = Milestone {
            rounds_of_events: world.events_handled() / EVENTS_BETWEEN_ESTIMATES,
            rounds_of_outside_records: self.outside_records / RECORDS_BETWEEN_ESTIMATES,
            commands_run: self.commands_run,
            partitions: world.auditor().partition_count(),
            printed_mb: transcript.bytes() / MB,
        };
        if milestone != self.measured_at && self.stop.is_none() {
            (self.footprint, self.measured_at) = (Footprint::of(world), milestone);
            if self.bytes(transcript) > MEMORY_LIMIT_BYTES {
                let reason = RefusalReason::OutOfMemory(self.greatest_use(transcript));
                transcript.print(world, line, OutputKind::Refused(reason.clone()));
                self.stop = Some(reason.at(line));
            }
        }
        self.stop.is_none()
    }

    /// Refuses a line that plainly cannot fit, before it takes any memory.
    pub(super) fn check_fit(
        &self,
        world: &World,
        transcript: &Transcript,
        has_jobs: bool,
        command: &Command,
    ) -> Result<(), RefusalReason> {
        let (bytes, most, usage) = match command {
            Command::Topic(topic) => {
                let brokers = world.metadata().brokers.len() as i32;
                let replicas = topic.replicas.unwrap_or(3).clamp(0, brokers) as u64;
                let partitions = topic.partitions.unwrap_or(1).max(0) as u64;
                let bytes = partitions * Footprint::of_partition(replicas);
                (self.bytes(transcript) + bytes, MEMORY_LIMIT_BYTES, MemoryUse::Cluster)
            }
            Command::Send(send) => {
                let count = u64::from(send.count);
                let usage = MemoryUse::Records(self.footprint.records_held + count);
                (self.bytes(transcript) + count * BYTES_PER_RECORD, MEMORY_LIMIT_BYTES, usage)
            }
            // A run that played up to the limit is saved with a wait that reaches it, and must open.
            Command::Wait(duration) => {
                let count = records_kept_from(world, *duration, has_jobs);
                (count * BYTES_PER_RECORD, 2 * MEMORY_LIMIT_BYTES, MemoryUse::Records(count))
            }
            _ => return Ok(()),
        };
        if bytes > most {
            Err(RefusalReason::CannotFit { megabytes: bytes / MB, usage })
        } else {
            Ok(())
        }
    }

    fn greatest_use(&self, transcript: &Transcript) -> MemoryUse {
        let Footprint { records, coordinators, cluster, history, records_held, .. } =
            self.footprint;
        let uses = [
            (coordinators, MemoryUse::Coordinators),
            (cluster, MemoryUse::Cluster),
            (history + self.settings_bytes, MemoryUse::History),
            (transcript.bytes(), MemoryUse::Output),
        ];
        let most = (records, MemoryUse::Records(records_held));
        uses.into_iter().fold(most, |most, it| if it.0 > most.0 { it } else { most }).1
    }
}

/// The least that the producers will have sent in `duration`, and the run will not have forgotten.
fn records_kept_from(world: &World, duration: Millis, has_jobs: bool) -> u64 {
    let running = world.hosts().filter(|host| !host.paused);
    let producers = running.filter_map(|host| host.producer()).filter(|it| it.rate.records > 0);
    let kept = producers.map(|it| {
        // A record is never forgotten soon, whatever its topic's retention is.
        let time = match duration <= REMEMBERED_MS {
            true => duration,
            // A command in progress may yet shorten the retention.
            false if has_jobs => REMEMBERED_MS,
            false => {
                let least = it.spec.topics.iter().map(|topic| retention_of(world, topic)).min();
                duration.min(least.unwrap_or(0).max(REMEMBERED_MS))
            }
        };
        it.rate.records * time / it.rate.per.max(1)
    });
    kept.sum()
}

/// How long the topic is sure to keep a record.
fn retention_of(world: &World, topic: &str) -> Millis {
    let metadata = world.metadata();
    let server = metadata.server_configs(&world.cluster().configs, None);
    let mut configs = config::topic_defaults(&server);
    configs.merge(&metadata.configs_of(&ConfigResource::Topic(topic.into())));
    let goes_by_time = configs.effective(ConfigKind::Topic, "cleanup.policy") == "delete"
        && configs.number(ConfigKind::Topic, "retention.bytes") < 0;
    let retention = Millis::try_from(configs.number(ConfigKind::Topic, "retention.ms"));
    if goes_by_time { retention.unwrap_or(Millis::MAX) } else { 0 }
}
