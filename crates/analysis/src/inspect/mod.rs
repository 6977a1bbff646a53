//! A closer look: the fields of a message, and the way that one record took.

mod fields;
mod journey;

pub use fields::{Message, messages};
pub use journey::{Hop, HopKind, Journey};
