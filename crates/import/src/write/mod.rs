//! Makes one script of all that was found.

mod clients;
mod cluster;
mod commands;
mod degraded;
mod nodes;
mod topics;

use highwater_engine::ids::is_internal_topic;
use highwater_syntax::{limits as script_limits, quote};

use crate::inventory::{Inventory, Settings, Topic};
use crate::report::{Report, Stop};
use crate::{Options, limits};

/// A line is continued past this many characters.
const WIDTH: usize = 100;

pub(crate) fn script(
    mut inventory: Inventory,
    options: Options,
    report: &mut Report,
) -> Result<String, Stop> {
    let topics = topics::distinct(std::mem::take(&mut inventory.topics), report)?;
    let commands = commands::that_change(std::mem::take(&mut inventory.commands), &topics, report);
    let mut cluster = cluster::Cluster::new(&inventory, &topics, &commands, report)?;
    let topics = topics::accepted(topics, &mut cluster, report)?;
    let created = commands.iter().filter_map(|it| it.value("--partitions")?.parse::<u16>().ok());
    let described = topics.iter().filter(|it| !is_internal_topic(&it.name)).map(Topic::size);
    let partitions = described.chain(created.map(usize::from)).sum();
    cluster.use_kafkas_internal_topics(partitions, !inventory.nodes.is_empty());

    let mut script = cluster.line();
    let cluster_line = ..script.len();
    let state = degraded::State::new(&topics, &cluster, report);
    script += &topics::lines(&topics, &cluster, &state.down);
    script += &state.reorder();
    let mut names: Vec<String> = topics.iter().map(|topic| topic.name.clone()).collect();
    if !commands.is_empty() {
        names = commands::append(&mut script, &commands, report)?;
    }
    let clients = clients::Clients::new(&inventory.clients, &names, &cluster, options, report);
    script += &clients.lines(state.is_healthy());
    if !state.is_healthy() {
        script += &state.lines(&clients);
        script += &clients.start_sending();
    }
    if report.has_unread {
        cluster.assumed.insert("unread".into());
        script.replace_range(cluster_line, &cluster.line());
    }
    limits::check(script_limits::TEXT_BYTES, script.len(), None)?;
    Ok(script)
}

fn line(start: &str, settings: &Settings) -> String {
    let (mut text, mut width) = (start.to_owned(), start.len());
    for setting in &settings.0 {
        let option = format!("{}={}", setting.name, quote(&setting.value));
        if width + option.len() >= WIDTH {
            (text, width) = (text + " \\\n ", 1);
        }
        width += option.len() + 1;
        text.extend([" ", &option]);
    }
    text + "\n"
}

pub(crate) fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
