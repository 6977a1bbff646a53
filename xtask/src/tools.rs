//! Finds the programs that the tasks run, and fetches the ones that can be fetched.

use anyhow::{Context, Result, bail, ensure};
use std::env;
use std::path::{Path, PathBuf, absolute};
use std::process::Command;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
pub const KAFKA_JARS: &str = "conformance/java/target/dependency/*";
const PYTHON_PREFIX: &str = ".tools/python";
const CONDA_PREFIX: &str = ".tools/rust";
const CONDA_PACKAGES: [&str; 3] =
    ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0", "binaryen"];

pub fn line(command: &Command) -> String {
    let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
    words.join(" ".as_ref()).display().to_string()
}

pub fn run(command: &mut Command) -> Result<()> {
    let line = line(command);
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("could not start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed");
    Ok(())
}

pub fn command(program: impl AsRef<Path>, args: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.args(args.split_whitespace());
    command
}

pub fn cargo(args: &str) -> Command {
    command(env!("CARGO"), args)
}

/// A linter that not every contributor needs. A machine without it is told, and goes on.
pub fn optional(program: &str, checked: &str) -> Option<PathBuf> {
    let found = which::which(program).ok();
    if found.is_none() {
        eprintln!("`{program}` is not installed, so {checked} were not checked.");
    }
    found
}

/// Where cargo puts what it builds.
pub fn target_dir() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or("target".into(), PathBuf::from)
}

/// The command to test or measure: $HIGHWATER, or the one that `build` puts in `profile`.
pub fn highwater(build: &str, profile: &str) -> Result<PathBuf> {
    if let Some(path) = env::var_os("HIGHWATER") {
        return Ok(absolute(which::which(path).context("HIGHWATER does not name a program")?)?);
    }
    run(&mut cargo(build))?;
    Ok(absolute(target_dir().join(profile).join("highwater"))?)
}

/// Builds and lints the recorder's Java, which also fetches [`KAFKA_JARS`].
pub fn fetch_kafka() -> Result<()> {
    let maven = which::which("mvn").context("Kafka needs Maven and a Java 17 JDK")?;
    run(&mut command(maven, "--quiet --batch-mode --file conformance/java package"))
}

/// A Python of the project's own, with the packages that the file `requirements` lists.
pub fn python(requirements: &str) -> Result<Command> {
    let pip = Path::new(PYTHON_PREFIX).join("bin/pip");
    if !pip.exists() {
        run(command("python3", "-m venv").arg(PYTHON_PREFIX))
            .context("Python needs its venv module; run `sudo apt-get install python3-venv`")?;
    }
    run(command(&pip, "install --quiet --disable-pip-version-check --requirement")
        .arg(requirements))?;
    Ok(Command::new(pip.with_file_name("python")))
}

/// A cargo that can build for wasm32.
pub fn wasm_cargo(args: &str) -> Result<Command> {
    if has_wasm_target()? {
        return Ok(cargo(args));
    }
    let bin = absolute(CONDA_PREFIX)?.join("bin");
    if !bin.join("cargo").exists() {
        if which::which("micromamba").is_err() {
            let add = format!("target add {WASM_TARGET}");
            run(&mut command("rustup", &add))
                .with_context(|| format!("Rust's wasm target is missing; run `rustup {add}`"))?;
            return Ok(cargo(args));
        }
        let mut create = command("micromamba", "create --yes --quiet --channel conda-forge");
        run(create.arg("--prefix").arg(absolute(CONDA_PREFIX)?).args(CONDA_PACKAGES))?;
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let mut cargo = command(bin.join("cargo"), args);
    cargo.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
    Ok(cargo)
}

fn has_wasm_target() -> Result<bool> {
    let libdir = command("rustc", "--print target-libdir --target").arg(WASM_TARGET).output()?;
    Ok(Path::new(String::from_utf8(libdir.stdout)?.trim()).is_dir())
}

/// Binaryen's optimiser: conda-forge's if it came with Rust, else npm's.
pub fn wasm_opt() -> Result<Command> {
    let conda = Path::new(CONDA_PREFIX).join("bin/wasm-opt");
    if conda.exists() {
        return Ok(Command::new(conda));
    }
    Ok(command(node_program("npx")?, "--yes --package binaryen@121 wasm-opt"))
}

/// Runs a program from package.json.
pub fn npx(args: &str) -> Result<Command> {
    install_packages()?;
    Ok(command(node_program("npx")?, &format!("--no -- {args}")))
}

/// Runs a script that may import from package.json.
pub fn node(args: &str) -> Result<Command> {
    install_packages()?;
    Ok(command(node_program("node")?, args))
}

fn install_packages() -> Result<()> {
    let modified = |path| Path::new(path).metadata().and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        run(&mut npm("ci --no-audit --no-fund")?)?;
    }
    Ok(())
}

pub fn npm(args: &str) -> Result<Command> {
    Ok(command(node_program("npm")?, args))
}

fn node_program(name: &str) -> Result<PathBuf> {
    which::which(name).context("Node.js 20 or later is needed: https://nodejs.org/en/download")
}

/// A stock Firefox: $FIREFOX, or one on PATH.
pub fn firefox() -> Result<PathBuf> {
    if let Some(path) = env::var_os("FIREFOX") {
        return which::which(path).context("FIREFOX does not name a program");
    }
    let names = ["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"];
    names.into_iter().find_map(|name| which::which(name).ok()).context(
        "the browser tests need Firefox; run `sudo apt-get install firefox-esr`, or set FIREFOX to its path",
    )
}

/// The browser for most tests: $CHROMIUM, one on PATH, or the one that Playwright downloads.
pub fn chromium() -> Result<PathBuf> {
    if let Some(path) = env::var_os("CHROMIUM") {
        return which::which(path).context("CHROMIUM does not name a program");
    }
    // The headless shell opens a page in less than half the time, as it has no window to fill.
    let names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
    if let Some(path) = names.into_iter().find_map(|name| which::which(name).ok()) {
        return Ok(path);
    }
    if run(&mut npx("playwright install --no-shell chromium")?).is_err() {
        bail!(
            "the browser tests need Chromium; run `sudo apt-get install chromium`, or set CHROMIUM to its path"
        );
    }
    let ask = "require('@playwright/test').chromium.executablePath()";
    let answer = command(node_program("node")?, "--print").arg(ask).output()?;
    Ok(String::from_utf8(answer.stdout)?.trim().into())
}
