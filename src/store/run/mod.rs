//! One run, and how it is being looked at.

mod framing;

use std::rc::Rc;

use highwater_analysis::view::{self, Focus, Scripted, Stage};
use highwater_session::timeline::MarkKind;
use highwater_syntax::View;
use serde::{Deserialize, Serialize};

use super::scenes::{self, Scene};
use super::{Clock, Compared, Playback, Player, Refused};

/// Time to take in how a scene of a script has ended, and to read its last caption.
const SCENE_LINGERS_MS: u64 = 4_000;
/// A longer stretch between two captions is a lull.
const LONGEST_WATCHED_MS: u64 = 20_000;

/// Why the user's own run has been set aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Detour {
    /// A lesson, a challenge or a drill.
    Course,
    /// A case of the failure report, by its script line. The case that loses nothing has none.
    ReportCase(String),
    /// A run of a sweep, by its settings.
    SweepRun(String),
    /// One of the compared rebalances, by its protocol.
    Rebalance(String),
    /// The run of `highwater serve`, which is never saved.
    Served,
}

pub struct Run {
    pub player: Player,
    pub focus: Focus,
    /// What the views draw: the part in focus, at the moment in view.
    pub stage: Rc<Stage>,
    pub compared: Option<Compared>,
    /// The ready scene that the script starts with, and the moment at which that scene is set.
    scene: Option<(&'static Scene, u64)>,
    /// A topic to bring into view once the cluster has it.
    awaited_topic: Option<String>,
    /// The view of a link or a reload, until the run is back at its moment.
    pub(super) awaited_view: Option<View>,
    /// The user has chosen a topic since the script was last followed, and so has the last word.
    has_new_topic: bool,
    /// The script's choices when it was last followed.
    scripted: Scripted,
    /// The names of what is lit, while the rest of the stage is dimmed.
    pub spotlight: Vec<String>,
}

impl Run {
    pub(super) fn new(script: &str, clock: Rc<dyn Clock>) -> Result<Run, Refused> {
        let mut run = Run::of(Player::new(script, clock)?);
        run.set_scene();
        Ok(run)
    }

    pub(super) fn of(player: Player) -> Run {
        Run {
            player,
            focus: Focus::default(),
            stage: Rc::default(),
            compared: None,
            scene: None,
            awaited_topic: None,
            awaited_view: None,
            has_new_topic: false,
            scripted: Scripted::default(),
            spotlight: Vec::new(),
        }
    }

    /// Plays another script. Undo brings this one back.
    pub(super) fn open(&mut self, script: &str) -> Result<(), Refused> {
        self.player.restart(script)?;
        self.compared = None;
        self.set_scene();
        self.frame_as_scripted();
        Ok(())
    }

    pub fn scene(&self) -> Option<&'static Scene> {
        self.scene.map(|(scene, _)| scene)
    }

    /// The moment at which its scene is set.
    pub fn set_at(&self) -> u64 {
        self.scene.map_or(self.player.timeline.start(), |(_, set_at)| set_at)
    }

    /// Plays one frame. Returns whether the timeline has changed.
    pub fn play(&mut self, elapsed_us: u32) -> bool {
        self.player.frame(elapsed_us, &self.stage, self.stage.long_work_ms())
    }

    /// The same on the way to a caption. The script says how long that is, whatever goes on.
    pub fn play_to_caption(&mut self, elapsed_us: u32) -> bool {
        let (timeline, now) = (&self.player.timeline, self.player.session().now());
        let captions = timeline.marks().iter().filter(|it| it.kind == MarkKind::Caption);
        let times = captions.map(|mark| mark.at);
        let last = times.clone().rfind(|at| *at <= now).unwrap_or(timeline.start());
        // One that is too far ahead to have been found is a long way off.
        let next = times.into_iter().find(|at| *at > now).unwrap_or(u64::MAX);
        let lull_ms = (next.saturating_sub(last) > LONGEST_WATCHED_MS).then(|| next - now);
        self.player.frame(elapsed_us, &self.stage, lull_ms)
    }

    /// Goes on to the script's next scene a while after this one's last line. A scene that the
    /// user has acted in, or is comparing, is theirs to leave. Returns whether it did.
    pub(super) fn move_on_when_due(&mut self) -> bool {
        let (timeline, session) = (&self.player.timeline, self.player.session());
        let is_due = self.player.playing
            && session.has_next_scene()
            && session.drill().is_none()
            && session.time_since_end() >= Some(SCENE_LINGERS_MS)
            && !(timeline.is_seeking() || timeline.has_been_acted_in() || self.compared.is_some());
        if is_due {
            self.player.apply(Playback::OpenScene(session.scene() + 1));
        }
        is_due
    }

    /// The topic may be one that is still being created.
    pub fn show(&mut self, topic: String, partition: usize) {
        (self.awaited_topic, self.focus.partition) = (Some(topic), partition);
        self.has_new_topic = true;
    }

    /// The topic in view, or the one that will be.
    pub fn topic(&self) -> &str {
        self.awaited_topic.as_ref().unwrap_or(&self.focus.topic)
    }

    pub(super) fn keep_compared(&mut self) -> Result<(), Refused> {
        let Some(compared) = self.compared.take() else { return Ok(()) };
        let (now, playing) = (self.player.timeline.now(), self.player.playing);
        self.player.restart(compared.comparison.script())?;
        self.player.replay_to(compared.comparison.session().scene(), now);
        self.player.playing = playing;
        Ok(())
    }

    pub(super) fn recognise_scene(&mut self) {
        let is_first = self.player.session().scene() == 0;
        let is_served = self.player.timeline.live_edge().is_some();
        let scene =
            scenes::starting(self.player.timeline.script()).filter(|_| is_first && !is_served);
        if scene != self.scene() {
            self.scene = scene.map(|scene| (scene, scene.set_at()));
        }
    }

    /// Rebuilds what the views draw.
    pub(super) fn refresh(&mut self) {
        let session = self.player.session();
        let exists = |topic: &mut String| session.world().metadata().topics.contains_key(&**topic);
        if let Some(topic) = self.awaited_topic.take_if(exists) {
            self.focus.topic = topic;
        }
        let view = self.player.is_truth_hidden().then_some(View::Metrics).or(self.focus.view);
        self.stage = Rc::new(view::stage(session, &Focus { view, ..self.focus.clone() }));
        // A new topic that sorts earlier must not take the stage.
        if let Some(topic) = self.stage.topic.as_ref().filter(|_| self.focus.topic.is_empty()) {
            self.focus.topic.clone_from(&topic.name);
        }
        if let Some(compared) = &mut self.compared {
            compared.refresh(&self.player.timeline, &self.focus);
        }
    }

    /// A ready scene opens with its set-up behind it, waits included.
    fn set_scene(&mut self) {
        let script = self.player.timeline.script();
        let Some(scene) = scenes::starting(script).filter(|it| it.script == script) else { return };
        self.player.apply(Playback::Finish);
        self.player.apply(Playback::Play);
        self.scene = Some((scene, self.player.timeline.end()));
    }
}
