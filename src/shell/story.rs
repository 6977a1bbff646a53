//! What has happened so far, oldest first.

use std::rc::Rc;

use highwater_analysis::view::{Pending, Tone};
use web_sys::Element;
use yew::prelude::*;

use crate::format;
use crate::glossary::Explained;
use crate::hooks::{use_options, use_selector, use_store};
use crate::store::{Action, Control, Entry, Subject};
use crate::widgets::{Button, Look};

/// A reader who has scrolled further up than this is not pulled down by a new event.
const NEAR_THE_END_PX: i32 = 40;

#[component]
pub fn Story() -> Html {
    let (options, list) = (use_options(), use_node_ref());
    let in_full = use_state(|| false);
    let shows_all = *in_full;
    let entries = use_selector(move |store| store.story(shows_all));
    // A setting that is on its way shows at its own control.
    let under_way = use_selector(|store| {
        let work = store.stage().pending.iter().filter(|pending| pending.setting.is_empty());
        work.cloned().collect::<Vec<_>>()
    });
    let follows = use_mut_ref(|| true);
    use_effect_with((list.clone(), entries.last().cloned(), shows_all), {
        let follows = follows.clone();
        move |(list, ..)| {
            if let Some(list) = list.cast::<Element>().filter(|_| *follows.borrow()) {
                list.set_scroll_top(list.scroll_height());
            }
        }
    });
    let onscroll = move |event: Event| {
        let list = event.target_unchecked_into::<Element>();
        let below = list.scroll_height() - list.scroll_top() - list.client_height();
        follows.replace(below < NEAR_THE_END_PX);
    };
    let toggle = Callback::from(move |_| in_full.set(!shows_all));
    html! {
        <section class="story" aria-label={t!("What happened")}>
            <header class="story-head">
                <h2>{ t!("What happened") }</h2>
                <Button look={Look::Link} onclick={toggle}>
                    { if shows_all { t!("Main events") } else { t!("All events") } }
                </Button>
            </header>
            if entries.is_empty() { <p class="story-empty">{ t!("Nothing to tell yet.") }</p> }
            <ol ref={list} class="story-list" aria-label={t!("Events")} {onscroll}
                tabindex={(!entries.is_empty()).then_some("0")}>
                for entry in entries { <StoryEntry key={entry.id} entry={entry.clone()} in_full={shows_all} /> }
            </ol>
            <div class="story-pending" role="status">
                for Pending { subject, waits_for, .. } in under_way {
                    <p>if !subject.is_empty() { <b>{ subject }{ " " }</b> }{ waits_for }</p>
                }
            </div>
            if options.is_page() {
                <p class="story-tip">{ t!("Click anything on the stage to inspect or break it.") }</p>
            }
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct StoryEntryProps {
    entry: Rc<Entry>,
    in_full: bool,
}

#[component]
fn StoryEntry(StoryEntryProps { entry, in_full }: &StoryEntryProps) -> Html {
    let (store, options) = (use_store(), use_options());
    let tone = match entry.tone {
        Tone::Action => "info",
        Tone::Notable | Tone::Output => "plain",
        Tone::Fault => "warn",
        Tone::Loss => "bad",
    };
    let text = entry.detail.as_ref().filter(|_| *in_full).unwrap_or(&entry.text);
    let has_why = entry.tone != Tone::Action && options.has_control(Control::Why);
    html! {
        <li class="thread story-entry" data-tone={tone}>
            <time>{ format::clock_in_seconds(entry.at) }</time>
            if entry.tone == Tone::Output {
                <pre tabindex="0">{ &entry.text }</pre>
            } else {
                <p><Explained text={text.clone()} /></p>
            }
            if let Some(note) = entry.note.filter(|_| has_why) {
                <Button look={if entry.tone == Tone::Loss { Look::Plain } else { Look::Link }}
                    onclick={store.callback(Action::Ask(Subject::Note(note).into()))}>{ t!("Why?") }</Button>
            }
        </li>
    }
}
