//! A producer: how it picks partitions, its keys, and its transaction.

use highwater_analysis::view::group_board::{Partitioner, Route, Writer};
use highwater_analysis::view::{KeyLabel, Transaction, TransactionPhase};
use highwater_syntax::Colouring;
use yew::prelude::*;

use super::tile::shortened;
use crate::format;
use crate::hooks::{use_language, use_store};
use crate::states::{Tone, transaction_phase};
use crate::store::Subject;
use crate::store::views::Links;
use crate::store::views::groups::{Port, Shown, key_chips};
use crate::store::views::logs::LogsAction;
use crate::views::parts::access::askable;
use crate::views::parts::flag;
use crate::views::parts::pill::Pill;
use crate::views::parts::tag::{countdown, note, tag, written};

const LONGEST_KEY: usize = 11;

#[derive(Properties, PartialEq)]
pub struct WriterPillProps {
    pub writer: Writer,
    pub links: Links,
    pub shown: Shown,
    /// Its topic has more than one partition.
    pub has_choice: bool,
    pub is_keyed: bool,
    pub followed: Option<String>,
}

#[component]
pub fn WriterPill(props: &WriterPillProps) -> Html {
    use_language();
    let store = use_store();
    let WriterPillProps { writer, links, shown, .. } = props;
    let (producer, name) = (&writer.producer, &writer.producer.process.name);
    let method =
        writer.partitioner.filter(|_| props.has_choice).and_then(|it| method(it, props.is_keyed));
    let chip = |(label, routes): (&KeyLabel, Vec<&Route>)| {
        let key = label.key.clone().unwrap_or_default();
        let is_followed = props.followed.as_ref() == Some(&key);
        let colouring = if is_followed { Colouring::Keys } else { Colouring::Key(key.clone()) };
        let targets =
            routes.iter().filter(|it| !it.is_former).map(|it| format!("p{}", it.partition));
        let targets = Some(targets.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty());
        let targets = targets.unwrap_or_else(|| "?".into());
        html! {
            <button key={&*key} type="button" class="groups-writer-key view-hue"
                data-port={Port::Key { producer: name.clone(), key: key.clone() }.name()}
                data-colour={label.colour.map(|it| it.to_string())} data-dimmed={flag(label.is_dimmed)}
                aria-label={t!("Follow key {key}, which goes to {targets}")} aria-pressed={is_followed.to_string()}
                onclick={store.callback(LogsAction::Colour(colouring))}>
                { shortened(&key, LONGEST_KEY) }<span>{ format!(" → {targets}") }</span>
            </button>
        }
    };
    let chips = key_chips(writer);
    let footer = html! {
        if !chips.is_empty() { <div class="groups-writer-keys">{ for chips.into_iter().map(chip) }</div> }
    };
    html! {
        <div class="groups-writer">
            <Pill process={producer.process.clone()} links={links.clone()} title={name.clone()}
                lines={vec![method.unwrap_or_else(|| t!("producer"))]} {footer}>
                { for producer.written.map(|it| written(&producer.process, it)) }
                if producer.topics.len() > 1 { { note(t!("to {0}", producer.topics.join(", "))) } }
                if let Some(it) = producer.compression { { note(format::compression(it)) } }
                if let Some(it) = &producer.transaction {
                    <div class="view-tags" data-transaction={name.clone()}>{ transaction(name, it, transaction_phase, *shown) }</div>
                }
            </Pill>
        </div>
    }
}

/// How it picks a partition, where that is part of the picture.
fn method(partitioner: Partitioner, is_keyed: bool) -> Option<String> {
    match partitioner {
        Partitioner::Hash { name, partitions } => {
            is_keyed.then(|| t!("{name} of key, mod {partitions}").replace("mod ", "mod\u{a0}"))
        }
        Partitioner::Explicit => is_keyed.then(|| t!("names the partition")),
        Partitioner::RoundRobin => Some(t!("round robin")),
        Partitioner::Random => Some(t!("at random, not by key")),
        Partitioner::Sticky => Some(t!("sticky, not by key")),
    }
}

/// `wording` names its phase.
pub fn transaction(
    client: &str,
    transaction: &Transaction,
    wording: impl Fn(TransactionPhase) -> (Tone, String),
    shown: Shown,
) -> Html {
    let about = |content| askable(Subject::Process(client.into()), content);
    html! {
        <>
            if let Some((tone, phase)) = transaction.phase.map(wording) { { about(tag(tone, phase)) } }
            if shown.producer_epochs {
                <span class="view-note" title="transactional.id">{ t!("id: {0}", transaction.id) }</span>
                if let Some(epoch) = transaction.epoch { { note(t!("producer epoch {epoch}")) } }
            }
            if let Some(it) = &transaction.countdown { { about(countdown(it)) } }
        </>
    }
}
