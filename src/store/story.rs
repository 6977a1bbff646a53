//! The latest events up to the moment in view, in words.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::rc::Rc;

use highwater_analysis::view::{EventReader, Tone};
use highwater_engine::ids::NoteId;
use highwater_engine::notes::NoteKind;
use highwater_session::Session;

use super::Store;
use crate::format::clock_in_seconds;

const ENTRIES_KEPT: usize = 200;
const MOST_NEWS_AT_ONCE: usize = 3;

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    /// The same for an event whenever the same run is read again.
    pub id: usize,
    pub at: u64,
    pub tone: Tone,
    pub text: String,
    /// The full sentence, where `text` is a short form of it.
    pub detail: Option<String>,
    /// It belongs in the short story that a newcomer reads.
    pub is_headline: bool,
    pub note: Option<NoteId>,
}

#[derive(Default)]
pub struct Story {
    /// Oldest first.
    pub entries: VecDeque<Rc<Entry>>,
    reader: EventReader,
}

impl Story {
    pub fn of(session: &Session) -> Story {
        let mut story = Story { entries: VecDeque::new(), reader: EventReader::recent(session) };
        story.read(session);
        story
    }

    pub fn latest(&self) -> Option<&Rc<Entry>> {
        self.entries.back()
    }

    /// Takes in what is new. Returns the moment of the latest event that is worth slowing down for.
    pub fn read(&mut self, session: &Session) -> Option<u64> {
        let mut decisive_at = None;
        while let Some(event) = self.reader.next(session) {
            decisive_at = event.decisive.then_some(event.at).or(decisive_at);
            if self.entries.len() == ENTRIES_KEPT {
                self.entries.pop_front();
            }
            self.entries.push_back(Rc::new(Entry {
                id: self.reader.count(),
                at: event.at,
                tone: event.tone,
                text: event.text,
                detail: event.detail,
                is_headline: event.is_headline,
                note: event.note,
            }));
        }
        decisive_at
    }
}

impl Store {
    /// The moment before which all is set-up, and no part of the story.
    pub(super) fn story_start(&self) -> u64 {
        let challenge_set_at = self.course.visit.as_ref().map_or(0, |visit| visit.set_at);
        self.fault_at().unwrap_or(self.run.set_at().max(challenge_set_at))
    }

    /// The headlines since the scene was set, or every event.
    pub fn story(&self, in_full: bool) -> Vec<Rc<Entry>> {
        if self.is_truth_hidden() {
            return Vec::new();
        }
        let start = self.story_start();
        // A click may come in the very millisecond in which the scene is set.
        let is_after_set_up = |entry: &Entry| {
            entry.at > start
                || entry.at == start && matches!(entry.tone, Tone::Action | Tone::Output)
        };
        let is_told = |entry: &&Rc<Entry>| in_full || entry.is_headline && is_after_set_up(entry);
        let told: Vec<_> = self.run.player.story.entries.iter().filter(is_told).cloned().collect();
        if in_full {
            told
        } else {
            told.chunk_by(|a, b| self.repeats(a, b)).flat_map(folded).collect()
        }
    }

    /// A zombie leader loses, and a stuck producer fails, one record after another.
    fn repeats(&self, earlier: &Entry, later: &Entry) -> bool {
        let kind = |entry: &Entry| Some(&self.session().world().notes().get(entry.note?)?.kind);
        earlier.tone == later.tone
            && matches!(
                (kind(earlier), kind(later)),
                (Some(NoteKind::Audit(_)), Some(NoteKind::Audit(_)))
                    | (Some(NoteKind::Producer(_)), Some(NoteKind::Producer(_)))
            )
    }
}

/// The first of a series of like events, and a count of the others.
fn folded(series: &[Rc<Entry>]) -> Vec<Rc<Entry>> {
    let [first, second, .., last] = series else { return series.to_vec() };
    let count = series.len() - 1;
    let text = t!("{count} more like it, the latest at {time}.", time = clock_in_seconds(last.at));
    vec![first.clone(), Rc::new(Entry { text, detail: None, note: None, ..**second })]
}

/// The few of `entries` to read aloud, in the order that they happened. Losses are chosen first,
/// then headlines, then faults.
pub fn gravest_news(mut entries: Vec<Rc<Entry>>, known: &[Rc<Entry>]) -> Vec<Rc<Entry>> {
    let is_known = |entry: &Entry| known.iter().any(|it| (it.id, it.at) == (entry.id, entry.at));
    entries.retain(|entry| entry.tone != Tone::Output && !is_known(entry));
    entries.sort_by_key(|it| {
        Reverse((it.tone == Tone::Loss, it.is_headline, it.tone == Tone::Fault, it.id))
    });
    entries.truncate(MOST_NEWS_AT_ONCE);
    entries.sort_by_key(|entry| entry.id);
    entries
}
