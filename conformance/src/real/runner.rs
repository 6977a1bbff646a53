//! Steps through a script in real time.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use highwater_syntax::{self as syntax, *};

use super::client::{Client, Life};
use super::cluster::Cluster;
use super::commands;
use super::disk::{self, DiskKind};
use super::facts::split_id;
use super::java::Java;
use super::log_lines;
use super::metadata::wall_clock_ms;
use super::process::URGENT;
use super::tasks::Task;
use crate::monitoring::is_checkpoint;
use crate::recording::{Backoff, BrokerState, PRELOAD, Run, Scrape, Span, Step, topic_of};

const TICK: Duration = Duration::from_millis(50);

/// Booting takes every core, and would upset the timing of a second boot.
static BOOTING: Mutex<()> = Mutex::new(());

/// Fields drop in order: the tools go before their namespace.
struct Runner<'a> {
    tasks: Vec<Task>,
    cluster: Cluster<'a>,
    steps: Vec<Step>,
    scrapes: Vec<Scrape>,
    /// When the cluster came up, on the wall clock.
    zero: u64,
    first_controller: Option<i32>,
}

/// Fails at the first expectation that does not hold.
pub fn run(
    statements: &[Statement],
    java: &Java,
    directory: &Path,
    backoff: Backoff,
) -> Result<Run> {
    let mut runner = Runner::boot(statements, java, directory, backoff)?;
    for statement in statements {
        let place = || format!("line {}, `{}`", statement.line, statement.text);
        runner.execute(statement).with_context(place)?;
    }
    Ok(Run { tcp_backoff: backoff, ..runner.finish()? })
}

impl<'a> Runner<'a> {
    fn boot(
        statements: &[Statement],
        java: &'a Java,
        directory: &'a Path,
        backoff: Backoff,
    ) -> Result<Self> {
        let spec = statements.iter().find_map(|statement| match &statement.command {
            Command::Cluster(spec) => Some(spec.clone()),
            _ => None,
        });
        let _booting = BOOTING.lock();
        super::check_interrupt()?;
        let added =
            statements.iter().filter(|s| matches!(s.command, Command::AddController { .. }));
        let spec = spec.unwrap_or_default();
        let disks = disk_kind(statements, &spec, directory)?;
        let mut cluster = Cluster::new(spec, added.count(), disks, backoff, java, directory)?;
        for statement in statements {
            if let Command::Client(spec) = &statement.command {
                let restarts = statements.iter().filter(|s| restarts(&s.command, &spec.name));
                let host = cluster.network.add(&format!("client-{}", cluster.clients.len()))?;
                cluster.clients.push(Client::new(spec.clone(), host, 1 + restarts.count()));
            }
        }
        // Give way to the runs that are under way, whose timing matters.
        cluster.upkeep()?;
        cluster.set_niceness(2);
        let mut runner = Self {
            tasks: Vec::new(),
            cluster,
            steps: Vec::new(),
            scrapes: Vec::new(),
            zero: 0,
            first_controller: None,
        };
        let up = runner.wait(Duration::from_secs(120), |Self { cluster, .. }| {
            cluster.brokers().all(|node| cluster.metadata.broker(node.id) == BrokerState::Unfenced)
        })?;
        ensure!(up, "the cluster did not start; --keep keeps its logs");
        let clients = runner.cluster.clients.iter_mut();
        clients.flat_map(|client| &mut client.standing_by).try_for_each(Life::await_warm)?;
        runner.cluster.set_niceness(URGENT);
        runner.wait(Duration::from_secs(1), |_| false)?;
        runner.cluster.nodes.iter_mut().for_each(|node| node.boot_times.clear());
        let has_choice = runner.cluster.metadata.voters.len() > 1;
        runner.first_controller = runner.cluster.active_controller().filter(|_| has_choice);
        runner.zero = wall_clock_ms();
        Ok(runner)
    }

    fn now(&self) -> u64 {
        wall_clock_ms() - self.zero
    }

    fn tick(&mut self) -> Result<()> {
        self.cluster.upkeep()?;
        for mut task in std::mem::take(&mut self.tasks) {
            let now = self.now();
            let step = &mut self.steps[task.step];
            step.took = now - step.at;
            if !task.advance(&mut self.cluster, step).with_context(|| step.text.clone())? {
                self.tasks.push(task);
            }
        }
        Ok(())
    }

    /// Returns whether `done` came true within `limit`.
    fn wait(&mut self, limit: Duration, mut done: impl FnMut(&mut Self) -> bool) -> Result<bool> {
        let deadline = Instant::now() + limit;
        loop {
            self.tick()?;
            if done(self) {
                return Ok(true);
            }
            match deadline.checked_duration_since(Instant::now()) {
                Some(left) => std::thread::sleep(left.min(TICK)),
                None => return Ok(false),
            }
        }
    }

    fn execute(&mut self, statement: &Statement) -> Result<()> {
        let (index, at) = (self.steps.len(), self.now());
        let (line, text) = (statement.line, statement.text.clone());
        self.steps.push(Step { line, text, at, ..Step::default() });
        match &statement.command {
            Command::Wait(millis) => _ = self.wait(Duration::from_millis(*millis), |_| false)?,
            Command::WaitForBackground => {
                self.wait(Duration::from_secs(3600), |runner| runner.tasks.is_empty())?;
            }
            Command::WaitUntil { condition, within } => self.expect(condition, *within)?,
            Command::Expect(condition) => self.expect(condition, 0)?,
            Command::Print(query) => self.steps[index].saw = Some(self.cluster.fact(query)?),
            command => {
                let subtasks = commands::begin(&mut self.cluster, command)?;
                self.tasks.push(Task::new(index, subtasks));
                let busy = |runner: &Self| runner.tasks.iter().any(|task| task.step == index);
                self.wait(Duration::from_secs(3600), |r| statement.background || !busy(r))?;
            }
        }
        if is_checkpoint(&statement.command) {
            for (process, member) in self.cluster.processes() {
                self.scrapes.push(Scrape { line, process, values: self.cluster.metrics(member)? });
            }
        }
        self.steps[index].took = self.now() - at;
        Ok(())
    }

    fn expect(&mut self, condition: &Condition, within: Millis) -> Result<()> {
        // Asking an admin client costs far more than reading a file.
        let costly = matches!(
            condition.query.fact(),
            Fact::GroupState
                | Fact::Members
                | Fact::Lag
                | Fact::Skipped
                | Fact::Committed
                | Fact::TransactionState
        );
        let mut saw = Ok(String::new());
        let held = self.wait(Duration::from_millis(within), |runner| {
            saw = runner.cluster.fact(&condition.query);
            let held = saw.as_ref().is_ok_and(|value| condition.holds(value));
            if costly && !held {
                std::thread::sleep(4 * TICK);
            }
            held
        })?;
        let saw = saw?;
        if !held {
            bail!("real Kafka has {saw}");
        }
        self.steps.last_mut().context("no step is running")?.saw = Some(saw);
        Ok(())
    }

    fn finish(mut self) -> Result<Run> {
        self.tick()?;
        let Self { cluster, steps, scrapes, zero, first_controller, .. } = &mut self;
        let mut run = Run { steps: std::mem::take(steps), ..Run::default() };
        run.first_controller = *first_controller;
        run.metrics = std::mem::take(scrapes);
        run.metrics.retain(|scrape| !scrape.values.is_empty());
        for (process, _) in cluster.processes().into_iter().filter(|_| !run.metrics.is_empty()) {
            let lines = log_lines::read(cluster.directory, &process, *zero)?;
            run.log_lines.insert(process, lines);
        }
        run.partitions = cluster.metadata.partitions.clone();
        run.brokers = cluster.metadata.brokers.clone();
        for node in cluster.nodes.iter().filter(|node| !node.boot_times.is_empty()) {
            run.boots.insert(node.name.clone(), node.boot_times.clone());
        }
        for node in cluster.nodes.iter().filter(|node| node.disk.can_fill()) {
            run.exits.insert(node.name.clone(), node.exits.clone());
        }
        for client in cluster.clients.iter().filter(|client| !client.ledger.errors.is_empty()) {
            run.errors.insert(client.spec.name.clone(), client.ledger.errors.clone());
        }
        for client in cluster.clients.iter().filter(|client| !client.subscription().is_empty()) {
            run.members.insert(client.spec.name.clone(), client.ledger.ownership.clone());
        }
        run.brokers.values_mut().for_each(|changes| changes.retain(|change| change.at >= *zero));
        run.brokers.retain(|_, changes| !changes.is_empty());
        let times = (run.partitions.values_mut().flatten().map(|state| &mut state.at))
            .chain(run.brokers.values_mut().flatten().map(|change| &mut change.at))
            .chain(run.exits.values_mut().flatten())
            .chain(run.members.values_mut().flatten().map(|change| &mut change.at))
            .chain(run.errors.values_mut().flatten().map(|streak| &mut streak.at));
        times.for_each(|at| *at = at.saturating_sub(*zero));
        for (partition, states) in run.partitions.iter().filter(|(name, _)| !name.starts_with("__"))
        {
            for &id in states.last().into_iter().flat_map(|state| &state.replicas) {
                let log = spans(cluster, partition, cluster.node_index(id)?)?;
                run.logs.insert(format!("{partition}@b{id}"), log);
            }
        }
        for query in closing_queries(&cluster.clients, &run)? {
            // A fact that needs a leader cannot be read while there is none.
            if let Ok(value) = cluster.fact(&query) {
                run.facts.insert(query.to_string(), value);
            }
        }
        Ok(run)
    }
}

fn disk_kind(
    statements: &[Statement],
    spec: &syntax::Cluster,
    directory: &Path,
) -> Result<DiskKind> {
    let mut faults = statements.iter().filter_map(|statement| match statement.command {
        Command::Disk { fault, .. } => Some(fault),
        _ => None,
    });
    let is_small = spec.disk != syntax::Cluster::default().disk;
    let fills = is_small
        || faults.clone().any(|fault| matches!(fault, DiskFault::Fill | DiskFault::Resize(_)));
    let slows = faults.any(|fault| matches!(fault, DiskFault::Slow(_)));
    let slowing = slows.then(|| disk::build_slowing(directory)).transpose()?;
    Ok(DiskKind { capacity: fills.then_some(spec.disk), slowing })
}

fn restarts(command: &Command, client: &str) -> bool {
    match command {
        Command::Process { action: ProcessAction::Start, targets } => {
            targets.contains(&Target::Named(client.into()))
        }
        Command::Set(change) => change.name.as_deref() == Some(client) && change.reopens(),
        _ => false,
    }
}

fn spans(cluster: &mut Cluster, partition: &str, node: usize) -> Result<Vec<Span>> {
    let mut spans = Vec::new();
    for entry in cluster.readable_log(partition, node)? {
        let unnamed = match entry.preloaded {
            true => (PRELOAD, entry.offset),
            false => (entry.kind.as_deref().unwrap_or("unknown"), 0),
        };
        let (from, first) = entry.id.as_deref().and_then(split_id).unwrap_or(unnamed);
        let (offset, epoch) = (entry.offset, entry.epoch);
        Span { offset, count: 1, epoch, from: from.into(), first }.append_to(&mut spans);
    }
    Ok(spans)
}

/// The facts that are read at the end of every run, whatever its script asks for.
fn closing_queries(clients: &[Client], run: &Run) -> Result<Vec<Query>> {
    let mut script = String::new();
    let mut ask = |facts: &[&str], subject: &str| {
        script.extend(facts.iter().map(|fact| format!("print {fact} {}\n", quote(subject))));
    };
    ask(&["brokers", "voters"], "cluster");
    for partition in run.partitions.keys().filter(|name| !name.starts_with("__")) {
        ask(&["high-watermark"], partition);
        if let Some(topic) = partition.strip_suffix("-0") {
            ask(&["lost", "duplicated", "reordered"], topic);
        }
    }
    for client in clients {
        let facts: &[&str] = match client.spec.kind {
            ClientKind::Producer { .. } => &["acked", "failed", "last-error"],
            ClientKind::Processor { .. } => {
                &["received", "acked", "failed", "sink-writes", "last-error"]
            }
            _ => &["received", "last-error"],
        };
        ask(facts, &client.spec.name);
    }
    let groups: BTreeSet<&str> = clients.iter().filter_map(Client::group).collect();
    for group in groups {
        ask(&["group-state", "members"], group);
        let members = clients.iter().filter(|client| client.group() == Some(group));
        let topics = Vec::from_iter(members.flat_map(Client::subscription));
        for partition in run.partitions.keys() {
            let topic = topic_of(partition);
            if topics.iter().any(|it| *it == topic) {
                ask(&["committed"], &format!("{group}/{partition}"));
            }
        }
    }
    let queries = syntax::parse(&script)?.into_iter().filter_map(|line| match line.command {
        Command::Print(query) => Some(query),
        _ => None,
    });
    Ok(queries.collect())
}
