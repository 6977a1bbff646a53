//! Every way in which two runs of one script differ.

use std::collections::{BTreeMap, BTreeSet};

use highwater_session::REACTION_MS;
use highwater_syntax::{ClientKind, Command};

use highwater_wording::log_lines::fits;

use super::{TOLERANCE_MS, log_lines, metrics, tool_output};
use crate::catalog::Script;
use crate::monitoring::is_checkpoint;
use crate::recording::{
    BrokerChange, BrokerState, ErrorStreak, Ownership, PartitionState, Run, Span, topic_of,
};

/// How long the recorder may take to read one fact.
const ONE_LOOK_MS: u64 = 500;

/// Something that happened, and when.
type Event = (u64, String);

struct Comparison<'a> {
    script: &'a Script,
    real: &'a Run,
    model: &'a Run,
    /// How many records the script's steady producers send within the time tolerance.
    slack: u64,
    found: Vec<String>,
}

/// Empty when the model's run reproduces the real one.
pub fn differences(script: &Script, real: &Run, model: &Run) -> Vec<String> {
    let rates = script.statements.iter().map(|statement| match &statement.command {
        Command::Client(client) => match client.kind {
            ClientKind::Producer { rate, .. } => rate.per_hour,
            _ => 0,
        },
        Command::Set(change) => change.rate.unwrap_or_default().per_hour,
        _ => 0,
    });
    let slack = (rates.sum::<u64>() * TOLERANCE_MS).div_ceil(3_600_000);
    let mut comparison = Comparison { script, real, model, slack, found: Vec::new() };
    comparison.partitions();
    comparison.brokers_and_errors();
    comparison.members();
    comparison.exits();
    comparison.logs();
    comparison.metrics();
    comparison.log_lines();
    comparison.steps();
    comparison.facts();
    comparison.found
}

/// Each key of either map, with both its lists.
fn paired<'a, K: Ord, V>(
    real: &'a BTreeMap<K, Vec<V>>,
    model: &'a BTreeMap<K, Vec<V>>,
) -> impl Iterator<Item = (&'a K, [&'a [V]; 2])> {
    let keys: BTreeSet<&K> = real.keys().chain(model.keys()).collect();
    keys.into_iter()
        .map(move |key| (key, [real, model].map(|map| map.get(key).map_or(&[][..], |v| v))))
}

fn is_internal(partition: &str) -> bool {
    partition.starts_with("__")
}

impl Comparison<'_> {
    fn differ(&mut self, what: &str, real: &str, model: &str) {
        self.found.push(format!("{what}\n  Kafka:  {real}\n  engine: {model}"));
    }

    /// Whether the script says where the partition's replicas go. If not, Kafka rolls dice.
    fn is_placed(&self, partition: &str) -> bool {
        let topic = topic_of(partition);
        self.script.statements.iter().any(|statement| match &statement.command {
            Command::Cluster(cluster) => cluster.broker_ids.len() == 1,
            Command::Topic(spec) => spec.name == topic && spec.assignment.is_some(),
            Command::Tool { args, .. } => {
                [topic, "--replica-assignment"].iter().all(|word| args.iter().any(|a| a == word))
            }
            _ => false,
        })
    }

    fn partitions(&mut self) {
        for (name, histories) in paired(&self.real.partitions, &self.model.partitions) {
            if self.is_placed(name) {
                let event = |state: &PartitionState| (state.at, state.to_string());
                self.events(name, histories.map(|states| states.iter().map(event).collect()));
            } else if !is_internal(name) {
                let [real, model] =
                    histories.map(|states| states.last().map(shape).unwrap_or_default());
                if real != model {
                    self.differ(name, &real, &model);
                }
            }
        }
    }

    fn brokers_and_errors(&mut self) {
        for (id, histories) in paired(&self.real.brokers, &self.model.brokers) {
            self.events(&format!("broker {id}"), histories.map(broker_events));
        }
        for (client, histories) in paired(&self.real.errors, &self.model.errors) {
            let event = |streak: &ErrorStreak| (streak.at, streak.error.clone());
            let events = histories.map(|streaks| streaks.iter().map(event).collect());
            self.events(&format!("errors of {client}"), events);
        }
    }

    fn members(&mut self) {
        for (member, real) in &self.real.members {
            let model = self.model.members.get(member).map_or(&[][..], Vec::as_slice);
            let event = |change: &Ownership| (change.at, format!("owns {}", change.partitions));
            let events = [real, model].map(|changes| changes.iter().map(event).collect());
            self.events(&format!("partitions of {member}"), events);
        }
    }

    fn exits(&mut self) {
        for (node, exits) in paired(&self.real.exits, &self.model.exits) {
            let events = exits.map(|times| times.iter().map(|&at| (at, "ends".into())).collect());
            self.events(&format!("process of {node}"), events);
        }
    }

    fn metrics(&mut self) {
        for (what, [real, model]) in
            metrics::differences(self.script, [self.real, self.model], self.slack)
        {
            self.differ(&what, &real, &model);
        }
    }

    fn log_lines(&mut self) {
        let [real, model] =
            [self.real, self.model].map(|run| log_lines::by_thread(self.script, run));
        for (thread, lines) in paired(&real, &model) {
            let what = format!("lines of {thread}");
            self.events_alike(&what, lines.map(<[Event]>::to_vec), |real, model| fits(model, real));
        }
    }

    /// The same things in the same order, each at about the same time.
    fn events(&mut self, what: &str, events: [Vec<Event>; 2]) {
        self.events_alike(what, events, |real, model| real == model);
    }

    fn events_alike(
        &mut self,
        what: &str,
        [real, model]: [Vec<Event>; 2],
        alike: fn(&str, &str) -> bool,
    ) {
        let same = |(a, b): (&Event, &Event)| alike(&a.1, &b.1) && self.is_on_time(a.0, b.0);
        if real.len() != model.len() || !real.iter().zip(&model).all(same) {
            let show = |events: &[Event]| {
                let lines = events.iter().map(|(at, event)| format!("{at:>7} ms  {event}"));
                lines.collect::<Vec<_>>().join("\n          ")
            };
            self.differ(what, &show(&real), &show(&model));
        }
    }

    /// Measures from the last action, so that waits of slightly different length do not add up.
    fn is_on_time(&self, real_at: u64, model_at: u64) -> bool {
        let steps =
            self.script.statements.iter().zip(self.real.steps.iter().zip(&self.model.steps));
        let mut actions = steps.filter(|(statement, _)| {
            use Command::*;
            !matches!(statement.command, Wait(_) | WaitUntil { .. } | Expect(_) | Print(_))
        });
        let last = actions.rfind(|(_, (real, _))| real.at <= real_at);
        let (real_start, model_start) =
            last.map_or((0, 0), |(_, (real, model))| (real.at, model.at));
        (real_at + model_start).abs_diff(model_at + real_start) <= TOLERANCE_MS
    }

    fn logs(&mut self) {
        let [real, model] = [self.real, self.model].map(|run| self.comparable_logs(run));
        for (name, [real, model]) in paired(&real, &model) {
            let near = |a: i64, b: i64| a.abs_diff(b) <= self.slack;
            let same = |(a, b): (&Span, &Span)| {
                (a.epoch, &a.from) == (b.epoch, &b.from)
                    && near(a.offset, b.offset)
                    && near(a.first, b.first)
                    && near(a.offset + a.count, b.offset + b.count)
            };
            if real.len() != model.len() || !real.iter().zip(model).all(same) {
                let show =
                    |log: &[Span]| log.iter().map(Span::to_string).collect::<Vec<_>>().join("; ");
                self.differ(&format!("log of {name}"), &show(real), &show(model));
            }
        }
    }

    /// Where placement is random, the longest replica's log stands for the partition.
    fn comparable_logs(&self, run: &Run) -> BTreeMap<String, Vec<Span>> {
        let mut logs = BTreeMap::<String, Vec<Span>>::new();
        let records = |log: &[Span]| log.iter().map(|span| span.count).sum::<i64>();
        for (replica, log) in run.logs.iter().filter(|(name, _)| !is_internal(name)) {
            let partition = replica.split('@').next().unwrap_or(replica);
            let name = if self.is_placed(partition) { replica } else { partition };
            let kept = logs.entry(name.into()).or_default();
            if records(log) > records(kept) {
                *kept = log.clone();
            }
        }
        logs
    }

    fn steps(&mut self) {
        let steps = self.real.steps.iter().zip(&self.model.steps);
        for (statement, (real, model)) in self.script.statements.iter().zip(steps) {
            let what = format!("line {}, `{}`", real.line, real.text);
            match (&statement.command, &real.saw, &model.saw) {
                (Command::Tool { name, .. }, ..) => {
                    let [real, model] = [real, model].map(|step| {
                        tool_output::comparable(name, &step.output).join("\n          ")
                    });
                    if real != model {
                        self.differ(&what, &real, &model);
                    }
                }
                // It is compared with all the others.
                (command, ..) if is_checkpoint(command) => {}
                (Command::Print(query), Some(real), Some(model)) => {
                    self.fact(&query.to_string(), real, model);
                }
                // Neither side had to wait, so there is no event to time.
                (Command::WaitUntil { .. }, ..)
                    if model.took <= REACTION_MS && real.took <= ONE_LOOK_MS => {}
                (Command::WaitUntil { .. }, ..)
                    if !self.is_on_time(real.at + real.took, model.at + model.took) =>
                {
                    let [real, model] = [real, model]
                        .map(|step| format!("{} to {} ms", step.at, step.at + step.took));
                    self.differ(&what, &real, &model);
                }
                _ => {}
            }
        }
    }

    fn facts(&mut self) {
        for (query, real) in &self.real.facts {
            self.fact(query, real, self.model.facts.get(query).map_or("missing", |value| value));
        }
    }

    fn fact(&mut self, query: &str, real: &str, model: &str) {
        let grows =
            ["acked ", "received ", "high-watermark ", "log-end ", "records ", "committed "];
        let slack = if grows.iter().any(|fact| query.starts_with(fact)) { self.slack } else { 0 };
        let same = match (real.parse::<i64>(), model.parse::<i64>()) {
            (Ok(real), Ok(model)) => real.abs_diff(model) <= slack,
            _ => real == model,
        };
        if !same {
            self.differ(query, real, model);
        }
    }
}

/// A partition's state without the names of its brokers.
fn shape(state: &PartitionState) -> String {
    let health = if state.leader.is_some() { "online" } else { "offline" };
    format!(
        "{health}, {} of {} in sync, {} eligible",
        state.isr.len(),
        state.replicas.len(),
        state.elr.len()
    )
}

/// Kafka fences a stopped broker once more when its session expires, which changes nothing.
fn broker_events(changes: &[BrokerChange]) -> Vec<Event> {
    let mut changes = changes.to_vec();
    changes.dedup_by(|next, last| next.became == BrokerState::Fenced && last.became == next.became);
    changes.iter().map(|change| (change.at, format!("{:?}", change.became))).collect()
}
