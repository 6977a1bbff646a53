//! Which lines are listed: by process, by level and by text.

use highwater_wording::log_lines::Level;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::hooks::{use_selector, use_store};
use crate::panels::console::ExpandButton;
use crate::store::log_lines::LineFilter;
use crate::store::{Action, Store};
use crate::widgets::{Choice, Segmented};

#[derive(Properties, PartialEq)]
pub struct FiltersProps {
    pub filter: LineFilter,
}

#[component]
pub fn Filters(FiltersProps { filter }: &FiltersProps) -> Html {
    let (store, names) = (use_store(), use_selector(Store::process_names));
    let on_process = {
        let (store, filter) = (store.clone(), filter.clone());
        move |event: Event| {
            let name = event.target_unchecked_into::<HtmlSelectElement>().value();
            let process = Some(name).filter(|name| !name.is_empty());
            store.dispatch(Action::FilterLogLines(LineFilter { process, ..filter.clone() }));
        }
    };
    let on_text = {
        let (store, filter) = (store.clone(), filter.clone());
        move |event: InputEvent| {
            let text = event.target_unchecked_into::<HtmlInputElement>().value();
            store.dispatch(Action::FilterLogLines(LineFilter { text, ..filter.clone() }));
        }
    };
    let levels = [
        (None, t!("All levels")),
        (Some(Level::Warn), t!("WARN and up")),
        (Some(Level::Error), t!("ERROR only")),
    ];
    let choice = |(level, text): (Option<Level>, String)| Choice {
        text: text.into(),
        is_chosen: level == filter.level,
        onclick: store.callback(Action::FilterLogLines(LineFilter { level, ..filter.clone() })),
        ..Choice::default()
    };
    let hint = t!("Filter, or paste a line from your own logs");
    html! {
        <div class="log-lines-filters">
            <select aria-label={t!("Process")} onchange={on_process}>
                <option value="" selected={filter.process.is_none()}>{ t!("All processes") }</option>
                for name in names {
                    <option key={name.clone()} value={name.clone()} selected={filter.process.as_ref() == Some(&name)}>
                        { &name }
                    </option>
                }
            </select>
            <Segmented label={t!("Level")} choices={levels.map(choice).to_vec()} />
            <input type="search" aria-label={hint.clone()} placeholder={hint} spellcheck="false"
                autocomplete="off" value={filter.text.clone()} oninput={on_text} />
            <ExpandButton />
        </div>
    }
}
