//! Runs every script under tests/scenarios, lessons and www/examples on seeds 1 to 20.

use std::path::Path;

use highwater_session::{OutputKind, Session, Verdict};
use highwater_wording as wording;

pub fn passes_on_every_seed(_: &Path, script: String) -> datatest_stable::Result<()> {
    for seed in 1..=20 {
        for scene in Session::new(&script, Some(seed))?.finish_scenes(Some(seed)) {
            check(&scene).map_err(|fault| format!("seed {seed}: {fault}"))?;
        }
    }
    Ok(())
}

fn check(session: &Session) -> Result<(), String> {
    let world = session.world();
    if session.verdict() != Verdict::Passed {
        let wrong = session
            .output()
            .iter()
            .filter(|it| matches!(it.kind, OutputKind::Failed(_) | OutputKind::Refused(_)));
        let broken = session.violations().into_iter().filter_map(|id| world.notes().get(id));
        let lines: Vec<_> = wrong
            .map(ToString::to_string)
            .chain(broken.map(|note| wording::describe(world, note).text))
            .collect();
        return Err(lines.join("; "));
    }
    if !session.output().iter().any(|output| matches!(output.kind, OutputKind::Held(_))) {
        return Err("the scenario expects nothing".into());
    }
    Ok(())
}
