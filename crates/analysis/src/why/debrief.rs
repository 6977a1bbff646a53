//! What really happened in a drill: how its fault led to the symptoms, and what each move did.

use std::collections::BTreeMap;
use std::mem::discriminant;

use highwater_engine::World;
use highwater_engine::actions::Action;
use highwater_engine::ids::NoteId;
use highwater_engine::notes::NoteKind;
use highwater_session::Session;
use highwater_session::drill::{Attempt, Move};
use highwater_syntax::Keyword;

use super::{Step, chain, is_users};
use crate::view::{EventReader, Tone};

const EFFECTS_TOLD: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Debrief {
    /// From the fault to the alerts, oldest first.
    pub chain: Vec<Step>,
    pub moves: Vec<MoveOutcome>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MoveOutcome {
    pub made: Move,
    /// The main events that it led to, oldest first.
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub text: String,
    pub is_loss: bool,
    /// The move is among its causes. Otherwise it is good news that came after the move.
    pub is_traced: bool,
}

/// An event of the run's short story.
struct Headline {
    note: NoteId,
    tone: Tone,
    text: String,
}

impl Debrief {
    /// None until a drill has been judged. What the last move led to is known only once `session`
    /// has run as far as the auditor watched.
    pub fn of(session: &Session) -> Option<Debrief> {
        let attempt = session.attempt()?;
        let (until, mut reader) = (attempt.judgement.as_ref()?.at, EventReader::default());
        let events = std::iter::from_fn(|| reader.next(session)).take_while(|it| it.at <= until);
        let headlines = Vec::from_iter(events.filter(|it| it.is_headline).filter_map(|event| {
            Some(Headline { note: event.note?, tone: event.tone, text: event.text })
        }));
        Some(Debrief {
            chain: chain_of_fault(session, attempt, &headlines),
            moves: outcomes(session.world(), &attempt.moves, &headlines),
        })
    }
}

fn chain_of_fault(session: &Session, attempt: &Attempt, headlines: &[Headline]) -> Vec<Step> {
    let world = session.world();
    let of_fault = headlines.iter().filter(|it| attempt.is_of_fault(it.note));
    let symptoms = Vec::from_iter(first_of_each_kind(world, of_fault).map(|it| Some(it.note)));
    let mut steps = chain(session, &symptoms);
    steps.retain(|step| step.at >= attempt.fault.at);

    let on_call_at = attempt.hand_over.map_or(session.now(), |moment| moment.at);
    let mut first_fired = BTreeMap::new();
    for episode in session.monitoring().alerts.episodes() {
        if let Some(at) = episode.fired_at.filter(|at| (attempt.fault.at..=on_call_at).contains(at))
        {
            let first = first_fired.entry(episode.alert).or_insert(at);
            *first = at.min(*first);
        }
    }
    let told = |at, text| Step { at, text, is_users: false };
    if first_fired.is_empty() {
        steps.push(told(on_call_at, t!("No alert has fired by the time that you are called.")));
    }
    for (alert, at) in first_fired {
        steps.push(told(at, t!("The alert {} fires.", alert.word())));
    }
    steps.sort_by_key(|step| step.at);
    steps
}

/// A fault repeats itself, in each partition and with each record. Its own actions are all kept.
fn first_of_each_kind<'a>(
    world: &World,
    headlines: impl Iterator<Item = &'a Headline>,
) -> impl Iterator<Item = &'a Headline> {
    let mut seen = Vec::new();
    headlines.filter(move |headline| {
        let is_repeat = seen.iter().any(|&earlier| are_alike(world, earlier, headline.note));
        let is_first = headline.tone == Tone::Action || !is_repeat;
        seen.extend(is_first.then_some(headline.note));
        is_first
    })
}

/// Whether two notes tell the same kind of event.
fn are_alike(world: &World, one: NoteId, other: NoteId) -> bool {
    use NoteKind::*;
    let (Some(one), Some(other)) = (world.notes().get(one), world.notes().get(other)) else {
        return false;
    };
    match (&one.kind, &other.kind) {
        (Committed(one), Committed(other)) => are_alike(world, *one, *other),
        (Decided(one), Decided(other)) => discriminant(one) == discriminant(other),
        (Broker(one), Broker(other)) => discriminant(one) == discriminant(other),
        (Group(one), Group(other)) => discriminant(&one.event) == discriminant(&other.event),
        (one, other) => discriminant(one) == discriminant(other),
    }
}

fn outcomes(world: &World, moves: &[Move], headlines: &[Headline]) -> Vec<MoveOutcome> {
    let origins = origins(world, moves);
    let origin = |headline: &Headline| {
        // What a repair lets go on, such as a follower's fetching, does not know why it can.
        let recovery = || {
            let is_earlier = |made: &Move| !made.is_idle && made.moment.next_note <= headline.note;
            moves.iter().rposition(is_earlier).filter(|_| headline.tone == Tone::Notable)
        };
        origins.get(&headline.note).copied().or_else(recovery)
    };
    let outcome = |(index, made): (usize, &Move)| {
        let own =
            headlines.iter().filter(|it| it.tone != Tone::Action && origin(it) == Some(index));
        let mut told = Vec::from_iter(first_of_each_kind(world, own));
        told.sort_by_key(|it| it.tone != Tone::Loss);
        told.truncate(EFFECTS_TOLD);
        told.sort_by_key(|it| it.note);
        let effect = |it: &Headline| Effect {
            text: it.text.clone(),
            is_loss: it.tone == Tone::Loss,
            is_traced: origins.contains_key(&it.note),
        };
        MoveOutcome { made: made.clone(), effects: told.into_iter().map(effect).collect() }
    };
    moves.iter().enumerate().map(outcome).collect()
}

/// For each note that has a move among its causes, the index of the latest such move.
fn origins(world: &World, moves: &[Move]) -> BTreeMap<NoteId, usize> {
    let mut origins = BTreeMap::new();
    let Some(first) = moves.first() else { return origins };
    // A client's new settings are not to blame for what its old process does while it closes.
    let mut awaiting_restart: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (id, note) in world.notes().since(first.moment.next_note) {
        let latest = || moves.iter().rposition(|made| made.moment.next_note <= id);
        let inherited = note.causes.iter().filter_map(|cause| origins.get(cause).copied()).max();
        let origin = if is_users(note) { latest() } else { inherited };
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
    origins
}
