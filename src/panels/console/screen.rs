//! What the console has printed, and under that what it has to say about the prompt.

use crate::hooks::{use_language, use_selector, use_size};
use crate::store::Store;
use crate::store::console::{Advice, Content, Entry, Foreground};
use std::rc::Rc;
use web_sys::Element;
use yew::prelude::*;

/// Within this many pixels of the end, the reader is taken to be following the output.
const NEAR_END: i32 = 24;
const CHOICES_SHOWN: usize = 40;

#[component]
pub fn Scrollback() -> Html {
    let (node, language) = (use_node_ref(), use_language());
    let screen = use_selector(|store| store.console.screen.clone());
    let advice = use_selector(|store| store.console.prompt.advice().cloned());
    let foreground = use_selector(Store::console_foreground);
    let size = use_size(node.clone());
    let last_id = |is_wanted: fn(&Content) -> bool| {
        screen.entries().rfind(|entry| is_wanted(&entry.content)).map(|entry| entry.id)
    };
    let (last, last_refusal) = (last_id(|_| true), last_id(Content::is_refusal));
    let last_asked = last_id(|content| content.is_typed() || matches!(content, Content::Help(_)));

    let is_following = use_mut_ref(|| true);
    use_effect_with((last_asked, advice.clone()), {
        let is_following = is_following.clone();
        move |_| *is_following.borrow_mut() = true
    });
    use_effect_with((last, advice.clone(), foreground.clone(), size, language), {
        let (node, is_following) = (node.clone(), is_following.clone());
        move |_| {
            if let Some(log) = node.cast::<Element>().filter(|_| *is_following.borrow()) {
                log.set_scroll_top(log.scroll_height());
            }
        }
    });
    let onscroll = move |event: Event| {
        let log = event.target_unchecked_into::<Element>();
        let below = log.scroll_height() - log.scroll_top() - log.client_height();
        *is_following.borrow_mut() = below < NEAR_END;
    };
    let hint = match foreground {
        Foreground::Shell => last.is_none().then(welcome),
        Foreground::TakingLines => Some(t!("Each line is a record. Ctrl+C ends the producer.")),
        Foreground::Running(name) => Some(t!("{name} is running. Ctrl+C stops it.")),
    };
    html! {
        <div ref={node} class="console-screen" role="log" tabindex="0" aria-label={t!("Console output")}
            {onscroll}>
            for entry in screen.entries() {
                <Row key={entry.id} entry={entry.clone()} is_alert={Some(entry.id) == last_refusal} />
            }
            if let Some(hint) = hint { <p class="console-hint">{ hint }</p> }
            if let Some(advice) = advice { <p class="console-advice">{ draw_advice(advice) }</p> }
        </div>
    }
}

fn welcome() -> String {
    t!("Type or paste Kafka's commands, or script lines such as kill b1.")
        + "\n"
        + &t!("Tab completes. Up recalls.")
}

fn draw_advice(advice: Advice) -> Html {
    match advice {
        Advice::GoesOn => t!("The command goes on. Finish it, or press Ctrl+C to drop it.").into(),
        Advice::Choices(choices) => html! {
            <>
                for choice in choices.iter().take(CHOICES_SHOWN) { <><span>{ choice }</span>{ "  " }</> }
                if choices.len() > CHOICES_SHOWN { { "…" } }
            </>
        },
    }
}

#[derive(Properties, PartialEq)]
struct RowProps {
    entry: Rc<Entry>,
    is_alert: bool,
}

#[component]
fn Row(RowProps { entry, is_alert }: &RowProps) -> Html {
    use_language();
    let kind = match &entry.content {
        content if content.is_typed() => "typed",
        content if content.is_refusal() => "refused",
        Content::Printed { output, .. } => output.kind.name(),
        _ => "note",
    };
    html! { <div data-kind={kind} role={is_alert.then_some("alert")}>{ entry.content.text() }</div> }
}
