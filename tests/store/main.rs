//! Whole visits to the page, played on its store with no browser.

mod analysis;
mod attachment;
mod cluster;
mod console;
mod course;
mod demo;
mod drill;
mod figure;
mod film;
mod framing;
mod groups;
mod link;
mod log_lines;
mod logs;
mod memory;
mod metrics;
mod quorum;
mod reload;
mod report;
mod resources;
mod scenes;
mod script_scenes;
mod talk;
mod visitor;
