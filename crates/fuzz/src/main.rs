//! `highwater-fuzz --target=script|command|import [libFuzzer's flags]`
//!
//! libFuzzer mutates the project's own samples, and no result may panic or hang a parser.
//! `cargo xtask fuzz` builds this with coverage counters, so that libFuzzer keeps each input that
//! reaches new code and mutates it further. The tests run it without them, and so a seed always gives
//! the same inputs.
#![no_main]

mod frames;
mod samples;
mod targets;

use std::cell::Cell;
use std::{env, process};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use targets::Target;

/// One mutation in this many starts from a sample again.
const FRESH_START: usize = 16;
const INPUTS_PER_REPORT: u64 = 1_000;

thread_local! {
    static TARGET: Target = chosen_target();
    static INPUTS: Cell<u64> = const { Cell::new(0) };
    static ACCEPTED: Cell<u64> = const { Cell::new(0) };
}

fuzz_target!(|input: &[u8]| {
    let is_accepted = TARGET.with(|target| target.check(input));
    INPUTS.set(INPUTS.get() + 1);
    ACCEPTED.set(ACCEPTED.get() + u64::from(is_accepted));
    if INPUTS.get().is_multiple_of(INPUTS_PER_REPORT) {
        println!("{} of {} inputs accepted", ACCEPTED.get(), INPUTS.get());
    }
});

// The samples come in here and not as a corpus, since libFuzzer never picks an input from its corpus
// that it has seen no coverage for.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    // With an empty corpus, libFuzzer starts from one byte.
    if size > 1 && !(seed as usize).is_multiple_of(FRESH_START) {
        return fuzzer_mutate(data, size, max_size);
    }
    TARGET.with(|Target { samples, .. }| {
        let sample = &samples[seed as usize / FRESH_START % samples.len()];
        let size = sample.len().min(max_size);
        data[..size].copy_from_slice(&sample[..size]);
        fuzzer_mutate(data, size, max_size)
    })
});

/// libFuzzer leaves alone the flags that begin with two dashes.
fn chosen_target() -> Target {
    env::args().find_map(|it| Target::named(it.strip_prefix("--target=")?)).unwrap_or_else(|| {
        eprintln!("Name a target: script, command, import or frame.");
        process::exit(2)
    })
}
