//! The ready scenes of the Scenarios gallery. Each asks a question, and guides a visitor through
//! the moves that answer it. Their scripts are in scenes/.

mod clients;
mod controllers;
mod replicas;

pub use replicas::OPENING;

use highwater_session::Session;
use highwater_session::timeline::MarkKind;
use highwater_syntax::{self as syntax, Statement};
use highwater_wording::language::{phrase, translate};

use super::judging::{changes_nothing, holds};
use super::{Action, Caption, NextMove, Store, Tone, hints};

/// Every step comes true well within this. One that has not was overtaken, as by an early move.
const LONGEST_STEP_MS: u64 = 90_000;

/// Each heading, and its scenes.
pub static GALLERY: [(&str, &[&Scene]); 3] = [
    (
        phrase("Replicas and lost records"),
        &[
            &OPENING,
            &replicas::TWO_BROKERS_DOWN,
            &replicas::SLOW_FOLLOWER,
            &replicas::ZOMBIE_LEADER,
        ],
    ),
    (
        phrase("Controllers and elections"),
        &[
            &controllers::CONTROLLER_FAILOVER,
            &controllers::QUORUM_LOST,
            &controllers::UNCLEAN_ELECTION,
            &controllers::ROLLING_RESTART,
        ],
    ),
    (
        phrase("Producers and consumers"),
        &[
            &clients::DUPLICATE,
            &clients::REBALANCE,
            &clients::CONSUMER_CRASH,
            &clients::HOT_KEY,
            &clients::OPEN_TRANSACTION,
        ],
    ),
];

/// All of its words are English, and go through `translate`.
#[derive(Debug, PartialEq)]
pub struct Scene {
    pub question: &'static str,
    pub summary: &'static str,
    pub script: &'static str,
    /// The first is told at once, and each later one after the move of the one before.
    pub steps: &'static [Step],
}

#[derive(Debug, PartialEq)]
pub struct Step {
    /// The conditions under which its words are true, as `expect` takes them.
    pub when: &'static [&'static str],
    pub tone: Tone,
    pub text: &'static str,
    /// The words on its button, and the script lines behind it.
    pub next_move: Option<(&'static str, &'static str)>,
}

/// The scene that a script starts with.
pub fn starting(script: &str) -> Option<&'static Scene> {
    let listed = GALLERY.iter().flat_map(|(_, scenes)| scenes.iter().copied());
    listed.chain([&*super::demo::WITH_ACKS_ALL]).find(|scene| scene.last_line_in(script).is_some())
}

/// The lines that bear on a run, with their numbers. It is the same scene in any view.
fn lines_that_run(script: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(script.lines()).filter(|(_, line)| !line.starts_with("view "))
}

impl Scene {
    /// The number of the line at which this scene ends in `script`, if the script starts with it.
    fn last_line_in(&self, script: &str) -> Option<u32> {
        let mut lines = lines_that_run(script);
        lines_that_run(self.script).try_fold(0, |_, (_, own)| {
            lines.next().filter(|(_, line)| *line == own).map(|(number, _)| number)
        })
    }

    /// The moment at which its script ends.
    pub fn set_at(&self) -> u64 {
        let mut session = Session::new(self.script, None).expect("the tests play each scene");
        session.finish();
        session.now()
    }

    /// What has been done in `session` since the scene was set. Waiting and looking are no moves.
    pub(super) fn moves_in<'a>(&self, session: &'a Session) -> Vec<&'a Statement> {
        let own_lines = self.last_line_in(session.script()).unwrap_or(0);
        let reached = session.current_line().unwrap_or(u32::MAX);
        let is_move = |it: &&Statement| {
            (own_lines + 1..=reached).contains(&it.line) && !changes_nothing(&it.command)
        };
        session.statements().iter().filter(is_move).collect()
    }

    /// The step that `session` is at, unless it has left the scene's moves for its own.
    fn step_of(&self, session: &Session) -> Option<&'static Step> {
        let moves = self.moves_in(session);
        let mut made = moves.as_slice();
        for step in self.steps {
            if made.is_empty() {
                return Some(step);
            }
            // The same lines may come from the stage's own buttons, in any order.
            let expected = syntax::parse(step.next_move?.1).ok()?;
            let (these, later) = made.split_at_checked(expected.len())?;
            if !expected.iter().all(|line| these.iter().any(|it| it.command == line.command)) {
                return None;
            }
            made = later;
        }
        None
    }
}

impl Store {
    /// The scene's own words, while the visitor follows its moves. Until they are true, it tells
    /// only of trouble, since any suggestion would lead away from the answer.
    pub(super) fn scene_caption(&self) -> Option<Caption> {
        let session = self.session();
        let step = self.run.scene()?.step_of(session)?;
        let next_move = match step.next_move {
            Some((label, lines)) => NextMove::new(translate(label), Action::Act(lines.into())),
            None => NextMove::more_scenarios(),
        };
        if step.when.iter().all(|condition| holds(session, condition)) {
            return Some(Caption::new(step.tone, translate(step.text)).offering(next_move));
        }
        let meanwhile = || Caption::new(Tone::Plain, &t!("Watch what follows from that…"));
        (self.since_last_move()? < LONGEST_STEP_MS)
            .then(|| hints::harm(self.stage()).unwrap_or_else(meanwhile))
    }

    fn since_last_move(&self) -> Option<u64> {
        let now = self.session().now();
        let mut marks = self.timeline().marks().iter();
        Some(now - marks.rfind(|mark| mark.kind == MarkKind::Action && mark.at <= now)?.at)
    }
}
