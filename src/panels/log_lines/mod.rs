//! What Kafka's processes would have logged, and a way to look up a line from one's own logs.

mod filters;
mod lookup;

use std::rc::Rc;

use highwater_wording::log_lines::Level;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::format::{clock_in_millis, number};
use crate::hooks::{use_options, use_selector, use_store};
use crate::states::Tone;
use crate::store::log_lines::{Listing, Row};
use crate::store::{Action, Control, Playback, Store, Subject};
use crate::widgets::{Button, Look};
use filters::Filters;
use lookup::Lookup;

/// A reader who has scrolled further than this from the latest line is not pulled back to it.
const NEAR_PX: i32 = 60;

#[component]
pub fn LogLines() -> Html {
    let (options, list, present) = (use_options(), use_node_ref(), use_node_ref());
    let Listing { earlier, rows, printed, later } = use_selector(Store::log_listing);
    let filter = use_selector(|store| store.log_lines.filter.clone());
    let can_ask =
        use_selector(|store| !store.is_truth_hidden()) && options.has_control(Control::Why);
    let is_expanded = use_selector(|store| store.console.is_expanded);
    let onscroll =
        use_following(&list, &present, rows[..printed].last().map(|it| it.number), &filter);
    let row = |row: &Rc<Row>, is_later: bool| {
        html! { <Line key={row.number} row={row.clone()} {is_later} {can_ask} /> }
    };
    html! {
        <section class="log-lines" aria-label={t!("Log lines")} data-expanded={is_expanded.then_some("")}>
            <Filters filter={filter.clone()} />
            <div class="log-lines-body">
                <div ref={list} class="log-lines-list" tabindex="0" role="group" aria-label={t!("Lines")} {onscroll}>
                    if earlier > 0 {
                        <p class="note">{ t!("Earlier lines: {}. Filter, or go back in time, to see them.", number(earlier)) }</p>
                    }
                    if rows.is_empty() { <p class="note">{ t!("No line of this run matches so far.") }</p> }
                    <ol>{ for rows[..printed].iter().map(|it| row(it, false)) }</ol>
                    <div ref={present} class="log-lines-present">
                        if printed < rows.len() { { t!("After the moment in view") } }
                    </div>
                    <ol>{ for rows[printed..].iter().map(|it| row(it, true)) }</ol>
                    if later > 0 { <p class="note">{ t!("Later lines: {}.", number(later)) }</p> }
                </div>
                <Lookup />
            </div>
        </section>
    }
}

/// Keeps the latest line in view, until the reader scrolls away from it or changes the filter.
#[hook]
fn use_following<F: Clone + PartialEq + 'static>(
    list: &NodeRef,
    present: &NodeRef,
    latest: Option<usize>,
    filter: &F,
) -> Callback<Event> {
    let follows = use_mut_ref(|| true);
    let nodes = (list.clone(), present.clone());
    let distance = move || {
        let (list, present) = (nodes.0.cast::<HtmlElement>()?, nodes.1.cast::<HtmlElement>()?);
        let wanted = (present.offset_top() + present.offset_height() - list.client_height()).max(0);
        Some((wanted - list.scroll_top(), list))
    };
    use_effect_with(filter.clone(), {
        let follows = follows.clone();
        move |_| _ = follows.replace(true)
    });
    use_effect_with((latest, filter.clone()), {
        let (follows, distance) = (follows.clone(), distance.clone());
        move |_| {
            if let Some((pixels, list)) = distance().filter(|_| *follows.borrow()) {
                list.set_scroll_top(list.scroll_top() + pixels);
            }
        }
    });
    Callback::from(move |_| {
        follows.replace(distance().is_none_or(|(pixels, _)| pixels.abs() < NEAR_PX));
    })
}

#[derive(Properties, PartialEq)]
struct LineProps {
    row: Rc<Row>,
    is_later: bool,
    can_ask: bool,
}

#[component]
fn Line(LineProps { row, is_later, can_ask }: &LineProps) -> Html {
    let (store, Row { process, line, .. }) = (use_store(), &**row);
    let tone = match line.level() {
        Level::Info => Tone::Plain,
        Level::Warn => Tone::Warn,
        Level::Error => Tone::Bad,
    };
    let (time, why) =
        (clock_in_millis(line.at), Action::AskAt(line.at, Subject::Note(line.note).into()));
    html! {
        <li class="log-lines-row" data-tone={tone.name()} data-line={line.kind.name()} data-later={is_later.then_some("")}>
            <button type="button" aria-label={t!("Go to {time}")} onclick={store.callback(Playback::Seek(line.at))}>
                { &time }
            </button>
            <b translate="no">{ process }</b>
            <span class="log-lines-level" translate="no">{ line.level().name() }</span>
            <code translate="no" title={line.kind.meaning()}>
                { &line.message }<span>{ format!(" ({})", line.logger()) }</span>
            </code>
            if *can_ask { <Button look={Look::Link} onclick={store.callback(why)}>{ t!("Why?") }</Button> }
        </li>
    }
}
