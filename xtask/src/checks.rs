//! Every check that a change must pass.

use crate::dist::{self, Build};
use crate::serve;
use crate::tools::{self, cargo, npx, run};
use anyhow::Result;
use std::ffi::OsString;
use std::process::Command;

const LINT_TABLE_GENERATOR: &str = "-Xlint:all,-path,-classfile -Werror -proc:none \
    -cp conformance/java/target/dependency/* -d conformance/java/target/tables \
    crates/engine/src/config/tables/Generate.java";

pub fn all(build: Build) -> Result<()> {
    // First, so that a missing browser is reported before minutes of compiling.
    tools::chromium()?;
    tools::firefox()?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --workspace --all-targets --locked -- --deny warnings"))?;
    lint_java()?;
    if let Ok(actionlint) = which::which("actionlint") {
        run(&mut tools::command(actionlint, ".github/workflows/pages.yml"))?;
    }
    run(&mut cargo("test --workspace --locked"))?;
    run(&mut tools::command(
        "node",
        "--test tests/strings/catalogue.test.js tests/strings/course.test.js tests/styles.test.js \
         tests/manual.test.js",
    ))?;
    run(&mut npx("prettier --check .")?)?;
    run(&mut npx("eslint --max-warnings 0")?)?;
    browser(build, &[])?;
    firefox()?;
    // Last, because it reads the declarations that building the site generates.
    run(&mut npx("tsc")?)
}

/// Only recording real Kafka needs Java, so a machine without it is told and goes on.
fn lint_java() -> Result<()> {
    let Ok(maven) = which::which("mvn") else {
        eprintln!("The Java sources were not linted: that needs Maven and a Java 17 JDK.");
        return Ok(());
    };
    run(tools::command(maven, "--quiet --batch-mode package").current_dir("conformance/java"))?;
    run(&mut tools::command("javac", LINT_TABLE_GENERATOR))
}

pub fn browser(build: Build, playwright_args: &[OsString]) -> Result<()> {
    dist::build(build)?;
    run(&mut cargo("build --package highwater"))?;
    let mut test = playwright("playwright.config.js")?;
    test.env("HIGHWATER_CLI", tools::target_dir().join("debug/highwater"));
    run(test.args(playwright_args))
}

/// The main flows in Firefox, on the site as it was last built.
fn firefox() -> Result<()> {
    let mut test = tools::node("--test tests/firefox/flows.js")?;
    run(test.env("FIREFOX", tools::firefox()?).env("HIGHWATER_URL", serve::in_background()?))
}

/// Playwright, pointed at a browser and at dist/ on a port of its own.
pub fn playwright(config: &str) -> Result<Command> {
    let mut command = npx(&format!("playwright test --config {config}"))?;
    command.env("CHROMIUM", tools::chromium()?).env("HIGHWATER_URL", serve::in_background()?);
    Ok(command)
}
