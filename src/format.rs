//! Times and names, as the page writes them everywhere.

use highwater_analysis::view::{Group, Kind, Life, Process};
use highwater_engine::config::Codec;
use highwater_engine::log::CompressionRatio;

const FEWEST_GROUPED_DIGITS: usize = 6;

/// Keeps a line from breaking in front of a number, as in "broker 3".
pub fn with_numbers_attached(text: &str) -> String {
    ('0'..='9').fold(text.into(), |text, digit| {
        text.replace(&format!(" {digit}"), &format!("\u{a0}{digit}"))
    })
}

/// `1:05.4`
pub fn clock(ms: u64) -> String {
    format!("{}.{}", clock_in_seconds(ms), ms / 100 % 10)
}

/// `1:05`, or `2:01:05` from an hour on.
pub fn clock_in_seconds(ms: u64) -> String {
    let (minutes, seconds) = (ms / 60_000, ms / 1000 % 60);
    match minutes / 60 {
        0 => format!("{minutes}:{seconds:02}"),
        hours => format!("{hours}:{:02}:{seconds:02}", minutes % 60),
    }
}

/// `1:05.432`, since a request is under way for only milliseconds.
pub fn clock_in_millis(ms: u64) -> String {
    format!("{}.{:03}", clock_in_seconds(ms), ms % 1000)
}

/// Reads `2:01:05.4`, `1:05.4` or `65.4`.
pub fn read_clock(text: &str) -> Option<u64> {
    let (minutes, seconds) = text.trim().rsplit_once(':').unwrap_or(("0", text.trim()));
    let (hours, minutes) = minutes.split_once(':').unwrap_or(("0", minutes));
    let whole = |part: &str| part.parse::<u32>().ok().map(u64::from);
    let seconds = std::time::Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?;
    let millis = u32::try_from((seconds.as_micros() + 500) / 1000).ok()?;
    Some((whole(hours)? * 60 + whole(minutes)?) * 60_000 + u64::from(millis))
}

/// `4×`, from percent of real time.
pub fn speed_name(speed: Option<u32>) -> String {
    match speed {
        None => t!("Auto"),
        Some(..100) => "¼×".into(),
        Some(percent) => format!("{}×", percent / 100),
    }
}

/// `8.9 s`
pub fn seconds(ms: u64) -> String {
    t!("{}.{} s", ms / 1000, ms / 100 % 10)
}

/// `9 s` or `250 ms`
pub fn duration(ms: u64) -> String {
    if ms.is_multiple_of(1000) { t!("{} s", ms / 1000) } else { format!("{ms} ms") }
}

/// An offset or a count. A long one has its digits in threes: `125,000,000`.
pub fn number(value: impl ToString) -> String {
    let mut digits = value.to_string();
    if digits.len() >= FEWEST_GROUPED_DIGITS {
        (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    }
    digits
}

/// An offset in the room that a record has. A long one keeps its last digits, as a year does.
pub fn short_offset(offset: i64) -> String {
    match offset {
        ..1000 => offset.to_string(),
        _ => format!("’{:02}", offset % 100),
    }
}

/// `gzip, assumed 4:1`
pub fn compression((codec, ratio): (Codec, CompressionRatio)) -> String {
    let ratio = f64::from(ratio.hundredths) / 100.0;
    t!("{}, assumed {ratio}:1", codec.name())
}

/// As a heading: "Broker 1".
pub fn process_name(process: &Process) -> String {
    let name = process.id.map_or_else(|| process.name.clone(), |id| id.to_string());
    match process.kind {
        Kind::Broker => t!("Broker {0}", name),
        Kind::Controller => t!("Controller {0}", name),
        _ if process.is_outside => t!("Application {0}", name),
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

pub fn id_list(ids: &[impl ToString]) -> String {
    let ids: Vec<String> = ids.iter().map(ToString::to_string).collect();
    if ids.is_empty() { t!("none") } else { ids.join(", ") }
}

pub fn life(life: Life) -> String {
    match life {
        Life::Running => t!("running"),
        Life::Stopping => t!("shutting down"),
        Life::Restarting => t!("restarting"),
        Life::Paused => t!("frozen"),
        Life::Stopped => t!("stopped"),
        Life::Halted => t!("halted"),
        Life::Killed => t!("killed"),
        Life::PoweredOff => t!("powered off"),
        Life::Disconnected => t!("not connected"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_cut_to_tenths() {
        assert_eq!([65_499, 3_605_499].map(clock), ["1:05.4", "1:00:05.4"]);
        assert_eq!(seconds(8_990), "8.9 s");
    }

    #[test]
    fn only_long_numbers_are_grouped() {
        let written = [99_999, 100_000, 5_000_000_000_i64].map(number);
        assert_eq!(written, ["99999", "100,000", "5,000,000,000"]);
    }

    #[test]
    fn a_moment_is_read_with_or_without_its_minutes() {
        assert_eq!(["1:05.4", " 65.4 "].map(read_clock), [Some(65_400); 2]);
        assert_eq!(["1:00:05.4", "60:05.4"].map(read_clock), [Some(3_605_400); 2]);
        assert_eq!(["", "soon", "-1", "1:NaN", "1e99", "1:2:3:4"].map(read_clock), [None; 6]);
    }
}
