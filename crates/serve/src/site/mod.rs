//! Serves the playground, and keeps each page that attaches in step with the run.
//!
//! A page gets the script and then every input of the run, and its own engine does the rest. What it
//! sends back are script lines. This file is the run's side, and `http.rs` is the pages'.

mod http;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use highwater_engine::time::Millis;
use highwater_session::rewrite::without_secrets;
use highwater_session::served::Message;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{interval, timeout};

use self::http::Door;
use crate::cluster::SharedCluster;
use crate::stdout::warn;
use crate::{Options, limits};

const UPDATE_INTERVAL: Duration = Duration::from_millis(50);
/// How long the pages are given to take the last of the run, when the server stops.
const FAREWELL: Duration = Duration::from_secs(1);

/// All that a page needs in order to reach the present, whenever it attaches.
#[derive(Default)]
struct Journal {
    /// Encoded [`Message`]s.
    frames: Vec<Bytes>,
    until: Millis,
    /// Why no more will come.
    ended: Option<String>,
}

/// Script lines from a page, and where to say why they are refused.
type Click = (String, oneshot::Sender<String>);

pub(crate) struct Site {
    cluster: SharedCluster,
    address: String,
    journal: watch::Sender<Journal>,
    journal_bytes: usize,
    clicks: mpsc::Receiver<Click>,
}

impl Site {
    pub(crate) fn open(
        cluster: &SharedCluster,
        folder: &Path,
        options: &Options,
        bootstrap_servers: &str,
    ) -> io::Result<Self> {
        if !folder.join("index.html").is_file() {
            let folder = folder.display();
            return Err(io::Error::other(format!(
                "{folder} holds no playground. `cargo xtask dist` builds one in dist."
            )));
        }
        let begin = Message::Begin {
            script: without_secrets(&options.script),
            seed: options.seed,
            bootstrap_servers: bootstrap_servers.into(),
            digest: cluster.borrow().session.world().digest(),
        };
        let journal = watch::Sender::new(Journal {
            frames: vec![begin.encode().into()],
            ..Journal::default()
        });
        let (click_sender, clicks) = mpsc::channel(1);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let (host, token) =
            (listener.local_addr()?.to_string(), uuid::Uuid::new_v4().simple().to_string());
        // After the `#`, the token is in no request for a file, and in no `Referer`.
        let address = format!("http://{host}/#attach={token}");
        Door { host, token, journal: journal.clone(), clicks: click_sender }
            .serve(listener, folder)?;
        cluster.borrow_mut().unsent_inputs = Some(Vec::new());
        Ok(Self { cluster: cluster.clone(), address, journal, journal_bytes: 0, clicks })
    }

    pub(crate) fn address(&self) -> &str {
        &self.address
    }

    /// Never returns.
    pub(crate) async fn run(&mut self) {
        let mut updates = interval(UPDATE_INTERVAL);
        loop {
            tokio::select! {
                _ = updates.tick() => {}
                Some((lines, refusal)) = self.clicks.recv() => {
                    let mut cluster = self.cluster.borrow_mut();
                    cluster.catch_up();
                    if let Err(reason) = cluster.act(&lines) {
                        _ = refusal.send(reason.sentence());
                    }
                }
            }
            self.publish();
        }
    }

    /// Sends the pages the last of the run, which they can then go on reading.
    pub(crate) async fn close(mut self) {
        self.publish();
        self.end("The server has stopped.");
        _ = timeout(FAREWELL, self.journal.closed()).await;
    }

    fn publish(&mut self) {
        let mut cluster = self.cluster.borrow_mut();
        let Some(inputs) = cluster.unsent_inputs.as_mut().map(std::mem::take) else { return };
        let until = cluster.session.now();
        let frame =
            (!inputs.is_empty()).then(|| Bytes::from(Message::Inputs { inputs, until }.encode()));
        self.journal_bytes += frame.as_ref().map_or(0, Bytes::len);
        self.journal.send_modify(|journal| {
            journal.frames.extend(frame);
            journal.until = until;
        });
        if self.journal_bytes > limits::JOURNAL_BYTES {
            cluster.unsent_inputs = None;
            self.end("The run has grown too long for a page to follow. The cluster goes on.");
            warn("the run has grown too long for a page to follow. The cluster goes on.");
        }
    }

    fn end(&self, reason: &str) {
        self.journal.send_modify(|journal| _ = journal.ended.get_or_insert_with(|| reason.into()));
    }
}
