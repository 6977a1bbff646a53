//! One section of the inspector: its buttons, settings and facts.

use super::settings::SettingsView;
use super::sheet::{Deed, Fact, Mention, Offer, Section};
use crate::glossary::Explained;
use crate::hooks::{use_selector, use_store};
use crate::widgets::{Button, Look, Refusal};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct SectionViewProps {
    pub section: Section,
}

#[component]
pub fn SectionView(SectionViewProps { section }: &SectionViewProps) -> Html {
    let store = use_store();
    // A refusal holds until the run or the language changes.
    let occasion = use_selector(|store| (store.revision(), store.language));
    let refusal = use_state(|| None);
    let perform = {
        let refusal = refusal.setter();
        Callback::from(move |deed: Deed| {
            let actions = store.read(|store| deed.actions(store));
            let outcome = actions.into_iter().try_for_each(|action| store.try_dispatch(action));
            refusal.set(outcome.err().map(|refused| (occasion, refused.message)));
        })
    };
    let reason = (*refusal).clone().filter(|(at, _)| *at == occasion).map(|(_, reason)| reason);
    let body = html! {
        <div class="inspector-body">
            if !section.facts.is_empty() {
                <dl class="inspector-facts">
                    for fact in &section.facts { { fact_row(fact, &perform) } }
                </dl>
            }
            if let Some(note) = &section.note { <p class="note">{ note }</p> }
            if let Some(settings) = section.settings.clone() { <SettingsView {settings} /> }
            if !section.offers.is_empty() {
                <div class="inspector-offers">
                    for offer in &section.offers { { button(offer, &perform) } }
                </div>
            }
            <Refusal {reason} />
        </div>
    };
    html! {
        if section.is_folded {
            <details class="inspector-section"><summary>{ &section.title }</summary>{ body }</details>
        } else {
            <section class="inspector-section"><h3>{ &section.title }</h3>{ body }</section>
        }
    }
}

fn button(offer: &Offer, perform: &Callback<Deed>) -> Html {
    let deed = offer.deed.clone();
    html! {
        <Button look={offer.look} label={offer.label.clone()} title={offer.detail.clone()}
            disabled={!offer.is_available} repeats={offer.repeats}
            onclick={perform.reform(move |_| deed.clone())}>
            { &offer.text }
        </Button>
    }
}

fn fact_row(fact: &Fact, perform: &Callback<Deed>) -> Html {
    html! {
        <div data-tone={fact.tone.name()}>
            <dt>{ mention(&fact.name, perform) }</dt>
            <dd>
                { mention(&fact.value, perform) }
                if let Some(offer) = &fact.offer { { button(offer, perform) } }
            </dd>
        </div>
    }
}

fn mention(Mention { text, leads_to }: &Mention, perform: &Callback<Deed>) -> Html {
    match leads_to.clone().map(Deed::Inspect) {
        Some(deed) => html! {
            <Button look={Look::Link} onclick={perform.reform(move |_| deed.clone())}>{ text }</Button>
        },
        None => html! { <Explained text={text.clone()} /> },
    }
}
