//! A served cluster in simulated time and without sockets, so that tests are quick and repeatable.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use bytes::{Bytes, BytesMut};
use futures::FutureExt;
use futures::future::{MaybeDone, maybe_done};
use highwater_engine::ids::NodeId;
use highwater_engine::time::Millis;
use highwater_session::served::Message;
use highwater_session::{Refusal, Session};
use kafka_protocol::messages::{RequestHeader, ResponseHeader};
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, Request};

use crate::call::{Hangup, Result};
use crate::clock::Clock;
use crate::cluster::{Cluster, SharedCluster};
use crate::conversation::{Conversation, Reply};
use crate::report::Report;

const FIRST_PORT: u16 = 19_092;

/// ```
/// use highwater_serve::Sandbox;
/// use kafka_protocol::messages::MetadataRequest;
///
/// let sandbox = Sandbox::new("topic orders assignment=2:3:1")?;
/// let every_topic = MetadataRequest::default().with_topics(None);
/// let metadata = sandbox.connect("shop", 1).call(12, &every_topic).unwrap();
/// assert_eq!(metadata.topics[0].partitions[0].leader_id, 2);
/// # Ok::<(), highwater_session::Refusal>(())
/// ```
pub struct Sandbox(SharedCluster);

impl Sandbox {
    /// The Unix time, in milliseconds, at which a sandbox's run begins.
    pub const ORIGIN: i64 = 1_800_000_000_000;

    /// Runs the script's set-up.
    pub fn new(script: &str) -> Result<Self, Refusal> {
        let mut session = Session::served(script, None)?;
        session.run_to_start(u32::MAX);
        session.refusal().map_or_else(|| Ok(Self::of(session)), Err)
    }

    /// Serves a run that is set up, and that no client has yet connected to.
    pub fn of(session: Session) -> Self {
        let mut cluster = Cluster::new(session, Clock { origin: Self::ORIGIN });
        cluster.ports =
            cluster.session.world().broker_ids().into_iter().zip(FIRST_PORT..).collect();

        cluster.complaints.most = 0;
        Self(Rc::new(RefCell::new(cluster)))
    }

    /// Keeps the inputs from now on, for [`Self::take_message`].
    pub fn with_page(self) -> Self {
        self.0.borrow_mut().unsent_inputs = Some(Vec::new());
        self
    }

    pub fn connect(&self, client_id: &str, broker: i32) -> Client {
        let conversation = Conversation::new(self.0.clone(), NodeId(broker));
        Client {
            replies: VecDeque::new(),
            conversation,
            cluster: self.0.clone(),
            client_id: client_id.into(),
        }
    }

    pub fn act(&self, lines: &str) -> Result<(), Refusal> {
        self.0.borrow_mut().act(lines)
    }

    pub fn wait(&self, time: Millis) {
        let until = self.0.borrow().session.now() + time;
        self.0.borrow_mut().advance(until);
    }

    /// A copy of the run as it is now.
    pub fn session(&self) -> Session {
        self.0.borrow().session.clone()
    }

    /// What the server would print if it were stopped now.
    pub fn report(&self) -> String {
        Report(&self.0.borrow().session).to_string()
    }

    /// The inputs since this was last asked, as a page would be sent them.
    pub fn take_message(&self) -> Vec<u8> {
        let mut cluster = self.0.borrow_mut();
        let inputs = cluster.unsent_inputs.as_mut().map(std::mem::take).unwrap_or_default();
        Message::Inputs { inputs, until: cluster.session.now() }.encode()
    }
}

/// One connection to a sandbox's broker. Dropping it closes the connection.
pub struct Client {
    replies: VecDeque<MaybeDone<Reply>>,
    conversation: Conversation,
    cluster: SharedCluster,
    client_id: String,
}

impl Client {
    /// How long [`Self::call`] and [`Self::receive`] wait, in simulated time.
    pub const PATIENCE_MS: Millis = 120_000;

    /// Sends a request, and waits for its response. Panics if none comes.
    pub fn call<R: Request>(&mut self, version: i16, request: &R) -> Result<R::Response> {
        self.send(version, request)?;
        self.receive::<R>(version)
    }

    pub fn send<R: Request>(&mut self, version: i16, request: &R) -> Result<()> {
        self.send_frame(Self::frame(&self.client_id, version, request))
    }

    /// Waits for the response to the oldest request. Panics if none comes.
    pub fn receive<R: Request>(&mut self, version: i16) -> Result<R::Response> {
        let mut frame = self.receive_frame(Self::PATIENCE_MS)?.expect("a response");
        ResponseHeader::decode(&mut frame, R::Response::header_version(version))?;
        Ok(R::Response::decode(&mut frame, version)?)
    }

    /// A request as it goes over the wire, without its length.
    pub fn frame<R: Request>(client_id: &str, version: i16, request: &R) -> Bytes {
        let header = RequestHeader::default()
            .with_request_api_key(R::KEY)
            .with_request_api_version(version)
            .with_client_id(Some(client_id.to_string().into()));
        let mut frame = BytesMut::new();
        let encoded = header.encode(&mut frame, R::header_version(version));
        encoded
            .and_then(|()| request.encode(&mut frame, version))
            .expect("a request that fits its version");
        frame.freeze()
    }

    pub fn send_frame(&mut self, frame: Bytes) -> Result<()> {
        self.replies.push_back(maybe_done(self.conversation.on_frame(frame)?));
        self.poll_replies();
        Ok(())
    }

    /// Runs the cluster until the oldest request is done with, or for `patience`. None if the
    /// request takes no response, or has none yet.
    pub fn receive_frame(&mut self, patience: Millis) -> Result<Option<Bytes>, Hangup> {
        let deadline = self.cluster.borrow().session.now() + patience;
        loop {
            self.poll_replies();
            if let Some(MaybeDone::Done(reply)) =
                self.replies.pop_front_if(|it| matches!(it, MaybeDone::Done(_)))
            {
                return reply;
            }
            let mut cluster = self.cluster.borrow_mut();
            if cluster.session.now() >= deadline || cluster.session.out_of_memory().is_some() {
                return Ok(None);
            }
            let next = cluster.session.next_step_at().min(deadline);
            cluster.advance(next);
        }
    }

    fn poll_replies(&mut self) {
        self.replies.iter_mut().for_each(|reply| _ = reply.now_or_never());
    }
}
