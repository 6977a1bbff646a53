//! What each mark of the Logs view means. It grows with the run, so that a newcomer meets a mark when it can appear.

use highwater_analysis::view::{Cell, Fate, Part, Segments, Stage, Work, WorkState};
use highwater_engine::ids::LeaderEpoch;
use highwater_syntax::Colouring;
use yew::prelude::*;

use super::record::{Record, fate_wording, flush_wording};
use super::work::{self, Pointer};
use crate::states::{part_wording, work_wording};
use crate::store::views::logs::has_slow_work;
use crate::views::legend::{self, Entry};
use crate::views::parts::gap::Gap;

const OFFSET: i64 = 7;

pub fn marks(stage: &Stage) -> Vec<Entry> {
    [records, transactions, segments, flights, arrows, groups]
        .iter()
        .flat_map(|part| part(stage))
        .collect()
}

fn record(cell: Cell) -> Html {
    Record { cell: Cell { offset: OFFSET, ..cell }, ..Record::default() }.draw()
}

fn records(stage: &Stage) -> Vec<Entry> {
    let plain = Cell::default();
    let of_fate = |fate| (record(Cell { fate, ..plain }), fate_wording(fate));
    let mut entries = vec![of_fate(Fate::Committed), of_fate(Fate::Uncommitted)];
    if stage.producers.iter().any(|producer| producer.acks != "all") {
        let early = Cell { fate: Fate::Uncommitted, marked: true, ..plain };
        entries.push((record(early), t!("acknowledged early")));
    }
    if stage.counters.lost > 0 {
        entries.push(of_fate(Fate::Lost));
        entries.push((Record::ghost(Some(OFFSET)), t!("lost, and in no log")));
    }
    entries.extend([false, true].map(|is_flushed| {
        let cell = Cell { offset: OFFSET, ..plain };
        let sample = Record { cell, is_flushed: Some(is_flushed), ..Record::default() };
        (sample.draw(), flush_wording(is_flushed))
    }));
    let replicas = stage.brokers.iter().flat_map(|broker| broker.replicas.iter().flatten());
    if replicas.flat_map(|it| &it.log.cells).any(|cell| cell.is_preloaded) {
        entries.push((record(Cell { is_preloaded: true, ..plain }), t!("preloaded")));
    }
    if stage.counters.duplicated > 0 {
        entries.push((record(Cell { is_duplicated: true, ..plain }), t!("written more than once")));
    }
    let has_failed_over =
        stage.columns.iter().any(|column| column.leader_epoch > LeaderEpoch::INITIAL);
    if has_failed_over && stage.keys.colouring == Colouring::Epochs {
        entries.push((record(Cell { epoch: LeaderEpoch(1), ..plain }), t!("new leader epoch")));
    }
    entries.push((html! { <i class="legend-watermark" /> }, t!("high watermark")));
    entries
}

fn transactions(stage: &Stage) -> Vec<Entry> {
    use Part::*;
    let of_part =
        |part| (record(Cell { part: Some(part), ..Cell::default() }), part_wording(part).1);
    let stable = (html! { <i class="legend-stable" /> }, t!("last stable offset"));
    let entries = [Open, Committed, Aborted, CommitMarker, AbortMarker].map(of_part);
    entries.into_iter().chain([stable]).filter(|_| stage.has_transactions()).collect()
}

fn segments(stage: &Stage) -> Vec<Entry> {
    let replicas = stage.brokers.iter().flat_map(|broker| broker.replicas.iter().flatten());
    let any = |has: fn(&Segments) -> bool| replicas.clone().any(|it| has(&it.log.segments));
    let compacts = stage.topic.as_ref().is_some_and(|topic| topic.cleanup_policy.compacts);
    let line = |kind: &'static str| html! { <i class="logs-track-segment" data-segment={kind} /> };
    let mut entries = Vec::new();
    if any(|it| it.count > 0) {
        entries.extend([
            (line("closed"), t!("closed segment")),
            (line("active"), t!("active segment")),
        ]);
    }
    if any(|it| it.log_start > 0) {
        entries.push((Gap::Deleted.draw(None), t!("deleted by retention")));
    }
    if compacts || any(|it| !it.gaps.is_empty()) {
        entries.push((Gap::Compacted.draw(None), t!("removed by compaction")));
    }
    if compacts || any(|it| !it.tombstones.is_empty()) {
        let cell = Cell { offset: OFFSET, ..Cell::default() };
        entries.push((
            Record { cell, is_tombstone: true, ..Record::default() }.draw(),
            t!("tombstone"),
        ));
    }
    entries
}

fn flights(_: &Stage) -> Vec<Entry> {
    vec![
        (html! { <b class="legend-flight">{ 3 }</b> }, t!("records in flight")),
        (html! { <i class="legend-fetch" /> }, t!("fetch")),
    ]
}

/// Open arrows explain themselves.
fn arrows(stage: &Stage) -> Vec<Entry> {
    let is_troubled = !stage.faults.is_empty()
        || !stage.resends.is_empty()
        || stage.any_strain(|it| it.link.is_some() || it.is_fault())
        || stage.processes().iter().any(|it| it.life.is_still());
    legend::arrows().into_iter().filter(|_| is_troubled).collect()
}

fn groups(stage: &Stage) -> Vec<Entry> {
    use WorkState::*;
    let has = |is_share| stage.groups.iter().any(|it| it.id.is_some() && it.is_share == is_share);
    let of_state = |state| {
        let work = Work { offset: OFFSET, state, deliveries: 1, holder: None };
        (work::draw(&work), work_wording(state).1)
    };
    let mut entries = Vec::new();
    if has(false) {
        entries.push((Pointer::Next.label(String::new()), t!("next offset")));
        entries.push((Pointer::Committed.label(String::new()), t!("committed offset")));
        entries.extend([Unfinished, Finished].into_iter().chain(harms(stage)).map(of_state));
    }
    if has(true) {
        entries.extend([Available, Acquired, Acknowledged, Archived].map(of_state));
    }
    entries
}

fn harms(stage: &Stage) -> impl Iterator<Item = WorkState> {
    let groups = stage.groups.iter().filter(|group| !group.is_share);
    let progress = groups.clone().flat_map(|group| group.progress.iter().flatten());
    let is_at_risk = |work: &Work| work.state == WorkState::AtRisk;
    let at_risk = groups.clone().any(has_slow_work)
        || progress.clone().any(|it| it.work.iter().any(is_at_risk));
    let harms = [
        at_risk.then_some(WorkState::AtRisk),
        progress.clone().any(|it| it.skipped.records > 0).then_some(WorkState::Skipped),
        progress.clone().any(|it| it.reprocessed.records > 0).then_some(WorkState::Reprocessed),
        stage.any_strain(|it| it.unreadable.is_some()).then_some(WorkState::Unreadable),
    ];
    harms.into_iter().flatten()
}
