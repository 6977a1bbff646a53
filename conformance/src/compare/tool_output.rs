//! Blanks the parts of a tool's output that differ between any two real runs too.

use regex::Regex;
use serde_json::Value;
use std::sync::LazyLock;

const MASKS: [(&str, &str); 10] = [
    // Column widths follow the ids in them.
    (r"\s+", " "),
    (r#"(Id: |directory id |directoryId=|"directoryId": "|^\d+ )[\w-]{22}"#, "${1}ID"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "ID"),
    (r" /[\w.-]+ ", " /HOST "),
    (r" [\w-]{22} /HOST ", " ID /HOST "),
    (r"--bootstrap-server \S+ ", ""),
    (r#""log_dirs":\[[^\]]*\]"#, "LOG_DIRS"),
    // Positions in the metadata log, which grows twice a second, and who won the first election.
    (
        r"\b(LeaderId|LeaderEpoch|HighWatermark|MaxFollowerLag|MaxFollowerLagTimeMs|Epoch): \d+",
        "$1: N",
    ),
    (r"^(\d+ ID)( -?\d+){4}", "$1 N N N N"),
    (r"^ | $", ""),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    MASKS.iter().map(|(pattern, _)| Regex::new(pattern).expect("the pattern is valid")).collect()
});

/// Wall-clock times, and producer ids, which depend on which broker first asked for a block of them.
const TRANSACTION_COLUMNS: [&str; 4] =
    ["ProducerId", "LastTimestamp", "CurrentTransactionStartTimeMs", "TransactionDurationMs"];

/// `kafka-transactions.sh` prints its rows in hash order.
fn mask_columns(table: &[String]) -> Vec<String> {
    let titles: Vec<&str> = table.iter().take(1).flat_map(|header| header.split('\t')).collect();
    let mask = |(cell, title): (&str, &&str)| {
        let varies =
            TRANSACTION_COLUMNS.contains(&title.trim()) && cell.trim().parse::<i64>().is_ok();
        if varies { "N" } else { cell.trim() }.to_owned()
    };
    let mask_row =
        |row: &String| row.split('\t').zip(&titles).map(mask).collect::<Vec<_>>().join(" ");
    let mut rows: Vec<_> = table.iter().map(mask_row).collect();
    rows.sort();
    rows
}

/// `kafka-log-dirs.sh` lists partitions in hash order. Sizes are rounded to the kilobyte, because a
/// recorded record is some 20 bytes larger than its `size`. None for a line that is not its JSON.
fn mask_log_dirs(line: &str) -> Option<String> {
    let mut report: Value = serde_json::from_str(line).ok()?;
    for broker in report.get_mut("brokers")?.as_array_mut()? {
        for directory in broker.get_mut("logDirs")?.as_array_mut()? {
            *directory.get_mut("logDir")? = "LOG_DIR".into();
            let partitions = directory.get_mut("partitions")?.as_array_mut()?;
            partitions.sort_by_key(|partition| partition["partition"].to_string());
            for partition in partitions {
                let size = partition.get_mut("size")?;
                *size = format!("{} kB", (size.as_u64()? + 500) / 1_000).into();
            }
        }
    }
    Some(report.to_string())
}

pub fn comparable(tool: &str, output: &[String]) -> Vec<String> {
    let output = match tool {
        "kafka-transactions" => mask_columns(output),
        "kafka-log-dirs" => {
            output.iter().map(|it| mask_log_dirs(it).unwrap_or(it.clone())).collect()
        }
        _ => output.to_vec(),
    };
    let mask = |line: &String| {
        let masks = PATTERNS.iter().zip(MASKS);
        masks.fold(line.clone(), |line, (pattern, (_, with))| {
            pattern.replace_all(&line, with).into()
        })
    };
    let mut lines: Vec<String> =
        output.iter().map(mask).map(sort_voters).filter(|line| !line.is_empty()).collect();
    // Members come in the hash order of their random ids.
    if tool.ends_with("-groups") {
        lines.sort();
    }
    // A recording has a tool's log after its other output.
    lines.sort_by_key(|line| {
        tool == "kafka-console-consumer" && line.starts_with("Processed a total")
    });
    lines
}

/// Kafka lists a set of voters in the hash order of their random directory ids.
fn sort_voters(line: String) -> String {
    let Some((before, voters)) = line.split_once("set of voters [") else { return line };
    let Some((voters, after)) = voters.rsplit_once(")]") else { return line };
    let mut voters: Vec<&str> = voters.split("), ").collect();
    voters.sort();
    format!("{before}set of voters [{})]{after}", voters.join("), "))
}
