//! Cuts a failing case down to the lines that matter.

use crate::Case;

/// Drops runs of lines, longest first, for as long as the case `still_fails`.
pub fn shrink(mut case: Case, still_fails: &dyn Fn(&Case) -> bool) -> Case {
    let mut length = case.lines.len().div_ceil(2);
    while length > 0 {
        let (mut start, before) = (0, case.lines.len());
        while start < case.lines.len() {
            let mut shorter = case.clone();
            shorter.lines.drain(start..(start + length).min(case.lines.len()));
            if keeps_used_topics(&case, &shorter) && still_fails(&shorter) {
                case = shorter
            } else {
                start += length
            }
        }
        if length > 1 || case.lines.len() == before {
            length /= 2;
        }
    }
    case
}

/// A client of a topic that never existed would fail for a reason of its own.
fn keeps_used_topics(case: &Case, shorter: &Case) -> bool {
    let is_used = |topic| shorter.lines.iter().any(|line| line.contains(topic));
    let kept = shorter.topic_names();
    case.topic_names().into_iter().all(|topic| kept.contains(&topic) || !is_used(topic))
}
