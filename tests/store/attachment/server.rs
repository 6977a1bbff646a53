//! A server's side of an attachment, with an application that speaks the engine's own requests.

use std::rc::Rc;

use highwater_engine::config::Acks;
use highwater_engine::ids::{HostId, NodeId, OFFSETS_TOPIC, PartitionIndex, Text, TopicPartition};
use highwater_engine::internal_topics::{
    CommittedOffset, GroupProtocol, Subscription, TransactionVersion, coordinator_of,
};
use highwater_engine::log::{Batch, Encoding, Record, RecordId};
use highwater_engine::protocol::*;
use highwater_engine::sockets::{SocketAction, SocketEvent, SocketId};
use highwater_session::Session;
use highwater_session::served::{Input, Message};
use highwater_web::store::{Action, Store};

use crate::visitor::visit;

pub const ADDRESS: &str = "#attach=s3cr3t-t0k3n";
pub const RECORD_KEY: &str = "a-private-key";
const TICK_MS: u64 = 50;

pub struct Server {
    script: String,
    digest: u64,
    pub session: Session,
    inputs: Vec<(u64, Input)>,
    sockets: u32,
}

/// An attached page, and how many of the server's inputs it has been sent.
pub struct Page {
    pub store: Store,
    sent: usize,
}

/// One connection of a real client.
#[derive(Clone, Copy)]
pub struct Socket(HostId, SocketId);

pub fn orders() -> TopicPartition {
    TopicPartition::new(&"orders".into(), PartitionIndex::FIRST)
}

impl Server {
    pub fn new(script: &str) -> Server {
        let mut session = Session::served(script, None).unwrap();
        session.run_to_start(u32::MAX);
        Server {
            script: script.into(),
            digest: session.world().digest(),
            session,
            inputs: Vec::new(),
            sockets: 0,
        }
    }

    pub fn attach(&self) -> Page {
        self.attach_from(visit())
    }

    pub fn attach_from(&self, mut store: Store) -> Page {
        store.apply(Action::FollowAddress(ADDRESS.into())).unwrap();
        let (script, bootstrap_servers) = (self.script.clone(), "127.0.0.1:19092".into());
        let mut page = Page { store, sent: 0 };
        page.receive(Message::Begin { script, seed: None, bootstrap_servers, digest: self.digest });
        page
    }

    pub fn feed(&mut self, input: Input) -> Result<(), String> {
        self.session.feed(input.clone()).map_err(|refusal| refusal.sentence())?;
        self.inputs.push((self.session.now(), input));
        Ok(())
    }

    /// A line of standard input.
    pub fn run(&mut self, lines: &str) {
        self.feed(Input::Lines(lines.into())).unwrap();
    }

    pub fn pass(&mut self, millis: u64) {
        self.session.advance(self.session.now() + millis, u32::MAX);
    }

    /// Takes the page's lines, lets a moment pass, and gives the page what happened and a frame.
    pub fn tick(&mut self, page: &mut Page) {
        for lines in page.store.take_outbox() {
            if let Err(cause) = self.feed(Input::Lines(lines.into())) {
                page.receive(Message::Refused(cause));
            }
        }
        self.pass(TICK_MS);
        let inputs = self.inputs[std::mem::replace(&mut page.sent, self.inputs.len())..].to_vec();
        for inputs in [inputs, Vec::new()] {
            page.receive(Message::Inputs { inputs, until: self.session.now() });
        }
        page.store.frame(TICK_MS as u32 * 1000);
    }

    pub fn tick_for(&mut self, page: &mut Page, millis: u64) {
        (0..millis / TICK_MS).for_each(|_| self.tick(page));
    }

    pub fn tick_until(&mut self, page: &mut Page, holds: impl Fn(&Store) -> bool) {
        let has_held = (0..2_000).any(|_| {
            self.tick(page);
            holds(&page.store)
        });
        assert!(has_held, "it never happened in:\n{}", self.session.script());
    }

    /// Brings the page to exactly the server's moment.
    pub fn show(&mut self, page: &mut Page) {
        self.tick(page);
        while page.store.session().now() < self.session.now() {
            page.store.frame(TICK_MS as u32 * 1000);
        }
    }

    pub fn leader(&self) -> NodeId {
        self.session.world().metadata().partition(&orders()).unwrap().leader.unwrap()
    }

    pub fn connect(&mut self, client_id: &str, broker: NodeId) -> Socket {
        if self.session.world().host_named(client_id).is_none() {
            self.feed(Input::Client(client_id.into())).unwrap();
        }
        self.sockets += 1;
        let socket =
            Socket(self.session.world().host_named(client_id).unwrap().id, SocketId(self.sockets));
        self.act_on(socket, SocketAction::Connect(broker));
        socket
    }

    pub fn act_on(&mut self, Socket(client, socket): Socket, action: SocketAction) {
        self.feed(Input::Socket { client, socket, action }).unwrap();
    }

    /// None if no answer comes within a second.
    fn ask(&mut self, socket: Socket, request: Request) -> Option<Response> {
        self.act_on(socket, SocketAction::Send(request.into()));
        self.pass(1_000);
        self.session.take_socket_events().into_iter().find_map(|(id, event)| match event {
            SocketEvent::Response(response) if id == socket.1 => Some(response),
            _ => None,
        })
    }

    pub fn produce(&mut self, socket: Socket, acks: Acks) -> RecordId {
        let world = self.session.world();
        let id = RecordId { producer: socket.0, serial: world.host(socket.0).records_made() };
        let record = Record {
            id,
            origin: None,
            key: Some(RECORD_KEY.into()),
            key_encoding: Encoding::Utf8,
            value: Some("a value".into()),
            value_encoding: Some(Encoding::Utf8),
            timestamp: self.session.now() as i64,
            timestamp_type: Default::default(),
            size: 40,
        };
        let batch = Batch { records: vec![record], size: 101, ..Batch::default() };
        let request = ProduceRequest {
            client_id: world.host(socket.0).name.clone(),
            topic_ids: [(orders().topic, world.metadata().topics.get("orders").unwrap().id)]
                .into_iter()
                .collect(),
            acks,
            timeout: 30_000,
            transaction_version: TransactionVersion::V2,
            batches: vec![(orders(), Rc::new(batch))],
        };
        self.ask(socket, Request::Produce(request));
        id
    }

    pub fn fetch(&mut self, socket: Socket) {
        let position = FetchPosition {
            topic_id: self.session.world().metadata().topics.get("orders").unwrap().id,
            offset: 0,
            current_leader_epoch: None,
            last_fetched_epoch: None,
            log_start_offset: 0,
        };
        let request = FetchRequest {
            replica: None,
            client_id: None,
            rack: None,
            max_wait: 100,
            min_bytes: 1,
            max_bytes: 1 << 20,
            partition_max_bytes: 1 << 20,
            read_committed: false,
            is_full: true,
            partitions: vec![(orders(), position)],
            forgotten: Vec::new(),
        };
        self.ask(socket, Request::Fetch(request)).unwrap();
    }

    /// Joins a KIP-848 group, waits for its partition, and commits an offset in it.
    pub fn join_and_commit(&mut self, client_id: &str, group: &str, offset: i64) -> Socket {
        let coordinator = coordinator_of(self.session.world().metadata(), OFFSETS_TOPIC, group);
        let socket = self.connect(client_id, coordinator.unwrap());
        let request = |epoch, call| {
            let (group, member) = (Text::from(group), Text::from(client_id));
            Request::Group(
                GroupRequest { group, member, instance: None, epoch, call, cause: None }.into(),
            )
        };
        let subscription = Rc::new(Subscription {
            protocol: GroupProtocol::Consumer,
            topics: vec![orders().topic],
            rebalance_timeout: 60_000,
            ..Subscription::default()
        });
        let mut epoch = Default::default();
        for _ in 0..5 {
            let heartbeat =
                GroupCall::MemberHeartbeat { subscription: subscription.clone(), owned: None };
            let Some(Response::Group(response)) = self.ask(socket, request(epoch, heartbeat))
            else {
                panic!("the coordinator does not answer");
            };
            if let Ok(GroupAnswer::Assignment { epoch: latest, .. }) = response.result {
                epoch = latest;
            }
        }
        let offsets = [(orders(), CommittedOffset { offset, ..CommittedOffset::default() })];
        self.ask(
            socket,
            request(epoch, GroupCall::OffsetCommit(Rc::new(offsets.into_iter().collect()))),
        );
        socket
    }
}

impl Page {
    pub fn receive(&mut self, message: Message) {
        if self.store.receive(&message.encode()) {
            self.store.catch_up();
        }
    }
}
