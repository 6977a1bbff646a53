//! The timeline: a slider over the whole run, with its marked events.

use crate::format::clock;
use crate::hooks::{use_language, use_selector, use_store, use_style};
use crate::store::attachment::Liveness;
use crate::store::{Mark, Playback, Store};
use highwater_analysis::monitoring::{Firing, firings};
use highwater_syntax::Keyword;
use web_sys::HtmlInputElement;
use yew::prelude::*;

#[component]
pub fn Scrubber() -> Html {
    let store = use_store();
    let (now, end) = use_selector(|store| (store.timeline().now(), store.timeline().end()));
    // A talk has its own way back: Return to step.
    let would_fork = use_selector(|store| {
        store.timeline().would_fork()
            && store.timeline().drops_rest.is_none()
            && !store.is_truth_hidden()
            && !store.is_attached()
    });
    let is_looking_back =
        use_selector(|store| matches!(store.liveness(), Some(Liveness::LookingBack { .. })));
    let node = use_style([("--now", now.min(end).to_string()), ("--end", end.max(1).to_string())]);
    let seek = {
        let store = store.clone();
        move |event: InputEvent| {
            let time = event.target_unchecked_into::<HtmlInputElement>().value_as_number();
            store.dispatch(Playback::Seek(time.round() as u64));
        }
    };
    html! {
        <div ref={node} class="scrubber">
            <input type="range" min="0" step="any" max={end.to_string()} value={now.to_string()}
                aria-label={t!("Timeline")}
                aria-valuetext={t!("{now} of {end}", now = clock(now), end = clock(end))}
                oninput={seek} onpointerdown={store.callback(Playback::Pause)} />
            <Marks />
            <AlertSpans />
            if would_fork { <span class="scrubber-note">{ t!("Replay: acting here forks the run") }</span> }
            if is_looking_back { <span class="scrubber-note">{ t!("Acting here goes back to live") }</span> }
        </div>
    }
}

#[component]
fn Marks() -> Html {
    let (store, language) = (use_store(), use_language());
    // Wording the marks is slow, so it waits for one of these to change. As the run doubles in
    // length, marks come close enough to merge.
    let version = use_selector(|store| {
        let timeline = store.timeline();
        (
            store.revision(),
            timeline.marks().len(),
            store.divergence_at(),
            timeline.end().checked_ilog2(),
        )
    });
    let marks = use_memo((version, language), |_| store.read(Store::marks));
    // The marks of what is to come would give an answer away.
    let is_secret = use_selector(Store::has_predictions);
    html! {
        <div class="scrubber-marks" aria-hidden="true" data-secret={is_secret.then_some("")}>
            for mark in marks.iter() { <MarkDot mark={mark.clone()} /> }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct MarkDotProps {
    mark: Mark,
}

/// The keyboard reaches marks through "Previous event" and "Next event".
#[component]
fn MarkDot(MarkDotProps { mark }: &MarkDotProps) -> Html {
    let (store, node) = (use_store(), use_style([("--at", mark.at.to_string())]));
    html! {
        <span ref={node} class="scrubber-mark" data-kind={mark.shape.name()}
            title={format!("{} {}", clock(mark.at), mark.text)}
            onclick={store.callback(Playback::Seek(mark.at))} />
    }
}

/// The stretches in which alerts fire, under the line.
#[component]
fn AlertSpans() -> Html {
    let firings = use_selector(|store| firings(store.monitored(false)));
    let until = use_selector(|store| store.talk.position().map(|_| store.session().now()));
    html! {
        <div class="scrubber-alerts" aria-hidden="true">
            for firing in firings {
                <AlertSpan firing={Firing { until: firing.until.or(until), ..firing }} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct AlertSpanProps {
    firing: Firing,
}

#[component]
fn AlertSpan(&AlertSpanProps { firing }: &AlertSpanProps) -> Html {
    let Firing { alert, from, until } = firing;
    let until = until.map_or("var(--end)".into(), |until| until.to_string());
    let (store, node) = (use_store(), use_style([("--at", from.to_string()), ("--until", until)]));
    html! {
        <span ref={node} class="scrubber-alert" data-alert-span={alert.word()}
            title={t!("{} The alert {} fires.", clock(from), alert.word())}
            onclick={store.callback(Playback::Seek(from))} />
    }
}
