//! `highwater chaos`

use std::io::{self, Write};
use std::mem::discriminant;
use std::process::ExitCode;
use std::time::Instant;

use highwater_chaos::{Case, Failure, Outcome, RARE_STATES, rare_states, shrink};

use crate::cores::Cores;

/// Fewer seeds than this are not expected to reach every rare state.
const SEEDS_FOR_COVERAGE: u64 = 300;

#[derive(clap::Args)]
pub struct Options {
    /// How many seeds to run
    #[arg(long, value_name = "N", default_value_t = 1_000, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    from: u64,
    /// Print each seed's script as well
    #[arg(long)]
    scripts: bool,
    #[command(flatten)]
    cores: Cores,
}

/// What is kept of a seed's run.
struct Summary {
    seed: u64,
    has_failed: bool,
    script: String,
    /// For each of [`RARE_STATES`].
    reached: Vec<bool>,
}

fn run_seed(seed: u64) -> Summary {
    let Outcome { session, failure } = Case::generate(seed).run();
    let has_failed = failure.is_some();
    // A run that panicked may have left its world half changed.
    let reached = if has_failed { Vec::new() } else { rare_states(session.world()).collect() };
    Summary { seed, has_failed, script: session.script().into(), reached }
}

pub fn run(options: &Options) -> io::Result<ExitCode> {
    let (mut stdout, began) = (io::stdout().lock(), Instant::now());
    let mut reached = vec![0_u64; RARE_STATES.len()];
    let worker = || |count| run_seed(options.from.wrapping_add(count));
    let failed_seed = options.cores.in_order(options.seeds, worker, |summaries| {
        for summary in summaries {
            if summary.has_failed {
                return io::Result::Ok(Some(summary.seed));
            }
            if options.scripts {
                writeln!(stdout, "{}", summary.script)?;
            }
            for (count, is_reached) in reached.iter_mut().zip(summary.reached) {
                *count += u64::from(is_reached);
            }
        }
        Ok(None)
    })?;
    if let Some(seed) = failed_seed {
        eprintln!("Seed {seed} failed. Shrinking it...");
        let case = Case::generate(seed);
        let failure = case.run().failure.expect("a seed always gives the same run");
        return report(&mut stdout, case, &failure).map(|()| ExitCode::FAILURE);
    }
    let rate = options.seeds as f64 / began.elapsed().as_secs_f64();
    eprintln!(
        "{} seeds, no violation, {rate:.0} seeds a second. Seeds that reached each rare state:",
        options.seeds
    );
    for ((name, _), count) in RARE_STATES.iter().zip(&reached) {
        eprintln!("{count:8}  {name}");
    }
    if options.seeds >= SEEDS_FOR_COVERAGE && reached.contains(&0) {
        eprintln!("A rare state was never reached, so its invariants went untested.");
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the shortest script found that fails in the same way, for `highwater run`.
fn report(stdout: &mut dyn Write, case: Case, failure: &Failure) -> io::Result<()> {
    let is_survivable = case.is_survivable;
    let is_alike = |other: Failure| match (&other, failure) {
        (Failure::Violation(other), Failure::Violation(first)) => {
            discriminant(other) == discriminant(first)
        }
        // Leaving out a repair would make any survivable case fail to converge.
        (Failure::NoConvergence(_), _) if is_survivable => false,
        _ => discriminant(&other) == discriminant(failure),
    };
    let outcome = shrink(case, &|case| case.run().failure.is_some_and(is_alike)).run();
    match outcome.failure.as_ref().unwrap_or(failure) {
        Failure::Violation(_) => {
            crate::run::violations(&outcome.session)
                .try_for_each(|(_, text)| writeln!(stdout, "# {text}"))?;
        }
        Failure::NoConvergence(line) => {
            writeln!(stdout, "# After healing, this did not hold: {line}")?
        }
        Failure::Panic(message) => writeln!(stdout, "# The model panicked: {message:?}")?,
    }
    write!(stdout, "{}", outcome.session.script())
}
