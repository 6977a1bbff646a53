//! The script language, Kafka's command-line tools, and the session that runs them.

#[macro_use]
extern crate highwater_macros;
// `t!` names this crate from inside it too.
extern crate self as highwater_script;

pub mod assist;
pub mod charts;
pub mod check;
pub mod compare;
pub mod inspect;
pub mod language;
pub mod rewrite;
pub mod session;
pub mod sweep;
pub mod syntax;
pub mod timeline;
pub mod tools;
pub mod view;
pub mod why;
pub mod wording;
