//! A client's transaction, and a processor's sink.

use highwater_analysis::view::{SinkCounts, Transaction};
use yew::prelude::*;

use crate::states::{Tone, transaction_phase};
use crate::store::Subject;
use crate::views::parts::access::askable;
use crate::views::parts::tag::{countdown, note, tag};
use crate::widgets::Icon;

pub fn transaction(client: &str, transaction: &Transaction, shows_epochs: bool) -> Html {
    let about = |content| askable(Subject::Process(client.into()), content);
    let coordinator = transaction.coordinator.map(|broker| t!("coordinator {0}", broker));
    html! {
        <div class="view-tags" data-transaction={client.to_owned()} title={coordinator}>
            if let Some((tone, phase)) = transaction.phase.map(transaction_phase) { { about(tag(tone, phase)) } }
            if shows_epochs {
                <span class="view-note">{ "transactional.id=" }<wbr />{ &transaction.id }</span>
                if let Some(epoch) = transaction.epoch { { note(t!("producer epoch {epoch}")) } }
            }
            if let Some(it) = &transaction.countdown { { about(countdown(it)) } }
        </div>
    }
}

pub fn sink(
    processor: &str,
    SinkCounts { deduplicates, writes, repeats, ignored }: SinkCounts,
) -> Html {
    html! {
        <div class="view-tags" data-sink={processor.to_owned()}>
            <span class="view-note">
                { Icon::DATABASE.draw() }{ t!("Outside sink: {writes} {writes|write|writes}") }
            </span>
            if repeats > 0 {
                { askable(Subject::Sink(processor.into()), tag(Tone::Bad, t!("{repeats} repeated"))) }
            }
            if deduplicates { { tag(Tone::Good, t!("{ignored} {ignored|repeat|repeats} ignored")) } }
        </div>
    }
}
