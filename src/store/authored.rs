//! An element's own script, which Reset goes back to.

use super::talk::TalkAction;
use super::{Refused, Store};
use highwater_script::session::{OutputKind, Refusal};

pub struct Authored {
    script: String,
    is_lesson: bool,
    /// Whether it plays by itself. Without a choice it does, unless it has captions.
    autoplay: Option<bool>,
}

impl Authored {
    pub fn new(script: String, is_lesson: bool, autoplay: Option<bool>) -> Authored {
        Authored { script, is_lesson, autoplay }
    }

    pub fn script(&self) -> &str {
        &self.script
    }

    /// The address of the public report that a lesson retells.
    pub fn source(&self) -> Option<String> {
        let address = self.script.lines().find_map(|line| line.strip_prefix("# Source: "))?.trim();
        (self.is_lesson && address.starts_with("https://")).then(|| address.into())
    }
}

impl Store {
    /// Starts an element on the script that is on the stage.
    pub fn begin(&mut self, authored: Authored) -> Result<(), Refused> {
        self.authored = Some(authored);
        let outcome = self.start_authored();
        self.catch_up();
        outcome
    }

    pub(super) fn reset(&mut self) -> Result<(), Refused> {
        let Some(script) = self.authored.as_ref().map(|it| it.script.clone()) else {
            return Ok(());
        };
        self.open(&script)?;
        self.start_authored()
    }

    /// A line far down the author's script is refused only when the run gets there.
    pub fn authored_refusal(&self) -> Option<Refused> {
        let (authored, timeline) = (self.authored.as_ref()?, self.timeline());
        let last = timeline.head().output().last()?;
        let OutputKind::Refused(problem) = &last.kind else { return None };
        // That run is intact, and its caption says why it stops.
        if timeline.head().out_of_memory().is_some() {
            return None;
        }
        let refusal = Refusal { line: last.line, problem: problem.clone() };
        (timeline.script() == authored.script).then(|| refusal.into())
    }

    fn start_authored(&mut self) -> Result<(), Refused> {
        self.reduce_talk(TalkAction::Adopt)?;
        let autoplay = self.authored.as_ref().and_then(|authored| authored.autoplay);
        let plays = autoplay.unwrap_or(self.talk.position().is_none());
        self.reduce_talk(TalkAction::SetPlaying(plays))
    }
}
