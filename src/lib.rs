//! The Highwater page. It draws views and sends script lines, and knows none of Kafka's rules.
//!
//! All state is in [`store`], which needs no browser. Components read it through `hooks`, and
//! change it by dispatching an [`store::Action`]. `shell` is the frame around them, `views` are the
//! pictures of a run, `panels` open beside those, and `api` is what JavaScript sees.
//!
//! A visit needs only the store:
//!
//! ```
//! use std::rc::Rc;
//!
//! use highwater_web::store::{Action, Playback, Store, TickingClock};
//!
//! let mut store = Store::page(Rc::new(TickingClock::default()));
//! let script = "cluster brokers=3\ntopic orders replicas=3\nkill b1\nwait 20s";
//! store.apply(Action::OpenAsOwn(script.into())).unwrap();
//! store.apply(Playback::Finish).unwrap();
//!
//! // The stage is what the views draw.
//! assert_eq!(store.stage().columns[0].isr.len(), 2);
//! assert_eq!(store.session().fact("isr orders-0").unwrap(), "2,3");
//! ```

#[macro_use]
extern crate highwater_macros;

mod api;
mod assets;
mod course;
mod drill;
mod format;
mod gauges;
mod glossary;
mod hooks;
mod panels;
mod shell;
mod states;
pub mod store;
mod talk;
mod views;
mod widgets;
