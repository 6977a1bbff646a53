//! Writes the static site. Every reference in it is relative, so it works under any path.

use crate::tools::{self, WASM_TARGET};
use crate::{course, manual};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use wasm_bindgen_cli_support::Bindgen;

pub const DIST: &str = "dist";
/// What the build makes for the JavaScript in www/ to import.
const GENERATED: &str = "www/generated";

/// The Rust features that the wasm32 target has on by default.
const WASM_FEATURES: [&str; 6] = [
    "bulk-memory",
    "multivalue",
    "mutable-globals",
    "nontrapping-float-to-int",
    "reference-types",
    "sign-ext",
];

/// Alike functions have alike names, and gzip finds their repetition when they are side by side.
const WASM_OPT: [&str; 3] = ["-Oz", "--reorder-functions-by-name", "--strip-debug"];

/// Each folder whose files are copied, and its place in the site.
const COPIED: [(&str, &str); 10] = [
    ("www/static", ""),
    ("www/package", ""),
    ("www/examples", "examples"),
    ("glossary", "glossary"),
    ("lessons", "lessons"),
    ("lessons/challenges", "lessons/challenges"),
    ("lessons/drills", "lessons/drills"),
    ("lessons/ja", "lessons/ja"),
    ("lessons/ja/drills", "lessons/ja/drills"),
    ("lessons/ja/challenges", "lessons/ja/challenges"),
];

/// The site and the npm package must both carry these.
const LEGAL: [&str; 2] = ["LICENSE", "NOTICE"];

/// These may meet in one page, where they must share the one wasm instance.
const SHARING_ENTRIES: &str = "www/highwater.js www/engine.js www/engine-node.js www/frame.js";
/// Each of these is one file, which needs no other to start.
const WHOLE_ENTRIES: &str = "www/page.js www/import-worker.js www/offline-page.js";
/// The encoders of videos and GIFs, which the other entries fetch only when one is saved.
const CAMERA: &str = "camera.js";

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    /// Runs nearly as fast, and is several times as large to download.
    Quick,
    /// What is shipped.
    Optimised,
}

pub fn build(build: Build) -> Result<()> {
    let compiled = compile(build)?;
    for folder in [DIST, GENERATED] {
        if Path::new(folder).exists() {
            fs::remove_dir_all(folder)?;
        }
    }
    for (from, to) in COPIED {
        copy(from, &Path::new(DIST).join(to))?;
    }
    for file in LEGAL {
        fs::copy(file, Path::new(DIST).join(file))?;
    }
    bind(&compiled.join("highwater_web_wasm.wasm"), "highwater_web", build)?;
    // A module of its own, which only an import or an export fetches.
    bind(&compiled.join("highwater_import_web.wasm"), "importer", build)?;
    bundle()?;
    write_japanese_catalogue()?;
    course::write_contents()?;
    manual::render()
}

/// Writes the npm package into the site. www/package/package.json says what it holds.
pub fn pack() -> Result<()> {
    tools::run(tools::npm("pack --silent")?.current_dir(DIST))
}

/// Builds both wasm modules in one go, so that what they share is compiled once. Returns their folder.
fn compile(build: Build) -> Result<PathBuf> {
    let profile = if build == Build::Quick { "wasm-quick" } else { "wasm" };
    // Its own folder, because the wasm toolchain may be another Rust than the native one.
    let target_dir = tools::target_dir().join("wasm");
    let mut cargo =
        tools::wasm_cargo("build --package highwater-web-wasm --package highwater-import-web")?;
    cargo.args(["--target", WASM_TARGET, "--profile", profile, "--target-dir"]).arg(&target_dir);
    tools::run(&mut cargo)?;
    Ok(target_dir.join(WASM_TARGET).join(profile))
}

/// Puts a module's JavaScript where www/ imports it from, and its wasm in the site.
fn bind(compiled: &Path, name: &str, build: Build) -> Result<()> {
    Bindgen::new()
        .input_path(compiled)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .generate(GENERATED)?;
    let wasm = format!("{DIST}/{name}_bg.wasm");
    fs::rename(format!("{GENERATED}/{name}_bg.wasm"), &wasm)?;
    if build == Build::Optimised {
        let features = WASM_FEATURES.map(|feature| format!("--enable-{feature}"));
        tools::run(tools::wasm_opt()?.args(features).args(WASM_OPT).args([&wasm, "-o", &wasm]))?;
    }
    Ok(())
}

/// Styles travel inside the JavaScript, so they are there before the first paint and need no
/// permission from a host's content security policy.
fn bundle() -> Result<()> {
    let mut sheets = files_in("www/styles")?;
    // It comes first because it puts the cascade's layers in order.
    sheets.sort_by_key(|sheet| !sheet.ends_with("base.css"));
    let joined = sheets.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    fs::write(format!("{GENERATED}/styles.css"), joined)?;
    esbuild(&format!(
        "styles={GENERATED}/styles.css highwater=www/static/highwater.css \
         --outdir={GENERATED} --allow-overwrite"
    ))?;
    let scripts =
        format!("--bundle --format=esm --loader:.css=text --external:node:* --outdir={DIST}");
    esbuild(&format!("www/{CAMERA} {scripts}"))?;
    let scripts = format!("{scripts} --external:*/{CAMERA}");
    esbuild(&format!("{SHARING_ENTRIES} {scripts} --splitting"))?;
    esbuild(&format!("{WHOLE_ENTRIES} {scripts}"))
}

fn esbuild(args: &str) -> Result<()> {
    tools::run(&mut tools::npx(&format!("esbuild {args} --minify --log-level=warning"))?)
}

/// Every catalogue in one file, so that Japanese costs one request.
fn write_japanese_catalogue() -> Result<()> {
    let mut catalogue = serde_json::Map::new();
    for file in files_in("locales/ja")? {
        let part = serde_json::from_str::<serde_json::Map<_, _>>(&fs::read_to_string(&file)?);
        catalogue.extend(part.with_context(|| format!("reading {}", file.display()))?);
    }
    fs::create_dir_all(format!("{DIST}/locales"))?;
    Ok(fs::write(format!("{DIST}/locales/ja.json"), serde_json::to_string(&catalogue)?)?)
}

fn copy(from: &str, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for file in files_in(from)? {
        fs::copy(&file, to.join(file.strip_prefix(from)?))?;
    }
    Ok(())
}

pub fn files_in(folder: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("reading {folder}"))? {
        files.push(entry?.path());
    }
    files.retain(|path| path.is_file());
    files.sort();
    Ok(files)
}
