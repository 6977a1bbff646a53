//! `highwater sweep`

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use highwater_analysis::sweep::{COLUMNS, LATENCY_NOTE, Measure, Row, Sweep};
use serde_json::{Value, json};

use crate::cores::Cores;
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    scene: Scene,
    /// A setting and its values, as in acks=0,1,all or shop/acks=0,1; repeat it to combine
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Vec<String>,
    /// How many seeds to run, counting up from the script's
    #[arg(long, value_name = "N", default_value_t = 20)]
    seeds: u32,
    /// Print the rows as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    cores: Cores,
}

pub fn run(options: &Options) -> io::Result<ExitCode> {
    let script = options.scene.read()?;
    let varied: Vec<&str> = options.vary.iter().map(String::as_str).collect();
    let mut sweep = Sweep::new(&script, &varied, options.seeds)
        .map_err(|error| io::Error::other(error.to_string()))?;
    let shows_progress = io::stderr().is_terminal();
    let (runs, (_, total)) = (sweep.runs(), sweep.progress());
    let worker = || |number| runs.measure(number as u32);
    options.cores.in_order(total.into(), worker, |results| {
        for (done, measured) in (1..).zip(results) {
            sweep.record(measured);
            if shows_progress {
                eprint!("\r{done} of {total} runs");
            }
        }
    });
    if shows_progress {
        eprint!("\r\x1b[K");
    }
    let report = match options.json {
        true => format!("{:#}", sweep.rows().iter().map(as_json).collect::<Value>()),
        false => table(sweep.rows()),
    };
    match writeln!(io::stdout(), "{report}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error),
        _ => {}
    }
    for row in sweep.rows().iter().filter(|row| row.refused.is_some()) {
        eprintln!("{}: {}", label(row), row.warning());
    }
    let never_ran = |row: &Row| row.refused.as_ref().is_some_and(|(runs, ..)| *runs == row.runs);
    Ok(ExitCode::from(if sweep.rows().iter().all(never_ran) { 2 } else { 0 }))
}

fn label(row: &Row) -> &str {
    if row.label.is_empty() { "as written" } else { &row.label }
}

fn table(rows: &[Row]) -> String {
    let mut lines = vec![vec!["Settings".to_string()]];
    lines[0].extend(COLUMNS.map(|(name, _)| name.into()));
    for row in rows {
        let cells = COLUMNS.map(|(_, measure)| row.cell(measure)).map(|cell| match &*cell.detail {
            "" => cell.value,
            detail if cell.is_harm => format!("{} ({detail}, seed {})", cell.value, cell.seed),
            detail => format!("{} ({detail})", cell.value),
        });
        lines.push([label(row).into()].into_iter().chain(cells).collect());
    }
    let text = aligned(&lines);
    format!(
        "{text}\nCounts are totals over {} seeds, once each run has settled; the seed named is the \
         worst. {LATENCY_NOTE}",
        rows[0].runs
    )
}

/// Cells in columns, a line for each row.
pub fn aligned(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let pad = |(column, text): (usize, &String)| format!("{text:0$}", width(column).unwrap_or(0));
    let padded = lines.iter().map(|line| line.iter().enumerate().map(pad).collect::<Vec<_>>());
    padded.map(|line| line.join("  ").trim_end().to_string() + "\n").collect()
}

fn as_json(row: &Row) -> Value {
    let tally = |measure| {
        let tally = row.tally(measure);
        json!({ "total": tally.total, "runs": tally.runs, "worst": tally.worst, "worst_seed": tally.worst_seed })
    };
    json!({
        "settings": row.label,
        "runs": row.runs,
        "ended_early": row.refused.as_ref().map_or(0, |(runs, ..)| *runs),
        "acked": tally(Measure::Acknowledged),
        "lost": tally(Measure::Lost),
        "duplicated": tally(Measure::Duplicated),
        "reordered": tally(Measure::Reordered),
        "failed": tally(Measure::Failed),
        "unwritable_ms": tally(Measure::Unwritable),
        "simulated_latency_ms": { "median": row.latency(50), "p99": row.latency(99) },
    })
}
