//! One record's way through the cluster, as a sequence diagram. It is a list, so its text wraps.

use std::cell::RefCell;
use std::rc::Rc;

use highwater_analysis::inspect::{Hop, HopKind};
use highwater_engine::log::RecordId;
use web_sys::Element;
use yew::prelude::*;

use crate::format::clock_in_millis;
use crate::hooks::{use_language, use_selector, use_slices, use_store};
use crate::store::analysis::{Diagram, Tracer};
use crate::store::{Playback, Tone};

#[derive(Clone, Properties, PartialEq)]
pub struct JourneyProps {
    pub record: RecordId,
    pub of_compared_run: bool,
    pub starts_open: bool,
}

/// The replay waits until the section is opened.
#[component]
pub fn JourneySection(props: &JourneyProps) -> Html {
    use_language();
    let is_open = use_state_eq(|| props.starts_open);
    use_effect_with(props.clone(), {
        let is_open = is_open.setter();
        move |props| is_open.set(props.starts_open)
    });
    let ontoggle = {
        let is_open = is_open.setter();
        move |it: Event| is_open.set(it.target_unchecked_into::<Element>().has_attribute("open"))
    };
    html! {
        <details class="journey" open={*is_open} {ontoggle}>
            <summary>{ t!("This record's journey") }</summary>
            if *is_open { <Journey ..props.clone() /> }
        </details>
    }
}

#[component]
fn Journey(&JourneyProps { record, of_compared_run, .. }: &JourneyProps) -> Html {
    let (store, language) = (use_store(), use_language());
    let job = (record, of_compared_run, language);
    let tracer = use_memo(job, |_| {
        RefCell::new(store.read(|store| Tracer::new(store.timeline_of(of_compared_run), record)))
    });
    use_slices(job, {
        let tracer = tracer.clone();
        move |steps| {
            let Some(tracer) = &mut *tracer.borrow_mut() else { return true };
            store.read(|store| tracer.work(store.timeline_of(of_compared_run), steps))
        }
    });
    match tracer.borrow().as_ref().map(|tracer| &tracer.diagram) {
        None => {
            html! { <p class="note">{ t!("There is nothing to explain here at this moment.") }</p> }
        }
        Some(None) => html! { <p class="note">{ t!("Replaying…") }</p> },
        Some(Some(diagram)) => draw(diagram),
    }
}

fn draw(diagram: &Rc<Diagram>) -> Html {
    html! {
        <div class="journey-diagram">
            <div class="journey-lanes">for (_, name) in &diagram.lanes { <b title={name.clone()}>{ name }</b> }</div>
            <ol aria-label={t!("Journey")}>
                for index in 0..diagram.hops.len() { <HopRow diagram={diagram.clone()} {index} /> }
            </ol>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct HopRowProps {
    diagram: Rc<Diagram>,
    index: usize,
}

#[component]
fn HopRow(HopRowProps { diagram, index }: &HopRowProps) -> Html {
    let (store, hop) = (use_store(), &diagram.hops[*index]);
    let at = hop.at;
    let is_in_view = use_selector(move |store| store.timeline().now() == at);
    let text = match hop.has_arrived {
        true => hop.text.clone(),
        false => t!("{text} (has not arrived)", text = hop.text),
    };
    html! {
        <li>
            <button type="button" class="journey-hop" data-tone={tone(hop.kind).name()}
                aria-current={is_in_view.then_some("time")} onclick={store.callback(Playback::Seek(at))}>
                <time>{ clock_in_millis(at) }</time>
                <span><span class="unseen">{ who(diagram, hop) }</span>{ text }</span>
                { arrow(diagram, hop) }
            </button>
        </li>
    }
}

fn tone(kind: HopKind) -> Tone {
    match kind {
        HopKind::Record => Tone::Info,
        HopKind::Ack => Tone::Good,
        HopKind::Error => Tone::Bad,
        HopKind::Local => Tone::Plain,
        HopKind::Event => Tone::Warn,
    }
}

/// What the lanes show, for a screen reader.
fn who(diagram: &Diagram, hop: &Hop) -> String {
    let name = |host| diagram.lane_of(host).map(|lane| &diagram.lanes[lane].1);
    match (name(hop.from), name(hop.to)) {
        (Some(from), Some(to)) => t!("{from} to {to}: "),
        (Some(from), None) => format!("{from}: "),
        _ => String::new(),
    }
}

/// A piece of each lifeline, with a dot where the hop starts and an arrow to where it goes.
fn arrow(diagram: &Diagram, hop: &Hop) -> Html {
    let x =
        |lane: usize| format!("{:.2}%", 100.0 * (lane as f64 + 0.5) / diagram.lanes.len() as f64);
    let (from, to) = (diagram.lane_of(hop.from), diagram.lane_of(hop.to));
    let tip = match hop.has_arrived {
        false => "M-4-4 4 4M4-4-4 4",
        true if to > from => "M-6-4 0 0-6 4",
        true => "M6-4 0 0 6 4",
    };
    html! {
        <svg aria-hidden="true">
            for lane in 0..diagram.lanes.len() {
                <line class="journey-lifeline" x1={x(lane)} x2={x(lane)} y2="100%" />
            }
            if let Some(from) = from { <circle cx={x(from)} cy="50%" r="3" /> }
            if let Some((from, to)) = from.zip(to) {
                <line x1={x(from)} x2={x(to)} y1="50%" y2="50%"
                    stroke-dasharray={(!hop.has_arrived).then_some("3 4")} />
                <svg x={x(to)} y="50%"><path d={tip} /></svg>
            }
        </svg>
    }
}
