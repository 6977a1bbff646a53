//! Finds the typo that would keep a goal or a forfeit from ever holding.

use highwater_syntax::{Command, DrillLine, NodeName};

use super::Drill;
use crate::{NameKind, Refusal, RefusalReason, Session};

/// Refuses the first goal or forfeit whose fact cannot be read, now or later.
pub(crate) fn check_criteria(drill: &Drill, session: &Session) -> Result<(), Refusal> {
    let own = session.statements().iter().take_while(|it| Some(it.line) != drill.line);
    let repairs = drill.faults.iter().flat_map(|fault| fault.repair_commands());
    let commands = Vec::from_iter(own.clone().map(|it| it.command.clone()).chain(repairs));
    let may_pass = |reason: &RefusalReason| match reason {
        RefusalReason::NobodyInRole(_) => true,
        RefusalReason::Unknown { kind, name, .. } => {
            commands.iter().any(|command| creates(command, *kind, name, session))
        }
        _ => false,
    };
    for statement in own {
        let Command::Drill(DrillLine::Goal(criterion) | DrillLine::Forfeit(criterion)) =
            &statement.command
        else {
            continue;
        };
        let lookups = criterion.conditions.iter().map(|condition| &condition.query.lookup);
        if let Some(reason) =
            lookups.filter_map(|it| session.read(it).err()).find(|it| !may_pass(it))
        {
            return Err(reason.at(statement.line));
        }
    }
    Ok(())
}

/// Whether a command could make what is missing now: the fault may have deleted a topic, and a
/// repair or another cause may add a topic, partitions, a client or a node.
fn creates(command: &Command, kind: NameKind, name: &str, session: &Session) -> bool {
    use NameKind::*;
    match (command, kind) {
        (Command::Topic(topic), Topic | TopicOrClient) => topic.name == name,
        (Command::Tool { args, .. }, Topic | TopicOrClient | Partition) => {
            let topic = name.rsplit_once('-').filter(|_| kind == Partition).map_or(name, |it| it.0);
            let mut words = args.iter().flat_map(|arg| arg.split('='));
            words.clone().any(|word| word == "--create" || word == "--partitions")
                && words.any(|word| word == topic)
        }
        (Command::Client(client), _) if session.client(&client.name).is_none() => {
            client.name == name || client.configs.iter().any(|(_, value)| value == name)
        }
        (Command::AddBroker { .. } | Command::AddController { .. }, NodeOrClient) => {
            NodeName::parse(name).is_some()
        }
        _ => false,
    }
}
