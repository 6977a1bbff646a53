//! The opening scene's demonstration: kill the leader under acks=1, then again under acks=all.
//!
//! Where the visitor is follows from the script and the moment in view, so rewinding, undoing and
//! reloading need no care.

use std::sync::LazyLock;

use highwater_analysis::view::{Broker, ReplicaRole, Stage};
use highwater_engine::ids::NodeId;
use highwater_session::Session;
use highwater_session::timeline::MarkKind;
use highwater_syntax::Lookup;
use highwater_syntax::View;
use highwater_syntax::format_duration;

use super::scenes::{OPENING, Scene};
use super::{Action, Caption, NextMove, Playback, Refused, Store, Tone};

const KILL_LEADER: &str = "kill b1";
/// A replay starts this long before its kill, so that the kill is seen.
const RUN_UP_MS: u64 = 2_500;
/// How much later than a kill that lost nothing to look for one that does.
const LATER_BY_MS: [u64; 4] = [1_200, 700, 1_700, 300];
/// Well past the failover.
const OUTCOME_WITHIN_MS: u64 = 15_000;

/// The opening scene, but for its acks.
pub static WITH_ACKS_ALL: LazyLock<Scene> = LazyLock::new(|| Scene {
    script: OPENING.script.replace("acks=1", "acks=all").leak(),
    ..OPENING
});

#[derive(Clone, Copy, PartialEq)]
pub enum DemoAction {
    /// Replays the visitor's kill, at the same moment, with acks=all.
    RetryWithAcksAll,
    /// Replays it at a moment that does lose records.
    KillLater,
}

impl Store {
    pub(super) fn reduce_demo(&mut self, action: DemoAction) -> Result<(), Refused> {
        let Some(waited) = self.wait_before_kill() else { return Ok(()) };
        let (scene, waited) = match action {
            DemoAction::RetryWithAcksAll => (&*WITH_ACKS_ALL, waited),
            DemoAction::KillLater => {
                let mut later = LATER_BY_MS.into_iter().map(|by| waited + by);
                (
                    &OPENING,
                    later.find(|waited| loses(&killing(&OPENING, *waited))).unwrap_or(waited),
                )
            }
        };
        self.open(&killing(scene, waited))?;
        self.run.player.seek(scene.set_at() + waited.saturating_sub(RUN_UP_MS));
        Ok(())
    }

    /// None once the visitor has done anything but kill the leader.
    pub(super) fn demo_caption(&self) -> Option<Caption> {
        let scene = self.run.scene().filter(|scene| scene.question == OPENING.question)?;
        // Its words are about brokers, which the other views do not draw.
        if !matches!(self.stage().view, View::Logs | View::Cluster) {
            return None;
        }
        let waits_for_all = *scene != OPENING;
        match scene.moves_in(self.session())[..] {
            [] => Some(self.before_the_kill(waits_for_all)),
            [kill] if kill.plain() == KILL_LEADER => Some(self.after_the_kill(waits_for_all)),
            _ => None,
        }
    }

    fn before_the_kill(&self, waits_for_all: bool) -> Caption {
        let is_replay = self.timeline().script().contains(KILL_LEADER);
        let text = match (waits_for_all, is_replay) {
            (false, false) => t!(
                "With acks=1, the leader acknowledges each record before the followers have copied it. What if it dies now?"
            ),
            (false, true) => {
                t!("Broker 1 is about to be killed. Watch the records that only it has.")
            }
            (true, false) => t!(
                "With acks=all, the leader acknowledges a record only when the followers have it too. What if it dies now?"
            ),
            (true, true) => t!(
                "The same run with acks=all: a record is acknowledged only when the followers have it too. Here comes the same kill."
            ),
        };
        let kill = NextMove::new(&t!("Kill the leader"), Action::Act(KILL_LEADER.into()));
        Caption { next_move: (!is_replay).then_some(kill), ..Caption::new(Tone::Info, &text) }
    }

    fn after_the_kill(&self, waits_for_all: bool) -> Caption {
        let stage = self.stage();
        let (lost, offer) = (stage.counters.lost, |label: String, action: DemoAction| {
            NextMove::new(&label, action.into())
        });
        let Some(leader) = new_leader(stage) else {
            let text = t!(
                "Broker 1 is dead, but the controller only sees that its heartbeats have stopped. It picks a new leader after 9 s of silence."
            );
            let go_on = NextMove::new(&t!("Continue"), Playback::Play.into());
            let next_move = (!self.run.player.playing).then_some(go_on);
            return Caption { next_move, ..Caption::new(Tone::Warn, &text) };
        };
        if lost > 0 {
            let text = t!(
                "Broker 1 acknowledged {lost} {lost|record|records} that nobody else had. Broker {leader} leads now, without {lost|it|them}."
            );
            Caption::new(Tone::Bad, &text)
                .offering(offer(t!("Try again with acks=all"), DemoAction::RetryWithAcksAll))
        } else if waits_for_all {
            let text = t!(
                "Nothing is lost. What only broker 1 had was never acknowledged, so the producer sends it again to broker {leader}."
            );
            Caption::new(Tone::Good, &text).offering(NextMove::more_scenarios())
        } else {
            let text = t!(
                "Nothing is lost, by luck: the followers had fetched every record just before the kill."
            );
            Caption::new(Tone::Info, &text)
                .offering(offer(t!("Kill it a moment later"), DemoAction::KillLater))
        }
    }

    /// From the moment that the scene was set to the visitor's first move.
    fn wait_before_kill(&self) -> Option<u64> {
        let set_at = self.run.set_at();
        let mut marks = self.timeline().marks().iter();
        Some(marks.find(|mark| mark.kind == MarkKind::Action && mark.at >= set_at)?.at - set_at)
    }
}

/// The broker that has taken over, once it knows so itself. Only then is a loss counted.
fn new_leader(stage: &Stage) -> Option<NodeId> {
    let leads = |broker: &&Broker| {
        let mut replicas = broker.replicas.iter().flatten();
        !broker.process.life.is_down()
            && replicas.any(|it| it.role == ReplicaRole::Leader && it.belief.is_none())
    };
    stage.brokers.iter().find(leads)?.process.id
}

fn killing(scene: &Scene, after_ms: u64) -> String {
    format!("{}wait {}\n{KILL_LEADER}\n", scene.script, format_duration(after_ms.max(1)))
}

fn loses(script: &str) -> bool {
    Session::new(script, None).is_ok_and(|mut session| {
        session.finish();
        session.advance(session.now() + OUTCOME_WITHIN_MS, u32::MAX);
        session.read(&Lookup::Lost("orders".into())).is_ok_and(|lost| lost.as_number() != Some(0))
    })
}
