//! What the stage shows of transactions and processors.

use highwater_engine::World;
use highwater_engine::config::Configs;
use highwater_engine::ids::{NodeId, TRANSACTION_STATE_TOPIC};
use highwater_engine::inspect::{Host, TransactionManagerState};
use highwater_engine::internal_topics::coordinator_of;
use highwater_engine::log::{Batch, Entry, TransactionIndex};
use highwater_engine::specs::{OutputSpec, Sink};
use highwater_session::Client;
use highwater_syntax::{ClientKind, Keyword, format_duration, quote};

use super::Countdown;
use super::process::countdown;

/// What an offset is to its transaction.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Part {
    Open,
    Committed,
    Aborted,
    CommitMarker,
    AbortMarker,
}

/// A client's `transactional.id`, and where the client believes that it stands.
#[derive(Clone, PartialEq)]
pub struct Transaction {
    pub id: String,
    /// None while the client is down.
    pub phase: Option<TransactionPhase>,
    pub epoch: Option<i16>,
    pub coordinator: Option<NodeId>,
    pub countdown: Option<Countdown>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TransactionPhase {
    Initializing,
    Ready,
    Open,
    Committing,
    Aborting,
    MustAbort,
    Failed,
    /// Another producer has its id, and it has yet to find out.
    Zombie,
    Fenced,
    /// The coordinator has aborted its transaction, and it has yet to find out.
    TimedOut,
}

/// Where a processor writes.
#[derive(Clone, PartialEq)]
pub struct Output {
    pub topic: String,
    pub sink: Option<SinkCounts>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct SinkCounts {
    pub deduplicates: bool,
    pub writes: u64,
    pub repeats: u64,
    pub ignored: u64,
}

pub(super) fn part(index: &TransactionIndex, entry: &Entry<Batch>) -> Option<Part> {
    entry.payload.transactional_id.as_ref()?;
    Some(match entry.payload.marker {
        Some(marker) if marker.is_commit => Part::CommitMarker,
        Some(_) => Part::AbortMarker,
        None if index.is_open(entry) => Part::Open,
        None if index.abort_of(entry).is_some() => Part::Aborted,
        None => Part::Committed,
    })
}

pub(super) fn transaction(world: &World, host: &Host, configs: &Configs) -> Option<Transaction> {
    Some(transaction_of(world, host, configs.get("transactional.id")?.trim()))
}

pub(super) fn transaction_of(world: &World, host: &Host, id: &str) -> Transaction {
    use TransactionPhase::*;
    let known = world.transaction(id).map(|it| &*it.metadata);
    let own = host.producer().and_then(|it| it.producer.transactions.as_ref());
    let phase = own.map(|own| {
        let later = known.filter(|it| {
            it.producer.id == own.producer.id && it.producer.epoch > own.producer.epoch
        });
        let is_replaced = later.is_some_and(|it| it.owner != host.id);
        match own.state {
            TransactionManagerState::Initializing => Initializing,
            TransactionManagerState::FatalError(_) | TransactionManagerState::AbortableError(_)
                if is_replaced =>
            {
                Fenced
            }
            TransactionManagerState::FatalError(_) => Failed,
            TransactionManagerState::AbortableError(_) => MustAbort,
            _ if is_replaced => Zombie,
            TransactionManagerState::Ready => Ready,
            TransactionManagerState::InTransaction if later.is_some() => TimedOut,
            TransactionManagerState::InTransaction => Open,
            TransactionManagerState::Committing => Committing,
            TransactionManagerState::Aborting => Aborting,
        }
    });
    // A processor's transactions are short, and would only make it flicker.
    let is_expected_to_end = host.consumer().is_some() && !host.paused || host.outside().is_some();
    let open = known.filter(|it| it.owner == host.id && it.expires_at().is_some());
    let epoch = own.filter(|_| phase != Some(Initializing)).map(|own| own.producer.epoch);
    // What a real application believes cannot be seen, so its coordinator's word stands in.
    let seen = known.filter(|it| host.outside().is_some() && it.owner == host.id);
    Transaction {
        id: id.into(),
        phase: phase.or(seen.map(|_| if open.is_some() { Open } else { Ready })),
        epoch: epoch.or(seen.map(|it| it.producer.epoch)),
        coordinator: coordinator_of(world.metadata(), TRANSACTION_STATE_TOPIC, id),
        countdown: open.and_then(|it| {
            let usual = if is_expected_to_end { it.timeout / 4 } else { 0 };
            countdown(world, "transaction.timeout.ms", it.started_at?, it.timeout, usual)
        }),
    }
}

pub(super) fn output(world: &World, spec: &OutputSpec, group: Option<&str>) -> Output {
    let ledger = group.and_then(|group| world.auditor().sink(group));
    let (writes, repeats, ignored) =
        ledger.map_or((0, 0, 0), |it| (it.writes, it.repeats, it.ignored));
    Output {
        topic: spec.producer.topics.concat(),
        sink: spec.sink.map(|sink| SinkCounts {
            deduplicates: sink == Sink::Deduplicating,
            writes,
            repeats,
            ignored,
        }),
    }
}

/// The line that starts a copy of a producer or a processor. A `twin` shares its `transactional.id`.
pub fn copy_line(client: &Client, name: &str, twin: bool) -> String {
    let mut options = client.configs.clone();
    options.remove("client.id");
    for own in ["group.instance.id", "transactional.id"].into_iter().take(if twin { 1 } else { 2 })
    {
        if options.get(own).is_some() {
            options.set(own, name);
        }
    }
    super::controls::copy_common_options(client, &mut options);
    let mut line = match &client.kind {
        ClientKind::Processor { from, to, work, offsets, sink, .. } => {
            options.set("group.id", client.group().unwrap_or_default());
            let (offsets, sink) = (offsets.word(), sink.word());
            let (from, to, work) = (quote(from), quote(to), format_duration(*work));
            format!(
                "processor {} from={from} to={to} work={work} offsets={offsets} sink={sink}",
                quote(name)
            )
        }
        ClientKind::Producer { topics, keys, .. } => {
            if !keys.is_empty() {
                options.set("keys", &keys.join(","));
            }
            format!("producer {} topic={}", quote(name), quote(&topics.join(",")))
        }
        _ => return String::new(),
    };
    for (name, value) in options.iter() {
        line = line + " " + &quote(&[name, "=", value].concat());
    }
    line
}
