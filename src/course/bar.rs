//! What stands under the stage: a lesson's steps, its free play, or a challenge's goals.

use super::challenge::ChallengeBar;
use crate::glossary::Explained;
use crate::hooks::{focus, use_selector, use_store};
use crate::store::course::{Address, CHALLENGES, CourseAction, Piece, pieces_of};
use crate::store::{Action, Playback};
use crate::talk::Narration;
use crate::widgets::{Button, Look, Refusal};
use web_sys::HtmlElement;
use yew::prelude::*;

#[component]
pub fn CourseBar() -> Html {
    let node = use_node_ref();
    let (is_challenge, is_narrated) = use_selector(|store| {
        let challenge = store.course.visit.as_ref().and_then(|visit| visit.unit.challenge());
        (challenge.is_some(), store.talk.position().is_some())
    });
    // "Free play" and "Restart" each go when they are pressed, and must not drop the focus.
    let bar = node.cast::<HtmlElement>().filter(|bar| bar.matches(":focus-within") == Ok(true));
    use_effect_with(is_narrated, move |_| bar.iter().for_each(focus));
    html! {
        <div ref={node} class="course-bar" tabindex="-1">
            if is_challenge { <ChallengeBar /> } else if is_narrated { <Narration /> } else { <FreePlay /> }
        </div>
    }
}

#[component]
fn FreePlay() -> Html {
    let store = use_store();
    let lesson = use_selector(|store| {
        let visit = store.course.visit.as_ref()?;
        Some((store.talk.word(&visit.advice), visit.unit.next.clone()))
    });
    let revision = use_selector(|store| store.revision());
    // A refusal holds until the run next changes.
    let refusal = use_state(|| None::<(u32, String)>);
    let Some((suggestion, next)) = lesson else { return Html::default() };

    let runnable = |line: &str| {
        let (store, refusal, action) = (store.clone(), refusal.setter(), Action::Act(line.into()));
        let onclick = move |_| match store.try_dispatch(action.clone()) {
            Ok(()) => store.dispatch(Playback::Play),
            Err(refused) => refusal.set(Some((revision, refused.message))),
        };
        html! { <button type="button" class="course-line" aria-label={t!("Run {line}")} {onclick}>{ line }</button> }
    };
    let draw = |piece| match piece {
        Piece::Words(words) => html! { <Explained text={words.to_string()} focusable=true /> },
        Piece::Line(line) => runnable(line),
    };
    let reason = (*refusal).clone().filter(|(at, _)| *at == revision).map(|(_, reason)| reason);
    html! {
        <div class="course-panel" data-tone="good">
            <div class="course-words">
                <p class="course-suggestion">
                    <b class="course-badge">{ t!("Free play") }</b>{ " " }
                    { for pieces_of(&suggestion).into_iter().map(draw) }
                </p>
                <Refusal {reason} />
            </div>
            <div class="course-ways">
                <Button onclick={store.callback(CourseAction::StartOver)}>{ t!("Restart") }</Button>
                <Button title={t!("Leave the lesson, with this run as your own")}
                    onclick={store.callback(Action::KeepDetour)}>{ t!("Keep this run") }</Button>
                if let Some(next) = next {
                    if next.starts_with(CHALLENGES) {
                        { onward_link(&next, t!("On to the challenges")) }
                    } else {
                        { onward_link(&next, t!("Next lesson")) }
                    }
                }
            </div>
        </div>
    }
}

/// A link, so that it also opens in a new tab, and Back returns.
pub fn onward_link(unit: &str, text: String) -> Html {
    html! {
        <a class="button" data-look={Look::Primary.name()} href={Address::of(unit).encode()}>
            { text }
        </a>
    }
}
