//! A producer, with the records that it has yet to see acknowledged.

use super::access::askable;
use super::pill::Pill;
use super::tag::{belief, countdown, note};
use super::transaction::transaction;
use crate::hooks::use_language;
use crate::store::Subject;
use crate::store::logs::{Links, Motion};
use highwater_script::view::{Column, Outbox, Producer};
use std::rc::Rc;
use yew::prelude::*;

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
    let name = &producer.process.name;
    let who = producer.rate.as_ref().map_or(name.clone(), |rate| format!("{name} · {rate}"));
    let outboxes = columns.iter().zip(&producer.outboxes);
    let outboxes = outboxes.filter_map(|(column, it)| outbox(props, column, it.as_ref()?));
    html! {
        <Pill process={producer.process.clone()} links={links.clone()} title={t!("Producer")}
            lines={vec![who, format!("acks={}", producer.acks)]}>
            // Any other acks rules idempotence out.
            if producer.acks == "all" && !producer.is_idempotent { { note(t!("not idempotent")) } }
            if producer.outboxes.iter().all(Option::is_none) { { note(t!("to {0}", producer.topic)) } }
            if let Some(it) = &producer.transaction { { transaction(name, it) } }
            { for outboxes }
        </Pill>
    }
}

fn outbox(props: &ProducerPillProps, column: &Column, outbox: &Outbox) -> Option<Html> {
    // On a quick network one record is in it for a moment, which would only flicker.
    let passing = usize::from(props.motion != Motion::Paused);
    let shows_counts = props.is_slow || outbox.queued + outbox.in_flight > passing;
    let about = |content| askable(Subject::Process(props.producer.process.name.clone()), content);
    let counts = html! {
        <span class="logs-note">
            <span>{ t!("{0} queued", outbox.queued) }</span>{ " " }
            <span>{ t!("{0} in flight", outbox.in_flight) }</span>
        </span>
    };
    (shows_counts || outbox.belief.is_some() || outbox.countdown.is_some()).then(|| {
        html! {
            <div class="logs-tags logs-client-outbox" data-partition={column.name.clone()}>
                if props.columns.len() > 1 { <b class="logs-note">{ &column.name }</b> }
                if shows_counts { { about(counts) } }
                if let Some(it) = outbox.belief { { about(belief(it)) } }
                if let Some(it) = &outbox.countdown { { about(countdown(it)) } }
            </div>
        }
    })
}
