//! What opens beside, under or over the stage.

pub mod compare;
pub mod console;
pub mod embed;
pub mod film;
pub mod forms;
pub mod import;
pub mod inspector;
pub mod log_lines;
pub mod report;
pub mod requests;
pub mod scenarios;
pub mod script;
pub mod share;
pub mod sweep;
pub mod why;
