//! The command, as a shell sees it. memory.rs is a binary of its own, since it measures the whole heap.

mod check;
mod import;
mod run;
#[cfg(unix)]
mod serve;
