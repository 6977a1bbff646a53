//! A producer, with the records that it has yet to see acknowledged.

use std::rc::Rc;

use highwater_analysis::view::{Belief, Column, Outbox, Producer};
use yew::prelude::*;

use super::shown::use_shown;
use super::transaction::transaction;
use crate::format;
use crate::hooks::use_language;
use crate::store::views::{Links, Motion};
use crate::store::{Subject, Tone};
use crate::views::parts::access::askable;
use crate::views::parts::pill::Pill;
use crate::views::parts::tag::{belief, countdown, note, tag, written};

#[derive(Properties, PartialEq)]
pub struct ProducerPillProps {
    pub producer: Producer,
    pub columns: Rc<[Column]>,
    pub links: Links,
    /// The network is slow enough for each record to be counted on its way.
    pub is_slow: bool,
    pub motion: Motion,
}

#[component]
pub fn ProducerPill(props: &ProducerPillProps) -> Html {
    use_language();
    let ProducerPillProps { producer, columns, links, .. } = props;
    let shown = use_shown();
    let name = &producer.process.name;
    let who = producer.rate.as_ref().map_or(name.clone(), |rate| format!("{name} · {rate}"));
    let outboxes = columns.iter().zip(&producer.outboxes);
    let outboxes: Vec<_> =
        outboxes.filter_map(|(column, it)| Some((column, it.as_ref()?))).collect();
    let queued: usize = outboxes.iter().map(|(_, it)| it.queued).sum();
    let in_flight: usize = outboxes.iter().map(|(_, it)| it.in_flight).sum();
    // On a quick network one record is in it for a moment, which would only flicker.
    let passing = usize::from(props.motion != Motion::Paused);
    let is_counting = props.is_slow && props.motion != Motion::Paused;
    let shows_counts = !outboxes.is_empty()
        && !producer.process.is_outside
        && (is_counting || queued + in_flight > passing);
    let acks =
        (shown.settings || producer.acks != "all").then(|| format!("acks={}", producer.acks));
    let acks = acks.filter(|_| !producer.acks.is_empty());
    let is_outside = producer.process.is_outside;
    // A real application may know better by now, and just have had nothing to write.
    let belief = |it: Belief| match it.leader.filter(|_| is_outside) {
        Some(broker) => tag(Tone::Stale, t!("last wrote to broker {broker}")),
        None => belief(it),
    };
    let title = if producer.topics.is_empty() { t!("Client") } else { t!("Producer") };
    let about = |content| askable(Subject::Process(name.clone()), content);
    // A countdown for each partition would push the rest of the stage out of sight.
    let left_ms =
        |(_, it): &&(&Column, &Outbox)| it.countdown.as_ref().map_or(u64::MAX, |it| it.left_ms);
    let most_urgent = outboxes.iter().min_by_key(left_ms).map(|(column, _)| &column.name);
    let trouble = |&(column, outbox): &(&Column, &Outbox)| {
        let is_running_out = outbox.countdown.is_some() && most_urgent == Some(&column.name);
        (outbox.belief.is_some() || is_running_out).then(|| {
            html! {
                <div class="view-tags" data-partition={column.name.clone()}>
                    if columns.len() > 1 {
                        <b class="view-note">{ &column.name }</b>
                        if !is_outside { { counts(outbox.queued, outbox.in_flight) } }
                    }
                    if let Some(it) = outbox.belief { { about(belief(it)) } }
                    if let Some(it) = &outbox.countdown { { about(countdown(it)) } }
                </div>
            }
        })
    };
    html! {
        <Pill process={producer.process.clone()} links={links.clone()} {title}
            lines={[who].into_iter().chain(acks).collect::<Vec<_>>()}>
            if is_outside {
                { for producer.written.map(|it| written(&producer.process, it)) }
            } else if producer.is_idempotent {
                if shown.idempotence { { note(t!("idempotent")) } }
            } else if shown.idempotence || producer.acks == "all" {
                // Any other acks rules idempotence out, which goes without saying.
                { note(t!("not idempotent")) }
            }
            if producer.topics.len() > usize::from(!outboxes.is_empty()) { { note(t!("to {0}", producer.topics.join(", "))) } }
            if let Some(it) = producer.compression { { note(format::compression(it)) } }
            if let Some(it) = &producer.transaction { { transaction(name, it, shown.epochs) } }
            if shows_counts { { about(counts(queued, in_flight)) } }
            { for outboxes.iter().filter_map(trouble) }
        </Pill>
    }
}

fn counts(queued: usize, in_flight: usize) -> Html {
    html! {
        <span class="view-note logs-client-outbox">
            <span>{ t!("{0} queued", queued) }</span>{ " " }<span>{ t!("{0} in flight", in_flight) }</span>
        </span>
    }
}
