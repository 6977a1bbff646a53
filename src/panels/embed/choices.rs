//! What the author chooses of an embed. Attributes go by their own names, in any language.

use highwater_syntax::{Detail, Keyword, View};
use yew::prelude::*;

use crate::hooks::use_language;
use crate::store::embedding::{Embedding, Opening};
use crate::store::{Options, Theme};
use crate::widgets::{Choice, Segmented};

#[derive(Properties, PartialEq)]
pub struct ChoicesProps {
    pub embedding: Embedding,
    pub onchange: Callback<Embedding>,
}

impl ChoicesProps {
    /// An event handler that makes `edit`.
    fn change<E>(&self, edit: impl FnOnce(&mut Embedding)) -> Callback<E> {
        let mut changed = self.embedding.clone();
        edit(&mut changed);
        self.onchange.reform(move |_| changed.clone())
    }

    fn choice(&self, text: String, is_chosen: bool, edit: impl FnOnce(&mut Embedding)) -> Choice {
        Choice { text: text.into(), is_chosen, onclick: self.change(edit), ..Choice::default() }
    }

    fn checkbox(&self, text: &str, checked: bool, edit: impl FnOnce(&mut Embedding)) -> Html {
        html! { <label><input type="checkbox" {checked} onchange={self.change(edit)} />{ text }</label> }
    }

    /// A checkbox for each name that the attribute's `list` may hold.
    fn names<T: Copy + PartialEq>(
        &self,
        attribute: &'static str,
        known: &[(&str, T)],
        list: fn(&mut Embedding) -> &mut Vec<T>,
    ) -> Html {
        let listed = list(&mut self.embedding.clone()).clone();
        html! {
            <>
                <code>{ attribute }</code>
                <div class="embedding-names" role="group" aria-label={attribute} translate="no">
                    for &(name, part) in known {
                        { self.checkbox(name, listed.contains(&part), |it| toggle(list(it), part)) }
                    }
                </div>
            </>
        }
    }
}

/// Where the reader comes in.
#[component]
pub fn OpeningChoices(props: &ChoicesProps) -> Html {
    use_language();
    let embedding = &props.embedding;
    let openings = embedding.openings().into_iter().map(|opening| {
        props.choice(name_of(opening), opening == embedding.opening, |it| it.opening = opening)
    });
    html! {
        <section class="embedding-opening">
            <Segmented label={t!("Where it opens")} choices={openings.collect::<Vec<_>>()} />
            <p class="note">{ explain(embedding.opening) }</p>
            <div class="embedding-names">
                if !embedding.has_captions() {
                    { props.checkbox(&t!("Open paused"), embedding.is_paused, |it| it.is_paused ^= true) }
                }
                if embedding.has_idle_time() {
                    { props.checkbox(&t!("Leave out idle time. Offsets and the clock will be lower."),
                        embedding.skips_idle_time, |it| it.skips_idle_time ^= true) }
                }
                if embedding.has_notes() {
                    { props.checkbox(&t!("Include the speaker's notes"), embedding.keeps_notes,
                        |it| it.keeps_notes ^= true) }
                }
            </div>
        </section>
    }
}

fn name_of(opening: Opening) -> String {
    match opening {
        Opening::Step => t!("At this step"),
        Opening::Scene => t!("As it stands"),
        Opening::Replay => t!("Replay"),
    }
}

fn explain(opening: Opening) -> String {
    match opening {
        Opening::Step => t!("Readers start at the caption in view, with Back and Next."),
        Opening::Scene => {
            t!("Readers take over at this moment, with no captions or later actions.")
        }
        Opening::Replay => t!("Readers watch the run from its start, with your actions and waits."),
    }
}

#[component]
pub fn AttributeChoices(props: &ChoicesProps) -> Html {
    use_language();
    let embedding = &props.embedding;
    let views = [None].into_iter().chain(View::ALL.iter().copied().map(Some)).map(|view| {
        let text = view.map_or_else(|| t!("the script's"), |view| view.word().into());
        props.choice(text, view == embedding.view, |it| it.view = view)
    });
    let themes = [None, Some(Theme::Light), Some(Theme::Dark)].map(|theme| {
        let text = theme.map_or_else(|| t!("the page's"), |theme| theme.name().into());
        props.choice(text, theme == embedding.theme, |it| it.theme = theme)
    });
    html! {
        <div class="embedding-choices">
            <code>{ "view" }</code>
            <div translate="no">
                <Segmented label={t!("View")} choices={views.collect::<Vec<_>>()} />
            </div>
            <code>{ "show, hide" }</code>
            <details class="embedding-details">
                <summary>{ t!("Each detail shows when it matters, unless you choose") }</summary>
                for &detail in Detail::ALL { { detail_choice(props, detail) } }
            </details>
            { props.names("controls", &Options::CONTROLS, |it| &mut it.controls) }
            { props.names("panels", &Options::PANELS, |it| &mut it.panels) }
            <code>{ "theme" }</code>
            <div translate="no"><Segmented label={t!("Theme")} choices={themes.to_vec()} /></div>
        </div>
    }
}

fn detail_choice(props: &ChoicesProps, detail: Detail) -> Html {
    let current = props.embedding.details.iter().find(|it| it.0 == detail).map(|it| it.1);
    let choices = [("auto", None), ("show", Some(true)), ("hide", Some(false))];
    let choices = choices.map(|(word, is_shown)| {
        props.choice(word.into(), is_shown == current, |it| it.choose_detail(detail, is_shown))
    });
    html! {
        <div translate="no">{ detail.word() }<Segmented label={detail.word()} choices={choices.to_vec()} /></div>
    }
}

fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T) {
    match list.iter().position(|it| *it == item) {
        Some(index) => _ = list.remove(index),
        None => list.push(item),
    }
}
