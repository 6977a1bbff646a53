//! `highwater check`

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use highwater_analysis::check::{
    Check, LARGEST_SAMPLE, Loss, Premise, Promise, SAMPLE, Service, Standing, Verdict,
};
use highwater_session::Refusal;
use highwater_syntax::Keyword;
use serde_json::{Value, json};

use crate::cores::Cores;
use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    scene: Scene,
    /// Exit 1 unless the cluster survives the loss of N nodes, or of a rack; may be repeated
    #[arg(long, value_name = "N|rack", value_parser = promise)]
    survive: Vec<Promise>,
    /// How many brokers, pairs and racks to try, before those that a promise needs besides
    #[arg(long, value_name = "N", default_value_t = SAMPLE as u64,
          value_parser = clap::value_parser!(u64).range(1..=LARGEST_SAMPLE as u64))]
    sample: u64,
    /// Print the script of the case with this number, instead of the report
    #[arg(long, value_name = "N", conflicts_with_all = ["json"])]
    case: Option<usize>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    cores: Cores,
}

fn promise(text: &str) -> Result<Promise, &'static str> {
    match text.parse() {
        Ok(count @ ..=10) => Ok(Promise::Nodes(count)),
        _ if text.eq_ignore_ascii_case("rack") => Ok(Promise::Rack),
        _ => Err("expected a number of nodes up to 10, or `rack`"),
    }
}

pub fn run(options: &Options) -> io::Result<ExitCode> {
    let check = work(options)?;
    let verdicts: Vec<_> = check.promises().iter().map(|it| check.verdict(*it)).collect();
    let report = match options.case {
        Some(number) => {
            number.checked_sub(1).and_then(|row| check.script(row)).ok_or_else(|| {
                io::Error::other(format!(
                    "there is no case {number}: the last is {}",
                    check.progress().1
                ))
            })?
        }
        None if options.json => format!("{:#}\n", as_json(&check, &verdicts)),
        None => table(&check, &verdicts),
    };
    match write!(io::stdout(), "{report}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error),
        _ => {}
    }
    let is_broken = verdicts.iter().any(|verdict| verdict.standing != Standing::Holds);
    Ok(u8::from(is_broken && !options.survive.is_empty()).into())
}

fn work(options: &Options) -> io::Result<Check> {
    let script = options.scene.read()?;
    // A refused import prints nothing, and a report on the default cluster would pass for its own.
    if script.trim().is_empty() {
        return Err(io::Error::other("the script is empty, so there is no cluster to check"));
    }
    let refused = |refusal: Refusal| io::Error::other(refusal.to_string());
    let mut check =
        Check::new(&script, options.sample as usize, &options.survive).map_err(|refusal| {
            let advice = "If this is not a script, use: highwater import FILE | highwater check -";
            io::Error::other(format!("{refusal}\n{advice}"))
        })?;
    let shows_progress = io::stderr().is_terminal();
    // The exit code is about every case, even when only one is printed.
    let last_wanted = options.case.filter(|number| *number > 0 && options.survive.is_empty());
    let is_enough = |check: &Check| last_wanted.is_some_and(|last| last <= check.progress().0);
    while !is_enough(&check) && !check.work(u32::MAX).map_err(refused)? {
        let Some(batch) = check.batch() else { continue };
        if options.survive.contains(&Promise::Rack) && !check.has_racks() {
            return Err(io::Error::other(
                "the cluster has no racks. Give it some, as in `cluster racks=a,b,c`",
            ));
        }
        let worker = || {
            let run_case = batch.runner();
            move |index| run_case(index as usize)
        };
        options.cores.in_order(batch.count() as u64, worker, |findings| {
            while !is_enough(&check)
                && let Some(Some(finding)) = findings.next()
            {
                check.record(finding);
                if shows_progress {
                    let (done, total) = check.progress();
                    eprint!("\r{done} of {total} cases");
                }
            }
        });
    }
    if shows_progress {
        eprint!("\r\x1b[K");
    }
    Ok(check)
}

fn table(check: &Check, verdicts: &[Verdict]) -> String {
    let titles = ["Case", "Lose", "By"].into_iter().chain(check.columns()).chain(["Why"]);
    let mut lines = vec![titles.map(String::from).collect::<Vec<_>>()];
    for (number, (case, finding)) in (1..).zip(check.rows()) {
        let cells = check.cells(finding).into_iter().map(|cell| match &*cell.detail {
            "" => cell.value,
            detail => format!("{} ({detail})", cell.value),
        });
        let line = [format!("{number}")].into_iter().chain(check.label(case)).chain(cells);
        lines.push(line.chain([finding.reason().unwrap_or_default()]).collect());
    }
    let mut below =
        vec![format!("{} cases tried. --case N prints the script of one.", check.rows().count())];
    below.extend(check.notes());
    below.extend(check.blind_spots());
    below.extend(check.replacement().map(|replacement| replacement.sentence()));
    below.push(String::new());
    for verdict in verdicts {
        below.push(verdict.sentence());
        below.extend(verdict.remark().map(|remark| format!("  {remark}")));
        below.extend(verdict.premises.iter().map(premise_line));
    }
    format!("{}\n{}\n", crate::sweep::aligned(&lines), below.join("\n"))
}

fn premise_line(premise: &Premise) -> String {
    let example = first_failed_case(premise).map(|number| format!("See --case {number}."));
    let sentences = [Some(premise.sentence()), premise.outcome(), example];
    format!("  - {}", sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

fn first_failed_case(premise: &Premise) -> Option<usize> {
    premise.with_worse?.first_failure.map(|row| row + 1)
}

fn as_json(check: &Check, verdicts: &[Verdict]) -> Value {
    let cases = (1..).zip(check.rows()).map(|(number, (case, finding))| {
        let (kind, rack) = match &case.loss {
            Loss::Nothing => ("nothing", None),
            Loss::Brokers(_) => ("brokers", None),
            Loss::Rack(rack) => ("rack", Some(rack)),
            Loss::Controllers(_) => ("controllers", None),
            Loss::Nodes(_) => ("nodes", None),
        };
        let outage = |service| {
            let it = finding.outage(service);
            json!({ "down": it.down, "of": it.of, "longest_wait_ms": it.wait })
        };
        json!({
            "case": number,
            "loses": kind,
            "rack": rack,
            "nodes": case.nodes.iter().map(|id| id.0).collect::<Vec<_>>(),
            "fault": (!case.nodes.is_empty()).then(|| case.fault.verb()),
            "survives": finding.survives(),
            "writes": outage(Service::Writes),
            "reads": outage(Service::Reads),
            "commits": outage(Service::Commits),
            "transactions": outage(Service::Transactions),
            "share_groups": outage(Service::ShareGroups),
            "bootstrap": outage(Service::Bootstrap),
            "controller": outage(Service::Controller),
            "lost": finding.lost,
            "left_offline": finding.stranded,
            "alerts": finding.alerts.iter().map(|(alert, after)| {
                json!({ "alert": alert.word(), "after_ms": after })
            }).collect::<Value>(),
            "fails_silently": finding.is_silent_failure(),
            "why": finding.reason(),
        })
    });
    json!({
        "tried": check.rows().count(),
        "sampled": check.is_sampled(),
        "promises": verdicts.iter().map(verdict_json).collect::<Value>(),
        "replacement": check.replacement().map(|it| json!({
            "broker": it.broker.0,
            "bytes": it.bytes,
            "catch_up_ms": it.catch_up,
            "estimated": it.is_estimate,
            "unreplicated": it.unreplicated,
            "text": it.sentence(),
        })),
        "blind_spots": check.blind_spots(),
        "notes": check.notes(),
        "cases": cases.collect::<Value>(),
    })
}

fn verdict_json(verdict: &Verdict) -> Value {
    let assumptions = verdict.premises.iter().map(|premise| {
        let worse = premise.with_worse.map(|tally| {
            json!({
                "text": premise.outcome(),
                "failed": tally.failed,
                "tried": tally.tried,
                "case": first_failed_case(premise),
            })
        });
        json!({
            "name": premise.assumed.name(),
            "text": premise.sentence(),
            "guess": premise.is_guess,
            "worse": worse,
        })
    });
    let survive = match verdict.promise {
        Promise::Nodes(count) => json!(count),
        Promise::Rack => json!("rack"),
    };
    json!({
        "survive": survive,
        "holds": verdict.standing == Standing::Holds,
        "verdict": verdict.sentence(),
        "failed": verdict.tally.failed,
        "tried": verdict.tally.tried,
        "assumptions": assumptions.collect::<Value>(),
    })
}
