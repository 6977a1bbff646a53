//! The pages' side of the site: its files, who may attach, and each page's socket.

use std::io;
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;

use axum::Router;
use axum::extract::ws::{Message as Frame, WebSocket};
use axum::extract::{RawQuery, Request, State, WebSocketUpgrade};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use highwater_session::served::Message;
use highwater_syntax::limits::TEXT_BYTES;
use subtle::ConstantTimeEq;
use tokio::sync::{mpsc, oneshot, watch};
use tower_http::services::ServeDir;

use super::{Click, Journal};

/// What the HTTP server knows of the run.
pub(super) struct Door {
    /// As in `127.0.0.1:41234`.
    pub host: String,
    pub token: String,
    pub journal: watch::Sender<Journal>,
    pub clicks: mpsc::Sender<Click>,
}

impl Door {
    /// Serves in the background.
    pub(super) fn serve(self, listener: TcpListener, folder: &Path) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        let (door, listener) = (Arc::new(self), tokio::net::TcpListener::from_std(listener)?);
        let routes = Router::new()
            .route("/attach", get(attach))
            .fallback_service(ServeDir::new(folder))
            .layer(from_fn_with_state(door.clone(), check_host))
            .with_state(door);
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(())
    }
}

/// Another site can point its own name at 127.0.0.1, and its requests then carry that name.
async fn check_host(State(door): State<Arc<Door>>, request: Request, next: Next) -> Response {
    match request.headers().get(HOST).is_some_and(|host| *host == door.host) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, "Open the address that `highwater serve` printed.\n")
            .into_response(),
    }
}

/// Any page may open a WebSocket to any host, so this checks which page it is, and its token.
async fn attach(
    State(door): State<Arc<Door>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    let is_own_page = headers.get(ORIGIN).is_some_and(|it| *it == format!("http://{}", door.host));
    let token = query.as_deref().and_then(|query| query.strip_prefix("token=")).unwrap_or_default();
    if !is_own_page || !bool::from(token.as_bytes().ct_eq(door.token.as_bytes())) {
        return StatusCode::FORBIDDEN.into_response();
    }
    let upgrade = upgrade.max_message_size(TEXT_BYTES.max as usize);
    upgrade.on_upgrade(async move |socket| _ = follow(&door, socket).await)
}

/// Sends a page the journal as it grows, and passes its clicks on.
async fn follow(door: &Door, mut socket: WebSocket) -> anyhow::Result<()> {
    let (mut journal, mut sent) = (door.journal.subscribe(), 0);
    let encoded = |message: Message| Frame::binary(message.encode());
    loop {
        let (frames, until, ended) = {
            let journal = journal.borrow_and_update();
            (journal.frames[sent..].to_vec(), journal.until, journal.ended.clone())
        };
        sent += frames.len();
        for frame in frames {
            socket.send(Frame::Binary(frame)).await?;
        }
        socket.send(encoded(Message::Inputs { inputs: Vec::new(), until })).await?;
        if let Some(reason) = ended {
            socket.send(encoded(Message::Ended(reason))).await?;
            return Ok(socket.send(Frame::Close(None)).await?);
        }
        tokio::select! {
            changed = journal.changed() => changed?,
            frame = socket.recv() => match frame.transpose()? {
                Some(Frame::Text(lines)) => {
                    let (refusal, refused) = oneshot::channel();
                    door.clicks.send((lines.to_string(), refusal)).await?;
                    if let Ok(reason) = refused.await {
                        socket.send(encoded(Message::Refused(reason))).await?;
                    }
                }
                Some(_) => {}
                None => return Ok(()),
            },
        }
    }
}
