//! The same script, seed and faults with one setting changed.

mod event_key;
mod remedies;

pub use remedies::Remedies;

use highwater_engine::time::Millis;
use highwater_session::rewrite::Setting;
use highwater_session::timeline::{Mark, MarkKind, MarkSource, Timeline};
use highwater_session::{OutputKind, Session};
use highwater_wording::duration;

use event_key::{EventKey, event_key};

/// Two runs draw different network delays, so the same event may come this much apart in them.
const SAME_EVENT_WITHIN_MS: Millis = 3_000;

/// The first event that one run has and the other has not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    pub at: Millis,
    pub is_in_changed_run: bool,
    /// Set where the other run has the event too, but this much later. The text says so.
    pub later_by: Option<Millis>,
    /// In the language of the last call to [`Comparison::follow`].
    pub text: String,
}

/// The changed run. It is always the original's script with the setting applied to the scene in
/// view, so whatever is done
/// to the original is done to both.
pub struct Comparison {
    setting: Setting,
    changed: Timeline,
    /// Of the original, when `changed` was made from it.
    revision: u32,
    /// For the original and the changed run: how many marks have a twin in the other.
    matched: [usize; 2],
    divergence: Option<Divergence>,
}

impl Comparison {
    /// Starts the run with `setting` changed. The error is a sentence for the user.
    pub fn new(original: &Timeline, setting: &str) -> Result<Self, String> {
        let setting = Setting::parse(setting).map_err(|error| error.to_string())?;
        let head = original.head();
        let scene = setting.apply(head.scene_script()).map_err(|error| error.to_string())?;
        let changed = Timeline::of_scene(&head.script_with_scene(&scene), head.scene())
            .map_err(|refusal| refusal.sentence())?;
        let revision = original.revision();
        Ok(Self { setting, changed, revision, matched: [0; 2], divergence: None })
    }

    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    pub fn session(&self) -> &Session {
        self.changed.session()
    }

    pub fn timeline(&self) -> &Timeline {
        &self.changed
    }

    /// Whether it has the original's clicks, and is at the original's moment or as near as it gets.
    pub fn is_level_with(&self, original: &Timeline) -> bool {
        let (own, wanted) = (self.session().now(), original.now());
        let has_stopped_short = own < wanted && self.session().out_of_memory().is_some();
        self.revision == original.revision() && (own == wanted || has_stopped_short)
    }

    pub fn script(&self) -> &str {
        self.changed.script()
    }

    pub fn divergence(&self) -> Option<&Divergence> {
        self.divergence.as_ref()
    }

    /// The line that ended the changed run's script early, if one did.
    pub fn refusal(&self) -> Option<String> {
        let last = self.changed.head().output().last()?;
        matches!(last.kind, OutputKind::Refused(_)).then(|| last.to_string())
    }

    /// Brings the changed run to the original's moment. Returns whether it is there and has run as
    /// far, or why the setting no longer applies to the original's script.
    pub fn follow(&mut self, original: &Timeline, max_steps: u32) -> Result<bool, String> {
        if self.revision != original.revision() {
            *self = Self::new(original, &self.setting.to_string())?;
        }
        self.changed.seek(original.now());
        let is_there = self.changed.work(max_steps);
        if is_there {
            self.changed.run_ahead(self.horizon(original), max_steps);
        }
        self.find_divergence(original);
        let has_stopped = self.changed.head().out_of_memory().is_some();
        Ok(is_there && (has_stopped || self.changed.end() >= self.horizon(original)))
    }

    /// An event that the original has just had is only its own if the changed run does not have it
    /// in the next moments either, so that run looks ahead.
    fn horizon(&self, original: &Timeline) -> Millis {
        let unmatched = original.marks().get(self.matched[0]);
        unmatched.map_or(0, |mark| mark.at + SAME_EVENT_WITHIN_MS).max(original.end())
    }

    fn find_divergence(&mut self, original: &Timeline) {
        let runs = [original, &self.changed];
        self.divergence = None;
        for side in 0..2 {
            let (run, other) = (runs[side], runs[1 - side]);
            while let Some(mark) = run.marks().get(self.matched[side]) {
                // Both runs have the same lines, even where a `wait until` moves them.
                let is_a_line = matches!(mark.kind, MarkKind::Action | MarkKind::Caption);
                if is_a_line || has_twin(run, mark, other) {
                    self.matched[side] += 1;
                    continue;
                }
                // Until then, the other run may yet have it.
                let is_certain = other.end() >= mark.at + SAME_EVENT_WITHIN_MS;
                if is_certain && self.divergence.as_ref().is_none_or(|it| mark.at < it.at) {
                    let later_by = delay_of(run, mark, other);
                    let mut text = mark.text(run.head());
                    text.extend(
                        later_by.map(|it| t!(" The other run has this {} later.", duration(it))),
                    );
                    let (at, is_in_changed_run) = (mark.at, side == 1);
                    self.divergence = Some(Divergence { at, is_in_changed_run, later_by, text });
                }
                break;
            }
        }
    }
}

/// Whether `other` has the event that `run` has at `mark`, at about the same time.
fn has_twin(run: &Timeline, mark: &Mark, other: &Timeline) -> bool {
    let Some(event_key) = event_key_of(run, mark) else { return true };
    let first = other.marks().partition_point(|it| it.at + SAME_EVENT_WITHIN_MS < mark.at);
    let near =
        other.marks()[first..].iter().take_while(|it| it.at <= mark.at + SAME_EVENT_WITHIN_MS);
    near.filter_map(|it| event_key_of(other, it)).any(|it| it == event_key)
}

/// How much later `other` has that event, leaving aside the repeats of it that both runs have.
fn delay_of(run: &Timeline, mark: &Mark, other: &Timeline) -> Option<Millis> {
    let event_key = event_key_of(run, mark);
    let mut later = other.marks().iter().filter(|it| it.at > mark.at);
    let twin =
        later.find(|it| event_key_of(other, it) == event_key && !has_twin(other, it, run))?;
    Some(twin.at - mark.at)
}

fn event_key_of<'a>(run: &'a Timeline, mark: &Mark) -> Option<EventKey<'a>> {
    match mark.source {
        MarkSource::Note(id) => event_key(run.head().world(), id),
        MarkSource::Output(_) => None,
    }
}
