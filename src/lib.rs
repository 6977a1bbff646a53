//! The Highwater page. It draws views and sends script lines, and knows none of Kafka's rules.
//!
//! All state is in [`store`], which needs no browser. Components read it through `hooks`, and
//! change it by dispatching an [`store::Action`].

#[macro_use]
extern crate highwater_macros;

mod api;
mod assets;
mod course;
mod format;
mod glossary;
mod hooks;
mod panels;
mod shell;
mod states;
pub mod store;
mod talk;
mod views;
mod widgets;
