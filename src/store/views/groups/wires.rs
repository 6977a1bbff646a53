//! The arrows of the Groups view: from a key to its partition, and from a partition to its owner.

use highwater_analysis::view::group_board::{Hold, Lane, Row, Writer};
use highwater_analysis::view::{Consumer, Process, Stage, TransactionPhase};

use super::{Band, Cast, Processor, key_chips};
use crate::store::views::LinkState;

#[derive(Clone, Debug, PartialEq)]
pub struct Wire {
    /// It stays the same while the arrow swings from one owner to the next.
    pub id: String,
    pub kind: WireKind,
    pub state: WireState,
    pub from: Port,
    /// None for the loose end of a partition that nobody has.
    pub to: Option<Port>,
    /// Of its key, or of its reader.
    pub colour: Option<usize>,
    /// It changes whenever a record passes.
    pub passed: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WireKind {
    Write,
    Read,
    /// From a processor back to a topic.
    Output,
    /// From a processor to a system outside Kafka.
    Sink,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WireState {
    Open,
    /// Nothing passes: one end is down or missing, or the key goes elsewhere now.
    Silent,
    /// It waits for a transaction or a request, or is about to be taken back.
    Held,
    Promised,
    /// The client takes another broker for the leader than the controller does.
    Stale,
    /// The client is cut off from the broker that it turns to.
    Cut,
}

/// An end of an arrow.
#[derive(Clone, Debug, PartialEq)]
pub enum Port {
    Client(String),
    Key {
        producer: String,
        key: String,
    },
    /// A row's name, where producers' arrows end.
    Head(String),
    /// A row's records.
    Log(String),
    Lane {
        partition: String,
        reader: String,
    },
    Sink(String),
}

impl Port {
    /// The value of its element's `data-port`.
    pub fn name(&self) -> String {
        match self {
            Port::Client(name) => name.clone(),
            Port::Key { producer, key } => format!("{producer} key {key}"),
            Port::Head(partition) => format!("{partition} head"),
            Port::Log(partition) => format!("{partition} log"),
            Port::Lane { partition, reader } => format!("{partition} lane {reader}"),
            Port::Sink(group) => format!("{group} sink"),
        }
    }
}

impl Wire {
    fn new(kind: WireKind, from: Port, to: Port, state: WireState) -> Wire {
        let id = format!("{} to {}", from.name(), to.name());
        Wire { id, kind, state, from, to: Some(to), colour: None, passed: None }
    }
}

impl Cast {
    pub fn wires(&self, stage: &Stage) -> Vec<Wire> {
        let mut wires = Vec::new();
        for band in &self.bands {
            for row in &band.topic.rows {
                let has_choice = band.topic.unread.len() > 1;
                let writes = band.writers.iter().flat_map(|it| writes(it, row, has_choice));
                let reads = row
                    .lanes
                    .iter()
                    .enumerate()
                    .flat_map(|(place, it)| self.reads(band, row, place, it));
                let outputs = band
                    .processors
                    .iter()
                    .map(|it| from_processor(it, WireKind::Output, Port::Log(row.name.clone())));
                wires.extend(
                    writes.chain(reads).chain(outputs).map(|wire| through_broker(wire, row, stage)),
                );
            }
            wires.extend(band.processors.iter().filter_map(to_sink));
        }
        wires
    }

    fn reads(&self, band: &Band, row: &Row, lane_place: usize, lane: &Lane) -> Vec<Wire> {
        let from = Port::Lane { partition: row.name.clone(), reader: lane.reader.clone() };
        let wire = |place: usize, to, state, passed| Wire {
            id: format!("{} {lane_place} {place}", row.name),
            kind: WireKind::Read,
            state,
            from: from.clone(),
            to,
            colour: Some(band.colour_of(&lane.reader)),
            passed,
        };
        if lane.claims.is_empty() {
            return vec![wire(0, None, WireState::Silent, None)];
        }
        let drawn = |claim| Some((claim, self.member_with(lane, claim)?));
        let mut claims: Vec<_> = lane.claims.iter().filter_map(drawn).collect();
        // The first arrow is the owner's, so it is the one that swings over to the next.
        claims.sort_by_key(|(claim, _)| !claim.hold.is_reading());
        let mut wires = Vec::new();
        for (place, (claim, member)) in claims.into_iter().enumerate() {
            let state = match claim.hold {
                Hold::Reading => WireState::Open,
                Hold::HeldBack | Hold::Leaving => WireState::Held,
                Hold::Silent => WireState::Silent,
                Hold::Promised => WireState::Promised,
            };
            wires.push(wire(
                place,
                Some(Port::Client(member.process.port())),
                state,
                claim.position.or(member.fetched.map(|count| count as i64)),
            ));
        }
        wires
    }
}

fn state_of(process: &Process, phase: Option<TransactionPhase>) -> WireState {
    let is_fenced = matches!(phase, Some(TransactionPhase::Fenced | TransactionPhase::Zombie));
    if process.life.is_still() || is_fenced { WireState::Silent } else { WireState::Open }
}

/// An open arrow is only as good as the link to the broker that its client turns to.
fn through_broker(wire: Wire, row: &Row, stage: &Stage) -> Wire {
    let (client, contacts) = match (&wire.from, &wire.to) {
        _ if wire.state != WireState::Open => return wire,
        (Port::Client(name) | Port::Key { producer: name, .. }, _) => (&**name, &row.writes),
        (_, Some(Port::Client(port))) => (Process::name_at(port), &row.reads),
        _ => return wire,
    };
    let link = contacts.get(client).and_then(|contact| {
        let client = stage.processes().into_iter().find(|it| it.name == client)?;
        let broker = stage.brokers.iter().find(|it| it.process.id == Some(contact.broker))?;
        if client.strain.unreadable.is_some() {
            return Some(LinkState::Silent);
        }
        Some(LinkState::of(stage, client, &broker.process, contact.is_stale))
    });
    let state = match link {
        Some(LinkState::Open | LinkState::Saturated | LinkState::Slow) => WireState::Open,
        Some(LinkState::Held) => WireState::Held,
        Some(LinkState::Stale) => WireState::Stale,
        Some(LinkState::Cut) => WireState::Cut,
        Some(LinkState::Silent) | None => WireState::Silent,
    };
    Wire { state, ..wire }
}

fn writes(writer: &Writer, row: &Row, has_choice: bool) -> Vec<Wire> {
    let Writer { producer, routes, .. } = writer;
    let state = state_of(&producer.process, producer.transaction.as_ref().and_then(|it| it.phase));
    let (name, mut wires) = (&producer.process.name, Vec::new());
    let to_row =
        |from, state| Wire::new(WireKind::Write, from, Port::Head(row.name.clone()), state);
    if let Some(route) = routes.iter().find(|it| it.partition == row.index && it.key.is_none()) {
        wires.push(Wire {
            passed: Some(route.serial.into()),
            ..to_row(Port::Client(name.clone()), state)
        });
    } else if routes.is_empty() {
        // Until it has written, it may write to any of them.
        wires.push(to_row(
            Port::Client(name.clone()),
            if has_choice { WireState::Silent } else { state },
        ));
    }
    for (label, routes) in key_chips(writer) {
        let Some(route) = routes.iter().find(|it| it.partition == row.index) else { continue };
        let from = Port::Key { producer: name.clone(), key: label.key.clone().unwrap_or_default() };
        let state = if route.is_former || label.is_dimmed { WireState::Silent } else { state };
        wires.push(Wire {
            colour: label.colour,
            passed: Some(route.serial.into()),
            ..to_row(from, state)
        });
    }
    wires
}

fn from_processor(processor: &Processor, kind: WireKind, to: Port) -> Wire {
    let Consumer { process, transaction, .. } = &processor.member.consumer;
    // Fencing does not stop a zombie from writing outside Kafka.
    let phase = transaction.as_ref().and_then(|it| it.phase).filter(|_| kind == WireKind::Output);
    Wire::new(kind, Port::Client(process.name.clone()), to, state_of(process, phase))
}

fn to_sink(processor: &Processor) -> Option<Wire> {
    let sink = processor.member.consumer.output.as_ref()?.sink?;
    let wire = from_processor(processor, WireKind::Sink, Port::Sink(processor.group.clone()));
    Some(Wire { passed: Some(sink.writes as i64), ..wire })
}
