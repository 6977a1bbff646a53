//! The stage for places that run no scripts: as a picture, a video or a GIF.

mod shoot;
mod still;
mod stretch;

use crate::hooks::use_store;
use crate::shell::{DialogProps, theme_in_force};
use crate::store::Action;
use crate::store::talk::film::{Format, Plan};
use crate::widgets::{Button, Modal, Refusal};
use shoot::Shoot;
use still::SaveStill;
use stretch::{Choice, StretchFields};
use yew::prelude::*;

#[component]
pub fn FilmDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let store = use_store();
    // The run waits behind the dialog, and then goes on as it was.
    use_effect_with(store.clone(), |store| {
        store.dispatch(Action::SetResting(true));
        let store = store.clone();
        move || store.dispatch(Action::SetResting(false))
    });
    let choice = use_state(|| store.read(Choice::of));
    let (shooting, outcome) = (use_state(|| None), use_state(|| None));
    let start = |format| {
        let (store, choice) = (store.clone(), choice.clone());
        let (shooting, outcome) = (shooting.setter(), outcome.setter());
        move |_| {
            let (speed, theme) = (choice.speed, store.read(theme_in_force));
            let plan = choice.stretch().map(|stretch| Plan { format, stretch, speed, theme });
            outcome.set(plan.clone().err().map(Err));
            shooting.set(plan.ok());
        }
    };
    let onend =
        use_callback((shooting.setter(), outcome.setter()), |ending, (shooting, outcome)| {
            shooting.set(None);
            outcome.set(Some(ending));
        });
    let onchange = use_callback(choice.setter(), |chosen, choice| choice.set(chosen));
    let is_busy = shooting.is_some();
    let (report, refusal) = match (*outcome).clone().transpose() {
        Ok(report) => (report, None),
        Err(refusal) => (None, Some(refusal)),
    };
    html! {
        <Modal title={t!("Picture or video")} {onclose} wide=true class="film">
            <SaveStill is_covered={is_busy} />
            <section class="film-moving">
                <h3>{ t!("A stretch of the run") }</h3>
                <StretchFields choice={(*choice).clone()} disabled={is_busy}
                    {onchange} />
                <div class="film-formats">
                    <Button disabled={is_busy} onclick={start(Format::Video)}>{ t!("Save video") }</Button>
                    <span class="note">{ t!("For slides: {}", limits(Format::Video)) }</span>
                    <Button disabled={is_busy} onclick={start(Format::Gif)}>{ t!("Save GIF") }</Button>
                    <span class="note">{ t!("For a README: {}", limits(Format::Gif)) }</span>
                </div>
                <p class="note" role="status">{ report }</p>
                <Refusal reason={refusal} />
            </section>
            if let Some(plan) = *shooting { <Shoot {plan} {onend} /> }
        </Modal>
    }
}

fn limits(format: Format) -> String {
    let ((width, height), minutes) = (format.size(), format.longest_minutes());
    t!("{width} × {height}, up to {minutes} {minutes|minute|minutes}")
}
