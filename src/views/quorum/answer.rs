//! The mark and the words for each answer to a request for a vote.

use highwater_analysis::view::quorum::{Answer, VoteRefusal};
use highwater_engine::ids::NodeId;

use crate::widgets::Icon;

const ON_ITS_WAY: Icon = Icon("M13 8H3m4-4L3 8l4 4");
const SILENT: Icon = Icon("M4 8h8");

/// The value of a `data-answer`.
pub fn name(answer: Answer) -> &'static str {
    match answer {
        Answer::Own | Answer::Granted => "granted",
        Answer::Uncounted => "uncounted",
        Answer::Awaited => "awaited",
        Answer::Silent => "silent",
        Answer::Refused(_) => "refused",
    }
}

pub fn icon(answer: Answer) -> Icon {
    match answer {
        Answer::Own | Answer::Granted => Icon::DONE,
        Answer::Uncounted => ON_ITS_WAY,
        Answer::Awaited => Icon::QUESTION,
        Answer::Silent => SILENT,
        Answer::Refused(_) => Icon::CROSS,
    }
}

/// What `voter` has said, in words that follow its name.
pub fn words(voter: NodeId, answer: Answer, is_open: bool) -> String {
    match answer {
        Answer::Own => t!("its own vote"),
        Answer::Granted => t!("granted"),
        Answer::Uncounted if is_open => t!("granted, on its way"),
        Answer::Uncounted => t!("granted, not counted"),
        Answer::Awaited => t!("asked"),
        Answer::Silent => t!("no answer"),
        Answer::Refused(refusal) => reason(voter, refusal),
    }
}

fn reason(voter: NodeId, refusal: VoteRefusal) -> String {
    match refusal {
        VoteRefusal::IsLeader => t!("refused: is the leader"),
        VoteRefusal::HasLeader(leader) => t!("refused: still follows {leader}"),
        VoteRefusal::AlreadyVoted(other) if other == voter => t!("refused: voted for itself"),
        VoteRefusal::AlreadyVoted(other) => t!("refused: voted for {other}"),
        VoteRefusal::LogBehind => t!("refused: has a newer log"),
        VoteRefusal::StaleEpoch(epoch) => t!("refused: is already in epoch {epoch}"),
        VoteRefusal::WrongDirectory => t!("refused: has a new disk, so is not that voter"),
        VoteRefusal::WrongCluster => t!("refused: has another cluster id"),
    }
}
