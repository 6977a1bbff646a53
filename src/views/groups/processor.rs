//! What a processor's transaction covers, and what it does not.

use highwater_analysis::view::{Part, SinkCounts, TransactionPhase};
use yew::prelude::*;

use super::writer::transaction;
use crate::hooks::use_language;
use crate::states::{Tone, transaction_phase};
use crate::store::Subject;
use crate::store::views::groups::{Port, Processor, Shown};
use crate::views::parts::access::askable;
use crate::views::parts::flag;
use crate::views::parts::tag::{note, tag};
use crate::widgets::Icon;

#[derive(Properties, PartialEq)]
pub struct TransactionFrameProps {
    /// Those that write to the topic.
    pub processors: Vec<Processor>,
    pub shown: Shown,
    /// The topic's rows.
    pub children: Html,
}

/// A frame around a processor's output and the offsets that it commits with it.
#[component]
pub fn TransactionFrame(
    TransactionFrameProps { processors, shown, children }: &TransactionFrameProps,
) -> Html {
    use_language();
    let transactional: Vec<_> = processors
        .iter()
        .filter_map(|it| Some((it, it.member.consumer.transaction.as_ref()?)))
        .collect();
    let is_open = transactional.iter().any(|(_, it)| {
        matches!(it.phase, Some(TransactionPhase::Open | TransactionPhase::Committing))
            || it.countdown.is_some()
    });
    let offsets = |is_outside: bool| -> Html {
        let processors = transactional.iter().map(|(it, _)| *it);
        processors.filter(|it| it.member.commits_outside == is_outside).map(offsets).collect()
    };
    html! {
        <>
            <div class="groups-frame" data-transactional={flag(!transactional.is_empty())} data-open={flag(is_open)}>
                for (processor, it) in &transactional {
                    <div class="view-tags groups-frame-title" data-transaction={name(processor).to_owned()}>
                        <b>{ t!("Transaction of {0}", name(processor)) }</b>
                        // A processor that is down has no phase of its own to tell.
                        if it.phase.is_none() && it.countdown.is_none() && processor.member.last_marker.is_some() { { outcome(processor) } }
                        { transaction(name(processor), it, |it| phase_in_title(it, processor), *shown) }
                    </div>
                }
                { children.clone() }
                { offsets(false) }
            </div>
            { offsets(true) }
        </>
    }
}

/// The title has said "transaction" already.
fn phase_in_title(phase: TransactionPhase, processor: &Processor) -> (Tone, String) {
    match phase {
        TransactionPhase::Ready => match processor.member.last_marker {
            Some(Part::CommitMarker) => (Tone::Good, t!("the last one committed")),
            Some(_) => (Tone::Bad, t!("the last one aborted")),
            None => (Tone::Plain, t!("none is open")),
        },
        TransactionPhase::Open => (Tone::Warn, t!("open: all or nothing")),
        _ => transaction_phase(phase),
    }
}

fn outcome(processor: &Processor) -> Html {
    let (tone, words) = phase_in_title(TransactionPhase::Ready, processor);
    tag(tone, words)
}

fn name(processor: &Processor) -> &str {
    &processor.member.consumer.process.name
}

/// Its group's committed offsets, and those that it is about to commit.
fn offsets(processor: &Processor) -> Html {
    let title = match processor.member.commits_outside {
        true => t!("Offsets, committed afterwards"),
        false => t!("Committed offset"),
    };
    html! {
        <div class="view-tags groups-frame-offsets">
            <b>{ title }</b>
            for (partition, lane) in &processor.inputs {
                <span class="groups-frame-offset">
                    { note(t!("in {partition}")) }
                    <span class="groups-tile">{ lane.progress.committed.map_or_else(|| t!("none"), |it| it.to_string()) }</span>
                    if let Some(offset) = lane.pending {
                        { "→" }
                        <span class="groups-tile" data-part="open">{ t!("{offset}, if it commits") }</span>
                    }
                </span>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct SinkProps {
    pub group: String,
    pub processor: String,
    pub counts: SinkCounts,
}

#[component]
pub fn Sink(SinkProps { group, processor, counts }: &SinkProps) -> Html {
    use_language();
    let SinkCounts { deduplicates, writes, repeats, ignored } = *counts;
    html! {
        <div class="groups-frame-sink" data-sink={processor.clone()} data-port={Port::Sink(group.clone()).name()}>
            <b>{ Icon::DATABASE.draw() }{ t!("Outside Kafka") }</b>
            { note(t!("{writes} {writes|write|writes}")) }
            if repeats > 0 { { askable(Subject::Sink(processor.clone()), tag(Tone::Bad, t!("{repeats} repeated"))) } }
            if deduplicates { { tag(Tone::Good, t!("{ignored} {ignored|repeat|repeats} ignored")) } }
        </div>
    }
}
