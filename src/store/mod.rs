//! Everything that one playground knows, and everything that can be done to it.
//!
//! Nothing here touches the browser, and real time comes from a [`Clock`], so the tests in
//! `tests/store` play whole visits natively.

mod action;
pub mod analysis;
pub mod attachment;
mod authored;
mod caption;
mod clock;
mod compared;
pub mod console;
pub mod course;
pub mod demo;
pub mod drill;
pub mod embedding;
mod handle;
mod hints;
mod judging;
pub mod link;
pub mod log_lines;
mod marks;
mod moments;
mod options;
mod pacing;
mod player;
pub mod report;
mod run;
mod saved;
pub mod scenes;
mod story;
pub mod talk;
mod ui;
pub mod views;

pub use crate::states::Tone;
pub use action::{Action, Playback, Refused};
pub use authored::Authored;
pub use caption::{Caption, NextMove};
pub use clock::{Clock, TickingClock};
pub use compared::Compared;
pub use handle::{StoreHandle, Subscription};
pub use marks::{Mark, MarkShape};
pub use options::{Control, Options, Panel};
pub use pacing::{Pace, SPEEDS};
pub use player::Player;
pub use run::{Detour, Run};
pub use saved::{Saved, SavedRun};
pub use story::{Entry, Story, gravest_news};
pub use ui::{Counter, Dialog, Drawer, Form, Question, Selection, Side, Subject, Theme, Ui};

use std::rc::Rc;

use highwater_analysis::view::{Concerns, Stage};
use highwater_session::Session;
use highwater_session::rewrite::without_secrets;
use highwater_session::timeline::Timeline;
use highwater_wording::language::Language;

/// The stage is rebuilt at most this often. Requests in flight are drawn on every frame.
const REFRESH_US: u32 = 45_000;

pub struct Store {
    /// The run on the stage.
    pub run: Run,
    /// The user's own run, while a [`Detour`] has the stage.
    set_aside: Option<(Detour, Run)>,
    /// The server whose run the page follows.
    pub attachment: Option<attachment::Attachment>,
    pub ui: Ui,
    pub options: Rc<Options>,
    pub language: Language,
    /// An element's own script.
    pub authored: Option<Authored>,
    /// What the script on the stage is about.
    concerns: Concerns,
    pub logs: views::logs::LogsState,
    pub groups: views::groups::GroupsState,
    pub console: console::ConsoleState,
    pub log_lines: log_lines::LogLinesState,
    pub analysis: analysis::AnalysisState,
    pub report: report::ReportState,
    pub talk: talk::TalkState,
    pub course: course::CourseState,
    drill: drill::DrillState,
    pub clock: Rc<dyn Clock>,
    /// The fragment of the link that the run came from, until the run is changed.
    link: Option<String>,
    revision: u32,
    /// The timeline's own revision when `revision` last grew, and in a served run the line that had
    /// joined last. None once another has the stage.
    timeline_revision: Option<(u32, Option<u32>)>,
    /// The scene of the script that was in view then.
    scene: usize,
    since_refresh_us: u32,
}

impl Store {
    /// Plays `script` from the moment that its scene is set.
    pub fn new(script: &str, options: Options, clock: Rc<dyn Clock>) -> Result<Store, Refused> {
        let mut store = Store {
            run: Run::new(script, clock.clone())?,
            set_aside: None,
            attachment: None,
            ui: Ui::default(),
            options: Rc::new(options),
            language: Language::current(),
            authored: None,
            concerns: Concerns::default(),
            logs: Default::default(),
            groups: Default::default(),
            console: Default::default(),
            log_lines: Default::default(),
            analysis: Default::default(),
            report: Default::default(),
            talk: Default::default(),
            course: Default::default(),
            drill: Default::default(),
            clock,
            link: None,
            revision: 0,
            timeline_revision: None,
            scene: 0,
            since_refresh_us: 0,
        };
        store.catch_up();
        Ok(store)
    }

    /// The stand-alone page, on its opening scene.
    pub fn page(clock: Rc<dyn Clock>) -> Store {
        Store::new(scenes::OPENING.script, Options::Page, clock).expect("the tests play each scene")
    }

    pub fn shows_opening_scene(&self) -> bool {
        self.run.scene().is_some_and(|scene| scene.script == scenes::OPENING.script)
    }

    /// The run at the moment in view.
    pub fn session(&self) -> &Session {
        self.timeline().session()
    }

    pub fn timeline(&self) -> &Timeline {
        &self.run.player.timeline
    }

    pub fn stage(&self) -> &Rc<Stage> {
        &self.run.stage
    }

    /// The stage of the compared run, or of the run itself.
    pub fn stage_of(&self, compared_run: bool) -> &Rc<Stage> {
        let compared = self.run.compared.as_ref().filter(|_| compared_run);
        compared.map_or(self.stage(), |compared| &compared.stage)
    }

    /// The timeline of the compared run, or of the run itself.
    pub fn timeline_of(&self, compared_run: bool) -> &Timeline {
        let compared = self.run.compared.as_ref().filter(|_| compared_run);
        compared.map_or(self.timeline(), |compared| compared.comparison.timeline())
    }

    /// Grows whenever the script on the stage changes, or another run takes the stage.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// Why the stage shows something other than the user's own run, if it does.
    pub fn detour(&self) -> Option<&Detour> {
        self.set_aside.as_ref().map(|(detour, _)| detour)
    }

    /// The user's own run, on the stage or not.
    pub fn own_run(&self) -> &Run {
        self.set_aside.as_ref().map_or(&self.run, |(_, run)| run)
    }

    /// The run on the stage as a script that may leave the page: without its secrets.
    pub fn shareable_script(&self) -> String {
        without_secrets(&self.timeline().head().script_until_now())
    }

    /// The reducer. A refusal leaves the run as it was.
    pub fn apply(&mut self, action: impl Into<Action>) -> Result<(), Refused> {
        let outcome = self.reduce(action.into());
        self.catch_up();
        outcome
    }

    /// Plays one animation frame. Returns whether there may be anything new to draw.
    pub fn frame(&mut self, elapsed_us: u32) -> bool {
        let has_moved = match self.is_attached() {
            true => self.play_served_run(elapsed_us),
            false => self.play_under_talk(elapsed_us) | self.follow_compared_run(),
        };
        self.since_refresh_us = self.since_refresh_us.saturating_add(elapsed_us);
        let is_due = self.since_refresh_us >= REFRESH_US
            || !self.run.player.playing
            || self.scene != self.session().scene();
        if has_moved && is_due {
            self.catch_up();
        }
        has_moved && is_due
    }

    /// Brings all that follows from the run up to date with it.
    pub fn catch_up(&mut self) {
        // First, since it may start the next pasted command, which changes the script.
        self.console_catch_up();
        let timeline = self.timeline();
        let last_served_line = timeline.live_edge().map(|_| timeline.head().joined().start);
        let timeline_revision = Some((timeline.revision(), last_served_line));
        if self.timeline_revision != timeline_revision {
            self.timeline_revision = timeline_revision;
            self.revision += 1;
            self.link = None;
            self.concerns = Concerns::of(self.timeline().head().statements());
            self.run.recognise_scene();
            let scene = self.session().scene();
            if std::mem::replace(&mut self.scene, scene) != scene {
                self.forget_selection();
            }
        }
        self.run.follow_script();
        self.talk_catch_up();
        self.course_catch_up();
        self.drill_catch_up();
        self.follow_compared_run();
        self.analysis_catch_up();
        self.report_catch_up();
        self.log_lines_catch_up();
        self.run.restore_view();
        self.keep_authored_framing();
        self.fit_view();
        self.run.refresh();
        self.since_refresh_us = 0;
    }

    /// Returns whether the compared run has moved. If its setting no longer fits, it ends.
    fn follow_compared_run(&mut self) -> bool {
        let Run { compared: Some(compared), player, .. } = &mut self.run else { return false };
        compared.follow(&player.timeline, &*self.clock).unwrap_or_else(|reason| {
            self.run.compared = None;
            self.ui.notice = Some(reason);
            true
        })
    }

    /// Puts another run on the stage, and returns the one that was there.
    fn swap_run(&mut self, run: Run) -> Run {
        self.timeline_revision = None;
        self.forget_selection();
        std::mem::replace(&mut self.run, run)
    }

    /// What was selected, or asked about, belongs to a run that has left the stage.
    fn forget_selection(&mut self) {
        self.ui.side = Side::Story;
        self.reset_logs();
        self.log_lines.filter.process = None;
    }
}
