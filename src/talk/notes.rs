//! The speaker's window. It is drawn from this one, so it needs no address and works offline.

use crate::hooks::{Phase, use_language, use_listener, use_selector, use_store};
use crate::store::Store;
use gloo::timers::callback::Interval;
use gloo::utils::window;
use js_sys::{Array, Function, Reflect};
use std::rc::Rc;
use web_sys::{CssStyleSheet, Window};
use yew::prelude::*;

const STYLES: &str = include_str!("../../www/styles/notes.css");

/// A window that closes when this is dropped.
#[derive(PartialEq)]
pub struct Popup(Window);

impl Popup {
    /// None where the browser does not allow it.
    pub fn open() -> Option<Popup> {
        let features = "popup,width=720,height=560";
        let popup = Popup(window().open_with_url_and_target_and_features("", "", features).ok()??);
        // A sheet can be adopted only in the window whose constructor made it.
        let constructor: Function = Reflect::get(&popup.0, &"CSSStyleSheet".into()).ok()?.into();
        let sheet: CssStyleSheet = Reflect::construct(&constructor, &Array::new()).ok()?.into();
        sheet.replace_sync(STYLES).ok()?;
        popup.0.document()?.set_adopted_style_sheets(&Array::of1(&sheet));
        Some(popup)
    }

    /// A window that is opened again needs a component, with listeners, of its own.
    pub fn key(self: &Rc<Popup>) -> usize {
        Rc::as_ptr(self).addr()
    }

    pub fn is_open(&self) -> bool {
        self.0.closed() == Ok(false)
    }

    pub fn bring_to_front(&self) {
        _ = self.0.focus();
    }
}

impl Drop for Popup {
    fn drop(&mut self) {
        _ = self.0.close();
    }
}

#[derive(Properties, PartialEq)]
pub struct NotesProps {
    pub popup: Rc<Popup>,
    pub onkeydown: Callback<KeyboardEvent>,
}

#[component]
pub fn Notes(NotesProps { popup, onkeydown }: &NotesProps) -> Html {
    let language = use_language();
    let notes = use_selector(Store::speaker_notes);
    let (target, onkeydown, closing) = (popup.0.clone(), onkeydown.clone(), popup.0.clone());
    let press = move |event: &KeyboardEvent| onkeydown.emit(event.clone());
    use_listener(move || Some(target.into()), "keydown", Phase::Bubble, press);
    let close = move |_: &Event| _ = closing.close();
    use_listener(|| Some(window().into()), "pagehide", Phase::Bubble, close);
    let (document, title) = (popup.0.document(), t!("Speaker notes · Highwater"));
    let body = document.as_ref().and_then(|document| document.body());
    use_effect_with(title, move |title| document.iter().for_each(|it| it.set_title(title)));

    let page = html! {
        <main class="notes" lang={language.tag()}>
            <header><span>{ notes.as_ref().map(|it| it.position.clone()) }</span><Stopwatch /></header>
            if let Some(notes) = notes {
                <h1>{ notes.caption }</h1>
                <p class="notes-text">{ notes.notes }</p>
                <footer><b>{ t!("Next") }</b>{ notes.coming }</footer>
            } else {
                <p class="notes-text">{ t!("No notes for this step.") }</p>
            }
        </main>
    };
    body.map(|body| create_portal(page, body.into())).unwrap_or_default()
}

/// The time since the window opened.
#[component]
fn Stopwatch() -> Html {
    let (store, render_again) = (use_store(), use_force_update());
    let now_ms = store.read(|store| store.clock.now_ms());
    let began_ms = use_memo((), |()| now_ms);
    use_effect_with((), |()| {
        let ticks = Interval::new(1000, move || render_again.force_update());
        move || drop(ticks)
    });
    let seconds = ((now_ms - *began_ms) / 1000.0).round() as u64;
    html! { <time>{ format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60) }</time> }
}
