//! What components use to reach the store and the browser.

mod asset;
mod attachment;
mod focus;
mod frames;
mod job;
mod listener;
mod size;
mod store;
mod style;

pub use asset::{Asset, use_json};
pub use attachment::use_attachment;
pub use focus::{focus, use_focus_kept_within, use_focus_while_open};
pub use frames::{use_frame_loop, use_on_frame};
pub use job::use_slices;
pub use listener::{Phase, use_listener};
pub use size::{Size, SizeWatch, use_size};
pub use store::{
    render_now, use_language, use_options, use_selector, use_selector_of, use_store,
    use_unbroken_renders,
};
pub use style::use_style;
