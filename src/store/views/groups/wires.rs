//! The arrows of the Groups view: from a key to its partition, and from a partition to its owner.

use super::{Band, Cast, key_chips};
use highwater_script::view::group_board::{Hold, Lane, Row, Writer};
use highwater_script::view::{Life, Process, TransactionPhase};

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
    /// It waits for a transaction, or is about to be taken back.
    Held,
    Promised,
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
    pub fn wires(&self) -> Vec<Wire> {
        let mut wires = Vec::new();
        for band in &self.bands {
            wires.extend(band.writers.iter().flat_map(|writer| writes(writer, &band.topic.rows)));
            for row in &band.topic.rows {
                wires.extend(
                    row.lanes
                        .iter()
                        .flat_map(|lane| self.reads(row, lane, band.colour_of(&lane.reader))),
                );
            }
            wires.extend(outputs(band));
        }
        wires
    }

    fn reads(&self, row: &Row, lane: &Lane, colour: usize) -> Vec<Wire> {
        let from = Port::Lane { partition: row.name.clone(), reader: lane.reader.clone() };
        let wire = |place: usize, to, state, passed| Wire {
            id: format!("{} {place}", from.name()),
            kind: WireKind::Read,
            state,
            from: from.clone(),
            to,
            colour: Some(colour),
            passed,
        };
        if lane.claims.is_empty() {
            return vec![wire(0, None, WireState::Silent, None)];
        }
        let mut claims: Vec<_> = lane.claims.iter().filter(|it| self.draws(&it.member)).collect();
        // The first arrow is the owner's, so it is the one that swings over to the next.
        claims.sort_by_key(|claim| !claim.hold.is_reading());
        let mut wires = Vec::new();
        for (place, claim) in claims.into_iter().enumerate() {
            let state = match claim.hold {
                Hold::Reading => WireState::Open,
                Hold::HeldBack | Hold::Leaving => WireState::Held,
                Hold::Silent => WireState::Silent,
                Hold::Promised => WireState::Promised,
            };
            wires.push(wire(
                place,
                Some(Port::Client(claim.member.clone())),
                state,
                claim.position,
            ));
        }
        wires
    }
}

fn state_of(process: &Process, phase: Option<TransactionPhase>) -> WireState {
    let is_fenced = matches!(phase, Some(TransactionPhase::Fenced | TransactionPhase::Zombie));
    let is_still = process.life.is_down() || process.life == Life::Paused;
    if is_still || is_fenced { WireState::Silent } else { WireState::Open }
}

fn writes(writer: &Writer, rows: &[Row]) -> Vec<Wire> {
    let Writer { producer, routes, .. } = writer;
    let state = state_of(&producer.process, producer.transaction.as_ref().and_then(|it| it.phase));
    let (name, chips) = (&producer.process.name, key_chips(writer));
    let mut wires = Vec::new();
    for row in rows {
        let to_row =
            |from, state| Wire::new(WireKind::Write, from, Port::Head(row.name.clone()), state);
        let unkeyed = routes.iter().find(|it| it.partition == row.index && it.key.is_none());
        // Until it has written, it may write to any of them.
        if unkeyed.is_some() || routes.is_empty() {
            let state =
                if unkeyed.is_some() || rows.len() == 1 { state } else { WireState::Silent };
            let passed = unkeyed.map(|route| route.serial.into());
            wires.push(Wire { passed, ..to_row(Port::Client(name.clone()), state) });
        }
        for (label, routes) in &chips {
            let Some(route) = routes.iter().find(|it| it.partition == row.index) else { continue };
            let from =
                Port::Key { producer: name.clone(), key: label.key.clone().unwrap_or_default() };
            let state = if route.is_former || label.is_dimmed { WireState::Silent } else { state };
            wires.push(Wire {
                colour: label.colour,
                passed: Some(route.serial.into()),
                ..to_row(from, state)
            });
        }
    }
    wires
}

fn outputs(band: &Band) -> Vec<Wire> {
    let mut wires = Vec::new();
    for processor in &band.processors {
        let consumer = &processor.member.consumer;
        let state =
            state_of(&consumer.process, consumer.transaction.as_ref().and_then(|it| it.phase));
        let wire =
            |kind, to| Wire::new(kind, Port::Client(consumer.process.name.clone()), to, state);
        wires.extend(
            band.topic.rows.iter().map(|row| wire(WireKind::Output, Port::Log(row.name.clone()))),
        );
        if let Some(sink) = consumer.output.as_ref().and_then(|output| output.sink) {
            let to_sink = wire(WireKind::Sink, Port::Sink(processor.group.clone()));
            wires.push(Wire { passed: Some(sink.writes as i64), ..to_sink });
        }
    }
    wires
}
