//! Where scripts and their recordings live.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use highwater_syntax::{self as syntax, Statement};
use sha2::{Digest, Sha256};

use crate::recordable;
use crate::recording::Recording;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn lessons() -> PathBuf {
    root().with_file_name("lessons")
}

pub struct Script {
    pub name: String,
    pub statements: Vec<Statement>,
    pub sha256: String,
    pub recording_path: PathBuf,
}

impl Script {
    /// Opens a file, or a script of the catalog by name: `NAME`, `lessons/NAME` or
    /// `generated/SEED`. One that is generated, or from elsewhere, has its recording beside it.
    pub fn open(name_or_path: &Path) -> Result<Self> {
        let scripts = root().join("scripts");
        let path = match name_or_path.strip_prefix("lessons") {
            _ if name_or_path.is_file() => name_or_path.canonicalize()?,
            Ok(lesson) => lessons().join(lesson).with_extension("hw"),
            Err(_) if name_or_path.starts_with("generated") => {
                root().join(name_or_path).with_extension("hw")
            }
            Err(_) => scripts.join(name_or_path).with_extension("hw"),
        };
        let text = fs::read_to_string(&path)
            .with_context(|| format!("cannot read the script {}", name_or_path.display()))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let statements = syntax::parse(&text).with_context(|| format!("{name} is malformed"))?;
        if path.parent() == Some(&lessons()) {
            return Ok(Self::lesson(&name, statements));
        }
        let recording_path = match path.starts_with(&scripts) {
            true => root().join("recordings").join(format!("{name}.json")),
            false => path.with_extension("json"),
        };
        Ok(Self { name, statements, sha256: digest(&text), recording_path })
    }

    /// A lesson is its commands and expectations. What it says, asks and shows never reaches Kafka,
    /// and must not count as the actions that times are measured from.
    fn lesson(name: &str, mut statements: Vec<Statement>) -> Self {
        statements.retain(|it| !it.command.only_presents());
        let commands: Vec<_> = statements.iter().map(|it| it.text.as_str()).collect();
        let name = format!("lessons/{name}");
        let recording_path = root().join("recordings").join(format!("{name}.json"));
        Self { name, sha256: digest(&commands.join("\n")), statements, recording_path }
    }

    pub fn all() -> Result<Vec<Self>> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(root().join("scripts"))?.chain(fs::read_dir(lessons())?) {
            paths.push(entry?.path());
        }
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "hw"));
        paths.sort();
        paths.iter().map(|path| Self::open(path)).collect()
    }

    /// Why a lesson has no recording, if it cannot have one. Any other script must have one.
    pub fn excuse(&self) -> Option<String> {
        recordable::obstacle(&self.statements).filter(|_| self.name.starts_with("lessons/"))
    }

    /// Fails unless the recording was made from exactly this script.
    pub fn recording(&self) -> Result<Recording> {
        let advice = format!("run `cargo xtask conform --record {}`", self.name);
        let json = fs::read_to_string(&self.recording_path)
            .with_context(|| format!("no recording: {advice}"))?;
        let recording: Recording = serde_json::from_str(&json)
            .with_context(|| format!("unreadable recording: {advice}"))?;
        ensure!(
            recording.script_sha256 == self.sha256,
            "stale recording, as the script has changed since: {advice}"
        );
        ensure!(!recording.runs.is_empty(), "the recording holds no run: {advice}");
        Ok(recording)
    }
}

/// A checkout that changes line endings does not make a recording stale.
pub fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text.replace("\r\n", "\n")))
}
