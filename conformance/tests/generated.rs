//! Holds the engine to the schedules that nobody chose.

use highwater_conformance::catalog::{self, Script, digest};
use highwater_conformance::compare::{differences, replay};
use highwater_conformance::generator;
use rayon::prelude::*;
use std::path::Path;

/// A wide schedule has many races, and a seed must go Kafka's way in all of them.
const SEEDS: u64 = 400;

/// The schedules whose recorded run no seed reproduces. docs/fidelity.md says how they differ.
const UNREPRODUCED: &[u64] = &[4, 17, 39, 46, 50, 63, 70, 71];

fn schedules() -> Vec<(u64, Script)> {
    let files = std::fs::read_dir(catalog::root().join("generated")).unwrap();
    let count = files.filter(|file| file.as_ref().unwrap().path().extension().unwrap() == "hw");
    let open = |seed| Script::open(Path::new(&generator::name(seed))).unwrap();
    (1..=count.count() as u64).map(|seed| (seed, open(seed))).collect()
}

#[test]
fn they_are_the_first_seeds_unedited() {
    let schedules = schedules();
    assert!(schedules.len() >= 83);
    for (seed, script) in schedules {
        assert_eq!(script.sha256, digest(&generator::script(seed)), "seed {seed}");
    }
}

#[test]
fn some_seed_reproduces_each_recorded_run() {
    let is_reproduced = |script: &Script| {
        script.recording().unwrap().runs.iter().all(|real| {
            (1..=SEEDS).any(|seed| {
                let model = replay(script, real, seed);
                let model = model.unwrap_or_else(|error| panic!("{}: {error:#}", script.name));
                differences(script, real, &model).is_empty()
            })
        })
    };
    let differing: Vec<u64> = (schedules().into_par_iter())
        .filter(|(seed, script)| !UNREPRODUCED.contains(seed) && !is_reproduced(script))
        .map(|(seed, _)| seed)
        .collect();
    assert!(differing.is_empty(), "see `cargo xtask conform generated/SEED` for {differing:?}");
}
