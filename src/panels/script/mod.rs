//! The run's script. It follows the run until it is edited, and keeps the edit until that is run or dropped.

use crate::hooks::{focus, use_language, use_selector, use_store};
use crate::store::{Action, Store};
use crate::widgets::{Button, Look, Refusal};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

#[component]
pub fn ScriptEditor() -> Html {
    let (store, language, field) = (use_store(), use_language(), use_node_ref());
    // The selector is only the revision, since a script may be long and the store changes often.
    let revision = use_selector(Store::revision);
    let script = use_memo(revision, |_| store.read(script_of));
    let is_attached = use_selector(Store::is_attached);
    // Edits belong to the user's own run.
    let edits = use_selector(|store| store.ui.script_edits.clone()).filter(|_| !is_attached);
    let refusal = use_state(|| None);
    let is_edited = edits.is_some();
    let text = edits.unwrap_or_else(|| (*script).clone());

    // The run's latest line is its last.
    use_effect_with(revision, {
        let field = field.clone();
        move |_| {
            if let Some(field) = field.cast::<HtmlTextAreaElement>().filter(|_| !is_edited) {
                field.set_scroll_top(field.scroll_height());
            }
        }
    });

    let oninput = {
        let store = store.clone();
        move |event: InputEvent| {
            let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
            store.dispatch(Action::EditScript((text != *script).then_some(text)));
        }
    };
    let discard = {
        let (store, field, refusal) = (store.clone(), field.clone(), refusal.setter());
        Callback::from(move |()| {
            store.dispatch(Action::EditScript(None));
            refusal.set(None);
            field.cast::<HtmlTextAreaElement>().iter().for_each(|field| focus(field));
        })
    };
    let run = {
        let (field, refusal, discard) = (field.clone(), refusal.setter(), discard.clone());
        Callback::from(move |()| {
            let Some(field) = field.cast::<HtmlTextAreaElement>() else { return };
            match store.try_dispatch(Action::Open(field.value())) {
                Ok(()) => discard.emit(()),
                Err(refused) => {
                    refused.line.into_iter().for_each(|line| select_line(&field, line));
                    refusal.set(Some((language, refused.message)));
                }
            }
        })
    };
    let onkeydown = {
        let run = run.clone();
        move |event: KeyboardEvent| {
            if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
                event.prevent_default();
                run.emit(());
            }
        }
    };
    let reason = (*refusal).clone().filter(|(worded_in, _)| *worded_in == language);
    html! {
        <div class="script">
            <textarea ref={field} value={text} {oninput} {onkeydown} aria-label={t!("Script")} readonly={is_attached}
                wrap="off" spellcheck="false" autocapitalize="off" autocomplete="off" />
            <div class="script-side">
                if is_attached {
                    <p class="note">{ t!("The server's script, with every line that has joined it. What your applications did is not in it, so it would not give this run again.") }</p>
                } else {
                    <Button look={Look::Primary} title="Ctrl+Enter" onclick={run.reform(|_| ())}>
                        { t!("Run from the start") }
                    </Button>
                }
                if is_edited { <Button onclick={discard.reform(|_| ())}>{ t!("Discard edits") }</Button> }
                <Refusal reason={reason.map(|(_, message)| message)} />
            </div>
        </div>
    }
}

/// With the line ends that a text area gives back.
fn script_of(store: &Store) -> String {
    store.timeline().script().replace("\r\n", "\n").replace('\r', "\n")
}

/// Selects a line, counted from 1, and scrolls to it.
pub fn select_line(field: &HtmlTextAreaElement, line: u32) {
    let text = field.value();
    let lengths: Vec<u32> = text.split('\n').map(|it| it.encode_utf16().count() as u32).collect();
    let index = (line as usize).clamp(1, lengths.len()) - 1;
    let start = lengths[..index].iter().sum::<u32>() + index as u32;
    focus(field);
    _ = field.set_selection_range(start, start + lengths[index]);
    let line_top = f64::from(field.scroll_height()) * index as f64 / lengths.len() as f64;
    field.set_scroll_top(line_top as i32 - field.client_height() / 2);
}
