//! The grammar of Highwater's scripts: text in, plain data out.
//!
//! A script has one command on each line. [`parse`] gives a [`Statement`] for each, or a
//! [`SyntaxError`] with the line, the cause and the word that was probably meant. Nothing here runs a
//! command or looks at a cluster, so the model and the driver for real Kafka share one parser.
//!
//! People paste commands from docs and terminals, so a line is read in three steps:
//!
//! 1. `lines` finds the commands among a terminal's prompts and output.
//! 2. `words` splits one as a shell would, and `pipeline` and `wrappers` take away what surrounds a
//!    Kafka tool: variables, pipes, `docker exec`.
//! 3. `commands` turns the words that are left into a [`Command`].
//!
//! [`lookahead`] asks the same parser what could come next, for completion and help.
//!
//! ```
//! use highwater_syntax::{Command, Lookup, parse};
//!
//! let script = parse("kill leader:orders-0\nexpect lost orders == 0")?;
//! let Command::Expect(condition) = &script[1].command else { panic!() };
//! assert_eq!(condition.query.lookup, Lookup::Lost("orders".into()));
//! assert!(condition.holds("0"));
//!
//! let error = parse("wait 5s\nkil b1").unwrap_err();
//! assert_eq!((error.line, error.cause.suggestion()), (2, Some("kill")));
//! # Ok::<(), highwater_syntax::SyntaxError>(())
//! ```

#![warn(unreachable_pub)]

#[macro_use]
extern crate highwater_macros;

mod ast;
mod commands;
mod conditions;
mod drill;
mod error;
mod facts;
mod framing;
mod keyword;
pub mod limits;
mod lines;
pub mod lookahead;
mod monitoring;
mod near_miss;
mod pipeline;
mod records;
mod resources;
mod setup;
mod sizes;
mod subjects;
mod values;
mod variables;
mod words;
mod wrappers;

pub use ast::*;
pub use commands::VERBS;
pub use conditions::{Comparison, Condition};
pub use drill::{Criterion, DrillLine};
pub use error::{Cause, Expected, SyntaxError};
pub use facts::{Fact, Lookup, Query};
pub use framing::{Detail, Framing, View};
pub use keyword::Keyword;
pub use limits::Limit;
pub use lines::typed_line;
pub use lines::{Line, Lines};
pub use monitoring::{Alert, AlertState};
pub use near_miss::near_miss;
pub use pipeline::tool_name;
pub use records::{CompressionRatio, OnUnreadable, Timestamp};
pub use resources::REQUEST_NAMES;
pub use sizes::{format_size, parse_size, parse_speed};
pub use subjects::{
    ConfigName, ProcessMetric, ReaderPartition, RecordKey, Replica, SubjectKind, WholeCluster,
};
pub use values::{ACTIVE_CONTROLLER, Role};
pub use values::{format_duration, parse_duration};
pub use variables::Shell;
pub use words::quote;

/// Parses a whole script, or one console line. Stops at the first malformed line.
pub fn parse(text: &str) -> Result<Vec<Statement>, SyntaxError> {
    Shell::default().parse(text)
}

impl Shell {
    /// Like [`parse`], with the variables and files of the texts parsed before.
    pub fn parse(&mut self, text: &str) -> Result<Vec<Statement>, SyntaxError> {
        if let Err(cause) = limits::TEXT_BYTES.check(text.len() as u64) {
            return Err(SyntaxError { line: 1, cause });
        }
        let (mut statements, mut lines) = (Vec::new(), Lines::new(text));
        lines.shell = self.clone();
        while let Some(line) = lines.next_line()? {
            if line.words.is_empty() && line.is_pasted {
                continue;
            }
            let command =
                commands::parse(&line).map_err(|cause| SyntaxError { line: line.number, cause })?;
            statements.push(Statement {
                line: line.number,
                text: line.text.into(),
                unwrapped: line.is_pasted.then(|| line.plain()),
                background: line.background,
                command,
            });
        }
        *self = lines.shell;
        self.added = 0;
        Ok(statements)
    }
}
