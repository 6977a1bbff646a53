//! The fields of every request and response in flight at the moment in view.

use crate::format::clock_in_millis;
use crate::hooks::{use_language, use_selector, use_store};
use crate::store::analysis::{Delivery, Request};
use crate::store::{Playback, Store};
use yew::prelude::*;

#[component]
pub fn Requests() -> Html {
    let (store, requests) = (use_store(), use_selector(Store::requests_in_flight));
    // They come and go too fast to read.
    use_effect_with(store, |store| store.dispatch(Playback::Pause));
    html! {
        <section class="requests" aria-label={t!("Requests in flight")} tabindex="0">
            if requests.is_empty() {
                <p class="note">{ t!("Nothing is in flight at this moment. Step on to see more.") }</p>
            }
            <ul>for request in requests { <RequestCard {request} /> }</ul>
        </section>
    }
}

#[derive(Properties, PartialEq)]
pub struct RequestCardProps {
    pub request: Request,
}

#[component]
pub fn RequestCard(RequestCardProps { request }: &RequestCardProps) -> Html {
    use_language();
    let Request { from, to, api, .. } = request;
    let name = if request.is_response { t!("{api} response") } else { t!("{api} request") };
    let fate = match request.delivery {
        Delivery::DueAt(due) => t!("due at {time}", time = clock_in_millis(due)),
        Delivery::HeldUpByCut => t!("held up by a cut"),
        Delivery::Unread => t!("waiting to be read"),
    };
    html! {
        <li class="requests-card">
            <div>
                <p><b>{ name.trim() }</b>{ format!(" {from} → {to}") }</p>
                <p class="note">{ t!("Sent at {time}, {fate}", time = clock_in_millis(request.sent_at)) }</p>
            </div>
            <dl>
                for (field, value) in &request.fields {
                    <div data-field={*field}><dt>{ *field }</dt><dd>{ value }</dd></div>
                }
            </dl>
        </li>
    }
}
