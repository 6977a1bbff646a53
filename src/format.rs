//! Times and names, as the page writes them everywhere.

use highwater_script::view::{Group, Kind, Life, Process};

/// `1:05.4`
pub fn clock(ms: u64) -> String {
    format!("{}.{}", clock_in_seconds(ms), ms / 100 % 10)
}

/// `1:05`
pub fn clock_in_seconds(ms: u64) -> String {
    format!("{}:{:02}", ms / 60_000, ms / 1000 % 60)
}

/// `1:05.432`, since a request is under way for only milliseconds.
/// `1:05.432`
pub fn clock_in_millis(ms: u64) -> String {
    format!("{}.{:03}", clock_in_seconds(ms), ms % 1000)
}

/// `8.9 s`
pub fn seconds(ms: u64) -> String {
    t!("{}.{} s", ms / 1000, ms / 100 % 10)
}

/// `9 s` or `250 ms`
pub fn duration(ms: u64) -> String {
    if ms.is_multiple_of(1000) { t!("{} s", ms / 1000) } else { format!("{ms} ms") }
}

/// As a heading: "Broker 1".
pub fn process_name(process: &Process) -> String {
    let name = process.id.map_or_else(|| process.name.clone(), |id| id.to_string());
    match process.kind {
        Kind::Broker => t!("Broker {0}", name),
        Kind::Controller => t!("Controller {0}", name),
        Kind::Producer => t!("Producer {0}", name),
        Kind::Consumer => t!("Consumer {0}", name),
        Kind::Processor => t!("Processor {0}", name),
    }
}

/// Inside a sentence: "broker 1".
pub fn process_name_in_sentence(process: &Process) -> String {
    let mut name = process_name(process);
    if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    name
}

pub fn group_name(group: &Group) -> String {
    match &group.id {
        None => t!("No group"),
        Some(id) if group.is_share => t!("Share group {0}", id),
        Some(id) => t!("Group {0}", id),
    }
}

pub fn id_list(ids: &[i32]) -> String {
    let ids: Vec<String> = ids.iter().map(i32::to_string).collect();
    if ids.is_empty() { t!("none") } else { ids.join(", ") }
}

pub fn life(life: Life) -> String {
    match life {
        Life::Running => t!("running"),
        Life::Stopping => t!("shutting down"),
        Life::Restarting => t!("restarting"),
        Life::Paused => t!("frozen"),
        Life::Stopped => t!("stopped"),
        Life::Killed => t!("killed"),
        Life::PoweredOff => t!("powered off"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_cut_to_tenths() {
        assert_eq!(clock(3_605_499), "60:05.4");
        assert_eq!(seconds(8_990), "8.9 s");
    }
}
