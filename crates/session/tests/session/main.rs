//! Scripts run on the model: lines, tools, live changes and the timeline.

mod chance;
mod console_clients;
mod drill_lines;
mod drills;
mod garbled;
mod holding_and_inserting;
mod lessons;
mod live;
mod pasted;
mod refusals;
mod rewrite;
mod secrets;
mod timeline;
mod tool_flags;
