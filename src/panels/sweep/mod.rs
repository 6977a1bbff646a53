//! This run under many settings and seeds.

mod table;

use highwater_analysis::sweep::MOST_SEEDS;
use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use crate::hooks::{use_selector, use_slices, use_store};
use crate::shell::DialogProps;
use crate::store::Playback;
use crate::store::analysis::{AnalysisAction, SweepForm, SweepStatus};
use crate::widgets::{Button, Look, Modal, Refusal};

/// The sweep goes on only while this is open.
#[component]
pub fn SweepDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let store = use_store();
    use_effect_with(store.clone(), |store| store.dispatch(Playback::Pause));
    let state = use_selector(|store| store.sweep().map(|job| (job.status, job.sweep.progress())));
    let is_running = matches!(state, Some((SweepStatus::Running, _)));
    use_slices(is_running, {
        let store = store.clone();
        move |steps| store.write(|store| store.work_on_sweep(steps))
    });
    let refusal = use_state(|| None);
    let onaction = Callback::from({
        let (store, refusal) = (store.clone(), refusal.setter());
        move |action: AnalysisAction| {
            refusal.set(store.try_dispatch(action).err().map(|it| it.message))
        }
    });
    html! {
        <Modal title={t!("Sweep")} {onclose} wide=true>
            <p>{ t!("Rerun everything that you have done so far, with each combination of settings and many seeds.") }</p>
            <Form {is_running} onaction={onaction.clone()} />
            <Refusal reason={(*refusal).clone()} />
            if let Some((status, progress)) = state { { progress_line(status, progress) } }
            { store.read(|store| store.sweep().map(|job| table::draw(job, &onaction))).unwrap_or_default() }
        </Modal>
    }
}

fn progress_line(status: SweepStatus, (done, total): (u32, u32)) -> Html {
    let runs = t!("{done} of {total} runs");
    let is_running = status == SweepStatus::Running;
    html! {
        <div class="dialog-row">
            if is_running {
                <progress aria-label={t!("Runs done")} max={total.to_string()} value={done.to_string()} />
            }
            <span class="note" role="status" aria-busy={is_running.to_string()}>
                { if status == SweepStatus::Cancelled { t!("Cancelled after {runs}") } else { runs } }
            </span>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct FormProps {
    is_running: bool,
    onaction: Callback<AnalysisAction>,
}

#[component]
fn Form(FormProps { is_running, onaction }: &FormProps) -> Html {
    let store = use_store();
    let varied = use_state(|| store.read(|store| store.analysis.sweep_form.varied.clone()));
    let seeds = use_state(|| store.read(|store| store.analysis.sweep_form.seeds.to_string()));
    // A browser takes "1e3" for a whole number too.
    let count = seeds.parse::<f64>().unwrap_or_default() as u32;
    let form = SweepForm { varied: (*varied).clone(), seeds: count };
    let onsubmit = onaction.reform(move |event: SubmitEvent| {
        event.prevent_default();
        AnalysisAction::StartSweep(form.clone())
    });
    let type_varied = {
        let varied = varied.setter();
        move |it: InputEvent| varied.set(it.target_unchecked_into::<HtmlTextAreaElement>().value())
    };
    let type_seeds = {
        let seeds = seeds.setter();
        move |it: InputEvent| seeds.set(it.target_unchecked_into::<HtmlInputElement>().value())
    };
    html! {
        <form class="sweep-form" {onsubmit}>
            <label class="sweep-varied">
                { t!("Settings to vary, one on each line") }
                <textarea rows="2" spellcheck="false" autocapitalize="off" value={(*varied).clone()}
                    oninput={type_varied} />
            </label>
            <label>
                { t!("Seeds") }
                <input type="number" required=true min="1" max={MOST_SEEDS.to_string()} value={(*seeds).clone()}
                    oninput={type_seeds} />
            </label>
            <Button look={Look::Primary} disabled={*is_running}>{ t!("Run sweep") }</Button>
            <Button disabled={!is_running} onclick={onaction.reform(|_| AnalysisAction::CancelSweep)}>
                { t!("Cancel") }
            </Button>
        </form>
    }
}
