//! While records are coloured by key: the keys to follow, and each partition's share of the records.

use highwater_analysis::view::{Keys, Load, Topic};
use highwater_syntax::Colouring;
use yew::prelude::*;

use crate::hooks::use_store;
use crate::store::Action;
use crate::store::views::logs::LogsAction;

#[derive(Properties, PartialEq)]
pub struct KeyBarProps {
    pub topic: Topic,
    pub keys: Keys,
}

#[component]
pub fn KeyBar(KeyBarProps { topic, keys }: &KeyBarProps) -> Html {
    let store = use_store();
    let heading = match &keys.colouring {
        Colouring::Epochs => return Html::default(),
        Colouring::Keys => t!("Load"),
        Colouring::Key(key) => t!("Key {key} is in"),
    };
    let chip = |(colour, key): (usize, &String)| {
        let this = Colouring::Key(key.clone());
        let is_followed = keys.colouring == this;
        let action = LogsAction::Colour(if is_followed { Colouring::Keys } else { this });
        html! {
            <button type="button" class="logs-keys-chip view-hue" data-colour={colour.to_string()}
                onclick={store.callback(action)}
                aria-label={t!("Follow key {key}")} aria-pressed={is_followed.to_string()}>{ key }</button>
        }
    };
    let load = |&Load { partition, records, percent }: &Load| {
        html! {
            <button type="button" class="logs-keys-load" data-load={partition.to_string()}
                title={t!("{records} {records|record|records}")}
                onclick={store.callback(Action::Show { topic: topic.name.clone(), partition })}>
                { format!("{}-{partition} ", topic.name) }
                <svg viewBox="0 0 100 16" aria-hidden="true">
                    <rect width="100" height="16" rx="8" />
                    <rect width={percent.to_string()} height="16" rx="8" />
                </svg>
                <b>{ format!("{percent}%") }</b>
            </button>
        }
    };
    let loads = keys.loads.iter().filter(|it| it.records > 0 || keys.colouring == Colouring::Keys);
    html! {
        <>
            if !keys.named.is_empty() {
                <div class="logs-keys">
                    <span class="note">{ t!("Follow a key") }</span>
                    { for keys.named.iter().enumerate().map(chip) }
                </div>
            }
            if topic.partitions > 1 {
                <div class="logs-keys"><span class="note">{ heading }</span>{ for loads.map(load) }</div>
            }
        </>
    }
}
