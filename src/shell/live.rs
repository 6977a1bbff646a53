//! What an attached page shows of its server: whether it is live, and where applications connect.

use yew::prelude::*;

use crate::format::clock_in_seconds;
use crate::hooks::{use_selector, use_store};
use crate::store::attachment::Liveness;
use crate::store::{Action, Store, Tone};
use crate::widgets::{Button, CopyButton, Look};

/// Stands in for the whole page until there is a run to show.
#[component]
pub fn Attaching() -> Html {
    let store = use_store();
    let trouble = use_selector(|store| store.attachment.as_ref()?.connection.trouble());
    html! {
        <div class="live-attaching">
            if let Some(trouble) = trouble {
                <div role="alert">
                    <h1>{ t!("Highwater could not attach") }</h1>
                    <p>{ trouble }</p>
                    <Button onclick={store.callback(Action::Detach)}>{ t!("Use the playground without a server") }</Button>
                </div>
            } else {
                <p role="status">{ t!("Attaching to the server…") }</p>
            }
        </div>
    }
}

/// In the page's header.
#[component]
pub fn LiveBadge() -> Html {
    let Some(liveness) = use_selector(Store::liveness) else { return Html::default() };
    let (tone, state, behind_s) = match liveness {
        Liveness::Live => (Tone::Good, t!("Live"), None),
        Liveness::CatchingUp => (Tone::Info, t!("Catching up…"), None),
        Liveness::LookingBack { behind_s } => (Tone::Warn, t!("Looking back"), Some(behind_s)),
        Liveness::Ended => (Tone::Plain, t!("Ended"), None),
    };
    html! {
        <p class="live-badge" data-tone={tone.name()} data-live={(liveness == Liveness::Live).then_some("")}>
            <b role="status">{ state }</b>
            if let Some(seconds) = behind_s {
                <span>{ t!("{time} behind", time = clock_in_seconds(seconds * 1000)) }</span>
            }
        </p>
    }
}

/// Under the page's title.
#[component]
pub fn BootstrapServers() -> Html {
    let servers = use_selector(|store| Some(store.attachment.as_ref()?.bootstrap_servers.clone()));
    html! {
        if let Some(servers) = servers {
            <p class="live-servers">
                <span translate="no">{ "bootstrap.servers" }</span>
                <code title={servers.clone()}>{ &servers }</code>
                <CopyButton label={t!("Copy bootstrap.servers")} text={servers.clone()} />
            </p>
        }
    }
}

/// In the transport. It keeps its place while live, so that the timeline does not move under a drag.
#[component]
pub fn BackToLive() -> Html {
    let store = use_store();
    let is_offered =
        use_selector(|store| matches!(store.liveness(), Some(Liveness::LookingBack { .. })));
    html! {
        <Button look={if is_offered { Look::Primary } else { Look::Plain }} disabled={!is_offered}
            onclick={store.callback(Action::GoLive)}>
            { t!("Back to live") }
        </Button>
    }
}
