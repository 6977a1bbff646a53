//! The auditor's last word: what was acknowledged and then lost, duplicated or reordered, and why.

use std::fmt::{self, Display, Formatter};

use highwater_analysis::why;
use highwater_engine::World;
use highwater_engine::ids::{Offset, TopicPartition};
use highwater_engine::inspect::{ClientLedger, RecordFate, SendOutcome, TopicLedger};
use highwater_session::Session;
use highwater_wording::phrases::partition_name;

/// One fault can leave thousands of findings, and the first few tell the story.
const MOST_EXPLAINED: usize = 10;

/// Something that can befall a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Lost,
    Duplicated,
    Reordered,
}

impl Finding {
    pub const ALL: [Self; 3] = [Self::Lost, Self::Duplicated, Self::Reordered];

    pub fn name(self) -> &'static str {
        ["lost", "duplicated", "reordered"][self as usize]
    }

    /// Also in topics that a test has deleted as it ended.
    pub(crate) fn count(self, world: &World) -> u64 {
        let of_topic = |it: &TopicLedger| [it.lost, it.duplicated, it.reordered][self as usize];
        world.auditor().all_topics_ever().map(of_topic).sum()
    }

    fn befell(self, fate: &RecordFate) -> bool {
        [fate.lost, fate.duplicated, fate.reordered][self as usize].is_some()
    }
}

pub(crate) struct Report<'a>(pub &'a Session);

impl Display for Report<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (session, world) = (self.0, self.0.world());
        let ledgers =
            world.hosts().filter_map(|host| Some((&host.name, world.auditor().client(host.id)?)));
        let acked: u64 = ledgers.clone().map(|(_, ledger)| ledger.acked).sum();
        let [lost, duplicated, reordered] = Finding::ALL.map(|finding| finding.count(world));
        write!(
            out,
            "Audit: {acked} acknowledged, {lost} lost, {duplicated} duplicated, {reordered} reordered."
        )?;
        for finding in Finding::ALL {
            for (client, ledger) in ledgers.clone() {
                for run in runs(ledger, finding) {
                    write!(out, "\n{}: {run}, sent by {client}", finding.name())?;
                }
            }
        }
        let mut findings = why::findings(world);
        for subject in findings.by_ref().take(MOST_EXPLAINED) {
            write!(out, "\n\n{}", why::explain(session, &subject))?;
        }
        match findings.count() {
            0 => Ok(()),
            rest => write!(out, "\n\n{rest} more findings are not explained here."),
        }
    }
}

/// Records of one client that follow one another in one partition. They are named by the offsets
/// that their producer was told, since their contents are printed nowhere.
struct Run<'a> {
    partition: &'a TopicPartition,
    /// None with acks=0, and for records that were never acknowledged.
    first_offset: Option<Offset>,
    count: Offset,
}

fn runs(ledger: &ClientLedger, finding: Finding) -> Vec<Run<'_>> {
    let affected = ledger.records.iter().filter(|fate| finding.befell(fate));
    let mut places = Vec::from_iter(affected.filter_map(|fate| {
        let offset = match fate.outcome {
            SendOutcome::Acknowledged { offset, .. } => offset,
            _ => None,
        };
        Some((fate.partition.as_ref()?, offset))
    }));
    places.sort();
    let runs = places.chunk_by(|one, next| one.0 == next.0 && one.1.map(|at| at + 1) == next.1);
    runs.map(|run| Run { partition: run[0].0, first_offset: run[0].1, count: run.len() as Offset })
        .collect()
}

impl Display for Run<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let partition = partition_name(self.partition);
        match (self.first_offset, self.count) {
            (Some(first), 1) => write!(out, "{partition} offset {first}"),
            (Some(first), count) => {
                write!(out, "{partition} offsets {first} to {}", first + count - 1)
            }
            (None, 1) => write!(out, "{partition}, 1 record with no offset"),
            (None, count) => write!(out, "{partition}, {count} records with no offset"),
        }
    }
}
