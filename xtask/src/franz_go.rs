//! Runs the integration tests of franz-go, a Kafka client in Go, against `highwater serve`.

use crate::server::Server;
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf, absolute};
use std::process::Stdio;

const MODULE: &str = "github.com/twmb/franz-go@v1.22.5";
/// Its default is 500,000, which its longest tests copy from topic to topic several times over.
const RECORDS: &str = "20000";

/// Without `names`, every test runs that needs a broker.
pub fn test(names: &[&str]) -> Result<()> {
    let highwater = tools::highwater("build --package highwater", "debug")?;
    let directory = absolute(tools::target_dir().join("franz-go"))?;
    fs::create_dir_all(&directory)?;
    let (suite, script) = (directory.join("kgo.test"), directory.join("cluster.hw"));
    fs::write(&script, "cluster brokers=3\n")?;
    let package = download(&directory)?.join("pkg/kgo");
    tools::run(tools::command("go", "test -c -o").arg(&suite).current_dir(&package))?;

    let mut tests = tests_with_a_broker(&package)?;
    tests.retain(|test| names.is_empty() || names.contains(&test.as_str()));
    ensure!(!tests.is_empty(), "franz-go has no such test that needs a broker");
    let path = directory.join("output.log");
    let log = File::create(&path)?;
    let (_server, seeds) = Server::highwater(&highwater, &script, log.try_clone()?.into())?;
    let args = format!("-test.v -test.timeout 15m -test.run ^({})$", tests.join("|"));
    let mut suite = tools::command(&suite, &args);
    suite.current_dir(&package).envs([("KGO_SEEDS", &*seeds), ("KGO_TEST_RECORDS", RECORDS)]);
    let outcome = tools::run(suite.stdout(log.try_clone()?).stderr(log));

    let output = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
    output.lines().filter(|it| it.trim_start().starts_with("--- ")).for_each(|it| println!("{it}"));
    let [passed, skipped] =
        ["PASS", "SKIP"].map(|it| output.matches(&format!("\n--- {it}: ")).count());
    println!("Of {} tests, {passed} passed and {skipped} skipped themselves", tests.len());
    outcome.with_context(|| format!("see {}", path.display()))
}

/// Returns the module's folder in Go's cache.
fn download(directory: &Path) -> Result<PathBuf> {
    let mut go = tools::command("go", &format!("mod download -json {MODULE}"));
    let answer = go.current_dir(directory).stderr(Stdio::inherit()).output();
    let answer = answer.context("franz-go's tests need Go: https://go.dev/dl")?;
    let module: serde_json::Value = serde_json::from_slice(&answer.stdout)?;
    Ok(module["Dir"].as_str().with_context(|| format!("no franz-go: {module}"))?.into())
}

/// Those that call `newTestClient`, which reads `KGO_SEEDS`. The others test the client alone.
fn tests_with_a_broker(package: &Path) -> Result<Vec<String>> {
    let mut tests = Vec::new();
    for entry in fs::read_dir(package)? {
        let path = entry?.path();
        if path.to_string_lossy().ends_with("_test.go") {
            let source = fs::read_to_string(path)?;
            let functions = source.split("\nfunc ").filter_map(|it| it.split_once('('));
            let wanted = functions
                .filter(|(name, body)| name.starts_with("Test") && body.contains("newTestClient("));
            tests.extend(wanted.map(|(name, _)| name.to_owned()));
        }
    }
    tests.sort();
    Ok(tests)
}
