//! Reads the modelled lines out of the files that a process has logged to.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use highwater_wording::log_lines::LineKind;
use regex::Regex;

use super::java;
use crate::monitoring::Repeats;
use crate::recording::Printed;

const DAY_MS: u64 = 24 * 3_600_000;

/// A line as the JVMs lay it out, and the line below if that names an exception.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let layout =
        r"(?m)^(\d\d):(\d\d):(\d\d)\.(\d{3}) \[.*?\] ([A-Z]+) (\S+) - (.*)((?:\n[a-z]+\..*)?)";
    Regex::new(layout).expect("it is well formed")
});

/// What all the process's JVMs have printed since `zero` on the wall clock.
pub fn read(directory: &Path, process: &str, zero: u64) -> Result<Vec<Printed>> {
    let mut printed = Vec::new();
    for log in java::logs(directory, process).take_while(|log| log.exists()) {
        let text = fs::read_to_string(log)?.replace(&*directory.to_string_lossy(), "/data");
        let mut repeats = Repeats::default();
        for line in LINE.captures_iter(&text) {
            let (_, [hours, minutes, seconds, millis, level, logger, text, exception]) =
                line.extract();
            let minutes = hours.parse::<u64>()? * 60 + minutes.parse::<u64>()?;
            let time_of_day =
                (minutes * 60 + seconds.parse::<u64>()?) * 1_000 + millis.parse::<u64>()?;
            // A line from before `zero` comes out as most of a day after it.
            let at = (time_of_day + DAY_MS - zero % DAY_MS) % DAY_MS;
            let message = [text, &exception.replace('\n', " ")].concat();
            if at < DAY_MS / 2
                && LineKind::of_message(&message)
                    .is_some_and(|kind| !repeats.has_had(kind, &message))
            {
                printed.push(Printed { at, level: level.into(), logger: logger.into(), message });
            }
        }
    }
    Ok(printed)
}
