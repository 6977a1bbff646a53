//! The run that is being served, and who waits for which of its responses.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use highwater_engine::ids::{HostId, NodeId};
use highwater_engine::protocol::{Request, Response};
use highwater_engine::sockets::{SocketAction, SocketEvent, SocketId};
use highwater_engine::time::Millis;
use highwater_session::rewrite::without_secrets;
use highwater_session::served::Input;
use highwater_session::{Refusal, Session};
use tokio::sync::{Notify, oneshot, watch};

use crate::clock::Clock;
use crate::printer::Complaints;
use crate::records::{Attempts, Storage};

/// Shared by every task. No borrow of it lasts over an `await`.
pub(crate) type SharedCluster = Rc<RefCell<Cluster>>;

pub(crate) struct Cluster {
    pub session: Session,
    pub clock: Clock,
    /// Each broker's port on 127.0.0.1.
    pub ports: HashMap<NodeId, u16>,
    pub storage: Storage,
    pub attempts: Attempts,
    pub complaints: Complaints,
    /// The inputs that attached pages have yet to be sent. None if no page can attach.
    pub unsent_inputs: Option<Vec<(Millis, Input)>>,
    /// Told of each input, after which the run may have something to do sooner.
    pub on_input: Rc<Notify>,
    /// Marked as changed whenever the run has moved.
    pub progress: watch::Sender<()>,
    sockets: HashMap<SocketId, Socket>,
    sockets_opened: u32,
}

/// Dropping it tells whoever waits on the connection that it has ended.
struct Socket {
    client: HostId,
    /// One for each unanswered request, oldest first.
    waiting: VecDeque<oneshot::Sender<Response>>,
    _is_open: oneshot::Sender<()>,
}

/// A simulated connection that has just been opened.
pub(crate) struct Opened {
    pub client: HostId,
    pub socket: SocketId,
    /// Ends when the broker refuses or closes the connection.
    pub closed: oneshot::Receiver<()>,
}

impl Cluster {
    pub(crate) fn new(session: Session, clock: Clock) -> Self {
        Self {
            session,
            clock,
            ports: HashMap::new(),
            storage: Storage::default(),
            attempts: Attempts::default(),
            complaints: Complaints::default(),
            unsent_inputs: None,
            on_input: Rc::default(),
            progress: watch::Sender::new(()),
            sockets: HashMap::new(),
            sockets_opened: 0,
        }
    }

    pub(crate) fn advance(&mut self, until: Millis) {
        self.session.advance(until, u32::MAX);
        self.pass_on_events();
        self.progress.send_replace(());
    }

    /// Runs on to the present, so that the next input comes at its real time.
    pub(crate) fn catch_up(&mut self) {
        self.advance(self.clock.now());
    }

    /// Does what these script lines say, as a click would.
    pub(crate) fn act(&mut self, lines: &str) -> Result<(), Refusal> {
        self.feed(Input::Lines(without_secrets(lines).into()))
    }

    /// Connects the client with this `client.id` to a broker.
    pub(crate) fn open(&mut self, client_id: &str, broker: NodeId) -> Opened {
        let name = self.session.name_of_outside_client(client_id);
        if self.session.world().host_named(&name).is_none() {
            _ = self.feed(Input::Client(name.clone()));
            if *name != *client_id {
                self.complaints
                    .make(format!("the client {client_id:?} is called {name} in script lines"));
            }
        }
        let client = self.session.world().host_named(&name).expect("it has been added").id;
        self.sockets_opened += 1;
        let (socket, (is_open, closed)) = (SocketId(self.sockets_opened), oneshot::channel());
        self.sockets.insert(socket, Socket { client, waiting: VecDeque::new(), _is_open: is_open });
        self.act_on(socket, SocketAction::Connect(broker));
        Opened { client, socket, closed }
    }

    /// Sends a request. Its response goes to `reply`, which is dropped if the connection ends first.
    pub(crate) fn send(
        &mut self,
        socket: SocketId,
        request: Request,
        reply: Option<oneshot::Sender<Response>>,
    ) {
        if let Some(open) = self.sockets.get_mut(&socket) {
            open.waiting.extend(reply);
        }
        self.act_on(socket, SocketAction::Send(Box::new(request)));
    }

    pub(crate) fn unanswered(&self, socket: SocketId) -> usize {
        self.sockets.get(&socket).map_or(0, |open| open.waiting.len())
    }

    pub(crate) fn is_open(&self, socket: SocketId) -> bool {
        self.sockets.contains_key(&socket)
    }

    pub(crate) fn close(&mut self, socket: SocketId) {
        self.act_on(socket, SocketAction::Close);
        self.sockets.remove(&socket);
    }

    fn act_on(&mut self, socket: SocketId, action: SocketAction) {
        if let Some(&Socket { client, .. }) = self.sockets.get(&socket) {
            _ = self.feed(Input::Socket { client, socket, action });
        }
    }

    /// Every change to the run goes through here, so that a page can make the same ones.
    fn feed(&mut self, input: Input) -> Result<(), Refusal> {
        let copy = self.unsent_inputs.is_some().then(|| (self.session.now(), input.clone()));
        self.session.feed(input)?;
        if let Some(unsent) = &mut self.unsent_inputs {
            unsent.extend(copy);
        }
        self.pass_on_events();
        self.on_input.notify_one();
        self.progress.send_replace(());
        Ok(())
    }

    fn pass_on_events(&mut self) {
        for (socket, event) in self.session.take_socket_events() {
            match event {
                SocketEvent::Response(response) => {
                    let open = self.sockets.get_mut(&socket);
                    if let Some(reply) = open.and_then(|open| open.waiting.pop_front()) {
                        _ = reply.send(response);
                    }
                }
                SocketEvent::Closed => drop(self.sockets.remove(&socket)),
            }
        }
    }
}

/// Waits until `look` finds something in the run, and returns that.
pub(crate) async fn until<T>(
    cluster: &SharedCluster,
    mut look: impl FnMut(&Session) -> Option<T>,
) -> T {
    let mut progress = cluster.borrow().progress.subscribe();
    loop {
        if let Some(found) = look(&cluster.borrow().session) {
            return found;
        }
        // The sender is in the cluster, which outlives this.
        _ = progress.changed().await;
    }
}
