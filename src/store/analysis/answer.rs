//! The answer to a "Why?". It is of the moment at which it was asked, wherever the view goes next.

use std::rc::Rc;

use highwater_analysis::sweep::Measure;
use highwater_analysis::why::{self, Explanation};
use highwater_engine::log::RecordId;
use highwater_session::Session;
use highwater_session::rewrite::Setting;
use highwater_wording::language::Language;

use super::AnalysisState;
use super::requests::{Request, requests_between};
use super::subjects::{harm_to, record_of, resolve};
use crate::store::{Question, Side, Store, Subject};

const MOST_FINDINGS: usize = 8;
/// A replay starts this long before the last thing that the user did to cause the harm.
const LEAD_IN_MS: u64 = 2000;

#[derive(Debug, PartialEq, Eq)]
pub struct Answer {
    pub as_of: u64,
    /// Latest first. Only a counter has several.
    pub findings: Vec<Finding>,
    /// How many earlier findings are left out.
    pub untold: usize,
    /// What was in flight, if that was the question.
    pub requests: Vec<Request>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub explanation: Explanation,
    /// Set if it is about a record, which has a journey.
    pub record: Option<RecordId>,
    pub harm: Option<Measure>,
}

/// A question, with the run as it was then, so that it can be answered again in another language.
pub(super) struct Asked {
    question: Question,
    run: RunVersion,
    session: Session,
    language: Language,
    answer: Rc<Answer>,
}

/// The script's revision, and the changed setting if it is the compared run.
type RunVersion = (u32, Option<Setting>);

impl Answer {
    fn of(session: &Session, subject: &Subject) -> Answer {
        let subjects = resolve(session.world(), subject);
        let told = subjects.iter().rev().take(MOST_FINDINGS);
        Answer {
            as_of: session.now(),
            findings: told.map(|subject| Finding::of(session, subject)).collect(),
            untold: subjects.len().saturating_sub(MOST_FINDINGS),
            requests: match subject {
                Subject::Request { from, to } => requests_between(session.world(), from, to),
                _ => Vec::new(),
            },
        }
    }
}

impl Finding {
    fn of(session: &Session, subject: &why::Subject) -> Finding {
        let record = record_of(session.world(), subject);
        let harm = record.and_then(|record| harm_to(session.world(), record));
        Finding { explanation: why::explain(session, subject), record, harm }
    }

    /// The harm that remedies are sought for. A failed send is none, as its producer knows of it.
    pub fn preventable_harm(&self) -> Option<Measure> {
        self.harm.filter(|harm| *harm != Measure::Failed)
    }

    /// The moment from which a replay shows it happen.
    pub fn replay_from(&self) -> u64 {
        let steps = &self.explanation.steps;
        let cause = steps.iter().rfind(|step| step.is_users).or(steps.first());
        cause.map_or(0, |step| step.at.saturating_sub(LEAD_IN_MS))
    }
}

impl AnalysisState {
    /// So that the same question, asked again, is answered as of the moment now in view.
    pub fn forget_answer(&mut self) {
        self.asked = None;
    }
}

impl Store {
    /// The answer to the question in the side panel.
    pub fn answer(&self) -> Option<Rc<Answer>> {
        self.analysis.asked.as_ref().map(|asked| asked.answer.clone())
    }

    pub(super) fn update_answer(&mut self) {
        let earlier = self.analysis.asked.take();
        let Side::Why(question) = &self.ui.side else { return };
        match earlier.filter(|asked| asked.question == *question) {
            // A fork may have taken away what was asked about.
            Some(asked) if asked.run != self.version_of_run(question) => self.ui.side = Side::Story,
            Some(asked) if asked.language == self.language => self.analysis.asked = Some(asked),
            Some(asked) => self.analysis.asked = Some(self.ask_of(asked.session, question)),
            // The question is about the moment that the run is on its way to.
            None if self.is_on_its_way(question) => {}
            None => {
                let session = self.timeline_of(question.is_of_compared_run).session();
                self.analysis.asked = Some(self.ask_of(session.clone(), question));
            }
        }
    }

    fn is_on_its_way(&self, question: &Question) -> bool {
        let compared = self.run.compared.as_ref().filter(|_| question.is_of_compared_run);
        self.timeline().is_seeking()
            || compared.is_some_and(|it| !it.comparison.is_level_with(self.timeline()))
    }

    fn ask_of(&self, session: Session, question: &Question) -> Asked {
        Asked {
            question: question.clone(),
            run: self.version_of_run(question),
            language: self.language,
            answer: Rc::new(Answer::of(&session, &question.subject)),
            session,
        }
    }

    fn version_of_run(&self, question: &Question) -> RunVersion {
        let compared = self.run.compared.as_ref().filter(|_| question.is_of_compared_run);
        // A served run only grows, so no new line takes anything away.
        let revision = if self.is_attached() { 0 } else { self.revision() };
        (revision, compared.map(|compared| compared.comparison.setting().clone()))
    }
}
