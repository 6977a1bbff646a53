//! The engine's notes and the script's output, merged into one list in the order they happened.

use highwater_engine::World;
use highwater_engine::actions::Action;
use highwater_engine::ids::{HostId, NoteId};
use highwater_engine::notes::{Decision, Note, NoteKind};
use highwater_session::{Activity, Output, OutputKind, Session};
use highwater_wording::{self as wording, Importance};

use super::headlines::is_headline;

pub struct Event {
    pub at: u64,
    pub tone: Tone,
    pub text: String,
    /// The event in full, with its reasons and configs, where `text` is a short form of it.
    pub detail: Option<String>,
    /// Worth slowing down for: a process is killed, a leader changes, or records are lost.
    pub decisive: bool,
    /// Part of the short story of the run. The others are finer detail, or belong to the set-up.
    pub is_headline: bool,
    pub note: Option<NoteId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// What the user did.
    Action,
    Notable,
    Fault,
    Loss,
    /// What a tool or `print` wrote.
    Output,
}

/// Remembers how far a session's events have been read.
#[derive(Clone, Default)]
pub struct EventReader {
    notes: u32,
    /// The client that was last given new configs, and when.
    reconfigured: Option<(HostId, u64)>,
    outputs: usize,
    /// The last host to have been added, of those seen to start.
    newest_host: Option<HostId>,
}

/// How far back a reader looks after a jump.
const RECENT_NOTES: u32 = 2_000;
const RECENT_OUTPUTS: usize = 200;

impl EventReader {
    /// Skips what is too old for a list of the latest events.
    pub fn recent(session: &Session) -> Self {
        let notes = session.world().notes().next_id().number().saturating_sub(RECENT_NOTES);
        let outputs = session.output().len().saturating_sub(RECENT_OUTPUTS);
        Self { notes, outputs, ..Self::default() }
    }

    /// Differs after each event.
    pub fn count(&self) -> usize {
        self.notes as usize + self.outputs
    }

    pub fn next(&mut self, session: &Session) -> Option<Event> {
        loop {
            let notes = session.world().notes();
            let next = notes.since(NoteId::numbered(self.notes)).next();
            self.notes = next.map_or(self.notes, |(id, _)| id.number());
            let note = next.map(|(_, note)| note);
            let output = session.output().get(self.outputs);
            let event = match output.filter(|it| note.is_none() || it.next_note <= self.notes) {
                Some(output) => {
                    self.outputs += 1;
                    printed(output).filter(|_| !is_streamed(session, output))
                }
                None => {
                    let event = self.noted(session, NoteId::numbered(self.notes), note?);
                    self.notes += 1;
                    event
                }
            };
            if event.is_some() {
                return event;
            }
        }
    }

    /// Changing a client's configs stops and starts it, but the user did one thing.
    fn noted(&mut self, session: &Session, id: NoteId, note: &Note) -> Option<Event> {
        match note.kind {
            NoteKind::Action(Action::Reconfigure { host, .. }) => {
                self.reconfigured = Some((host, note.at))
            }
            NoteKind::Action(Action::Stop(host) | Action::Start(host))
                if self.reconfigured == Some((host, note.at)) =>
            {
                return None;
            }
            _ => {}
        }
        let is_newcomer = matches!(note.kind, NoteKind::Started) && note.host > self.newest_host;
        if is_newcomer {
            self.newest_host = note.host;
        }
        let is_users = is_newcomer || matches!(note.kind, NoteKind::Action(_));
        worded(session, id, note, is_users && !session.is_set_up(id))
    }
}

/// What a consumer prints in the console would crowd every event out.
fn is_streamed(session: &Session, output: &Output) -> bool {
    session.activity(output.line) == Activity::Printing
        && session.statements().iter().any(|it| it.line == output.line && it.background)
}

fn printed(output: &Output) -> Option<Event> {
    let tone = match output.kind {
        OutputKind::Held(_) | OutputKind::Answer { .. } | OutputKind::Scene(_) => return None,
        // The debrief tells it.
        OutputKind::Drill(_) => return None,
        OutputKind::Caption { .. } | OutputKind::Question(_) => Tone::Notable,
        OutputKind::Fact { .. } | OutputKind::Tool(_) => Tone::Output,
        _ => Tone::Fault,
    };
    let text = output.to_string().trim_end().to_string();
    (!text.is_empty()).then_some(Event {
        at: output.at,
        tone,
        text,
        detail: None,
        decisive: false,
        is_headline: true,
        note: None,
    })
}

/// What the user did is always told, however routine it is to the cluster.
fn worded(session: &Session, id: NoteId, note: &Note, is_users: bool) -> Option<Event> {
    let (world, is_set_up) = (session.world(), session.is_set_up(id));
    let sentence = wording::is_event(note).then(|| session.describe(id, note))?;
    let tone = match sentence.importance {
        _ if is_users => Tone::Action,
        Importance::Routine => return None,
        Importance::Notable => Tone::Notable,
        Importance::Fault => Tone::Fault,
        Importance::Loss => Tone::Loss,
    };
    let decisive = tone == Tone::Loss || is_turning_point(world, &note.kind);
    let is_headline = is_users
        || is_headline(world, &note.kind, sentence.importance)
            && (!is_set_up || sentence.importance >= Importance::Fault);
    let (text, detail) = match is_headline.then(|| wording::brief(world, note)).flatten() {
        Some(brief) => (brief, Some(sentence.text)),
        None => (sentence.text, None),
    };
    Some(Event { at: note.at, tone, text, detail, decisive, is_headline, note: Some(id) })
}

fn is_turning_point(world: &World, kind: &NoteKind) -> bool {
    match kind {
        NoteKind::Action(action) => matches!(action, Action::Kill(_) | Action::PowerOff(_)),
        NoteKind::Committed(decided) => {
            world.notes().get(*decided).is_some_and(|note| is_turning_point(world, &note.kind))
        }
        NoteKind::Decided(Decision::PartitionChanged(change)) => {
            change.before.leader != change.after.leader
        }
        _ => false,
    }
}
