//! What every view is made of.

pub mod access;
pub mod arrow_keys;
mod frame;
pub mod gap;
pub mod pill;
pub mod ports;
pub mod ruler;
pub mod slide;
pub mod spotlight;
pub mod strain;
pub mod tag;

pub use frame::ViewFrame;

/// The value of an attribute that is either there or not.
pub fn flag(is_set: bool) -> Option<&'static str> {
    is_set.then_some("")
}
