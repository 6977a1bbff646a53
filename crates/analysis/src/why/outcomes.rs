//! What each move of a drill changed, and what followed it.

use std::collections::BTreeMap;

use highwater_engine::World;
use highwater_engine::actions::Action;
use highwater_engine::ids::{HostId, NoteId};
use highwater_engine::notes::{Decision, NoteKind, RaftNote};
use highwater_engine::time::Millis;
use highwater_session::Session;
use highwater_session::drill::{Attempt, Move, Waste};
use highwater_syntax::{Alert, Keyword};
use highwater_wording::phrases;

use super::debrief::{Headline, first_of_each_kind, kind_of};
use super::is_users;
use crate::view::Tone;

const EVENTS_TOLD: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct MoveOutcome {
    pub made: Move,
    /// What it changed, and the main events that followed, oldest first.
    pub effects: Vec<Effect>,
    /// The texts of the goals that have held from after this move on.
    pub goals_met: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub at: Millis,
    pub text: String,
    pub is_loss: bool,
    /// The move is among its causes. Otherwise it only came after the move.
    pub is_traced: bool,
}

/// Tells of the time as far as `until`.
pub(super) fn outcomes(
    session: &Session,
    attempt: &Attempt,
    until: Millis,
    headlines: &[Headline],
) -> Vec<MoveOutcome> {
    let (world, moves) = (session.world(), &attempt.moves);
    let origins = origins(world, moves);
    let origin =
        |it: &Headline| origins.get(&it.note).copied().or_else(|| follows(world, moves, it));
    let last_before = |at| moves.iter().rposition(|it| can_have_helped(it) && it.moment.at < at);
    let recoveries = recoveries(session, attempt, until);
    let goals = attempt.judgement.iter().flat_map(|it| &it.goals).zip(&attempt.watch.met_since);
    let outcome = |(index, made): (usize, &Move)| {
        let own = headlines.iter().filter(|it| !made.is_idle() && origin(it) == Some(index));
        let effect = |it: &Headline| Effect {
            at: it.at,
            text: it.text.clone(),
            is_loss: it.tone == Tone::Loss,
            is_traced: origins.contains_key(&it.note),
        };
        let mut effects = Vec::from_iter(main_events(world, own).into_iter().map(effect));
        effects.extend(recoveries.iter().filter(|it| last_before(it.at) == Some(index)).cloned());
        effects.sort_by_key(|it| it.at);
        let met = goals
            .clone()
            .filter(|((_, is_met), since)| *is_met && since.and_then(last_before) == Some(index));
        let goals_met = met.map(|((text, _), _)| text.clone()).collect();
        MoveOutcome { made: made.clone(), effects, goals_met }
    };
    moves.iter().enumerate().map(outcome).collect()
}

fn main_events<'a>(world: &World, all: impl Iterator<Item = &'a Headline>) -> Vec<&'a Headline> {
    let mut told = Vec::from_iter(first_of_each_kind(world, all));
    told.sort_by_key(|it| {
        (!matches!(it.tone, Tone::Action | Tone::Loss), !is_turning_point(world, it.note))
    });
    told.truncate(EVENTS_TOLD);
    told.sort_by_key(|it| it.note);
    told
}

/// An exit, an election or a change of an ISR.
fn is_turning_point(world: &World, note: NoteId) -> bool {
    matches!(
        kind_of(world, note),
        Some(
            NoteKind::Exited(_)
                | NoteKind::Raft(RaftNote::BecameLeader { .. })
                | NoteKind::Decided(Decision::PartitionChanged(_))
        )
    )
}

fn can_have_helped(made: &Move) -> bool {
    !matches!(made.waste, Some(Waste::NoChange | Waste::EndedAgain))
}

/// The move under which an event is told that has none among its causes. What a repair lets go on,
/// such as a follower's fetching, does not know why it can. The fault's own repeats are left out.
fn follows(world: &World, moves: &[Move], headline: &Headline) -> Option<usize> {
    let is_news = matches!(headline.tone, Tone::Notable | Tone::Loss)
        || is_turning_point(world, headline.note);
    let is_earlier = |made: &Move| can_have_helped(made) && made.moment.next_note <= headline.note;
    let broker = broker_coming_back(world, headline.note);
    let concerns = |made: &Move| made.process.zip(broker).is_none_or(|(one, other)| one == other);
    let latest = moves.iter().rposition(|made| is_earlier(made) && concerns(made));
    latest.or_else(|| moves.iter().rposition(is_earlier)).filter(|_| is_news)
}

/// The broker that is unfenced, or that joins an ISR.
fn broker_coming_back(world: &World, note: NoteId) -> Option<HostId> {
    let id = match kind_of(world, note)? {
        NoteKind::Decided(Decision::BrokerUnfenced(id)) => id,
        NoteKind::Decided(Decision::PartitionChanged(change)) => {
            change.after.isr.iter().find(|id| !change.before.isr.contains(id))?
        }
        _ => return None,
    };
    world.node(*id).map(|host| host.id)
}

/// The good news that is no event in the cluster: writes that flow again, and alerts that resolve.
fn recoveries(session: &Session, attempt: &Attempt, until: Millis) -> Vec<Effect> {
    let flowing = attempt.watch.writes.iter().filter_map(|writes| {
        let who = phrases::host(session.world(), writes.producer);
        Some((writes.resumed_at?, t!("The writes of {who} succeed again.")))
    });
    let resolved = Alert::ALL.iter().filter_map(|&alert| {
        let episodes = session.monitoring().alerts.episodes().filter(|it| it.alert == alert);
        let fired = episodes.filter(|it| it.fired_at.is_some_and(|at| at <= until));
        let at = fired.map(|it| it.resolved_at.unwrap_or(Millis::MAX)).max()?;
        (at <= until).then(|| (at, t!("The alert {} resolves.", alert.word())))
    });
    let effect = |(at, text)| Effect { at, text, is_loss: false, is_traced: false };
    flowing.chain(resolved).map(effect).collect()
}

/// For each note that has a move among its causes, the index of the latest such move.
fn origins(world: &World, moves: &[Move]) -> BTreeMap<NoteId, usize> {
    let mut origins = BTreeMap::new();
    let Some(first) = moves.first() else { return origins };
    // A client's new settings are not to blame for what its old process does while it closes.
    let mut awaiting_restart: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (id, note) in world.notes().since(first.moment.next_note) {
        let is_earlier = |made: &Move| made.moment.next_note <= id;
        let inherited = note.causes.iter().filter_map(|cause| origins.get(cause).copied()).max();
        let failed_start = |made: &Move| {
            is_earlier(made) && made.waste == Some(Waste::EndedAgain) && made.process == note.host
        };
        let origin = match note.kind {
            _ if is_users(note) => moves.iter().rposition(is_earlier),
            // Its cause is the fault, which the start has run into again.
            NoteKind::Exited(_) => inherited.max(moves.iter().rposition(failed_start)),
            // A broker's return names what took it down, which is not what brought it back.
            _ => inherited.filter(|&index| {
                let (made, broker) = (&moves[index], broker_coming_back(world, id));
                broker.is_none() || made.process != broker || made.is_start && can_have_helped(made)
            }),
        };
        let traced = origin.map(|index| (id, index));
        match note.kind {
            NoteKind::Action(Action::Reconfigure { host, .. }) => {
                awaiting_restart.entry(Some(host)).or_default().extend(traced)
            }
            NoteKind::Action(Action::Stop(host) | Action::Start(host))
                if awaiting_restart.contains_key(&Some(host)) =>
            {
                awaiting_restart.entry(Some(host)).or_default().extend(traced)
            }
            NoteKind::Started => {
                origins.extend(awaiting_restart.remove(&note.host).unwrap_or_default());
                origins.extend(traced);
            }
            _ => origins.extend(traced),
        }
    }
    // Settings that no process has taken up were changed all the same.
    origins.extend(awaiting_restart.into_values().flatten());
    origins
}
