//! What stands around the stage in a drill: the call, the learner's tasks, and afterwards the debrief.

mod call;
mod debrief;
mod move_form;
mod on_call;

pub use call::Call;
pub use debrief::DebriefPanel;
pub use on_call::OnCall;
