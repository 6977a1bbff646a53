//! The fields of every request and response in flight at the moment in view.

use crate::format::clock_in_millis;
use crate::hooks::{use_focus_kept_within, use_language, use_selector, use_store};
use crate::store::analysis::{Delivery, Request};
use crate::store::{Action, Playback, Store};
use crate::widgets::Button;
use yew::prelude::*;

#[component]
pub fn Requests() -> Html {
    let (store, requests) = (use_store(), use_selector(Store::requests_in_flight));
    let node = use_node_ref();
    use_focus_kept_within(node.clone());
    // They come and go too fast to read.
    use_effect_with(store, |store| store.dispatch(Playback::Pause));
    html! {
        <section ref={node} class="requests" aria-label={t!("Requests in flight")} tabindex="0">
            if requests.is_empty() {
                <p class="note">{ t!("Nothing is in flight at this moment. Step on to see more.") }</p>
            }
            <ul>for request in requests { <RequestCard {request} can_act=true /> }</ul>
        </section>
    }
}

#[derive(Properties, PartialEq)]
pub struct RequestCardProps {
    pub request: Request,
    /// It is in flight at the moment in view, and the user may hold or release it.
    pub can_act: bool,
}

#[component]
pub fn RequestCard(RequestCardProps { request, can_act }: &RequestCardProps) -> Html {
    use_language();
    let store = use_store();
    let Request { from, to, api, .. } = request;
    let name = if request.is_response { t!("{api} response") } else { t!("{api} request") };
    let fate = match request.delivery {
        Delivery::DueAt(due) => t!("due at {time}", time = clock_in_millis(due)),
        Delivery::CrossingUntil(due) => {
            t!("waiting for a busy link, due at {time}", time = clock_in_millis(due))
        }
        Delivery::Held => t!("held until you release it"),
        Delivery::BehindHeld => t!("waiting behind a held request"),
        Delivery::ResentAt(at) => {
            t!("Lost in a cut. TCP sends it again at {time}", time = clock_in_millis(at))
        }
        Delivery::HeldUpByCut => t!("held up by a cut"),
        Delivery::Unread => t!("waiting to be read"),
    };
    let fate = match request.delivery {
        Delivery::ResentAt(_) => fate,
        _ => t!("Sent at {time}, {fate}", time = clock_in_millis(request.sent_at)),
    };
    let hold =
        request.hold_line().map(|line| (t!("Hold"), t!("Hold {api} from {from} to {to}"), line));
    let release = request
        .release_line()
        .map(|line| (t!("Release"), t!("Release {api} from {from} to {to}"), line));
    html! {
        <li class="requests-card">
            <div>
                <p><b>{ name.trim() }</b>{ format!(" {from} → {to}") }</p>
                <p class="note">{ fate }</p>
                if let Some((text, label, line)) = hold.or(release).filter(|_| *can_act) {
                    <Button {label} onclick={store.callback(Action::Act(line))}>{ text }</Button>
                }
            </div>
            <dl>
                for (field, value) in &request.fields {
                    <div data-field={*field}><dt>{ *field }</dt><dd>{ value }</dd></div>
                }
            </dl>
        </li>
    }
}
