//! A reader's lane under a row: its work, its position and its committed offset.

use highwater_analysis::view::group_board::{Claim, Handover, Hold, Lane, Locks, Protocol, Window};
use highwater_analysis::view::{Standstill, Tally, WorkState};
use yew::prelude::*;

use super::strip::{At, strip};
use super::work;
use crate::format::{self, number};
use crate::hooks::use_language;
use crate::states::{Tone, work_description};
use crate::store::Subject;
use crate::store::views::groups::Port;
use crate::views::parts::access::{Askable, askable};
use crate::views::parts::flag;
use crate::views::parts::tag::{countdown, note, tag};

#[derive(Properties, PartialEq)]
pub struct ReaderLaneProps {
    pub lane: Lane,
    pub partition: String,
    pub window: Window,
    pub end: i64,
    pub colour: usize,
    /// The row has no other lane, so this one needs no name.
    pub is_alone: bool,
    pub shows_commits: bool,
}

#[component]
pub fn ReaderLane(props: &ReaderLaneProps) -> Html {
    use_language();
    let ReaderLaneProps { lane, partition, window, end, is_alone, .. } = props;
    let port = Port::Lane { partition: partition.clone(), reader: lane.reader.clone() };
    let committed = lane.progress.committed.filter(|_| props.shows_commits);
    let positions = lane.claims.iter().filter_map(|it| Some((it, it.position?)));
    let worked_to = lane.progress.work.last().map(|work| work.offset + 1);
    let is_unreadable = |offset: i64| {
        lane.progress.work.iter().any(|it| it.offset == offset && it.state == WorkState::Unreadable)
    };
    // The line to its owner starts where the reader has got to.
    let reached = positions.clone().map(|(_, offset)| offset).max().or(worked_to).or(committed);
    // The mark of an unreadable record takes the place of the position.
    let reached = reached.map(|offset| offset + i64::from(is_unreadable(offset)));
    let positions = positions.filter(|(_, offset)| !is_unreadable(*offset));

    html! {
        <div class="groups-lane" role="group" aria-label={lane.reader.clone()} data-reader={lane.reader.clone()}
            data-team={props.colour.to_string()} data-hold={props.holds()} data-alone={flag(*is_alone)}>
            <div class="groups-lane-track" data-port={port.name()}>
                <At class="groups-lane-line" window={window.clone()} offset={reached.unwrap_or(0).min(*end)} />
                { strip(window, Html::default(), |offset| props.work(offset).unwrap_or_default()) }
                for (claim, offset) in positions {
                    <At class="groups-lane-position" window={window.clone()} {offset}>
                        <Askable subject={Subject::Process(claim.member.clone())}
                            label={format!("{}: {}", claim.member, t!("next offset {offset}"))}>
                            { work::POSITION.draw() }
                        </Askable>
                    </At>
                }
                if let Some(offset) = lane.pending.filter(|_| props.shows_commits) {
                    <At class="groups-lane-pending" window={window.clone()} {offset} />
                }
                if let Some(offset) = committed {
                    <At class="groups-lane-commit" window={window.clone()} {offset} />
                }
            </div>
            <div class="view-tags groups-row-notes">{ props.caption(committed) }</div>
        </div>
    }
}

impl ReaderLaneProps {
    /// The value of `data-hold`.
    fn holds(&self) -> &'static str {
        let any = |hold| self.lane.claims.iter().any(|claim| claim.hold == hold);
        match () {
            () if any(Hold::Reading) => "reading",
            () if self.lane.is_read() => "held",
            () => "unread",
        }
    }

    fn about_reader(&self, content: Html) -> Html {
        let name = self.lane.reader.clone();
        match self.lane.protocol {
            Protocol::NoGroup => askable(Subject::Process(name), content),
            _ => askable(Subject::Group(name), content),
        }
    }

    fn about_offset(&self, offset: i64) -> Subject {
        let (group, partition) = (self.lane.reader.clone(), self.partition.clone());
        Subject::Consumption { group, partition, offset }
    }

    fn work(&self, offset: i64) -> Option<Html> {
        let work = self.lane.progress.work.iter().find(|work| work.offset == offset)?;
        Some(html! {
            <Askable subject={self.about_offset(offset)} label={work_description(work)}>
                { work::mark(work.state, work.deliveries) }
            </Askable>
        })
    }

    /// The words under the lane. The notes take the side of the committed offset that has more room.
    fn caption(&self, committed: Option<i64>) -> Html {
        let name = html! { if !self.is_alone { <b class="groups-lane-name">{ &self.lane.reader }{ committed.map(|_| ":") }</b> } };
        let notes: Html = self.notes().into_iter().collect();
        let Some(offset) = committed else { return html! { <>{ name }{ notes }</> } };
        let words = match self.lane.protocol {
            Protocol::Share => t!("start offset {0}", number(offset)),
            _ => t!("committed offset {offset}", offset = number(offset)),
        };
        let label = html! { <>{ name }<b class="groups-lane-committed">{ self.about_reader(words.into()) }</b></> };
        let (before, after) = match self.window.slot_of(offset) * 3 > self.window.slots() * 2 {
            true => (html! { <><span class="view-tags">{ notes }</span>{ label }</> }, html! {}),
            false => (label, notes),
        };
        html! { <><At class="groups-lane-before" window={self.window.clone()} {offset}>{ before }</At>{ after }</> }
    }

    fn notes(&self) -> Vec<Html> {
        let Lane { progress, protocol, .. } = &self.lane;
        let could_commit = !matches!(protocol, Protocol::NoGroup | Protocol::Share);
        let is_uncommitted =
            could_commit && progress.committed.is_none() && !progress.work.is_empty();
        let tally = |tally: Tally, tone, words| {
            (tally.records > 0).then(|| askable(self.about_offset(tally.latest), tag(tone, words)))
        };
        let (skipped, reprocessed) = (progress.skipped, progress.reprocessed);
        let notes = [
            (is_uncommitted && self.shows_commits)
                .then(|| self.about_reader(note(t!("no commit yet")))),
            self.ownership().map(|it| self.about_reader(it)),
            tally(skipped, Tone::Bad, t!("{0} skipped", number(skipped.records))),
            tally(reprocessed, Tone::Stale, t!("{0} reprocessed", number(reprocessed.records))),
        ];
        let locks = self.lane.locks.iter().map(|it| locks(it, self.about_offset(it.offsets[0])));
        notes.into_iter().flatten().chain(locks).chain(self.lane.claims.iter().map(claim)).collect()
    }

    /// That nobody reads it, or else how it last changed hands.
    fn ownership(&self) -> Option<Html> {
        if !self.lane.is_read() {
            let words = match self.lane.progress.standstill {
                Standstill::Now(ms) if self.is_alone => {
                    t!("nobody reads this: {0}", format::seconds(ms))
                }
                Standstill::Now(ms) => t!("not reading: {0}", format::seconds(ms)),
                Standstill::Past { .. } if self.is_alone => t!("nobody reads this"),
                Standstill::Past { .. } => t!("not reading"),
            };
            return Some(tag(Tone::Warn, words));
        }
        Some(match self.lane.handover.as_ref()? {
            Handover::Kept { by } => tag(Tone::Good, t!("kept by {by}")),
            Handover::Passed { from, to, pause_ms } => {
                let pause = match *pause_ms {
                    ms @ ..1000 => format::duration(ms),
                    ms => format::seconds(ms),
                };
                tag(Tone::Warn, t!("{from} → nobody for {pause} → {to}"))
            }
        })
    }
}

/// What an arrow says, for screen readers and where there is no room for arrows.
fn claim(Claim { member, hold, .. }: &Claim) -> Html {
    let words = match hold {
        Hold::Reading | Hold::HeldBack => t!("read by {member}"),
        Hold::Leaving => t!("{member} is to give it up"),
        Hold::Silent => t!("held for {member}"),
        Hold::Promised => t!("promised to {member}"),
    };
    let is_news = matches!(hold, Hold::Leaving | Hold::Promised);
    html! { <span class={classes!("view-note", "groups-lane-claim", (!is_news).then_some("unseen"))}>{ words }</span> }
}

fn locks(Locks { holder, offsets, countdown: timer }: &Locks, subject: Subject) -> Html {
    let runs = offsets.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    });
    let words = t!("{holder} has locked {}", runs.collect::<Vec<_>>().join(", "));
    let parts = [Some(tag(Tone::Info, words)), timer.as_ref().map(countdown)];
    parts.into_iter().flatten().map(|part| askable(subject.clone(), part)).collect()
}
