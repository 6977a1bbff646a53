//! Controls that any part of the page may use. None of them knows what a run is.

mod button;
mod copy;
mod dialog;
mod download;
mod icon;
mod menu;
mod refusal;
mod segmented;
mod shared_script;

pub use button::{Button, IconButton, Look};
pub use copy::{CopyButton, CopyField};
pub use dialog::Modal;
pub use download::download;
pub use icon::Icon;
pub use menu::{Menu, MenuItem};
pub use refusal::Refusal;
pub use segmented::{Choice, Segmented};
pub use shared_script::SharedScript;
