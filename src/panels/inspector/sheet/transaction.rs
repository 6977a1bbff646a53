//! The transaction of a producer or a processor.

use highwater_analysis::view::{Kind, Process, Transaction, copy_line};
use highwater_syntax::quote;

use super::{Deed, Fact, Mention, Offer, Section, process};
use crate::panels::forms::unused_name;
use crate::states::transaction_phase;
use crate::store::{Store, Tone};

/// Empty for a client without a `transactional.id`.
pub fn section(store: &Store, process: &Process, transaction: Option<&Transaction>) -> Section {
    let Some(transaction) = transaction else { return Section::default() };
    let id = &transaction.id;
    let line = format!("kafka-transactions.sh describe --transactional-id {} &", quote(id));
    let describe = Offer::new(t!("Describe"), Deed::Describe(line))
        .labelled(t!("Describe its transaction"))
        .detail(t!("kafka-transactions.sh describe"));
    let (tone, state) = transaction.phase.map_or((Tone::Plain, t!("none")), transaction_phase);
    let epoch = transaction.epoch.map_or(t!("none"), |epoch| epoch.to_string());
    Section::new(t!("Transaction"))
        .facts([
            Fact::new(t!("State"), state).tone(tone),
            Fact::new("transactional.id".to_string(), id.clone()),
            Fact::new(t!("Producer epoch"), epoch),
            Fact::new(t!("Coordinator"), Mention::broker(store, transaction.coordinator)),
        ])
        .facts(transaction.countdown.as_ref().map(Fact::countdown))
        // A processor runs its own transactions.
        .offers(
            steps(process)
                .into_iter()
                .filter(|_| process.kind == Kind::Producer && !process.is_outside),
        )
        .offers(twin(store, process))
        .offers([describe])
}

fn steps(process: &Process) -> [Offer; 4] {
    let step = |text: String, verb| {
        let label = process::label(&text, process);
        Offer::line(text, process::line(verb, process))
            .labelled(label)
            .available_if(!process.life.is_down())
    };
    [
        step(t!("Begin"), "begin"),
        step(t!("Send"), "send").repeating(),
        step(t!("Commit"), "commit"),
        step(t!("Abort"), "abort"),
    ]
}

fn twin(store: &Store, process: &Process) -> Option<Offer> {
    let name = unused_name(store.session(), process.name.trim_end_matches(char::is_numeric));
    let line = copy_line(store.session().client(&process.name)?, &name, true);
    let detail = t!("With the same transactional.id, which fences this one");
    Some(Offer::line(t!("Start a twin"), line).detail(detail))
}
