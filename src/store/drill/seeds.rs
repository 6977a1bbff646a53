//! Gives each attempt at a drill a seed of its own.

use highwater_session::rewrite::Setting;

use crate::store::{Playback, Refused, Store};

/// Short enough to read out to a class.
const SEEDS: u64 = 9_999;
/// With two causes, half of all seeds pick the other.
const SEEDS_TRIED: u64 = 100;

/// The script of one scene, with this seed.
pub fn with_seed(script: &str, seed: u64) -> Result<String, Refused> {
    // A `cluster` line may have to be added, and the title must stay above it.
    let title = script.split_inclusive('\n').next().filter(|line| line.starts_with('#'));
    let (title, rest) = script.split_at(title.map_or(0, str::len));
    let setting = Setting { owner: None, name: "seed".into(), value: seed.to_string() };
    Ok([title, &setting.apply(rest).map_err(|error| error.to_string())?].concat())
}

impl Store {
    /// The moment of a click is as good as chance.
    pub(in crate::store) fn fresh_seed(&self) -> u64 {
        1 + (self.clock.now_ms() * 10.0) as u64 % SEEDS
    }

    pub(super) fn try_another_cause(&mut self) -> Result<(), Refused> {
        let head = self.timeline().head();
        let (Some(drill), Some(own)) = (head.drill(), head.drill_script()) else { return Ok(()) };
        let (first, scene) = (self.fresh_seed(), head.scene());
        let picks_another = |&seed: &u64| drill.fault(seed) != drill.fault(head.seed());
        let seed = (first..first + SEEDS_TRIED).find(picks_another).unwrap_or(first);
        let script = head.script_with_scene(&with_seed(own, seed)?);
        self.open(&script)?;
        self.run.player.apply(Playback::OpenScene(scene));
        self.console.clear();
        self.count_new_attempt(script);
        Ok(())
    }
}
