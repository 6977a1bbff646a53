//! The command lines that the tools for groups refuse before they ask the cluster anything.

use super::groups::Family;
use super::{EarlyReturn, Flags, Outcome};

/// The one action that was asked for, if the other flags go with it.
pub(super) fn checked_action(family: Family, flags: &Flags) -> Outcome<&'static str> {
    let action =
        flags.action(&["list", "describe", "delete", "reset-offsets", "delete-offsets"], ", ")?;
    let is_share = family == Family::Share;
    flags.forbid(&["group", "topic"], "list")?;
    flags.forbid(&["topic"], "describe")?;
    let refusal = match action {
        "list" => return check_filters(is_share, flags).map(|()| action),
        "describe" if flags.value("state").is_some_and(|value| !value.is_empty()) => {
            "Option [describe] does not take a value for [state]"
        }
        "delete" if flags.has("topic") && is_share => {
            "Option [delete] does not take the option: [topic]"
        }
        "delete" if flags.has("topic") => {
            "The consumer does not support topic-specific offset deletion from a consumer group."
        }
        "reset-offsets"
            if is_share && flags.among(&["to-earliest", "to-latest", "to-datetime"]).is_empty() =>
        {
            "Option [reset-offsets] takes one of these options: [to-datetime], [to-earliest], \
             [to-latest]"
        }
        _ => return Ok(action),
    };
    Err(EarlyReturn::exit(refusal))
}

fn check_filters(is_share: bool, flags: &Flags) -> Outcome {
    let states: &[&str] = match is_share {
        true => &["Stable", "Dead", "Empty"],
        false => &[
            "PreparingRebalance",
            "CompletingRebalance",
            "Stable",
            "Dead",
            "Empty",
            "Assigning",
            "Reconciling",
        ],
    };
    let types: &[&str] = &["Classic", "Consumer"];
    for (flag, list, valid) in [("type", "types", types), ("state", "state", states)] {
        let given = flags.value(flag).unwrap_or("");
        let is_valid = |one: &str| valid.iter().any(|it| it.eq_ignore_ascii_case(one.trim()));
        if !given.is_empty() && !given.split(',').all(is_valid) {
            return Err(EarlyReturn::Exit(format!(
                "Invalid {list} list '{given}'. Valid {flag}s are: {}",
                valid.join(", ")
            )));
        }
    }
    Ok(())
}
