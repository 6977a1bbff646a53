//! Answers questions about a run. Nothing here changes one, or knows of a browser.
//!
//! Some answers are read from a session as it stands:
//!
//! - [`view`] turns the world into the plain data that the page draws.
//! - [`why`] walks back along the causes of an event, and says what a stuck thing waits for.
//! - [`monitoring`] graphs the metrics, and [`inspect`] opens the messages in flight.
//! - [`assist`] completes a command, and gives help on it.
//!
//! Others come from running the script again, which gives the same run unless something is changed:
//!
//! - [`compare`] runs it beside itself with one setting changed.
//! - [`sweep`] runs it under many settings and seeds.
//! - [`check`] is the failure report: it runs the script once for each way to lose part of the cluster.
//!
//! These take a bounded number of steps at each call, so that the page can go on drawing between calls.
//!
//! ```
//! use highwater_analysis::why::{self, Subject};
//! use highwater_engine::ids::{PartitionIndex, TopicPartition};
//! use highwater_session::Session;
//!
//! let mut session = Session::new("topic orders assignment=1:2:3\nkill b1\nwait 15s", None)?;
//! session.finish();
//!
//! let partition = TopicPartition::new(&"orders".into(), PartitionIndex(0));
//! let explanation = why::explain(&session, &Subject::Leader(partition));
//! assert!(explanation.steps.iter().any(|step| step.is_users && step.text.contains("kill")));
//! assert!(explanation.steps.iter().any(|step| step.text.contains("broker.session.timeout.ms")));
//! # Ok::<(), highwater_session::Refusal>(())
//! ```

#![warn(unreachable_pub)]

#[macro_use]
extern crate highwater_macros;

pub mod assist;
pub mod check;
pub mod compare;
pub mod inspect;
pub mod monitoring;
pub mod sweep;
pub mod view;
pub mod why;
