//! Scripts run on the model: lines, tools, live changes and the timeline.

mod chance;
mod console_clients;
mod garbled;
mod lessons;
mod live;
mod pasted;
mod refusals;
mod remote;
mod rewrite;
mod secrets;
mod timeline;
mod tool_flags;
