//! A drill on the page: what is hidden while the learner is on call, and the debrief afterwards.
//!
//! Whether a drill is under way follows from the script alone. Components leave out the controls
//! that would show the truth, and [`Store::catch_up`] closes whatever has got open all the same.

mod moves;
mod seeds;

pub use moves::{LOOKS, Look, MoveForm, MoveKind};
pub(super) use seeds::with_seed;

use std::rc::Rc;

use highwater_analysis::why::Debrief;
use highwater_session::drill::{Drill, Judgement};
use highwater_syntax::quote;
use highwater_wording::language::Language;

use super::console::ConsoleAction;
use super::talk::TalkAction;
use super::{Action, Dialog, Drawer, Playback, Refused, Side, Store};

/// How far [`DrillAction::Wait`] goes.
pub const WAIT_MS: u64 = 30_000;
/// A replay starts this long before the fault.
const LEAD_IN_MS: u64 = 2_000;

#[derive(Default)]
pub struct DrillState {
    /// With the store's revision and language that it was made for.
    debrief: Option<((u32, Language), Rc<Debrief>)>,
}

#[derive(Clone, PartialEq)]
pub enum DrillAction {
    /// Runs one of Kafka's tools in the console.
    Look(&'static Look),
    /// Names the cause with this text.
    Diagnose(String),
    /// Runs these lines, and lets time pass so that they can work.
    Move(String),
    Wait,
    Reveal,
    /// Plays the revealed run from just before its fault.
    Replay,
    /// Starts the drill again, with a seed that picks another cause.
    TryAnother,
}

impl Store {
    /// The drill on the stage, revealed or not. One that cannot hand over is a script like any other.
    pub fn drill(&self) -> Option<&Drill> {
        let head = self.timeline().head();
        head.drill().filter(|_| !head.is_broken_drill())
    }

    /// Whether a learner is on call, and may see only what monitoring would show.
    pub fn is_truth_hidden(&self) -> bool {
        self.run.player.is_truth_hidden()
    }

    pub fn judgement(&self) -> Option<&Rc<Judgement>> {
        self.timeline().head().attempt()?.judgement.as_ref()
    }

    pub fn debrief(&self) -> Option<&Rc<Debrief>> {
        self.drill.debrief.as_ref().map(|(_, debrief)| debrief)
    }

    /// For how long the learner has been on call, at the moment in view.
    pub fn time_on_call(&self) -> u64 {
        let hand_over = self.timeline().head().attempt().and_then(|attempt| attempt.hand_over);
        hand_over.map_or(0, |moment| self.session().now().saturating_sub(moment.at))
    }

    /// When a drill's fault began.
    pub(super) fn fault_at(&self) -> Option<u64> {
        Some(self.timeline().head().attempt()?.fault.at)
    }

    pub fn allows_tab(&self, tab: Drawer) -> bool {
        !self.is_truth_hidden() || matches!(tab, Drawer::Console | Drawer::LogLines)
    }

    pub(super) fn reduce_drill(&mut self, action: DrillAction) -> Result<(), Refused> {
        match action {
            DrillAction::Look(look) => {
                self.ui.drawer = Some(Drawer::Console);
                self.reduce_console(ConsoleAction::Run(look.line.into()))?;
            }
            DrillAction::Diagnose(cause) => {
                self.reduce(Action::Act(format!("diagnose {}", quote(&cause))))?;
            }
            DrillAction::Move(lines) => {
                self.reduce(Action::Act(lines))?;
                self.run.player.playing = true;
            }
            DrillAction::Wait => {
                self.return_to_present();
                self.play_from(self.timeline().now() + WAIT_MS);
            }
            DrillAction::Reveal => {
                self.reduce(Action::Act("reveal".into()))?;
                self.ui.drawer = None;
                let verdict_at = self.judgement().filter(|it| it.moves > 0).map(|it| it.at);
                self.play_from(verdict_at.unwrap_or(self.timeline().now()));
            }
            DrillAction::Replay => {
                self.play_from(self.fault_at().unwrap_or(0).saturating_sub(LEAD_IN_MS));
            }
            DrillAction::TryAnother => self.try_another_cause()?,
        }
        Ok(())
    }

    /// On call one can look back, but a move is always made now.
    pub(super) fn return_to_present(&mut self) {
        if self.is_truth_hidden() && self.timeline().would_fork() {
            self.run.player.timeline.finish();
            self.run.player.catch_up();
        }
    }

    /// On call, nothing is taken back. Nor can one stop at the hidden events, which would tell when
    /// they are.
    pub fn allows_playback(&self, playback: Playback) -> bool {
        use Playback::{NextEvent, PreviousEvent, Redo, Undo};
        !(self.is_truth_hidden() && matches!(playback, Undo | Redo | NextEvent | PreviousEvent))
    }

    pub(super) fn drill_catch_up(&mut self) {
        if self.is_truth_hidden() {
            self.close_what_shows_the_truth();
        }
        let version = (self.revision, self.language);
        self.drill.debrief.take_if(|(made_for, _)| *made_for != version);
        if let (None, Some(judgement)) = (&self.drill.debrief, self.judgement().cloned()) {
            let timeline = &mut self.run.player.timeline;
            if judgement.moves > 0 {
                timeline.run_ahead(judgement.at, u32::MAX);
            }
            self.drill.debrief = Debrief::of(timeline.head()).map(|it| (version, Rc::new(it)));
        }
    }

    fn close_what_shows_the_truth(&mut self) {
        (self.ui.side, self.run.compared) = (Side::Story, None);
        self.ui.drawer = self.ui.drawer.filter(|&tab| self.allows_tab(tab));
        self.ui.dialog.take_if(|dialog| {
            !matches!(dialog, Dialog::Course | Dialog::Scenarios | Dialog::Import | Dialog::Share)
        });
        _ = self.reduce_talk(TalkAction::StopPresenting);
    }
}
