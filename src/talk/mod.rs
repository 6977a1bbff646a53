//! Talks: the narration under the stage, presenter mode, and the dialog that writes a talk.

mod dialog;
mod fitting;
mod keys;
mod lectern;
mod narration;
mod notes;
mod offline;
mod presenter;
mod scene_title;
mod screen;
mod what_if;

pub use dialog::TalkDialog;
pub use narration::Narration;
pub use presenter::Presenter;
pub use scene_title::SceneTitle;
pub use what_if::WhatIfNote;
