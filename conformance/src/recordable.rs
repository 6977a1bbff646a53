//! What the recorder cannot do. It follows from a script's lines, so no script can opt out.

use highwater_syntax::{
    Cluster, Command, Condition, Fact, Keyword, Statement, format_duration, format_size,
};

/// A preload is really produced, and every log is read whole.
const LARGEST_PRELOAD: u64 = 100_000_000;

/// The delay line handles each packet in user space.
const FASTEST_LINK: u64 = 10_000_000;

/// A script is recorded in real time.
const LONGEST_WAIT_MS: u64 = 30 * 60_000;

/// Why the script cannot be run on real Kafka, if it cannot.
pub fn obstacle(statements: &[Statement]) -> Option<String> {
    statements.iter().find_map(|statement| {
        Some(format!("line {} {}", statement.line, obstacle_in(&statement.command)?))
    })
}

fn obstacle_in(command: &Command) -> Option<String> {
    let usual = Cluster::default();
    let too_fast = |speed| {
        (speed > FASTEST_LINK).then(|| format!("needs a link of exactly {}/s", format_size(speed)))
    };
    match *command {
        Command::Cluster(ref it) if it.recovery_speed != usual.recovery_speed => {
            Some("sets how fast log recovery is".into())
        }
        Command::Cluster(ref it) if it.bandwidth != usual.bandwidth => too_fast(it.bandwidth),
        Command::Limit { bytes_per_second, .. } => too_fast(bytes_per_second),
        Command::StartWithRecovery { .. } => Some("sets how long log recovery takes".into()),
        Command::Preload { bytes, .. } if bytes > LARGEST_PRELOAD => {
            Some(format!("preloads {}", format_size(bytes)))
        }
        Command::Wait(time) if time > LONGEST_WAIT_MS => {
            Some(format!("waits {}", format_duration(time)))
        }
        Command::Print(ref query)
        | Command::Expect(Condition { ref query, .. })
        | Command::WaitUntil { condition: Condition { ref query, .. }, .. }
            if matches!(query.fact(), Fact::Throttled | Fact::Alert) =>
        {
            Some(format!("reads `{}`", query.fact().word()))
        }
        _ => None,
    }
}
