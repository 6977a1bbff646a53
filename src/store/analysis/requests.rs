//! The requests and responses in flight, with their fields.

use std::collections::HashSet;

use highwater_analysis::inspect::{Message, messages};
use highwater_analysis::view::{can_be_held, hold_line, release_line};
use highwater_engine::World;
use highwater_engine::inspect::{Lane, Transit};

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
    /// A `hold` would catch this very one.
    pub can_be_held: bool,
    pub fields: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    DueAt(u64),
    /// It waits for a link to carry its records, or those ahead of it.
    CrossingUntil(u64),
    HeldUpByCut,
    /// The cut has healed, and TCP tries again at this moment.
    ResentAt(u64),
    Held,
    /// It follows a held request on its connection.
    BehindHeld,
    /// It is at its receiver, which has not read it.
    Unread,
}

impl Request {
    fn of(world: &World, message: Message) -> Request {
        let Message { transit, api, is_response, fields } = message;
        let [from, to] = [transit.from, transit.to].map(|host| world.host(host).name.to_string());
        let mut holds = world.network().holds().iter();
        let is_behind_hold = !world.network().is_cut(transit.from, transit.to)
            && holds.any(|it| it.has_caught && (it.from, it.to) == (transit.from, transit.to));
        let delivery = match transit.resend_at {
            _ if transit.is_held => Delivery::Held,
            Some(at) => Delivery::ResentAt(at),
            None if transit.stalled && is_behind_hold => Delivery::BehindHeld,
            None if transit.stalled => Delivery::HeldUpByCut,
            None if transit.arrived => Delivery::Unread,
            None if transit.is_waiting_for_link => Delivery::CrossingUntil(transit.due),
            None => Delivery::DueAt(transit.due),
        };
        let (sent_at, can_be_held) = (transit.sent_at, can_be_held(&transit));
        Request { from, to, api, is_response, sent_at, delivery, can_be_held, fields }
    }

    pub fn hold_line(&self) -> Option<String> {
        self.can_be_held.then(|| hold_line(&self.from, &self.to, self.api))
    }

    pub fn release_line(&self) -> Option<String> {
        (self.delivery == Delivery::Held).then(|| release_line(&self.from, &self.to))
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

/// Held requests come first. Heartbeats and the quorum's own traffic never stop, so they come last.
fn requests(world: &World, is_wanted: impl Fn(&Message) -> bool) -> Vec<Request> {
    let mut kinds = HashSet::new();
    let with_request = |message: Message| {
        let Transit { from, to, channel, is_held, .. } = message.transit;
        let is_routine = channel.lane == Lane::Raft || message.api.ends_with("Heartbeat");
        let mut request = Request::of(world, message);
        // Of several that are alike, a hold catches the first.
        request.can_be_held = request.can_be_held && kinds.insert((from, to, request.api));
        ((!is_held, is_routine), request)
    };
    let mut wanted: Vec<_> = messages(world).filter(is_wanted).map(with_request).collect();
    wanted.sort_by_key(|(rank, _)| *rank);
    wanted.into_iter().take(MOST_REQUESTS).map(|(_, request)| request).collect()
}
