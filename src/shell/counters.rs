//! What became of the records. A counter shows once it bears on the run.

use crate::format::number;
use crate::hooks::{use_options, use_selector, use_store};
use crate::store::{Action, Control, Counter, Question, Subject};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct CountersProps {
    #[prop_or_default]
    pub of_compared_run: bool,
}

#[component]
pub fn Counters(&CountersProps { of_compared_run }: &CountersProps) -> Html {
    let (store, options) = (use_store(), use_options());
    let shown = use_selector(move |store| {
        let counters = store.stage_of(of_compared_run).counters;
        let mut all = vec![
            (Counter::Acked, counters.acked),
            (Counter::Failed, counters.failed),
            (Counter::Duplicated, counters.duplicated),
            (Counter::Lost, counters.lost),
        ];
        all.retain(|&(counter, count)| store.shows_counter(counter, count));
        all
    });
    let draw = |(counter, count): (Counter, u64)| {
        let (id, name, help) = words(counter);
        let is_harm = counter != Counter::Acked && count > 0;
        let question =
            Question { subject: Subject::Counter(counter), is_of_compared_run: of_compared_run };
        html! {
            <div key={id} class="counters-item" data-counter={id} data-harm={is_harm.then_some("")} title={help}>
                <dt>{ &name }</dt>
                <dd>
                    if is_harm && options.has_control(Control::Why) {
                        <button type="button" aria-label={t!("{count} {name}: why?")}
                            onclick={store.callback(Action::Ask(question))}>{ number(count) }</button>
                    } else {
                        { number(count) }
                    }
                </dd>
            </div>
        }
    };
    html! { if !shown.is_empty() { <dl class="counters">{ for shown.into_iter().map(draw) }</dl> } }
}

/// Its `data-counter`, its name, and what it counts.
fn words(counter: Counter) -> (&'static str, String, String) {
    match counter {
        Counter::Acked => (
            "acked",
            t!("acknowledged"),
            t!("Records that producers were told are written. With acks=0, records sent."),
        ),
        Counter::Failed => (
            "failed",
            t!("failed"),
            t!("Sends that ended in an error. Such a record may still be in the log."),
        ),
        Counter::Lost => (
            "lost",
            t!("lost"),
            t!("Records that were acknowledged and are not in the leader's log."),
        ),
        Counter::Duplicated => {
            ("duplicated", t!("duplicated"), t!("Extra copies of records in the log."))
        }
    }
}
