//! Fault schedules that nobody chose. A seed always gives the same script.
//!
//! A schedule expects nothing, so every run on Kafka is kept, whatever happens in it.

mod faults;
mod scene;

use faults::Faults;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use scene::Scene;

const ROUNDS: usize = 4;

/// A short wait ends inside a broker's or a member's session, and a long one outlasts it.
const WAITS: [&str; 3] = ["wait 4s", "wait 13s", "wait 13s"];

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

pub fn name(seed: u64) -> String {
    format!("generated/{seed:03}")
}

/// Each round breaks, repairs or changes one thing, sends, and waits. Then everything is repaired.
pub fn script(seed: u64) -> String {
    let dice = &mut Dice(Xoshiro256PlusPlus::seed_from_u64(seed));
    let scene = Scene::roll(dice);
    let mut faults = Faults::new(&scene);
    let mut lines =
        vec![format!("# Generated from seed {seed} by `cargo xtask conform --generate`.")];
    lines.extend(scene.set_up(dice));
    for _ in 0..ROUNDS {
        lines.extend([faults.next_move(dice), "wait 1s".into()]);
        if faults.leaves_producer_running() {
            lines.extend(scene.sends(dice));
        }
        lines.push(dice.pick(&WAITS).into());
    }
    for repair in faults.repairs() {
        lines.extend([repair, "wait 6s".into()]);
    }
    lines.push("wait 10s".into());
    lines.extend(scene.sends(dice));
    lines.push("wait 13s".into());
    lines.join("\n") + "\n"
}
