//! What each mark of the Metrics view means.

use std::rc::Rc;

use highwater_session::timeline::MarkKind;
use yew::prelude::*;

use super::graph::sample;
use crate::format::clock_in_seconds;
use crate::hooks::use_language;
use crate::store::views::metrics::Axis;
use crate::views::legend::Entry;

pub fn marks() -> Vec<Entry> {
    let line = (sample(0), t!("One process's own metric. A gap is no data."));
    vec![line, mark(MarkKind::Action), mark(MarkKind::Loss), firing()]
}

#[derive(Properties, PartialEq)]
pub struct KeyProps {
    pub axis: Rc<Axis>,
}

/// The time axis, and those marks that are on it.
#[component]
pub fn Key(KeyProps { axis }: &KeyProps) -> Html {
    use_language();
    let kinds = [MarkKind::Action, MarkKind::Loss].into_iter();
    let drawn = kinds.filter(|kind| axis.marks.iter().any(|(_, it)| it == kind)).map(mark);
    html! {
        <ul class="metrics-key">
            <li>{ t!("Time runs from 0:00 to {}, left to right", clock_in_seconds(axis.end)) }</li>
            for (sample, words) in drawn.chain((!axis.firings.is_empty()).then(firing)) {
                <li>{ sample }{ words }</li>
            }
        </ul>
    }
}

fn mark(kind: MarkKind) -> Entry {
    let words = match kind {
        MarkKind::Loss => t!("Records are lost, repeated or skipped"),
        _ => t!("A fault or a repair"),
    };
    (swatch(html! { <path class="metrics-mark" data-kind={kind.name()} d="M10 -3v16" /> }), words)
}

fn firing() -> Entry {
    (swatch(html! { <path class="metrics-firing" d="M2 -2v14h15V-2z" /> }), t!("An alert fires"))
}

fn swatch(shape: Html) -> Html {
    html! { <svg class="metrics-sample" aria-hidden="true">{ shape }</svg> }
}
