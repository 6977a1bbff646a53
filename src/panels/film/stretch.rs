//! The fields that say what to film, and how fast.

use crate::format::{clock, read_clock, speed_name};
use crate::hooks::use_store;
use crate::store::talk::film::Stretch;
use crate::store::{SPEEDS, Store};
use crate::widgets::{self, Segmented};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

/// The fields as they stand. Each pair is from and to.
#[derive(Clone, PartialEq)]
pub struct Choice {
    is_by_steps: bool,
    moments: [String; 2],
    steps: [usize; 2],
    pub speed: Option<u32>,
}

impl Choice {
    /// All of a talk, or else all of the run, at the speed at which it is being watched.
    pub fn of(store: &Store) -> Choice {
        let steps = store.captions().len();
        Choice {
            is_by_steps: steps > 1 && !store.talk.is_in_what_if(),
            moments: store.whole_run().map(clock),
            steps: [1, steps],
            speed: store.run.player.pacing.fixed,
        }
    }

    pub fn stretch(&self) -> Result<Stretch, String> {
        let ([first, last], [from, to]) = (self.steps, &self.moments);
        if self.is_by_steps {
            return Ok(Stretch::Steps { first, last });
        }
        let read = |text| {
            read_clock(text).ok_or_else(|| t!("“{text}” is no moment. Write one as 1:05.4."))
        };
        Ok(Stretch::Moments { from: read(from)?, to: read(to)? })
    }
}

#[derive(Properties, PartialEq)]
pub struct StretchFieldsProps {
    pub choice: Choice,
    pub disabled: bool,
    pub onchange: Callback<Choice>,
}

impl StretchFieldsProps {
    /// An event handler that changes the choice.
    fn on<E: 'static>(&self, change: impl Fn(&mut Choice, E) + 'static) -> Callback<E> {
        let choice = self.choice.clone();
        self.onchange.reform(move |event| {
            let mut choice = choice.clone();
            change(&mut choice, event);
            choice
        })
    }
}

#[component]
pub fn StretchFields(props: &StretchFieldsProps) -> Html {
    let (choice, captions) = (&props.choice, use_store().read(Store::captions));
    let measure = |(text, is_by_steps): (String, bool)| widgets::Choice {
        text: text.into(),
        is_chosen: choice.is_by_steps == is_by_steps,
        onclick: props.on(move |choice, _| choice.is_by_steps = is_by_steps),
        ..Default::default()
    };
    let speed = |speed: Option<u32>| widgets::Choice {
        text: speed_name(speed).into(),
        is_chosen: choice.speed == speed,
        onclick: props.on(move |choice, _| choice.speed = speed),
        ..Default::default()
    };
    let speeds: Vec<_> = [None].into_iter().chain(SPEEDS.map(Some)).map(speed).collect();
    html! {
        <fieldset class="film-fields" disabled={props.disabled}>
            if !captions.is_empty() {
                <Segmented label={t!("What to film")}
                    choices={[(t!("Steps"), true), (t!("Moments"), false)].map(measure).to_vec()} />
            }
            for (end, name) in [t!("From"), t!("To")].into_iter().enumerate() {
                <label>
                    <span>{ name }</span>
                    if choice.is_by_steps { { step_field(props, end, &captions) } } else { { moment_field(props, end) } }
                </label>
            }
            <span aria-hidden="true">{ t!("Speed") }</span>
            <Segmented label={t!("Speed")} choices={speeds} />
        </fieldset>
    }
}

fn step_field(props: &StretchFieldsProps, end: usize, captions: &[String]) -> Html {
    let onchange = props.on(move |choice, event: Event| {
        let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
        choice.steps[end] = index.max(0) as usize + 1;
    });
    html! {
        <select {onchange}>
            for (step, caption) in (1..).zip(captions) {
                <option selected={step == props.choice.steps[end]}>{ format!("{step}. {caption}") }</option>
            }
        </select>
    }
}

fn moment_field(props: &StretchFieldsProps, end: usize) -> Html {
    let oninput = props.on(move |choice, event: InputEvent| {
        choice.moments[end] = event.target_unchecked_into::<HtmlInputElement>().value();
    });
    html! { <input value={props.choice.moments[end].clone()} spellcheck="false" {oninput} /> }
}
