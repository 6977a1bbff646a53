//! Why a line does not fit a drill.

use std::fmt::{self, Display, Formatter};

use highwater_wording::language::translate;

use crate::RefusalReason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrillRefusal {
    // What is wrong with the trainer's script.
    NoCause,
    NoGoal,
    NoHandOver,
    OneAnswer,
    RepeatedAnswer,
    RepairWithoutCause,
    ToldAmongCauses,
    BelowHandOver,
    // What is wrong with the learner's answer.
    NoDrill,
    Revealed,
    UnknownAnswer,
    AmbiguousAnswer,
    // What the learner may not do.
    NotHandedOver,
    Peeks,
    Breaks,
    NotOneTarget,
    ChangesTheLoad,
    DeletesTopic,
}

impl From<DrillRefusal> for RefusalReason {
    fn from(refusal: DrillRefusal) -> Self {
        Self::Drill(refusal)
    }
}

impl Display for DrillRefusal {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::NoCause => translate("this line belongs to a drill, which starts with a `cause` line."),
            Self::NoGoal => translate("a drill needs a `goal` above its `drill` line."),
            Self::NoHandOver => translate("no `drill` line follows this `cause`. A drill runs as one whole script."),
            Self::OneAnswer => translate("a drill needs two answers to choose from. Add a `cause` or a `decoy`."),
            Self::RepeatedAnswer => translate("an earlier `cause` or `decoy` has the same text."),
            Self::RepairWithoutCause => translate("a `repair` goes among the lines of its `cause`."),
            Self::ToldAmongCauses => translate("`say`, `ask` and `start-here` cannot stand between a `cause` and the `drill` line. Give the cause `notes=` instead."),
            Self::BelowHandOver => translate("this line goes above the `drill` line, and a scene has only one drill."),
            Self::NoDrill => translate("there is no drill above this line."),
            Self::Revealed => translate("the drill has been revealed already."),
            Self::UnknownAnswer => translate("that is none of the drill's possible causes. Give the text of one, or a part of it."),
            Self::AmbiguousAnswer => translate("that fits several of the drill's possible causes. Give more of the text."),
            Self::NotHandedOver => translate("at this moment the drill's fault is still under way. Act before it, or once you are on call."),
            Self::Peeks => translate("on call, you cannot look behind the scenes. Use the metrics, the log lines and Kafka's tools."),
            Self::Breaks => translate("that is a fault, and on call you only repair."),
            Self::NotOneTarget => translate("on call, a move is aimed at one process or link, by name, as in `heal b1 b2`."),
            Self::ChangesTheLoad => translate("on call, you cannot change how much the applications send, or how fast they work."),
            Self::DeletesTopic => translate("deleting a topic repairs nothing, so a drill does not allow it."),
        })
    }
}
