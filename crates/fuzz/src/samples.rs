//! What fuzzing starts from: the project's own scripts, the importer's test files, and real requests.

use std::fs;
use std::path::Path;

use highwater_syntax as syntax;

/// What a shell does to a command, which the scripts have little of.
const SHELL: &str = r#"export B=${B:-localhost:9092}; kafka-topics.sh --bootstrap-server "$B" --list
echo 'a:1' | kafka-console-producer.sh --topic orders --property parse.key=true
docker exec -it k sh -c 'kafka-topics --create --topic "t$N"'
kubectl exec -n a k-0 -- bin/kafka-get-offsets.sh --topic orders
kafka-reassign-partitions.sh --execute --reassignment-json-file /dev/stdin <<< '{"partitions":[]}'"#;

pub fn scripts() -> Vec<Vec<u8>> {
    files(&["tests/scenarios", "tests/transcripts", "lessons"], ".hw")
}

/// Requests that real clients have sent to `highwater serve`, without their lengths.
pub fn frames() -> Vec<Vec<u8>> {
    let lines = include_str!("../frames.hex").lines();
    lines.map(|line| hex::decode(line).expect("a frame in hexadecimal")).collect()
}

pub fn kafka_files() -> Vec<Vec<u8>> {
    files(&["crates/import/tests/vectors"], "")
}

/// The calls of Kafka's tools in the other samples.
pub fn commands() -> Vec<Vec<u8>> {
    let samples = [scripts(), kafka_files()].concat();
    let statements = samples
        .iter()
        .flat_map(|it| syntax::parse(&String::from_utf8_lossy(it)).unwrap_or_default());
    let calls = statements.filter(|it| matches!(it.command, syntax::Command::Tool { .. }));
    let shell = SHELL.lines().cycle().take(100).map(Vec::from);
    calls.map(|call| call.text.into_bytes()).chain(shell).collect()
}

fn files(folders: &[&str], ending: &str) -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut waiting: Vec<_> = folders.iter().map(|folder| root.join(folder)).collect();
    let mut paths = Vec::new();
    while let Some(path) = waiting.pop() {
        let name = path.to_string_lossy();
        match fs::read_dir(&path) {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.expect("a sample").path())),
            Err(_) if name.ends_with(".expect") || name.ends_with(".tsv") => {}
            Err(_) => paths.extend(name.ends_with(ending).then(|| path.clone())),
        }
    }
    paths.sort();
    paths.iter().map(|path| fs::read(path).expect("a sample")).collect()
}
