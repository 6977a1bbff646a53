//! Builds crates/fuzz with coverage counters, and runs one of its targets.

use crate::tools;
use anyhow::Result;
use std::ffi::OsString;
use std::fs;

/// What `cargo fuzz` gives the compiler, less the sanitizers. Those need a nightly Rust, and look for
/// bugs that safe code cannot have.
const INSTRUMENTATION: &str = "-C passes=sancov-module \
    -C llvm-args=-sanitizer-coverage-level=4 \
    -C llvm-args=-sanitizer-coverage-inline-8bit-counters \
    -C llvm-args=-sanitizer-coverage-pc-table \
    -C llvm-args=-sanitizer-coverage-trace-compares";

/// An input that takes a minute counts as a hang.
const DEFAULT_FLAGS: [&str; 3] = ["-dict=crates/fuzz/tokens.dict", "-max_len=16384", "-timeout=60"];

/// Each target keeps its corpus from one run to the next, beside the inputs that failed.
pub fn run(target: &str, libfuzzer_args: &[OsString]) -> Result<()> {
    let folder = tools::target_dir().join("fuzzing").join(target);
    let corpus = folder.join("corpus");
    fs::create_dir_all(&corpus)?;
    // Naming a platform keeps the instrumentation out of build scripts and macros.
    let mut fuzzer =
        tools::cargo("run --package highwater-fuzz --profile fuzz --target host-tuple --");
    fuzzer.env("RUSTFLAGS", INSTRUMENTATION).arg(format!("--target={target}")).args(DEFAULT_FLAGS);
    fuzzer.arg(format!("-artifact_prefix={}/", folder.display()));
    // libFuzzer replays the files that it is given, but only if it is given no corpus.
    if libfuzzer_args.iter().all(|arg| arg.to_string_lossy().starts_with('-')) {
        fuzzer.arg(corpus);
    }
    tools::run(fuzzer.args(libfuzzer_args))
}
