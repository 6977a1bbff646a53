//! The requests and responses in flight, with their fields.

use highwater_analysis::inspect::{Message, messages};
use highwater_engine::World;
use highwater_engine::inspect::Lane;

use crate::store::Store;

const MOST_REQUESTS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub from: String,
    pub to: String,
    pub api: &'static str,
    pub is_response: bool,
    pub sent_at: u64,
    pub delivery: Delivery,
    pub fields: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    DueAt(u64),
    HeldUpByCut,
    /// It is at its receiver, which has not read it.
    Unread,
}

impl Request {
    fn of(world: &World, message: Message) -> Request {
        let Message { transit, api, is_response, fields } = message;
        let [from, to] = [transit.from, transit.to].map(|host| world.host(host).name.to_string());
        let delivery = match (transit.stalled, transit.arrived) {
            (true, _) => Delivery::HeldUpByCut,
            (_, true) => Delivery::Unread,
            _ => Delivery::DueAt(transit.due),
        };
        Request { from, to, api, is_response, sent_at: transit.sent_at, delivery, fields }
    }
}

impl Store {
    /// At the moment in view.
    pub fn requests_in_flight(&self) -> Vec<Request> {
        requests(self.session().world(), |_| true)
    }
}

pub(super) fn requests_between(world: &World, from: &str, to: &str) -> Vec<Request> {
    let route = [from, to].map(|name| world.host_named(name).map(|host| host.id));
    requests(world, |message| route == [message.transit.from, message.transit.to].map(Some))
}

/// Heartbeats and the quorum's own traffic never stop, so they come last.
fn requests(world: &World, is_wanted: impl Fn(&Message) -> bool) -> Vec<Request> {
    let mut wanted: Vec<Message> = messages(world).filter(is_wanted).collect();
    wanted.sort_by_key(|it| it.transit.channel.lane == Lane::Raft || it.api.ends_with("Heartbeat"));
    wanted.into_iter().take(MOST_REQUESTS).map(|message| Request::of(world, message)).collect()
}
