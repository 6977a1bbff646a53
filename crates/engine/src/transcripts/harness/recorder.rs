//! Steps a world from event to event, and writes down the messages that arrive and the notes made.

use std::collections::VecDeque;

use super::{Line, messages, notes};
use crate::World;
use crate::channels::{Channel, Lane};
use crate::collections::SortedMap;
use crate::ids::HostId;
use crate::kernel::{Payload, Transit};
use crate::protocol::Request;
use crate::time::Millis;

/// What hosts send again and again while nothing happens.
const POLLING: [&str; 4] = ["Fetch", "Heartbeat", "ConsumerGroupHeartbeat", "ShareFetch"];

#[derive(Default)]
pub(super) struct Recorder {
    subjects: Vec<&'static str>,
    watching_since: Millis,
    /// For each connection, oldest first. A response does not say which request it answers.
    unanswered: SortedMap<(HostId, Channel), VecDeque<Request>>,
    /// The fields of the last poll, by its hosts and its subject.
    last_poll: SortedMap<(String, String), String>,
}

impl Recorder {
    pub(super) fn watch(&mut self, now: Millis, subjects: &[&'static str]) {
        (self.watching_since, self.subjects) = (now, subjects.to_vec());
    }

    pub(super) fn run(&mut self, world: &mut World, duration: Millis) -> Vec<String> {
        let end = world.now() + duration;
        let mut written = Vec::new();
        while let Some(at) = world.next_event_at().filter(|&at| at <= end) {
            let is_arriving = |it: &Transit| it.due == at && !it.stalled && !it.arrived;
            let mut arrivals: Vec<_> = world.network().in_transit().filter(is_arriving).collect();
            arrivals.sort_by_key(|it| (it.to, it.from));
            for arrival in arrivals {
                let hosts = ends(world, arrival);
                for line in self.read(world, arrival) {
                    if !self.repeats_poll(&hosts, &line) {
                        written.extend(self.write(at, &hosts, &line));
                    }
                }
            }
            let first_note = world.notes().next_id();
            world.run_until(at);
            for (_, note) in world.notes().since(first_note) {
                // Of the notes that are shown, only a commit happens on no one host.
                let host = note.host.map_or("quorum", |host| &world.host(host).name);
                let line = notes::describe(world, &note.kind);
                written.extend(line.and_then(|line| self.write(at, host, &line)));
            }
        }
        world.run_until(end);
        written
    }

    fn read(&mut self, world: &World, transit: Transit) -> Vec<Line> {
        let is_observer = |id| world.host(id).server_spec().is_some_and(|it| !it.is_controller);
        let Transit { from, to, channel, payload, .. } = transit;
        match payload {
            // Brokers fetch the metadata log too, but have no say in it.
            _ if channel.lane == Lane::Raft && (is_observer(from) || is_observer(to)) => Vec::new(),
            Payload::Request(request) => {
                if request.expects_response() {
                    self.unanswered.get_or_default((from, channel)).push_back(request.clone());
                }
                messages::request(request)
            }
            Payload::Response(response) => {
                let request = self.unanswered.get_or_default((to, channel)).pop_front().unwrap();
                messages::response(&request, response)
            }
            // The connection is new, so what was asked on the one before it will get no answer.
            Payload::ApiVersions => {
                self.unanswered.remove(&(from, channel));
                Vec::new()
            }
            Payload::Connect | Payload::Accept | Payload::Close => Vec::new(),
        }
    }

    fn repeats_poll(&mut self, hosts: &str, line: &Line) -> bool {
        let key = (hosts.to_string(), line.subject.clone());
        POLLING.iter().any(|api| line.subject.starts_with(api))
            && self.last_poll.insert(key, line.fields.clone()).as_ref() == Some(&line.fields)
    }

    fn write(&self, at: Millis, hosts: &str, Line { subject, fields }: &Line) -> Option<String> {
        let is_watched = self.subjects.iter().any(|watched| subject.starts_with(watched));
        let time = at - self.watching_since;
        is_watched.then(|| format!("{time:<5}  {hosts:<11}  {subject} {fields}").trim_end().into())
    }
}

/// Whoever asks is on the left, of a request and of its response.
fn ends(world: &World, transit: Transit) -> String {
    let (from, to) = (&world.host(transit.from).name, &world.host(transit.to).name);
    match transit.payload {
        Payload::Response(_) => format!("{to} <- {from}"),
        _ => format!("{from} -> {to}"),
    }
}
