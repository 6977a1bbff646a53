//! The line that is being typed, and the keys that a terminal has.

use crate::hooks::{use_selector, use_store};
use crate::store::StoreHandle;
use crate::store::console::ConsoleAction;
use crate::widgets::Button;
use std::cell::RefCell;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

const MOST_ROWS: usize = 5;

#[derive(Properties, PartialEq)]
pub struct PromptLineProps {
    pub field: NodeRef,
    /// The console producer has the terminal.
    pub takes_lines: bool,
}

#[component]
pub fn PromptLine(&PromptLineProps { ref field, takes_lines }: &PromptLineProps) -> Html {
    let store = use_store();
    let text = use_selector(|store| store.console.prompt.text().to_string());
    let oninput = {
        let store = store.clone();
        move |event: InputEvent| {
            let field = event.target_unchecked_into::<HtmlTextAreaElement>();
            store.dispatch(ConsoleAction::Edit(field.value()));
        }
    };
    // Setting a text area's value moves its cursor to the end, which Tab in mid-line must not do.
    let after_cursor = use_mut_ref(|| None);
    use_effect({
        let (field, after_cursor) = (field.clone(), after_cursor.clone());
        move || {
            if let Some((field, after)) =
                field.cast::<HtmlTextAreaElement>().zip(after_cursor.take())
            {
                let cursor = field.text_length().saturating_sub(after);
                _ = field.set_selection_range(cursor, cursor);
            }
        }
    });
    let onkeydown = {
        let store = store.clone();
        move |event: KeyboardEvent| {
            if take_key(&store, &event, takes_lines, &after_cursor) {
                event.prevent_default();
            }
        }
    };
    let rows = text.split('\n').count().min(MOST_ROWS);
    html! {
        <div class="console-prompt">
            <span aria-hidden="true">{ if takes_lines { ">" } else { "$" } }</span>
            <textarea ref={field} value={text} rows={rows.to_string()} {oninput} {onkeydown}
                aria-label={t!("Script line or Kafka command")}
                placeholder={(!takes_lines).then_some("kafka-topics.sh --describe")}
                spellcheck="false" autocapitalize="off" autocomplete="off" enterkeyhint="go" />
            <Button onclick={store.callback(ConsoleAction::Enter)}>{ t!("Run") }</Button>
        </div>
    }
}

/// Returns whether the key meant something to the terminal.
fn take_key(
    store: &StoreHandle,
    event: &KeyboardEvent,
    takes_lines: bool,
    after_cursor: &RefCell<Option<u32>>,
) -> bool {
    if event.is_composing() || event.shift_key() || event.alt_key() || event.meta_key() {
        return false;
    }
    let [before, selected, after] = split_at_selection(&event.target_unchecked_into());
    let action = match (event.ctrl_key(), event.key().as_str()) {
        (_, "Enter") => ConsoleAction::Enter,
        (false, "Tab") if !takes_lines && !before.trim().is_empty() => {
            after_cursor.replace(Some((selected + &after).encode_utf16().count() as u32));
            let has_news = complete(store, before.len());
            if !has_news {
                after_cursor.take();
            }
            return has_news;
        }
        (false, "ArrowUp") if !before.contains('\n') => ConsoleAction::RecallEarlier,
        (false, "ArrowDown") if !after.contains('\n') => ConsoleAction::RecallLater,
        (true, "c" | "C") if selected.is_empty() => ConsoleAction::Interrupt,
        (true, "d" | "D") if takes_lines => ConsoleAction::Interrupt,
        _ => return false,
    };
    store.dispatch(action);
    true
}

/// Returns whether there was anything new to offer. If not, Tab moves the focus on as it usually does.
fn complete(store: &StoreHandle, cursor: usize) -> bool {
    let on_show = || {
        store.read(|store| {
            (store.console.prompt.text().len(), store.console.prompt.advice().cloned())
        })
    };
    let before = on_show();
    store.dispatch(ConsoleAction::Complete(cursor));
    on_show() != before
}

/// The text before the selection, in it, and after it. The browser counts in UTF-16.
fn split_at_selection(field: &HtmlTextAreaElement) -> [String; 3] {
    let units: Vec<u16> = field.value().encode_utf16().collect();
    let [start, end] = [field.selection_start(), field.selection_end()]
        .map(|place| (place.ok().flatten().unwrap_or(0) as usize).min(units.len()));
    [&units[..start], &units[start..end], &units[end..]].map(String::from_utf16_lossy)
}
