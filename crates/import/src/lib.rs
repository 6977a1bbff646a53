//! Turns what people have at work into a script, and a script into files for real Kafka.
//!
//! [`import`] takes `.properties` files, Docker Compose, Strimzi resources, logged config dumps, Kafka's
//! commands and the output of `kafka-topics.sh --describe`, alone or pasted together. It has three steps:
//!
//! 1. `read` finds nodes, topics, clients and commands in the text, and lists them in an inventory. A
//!    secret is dropped as it is read.
//! 2. `check` judges them as Kafka would.
//! 3. `write` makes the script.
//!
//! Each step adds to the report, which gives each setting a [`Verdict`], so nothing is left out in
//! silence. [`export`] goes the other way.
//!
//! ```
//! use highwater_import::{File, Options, import};
//!
//! let described = b"Topic: orders PartitionCount: 1 ReplicationFactor: 3 Configs: min.insync.replicas=2
//!     Topic: orders Partition: 0 Leader: 1 Replicas: 1,2,3 Isr: 1,2,3";
//! let imported = import(&[File { name: "describe.txt", bytes: described }], Options::default());
//!
//! assert!(!imported.is_refused());
//! let script = imported.script.unwrap();
//! assert!(script.contains("topic orders") && script.contains("min.insync.replicas=2"));
//! ```

#![warn(unreachable_pub)]

#[macro_use]
extern crate highwater_macros;

mod check;
pub mod export;
mod inventory;
pub mod limits;
pub mod messages;
mod read;
mod report;
mod write;

pub use report::{Entry, Place, Verdict};

use highwater_session::Session;
use highwater_session::rewrite::without_secrets;
use highwater_syntax::{self as syntax, Command};
use serde::{Deserialize, Serialize};

use inventory::Inventory;
use report::{Report, Stop};

pub struct File<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Lets producers send, and adds a producer and a consumer where the text has none.
    pub traffic: bool,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    /// Leaves out what was refused. There is none if nothing was recognised, or past a limit.
    pub script: Option<String>,
    /// In the order of the files and their lines.
    pub report: Vec<Entry>,
}

impl Import {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.report.iter().filter(|entry| entry.verdict == verdict).count()
    }

    pub fn is_refused(&self) -> bool {
        self.count(Verdict::Refused) > 0
    }
}

pub fn import(files: &[File], options: Options) -> Import {
    let mut report = Report::default();
    match translate(files, options, &mut report) {
        Ok(script) => Import { script: Some(script), report: report.finish() },
        Err(stop) => Import { script: None, report: report.finish_with(stop) },
    }
}

fn translate(files: &[File], options: Options, report: &mut Report) -> Result<String, Stop> {
    limits::check(limits::FILES, files.len(), None)?;
    limits::check(limits::TEXT_BYTES, files.iter().map(|file| file.bytes.len()).sum(), None)?;
    let mut texts = Vec::new();
    for (index, file) in files.iter().enumerate() {
        texts.push(read::decode(index, file.bytes)?);
    }
    if let ([file], [text]) = (files, &texts[..])
        && is_script(file.name, text)
    {
        return take_script(text, report);
    }
    let mut inventory = Inventory::default();
    read::files(files, &texts, &mut inventory, report)?;
    if inventory.is_empty() {
        return Err(Stop::fallback(t!(
            "Nothing here can be imported. Paste kafka-topics.sh --describe output, a .properties file, a logged config dump, Docker Compose, Strimzi resources or Kafka's commands."
        )));
    }
    write::script(inventory, options, report)
}

fn is_script(name: &str, text: &str) -> bool {
    let sets_scene = |statement: &syntax::Statement| {
        matches!(statement.command, Command::Cluster(_) | Command::Topic(_) | Command::Client(_))
    };
    name.ends_with(".hw") || syntax::parse(text).is_ok_and(|lines| lines.iter().any(sets_scene))
}

fn take_script(text: &str, report: &mut Report) -> Result<String, Stop> {
    let script = without_secrets(text);
    if let Err(refusal) = Session::new(&script, None).and_then(|session| session.check_flags()) {
        let at = Place { file: 0, line: refusal.line };
        return Err(Stop::new(Some(at), inventory::unless_secret(refusal.sentence())));
    }
    report.applied(Place { file: 0, line: 1 }, "", t!("This is a Highwater script already."));
    Ok(script)
}
