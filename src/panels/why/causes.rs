//! The thread of causes, and what a stuck thing waits for.

use highwater_analysis::why::{Step, Wait};
use highwater_engine::time::Countdown;
use yew::prelude::*;

use crate::format;
use crate::glossary::Explained;
use crate::hooks::{use_language, use_selector, use_store};
use crate::store::{Playback, Tone};

#[derive(Properties, PartialEq)]
pub struct CausesProps {
    pub steps: Vec<Step>,
    pub ends_in_harm: bool,
}

#[component]
pub fn Causes(CausesProps { steps, ends_in_harm }: &CausesProps) -> Html {
    use_language();
    let tone = |index: usize, step: &Step| match step.is_users {
        true => Tone::Info,
        false if *ends_in_harm && index + 1 == steps.len() => Tone::Bad,
        false => Tone::Plain,
    };
    html! {
        <ol aria-label={t!("Causes")}>
            for (index, step) in steps.iter().enumerate() {
                <Cause step={step.clone()} tone={tone(index, step)} />
            }
        </ol>
    }
}

#[derive(Properties, PartialEq)]
struct CauseProps {
    step: Step,
    tone: Tone,
}

#[component]
fn Cause(CauseProps { step, tone }: &CauseProps) -> Html {
    let (store, at) = (use_store(), step.at);
    let is_in_view = use_selector(move |store| store.timeline().now() == at);
    let time = format::clock(at);
    html! {
        <li class="thread why-cause" data-tone={tone.name()}>
            <button type="button" aria-label={t!("Go to {time}")} aria-current={is_in_view.then_some("time")}
                onclick={store.callback(Playback::Seek(at))}>{ &time }</button>
            <p><Explained text={step.text.clone()} /></p>
        </li>
    }
}

#[derive(Properties, PartialEq)]
pub struct WaitsProps {
    pub waits: Vec<Wait>,
}

#[component]
pub fn Waits(WaitsProps { waits }: &WaitsProps) -> Html {
    let as_of = use_selector(|store| store.answer().map_or(0, |answer| answer.as_of));
    html! {
        <ul class="why-waits" aria-label={t!("Waiting for")}>
            for wait in waits {
                <li>{ dial(wait.countdown, as_of) }<p><Explained text={wait.text.clone()} /></p></li>
            }
        </ul>
    }
}

/// An arc of the time that is left, or a dotted ring for a wait that no timeout will end.
fn dial(countdown: Option<Countdown>, now: u64) -> Html {
    let dashes = countdown.map_or("8 8.67".into(), |Countdown { since, until }| {
        format!("{} 100", 100 * until.saturating_sub(now) / until.saturating_sub(since).max(1))
    });
    html! {
        <svg class="why-dial" viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6" />
            <circle cx="8" cy="8" r="6" pathLength="100" stroke-dasharray={dashes} />
        </svg>
    }
}
