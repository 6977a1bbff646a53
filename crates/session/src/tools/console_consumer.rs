//! `kafka-console-consumer.sh`

use highwater_engine::config::{ConfigKind, Configs, Deserializer};
use highwater_engine::ids::is_internal_topic;
use highwater_engine::random::Random;
use highwater_engine::specs::Printing;
use highwater_syntax::{ClientKind, CommitStyle, OnUnreadable, Partition, Source};

use super::console_clients::{ConsoleClient, ConsoleRole, properties, renamed, report};
use super::flags::Accepted::*;
use super::pattern::Pattern;
use super::{Console, EarlyReturn, Flags, Formatter, Outcome, Tool};
use crate::{NameKind, RefusalReason, Warning};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-console-consumer",
    flags: &[
        Valued("--topic"),
        Valued("--include"),
        Valued("--partition"),
        Valued("--offset"),
        Switch("--from-beginning"),
        Valued("--group"),
        Valued("--max-messages"),
        Valued("--timeout-ms"),
        Valued("--isolation-level"),
        Valued("--command-property"),
        Valued("--consumer-property"),
        Valued("--formatter-property"),
        Valued("--property"),
        Valued("--consumer.config"),
        Switch("--skip-message-on-error"),
        Valued("--key-deserializer"),
        Valued("--value-deserializer"),
        Valued("--formatter"),
        NotModelled("--formatter-config"),
    ],
    run,
    report,
};

const RESET: &str = "auto.offset.reset";
/// Each flag, and the formatter's property that it sets.
const DESERIALIZERS: [(&str, &str); 2] =
    [("key-deserializer", "key.deserializer"), ("value-deserializer", "value.deserializer")];

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    check(flags)?;
    let given = renamed(console, flags, "Option", "consumer-property", "command-property")?;
    renamed(console, flags, "Option", "consumer.config", "command-config")?;
    let mut configs = properties(flags, given);
    console.warn_about(ConfigKind::Consumer, &configs);
    let group = group(flags, &configs)?.map(String::from);
    let offset = match flags.value("offset").map(str::to_ascii_lowercase).as_deref() {
        None | Some("latest") => None,
        Some("earliest") => {
            configs.set(RESET, "earliest");
            None
        }
        Some(text) => Some(text.parse().ok().filter(|offset| *offset >= 0).ok_or_else(|| {
            EarlyReturn::Exit(format!(
                "The provided offset value '{text}' is incorrect. Valid values are 'earliest', \
                 'latest', or a non-negative long."
            ))
        })?),
    };
    if flags.has("from-beginning") {
        if let Some(other) = configs.get(RESET).filter(|policy| *policy != "earliest") {
            return Err(EarlyReturn::Exit(format!(
                "Can't simultaneously specify --from-beginning and '{RESET}={other}', please \
                 remove one option"
            )));
        }
        configs.set(RESET, "earliest");
    }
    flags.value("isolation-level").into_iter().for_each(|it| configs.set("isolation.level", it));
    let limit =
        |name| Ok::<_, EarlyReturn>(flags.parsed::<i64>(name)?.and_then(|it| it.try_into().ok()));
    let (left, timeout) = (limit("max-messages")?, limit("timeout-ms")?);
    let formatter = formatter(console, flags)?;
    // The tool makes its consumer with deserializers of its own, which take any bytes.
    for (_, config) in DESERIALIZERS {
        configs.remove(config);
    }

    let source = source(console, flags)?;
    let commits =
        group.is_some() || configs.get("enable.auto.commit").is_some_and(|it| it != "false");
    let is_manual = !commits || configs.get("enable.auto.commit") == Some("false");
    if let Source::Topics(_) = source {
        let number = Random::new(console.world.cluster().seed, [console.started_at]).below(100_000);
        configs.set("group.id", &group.unwrap_or_else(|| format!("console-consumer-{number}")));
        if configs.get("group.protocol").is_none_or(|it| it.eq_ignore_ascii_case("classic")) {
            console.print(
                "The consumer rebalance protocol (KIP-848) is production-ready! Set \
                 group.protocol=consumer to try it out. See \
                 https://kafka.apache.org/documentation/#consumer_rebalance_protocol",
            );
        }
    }
    if configs.get("client.id").is_none() {
        configs.set("client.id", "console-consumer");
    }
    let commit = is_manual.then_some(CommitStyle::Never);
    let kind = ClientKind::Consumer {
        seek: Vec::new(),
        source,
        work: 0,
        commit,
        handlers: 0,
        on_unreadable: OnUnreadable::Exit,
    };
    let printing = Printing {
        left,
        timeout,
        offset,
        deserializers: formatter.deserializers().filter(|_| !formatter.skips_errors).collect(),
        null_literal: formatter.null_literal().into(),
        last_record_at: 0,
    };
    console.open(ConsoleClient { kind, configs, role: ConsoleRole::Consumer(formatter, printing) })
}

fn formatter(console: &mut Console, flags: &Flags) -> Outcome<Formatter> {
    let mut given =
        properties(flags, renamed(console, flags, "Option", "property", "formatter-property")?);
    for (flag, name) in DESERIALIZERS {
        flags.value(flag).into_iter().for_each(|class| given.set(name, class));
        // The model has no bytes for a class of the user's to decode.
        if let Some(class) = given.get(name).filter(|it| Deserializer::of_class(it).is_none()) {
            match flags.has(flag) {
                true if class.ends_with(".StringDeserializer") => {}
                true => return Err(RefusalReason::NotModelled(format!("--{flag} {class}")).into()),
                false => console.warnings.push(Warning::NotModelled(format!("{name}={class}"))),
            }
        }
    }
    Ok(Formatter { properties: given, skips_errors: flags.has("skip-message-on-error") })
}

fn check(flags: &Flags) -> Outcome {
    let formatter = flags.value("formatter");
    if let Some(class) = formatter.filter(|class| !class.ends_with(".DefaultMessageFormatter")) {
        return Err(RefusalReason::NotModelled(format!("--formatter {class}")).into());
    }
    Err(EarlyReturn::exit(
        match ["topic", "include", "partition", "offset"].map(|flag| flags.has(flag)) {
            [topic, include, ..] if topic == include => {
                "Exactly one of the following arguments is required: [topic], [include]"
            }
            [false, _, true, _] => "The topic is required when partition is specified.",
            [_, _, true, true] if flags.has("from-beginning") => {
                "Options from-beginning and offset cannot be specified together."
            }
            [_, _, false, true] => "The partition is required when offset is specified.",
            _ => return Ok(()),
        },
    ))
}

fn group<'a>(flags: &Flags<'a>, configs: &'a Configs) -> Outcome<Option<&'a str>> {
    match (flags.value("group"), configs.get("group.id")) {
        (Some(one), Some(other)) if one != other => Err(EarlyReturn::Exit(format!(
            "The group ids provided in different places (directly using '--group', via \
             '--consumer-property', or via '--consumer.config') do not match. Detected group ids: \
             '{one}', '{other}'"
        ))),
        (None, None) => Ok(None),
        _ if flags.has("partition") => {
            Err(EarlyReturn::exit("Options group and partition cannot be specified together."))
        }
        (one, other) => Ok(one.or(other)),
    }
}

fn source(console: &mut Console, flags: &Flags) -> Outcome<Source> {
    let Some(written) = flags.value("include") else {
        let topic = flags.required("topic")?.into();
        return Ok(match flags.number("partition")? {
            Some(index) => Source::Assign(vec![Partition { topic, index }]),
            None => Source::Topics(vec![topic]),
        });
    };
    let pattern = Pattern::parse(written)?;
    let names = console.metadata()?.topics.iter().map(|(name, _)| name.to_string());
    let topics: Vec<_> = names.filter(|it| pattern.matches(it) && !is_internal_topic(it)).collect();
    if topics.is_empty() {
        let name = written.into();
        return Err(RefusalReason::Unknown { kind: NameKind::Topic, name, suggestion: None }.into());
    }
    Ok(Source::Topics(topics))
}
