//! Keeps back a request, and all that follows it on its connection. That includes the connection's
//! end, so a server still gets a request whose client has given up.

use std::collections::HashMap;

use super::Route;
use super::packet::{Connection, Packet};

#[derive(Default)]
pub struct Holds {
    /// The API keys of the requests that are still to come.
    awaited: Vec<(Route, i16)>,
    held: HashMap<Connection, Vec<Packet>>,
}

impl Holds {
    pub fn await_request(&mut self, routes: &[Route], api_key: i16) {
        self.awaited.extend(routes.iter().map(|&route| (route, api_key)));
    }

    /// Gives the packet back, unless it is held.
    pub fn admit(&mut self, packet: Packet) -> Option<Packet> {
        if !self.held.contains_key(&packet.connection) {
            let request = packet.api_key().map(|key| (packet.connection.route, key));
            let Some(at) = self.awaited.iter().position(|&it| Some(it) == request) else {
                return Some(packet);
            };
            self.awaited.remove(at);
        }
        self.held.entry(packet.connection).or_default().push(packet);
        None
    }

    pub fn release(&mut self, routes: &[Route]) -> Vec<Packet> {
        self.awaited.retain(|(route, _)| !routes.contains(route));
        let released = self.held.extract_if(|connection, _| routes.contains(&connection.route));
        released.flat_map(|(_, packets)| packets).collect()
    }
}
