//! The failure report: what still works when each part of the cluster is lost.

mod table;
mod verdicts;

use highwater_analysis::check::{Check, LARGEST_SAMPLE};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::hooks::{use_selector, use_slices, use_store};
use crate::shell::DialogProps;
use crate::store::Store;
use crate::store::report::{FailureReport, Progress, ReportAction};
use crate::widgets::{Button, Icon, Look, Modal, Refusal};
use table::Table;
use verdicts::draw_verdicts;

#[component]
pub fn ReportDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let store = use_store();
    let job = use_selector(|store| {
        store.report.failures.as_ref().map(|it| (it.id, it.progress().clone()))
    });
    use_slices(job, {
        let store = store.clone();
        move |steps| {
            store.write(|store| store.report.failures.as_mut().is_none_or(|it| it.work(steps)))
        }
    });
    let open_case = Callback::from({
        let store = store.clone();
        move |row| store.dispatch(ReportAction::OpenCase(row))
    });
    html! {
        <Modal title={t!("Failure report")} wide=true class="report" {onclose}>
            <p data-autofocus="" tabindex="-1">
                { t!("Takes the cluster as it is at the end of your run, loses each part of it in turn, and brings that back. A row opens its run.") }
            </p>
            { store.read(|store| store.report.failures.as_ref().map(|it| draw_report(it, &open_case))).unwrap_or_default() }
        </Modal>
    }
}

fn draw_report(report: &FailureReport, open_case: &Callback<usize>) -> Html {
    let rows = report.check().map_or(0, |check| check.rows().count());
    // In the end the count is the table's. Cases with an assumption's worse value have no row.
    let (done, total) = match report.progress() {
        Progress::Done => (rows, rows),
        _ => report.check().map_or((0, 0), Check::progress),
    };
    let refusal = match report.progress() {
        Progress::Refused(refusal) => Some(refusal.to_string()),
        _ => None,
    };
    let verdicts = report.verdicts();
    let replacement = report.check().and_then(Check::replacement).map(|it| it.sentence());
    let blind_spots = report.check().map(Check::blind_spots).unwrap_or_default();
    let notes = report.check().map(Check::notes).unwrap_or_default();
    html! {
        <>
            <Controls progress={report.progress().clone()} {done} {total} />
            <Refusal reason={refusal} />
            if !verdicts.is_empty() { { draw_verdicts(&verdicts, open_case) } }
            for sentence in blind_spots {
                <p class="report-remark" data-remark="blind-spot">{ Icon::BELL.draw() }{ sentence }</p>
            }
            if let Some(sentence) = replacement {
                <p class="report-remark" data-remark="replacement">{ Icon::HOURGLASS.draw() }{ sentence }</p>
            }
            if rows > 0 { <Table key={report.id} {rows} /> }
            <div class="report-notes">
                for note in notes { <p class="note">{ note }</p> }
            </div>
        </>
    }
}

#[derive(Properties, PartialEq)]
struct ControlsProps {
    progress: Progress,
    done: usize,
    total: usize,
}

#[component]
fn Controls(&ControlsProps { ref progress, done, total }: &ControlsProps) -> Html {
    let store = use_store();
    let sample = use_state(|| store.read(|store: &Store| store.report.sample().to_string()));
    let is_running = *progress == Progress::Running;
    let oninput = {
        let sample = sample.setter();
        move |event: InputEvent| {
            sample.set(event.target_unchecked_into::<HtmlInputElement>().value())
        }
    };
    let onsubmit = {
        let (store, sample) = (store.clone(), sample.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            // The browser has checked that it is a whole number, which it may be in the form `1e2`.
            if let Ok(sample) = sample.parse::<f64>() {
                store.dispatch(ReportAction::CheckAgain(sample as usize));
            }
        }
    };
    let status = match progress {
        Progress::Running if total == 0 => t!("Running your script…"),
        Progress::Running => t!("{done} of {total} cases"),
        Progress::Cancelled => t!("Cancelled after {done} of {total} cases"),
        Progress::Done => t!("{total} cases tried"),
        Progress::Refused(_) => String::new(),
    };
    html! {
        <form class="dialog-row report-controls" {onsubmit}>
            <label>
                { t!("Most brokers, pairs or racks to try") }
                <input type="number" min="1" max={LARGEST_SAMPLE.to_string()} required=true
                    value={(*sample).clone()} {oninput} />
            </label>
            <Button look={Look::Primary} disabled={is_running}>{ t!("Check again") }</Button>
            <Button disabled={!is_running} onclick={store.callback(ReportAction::Cancel)}>{ t!("Cancel") }</Button>
            if is_running {
                <progress aria-label={t!("Cases done")} max={total.max(1).to_string()} value={done.to_string()} />
            }
            <span role="status" aria-busy={is_running.to_string()}>{ status }</span>
        </form>
    }
}
