//! Fetches Kafka, builds the Java module, and starts JVMs as cheaply as they can be started.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result};
use highwater_syntax as syntax;

use super::process::{self, Process};
use super::{network, runner};
use crate::catalog;
use crate::kafka_tool::JVM_FLAGS;
use crate::recording::Backoff;

/// Loads the classes that most runs need, to fill the class-data archive.
const TRAINING: &str = "
cluster brokers=2 controllers=1
topic t assignment=1:2
producer p topic=t
consumer c topics=t commit=after auto.offset.reset=earliest
send p
wait until committed c/t-0 == 1
set t min.insync.replicas=1
kafka-metadata-quorum.sh describe --status
kafka-reassign-partitions.sh --list
stop b1
start b1
wait until leader t-0 == 2
wait until isr t-0 == 1,2
";

pub struct Java {
    target: PathBuf,
    class_path: String,
    /// Each JVM lists the classes it loads, instead of using the archive.
    training: bool,
}

impl Java {
    pub fn prepare() -> Result<Self> {
        network::check_privileges()?;
        let module = catalog::root().join("java");
        let target = module.join("target");
        let (jar, archive) = (target.join("conformance.jar"), target.join("classes.jsa"));
        let class_path = format!("{}:{}/dependency/*", jar.display(), target.display());
        let mut java = Self { target, class_path, training: true };
        if newest(&archive)? < newest(&module.join("src"))?.max(newest(&module.join("pom.xml"))?) {
            println!("Fetching Kafka and building the Java clients");
            let mut maven = Command::new("mvn");
            process::run(maven.args(["-q", "-B", "clean", "package"]).current_dir(&module), "")
                .context("recording needs Maven and a Java 17 JDK")?;
            println!("Archiving Kafka's classes, so that its JVMs start faster");
            java.archive_classes(&archive)?;
        }
        java.training = false;
        Ok(java)
    }

    fn archive_classes(&self, archive: &Path) -> Result<()> {
        let directory = tempfile::tempdir()?;
        runner::run(&syntax::parse(TRAINING)?, self, directory.path(), Backoff::Capped)?;
        let (mut seen, mut merged) = (HashSet::new(), String::new());
        for entry in fs::read_dir(directory.path())? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "classes") {
                // A killed JVM may leave its last line unfinished.
                for line in fs::read_to_string(path)?.split_inclusive('\n') {
                    let class = line.split(" id: ").next().unwrap_or(line).trim_end();
                    if line.ends_with('\n') && seen.insert(class.to_owned()) {
                        merged.extend([class, "\n"]);
                    }
                }
            }
        }
        let list = self.target.join("classes.txt");
        fs::write(&list, merged)?;
        let mut dump = Command::new("java");
        dump.args(["-Xshare:dump", "-Xlog:disable", "-cp", &self.class_path])
            .arg(format!("-XX:SharedClassListFile={}", list.display()))
            .arg(format!("-XX:SharedArchiveFile={}", archive.display()));
        process::run(&mut dump, "")
    }

    pub fn kafka_version(&self) -> Result<String> {
        let version = fs::read_dir(self.target.join("dependency"))?.flatten().find_map(|jar| {
            let name = jar.file_name().into_string().ok()?;
            Some(name.strip_prefix("kafka-clients-")?.strip_suffix(".jar")?.to_owned())
        });
        version.context("Kafka's jars are missing")
    }

    /// A JVM in `namespace` that logs to a new file in the run's `directory`, named after `label`.
    pub fn command(
        &self,
        namespace: &str,
        directory: &Path,
        label: &str,
        main: &str,
    ) -> Result<Command> {
        let log = next_log(directory, label);
        let mut command = Process::command(namespace, "java");
        command
            .args(JVM_FLAGS)
            // As in Kafka's own scripts. What the console consumer prints depends on it.
            .args(
                label
                    .starts_with("kafka-console-")
                    .then_some("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"),
            )
            .arg(format!("-Dorg.slf4j.simpleLogger.logFile={}", log.display()))
            .arg(format!("-Djdk.net.hosts.file={}", network::hosts_file(directory).display()))
            .arg(match self.training {
                true => format!("-XX:DumpLoadedClassList={}.classes", log.display()),
                false => format!("-XX:SharedArchiveFile={}/classes.jsa", self.target.display()),
            })
            .args(["-cp", &self.class_path, main])
            .current_dir(directory)
            .stderr(fs::File::create(log.with_extension("err"))?);
        fs::File::create(log)?;
        Ok(command)
    }
}

/// The files that the JVMs with this label log to, one after another.
pub fn logs(directory: &Path, label: &str) -> impl Iterator<Item = PathBuf> {
    (1u64..).map(move |life| directory.join(format!("{label}.{life}.log")))
}

/// The file that the next JVM with this label will log to.
pub fn next_log(directory: &Path, label: &str) -> PathBuf {
    logs(directory, label).find(|log| !log.exists()).expect("some number is unused")
}

/// When anything under `path` last changed.
fn newest(path: &Path) -> Result<Option<SystemTime>> {
    if !path.is_dir() {
        return Ok(path.metadata().and_then(|file| file.modified()).ok());
    }
    fs::read_dir(path)?.try_fold(None, |latest, entry| Ok(latest.max(newest(&entry?.path())?)))
}
