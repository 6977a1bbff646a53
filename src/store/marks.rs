//! The events that the timeline shows.

use highwater_session::timeline::MarkKind;

use super::Store;

/// Marks closer together than this share of the timeline are shown as their gravest.
const PLACES: u64 = 90;

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub at: u64,
    pub shape: MarkShape,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkShape {
    Event(MarkKind),
    /// Where two compared runs first differ.
    Divergence,
}

impl MarkShape {
    pub fn name(self) -> &'static str {
        match self {
            MarkShape::Event(kind) => kind.name(),
            MarkShape::Divergence => "divergence",
        }
    }
}

impl Store {
    /// The marks since the scene was set, worded in the current language.
    pub fn marks(&self) -> Vec<Mark> {
        let (timeline, start) = (self.timeline(), self.story_start());
        let width = timeline.end() / PLACES + 1;
        let all = if self.is_truth_hidden() { &[] } else { timeline.marks() };
        let since_set_up = &all[all.partition_point(|mark| mark.at < start)..];
        let neighbours = since_set_up.chunk_by(|a, b| a.at / width == b.at / width);
        let gravest =
            neighbours.filter_map(|near| near.iter().rev().max_by_key(|it| it.kind as u8));
        let events = gravest.map(|mark| Mark {
            at: mark.at,
            shape: MarkShape::Event(mark.kind),
            text: mark.text(timeline.head()),
        });
        let divergence = self.divergence_at().map(|at| Mark {
            at,
            shape: MarkShape::Divergence,
            text: t!("First divergence"),
        });
        events.chain(divergence).collect()
    }

    pub fn divergence_at(&self) -> Option<u64> {
        Some(self.run.compared.as_ref()?.comparison.divergence()?.at)
    }
}
