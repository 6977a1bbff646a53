//! The course on the page: its contents, and what stands around the stage in a lesson or challenge.

mod bar;
mod challenge;
mod contents;
mod heading;
mod loader;

pub use bar::{CourseBar, onward_link};
pub use contents::Contents;
pub use heading::CourseHeading;
pub use loader::{CONTENTS, CourseLoader, translation_path};
