//! The user's own cluster: importing it, exporting it, and its failure report.

mod draft;
mod failure;

pub use draft::{Draft, DraftAction};
pub use failure::{FailureReport, Progress};

use std::rc::Rc;

use highwater_analysis::check::SAMPLE;
use highwater_session::rewrite::without_secrets;
use highwater_syntax::{self as syntax, ClientKind, Command, Source};

use super::{Detour, Dialog, Refused, Run, Store};

#[derive(Default)]
pub struct ReportState {
    pub draft: Rc<Draft>,
    /// Always of the cluster that [`Store::examined_run`] has.
    pub failures: Option<FailureReport>,
    /// How many brokers, pairs or racks the user has asked to try.
    sample: Option<usize>,
    reports_made: u32,
}

#[derive(Clone, PartialEq)]
pub enum ReportAction {
    Draft(DraftAction),
    /// Plays the script that an import has made.
    OpenImport(String),
    /// Starts the failure report again, trying at most this many sets of nodes of each kind.
    CheckAgain(usize),
    Cancel,
    /// Plays the run of this row.
    OpenCase(usize),
}

impl ReportState {
    pub fn sample(&self) -> usize {
        self.sample.unwrap_or(SAMPLE)
    }
}

impl Store {
    /// The run that a report or an export is about: a lesson's, or else the user's own, even while
    /// a run that was derived from it has the stage.
    pub fn examined_run(&self) -> &Run {
        if self.detour() == Some(&Detour::Course) { &self.run } else { self.own_run() }
    }

    pub fn script_to_export(&self) -> String {
        without_secrets(&self.examined_run().player.timeline.head().scene_until_now())
    }

    pub(super) fn reduce_report(&mut self, action: ReportAction) -> Result<(), Refused> {
        match action {
            ReportAction::Draft(action) => Rc::make_mut(&mut self.report.draft).apply(action),
            ReportAction::OpenImport(script) => self.open_import(script)?,
            ReportAction::CheckAgain(sample) => {
                self.report.sample = Some(sample);
                self.start_failure_report();
            }
            ReportAction::Cancel => self.report.failures.iter_mut().for_each(FailureReport::cancel),
            ReportAction::OpenCase(row) => self.open_case(row)?,
        }
        Ok(())
    }

    pub(super) fn report_catch_up(&mut self) {
        if self.report.failures.as_ref().is_some_and(|it| !it.is_of(self.examined_run())) {
            self.report.failures = None;
        }
        if self.ui.dialog == Some(Dialog::Report) {
            // The report has the processor to itself.
            self.run.player.playing = false;
            if self.report.failures.is_none() {
                self.start_failure_report();
            }
        }
    }

    fn start_failure_report(&mut self) {
        self.report.reports_made += 1;
        let (id, sample) = (self.report.reports_made, self.report.sample());
        self.report.failures = Some(FailureReport::new(id, self.examined_run(), sample));
    }

    fn open_import(&mut self, script: String) -> Result<(), Refused> {
        let topic = topic_concerned(&script);
        self.reduce(super::Action::OpenAsOwn(script))?;
        if let Some(topic) = topic {
            self.run.show(topic, 0);
        }
        self.ui.dialog = None;
        Ok(())
    }
}

/// The topic of a script's first client, or else the first topic that it creates.
fn topic_concerned(script: &str) -> Option<String> {
    let statements = syntax::parse(script).ok()?;
    let commands = || statements.iter().map(|statement| &statement.command);
    let used = commands().find_map(|command| match command {
        Command::Client(client) => topic_of(&client.kind),
        _ => None,
    });
    let created = commands().find_map(|command| match command {
        Command::Topic(topic) => Some(&topic.name),
        _ => None,
    });
    used.or(created).cloned()
}

fn topic_of(client: &ClientKind) -> Option<&String> {
    match client {
        ClientKind::Processor { from, .. } => Some(from),
        ClientKind::Consumer { source: Source::Assign(partitions), .. } => {
            partitions.first().map(|partition| &partition.topic)
        }
        ClientKind::Producer { topics, .. }
        | ClientKind::Consumer { source: Source::Topics(topics), .. }
        | ClientKind::ShareConsumer { topics, .. } => topics.first(),
    }
}
