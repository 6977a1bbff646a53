//! Every check that a change must pass, the quickest first.

use crate::dist::{self, Build};
use crate::tools::{self, cargo, npx, run};
use crate::{clients, serve};
use anyhow::Result;
use std::ffi::OsString;
use std::path::absolute;
use std::process::Command;
use std::{panic, thread};

const TEXT_TESTS: &str = "tests/strings/catalogue.test.js tests/strings/course.test.js \
    tests/styles.test.js tests/manual.test.js";
const LINT_TABLE_GENERATOR: &str = "-Xlint:all,-path,-classfile -Werror -proc:none \
    -cp conformance/java/target/dependency/* -d conformance/java/target/tables \
    crates/engine/src/vocabulary/config/tables/Generate.java";

pub fn all(build: Build) -> Result<()> {
    // First, so that a missing browser is reported before minutes of compiling.
    tools::chromium()?;
    tools::firefox()?;
    check_sources()?;
    // Optimising the wasm keeps only one core busy, so the native checks run beside it.
    thread::scope(|scope| {
        let site = scope.spawn(|| build_and_check_site(build));
        check_rust()?;
        site.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })?;
    clients::test(&clients::SUITES, &absolute(tools::target_dir().join("debug/highwater"))?)?;
    test_in_chromium(&[])
}

/// The Chromium tests alone.
pub fn browser(build: Build, playwright_args: &[OsString]) -> Result<()> {
    dist::build(build)?;
    run(&mut cargo("build --package highwater"))?;
    test_in_chromium(playwright_args)
}

/// What takes seconds, because it compiles no Rust.
fn check_sources() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut npx("prettier --check .")?)?;
    run(&mut npx("eslint --max-warnings 0")?)?;
    run(&mut tools::node(&format!("--test {TEXT_TESTS}"))?)?;
    if let Some(actionlint) = tools::optional("actionlint", "the workflows") {
        run(tools::command(actionlint, "").args(dist::files_in(".github/workflows")?))?;
    }
    if let Some(deny) = tools::optional("cargo-deny", "the licences of dependencies") {
        run(&mut tools::command(deny, "--workspace --all-features --locked check licenses"))?;
    }
    if let Some(ruff) = tools::optional("ruff", "the style of the Python sources") {
        run(&mut tools::command(&ruff, "check ."))?;
        run(&mut tools::command(&ruff, "format --check ."))?;
    }
    if let Some(mypy) = tools::optional("mypy", "the types of the Python sources") {
        run(&mut tools::command(mypy, "--config-file mypy.ini"))?;
    }
    if tools::optional("mvn", "the Java sources").is_some() {
        tools::fetch_kafka()?;
        run(&mut tools::command("javac", LINT_TABLE_GENERATOR))?;
    }
    Ok(())
}

fn check_rust() -> Result<()> {
    run(&mut cargo("clippy --workspace --all-targets --locked -- --deny warnings"))?;
    let mut doc = cargo("doc --workspace --no-deps --document-private-items --locked");
    run(doc.env("RUSTDOCFLAGS", "--deny warnings"))?;
    // On its own, xtask uses the dependencies that were built to start it. With the rest of the
    // workspace, they would be built again with other features.
    run(&mut cargo("test --package xtask --locked"))?;
    // This also builds the workspace's commands, which the real clients and the browser tests use.
    run(&mut cargo("test --workspace --exclude xtask --locked"))
}

fn build_and_check_site(build: Build) -> Result<()> {
    dist::build(build)?;
    // It reads the declarations that building the site generates.
    run(&mut npx("tsc")?)?;
    let mut flows = tools::node("--test tests/firefox/flows.js")?;
    run(flows.env("FIREFOX", tools::firefox()?).env("HIGHWATER_URL", serve::in_background()?))
}

fn test_in_chromium(playwright_args: &[OsString]) -> Result<()> {
    let mut test = playwright("playwright.config.js")?;
    test.env("HIGHWATER_CLI", tools::target_dir().join("debug/highwater"));
    run(test.args(playwright_args))
}

/// Playwright, pointed at a browser and at dist/ on a port of its own.
pub fn playwright(config: &str) -> Result<Command> {
    let mut command = npx(&format!("playwright test --config {config}"))?;
    command.env("CHROMIUM", tools::chromium()?).env("HIGHWATER_URL", serve::in_background()?);
    Ok(command)
}
