//! A short run of each target, which always tries the same inputs.

use std::process::Command;

const FLAGS: [&str; 5] =
    ["-seed=1", "-dict=tokens.dict", "-max_len=16384", "-timeout=60", "-mutate_depth=4"];

fn survives(target: &str, inputs: u64) {
    let mut fuzzer = Command::new(env!("CARGO_BIN_EXE_highwater-fuzz"));
    fuzzer.args(FLAGS).args([format!("--target={target}"), format!("-runs={inputs}")]);
    fuzzer.arg(concat!("-artifact_prefix=", env!("CARGO_TARGET_TMPDIR"), "/"));
    let output = fuzzer.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    // Both outcomes must be common, or the mutations test little.
    let reports = String::from_utf8(output.stdout).unwrap();
    let last = reports.lines().last().unwrap();
    let accepted = last.strip_suffix(&format!(" of {inputs} inputs accepted")).unwrap();
    let accepted: u64 = accepted.parse().unwrap();
    assert!(accepted > inputs / 20 && accepted < inputs * 19 / 20, "{last}");
}

#[test]
fn scripts() {
    survives("script", 20_000);
}

#[test]
fn commands() {
    survives("command", 10_000);
}

#[test]
fn imports() {
    survives("import", 3_000);
}

#[test]
fn frames() {
    survives("frame", 10_000);
}
