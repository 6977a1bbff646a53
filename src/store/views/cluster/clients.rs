//! The clients, and which of a crowd are drawn.

use highwater_analysis::view::{Cluster, Flow, Kind, Life, Process, Stage, Traffic, Written};
use highwater_session::Session;

use super::{Faults, Marks};
use crate::format;

/// This many producers fit in a row, and this many consumers.
const UNCROWDED: usize = 6;
/// How many of a crowd are drawn.
const SAMPLE: usize = 3;

/// A row of producers or of consumers.
#[derive(Clone, Default, PartialEq)]
pub struct Clients {
    pub drawn: Vec<Client>,
    /// How many are only counted.
    pub more: usize,
}

#[derive(Clone, PartialEq)]
pub struct Client {
    pub process: Process,
    pub group: Option<String>,
    /// "Share group jobs"
    pub group_name: String,
    /// The topics that it writes to.
    pub writes: Option<String>,
    /// The records that it waits to have acknowledged, where something may hold them up.
    pub backlog: Option<usize>,
    pub written: Option<Written>,
    /// How many partitions it takes for its own, and the names of those that it has a broker for.
    pub assigned: usize,
    pub reads: Vec<String>,
    pub marks: Marks,
}

impl Clients {
    pub fn is_empty(&self) -> bool {
        self.drawn.is_empty() && self.more == 0
    }
}

impl Client {
    fn new(process: &Process) -> Client {
        let (group, group_name, writes, assigned, reads, marks) = Default::default();
        let (backlog, written) = (None, None);
        Client {
            process: process.clone(),
            group,
            group_name,
            writes,
            backlog,
            written,
            assigned,
            reads,
            marks,
        }
    }

    /// A real application's writes start from one of its pills, and its reads end at another.
    pub(super) fn flows(&self, session: &Session, cluster: &Cluster) -> Vec<Flow> {
        let mut flows = cluster.flows_of(session, &self.process.name);
        if self.process.is_outside {
            flows.retain(|flow| (flow.traffic == Traffic::Produce) == self.is_producer());
            flows.iter_mut().for_each(|flow| flow.opener = self.process.port());
        }
        flows
    }

    pub(super) fn name_reads(&mut self, own: &[Flow], cluster: &Cluster) {
        let fetches = own.iter().filter(|flow| flow.traffic == Traffic::Fetch);
        let mut reads: Vec<_> = fetches.flat_map(|flow| &flow.partitions).collect();
        reads.sort();
        self.reads = reads.into_iter().map(|it| cluster.name_of(*it)).collect();
    }

    pub fn is_producer(&self) -> bool {
        self.process.kind == Kind::Producer
    }
}

pub(super) fn all(stage: &Stage) -> Vec<Client> {
    let mut all = Vec::new();
    let may_be_held_up =
        stage.any_strain(|it| it.link.is_some() || it.is_fault() || !it.quotas.is_empty());
    for producer in &stage.producers {
        // One or two are on their way at any time, and would only flicker.
        let backlog = Some(producer.unacknowledged).filter(|count| may_be_held_up && *count > 2);
        all.push(Client {
            writes: Some(producer.topics.join(", ")).filter(|topics| !topics.is_empty()),
            written: producer.written,
            backlog,
            ..Client::new(&producer.process)
        });
    }
    for group in &stage.groups {
        for consumer in &group.consumers {
            all.push(Client {
                group: group.id.clone(),
                group_name: format::group_name(group),
                writes: consumer.output.as_ref().map(|output| output.topic.clone()),
                assigned: consumer.assigned,
                ..Client::new(&consumer.process)
            });
        }
    }
    all
}

/// Each client with whether it is drawn. Of a crowd, those in trouble come first.
pub(super) fn thin_out(all: Vec<Client>, faults: &Faults, lists_all: bool) -> Vec<(Client, bool)> {
    let mut all: Vec<_> = all.into_iter().map(|client| (client, true)).collect();
    for producers in [true, false] {
        let mut row: Vec<_> = all.iter_mut().filter(|it| it.0.is_producer() == producers).collect();
        if row.len() > UNCROWDED && !lists_all {
            row.sort_by_cached_key(|(Client { process, .. }, _)| {
                let is_well = process.life == Life::Running
                    && !process.strain.is_fault()
                    && !faults.singles_out(process);
                (process.life == Life::Disconnected, is_well)
            });
            row.into_iter().skip(SAMPLE).for_each(|(_, is_drawn)| *is_drawn = false);
        }
    }
    all
}
