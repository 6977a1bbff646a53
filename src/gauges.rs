//! A disk, a link, a copy and a quota in words, which the stage and the inspector share.

use highwater_analysis::view::{Disk, Hold, Quota, Strain};
use highwater_engine::inspect::LinkLoad;
use highwater_wording::phrases::{bytes, rough_duration, speed};

use crate::format;
use crate::states::Tone;

/// How much of something is in use. Its name says what its colour does.
pub struct Gauge {
    pub tone: Tone,
    pub name: String,
    pub figures: String,
    pub percent: u64,
}

pub fn disk(disk: &Disk) -> Gauge {
    let percent = disk.percent_used();
    let (tone, name) = match () {
        () if disk.is_full() => (Tone::Bad, t!("disk full")),
        () if disk.is_nearly_full() => (Tone::Warn, t!("disk nearly full")),
        () => (Tone::Plain, t!("disk")),
    };
    Gauge { tone, name, figures: share(bytes(disk.used), bytes(disk.capacity)), percent }
}

/// None for a disk that is not slow.
pub fn slow_disk(disk: &Disk) -> Option<String> {
    let time = Some(disk.write_ms).filter(|time| *time > 0).map(format::duration)?;
    Some(match disk.waiting {
        0 => t!("slow disk: {time} a write"),
        waiting => t!("slow disk: {time} a write, {waiting} waiting"),
    })
}

/// In the direction in which it is busier. None for a client's link that has no limit.
pub fn link(link: &LinkLoad) -> Option<Gauge> {
    let (capacity, load) = (link.capacity?, link.sent.max(link.received));
    let (tone, name) = match link.limited_by {
        _ if link.is_saturated() => (Tone::Warn, t!("link saturated")),
        Some(_) => (Tone::Warn, t!("link narrowed")),
        None => (Tone::Plain, t!("link")),
    };
    let (most, busy) = (speed(capacity), share(speed(load), speed(capacity)));
    let figures = match load {
        0 => t!("idle, {most}"),
        _ if link.sent >= link.received => t!("{busy} out"),
        _ => t!("{busy} in"),
    };
    Some(Gauge { tone, name, figures, percent: (load * 100 / capacity).min(100) })
}

/// `18 of 20 GB`, or `500 GB of 1 TB`.
fn share(used: String, all: String) -> String {
    let used = match (used.split_once(' '), all.split_once(' ')) {
        (Some((number, unit)), Some((_, same))) if unit == same => number,
        _ => &used,
    };
    t!("{used} of {all}")
}

pub fn copying(strain: &Strain) -> Option<(Tone, String)> {
    let copy = strain.copying?;
    let left = bytes(copy.left);
    Some(match strain.copy_time_left().map(unbroken_duration) {
        Some(time) => (Tone::Info, t!("{left} to copy, about {time} left")),
        None if strain.is_newly_throttled => (Tone::Info, t!("{left} to copy, now throttled")),
        None if copy.speed == 0 => (Tone::Warn, t!("{left} to copy, none arriving")),
        None => (Tone::Warn, t!("{left} to copy, not catching up")),
    })
}

/// `1 h 5 min`, which stays on one line.
pub fn unbroken_duration(ms: u64) -> String {
    rough_duration(ms).replace(' ', "\u{a0}")
}

pub fn quota(quota: &Quota) -> String {
    t!("quota {}", speed(quota.rate))
}

pub fn hold(Hold { request, to_in_words: to, has_caught, .. }: &Hold) -> String {
    match has_caught {
        true => t!("{request} to {to} is held"),
        false => t!("its next {request} to {to} will be held"),
    }
}

pub fn no_benchmark() -> String {
    t!("Times follow from the stated link and disk speeds. They are no benchmark of Kafka.")
}
