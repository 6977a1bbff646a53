//! `kafka-transactions.sh`

use highwater_engine::actions::Route;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{
    LeaderEpoch, PartitionIndex, ProducerIdAndEpoch, TRANSACTION_STATE_TOPIC, Text, TopicPartition,
};
use highwater_engine::internal_topics::TransactionVersion;
use highwater_engine::log::Marker;
use highwater_engine::protocol::{
    ActiveProducer, Request, Response, TransactionDescription, TxnCall, TxnRequest,
};
use highwater_engine::time::Millis;
use highwater_wording::phrases::partition_name;

use super::flags::Accepted::*;
use super::pattern::Pattern;
use super::text::{column_widths, padded, titles};
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool};

/// The admin client's `request.timeout.ms`, which it gives as a transaction timeout.
const FENCING_TIMEOUT_MS: Millis = 30_000;

pub(super) static TOOL: Tool = Tool {
    name: "kafka-transactions",
    flags: &[
        Subcommand("list"),
        Subcommand("describe"),
        Subcommand("describe-producers"),
        Subcommand("find-hanging"),
        Subcommand("abort"),
        Subcommand("forceTerminateTransaction"),
        Valued("--transactional-id"),
        Valued("--transactionalId"),
        Valued("--topic"),
        Valued("--partition"),
        Valued("--broker-id"),
        Valued("--start-offset"),
        Valued("--duration-filter"),
        Valued("--transactional-id-pattern"),
        Valued("--max-transaction-timeout"),
        NotModelled("--producer-id"),
        NotModelled("--producer-epoch"),
        NotModelled("--coordinator-epoch"),
    ],
    run,
    report,
};

fn report(console: &mut Console, flags: &Flags, exception: &Exception) {
    let value = |name| flags.value(name).unwrap_or_default();
    let partition = format!("{}-{}", value("topic"), value("partition"));
    let failed = match flags.subcommand.unwrap_or_default() {
        "list" => "list transactions".into(),
        "describe" => format!(
            "describe transaction state of transactional-id `{}`",
            value("transactional-id")
        ),
        "describe-producers" => {
            let broker =
                flags.value("broker-id").map_or("leader".into(), |id| format!("broker {id}"));
            format!("describe producers for partition {partition} on {broker}")
        }
        "abort" => format!("validate producer state for partition {partition}"),
        "find-hanging" => "describe producers".into(),
        _ => format!("force terminate transactionalId `{}`", value("transactionalId")),
    };
    let message = match exception.code {
        Some(ErrorCode::TransactionalIdNotFound) => format!(
            "DescribeTransactions request for transactionalId `{}` failed because the ID could not be found",
            value("transactional-id")
        ),
        _ => exception.message.clone(),
    };
    console.print(&failure(&failed, &message));
}

fn failure(task: &str, message: &str) -> String {
    format!("Failed to {task}: {message}. Enable debug logging for additional detail.")
}

fn required<'a>(flags: &Flags<'a>, name: &'static str) -> Outcome<&'a str> {
    flags.value(name).ok_or_else(|| {
        EarlyReturn::Exit(format!("kafka-transactions.sh: error: argument --{name} is required"))
    })
}

fn named_partition(flags: &Flags) -> Outcome<TopicPartition> {
    let topic = required(flags, "topic")?.into();
    required(flags, "partition")?;
    Ok(TopicPartition::new(&topic, flags.parsed("partition")?.unwrap_or(PartitionIndex::FIRST)))
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    let (header, rows): (&[&str], _) = match flags.subcommand {
        Some("list") => (
            &["TransactionalId", "Coordinator", "ProducerId", "TransactionState"],
            list(console, flags)?,
        ),
        Some("describe") => (
            &[
                "CoordinatorId",
                "TransactionalId",
                "ProducerId",
                "ProducerEpoch",
                "TransactionState",
                "TransactionTimeoutMs",
                "CurrentTransactionStartTimeMs",
                "TransactionDurationMs",
                "TopicPartitions",
            ],
            describe(console, required(flags, "transactional-id")?.into())?,
        ),
        Some("describe-producers") => (
            &[
                "ProducerId",
                "ProducerEpoch",
                "LatestCoordinatorEpoch",
                "LastSequence",
                "LastTimestamp",
                "CurrentTransactionStartOffset",
            ],
            describe_producers(console, flags)?,
        ),
        Some("find-hanging") => (
            &[
                "Topic",
                "Partition",
                "ProducerId",
                "ProducerEpoch",
                "CoordinatorEpoch",
                "StartOffset",
                "LastTimestamp",
                "Duration(min)",
            ],
            find_hanging(console, flags)?,
        ),
        Some("abort") => return abort(console, flags),
        Some(_) => {
            let (id, call): (Text, _) = (
                required(flags, "transactionalId")?.into(),
                TxnCall::InitProducerId { timeout: FENCING_TIMEOUT_MS, current: None },
            );
            let route = Route::Coordinator(TRANSACTION_STATE_TOPIC, id.clone());
            let request =
                TxnRequest { id, producer: ProducerIdAndEpoch::default(), call, cause: None };
            return console.call(route, Request::Txn(vec![request])).map(drop);
        }
        None => return Err(EarlyReturn::exit("kafka-transactions.sh: error: too few arguments")),
    };
    let table = [vec![titles(header)], rows].concat();
    let widths = column_widths(&table);
    table.iter().for_each(|row| console.print(&(padded(row, &widths, "\t") + "\t")));
    Ok(())
}

type Rows = Vec<Vec<String>>;

fn cells(numbers: &[i64]) -> Vec<String> {
    numbers.iter().map(i64::to_string).collect()
}

fn or_none(number: Option<i64>) -> String {
    number.map_or("None".into(), |number| number.to_string())
}

fn transactions_in(response: &Response) -> &[TransactionDescription] {
    if let Response::Transactions(transactions) = response { transactions } else { &[] }
}

fn all_transactions<'a>(console: &mut Console<'a>) -> Outcome<Vec<&'a TransactionDescription>> {
    let brokers = console.metadata()?.brokers.iter();
    let calls = brokers.map(|(id, _)| (Route::Broker(*id), Request::ListTransactions)).collect();
    Ok(console.call_all(calls)?.iter().flat_map(transactions_in).collect())
}

fn list(console: &mut Console, flags: &Flags) -> Outcome<Rows> {
    let longer_than = flags.parsed::<i64>("duration-filter")?.filter(|&millis| millis >= 0);
    let pattern = Pattern::parse(flags.value("transactional-id-pattern").unwrap_or(".*"))?;
    let mut rows = Rows::new();
    for TransactionDescription { id, coordinator, metadata } in all_transactions(console)? {
        let age = metadata.started_at.map_or(i64::MAX, |at| (console.world.now() - at) as i64);
        if pattern.matches(id) && longer_than.is_none_or(|least| age > least) {
            rows.push(vec![
                id.to_string(),
                coordinator.to_string(),
                metadata.producer.id.to_string(),
                metadata.state.name().into(),
            ]);
        }
    }
    Ok(rows)
}

fn describe(console: &mut Console, id: Text) -> Outcome<Rows> {
    let response = console.call(
        Route::Coordinator(TRANSACTION_STATE_TOPIC, id.clone()),
        Request::DescribeTransactions(id),
    )?;
    let row = |TransactionDescription { id, coordinator, metadata }: &TransactionDescription| {
        let started_at = metadata.started_at.map(|at| at as i64);
        vec![
            coordinator.to_string(),
            id.to_string(),
            metadata.producer.id.to_string(),
            metadata.producer.epoch.to_string(),
            metadata.state.name().into(),
            metadata.timeout.to_string(),
            or_none(started_at),
            or_none(started_at.map(|at| console.world.now() as i64 - at)),
            metadata.partitions.iter().map(partition_name).collect::<Vec<_>>().join(","),
        ]
    };
    Ok(transactions_in(response).iter().map(row).collect())
}

/// A partition's producers, as its leader remembers them, or the broker that `--broker-id` names.
fn producers<'a>(
    console: &mut Console<'a>,
    flags: &Flags,
    partitions: &[TopicPartition],
) -> Outcome<Vec<&'a [ActiveProducer]>> {
    let broker = flags.parsed("broker-id")?;
    let call = |it: &TopicPartition| {
        (
            broker.map_or(Route::Leader(it.clone()), Route::Broker),
            Request::DescribeProducers(it.clone()),
        )
    };
    let listed = |response: &'a Response| {
        if let Response::DescribeProducers(all) = response { &all[..] } else { &[] }
    };
    Ok(console.call_all(partitions.iter().map(call).collect())?.iter().map(listed).collect())
}

fn describe_producers(console: &mut Console, flags: &Flags) -> Outcome<Rows> {
    let row = |it: &ActiveProducer| {
        let coordinator_epoch = it.coordinator_epoch.map_or(-1, i64::from);
        let numbers = [
            it.producer.id,
            it.producer.epoch.into(),
            coordinator_epoch,
            it.last_sequence.into(),
            it.last_timestamp,
        ];
        [cells(&numbers), vec![or_none(it.transaction_start)]].concat()
    };
    Ok(producers(console, flags, &[named_partition(flags)?])?[0].iter().map(row).collect())
}

/// A transaction hangs when a partition has had it open for long, and no coordinator knows of that.
fn find_hanging(console: &mut Console, flags: &Flags) -> Outcome<Rows> {
    let (topic, index, broker) =
        (flags.value("topic"), flags.parsed("partition")?, flags.parsed("broker-id")?);
    if topic.is_none() && broker.is_none() {
        return Err(EarlyReturn::exit(
            "The `find-hanging` command requires either --topic or --broker-id to limit the scope of the search",
        ));
    }
    if topic.is_none() && index.is_some() {
        return Err(EarlyReturn::exit("The --partition argument requires --topic to be provided"));
    }
    let limit = i64::from(flags.number("max-transaction-timeout")?.unwrap_or(15)) * 60_000;
    let topics = &console.metadata()?.topics;
    let is_unknown = |topic| !topics.iter().any(|(name, _)| &**name == topic);
    if index.is_none() && topic.is_some_and(is_unknown) {
        let unknown = Exception::from_api(&ErrorCode::UnknownTopicOrPartition.into());
        return Err(EarlyReturn::Exit(failure("describe 1 topics", &unknown.message)));
    }
    let mut partitions = Vec::new();
    for (name, image) in topics {
        for (at, state) in
            PartitionIndex::all().zip(image.iter().flat_map(|image| &image.partitions))
        {
            if topic.is_none_or(|topic| topic == &**name)
                && index.is_none_or(|index: PartitionIndex| index == at)
                && broker.is_none_or(|id| state.replicas.contains(&id))
            {
                partitions.push(TopicPartition::new(name, at));
            }
        }
    }
    let (producers, known) = (producers(console, flags, &partitions)?, all_transactions(console)?);
    let mut rows = Rows::new();
    for (partition, producers) in partitions.iter().zip(producers) {
        for it in producers {
            let idle = console.world.now() as i64 - it.last_timestamp;
            let is_known = known.iter().any(|known| {
                known.metadata.producer.id == it.producer.id
                    && known.metadata.partitions.contains(partition)
            });
            if let Some(start) = it.transaction_start.filter(|_| idle > limit && !is_known) {
                let coordinator_epoch = it.coordinator_epoch.map_or(-1, i64::from);
                let numbers = [
                    partition.partition.into(),
                    it.producer.id,
                    it.producer.epoch.into(),
                    coordinator_epoch,
                    start,
                    it.last_timestamp,
                    idle / 60_000,
                ];
                rows.push([vec![partition.topic.to_string()], cells(&numbers)].concat());
            }
        }
    }
    Ok(rows)
}

/// Writes an abort marker to one partition, without the coordinator.
fn abort(console: &mut Console, flags: &Flags) -> Outcome {
    let partition = named_partition(flags)?;
    let Some(start) = flags.parsed::<i64>("start-offset")? else {
        return Err(EarlyReturn::exit(
            "The transaction to abort must be identified either with --start-offset (for brokers on 3.0 or above) or with \
             --producer-id, --producer-epoch, and --coordinator-epoch (for older brokers)",
        ));
    };
    let all = producers(console, flags, std::slice::from_ref(&partition))?[0];
    let Some(open) = all.iter().find(|it| it.transaction_start == Some(start)) else {
        return Err(EarlyReturn::Exit(format!(
            "Could not find any open transactions starting at offset {start} on partition {}",
            partition_name(&partition)
        )));
    };
    let marker = Marker {
        is_commit: false,
        coordinator_epoch: open.coordinator_epoch.unwrap_or(LeaderEpoch::INITIAL),
        cause: None,
    };
    let call = TxnCall::WriteTxnMarkers {
        partition: partition.clone(),
        marker,
        version: TransactionVersion::V1,
    };
    let request = TxnRequest { id: Text::default(), producer: open.producer, call, cause: None };
    console.call(Route::Leader(partition), Request::Txn(vec![request])).map(drop)
}
