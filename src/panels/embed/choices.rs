//! The element's attributes, as a form. They go by their own names, in any language.

use crate::hooks::use_language;
use crate::store::study::Embedding;
use crate::store::{Options, Theme};
use crate::widgets::{Choice, Segmented};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct ChoicesProps {
    pub embedding: Embedding,
    pub onchange: Callback<Embedding>,
}

#[component]
pub fn Choices(ChoicesProps { embedding, onchange }: &ChoicesProps) -> Html {
    use_language();
    let change = |edit: &dyn Fn(&mut Embedding)| {
        let mut changed = embedding.clone();
        edit(&mut changed);
        onchange.reform(move |()| changed.clone())
    };
    let controls = Options::CONTROLS.map(|(name, _)| {
        let toggled = change(&|it| toggle(&mut it.controls, name));
        checkbox(name, embedding.controls.contains(&name), toggled)
    });
    let panels = Options::PANELS.map(|(name, _)| {
        let toggled = change(&|it| toggle(&mut it.panels, name));
        checkbox(name, embedding.panels.contains(&name), toggled)
    });
    let themes = [None, Some(Theme::Light), Some(Theme::Dark)].map(|theme| Choice {
        text: theme.map_or_else(|| t!("the page's").into(), |theme| theme.name().into()),
        is_chosen: theme == embedding.theme,
        onclick: change(&|it| it.theme = theme).reform(|_| ()),
        ..Choice::default()
    });
    html! {
        <div class="embedding-choices">
            <code>{ "controls" }</code>
            <div class="embedding-names" role="group" aria-label="controls">{ for controls }</div>
            <code>{ "panels" }</code>
            <div class="embedding-names" role="group" aria-label="panels">{ for panels }</div>
            <code>{ "theme" }</code>
            <div translate="no"><Segmented label={t!("Theme")} choices={themes.to_vec()} /></div>
            if embedding.has_notes() {
                <code>{ "notes" }</code>
                <label>
                    <input type="checkbox" checked={embedding.keeps_notes}
                        onchange={change(&|it| it.keeps_notes = !it.keeps_notes).reform(|_| ())} />
                    { t!("Include the speaker's notes") }
                </label>
            }
        </div>
    }
}

fn checkbox(name: &'static str, checked: bool, ontoggle: Callback<()>) -> Html {
    html! { <label><input type="checkbox" {checked} onchange={ontoggle.reform(|_| ())} />{ name }</label> }
}

fn toggle(names: &mut Vec<&'static str>, name: &'static str) {
    match names.iter().position(|it| *it == name) {
        Some(index) => _ = names.remove(index),
        None => names.push(name),
    }
}
