//! What the marks in view mean.

use highwater_analysis::view::{Part, WorkState};
use yew::prelude::*;

use super::work;
use crate::hooks::use_language;
use crate::states::Tone;
use crate::states::{part_wording, work_wording};
use crate::store::views::groups::Symbol;
use crate::views::legend::{Entry, arrow};
use crate::views::parts::gap::Gap;
use crate::widgets::Icon;

#[derive(Properties, PartialEq)]
pub struct LegendProps {
    pub symbols: Vec<Symbol>,
}

/// Screen readers get these words from each mark's own label.
#[component]
pub fn Legend(LegendProps { symbols }: &LegendProps) -> Html {
    use_language();
    let is_shared = symbols.contains(&Symbol::Work(WorkState::Acquired));
    html! {
        <div class="groups-legend" aria-hidden="true">
            for (sample, words) in symbols.iter().map(|it| entry(*it)) { <span><i>{ sample }</i>{ words }</span> }
            if is_shared { <span><b>{ 2 }</b>{ t!("delivery count") }</span> }
        </div>
    }
}

/// The marks in view, and the arrows.
pub fn marks(symbols: &[Symbol]) -> Vec<Entry> {
    let marks = symbols.iter().map(|it| entry(*it));
    let marks = marks.map(|(sample, words)| {
        (html! { <span class="groups-legend"><i>{ sample }</i></span> }, words)
    });
    let arrows = [
        (arrow(Tone::Info, "open"), t!("A producer writes")),
        (arrow(Tone::Good, "open"), t!("A consumer reads")),
        (arrow(Tone::Plain, "silent"), t!("Nothing passes this way now")),
        (
            arrow(Tone::Plain, "held"),
            t!("It waits for a transaction or a request, or is being taken back"),
        ),
        (arrow(Tone::Info, "promised"), t!("It is about to be handed over")),
        (arrow(Tone::Plain, "stale"), t!("To an old leader")),
        (arrow(Tone::Plain, "cut"), t!("The link is cut")),
    ];
    marks.chain(arrows).collect()
}

fn entry(symbol: Symbol) -> Entry {
    match symbol {
        Symbol::Position => (work::POSITION.draw(), t!("position (next to read)")),
        Symbol::Work(WorkState::Acquired) => (work::mark(WorkState::Acquired, 1), t!("locked")),
        Symbol::Work(state) => (work::mark(state, 1), work_wording(state).1),
        Symbol::Part(part) => {
            let (name, words) = part_wording(part);
            let sample = html! {
                <span class="groups-tile" data-part={name}>
                    if part == Part::Aborted { { 0 } }
                    if part == Part::CommitMarker { { Icon::DONE.draw() } }
                    if part == Part::AbortMarker { { Icon::CROSS.draw() } }
                </span>
            };
            (sample, words)
        }
        Symbol::Preloaded => {
            (html! { <span class="groups-tile" data-preloaded="" /> }, t!("preloaded"))
        }
        Symbol::Deleted => (Gap::Deleted.draw(None), t!("deleted")),
        Symbol::Compacted => (Gap::Compacted.draw(None), t!("removed by compaction")),
    }
}
