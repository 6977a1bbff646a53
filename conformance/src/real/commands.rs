//! What each of a script's commands does to a real cluster.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use highwater_syntax::{Command, ProcessAction, RecordValue};
use serde_json::json;

use super::cluster::{Cluster, Member};
use super::metadata::wall_clock_ms;
use super::tasks::Subtask;
use super::tools;

/// Does what a command does at once, and returns what remains to be done.
pub fn begin(cluster: &mut Cluster, command: &Command) -> Result<Vec<Subtask>> {
    let admin = |tool, args| Ok(vec![Subtask::Require(tool, args), Subtask::Settle]);
    let stop = |node| [Subtask::Act(ProcessAction::Stop, node), Subtask::AwaitExit(node)];
    let mut subtasks = Vec::new();
    match command {
        Command::Topic(topic) => {
            return admin("kafka-topics", tools::create_topic(topic, cluster.brokers().count()));
        }
        Command::Set(change) if change.zone.is_some() => bail!("the recorder cannot move a client"),
        Command::Set(change) => match change.name.as_ref().map(|name| cluster.client_index(name)) {
            Some(Ok(index)) => cluster.clients[index].set(change),
            _ => return admin("kafka-configs", tools::alter_configs(change)),
        },
        Command::Tool { name, args, input } => {
            subtasks.push(Subtask::Tool(name.clone(), args.clone(), input.clone()))
        }
        Command::Typed(_) | Command::Interrupt => bail!("the recorder has no keyboard"),
        Command::Client(_) => {
            let next = cluster.clients.iter_mut().find(|client| !client.declared);
            let client = next.context("the client was not prepared")?;
            (client.declared, client.start_wanted) = (true, true);
        }
        Command::Send(send) => {
            let mut order = json!({
                "do": "send", "count": send.count, "key": send.key, "topic": send.topic,
                "partition": send.partition,
                "timestamp": send.timestamp.and_then(|it| it.resolve(wall_clock_ms())),
            });
            match &send.value {
                RecordValue::Generated => {}
                RecordValue::Null => order["value"] = json!(null),
                RecordValue::Text(text) => order["value"] = json!(text),
            }
            let index = cluster.client_index(&send.client)?;
            cluster.clients[index].last_send = order.clone();
            cluster.clients[index].tell(order);
        }
        Command::Resend { client, count } => {
            let index = cluster.client_index(client)?;
            let mut order = cluster.clients[index].last_send.clone();
            if order["count"].as_u64().is_some_and(|sent| sent < u64::from(*count)) {
                bail!("the recorder resends only within the last `send`");
            }
            (order["do"], order["count"]) = (json!("resend"), json!(count));
            cluster.clients[index].tell(order);
        }
        Command::Transaction { client, step } => {
            let index = cluster.client_index(client)?;
            cluster.clients[index].tell(json!({"do": format!("{step:?}").to_lowercase()}));
        }
        Command::Process { action, targets } => {
            cluster.members(targets)?.into_iter().try_for_each(|m| cluster.act(*action, m))?;
        }
        Command::Wipe { targets, cluster_id } => {
            for member in cluster.members(targets)? {
                let Member::Node(node) = member else { bail!("a client has no disk") };
                subtasks
                    .extend([Subtask::AwaitExit(node), Subtask::Wipe(node, cluster_id.clone())]);
            }
        }
        Command::Cut { from, to, one_way } => {
            let (from, to) = (cluster.hosts(from)?, cluster.hosts(to)?);
            cluster.network.cut(&from, &to, *one_way)?;
        }
        Command::Isolate(targets) => targets.iter().try_for_each(|it| cluster.isolate(it))?,
        Command::Slow { from, to, delay } => {
            let (from, to) = (cluster.hosts(from)?, cluster.hosts(to)?);
            cluster.network.slow(&from, &to, Duration::from_millis(*delay))?;
        }
        Command::Heal { from, to } => {
            let (from, to) = (cluster.hosts(from)?, cluster.hosts(to)?);
            cluster.network.heal(&from, &to)?;
        }
        Command::Limit { targets, bytes_per_second } => {
            let hosts = cluster.hosts(targets)?;
            cluster.network.limit(&hosts, *bytes_per_second)?;
        }
        Command::Hold { from, to, request } => {
            let (from, to) = (cluster.hosts(from)?, cluster.hosts(to)?);
            let api_key = cluster.probe.ask(json!({"ask": "api-key", "name": request}))?;
            cluster.network.hold(&from, &to, api_key)?;
        }
        Command::Release { from, to } => {
            let (from, to) = (cluster.hosts(from)?, cluster.hosts(to)?);
            cluster.network.release(&from, &to)?;
        }
        Command::Disk { targets, fault } => {
            for member in cluster.members(targets)? {
                let Member::Node(node) = member else { bail!("a client has no disk") };
                cluster.nodes[node].disk.apply(*fault)?;
            }
        }
        Command::Preload { topic, bytes, record_size } => {
            let count = bytes / u64::from(*record_size);
            let _produced: u64 = cluster.probe.ask(json!({
                "ask": "preload", "bootstrap": cluster.bootstrap(), "topic": topic,
                "count": count, "size": record_size,
            }))?;
            subtasks.push(Subtask::Settle);
        }
        Command::AddBroker { id, rack } => cluster.add_broker(*id, rack.clone())?,
        Command::AddController { id, rack } => cluster.add_controller(*id, rack.clone())?,
        Command::RemoveBroker(target) => {
            let node = cluster.node(target)?;
            let args = vec!["unregister".into(), format!("--id={}", cluster.nodes[node].id)];
            subtasks.extend(stop(node));
            subtasks.extend(admin("kafka-cluster", args)?);
        }
        Command::RollingRestart => {
            let running =
                |&n: &usize| cluster.nodes[n].is_broker && cluster.nodes[n].is_responsive();
            for node in (0..cluster.nodes.len()).filter(running) {
                subtasks.extend(stop(node));
                subtasks
                    .extend([Subtask::Act(ProcessAction::Start, node), Subtask::AwaitInSync(node)]);
            }
        }
        Command::StartWithRecovery { .. } => bail!("log recovery takes the time that it takes"),
        Command::Drill(_) => bail!("a recording is of one fault, so give each cause a script"),
        Command::Scene(_) => bail!("a recording is of one cluster, so give each scene a script"),
        Command::Cluster(_) | Command::WaitForBackground | Command::StartHere => {}
        Command::Show(_) | Command::View(_) | Command::Say { .. } | Command::Ask { .. } => {}
        Command::Wait(_) | Command::WaitUntil { .. } | Command::Expect(_) | Command::Print(_) => {}
    }
    Ok(subtasks)
}
