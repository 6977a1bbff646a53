//! The console as a terminal: its output scrolls, and its prompt stays in view.

mod prompt;
mod screen;

use crate::hooks::{focus, use_selector, use_store};
use crate::store::Store;
use crate::store::console::{ConsoleAction, Foreground};
use crate::widgets::{Button, Look};
use prompt::PromptLine;
use screen::Scrollback;
use web_sys::HtmlElement;
use yew::prelude::*;

#[component]
pub fn Console() -> Html {
    let (store, field) = (use_store(), use_node_ref());
    let foreground = use_selector(Store::console_foreground);
    let (is_expanded, is_page) =
        use_selector(|store| (store.console.is_expanded, store.options.is_page()));
    // The button goes with the tool, so the focus moves to the prompt.
    let stop = {
        let (store, field) = (store.clone(), field.clone());
        move |_| {
            store.dispatch(ConsoleAction::Interrupt);
            field.cast::<HtmlElement>().iter().for_each(focus);
        }
    };
    html! {
        <div class="console" data-expanded={is_expanded.then_some("")}
            data-embedded={(!is_page).then_some("")}>
            <Scrollback />
            <PromptLine {field} takes_lines={foreground == Foreground::TakingLines} />
            <div class="console-bar">
                if foreground != Foreground::Shell {
                    <Button look={Look::Danger} onclick={Callback::from(stop)}>{ t!("Stop tool") }</Button>
                }
                <Button look={Look::Quiet} onclick={store.callback(ConsoleAction::Help)}>
                    { t!("Help") }
                </Button>
                <ExpandButton />
            </div>
        </div>
    }
}

/// Makes the page's drawer taller, for the console and the log lines alike.
#[component]
pub fn ExpandButton() -> Html {
    let store = use_store();
    let (is_expanded, is_page) =
        use_selector(|store| (store.console.is_expanded, store.options.is_page()));
    html! {
        if is_page {
            <Button look={Look::Quiet} onclick={store.callback(ConsoleAction::ToggleExpanded)}>
                { if is_expanded { t!("Shrink") } else { t!("Expand") } }
            </Button>
        }
    }
}
