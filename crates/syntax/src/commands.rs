//! Turns one line's words into a command.

use super::ast::*;
use super::error::{Cause, Expected};
use super::lines::{INTERRUPT, Line, TYPED};
use super::lookahead::Wanted;
use super::near_miss::near_miss;
use super::pipeline::tool_name;
use super::records::Timestamp;
use super::values::{self, Words, parse_duration};
use super::words::starts_with_flag;
use super::{conditions, drill, facts, framing, limits, resources, setup};

/// Every word that can start a line, besides Kafka's tools.
#[rustfmt::skip]
pub const VERBS: &[&str] = &[
    "cluster", "topic", "producer", "consumer", "share-consumer", "processor", "set", "send", "resend", "begin", "commit", "abort",
    "stop", "kill", "start", "pause", "resume", "power-off", "wipe",
    "cut", "isolate", "slow", "limit", "heal", "hold", "release",
    "preload", "fill-disk", "slow-disk", "heal-disk", "resize-disk",
    "add-broker", "add-controller", "remove-broker", "rolling-restart",
    "wait", "expect", "print", "show", "view", "say", "ask", "start-here", "scene",
    "cause", "repair", "decoy", "goal", "forfeit", "drill", "diagnose", "reveal",
];

const DEFAULT_WITHIN: Millis = 60_000;

pub(super) fn parse(line: &Line) -> Result<Command, Cause> {
    read(&mut Words::new(&line.words), line)
}

pub(super) fn read(words: &mut Words, line: &Line) -> Result<Command, Cause> {
    let written = words.optional().unwrap_or("&");
    let verb = written.to_ascii_lowercase();
    let command = match verb.as_str() {
        "scene" => Command::Scene(words.next(Expected::Text)?.into()),
        "cluster" => Command::Cluster(setup::cluster(words)?),
        "topic" => Command::Topic(setup::topic(words)?),
        "producer" => setup::client(words, setup::producer)?,
        "consumer" => setup::client(words, setup::consumer)?,
        "share-consumer" => setup::client(words, setup::share_consumer)?,
        "processor" => setup::client(words, setup::processor)?,
        "set" => Command::Set(setup::set(words)?),
        "send" => Command::Send(send(words)?),
        "resend" => Command::Resend {
            client: words.could_take(Wanted::Client).name()?,
            count: values::positive(words.optional().unwrap_or("1"), limits::RECORDS_PER_SEND)?,
        },
        "begin" => transaction(words, TransactionStep::Begin)?,
        "commit" => transaction(words, TransactionStep::Commit)?,
        "abort" => transaction(words, TransactionStep::Abort)?,
        "stop" => process(words, ProcessAction::Stop)?,
        "kill" => process(words, ProcessAction::Kill)?,
        "start" => resources::start(words)?,
        "pause" => process(words, ProcessAction::Pause)?,
        "resume" => process(words, ProcessAction::Resume)?,
        "power-off" => process(words, ProcessAction::PowerOff)?,
        "wipe" => wipe(words)?,
        "cut" => cut(words)?,
        "isolate" => Command::Isolate(words.targets()?),
        "slow" => slow(words)?,
        "heal" => Command::Heal { from: words.optional_targets()?, to: words.optional_targets()? },
        "limit" => resources::limit(words)?,
        "hold" => resources::hold(words)?,
        "release" => resources::release(words)?,
        "preload" => resources::preload(words)?,
        "fill-disk" => resources::disk(words, DiskFault::Fill)?,
        "slow-disk" => resources::slow_disk(words)?,
        "resize-disk" => resources::resize_disk(words)?,
        "heal-disk" => resources::disk(words, DiskFault::Heal)?,
        "add-broker" => add_broker(words)?,
        "add-controller" => add_controller(words)?,
        "remove-broker" => Command::RemoveBroker(values::target(words.next(Expected::Target)?)?),
        "rolling-restart" => Command::RollingRestart,
        "wait" if line.background => return Err(Cause::CannotRunInBackground),
        "wait" => wait(words)?,
        "expect" => Command::Expect(conditions::condition(words)?),
        "print" => Command::Print(facts::query(words)?),
        "show" => Command::Show(colouring(words)?),
        "view" => Command::View(framing::view(words)?),
        "start-here" => Command::StartHere,
        "say" => say(words)?,
        TYPED => Command::Typed(words.next(Expected::Text)?.into()),
        _ if written == INTERRUPT => Command::Interrupt,
        "ask" => ask(words)?,
        verb if drill::VERBS.contains(&verb) => Command::Drill(drill::read(verb, words, line)?),
        _ if starts_with_flag(written) => return Err(Cause::StrayFlag(written.into())),
        _ => {
            let name = tool_name(written).ok_or_else(|| Cause::UnknownCommand {
                found: written.into(),
                suggestion: near_miss(written, VERBS.iter().copied()),
            })?;
            check_tool_limits(words.rest, line.input.as_deref())?;
            return Ok(Command::Tool { name, args: words.rest.into(), input: line.input.clone() });
        }
    };
    match words.optional() {
        Some(extra) => Err(Cause::ExtraWord(extra.into())),
        None => Ok(command),
    }
}

fn check_tool_limits(args: &[String], input: Option<&str>) -> Result<(), Cause> {
    limits::OPTIONS.check(args.iter().filter(|arg| arg.starts_with('-')).count() as u64)?;
    // A JSON file's text may be given in place of its name. Its commas do not count towards the
    // limit on lists.
    for list in args.iter().filter(|arg| !arg.contains(['{', '\n'])) {
        limits::LIST_ITEMS.check(list.split(',').count() as u64)?;
    }
    limits::RECORDS_PER_SEND.check(input.unwrap_or("").lines().count() as u64).map(drop)
}

fn send(words: &mut Words) -> Result<Send, Cause> {
    let client = words.could_take(Wanted::Client).name()?;
    let count = values::positive(words.positional().unwrap_or("1"), limits::RECORDS_PER_SEND)?;
    let [key, value, topic, partition, timestamp] =
        words.own_options(["key", "value", "topic", "partition", "timestamp"])?;
    let value = match value {
        None => RecordValue::Generated,
        Some(word) if word.eq_ignore_ascii_case("null") => RecordValue::Null,
        Some(word) => RecordValue::Text(word.into()),
    };
    let partition = partition.map(|word| values::count(word, limits::PARTITIONS)).transpose()?;
    let partition = partition.map(|index| index as i32);
    let topic = topic.map(values::name).transpose()?;
    let timestamp = timestamp.map(Timestamp::parse).transpose()?;
    Ok(Send { client, count, key: key.map(String::from), value, topic, partition, timestamp })
}

fn transaction(words: &mut Words, step: TransactionStep) -> Result<Command, Cause> {
    Ok(Command::Transaction { client: words.could_take(Wanted::Client).name()?, step })
}

fn process(words: &mut Words, action: ProcessAction) -> Result<Command, Cause> {
    Ok(Command::Process { action, targets: words.targets()? })
}

fn wipe(words: &mut Words) -> Result<Command, Cause> {
    let targets = words.targets()?;
    let [cluster_id] = words.own_options(["cluster-id"])?;
    Ok(Command::Wipe { targets, cluster_id: cluster_id.map(values::name).transpose()? })
}

fn cut(words: &mut Words) -> Result<Command, Cause> {
    let from = words.targets()?;
    let one_way = words.keyword("->") || words.keyword("→");
    Ok(Command::Cut { from, to: words.targets()?, one_way })
}

fn slow(words: &mut Words) -> Result<Command, Cause> {
    let from = words.targets()?;
    words.could_take(Wanted::Word(Expected::Target));
    let to = if words.rest.len() > 1 { words.targets()? } else { Vec::new() };
    Ok(Command::Slow { from, to, delay: values::delay(words.next(Expected::Duration)?)? })
}

fn add_broker(words: &mut Words) -> Result<Command, Cause> {
    let id = words.positional().map(|word| match NodeName::parse(word) {
        Some(NodeName::Broker(id)) => Ok(id),
        _ => setup::node_id(word),
    });
    let [rack] = words.own_options(["rack"])?;
    Ok(Command::AddBroker { id: id.transpose()?, rack: rack.map(values::name).transpose()? })
}

fn add_controller(words: &mut Words) -> Result<Command, Cause> {
    let id = words.positional().map(setup::node_id).transpose()?;
    let [rack] = words.own_options(["rack"])?;
    Ok(Command::AddController { id, rack: rack.map(values::name).transpose()? })
}

fn wait(words: &mut Words) -> Result<Command, Cause> {
    if words.could_take(Wanted::Keyword("until")).rest.is_empty() {
        return Ok(Command::WaitForBackground);
    }
    if words.rest.len() < 3 && !words.rest.first().is_some_and(|w| w.eq_ignore_ascii_case("until"))
    {
        return Ok(Command::Wait(parse_duration(words.next(Expected::Duration)?)?));
    }
    values::choice(words.next(Expected::Duration)?, &["until"])?;
    let condition = conditions::condition(words)?;
    let mut within = DEFAULT_WITHIN;
    if let Some(word) = words.could_take(Wanted::Keyword("within")).optional() {
        values::choice(word, &["within"])?;
        within = parse_duration(words.next(Expected::Duration)?)?;
    }
    Ok(Command::WaitUntil { condition, within })
}

fn colouring(words: &mut Words) -> Result<Colouring, Cause> {
    const CHOICES: &[&str] = &["epochs", "keys"];
    let word = words.could_take(Wanted::Word(Expected::OneOf(CHOICES))).optional();
    Ok(match values::choice(word.unwrap_or_default(), CHOICES)? {
        0 => Colouring::Epochs,
        _ => words.optional().map_or(Colouring::Keys, |key| Colouring::Key(key.into())),
    })
}

fn say(words: &mut Words) -> Result<Command, Cause> {
    let text = words.next(Expected::Text)?.into();
    let (notes, framing) = framing::of_caption(words)?;
    Ok(Command::Say { text, notes, framing })
}

fn ask(words: &mut Words) -> Result<Command, Cause> {
    let text = words.next(Expected::Text)?.into();
    let (query, mut choices) = (facts::query(words)?, Vec::new());
    while choices.len() < 2 || !words.rest.is_empty() {
        limits::OPTIONS.check(choices.len() as u64 + 1)?;
        let condition = conditions::condition_on(query.clone(), words)?;
        choices.push(Choice { condition, text: words.next(Expected::Text)?.into() });
    }
    Ok(Command::Ask { text, choices })
}
