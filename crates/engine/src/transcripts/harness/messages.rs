//! Requests and responses as lines: one for each partition, or one for the whole message.

use super::{Line, list, or_none, partition_name};
use crate::config::Acks;
use crate::errors::ErrorCode;
use crate::internal_topics::{Partitions, ShareState};
use crate::log::{Batch, Entry, EpochEnd};
use crate::protocol::{
    FetchedPartition, GroupAnswer, GroupCall, GroupRequest, QuorumAnswer, QuorumRequest,
    QuorumResponse, Request, Response, StateCall, TxnCall, TxnRequest, TxnResult,
};
use crate::time::Millis;

pub(super) fn request(request: &Request) -> Vec<Line> {
    let whole = |fields: String| vec![Line::new(subject(request), fields)];
    let part = |partition, fields: String| Line::about(request.api_name(), partition, fields);
    match request {
        Request::Quorum { request, .. } => whole(quorum_request(request)),
        Request::Produce(produce) => {
            let acks = match produce.acks {
                Acks::None => "0",
                Acks::Leader => "1",
                Acks::All => "all",
                Acks::Invalid(_) => "invalid",
            };
            let batches = produce.batches.iter();
            batches.map(|(it, batch)| part(it, format!("acks={acks}{}", stamp(batch)))).collect()
        }
        Request::Fetch(fetch) => {
            let positions = fetch.partitions.iter().map(|(it, position)| {
                let epoch = position.last_fetched_epoch.map(|it| format!(" last_epoch={it}"));
                part(it, format!("offset={}{}", position.offset, epoch.unwrap_or_default()))
            });
            positions.collect()
        }
        Request::AlterPartition(alter) => {
            let proposals = alter.proposals.iter().map(|it| {
                let isr = list(it.isr.iter().map(|(broker, _)| broker));
                part(&it.partition, format!("isr={isr} partition_epoch={}", it.partition_epoch))
            });
            proposals.collect()
        }
        Request::Group(request) => whole(group_request(request)),
        Request::Txn(requests) => requests.iter().flat_map(|it| whole(txn_request(it))).collect(),
        Request::ShareFetch(fetch) => {
            let each = fetch.acknowledgements.iter();
            let acknowledged = list(each.map(|(_, offset, kind)| format!("{offset}:{kind:?}")));
            whole(format!("acknowledge={acknowledged}"))
        }
        Request::ShareState(it) if it.call == StateCall::Write => {
            it.states.iter().flat_map(|(_, state)| whole(share_state(state))).collect()
        }
        _ => whole(String::new()),
    }
}

pub(super) fn response(request: &Request, response: &Response) -> Vec<Line> {
    let whole = |fields: String| vec![Line::new(subject(request), fields)];
    let part = |partition, result| Line::about(request.api_name(), partition, or_error(result));
    match (request, response) {
        (_, Response::Error(error)) => whole(error.code.name().into()),
        (_, Response::Quorum(response)) => whole(quorum_response(response)),
        (_, Response::Produce(produce)) => {
            let offset = |offset| format!("offset={offset}{}", throttle(produce.throttle_time));
            produce
                .partitions
                .iter()
                .map(|it| part(&it.partition, it.base_offset.map(offset)))
                .collect()
        }
        (_, Response::Fetch(fetch)) if fetch.throttle_time > 0 => {
            whole(format!("empty{}", throttle(fetch.throttle_time)))
        }
        (_, Response::Fetch(fetch)) => {
            let each = fetch.partitions.iter();
            each.map(|(it, result)| part(it, result.clone().map(fetched))).collect()
        }
        (_, Response::AlterPartition(partitions)) => {
            let results = partitions.iter().map(|(partition, result)| {
                let altered = result.clone().map(|it| {
                    format!("isr={} partition_epoch={}", list(it.isr), it.partition_epoch)
                });
                part(partition, altered)
            });
            results.collect()
        }
        (_, Response::Group(it)) => whole(or_error(it.result.clone().map(group_answer))),
        (Request::Txn(requests), Response::Txn(results)) => {
            let pairs = requests.iter().zip(results);
            pairs.flat_map(|(it, result)| whole(txn_result(&it.call, result))).collect()
        }
        (_, Response::ShareFetch(fetch)) => {
            let acquired = list(fetch.records.iter().map(|record| record.offset));
            let failure = fetch.acknowledge_failure.map_or("", |(error, _)| error.name());
            whole(format!("acquired={acquired}{} {failure}", throttle(fetch.throttle_time)))
        }
        (_, Response::ShareState(Err((error, _)))) => whole(error.name().into()),
        (Request::ShareState(request), Response::ShareState(Ok(results))) => {
            let is_read = request.call == StateCall::Read;
            let describe = |state| if is_read { share_state(&state) } else { "ok".into() };
            results.iter().flat_map(|it| whole(or_error(it.clone().map(describe)))).collect()
        }
        _ => whole("ok".into()),
    }
}

fn throttle(time: Millis) -> String {
    if time > 0 { format!(" throttle_time={time}") } else { String::new() }
}

fn subject(request: &Request) -> &'static str {
    match request {
        Request::Quorum { request: QuorumRequest::Fetch(_), .. } => "Fetch metadata",
        _ => request.api_name(),
    }
}

fn or_error(result: Result<String, ErrorCode>) -> String {
    result.unwrap_or_else(|error| error.name().into())
}

fn quorum_request(request: &QuorumRequest) -> String {
    match request {
        QuorumRequest::Vote { epoch, log_end, pre_vote, .. } => {
            let EpochEnd { epoch: last_epoch, end_offset } = log_end;
            let kind = if *pre_vote { "pre_vote " } else { "" };
            format!("{kind}epoch={epoch} log_end={end_offset} last_epoch={last_epoch}")
        }
        QuorumRequest::BeginQuorumEpoch { epoch, .. } | QuorumRequest::FetchSnapshot { epoch } => {
            format!("epoch={epoch}")
        }
        QuorumRequest::EndQuorumEpoch { epoch, preferred_successors, .. } => {
            format!("epoch={epoch} successors={}", list(preferred_successors))
        }
        QuorumRequest::Fetch(fetch) => {
            let EpochEnd { epoch: last_epoch, end_offset } = fetch.log_end;
            format!("epoch={} offset={end_offset} last_epoch={last_epoch}", fetch.epoch)
        }
    }
}

fn quorum_response(QuorumResponse { epoch, leader, answer }: &QuorumResponse) -> String {
    let known = format!("epoch={epoch} leader={}", or_none(*leader));
    match answer {
        Err(error) => format!("{} {known}", error.name()),
        Ok(QuorumAnswer::Vote { granted: true }) => format!("granted {known}"),
        Ok(QuorumAnswer::Vote { granted: false }) => format!("refused {known}"),
        Ok(QuorumAnswer::Acknowledged) => "ok".into(),
        Ok(QuorumAnswer::Records { entries, high_watermark }) => {
            let offsets = list(entries.iter().flat_map(Entry::offsets));
            format!("records={offsets} high_watermark={}", or_none(*high_watermark))
        }
        Ok(QuorumAnswer::DivergingEpoch(end)) => diverging(*end),
        Ok(QuorumAnswer::SnapshotNeeded | QuorumAnswer::Snapshot(_)) => "snapshot".into(),
    }
}

fn diverging(EpochEnd { epoch, end_offset }: EpochEnd) -> String {
    format!("diverging_epoch={epoch} end_offset={end_offset}")
}

/// Empty unless the producer is idempotent.
fn stamp(batch: &Batch) -> String {
    batch.stamp.map_or(String::new(), |it| {
        format!(" producer_epoch={} sequence={}", it.producer_epoch, it.base_sequence)
    })
}

fn fetched(partition: FetchedPartition) -> String {
    if let Some(end) = partition.diverging_epoch {
        return diverging(end);
    }
    let records = partition.entries.iter().flat_map(|entry| {
        let marker = entry.payload.marker.map(|it| format!(":{}", outcome(it.is_commit)));
        entry.offsets().map(move |offset| format!("{offset}{}", marker.as_deref().unwrap_or("")))
    });
    let mut fields =
        format!("records={} high_watermark={}", list(records), partition.high_watermark);
    if !partition.aborted.is_empty() {
        fields += &format!(" aborted={}", list(&partition.aborted));
    }
    fields
}

fn partitions(partitions: &Partitions) -> String {
    list(partitions.iter().map(partition_name))
}

/// A classic member's id is its `client.id` and a UUID.
fn member_name(id: &str) -> &str {
    id.split('-').next().filter(|name| !name.is_empty()).unwrap_or("none")
}

fn group_request(GroupRequest { member, epoch, call, .. }: &GroupRequest) -> String {
    match call {
        GroupCall::JoinGroup(_) => format!("member={}", member_name(member)),
        GroupCall::SyncGroup(assignments) => {
            let each = assignments.iter();
            let shares = each.map(|(id, share)| {
                format!(" {}={}", member_name(id), partitions(&share.partitions))
            });
            format!("generation={epoch}{}", shares.collect::<String>())
        }
        GroupCall::Heartbeat => format!("generation={epoch}"),
        GroupCall::MemberHeartbeat { owned: None, .. } => format!("epoch={epoch}"),
        GroupCall::MemberHeartbeat { owned: Some(owned), .. } => {
            format!("epoch={epoch} owned={}", partitions(owned))
        }
        GroupCall::OffsetCommit(offsets) => {
            let each = offsets.iter();
            let offsets = each.map(|(it, at)| format!("{}:{}", partition_name(it), at.offset));
            format!("member={} generation={epoch} offsets={}", member_name(member), list(offsets))
        }
        _ => String::new(),
    }
}

fn group_answer(answer: GroupAnswer) -> String {
    match answer {
        GroupAnswer::MemberIdRequired(id) => {
            format!("MEMBER_ID_REQUIRED member={}", member_name(&id))
        }
        GroupAnswer::Joined(joined) => {
            let members = list(joined.members.iter().map(|(id, _)| member_name(id)));
            format!("generation={} members={members}", joined.generation)
        }
        GroupAnswer::Synced(assigned) => format!("assigned={}", partitions(&assigned.partitions)),
        GroupAnswer::Assignment { epoch, partitions: assigned, .. } => {
            format!("epoch={epoch} assigned={}", partitions(&assigned))
        }
        _ => "ok".into(),
    }
}

fn outcome(is_commit: bool) -> &'static str {
    if is_commit { "commit" } else { "abort" }
}

fn txn_request(TxnRequest { producer, call, .. }: &TxnRequest) -> String {
    let what = match call {
        TxnCall::InitProducerId { current: None, .. } => return String::new(),
        TxnCall::InitProducerId { current: Some(current), .. } => {
            return format!("producer_epoch={}", current.epoch);
        }
        TxnCall::AddOffsetsToTxn(group) => group.to_string(),
        TxnCall::VerifyPartitions(all) => {
            format!("verify_only {}", list(all.iter().map(partition_name)))
        }
        TxnCall::AddPartitionsToTxn(added) => list(added.iter().map(partition_name)),
        TxnCall::EndTxn { commit, .. } => outcome(*commit).into(),
        TxnCall::WriteTxnMarkers { partition, marker, .. } => {
            format!("{} {}", partition_name(partition), outcome(marker.is_commit))
        }
    };
    format!("{what} producer_epoch={}", producer.epoch)
}

fn txn_result(call: &TxnCall, result: &TxnResult) -> String {
    match (call, result) {
        (_, Err((error, _))) => error.name().into(),
        (TxnCall::InitProducerId { .. } | TxnCall::EndTxn { .. }, Ok(producer)) => {
            format!("producer_epoch={}", producer.epoch)
        }
        _ => "ok".into(),
    }
}

fn share_state(state: &ShareState) -> String {
    let records = state.records.iter().map(|(offset, (deliveries, state))| {
        format!(" {offset}:{state:?}(deliveries={deliveries})")
    });
    format!("start_offset={}{}", or_none(state.start_offset), records.collect::<String>())
}
