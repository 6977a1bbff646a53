//! What can be read from a run, or found by running it again.

#[macro_use]
extern crate highwater_macros;

pub mod assist;
pub mod charts;
pub mod check;
pub mod compare;
pub mod inspect;
pub mod sweep;
pub mod view;
pub mod why;
