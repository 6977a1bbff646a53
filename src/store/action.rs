//! What can be done to a playground, and what each action does.

use std::rc::Rc;

use highwater_engine::metrics::Metric;
use highwater_session::Refusal;
use highwater_syntax::View;
use highwater_wording::language::Language;
use serde::Serialize;

use super::analysis::AnalysisAction;
use super::console::ConsoleAction;
use super::course::CourseAction;
use super::demo::DemoAction;
use super::drill::DrillAction;
use super::log_lines::LineFilter;
use super::report::ReportAction;
use super::talk::TalkAction;
use super::views::groups::GroupsAction;
use super::views::logs::LogsAction;
use super::{Compared, Detour, Dialog, Drawer, Options, Question, Run, Selection};
use super::{Side, Store, Theme};

#[derive(Clone, PartialEq)]
pub enum Action {
    /// Runs script lines at the moment in view, as a click does.
    Act(String),
    /// Plays another script in place of the one on the stage. Undo brings that back.
    Open(String),
    /// Ends any lesson or other detour, and plays a script in place of the user's own.
    OpenAsOwn(String),
    /// Sets the user's own run aside, and plays a script.
    StartDetour(Detour, String),
    /// Returns to the user's own run.
    EndDetour,
    /// Makes the detour's run the user's own. Undo brings the earlier one back.
    KeepDetour,
    /// Starts an element's own script again.
    Reset,
    /// The address bar's fragment, with its `#`, has changed.
    FollowAddress(String),
    /// Goes to the present of a served run, and stays with it.
    GoLive,
    /// Leaves a served run for the user's own.
    Detach,
    Playback(Playback),
    /// Goes to where the next long copy or recovery is due to end, and plays on.
    SkipLongWork,
    /// Plays the run beside itself with one setting changed.
    Compare(String),
    KeepCompared,
    StopComparing,
    SetView(View),
    /// Chooses what the Metrics view draws.
    SetGraphs(Vec<Metric>),
    /// Dims all but the things with these names, or else nothing.
    Spotlight(Vec<String>),
    /// Brings a partition of a topic into view.
    Show {
        topic: String,
        partition: usize,
    },
    Select(Selection),
    /// Pauses, and asks why.
    Ask(Question),
    /// Goes to a moment, and asks why there.
    AskAt(u64, Question),
    ShowStory,
    SetDialog(Option<Dialog>),
    SetDrawer(Option<Drawer>),
    /// Closes the side panel if it is open, or else the spotlight, or else the drawer.
    Escape,
    /// Text in the script editor that has not been run, or none.
    EditScript(Option<String>),
    FilterLogLines(LineFilter),
    SetNotice(Option<String>),
    ShowRoutineTraffic(bool),
    SetTheme(Theme),
    /// The language's catalogue must have been loaded.
    SetLanguage(Language),
    SetOptions(Rc<Options>),
    /// An element that is off screen, or that a program is driving, takes no frames.
    SetResting(bool),
    Demo(DemoAction),
    Logs(LogsAction),
    Groups(GroupsAction),
    Console(ConsoleAction),
    Analysis(AnalysisAction),
    Report(ReportAction),
    Talk(TalkAction),
    Course(CourseAction),
    Drill(DrillAction),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Playback {
    Play,
    Pause,
    Step,
    StepBack,
    NextEvent,
    PreviousEvent,
    /// Pauses at a moment. A long way is gone over the next frames.
    Seek(u64),
    /// Takes the script for a run that has happened, as a link's has, and pauses at a moment of it.
    ReplayTo(u64),
    /// Goes to where a scene of the script opens. They are counted from 0.
    OpenScene(usize),
    /// Runs the rest of the script at full speed, and pauses there.
    Finish,
    Undo,
    Redo,
    /// In percent of real time. Without one, the pace follows what happens.
    Speed(Option<u32>),
}

/// Why an action was not done.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Refused {
    /// The line of a script that is at fault.
    pub line: Option<u32>,
    pub cause: String,
    /// The cause, with its line if it has one.
    pub message: String,
}

impl From<String> for Refused {
    fn from(cause: String) -> Refused {
        Refused { line: None, message: cause.clone(), cause }
    }
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Refused {
        let cause = refusal.reason.to_string();
        Refused { line: Some(refusal.line), cause, message: refusal.to_string() }
    }
}

macro_rules! into_action {
    ($($part:ty => $variant:ident),*) => {$(
        impl From<$part> for Action {
            fn from(action: $part) -> Action {
                Action::$variant(action)
            }
        }
    )*};
}

into_action! {
    Playback => Playback, DemoAction => Demo, LogsAction => Logs, ConsoleAction => Console,
    AnalysisAction => Analysis, ReportAction => Report, TalkAction => Talk, CourseAction => Course,
    GroupsAction => Groups, DrillAction => Drill
}

impl Store {
    /// Does an action without catching up, so that one action can be made of several.
    pub(super) fn reduce(&mut self, action: Action) -> Result<(), Refused> {
        self.check_against_attachment(&action)?;
        match action {
            Action::Act(lines) => {
                if self.is_attached() {
                    self.send(&lines)?;
                } else {
                    self.return_to_present();
                    self.run.player.act(&lines)?;
                }
                // What follows from it may be anywhere on the stage.
                self.run.spotlight.clear();
            }
            Action::Open(script) => self.open(&script)?,
            Action::OpenAsOwn(script) => self.open_as_own(&script)?,
            Action::StartDetour(detour, script) => self.start_detour(detour, &script)?,
            Action::EndDetour => self.leave_detour(),
            Action::KeepDetour => self.keep_detour()?,
            Action::Reset => self.reset()?,
            Action::FollowAddress(fragment) => self.follow_address(&fragment)?,
            Action::GoLive => self.run.player.go_live(),
            Action::Detach => self.detach(),
            Action::Playback(playback) if !self.allows_playback(playback) => {}
            Action::Playback(playback) => {
                // A notice is about the run that is being left.
                if matches!(playback, Playback::Undo | Playback::Redo) {
                    self.ui.notice = None;
                }
                self.run.player.apply(playback)
            }
            Action::SkipLongWork => {
                let left = self.stage().long_work_ms().unwrap_or(0);
                self.run.player.seek(self.session().now() + left);
                self.run.player.playing = true;
            }
            Action::Compare(setting) => {
                self.run.compared = Some(Compared::new(self.timeline(), &setting)?);
            }
            Action::KeepCompared => self.run.keep_compared()?,
            Action::StopComparing => self.run.compared = None,
            Action::SetView(view) => self.run.focus.view = Some(view),
            Action::SetGraphs(graphs) => self.run.focus.graphs = Some(graphs),
            Action::Spotlight(names) => self.run.spotlight = names,
            Action::Show { topic, partition } => self.run.show(topic, partition),
            Action::Select(selection) => self.ui.side = Side::Inspector(selection),
            Action::Ask(question) => {
                self.run.player.apply(Playback::Pause);
                self.analysis.forget_answer();
                self.ui.side = Side::Why(question);
            }
            Action::AskAt(moment, question) => {
                self.reduce(Playback::Seek(moment).into())?;
                self.reduce(Action::Ask(question))?;
            }
            Action::ShowStory => self.ui.side = Side::Story,
            Action::SetDialog(dialog) => self.ui.dialog = dialog,
            Action::SetDrawer(drawer) => self.ui.drawer = drawer,
            Action::Escape if self.ui.side != Side::Story => self.ui.side = Side::Story,
            Action::Escape if !self.run.spotlight.is_empty() => self.run.spotlight.clear(),
            Action::Escape => self.ui.drawer = None,
            Action::EditScript(text) => self.ui.script_edits = text,
            Action::FilterLogLines(filter) => self.log_lines.set_filter(filter),
            Action::SetNotice(notice) => self.ui.notice = notice,
            Action::ShowRoutineTraffic(shows) => self.ui.shows_routine_traffic = shows,
            Action::SetTheme(theme) => self.ui.theme = Some(theme),
            Action::SetLanguage(language) => self.set_language(language),
            Action::SetOptions(options) => self.set_options(options),
            Action::SetResting(is_resting) => self.ui.is_resting = is_resting,
            Action::Demo(action) => self.reduce_demo(action)?,
            Action::Logs(action) => self.reduce_logs(action)?,
            Action::Groups(action) => self.reduce_groups(action),
            Action::Console(action) => self.reduce_console(action)?,
            Action::Analysis(action) => self.reduce_analysis(action)?,
            Action::Report(action) => self.reduce_report(action)?,
            Action::Talk(action) => self.reduce_talk(action)?,
            Action::Course(action) => self.reduce_course(action)?,
            Action::Drill(action) => self.reduce_drill(action)?,
        }
        Ok(())
    }

    pub(super) fn open(&mut self, script: &str) -> Result<(), Refused> {
        self.run.open(script)?;
        self.forget_selection();
        Ok(())
    }

    pub(super) fn open_as_own(&mut self, script: &str) -> Result<(), Refused> {
        if let Some((_, own)) = &mut self.set_aside {
            own.open(script)?;
            self.end_detour();
            return Ok(());
        }
        self.open(script)
    }

    pub(super) fn start_detour(&mut self, detour: Detour, script: &str) -> Result<(), Refused> {
        self.set_own_run_aside(detour, Run::new(script, self.clock.clone())?);
        Ok(())
    }

    pub(super) fn set_own_run_aside(&mut self, detour: Detour, run: Run) {
        let left = self.swap_run(run);
        let own = self.set_aside.take().map_or(left, |(_, own)| own);
        self.set_aside = Some((detour, own));
    }

    /// What a learner has built is not thrown away by leaving: it becomes the run's Redo.
    pub(super) fn leave_detour(&mut self) {
        let timeline = self.timeline();
        let scene = timeline.head().scene();
        let work =
            self.has_changed_unit().then(|| (timeline.head().script_until_now(), timeline.now()));
        self.end_detour();
        let (player, Some((script, at))) = (&mut self.run.player, work) else { return };
        if player.timeline.rerun(&script).is_ok() {
            player.timeline.open_scene(scene);
            player.timeline.count_as_played();
            player.timeline.seek(at);
            player.timeline.undo();
            player.catch_up();
            self.ui.notice =
                Some(t!("Your own run is back. Redo brings back what you did in the course."));
        }
    }

    pub(super) fn end_detour(&mut self) {
        if let Some((_, own)) = self.set_aside.take() {
            self.swap_run(own);
            // The language may have changed since its story was worded.
            self.run.player.catch_up();
        }
    }

    fn keep_detour(&mut self) -> Result<(), Refused> {
        let (now, playing) = (self.timeline().now(), self.run.player.playing);
        let (script, focus) = (self.timeline().head().script_until_now(), self.run.focus.clone());
        let scene = self.session().scene();
        self.open_as_own(&script)?;
        self.run.player.replay_to(scene, now);
        (self.run.player.playing, self.run.focus) = (playing, focus);
        Ok(())
    }

    fn set_language(&mut self, language: Language) {
        self.language = language;
        language.make_current();
        self.ui.notice = None;
        self.run.player.catch_up();
    }
}
