//! What a script is about, so that its figure can leave the rest out.

use highwater_syntax::{Command, Fact, ProcessAction, Send, Statement};

/// What a script is about. Lines that have not run yet count too, so that a figure keeps its parts
/// from step to step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Concerns {
    /// It sets or speaks of `acks` or `min.insync.replicas`.
    pub durability: bool,
    /// It checks whether records are lost, written twice, or given up on.
    pub loss: bool,
    pub duplicates: bool,
    pub failures: bool,
    /// It cuts a node's power, or sets when Kafka flushes.
    pub page_cache: bool,
    /// How many records it sends by name.
    pub sends: usize,
}

impl Concerns {
    pub fn of(statements: &[Statement]) -> Concerns {
        let mut concerns = Concerns::default();
        for statement in statements {
            let configs = match &statement.command {
                Command::Cluster(cluster) => &cluster.configs[..],
                Command::Topic(topic) => &topic.configs,
                Command::Client(client) => &client.configs,
                Command::Set(set) => &set.configs,
                _ => &[],
            };
            let caption = match &statement.command {
                Command::Say { text, .. } | Command::Ask { text, .. } => text,
                _ => "",
            };
            let words = || {
                caption
                    .split(|it: char| !it.is_ascii_alphabetic() && it != '.')
                    .map(|word| word.trim_end_matches('.'))
            };
            let names = |config: &str| {
                configs.iter().any(|(name, _)| name.ends_with(config))
                    || words().any(|word| word == config)
            };
            concerns.durability |= names("acks") || names("min.insync.replicas");
            concerns.page_cache |= names("flush.messages") || names("flush.ms");
            match &statement.command {
                Command::Process { action: ProcessAction::PowerOff, .. } => {
                    concerns.page_cache = true
                }
                Command::Send(Send { count, .. }) | Command::Resend { count, .. } => {
                    concerns.sends += *count as usize
                }
                Command::Expect(condition) => match condition.query.fact() {
                    Fact::Lost => concerns.loss = true,
                    Fact::Duplicated => concerns.duplicates = true,
                    Fact::Failed => concerns.failures = true,
                    _ => {}
                },
                _ => {}
            }
        }
        concerns
    }
}
