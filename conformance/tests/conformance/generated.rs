//! The generated schedules of faults, which nobody chose.

use highwater_conformance::catalog::{self, Script, digest};
use highwater_conformance::compare::{differences, replay};
use highwater_conformance::generator;
use rayon::prelude::*;
use std::path::Path;

/// A wide schedule has many races, and a seed must go Kafka's way in all of them.
const SEEDS: u64 = 400;

/// The recorded runs that no seed reproduces, by schedule and number. docs/fidelity.md says how they
/// differ.
#[rustfmt::skip]
const UNREPRODUCED: &[(u64, usize)] = &[
    (1, 1), (4, 1), (4, 2), (46, 1), (46, 2), (50, 1), (50, 2), (63, 1), (70, 2), (71, 1), (85, 1),
];

fn schedules() -> Vec<(u64, Script)> {
    let files = std::fs::read_dir(catalog::root().join("generated")).unwrap();
    let count = files.filter(|file| file.as_ref().unwrap().path().extension().unwrap() == "hw");
    let open = |seed| Script::open(Path::new(&generator::name(seed))).unwrap();
    (1..=count.count() as u64).map(|seed| (seed, open(seed))).collect()
}

#[test]
fn they_are_the_first_seeds_unedited() {
    let schedules = schedules();
    assert!(schedules.len() >= 130);
    for (seed, script) in schedules {
        assert_eq!(script.sha256, digest(&generator::script(seed)), "seed {seed}");
    }
}

#[test]
fn some_seed_reproduces_each_recorded_run() {
    let is_reproduced = |schedule: u64, script: &Script| {
        let runs = script.recording().unwrap().runs;
        let mut demanded = (1..).zip(&runs).filter(|it| !UNREPRODUCED.contains(&(schedule, it.0)));
        demanded.all(|(_, real)| {
            (1..=SEEDS).any(|seed| {
                let model = replay(script, real, seed);
                let model = model.unwrap_or_else(|error| panic!("{}: {error:#}", script.name));
                differences(script, real, &model).is_empty()
            })
        })
    };
    let differing: Vec<u64> = (schedules().into_par_iter())
        .filter(|(seed, script)| !is_reproduced(*seed, script))
        .map(|(seed, _)| seed)
        .collect();
    assert!(differing.is_empty(), "see `cargo xtask conform generated/SEED` for {differing:?}");
}
