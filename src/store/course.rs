//! The course: lessons, challenges and progress.

use super::{Refused, Store};

#[derive(Default)]
pub struct CourseState {}

#[derive(Clone, PartialEq)]
pub enum CourseAction {
    FreePlay,
}

impl CourseState {
    pub fn is_in_steps(&self) -> bool {
        false
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct SavedCourse {}

/// A lesson that checks or shows the quorum makes no sense without it.
pub fn is_about_the_quorum(_script: &str) -> bool {
    false
}

impl Store {
    pub(super) fn reduce_course(&mut self, _action: CourseAction) -> Result<(), Refused> {
        Ok(())
    }

    pub(super) fn course_catch_up(&mut self) {}

    /// The fragment, with its `#`, that names the lesson or challenge under way or being fetched.
    pub(super) fn course_address(&self) -> Option<String> {
        None
    }

    /// Goes where a fragment that is no link says, and leaves the course if that is nowhere in it.
    pub(super) fn follow_course_address(&mut self, _fragment: &str) -> Result<(), Refused> {
        Ok(())
    }

    pub(super) fn save_course(&self) -> Option<SavedCourse> {
        None
    }

    pub(super) fn restore_course(&mut self, _saved: SavedCourse) -> Result<(), Refused> {
        Ok(())
    }
}
