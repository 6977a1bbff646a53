//! A server's, a client's or a topic's `.properties`.

use std::collections::HashSet;

use highwater_engine::config::ConfigKind::{self, *};
use highwater_engine::config::{BOOTSTRAP_SERVERS, is_known};
use java_properties::{LineContent, PropertiesIter};

use super::{Line, joined, sections};
use crate::inventory::{Client, Inventory, Node, Setting, Settings};
use crate::report::{Report, Stop};
use crate::{inventory, limits};

/// With one of these, a file is meant to start a server.
const IDENTITY: [&str; 4] = ["process.roles", "node.id", "broker.id", "zookeeper.connect"];

pub(super) fn is_setting(text: &str) -> bool {
    let text = text.trim_start();
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let rest = text.trim_start_matches(is_in_name);
    let name = &text[..text.len() - rest.len()];
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    let is_kafkas =
        |name: &str| [Server, Topic, Producer, Consumer].iter().any(|&it| is_known(it, name));
    if rest.trim_start().starts_with('=') {
        // What is left of a JAAS value whose `\` was lost has no dot, and is not taken.
        name.contains('.') || is_kafkas(&name.to_ascii_lowercase())
    } else {
        // Java also takes `name: value` and `name value`; a sentence has more words.
        let is_separated =
            rest.trim_start().starts_with(':') || rest.split_whitespace().count() == 1;
        is_separated && is_kafkas(name)
    }
}

pub(super) fn read(
    mut lines: &[Line],
    title: &str,
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<(), Stop> {
    let mut settings = Vec::new();
    while let Some(&Line { at, .. }) = lines.first() {
        limits::check(limits::ALL_SETTINGS, settings.len() + 1, Some(at))?;
        let (own, later) = lines.split_at(sections::continued(lines));
        lines = later;
        let text = joined(own) + "\n";
        match PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8).next() {
            Some(Ok(line)) => {
                if let LineContent::KVPair(name, value) = line.content() {
                    // A name may go on over a `\` into text that is none.
                    if is_setting(&format!("{name}=")) && !name.contains(['=', ' ']) {
                        settings.push(Setting::new(at, name, value));
                    }
                }
            }
            _ => report
                .refused(
                    at,
                    "",
                    t!("A backslash and u must be followed by four hexadecimal digits."),
                )
                .throws("IllegalArgumentException")
                .fix(t!("Write each backslash twice, or use forward slashes in paths.")),
        }
    }
    let mut rest = &settings[..];
    while !rest.is_empty() {
        let (own, later) = rest.split_at(file_length(rest));
        add(Settings(own.into()), title, inventory, report)?;
        rest = later;
    }
    Ok(())
}

/// Where the next of several files begins, if they were pasted with nothing between them.
fn file_length(settings: &[Setting]) -> usize {
    let is_identity = |setting: &Setting| IDENTITY.contains(&&*setting.name);
    let mut seen = HashSet::new();
    let (mut is_server, mut first_repeat, mut repeats) = (false, None, 0);
    for (index, setting) in settings.iter().enumerate() {
        let is_client = seen.contains(BOOTSTRAP_SERVERS);
        let begins_client = setting.name == BOOTSTRAP_SERVERS && index + 1 < settings.len();
        if begins_client && (is_server || is_client) || is_identity(setting) && is_client {
            return index - repeats;
        }
        if seen.insert(&*setting.name) {
            repeats = 0;
        } else {
            repeats += 1;
            // One repeated name only overrides. A second identity is another node.
            if is_identity(setting) {
                match first_repeat {
                    Some(start) => return start,
                    None => first_repeat = Some(index + 1 - repeats),
                }
            }
        }
        is_server |= is_identity(setting);
    }
    settings.len()
}

fn add(
    settings: Settings,
    title: &str,
    inventory: &mut Inventory,
    report: &mut Report,
) -> Result<(), Stop> {
    let at = settings.0[0].at;
    limits::check(limits::SETTINGS, settings.0.len(), Some(at))?;
    let names = || settings.0.iter().map(|setting| setting.name.to_ascii_lowercase());
    let known = |kind| names().filter(|name| is_known(kind, name)).count();
    let only = |kind, other| names().any(|name| is_known(kind, &name) && !is_known(other, &name));
    let has = |name: &&str| settings.get(name).is_some();
    let file = title.rsplit(['/', '\\']).next().unwrap_or(title).to_ascii_lowercase();

    let as_client = known(Producer).max(known(Consumer));
    if IDENTITY.iter().any(has) && !has(&"group.id") {
        let implied = Settings::default();
        return inventory.add_node(Node {
            at,
            settings,
            implied,
            is_complete: true,
            is_listed: false,
        });
    }
    if known(Topic) > known(Server).max(as_client) {
        report.suspect(
            at,
            "",
            t!("These are a topic's configs. They do not name it, so it is called sample."),
        );
        return inventory.add_topic(inventory::Topic {
            at,
            name: "sample".into(),
            settings,
            ..Default::default()
        });
    }
    if known(Server) > as_client {
        report
            .suspect(
                at,
                "",
                t!("This is read as part of a server's file. Kafka would not start on it alone."),
            )
            .fix(t!("Import the whole file, with process.roles and node.id, to have it checked."));
        return inventory.add_shared(settings);
    }
    if as_client == 0 {
        report.no_effect(at, "", t!("None of these settings is one of Kafka's."));
        return Ok(());
    }
    let is_shared =
        names().any(|name| name.starts_with("share.a")) || file.contains("share-consumer");
    let consumer = if is_shared { ShareConsumer } else { Consumer };
    match (only(Producer, Consumer), only(Consumer, Producer)) {
        (true, true) if !file.contains("producer") && !file.contains("consumer") => {
            // One file for an application's producer and its consumer.
            for (kind, other) in [(Producer, Consumer), (consumer, Producer)] {
                inventory.add_client(Client {
                    at,
                    kind,
                    settings: without(&settings, other, kind),
                })?;
            }
            Ok(())
        }
        (true, false) => inventory.add_client(Client { at, kind: Producer, settings }),
        (false, true) => inventory.add_client(Client { at, kind: consumer, settings }),
        _ => {
            let kind = if file.contains("consumer") { consumer } else { Producer };
            inventory.add_client(Client { at, kind, settings })
        }
    }
}

/// Leaves out what only `other` reads.
fn without(settings: &Settings, other: ConfigKind, kind: ConfigKind) -> Settings {
    let is_kept =
        |setting: &&Setting| is_known(kind, &setting.name) || !is_known(other, &setting.name);
    Settings(settings.0.iter().filter(is_kept).cloned().collect())
}
