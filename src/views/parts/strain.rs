//! What holds a process back, drawn on it: gauges for its disk and link, and tags for the rest.

use highwater_analysis::view::{Disk, Hold, Kind, Process, Quota, Stage, Strain, Unreadable};
use yew::prelude::*;

use super::access::askable;
use super::tag::{arc, icon_tag, note, tag};
use crate::format;
use crate::gauges::{self, Gauge};
use crate::states::Tone;
use crate::store::Subject;
use crate::widgets::Icon;

const COPY: Icon = Icon("M8 2v8m-3.5-3L8 10.5 11.5 7M2.5 13.5h11");

/// Each part answers a press with why the process is as it is.
pub fn strain(process: &Process) -> Html {
    if process.kind == Kind::Controller {
        return faults_in_brief(process);
    }
    let Strain { disk, link, recovery, quotas, unreadable, holds, .. } = &process.strain;
    let recovery = recovery.map(|wait| {
        let words = t!("recovering its logs, {} left", gauges::unbroken_duration(wait.left_ms));
        html! { <span class="view-countdown">{ arc(wait.left_ms, wait.total_ms) }{ words }</span> }
    });
    let is_about_space = |disk: &Disk| disk.write_ms == 0 || disk.percent_used() > 0;
    let copying = gauges::copying(&process.strain);
    let parts = [
        disk.filter(is_about_space).map(|it| gauge("disk", gauges::disk(&it))),
        link.as_ref().and_then(gauges::link).map(|it| gauge("link", it)),
        disk.as_ref()
            .and_then(gauges::slow_disk)
            .map(|words| icon_tag(Tone::Warn, Icon::HOURGLASS, words)),
        recovery,
        copying.map(|(tone, words)| icon_tag(tone, COPY, words)),
        unreadable.as_ref().map(unreadable_record),
    ];
    let parts = parts.into_iter().flatten().chain(quotas.iter().map(quota)).chain(held(holds));
    parts.map(|part| askable(Subject::Process(process.name.clone()), part)).collect()
}

/// Only its faults, by name, for where there is no room for figures.
pub fn faults_in_brief(process: &Process) -> Html {
    let Strain { disk, holds, .. } = &process.strain;
    let faults = [
        disk.filter(|it| it.is_full()).map(|_| (Tone::Bad, t!("disk full"))),
        disk.filter(|it| it.write_ms > 0).map(|_| (Tone::Warn, t!("slow disk"))),
        process.strain.is_narrowed().then(|| (Tone::Warn, t!("link narrowed"))),
        process.strain.recovery.map(|_| (Tone::Warn, t!("recovering"))),
        process.strain.copying.map(|_| (Tone::Info, t!("copying"))),
        holds.iter().any(|it| it.has_caught).then(|| (Tone::Warn, t!("request held"))),
    ];
    let draw = |(tone, words)| askable(Subject::Process(process.name.clone()), tag(tone, words));
    faults.into_iter().flatten().map(draw).collect()
}

/// For the foot of a view that tells how long a copy or a recovery takes.
pub fn disclaimer(stage: &Stage) -> Html {
    html! {
        if stage.any_strain(Strain::tells_time) { <p class="view-note strain-disclaimer">{ gauges::no_benchmark() }</p> }
    }
}

fn gauge(kind: &'static str, Gauge { tone, name, figures, percent }: Gauge) -> Html {
    html! {
        <span class="strain-gauge" data-gauge={kind} data-tone={tone.name()}>
            <span><b>{ name }</b>{ " " }<span>{ figures }</span></span>
            { bar(percent) }
        </span>
    }
}

/// It says nothing that the words beside it do not.
pub fn bar(percent: u64) -> Html {
    html! {
        <svg class="strain-bar" viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">
            <rect width="100" height="1" />
            <rect width={percent.to_string()} height="1" />
        </svg>
    }
}

fn quota(quota: &Quota) -> Html {
    let limit = gauges::quota(quota);
    let Some(wait) = quota.throttle.map(|throttle| throttle.wait) else { return note(limit) };
    html! {
        <span class="view-countdown strain-throttle">
            <b>{ arc(wait.left_ms, wait.total_ms) }{ t!("throttled") }</b>{ " " }<span>{ limit }</span>
        </span>
    }
}

fn unreadable_record(Unreadable { partition, offset }: &Unreadable) -> Html {
    let words = t!("cannot read offset {} of {partition}", format::number(offset));
    icon_tag(Tone::Bad, Icon::QUESTION, words)
}

/// One line may set a hold for each broker. Until one catches something, they are told as one.
fn held(holds: &[Hold]) -> Vec<Html> {
    let (caught, waiting): (Vec<_>, Vec<_>) = holds.iter().partition(|hold| hold.has_caught);
    let mut tags: Vec<_> =
        caught.iter().map(|hold| icon_tag(Tone::Warn, Icon::PAUSE, gauges::hold(hold))).collect();
    for alike in waiting.chunk_by(|one, next| one.request == next.request) {
        let words = match alike {
            _ if caught.iter().any(|hold| hold.request == alike[0].request) => continue,
            [hold] => gauges::hold(hold),
            _ => t!("its next {} will be held", alike[0].request),
        };
        tags.push(icon_tag(Tone::Plain, Icon::PAUSE, words));
    }
    tags
}
