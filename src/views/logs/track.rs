//! One row's stretch of an axis: a slot for each offset, and what a log has in each.

use std::ops::Range;

use highwater_analysis::view::{Axis, Copying, Log, Segments, percent_copied};
use yew::prelude::*;

use super::record::Record;
use crate::format;
use crate::hooks::use_style;
use crate::states::Tone;
use crate::store::Subject;
use crate::views::parts::access::Askable;
use crate::views::parts::flag;
use crate::views::parts::gap::Gap;
use crate::views::parts::slide::use_slide;
use crate::views::parts::strain::bar;

/// The break after the pinned offsets takes a slot too.
pub fn slot_count(axis: &Axis) -> i64 {
    slots_before_recent(axis) + axis.recent.end - axis.recent.start
}

fn slots_before_recent(axis: &Axis) -> i64 {
    if axis.pinned.is_empty() { 0 } else { axis.pinned.end - axis.pinned.start + 1 }
}

/// How far along the axis `offset` begins, from 0 to 1. One that is out of view is at the break.
pub fn share_before(axis: &Axis, offset: i64) -> f64 {
    let slots = if offset >= axis.recent.start {
        slots_before_recent(axis) + offset.min(axis.recent.end) - axis.recent.start
    } else {
        offset.clamp(axis.pinned.start, axis.pinned.end) - axis.pinned.start
    };
    slots as f64 / slot_count(axis) as f64
}

/// The share of the axis that lies after `offset` begins.
pub fn share_after(axis: &Axis, offset: i64) -> f64 {
    1.0 - share_before(axis, offset)
}

pub fn is_in_view(axis: &Axis, offset: i64) -> bool {
    axis.recent.contains(&offset) || axis.pinned.contains(&offset)
}

/// `offset`, or the nearest one that has a slot.
pub fn nearest_slot(axis: &Axis, offset: i64) -> i64 {
    if !axis.pinned.is_empty() && offset < axis.pinned.end {
        offset.max(axis.pinned.start)
    } else {
        offset.max(axis.recent.start).min(axis.recent.end - 1)
    }
}

/// `fill` draws what is in each offset's slot.
pub fn track(axis: &Axis, label: Option<String>, fill: impl Fn(i64) -> Html) -> Html {
    let slot = |offset| html! { <div key={offset} class="logs-track-slot">{ fill(offset) }</div> };
    html! {
        <div class="logs-track" role={label.is_some().then_some("group")} aria-label={label}>
            <>{ for axis.pinned.clone().map(slot) }</>
            if !axis.pinned.is_empty() { <div class="logs-track-slot" aria-hidden="true">{ "…" }</div> }
            <RecentSlots offsets={axis.recent.clone()}>
                { axis.recent.clone().map(slot).collect::<Html>() }
            </RecentSlots>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct RecentSlotsProps {
    offsets: Range<i64>,
    children: Html,
}

/// They slide as one, since an animation for each slot would not fit in a frame.
#[component]
fn RecentSlots(RecentSlotsProps { offsets, children }: &RecentSlotsProps) -> Html {
    let slide = use_slide(offsets.end);
    let count = offsets.end - offsets.start;
    let moved = slide.slots as f64 / count as f64;
    let node = use_style([("--slots", count.to_string()), ("--moved", moved.to_string())]);
    html! { <div ref={node} class="logs-track-recent" data-turn={slide.turn}>{ children.clone() }</div> }
}

/// Whose replica a log is.
#[derive(Clone, Copy)]
pub struct Holder<'a> {
    pub broker: &'a str,
    pub partition: &'a str,
    /// Records below this are drawn as flushed. None where flushing is not drawn.
    pub durable_offset: Option<i64>,
}

pub fn log_track(axis: &Axis, log: &Log, holder: Holder) -> Html {
    let end = nearest_slot(axis, log.end);
    let is_out_of_sight = log.end < end && !axis.pinned.contains(&(log.end - 1));
    track(axis, Some(t!("Log ends at offset {0}", log.end)), |offset| {
        let port = (offset == end).then(|| format!("{} {}", holder.broker, holder.partition));
        html! {
            <>
                { content(log, offset, holder).unwrap_or_default() }
                { segment_line(&log.segments, offset, log.end).unwrap_or_default() }
                if let Some(port) = port { <i class="logs-track-port" data-port={port} /> }
                if offset == end && is_out_of_sight {
                    <span class="logs-track-behind">{ "‹ " }{ t!("ends at {0}", format::number(log.end)) }</span>
                }
            </>
        }
    })
}

/// In place of a log whose end is far from the axis: how much of the leader's it has.
pub fn copy_track(log: &Log, copy: &Copying, holder: Holder) -> Html {
    let percent = percent_copied(copy);
    html! {
        <div class="logs-track logs-track-copy" role="group" aria-label={t!("Log ends at offset {0}", log.end)}
            data-tone={Tone::Info.name()}>
            <span>{ t!("{percent}% copied") }</span>
            { bar(percent) }
            <i class="logs-track-port" data-port={format!("{} {}", holder.broker, holder.partition)} />
        </div>
    }
}

/// The record at an offset, or the gap where one has been removed.
fn content(log: &Log, offset: i64, holder: Holder) -> Option<Html> {
    let is_flushed = holder.durable_offset.map(|durable| offset < durable);
    let (label, mark) = match Record::at(log, offset).map(|it| Record { is_flushed, ..it }) {
        Some(record) => (record.description(), record.draw()),
        None => gap_at(log, offset).map(|gap| (gap.description(offset), gap.draw(Some(offset))))?,
    };
    let Holder { broker, partition, .. } = holder;
    let subject = Subject::Offset { broker: broker.into(), partition: partition.into(), offset };
    Some(html! { <Askable {subject} {label}>{ mark }</Askable> })
}

fn gap_at(log: &Log, offset: i64) -> Option<Gap> {
    if offset < log.segments.log_start {
        return Some(Gap::Deleted);
    }
    log.segments.gaps.contains(&offset).then_some(Gap::Compacted)
}

fn segment_line(segments: &Segments, offset: i64, log_end: i64) -> Option<Html> {
    // The next record goes into the active segment, even while that is empty.
    let is_first = segments.first_offsets.contains(&offset) || offset == segments.active_from;
    let kind = if offset < segments.active_from { "closed" } else { "active" };
    (segments.count > 0 && (segments.log_start..=log_end).contains(&offset))
        .then(|| html! { <i class="logs-track-segment" data-segment={kind} data-rolled={flag(is_first)} /> })
}
