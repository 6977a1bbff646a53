//! The socket to `highwater serve`.

use std::pin::pin;

use futures::channel::mpsc;
use futures::future::{self, Abortable};
use futures::{Stream, StreamExt};
use gloo::net::websocket::Message;
use gloo::net::websocket::futures::WebSocket;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::{use_selector, use_store};
use crate::store::attachment::Cause;
use crate::store::{Store, StoreHandle};

/// Keeps a socket open for as long as the store wants one, and carries frames both ways.
#[hook]
pub fn use_attachment() {
    let store = use_store();
    let path = use_selector(|store| store.attachment.as_ref()?.socket_path());
    use_effect_with(path, move |path| {
        let (closer, registration) = future::AbortHandle::new_pair();
        if let Some(path) = path.clone() {
            spawn_local(async move {
                if Abortable::new(converse(&store, &path), registration).await.is_ok() {
                    store.change(|store| store.close_connection(Cause::Untold));
                }
            });
        }
        move || closer.abort()
    });
}

/// Ends when the socket closes, or if it cannot be opened.
async fn converse(store: &StoreHandle, path: &str) -> Option<()> {
    // Always the page's own host: an address can name a token, but no server.
    let location = gloo::utils::window().location();
    let scheme = if location.protocol().ok()? == "https:" { "wss" } else { "ws" };
    let socket = WebSocket::open(&format!("{scheme}://{}{path}", location.host().ok()?)).ok()?;
    let (sink, frames) = socket.split();

    let (outbox, lines) = mpsc::unbounded();
    let _subscription = store.on_change({
        let store = store.clone();
        move || {
            store.write(Store::take_outbox).into_iter().for_each(|it| _ = outbox.unbounded_send(it))
        }
    });
    let sending = lines.map(|lines| Ok(Message::Text(lines))).forward(sink);
    future::select(pin!(sending), pin!(receive(store, frames))).await;
    Some(())
}

async fn receive<E>(
    store: &StoreHandle,
    mut frames: impl Stream<Item = Result<Message, E>> + Unpin,
) {
    while let Some(Ok(Message::Bytes(frame))) = frames.next().await {
        if store.write(|store| store.receive(&frame)) {
            store.change(|_| ());
        }
    }
}
