//! Commands that take time, as queues of subtasks. They advance a little at every tick, so any
//! of them can run in the background.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use highwater_syntax::ProcessAction;

use super::cluster::{Cluster, Member};
use super::tools::Tool;
use crate::recording::{BrokerState, Step};

const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

pub enum Subtask {
    /// One of Kafka's tools, whose output and exit code belong in the recording.
    Tool(String, Vec<String>, Option<String>),
    /// A tool that does the work of one of our own commands, and must succeed.
    Require(&'static str, Vec<String>),
    Act(ProcessAction, usize),
    AwaitExit(usize),
    /// Until the node is unfenced and in the ISR of all its partitions.
    AwaitInSync(usize),
    Wipe(usize, Option<String>),
    /// Time for the brokers to apply what the controller has committed.
    Settle,
}

pub struct Task {
    /// Its place in the run's steps.
    pub step: usize,
    subtasks: VecDeque<Subtask>,
    subtask_began: Instant,
    tool: Option<Tool>,
}

impl Task {
    pub fn new(step: usize, subtasks: Vec<Subtask>) -> Self {
        Self { step, subtasks: subtasks.into(), subtask_began: Instant::now(), tool: None }
    }

    /// Returns whether it has finished.
    pub fn advance(&mut self, cluster: &mut Cluster, step: &mut Step) -> Result<bool> {
        while let Some(subtask) = self.subtasks.front() {
            let done = match subtask {
                Subtask::Tool(name, args, input) => {
                    poll(&mut self.tool, cluster, name, args, input.as_deref(), step)?
                }
                Subtask::Require(name, args) => {
                    let mut outcome = Step::default();
                    let done = poll(&mut self.tool, cluster, name, args, None, &mut outcome)?;
                    ensure!(!done || outcome.exit == Some(0), "{}", outcome.output.join("\n"));
                    done
                }
                Subtask::Act(action, node) => {
                    cluster.act(*action, Member::Node(*node)).map(|()| true)?
                }
                Subtask::AwaitExit(node) => cluster.nodes[*node].process.is_none(),
                Subtask::AwaitInSync(node) => is_in_sync(cluster, cluster.nodes[*node].id),
                Subtask::Wipe(node, id) => cluster.wipe(*node, id.as_deref()).map(|()| true)?,
                Subtask::Settle => self.subtask_began.elapsed() > Duration::from_millis(500),
            };
            if !done {
                let overdue = self.subtask_began.elapsed() > GIVE_UP_AFTER;
                ensure!(!overdue || matches!(subtask, Subtask::Tool(..)), "gave up after 60 s");
                if !overdue {
                    return Ok(false);
                }
            }
            self.subtasks.pop_front();
            (self.subtask_began, self.tool) = (Instant::now(), None);
        }
        Ok(true)
    }
}

fn poll(
    tool: &mut Option<Tool>,
    cluster: &Cluster,
    name: &str,
    args: &[String],
    input: Option<&str>,
    step: &mut Step,
) -> Result<bool> {
    let tool = match tool {
        Some(tool) => tool,
        None => tool.insert(Tool::start(cluster, name, args, input)?),
    };
    step.exit = tool.process.exit_code()?;
    step.output = tool.output(cluster)?;
    Ok(step.exit.is_some())
}

fn is_in_sync(cluster: &Cluster, id: i32) -> bool {
    let mut partitions = cluster.metadata.current();
    cluster.metadata.broker(id) == BrokerState::Unfenced
        && partitions.all(|(_, state)| state.isr.contains(&id) || !state.replicas.contains(&id))
}
