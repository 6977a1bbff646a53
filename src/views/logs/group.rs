//! A group's lane under the brokers: how far it has read, worked and committed in each partition.

use std::collections::BTreeMap;
use std::rc::Rc;

use highwater_analysis::view::{Column, Group, Progress, Standstill, Tally};
use yew::prelude::*;

use super::consumer::brief;
use super::track::track;
use super::work::{self, Pointer};
use crate::format;
use crate::format::{group_name, number};
use crate::hooks::use_language;
use crate::states::{Tone, work_description};
use crate::store::{Selection, Subject};
use crate::views::parts::access::{Askable, Inspect, askable, use_selectable};
use crate::views::parts::tag::{countdown, note, tag};

#[derive(Properties, PartialEq)]
pub struct GroupLaneProps {
    pub group: Group,
    pub columns: Rc<[Column]>,
}

#[component]
pub fn GroupLane(GroupLaneProps { group, columns }: &GroupLaneProps) -> Html {
    let lane = use_selectable(group.id.clone().map(Selection::Group));
    html! {
        <div class="logs-lane logs-row" role="group" aria-label={group_name(group)}
            data-group={group.id.clone()}
            data-selected={lane.selected} onmousedown={lane.onmousedown}>
            <div class="view-tags logs-lane-head"><GroupFacts group={group.clone()} is_brief=false /></div>
            for (index, column) in columns.iter().enumerate() { { LaneCell { group, column, index }.draw() } }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct GroupFactsProps {
    pub group: Group,
    /// Only what is out of the ordinary is told.
    pub is_brief: bool,
}

#[component]
pub fn GroupFacts(GroupFactsProps { group, is_brief }: &GroupFactsProps) -> Html {
    use_language();
    let Some(id) = &group.id else { return note(group_name(group)) };
    let about = |content| askable(Subject::Group(id.clone()), content);
    // The partitions in view say so themselves.
    let stands = |it: &&Progress| matches!(it.standstill, Standstill::Now(_));
    let has_unseen = group.standing_still > group.progress.iter().flatten().filter(stands).count();
    html! {
        <>
            <Inspect selection={Selection::Group(id.clone())} label={t!("Inspect group {0}", id)}>
                { group_name(group) }
            </Inspect>
            if let Some(state) = group.state.filter(|_| !is_brief) { { about(state_note(state)) } }
            if group.coordinator.is_none() { { about(tag(Tone::Bad, t!("No coordinator"))) } }
            if let Some(broker) = group.coordinator.filter(|_| !is_brief) {
                { about(note(t!("coordinator {0}", broker))) }
            }
            if let Some(it) = &group.countdown { { about(countdown(it)) } }
            if has_unseen {
                { about(tag(Tone::Warn, t!("partitions with no owner: {0}", group.standing_still))) }
            }
        </>
    }
}

/// Where a group's lane meets a partition's column.
struct LaneCell<'a> {
    group: &'a Group,
    column: &'a Column,
    index: usize,
}

impl LaneCell<'_> {
    fn draw(&self) -> Html {
        let (axis, progress) = (&self.column.axis, self.group.progress[self.index].as_ref());
        let slot = |offset| {
            html! {
                <>
                    { progress.and_then(|it| self.work(it, offset)).unwrap_or_default() }
                    { for self.readers().map(|(_, next)| Pointer::Next.marker(axis, offset, Some(next))) }
                    { Pointer::Committed.marker(axis, offset, progress.and_then(|it| it.committed)) }
                </>
            }
        };
        let reader = |(name, offset): (&str, i64)| {
            let words = format!("{name}: {}", t!("next offset {offset}", offset = number(offset)));
            askable(Subject::Process(name.into()), Pointer::Next.label(words))
        };
        html! {
            <div class="logs-cell" data-partition={self.column.name.clone()}>
                <div class="view-tags">{ for self.readers().map(reader) }</div>
                { track(axis, None, slot) }
                <div class="view-tags">{ progress.map(|it| self.tags(it)).unwrap_or_default() }</div>
            </div>
        }
    }

    /// The members that take the partition for their own, each with the next offset it will read.
    fn readers(&self) -> impl Iterator<Item = (&str, i64)> {
        let members = self.group.consumers.iter();
        members.filter_map(|it| Some((it.process.name.as_str(), it.positions[self.index]?)))
    }

    fn work(&self, progress: &Progress, offset: i64) -> Option<Html> {
        let work = progress.work.iter().find(|work| work.offset == offset)?;
        Some(html! {
            <Askable subject={self.subject(offset)} label={work_description(work)}>
                { work::draw(work) }
            </Askable>
        })
    }

    fn tags(&self, progress: &Progress) -> Html {
        let committed = match (progress.committed, self.group.is_share) {
            (Some(offset), true) => {
                Pointer::Committed.label(t!("start offset {0}", number(offset)))
            }
            (Some(offset), false) => {
                Pointer::Committed.label(t!("committed offset {offset}", offset = number(offset)))
            }
            (None, true) => note(t!("no start offset yet")),
            (None, false) => note(t!("no commit yet")),
        };
        let standstill = match progress.standstill {
            Standstill::Now(ms) => {
                Some(tag(Tone::Warn, t!("No owner for {0}", format::seconds(ms))))
            }
            Standstill::Past { count: 0, .. } => None,
            Standstill::Past { count: 1, last_ms } => {
                Some(note(t!("last pause {0}", brief(last_ms))))
            }
            Standstill::Past { count, last_ms } => {
                Some(note(t!("{1} pauses, last {0}", brief(last_ms), count)))
            }
        };
        let of_group = |content| askable(Subject::Group(self.id()), content);
        let tally = |tally: Tally, tone, words| {
            (tally.records > 0).then(|| askable(self.subject(tally.latest), tag(tone, words)))
        };
        let Progress { skipped, reprocessed, .. } = *progress;
        let tags = [
            Some(of_group(committed)),
            standstill.map(of_group),
            tally(skipped, Tone::Bad, t!("{0} skipped", number(skipped.records))),
            tally(reprocessed, Tone::Stale, t!("{0} reprocessed", number(reprocessed.records))),
        ];
        tags.into_iter().flatten().chain(locks(progress)).collect()
    }

    fn id(&self) -> String {
        self.group.id.clone().unwrap_or_default()
    }

    fn subject(&self, offset: i64) -> Subject {
        Subject::Consumption { group: self.id(), partition: self.column.name.clone(), offset }
    }
}

/// Which offsets each member of a share group has locked.
fn locks(progress: &Progress) -> Vec<Html> {
    let mut held = BTreeMap::<&str, Vec<String>>::new();
    for work in &progress.work {
        if let Some(holder) = &work.holder {
            held.entry(holder).or_default().push(work.offset.to_string());
        }
    }
    let lock = |(member, offsets): (&str, Vec<String>)| {
        tag(Tone::Info, t!("{member} holds {}", offsets.join(", ")))
    };
    held.into_iter().map(lock).collect()
}

/// Kafka's own name, such as `PreparingRebalance`, which may wrap between its words.
fn state_note(state: &str) -> Html {
    let last_word = state.rfind(char::is_uppercase).unwrap_or_default();
    let (start, end) = state.split_at(last_word);
    html! { <span class="view-note" translate="no">{ start }<wbr />{ end }</span> }
}
