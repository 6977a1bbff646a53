//! Kafka's command-line tools, as clients of the simulated cluster.
//!
//! A tool is a plain function that is run again from the top whenever its calls have been answered
//! (see `Console`), so a tool in progress is only its arguments and a list of responses. What the
//! tools print is Kafka's wording and layout.

mod cluster;
mod configs;
mod console;
mod console_clients;
mod console_consumer;
mod console_producer;
mod consumer_groups;
mod datetime;
mod delete_records;
mod features;
mod flag_values;
mod flags;
mod formatter;
mod get_offsets;
mod group_flags;
mod group_offsets;
mod groups;
mod json;
mod leader_election;
mod log_dirs;
mod pattern;
mod quorum;
mod quotas;
mod read_only;
mod reassign;
mod reassign_plan;
mod share_groups;
mod text;
mod topics;
mod topics_describe;
mod transactions;

pub(crate) use console::{Console, EarlyReturn};
pub(crate) use console_clients::{ConsoleClient, ConsoleRole};
pub(crate) use console_producer::{failure_text, read_record};
pub use flag_values::{FlagValue, value_after};
pub(crate) use formatter::Formatter;
pub use log_dirs::log_dir_path;
pub use quotas::alter_quota_line;
pub(crate) use read_only::deletes_topic;
pub use read_only::is_read_only;
pub use reassign_plan::{PlanEntry, reassignment_json};

use highwater_syntax::near_miss;

use crate::exception::Exception;
use crate::{NameKind, RefusalReason};
use flags::{Accepted, Flags};

type Outcome<T = ()> = Result<T, EarlyReturn>;

#[derive(Debug)]
pub struct Tool {
    name: &'static str,
    flags: &'static [Accepted],
    run: fn(&mut Console, &Flags) -> Outcome,
    /// Prints an exception as this tool's `main` does.
    report: fn(&mut Console, &Flags, &Exception),
}

static TOOLS: &[&Tool] = &[
    &cluster::TOOL,
    &configs::TOOL,
    &console_consumer::TOOL,
    &console_producer::TOOL,
    &consumer_groups::TOOL,
    &delete_records::TOOL,
    &features::TOOL,
    &get_offsets::TOOL,
    &leader_election::TOOL,
    &log_dirs::TOOL,
    &quorum::TOOL,
    &reassign::TOOL,
    &share_groups::TOOL,
    &topics::TOOL,
    &transactions::TOOL,
];

const NOT_MODELLED: &[&str] = &[
    "kafka-acls",
    "kafka-broker-api-versions",
    "kafka-console-share-consumer",
    "kafka-consumer-perf-test",
    "kafka-dump-log",
    "kafka-groups",
    "kafka-metadata-shell",
    "kafka-producer-perf-test",
    "kafka-run-class",
    "kafka-server-start",
    "kafka-server-stop",
    "kafka-storage",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    TOOLS.iter().map(|tool| tool.name)
}

/// A tool's subcommands and flags.
pub fn flags_of(name: &str) -> Vec<&'static str> {
    Tool::named(name).map_or_else(|_| Vec::new(), |tool| flags::modelled(tool.flags))
}

impl Tool {
    pub(crate) fn named(name: &str) -> Result<&'static Self, RefusalReason> {
        if let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) {
            Ok(tool)
        } else if NOT_MODELLED.contains(&name) {
            Err(RefusalReason::NotModelled(format!("{name}.sh")))
        } else {
            let meant = near_miss(name, TOOLS.iter().map(|tool| tool.name));
            let suggestion = meant.map(|name| format!("{name}.sh"));
            Err(RefusalReason::Unknown {
                kind: NameKind::Tool,
                name: format!("{name}.sh"),
                suggestion,
            })
        }
    }

    /// The flag or subcommand that `word` stands for, and whether it takes a value.
    pub(crate) fn flag(&self, word: &str) -> Option<(&'static str, bool)> {
        flags::spelt_out(self.flags, word)
    }

    pub(crate) fn check_flags(&self, args: &[String]) -> Result<(), RefusalReason> {
        Flags::parse(self.flags, args).map(drop)
    }

    /// A tool that fails prints why and ends normally. So this returns early only to make calls, or
    /// to refuse the line.
    pub(crate) fn run(&self, console: &mut Console, args: &[String]) -> Outcome {
        let flags = Flags::parse(self.flags, args)?;
        if flags.has("version") {
            console.print("4.3.1");
            return Ok(());
        }
        if flags.has("help") || args.is_empty() && self.name != "kafka-get-offsets" {
            console.print(&format!(
                "{}.sh takes: {}",
                self.name,
                flags::modelled(self.flags).join(" ")
            ));
            return Ok(());
        }
        console.read_connection_flags(&flags);
        let outcome = match flags.repeated(self.name) {
            Some(name) => Err(EarlyReturn::Exit(format!(
                "Found multiple arguments for option {name}, but you asked for only one"
            ))),
            None => (self.run)(console, &flags),
        };
        let printed = console.text.len();
        match outcome {
            Err(EarlyReturn::Thrown(exception)) => (self.report)(console, &flags, &exception),
            Err(EarlyReturn::Exit(message)) => console.print(&message),
            other => return other,
        }
        let mut lines = console.text[printed..].lines().chain(console.text.lines().rev());
        console.failure = lines.find(|line| !line.is_empty()).map(String::from);
        Ok(())
    }
}

fn report_cause(console: &mut Console, _: &Flags, exception: &Exception) {
    console.print(&format!("{}\n{}\n", exception.caught_message(), exception.trace()));
}
