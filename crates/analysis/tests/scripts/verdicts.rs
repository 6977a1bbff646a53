//! Gives every script under tests/verdicts its failure report, on seeds 1 to 20.
//!
//! The first line has the promise and the answer, as in `# --survive rack fails`. A line that begins
//! `# Because:` has part of the reason that some case must fail with.

use std::path::Path;

use highwater_analysis::check::{Check, Promise, SAMPLE, Standing};
use highwater_session::rewrite::Setting;

pub fn has_its_verdict_on_every_seed(_: &Path, script: String) -> datatest_stable::Result<()> {
    let heading = script.lines().next().and_then(|line| line.strip_prefix("# --survive "));
    let (promise, answer) = heading.and_then(|it| it.split_once(' ')).ok_or("no promise")?;
    let promise = promise.parse().map_or(Promise::Rack, Promise::Nodes);
    let expected = match answer {
        "holds" => Standing::Holds,
        "fails" => Standing::Fails,
        "rests on a guess" => Standing::RestsOnGuess,
        _ => return Err(format!("unknown answer: {answer}").into()),
    };
    let because = script.lines().find_map(|line| line.strip_prefix("# Because: "));
    let reasons =
        |check: &Check| check.rows().filter_map(|(_, it)| it.reason()).collect::<Vec<_>>();
    let is_explained = |check: &Check| {
        because.is_none_or(|part| reasons(check).iter().any(|it| it.contains(part)))
    };

    for seed in 1..=20 {
        let seeded = Setting::parse(&format!("seed={seed}")).and_then(|it| it.apply(&script));
        // The answer must not depend on how much is sampled.
        let sample = if seed % 4 == 0 { SAMPLE } else { 1 };
        let mut check = Check::new(&seeded.map_err(|it| it.to_string())?, sample, &[promise])?;
        let mut cases_seen = 0;
        while !check.work(u32::MAX)? {
            let is_news = std::mem::replace(&mut cases_seen, check.progress().0) < cases_seen;
            if is_news && check.verdict(promise).standing == Standing::Fails && is_explained(&check)
            {
                break;
            }
        }
        let verdict = check.verdict(promise);
        let works_untouched = check.row(0).is_some_and(|(_, finding)| finding.survives());
        if verdict.standing != expected || !is_explained(&check) || !works_untouched {
            let row = verdict.tally.first_failure.and_then(|row| check.script(row));
            let (sentence, reasons) = (verdict.sentence(), reasons(&check));
            return Err(format!("seed {seed}: {sentence} {reasons:?} {row:?}").into());
        }
    }
    Ok(())
}
