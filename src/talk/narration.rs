//! The step's caption or question, and the buttons that go from step to step.

use crate::glossary::Explained;
use crate::hooks::{
    Phase, focus, use_language, use_listener, use_options, use_selector, use_store,
};
use crate::shell::comes_from;
use crate::store::course::CourseAction;
use crate::store::talk::{Badge, Onward, Passage, TalkAction};
use crate::store::{Action, Store};
use crate::widgets::{Button, Icon, Look};
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

/// The arrow keys mean something else in these.
const TAKES_ARROWS: &str = "input, select, textarea, dialog, .menu, .drawer, .side";

#[component]
pub fn Narration() -> Html {
    let store = use_store();
    let (node, choices, onward) = (use_node_ref(), use_node_ref(), use_node_ref());
    let narration = use_selector(Store::narration);
    let is_presenting = use_selector(|store| store.talk.is_presenting());
    let is_asking = narration.as_ref().is_some_and(|it| !it.passage.choices.is_empty());
    use_arrow_keys(node.clone());
    use_focus_for_question(is_asking, choices.clone(), onward.clone());
    let Some(narration) = narration else { return Html::default() };

    let Passage { badge, text, choices: answers } = narration.passage;
    let (label, action) = onward_button(narration.onward);
    html! {
        <div ref={node} class="narration" data-moving={narration.is_moving.then_some("")}>
            <div class="narration-passage">
                <p class="narration-text" role="status" data-what-if={(badge == Some(Badge::WhatIf)).then_some("")}>
                    if let Some(badge) = &badge { { draw_badge(badge) }{ " " } }
                    if is_presenting { { text.clone() } } else { <Explained text={text.clone()} focusable=true /> }
                </p>
                <div ref={choices} class="narration-choices" role="group" tabindex="-1" hidden={!is_asking}
                    aria-label={text}>
                    for (index, answer) in answers.into_iter().enumerate() {
                        <button type="button" class="button narration-choice"
                            aria-pressed={(narration.marked == Some(index)).to_string()}
                            onclick={store.callback(TalkAction::Guess(index))}>{ answer }</button>
                    }
                </div>
            </div>
            <Room />
            <div class="narration-steps">
                <span class="narration-count">{ format!("{} / {}", narration.step, narration.steps) }</span>
                if narration.onward != Onward::ReturnToStep {
                    <Button disabled={!narration.can_go_back} onclick={store.callback(TalkAction::Back)}>
                        { t!("Back") }
                    </Button>
                }
                <Button node={onward} look={if is_asking { Look::Plain } else { Look::Primary }}
                    onclick={store.callback(action)}>{ label }</Button>
            </div>
        </div>
    }
}

fn onward_button(onward: Onward) -> (String, Action) {
    match onward {
        Onward::Next => (t!("Next"), TalkAction::Next.into()),
        Onward::Skip => (t!("Skip"), TalkAction::Next.into()),
        Onward::ReturnToStep => (t!("Return to step"), TalkAction::ReturnToStep.into()),
        Onward::Restart => (t!("Restart"), TalkAction::GoTo(0).into()),
        Onward::FreePlay => (t!("Free play"), CourseAction::FreePlay.into()),
    }
}

fn draw_badge(badge: &Badge) -> Html {
    let icon = match badge {
        Badge::Right => Some(Icon::DONE),
        Badge::Wrong(_) => Some(Icon::CROSS),
        _ => None,
    };
    html! {
        <b class="narration-badge" data-tone={badge.tone().name()}>{ icon.map(Icon::draw) }{ badge.text() }</b>
    }
}

/// Unseen copies of the longest passages, so that the stage keeps its size from step to step. The
/// style sheet writes their words, which keeps them out of the page's text.
#[component]
fn Room() -> Html {
    let (store, language) = (use_store(), use_language());
    let version = use_selector(|store| (store.revision(), store.talk.position()));
    let passages = use_memo((version, language), |_| store.read(Store::longest_passages));
    html! {
        for passage in passages.iter() {
            <div class="narration-passage narration-room" aria-hidden="true">
                <p data-words={passage.text.clone()}>
                    if let Some(badge) = &passage.badge { <b class="narration-badge" data-words={badge.text()} /> }
                </p>
                <div class="narration-choices" hidden={passage.choices.is_empty()}>
                    for choice in &passage.choices {
                        <span class="button narration-choice" data-words={choice.clone()} />
                    }
                </div>
            </div>
        }
    }
}

/// The page takes the arrows wherever the focus is, and an element only while it has it.
#[hook]
fn use_arrow_keys(node: NodeRef) {
    let (store, is_page) = (use_store(), use_options().is_page());
    let target = move || match is_page {
        true => Some(gloo::utils::window().into()),
        false => Some(node.get()?.get_root_node().into()),
    };
    use_listener(target, "keydown", Phase::Bubble, move |event: &KeyboardEvent| {
        let is_chord = event.ctrl_key() || event.meta_key() || event.alt_key() || event.shift_key();
        if is_chord || event.default_prevented() || comes_from(event, TAKES_ARROWS) {
            return;
        }
        let action = store.read(|store| match event.key().as_str() {
            "ArrowRight" if store.talk.can_go_on() => Some(TalkAction::Next),
            "ArrowLeft" if store.talk.can_go_back() => Some(TalkAction::Back),
            _ => None,
        });
        if let Some(action) = action {
            event.prevent_default();
            event.stop_propagation();
            store.dispatch(action);
        }
    });
}

/// The focus goes from Next to a question's choices, and back when they go.
#[hook]
fn use_focus_for_question(is_asking: bool, choices: NodeRef, onward: NodeRef) {
    let (from, to) = if is_asking { (onward, choices) } else { (choices, onward) };
    // Read before the render, which may remove the button that has it.
    let has_focus =
        from.cast::<Element>().is_some_and(|it| it.matches(":focus-within") == Ok(true));
    use_effect_with(is_asking, move |_| {
        to.cast::<HtmlElement>().filter(|_| has_focus).iter().for_each(focus);
    });
}
