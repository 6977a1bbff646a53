//! The requests and responses that are on the wire, and how far each has got.

use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::TopicPartition;
use highwater_engine::inspect::{Lane, Payload};
use highwater_engine::metadata::MetadataRecord;
use highwater_engine::protocol::{FetchResponse, QuorumAnswer, QuorumRequest, Request, Response};
use highwater_session::Session;
use highwater_wording::language::translate;

use super::{Cargo, Flight, Stage};

/// The most messages that are drawn at once.
const MOST_DRAWN: usize = 150;
/// Where a message that a cut or a hold keeps back is drawn.
const STALLED_PER_MILLE: u64 = 400;
/// Records that take this long over a link can be followed by eye.
const SLOW_TRANSFER_MS: u64 = 250;

/// Takes what a message carries: for which partition, of what kind, its label, and its records.
type Carry<'a> = dyn FnMut(Option<&TopicPartition>, Cargo, &'static str, usize) + 'a;

pub fn flights(session: &Session, stage: &Stage, with_routine: bool) -> Vec<Flight> {
    let world = session.world();
    let column_of = |partition: &TopicPartition| {
        stage.topic.as_ref().filter(|topic| topic.name == *partition.topic)?;
        stage.columns.iter().find(|column| column.index == partition.partition.as_usize())
    };
    let is_in_cluster_view = |partition: &TopicPartition| {
        stage.cluster.iter().flat_map(|it| &it.topics).any(|it| it.name == *partition.topic)
    };
    let held = world.network().in_transit().filter(|it| it.is_held);
    let held: Vec<_> = held.map(|it| (it.from, it.channel)).collect();
    let mut flights = Vec::new();
    for transit in world.network().in_transit().filter(|it| !it.arrived && it.from != it.to) {
        let travelled = world.now().saturating_sub(transit.sent_at) * 1000;
        let furthest = if transit.stalled { STALLED_PER_MILLE } else { 1000 };
        let duration = transit.due.saturating_sub(transit.sent_at).max(1);
        let is_behind_hold = !transit.is_held && held.contains(&(transit.from, transit.channel));
        // It would be drawn on top of the held request, which stands for all that waits there.
        if is_behind_hold && transit.stalled {
            continue;
        }
        let stands_still = transit.is_held || transit.resend_at.is_some();
        let per_mille =
            if stands_still { furthest } else { (travelled / duration).min(furthest) } as u32;
        let is_slow = transit.payload.record_bytes() > 0 && duration >= SLOW_TRANSFER_MS;
        let mut carry = |partition: Option<&TopicPartition>, cargo, label, records| {
            let partition = match partition.map(column_of) {
                Some(Some(column)) => column.name.as_str(),
                Some(None) if partition.is_some_and(is_in_cluster_view) => "",
                Some(None) => return,
                None => "",
            };
            let is_held_up = transit.stalled && cargo == Cargo::Records;
            let (cargo, label) =
                if is_held_up { (Cargo::Error, translate("stalled")) } else { (cargo, label) };
            if flights.len() < MOST_DRAWN && (with_routine || cargo != Cargo::Routine) {
                let [from, to] =
                    [transit.from, transit.to].map(|host| world.host(host).name.to_string());
                flights.push(Flight {
                    from,
                    to,
                    partition: partition.into(),
                    cargo,
                    label,
                    records,
                    per_mille,
                    is_slow,
                });
            }
        };
        match transit.payload {
            Payload::Request(request) if transit.is_held => {
                carry(None, Cargo::Held, request.api_name(), 0)
            }
            Payload::Request(request) => unpack_request(request, &mut carry),
            Payload::Response(response) => {
                unpack_response(response, transit.channel.lane, &mut carry)
            }
            _ => {}
        }
    }
    // What is drawn last lies on top.
    flights.sort_by_key(|flight| flight.cargo == Cargo::Held);
    flights
}

fn unpack_request(request: &Request, carry: &mut Carry) {
    match request {
        Request::Produce(produce) => {
            for (partition, batch) in &produce.batches {
                carry(Some(partition), Cargo::Records, "", batch.records.len());
            }
        }
        Request::Fetch(fetch) if !fetch.partitions.is_empty() => {
            for (partition, _) in &fetch.partitions {
                carry(Some(partition), Cargo::Fetch, "", 0);
            }
        }
        Request::Fetch(_) | Request::Quorum { request: QuorumRequest::Fetch(_), .. } => {
            carry(None, Cargo::Routine, "", 0);
        }
        _ => {
            let name = request.api_name();
            let is_routine =
                name.ends_with("Heartbeat") || name == "Metadata" || name == "OffsetCommit";
            carry(None, if is_routine { Cargo::Routine } else { Cargo::Control }, name, 0);
        }
    }
}

fn unpack_response(response: &Response, lane: Lane, carry: &mut Carry) {
    let refuse = |carry: &mut Carry, partition, code: &ErrorCode| {
        carry(partition, Cargo::Error, code.name(), 0)
    };
    match response {
        Response::Error(error) if lane != Lane::Raft => refuse(carry, None, &error.code),
        Response::Txn(results) => match results.iter().find_map(|result| result.err()) {
            Some((code, _)) => refuse(carry, None, &code),
            None => carry(None, Cargo::Routine, "", 0),
        },
        Response::Produce(produced) => {
            for each in &produced.partitions {
                match &each.base_offset {
                    Ok(_) => carry(Some(&each.partition), Cargo::Ack, "", 0),
                    Err(code) => refuse(carry, Some(&each.partition), code),
                }
            }
        }
        Response::Fetch(FetchResponse { partitions: fetched, .. }) => {
            for (partition, result) in fetched {
                match result {
                    Ok(data) if data.entries.is_empty() => {
                        carry(Some(partition), Cargo::Fetch, "", 0)
                    }
                    Ok(data) => {
                        let records = data.entries.iter().map(|entry| entry.count as usize).sum();
                        carry(Some(partition), Cargo::Records, "", records);
                    }
                    Err(code) => refuse(carry, Some(partition), code),
                }
            }
        }
        Response::Quorum(quorum) => match &quorum.answer {
            Ok(QuorumAnswer::Records { entries, .. }) => {
                let mut records = entries.iter().flat_map(|entry| entry.payload.iter());
                let is_news = records.any(|(record, _)| !matches!(record, MetadataRecord::NoOp));
                carry(None, if is_news { Cargo::Control } else { Cargo::Routine }, "", 0);
            }
            _ => carry(None, Cargo::Routine, "", 0),
        },
        _ => carry(None, Cargo::Routine, "", 0),
    }
}
