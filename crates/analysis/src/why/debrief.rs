//! What really happened in a drill: how its fault led to the symptoms, and what each move did.

use std::collections::BTreeMap;
use std::mem::discriminant;

use highwater_engine::World;
use highwater_engine::actions::{Action, DiskAction};
use highwater_engine::ids::NoteId;
use highwater_engine::notes::{Decision, NoteKind, PartitionDecision};
use highwater_engine::time::Millis;
use highwater_session::Session;
use highwater_session::drill::Attempt;
use highwater_syntax::Keyword;

use super::outcomes::{MoveOutcome, outcomes};
use super::{Step, chain};
use crate::view::{EventReader, Tone};

#[derive(Clone, Debug, PartialEq)]
pub struct Debrief {
    /// From the fault to the alerts, oldest first.
    pub chain: Vec<Step>,
    pub moves: Vec<MoveOutcome>,
}

/// An event of the run's short story.
pub(super) struct Headline {
    pub note: NoteId,
    pub at: Millis,
    pub tone: Tone,
    pub text: String,
}

impl Debrief {
    /// None until a drill has been judged. What the last move led to is known only once `session`
    /// has run as far as the auditor watched.
    pub fn of(session: &Session) -> Option<Debrief> {
        let attempt = session.attempt()?;
        let (until, mut reader) = (attempt.judgement.as_ref()?.at, EventReader::default());
        let events = std::iter::from_fn(|| reader.next(session)).take_while(|it| it.at <= until);
        let headlines = Vec::from_iter(events.filter(|it| it.is_headline).filter_map(|event| {
            Some(Headline { note: event.note?, at: event.at, tone: event.tone, text: event.text })
        }));
        Some(Debrief {
            chain: chain_of_fault(session, attempt, &headlines),
            moves: outcomes(session, attempt, until, &headlines),
        })
    }
}

fn chain_of_fault(session: &Session, attempt: &Attempt, headlines: &[Headline]) -> Vec<Step> {
    let world = session.world();
    let of_fault =
        headlines.iter().filter(|it| attempt.is_of_fault(it.note) && !is_mending(world, it.note));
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

/// Something that is put right meanwhile is told only where a symptom has it among its causes.
fn is_mending(world: &World, note: NoteId) -> bool {
    use Action::{Disk, Heal, Resume, Start};
    matches!(
        kind_of(world, note),
        Some(
            NoteKind::Action(Start(_) | Resume(_) | Heal { .. } | Disk(_, DiskAction::Heal))
                | NoteKind::Decided(Decision::BrokerUnfenced(_))
        )
    )
}

/// What a note tells of. For a commit, that is its decision.
pub(super) fn kind_of(world: &World, note: NoteId) -> Option<&NoteKind> {
    match &world.notes().get(note)?.kind {
        NoteKind::Committed(decided) => kind_of(world, *decided),
        kind => Some(kind),
    }
}

/// A fault repeats itself, in each partition and with each record. Its own actions are all kept.
pub(super) fn first_of_each_kind<'a>(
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
    let (Some(one), Some(other)) = (kind_of(world, one), kind_of(world, other)) else {
        return false;
    };
    let way = |change: &PartitionDecision| {
        let (before, after) = (&change.before, &change.after);
        match before.leader == after.leader {
            true => (None, after.isr.len() > before.isr.len()),
            false => (Some(after.leader.is_some()), false),
        }
    };
    match (one, other) {
        (Decided(Decision::PartitionChanged(one)), Decided(Decision::PartitionChanged(other))) => {
            way(one) == way(other)
        }
        (Decided(one), Decided(other)) => discriminant(one) == discriminant(other),
        (Broker(one), Broker(other)) => discriminant(one) == discriminant(other),
        (Group(one), Group(other)) => discriminant(&one.event) == discriminant(&other.event),
        (one, other) => discriminant(one) == discriminant(other),
    }
}
