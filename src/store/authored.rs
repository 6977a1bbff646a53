//! An element's own script, which Reset goes back to.

use std::rc::Rc;

use highwater_session::{OutputKind, Refusal};

use super::talk::TalkAction;
use super::{Options, Refused, Store};

#[derive(Clone)]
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
        let OutputKind::Refused(reason) = &last.kind else { return None };
        // That run is intact, and its caption says why it stops.
        if timeline.head().out_of_memory().is_some() {
            return None;
        }
        let refusal = Refusal { line: last.line, reason: reason.clone() };
        (timeline.script() == authored.script).then(|| refusal.into())
    }

    /// A change of the attributes outranks what the reader had chosen.
    pub(super) fn set_options(&mut self, options: Rc<Options>) {
        let before = std::mem::replace(&mut self.options, options);
        if before.framing() != self.options.framing() {
            self.run.focus.view = None;
            self.show_authored_topic();
        }
    }

    /// The attributes outrank the script at every step, and the reader's choice of view outranks
    /// both. Only the topic gives way to a step that names another.
    pub(super) fn keep_authored_framing(&mut self) {
        let (Some(framing), focus) = (self.options.framing(), &mut self.run.focus) else { return };
        focus.view = focus.view.or(framing.view);
        focus.details.clone_from(&framing.details);
        if self.run.topic().is_empty() {
            self.show_authored_topic();
        }
    }

    fn show_authored_topic(&mut self) {
        let topic = self.options.framing().and_then(|it| it.focus.clone());
        if let Some(topic) = topic.filter(|topic| topic != self.run.topic()) {
            self.run.show(topic, 0);
        }
    }

    fn start_authored(&mut self) -> Result<(), Refused> {
        self.reduce_talk(TalkAction::Adopt)?;
        self.show_authored_topic();
        let autoplay = self.authored.as_ref().and_then(|authored| authored.autoplay);
        let plays = autoplay.unwrap_or(self.talk.position().is_none());
        self.reduce_talk(TalkAction::SetPlaying(plays))
    }
}
