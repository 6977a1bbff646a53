//! Each module of the engine uses only those below it, so that it can be read without those above.

use std::fs;
use std::path::Path;

/// From the ground up.
const MODULES: &[&str] = &[
    "vocabulary/time",
    "vocabulary/ids",
    "vocabulary/random",
    "vocabulary/collections",
    "vocabulary/config",
    "vocabulary/metadata",
    "vocabulary/errors",
    "vocabulary/internal_topics",
    "vocabulary/log",
    "vocabulary/protocol",
    "vocabulary/sockets",
    "vocabulary/channels",
    "vocabulary/record_locks",
    "vocabulary/specs",
    "vocabulary/actions",
    "vocabulary/notes",
    "vocabulary/observations",
    "vocabulary/timers",
    "vocabulary/metrics",
    "vocabulary/sabotage",
    "kernel",
    "roles/raft",
    "roles/controller",
    "roles/controller_client",
    "roles/replica",
    "roles/coordinator",
    "roles/assignors",
    "roles/share",
    "roles/group",
    "roles/txn",
    "roles/broker",
    "roles/server",
    "roles/client",
    "world",
];

/// The files that only list a layer's modules, and the tests that watch a whole world.
const ABOVE_THE_LAYERS: &[&str] = &["lib.rs", "vocabulary/mod.rs", "roles/mod.rs", "transcripts"];

/// The place in `MODULES` of the module that a path such as `roles/raft/leader` is in.
fn height(path: &Path) -> Option<usize> {
    MODULES.iter().position(|module| path.starts_with(module))
}

/// The same for a path that follows `crate::`. The vocabulary's modules are named from the root.
fn height_of_import(import: &str) -> Option<usize> {
    let path = import.replace("::", "/");
    height(Path::new(&path)).or(height(&Path::new("vocabulary").join(path)))
}

/// What is wrong with the imports of the file at this path under `src`.
fn faults(file: &Path, source: &str) -> Vec<String> {
    let Some(own) = height(&file.with_extension("")) else {
        return vec![format!("{} is in no listed module", file.display())];
    };
    let is_module_root =
        [".rs", "/mod.rs"].iter().any(|end| file == Path::new(&[MODULES[own], end].concat()));
    let mut faults = Vec::new();
    for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
        let imports = line.split("crate::").skip(1).map(|rest| {
            rest.split(|it: char| !(it.is_alphanumeric() || "_:".contains(it))).next().unwrap()
        });
        let points_up =
            imports.map(height_of_import).any(|used| used.is_none_or(|used| used > own));
        let may_leave_module =
            line.contains("super::super") || is_module_root && line.starts_with("use super");
        if points_up || may_leave_module {
            faults.push(format!("{}: {}", file.display(), line.trim()));
        }
    }
    faults
}

#[test]
fn no_module_uses_one_above_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut found, mut files_read) = (Vec::new(), 0);
    for entry in walkdir::WalkDir::new(&src) {
        let entry = entry.unwrap();
        let file = entry.path().strip_prefix(&src).unwrap();
        let is_exempt = ABOVE_THE_LAYERS.iter().any(|it| file.starts_with(it));
        if file.extension().is_some_and(|it| it == "rs") && !is_exempt {
            found.extend(faults(file, &fs::read_to_string(entry.path()).unwrap()));
            files_read += 1;
        }
    }
    assert!(files_read > MODULES.len());
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn every_way_of_reaching_upwards_is_found() {
    let in_raft = |source| faults(Path::new("roles/raft/mod.rs"), source).len();
    assert_eq!(
        in_raft("use crate::kernel::Context;\nuse crate::protocol::{Request, Response};"),
        0
    );
    assert_eq!(in_raft("use crate::roles::controller::Controller;"), 1);
    assert_eq!(in_raft("fn peek(world: &crate::World) {}"), 1);
    assert_eq!(in_raft("use crate::{inspect::Host, kernel::Context};"), 1);
    assert_eq!(in_raft("use super::broker::Broker;"), 1);
    assert_eq!(faults(Path::new("roles/quota/mod.rs"), "").len(), 1);
}
