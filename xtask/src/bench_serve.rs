//! Measures `highwater serve` beside real Kafka: one after the other, under the same load.

use crate::server::Server;
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// The brokers are the controllers too, which spares Kafka three JVMs.
const CLUSTER: &str = "cluster brokers=3 controllers=3 combined\n";
const NODES: usize = 3;
const TOPIC: &str =
    "--create --topic load --partitions 3 --replication-factor 3 --config min.insync.replicas=2";
const RECORDS: u32 = 500_000;
const LOAD: &str = "--topic load --record-size 100 --throughput -1 --command-property acks=all";
/// Those of Kafka's own `kafka-server-start.sh`.
const SERVER_FLAGS: &str = "-Xmx1G -Xms1G -server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 \
    -XX:InitiatingHeapOccupancyPercent=35 -XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15";
const PATIENCE: Duration = Duration::from_secs(120);

struct Cluster {
    servers: Vec<Server>,
    bootstrap_servers: String,
    ready_in: Duration,
}

struct Figures {
    ready_ms: f64,
    megabytes_when_ready: f64,
    megabytes_after_load: f64,
    records_a_second: f64,
}

pub fn measure() -> Result<()> {
    let program = tools::highwater("build --release --package highwater", "release")?;
    tools::fetch_kafka()?;
    let directory = tempfile::tempdir()?;
    let ours = load(&start_highwater(&program, directory.path())?)?;
    let kafka = load(&start_kafka(directory.path())?)?;

    println!("{:<24}{:>10}{:>10}{:>10}  Target", "", "Highwater", "Kafka", "Ratio");
    let row = |name: &str, figure: fn(&Figures) -> f64, target: &str| {
        let (ours, kafka) = (figure(&ours), figure(&kafka));
        println!("{name:<24}{ours:>10.0}{kafka:>10.0}{:>10.3}  {target}", ours / kafka);
    };
    row("Ready, ms", |it| it.ready_ms, "a ratio of 0.05 or less");
    row("Memory when ready, MB", |it| it.megabytes_when_ready, "a ratio of 0.1 or less");
    row("Memory after load, MB", |it| it.megabytes_after_load, "a ratio of 0.1 or less");
    row("Records a second", |it| it.records_a_second, "50000 or more");
    Ok(())
}

fn start_highwater(program: &Path, directory: &Path) -> Result<Cluster> {
    let script = directory.join("cluster.hw");
    fs::write(&script, CLUSTER)?;
    let start = Instant::now();
    let (server, bootstrap_servers) = Server::highwater(program, &script, Stdio::inherit())?;
    Ok(Cluster { servers: vec![server], bootstrap_servers, ready_in: start.elapsed() })
}

fn start_kafka(directory: &Path) -> Result<Cluster> {
    let addresses = free_addresses(2 * NODES)?;
    let (brokers, controllers) = addresses.split_at(NODES);
    let nodes = (0..NODES).map(|id| format_node(directory, id, &brokers[id], controllers));
    let nodes = nodes.collect::<Result<Vec<_>>>()?;

    let start = Instant::now();
    let mut servers = Vec::new();
    for properties in &nodes {
        let log = File::create(properties.with_extension("log"))?;
        let mut kafka = java(SERVER_FLAGS);
        kafka.arg("kafka.Kafka").arg(properties).stdout(log.try_clone()?).stderr(log);
        servers.push(Server::start(&mut kafka)?);
    }
    for (server, properties) in servers.iter_mut().zip(&nodes) {
        loop {
            let log = fs::read_to_string(properties.with_extension("log"))?;
            if log.contains("Kafka Server started") {
                break;
            }
            ensure!(
                server.is_running()? && start.elapsed() < PATIENCE,
                "{log}\nKafka did not start"
            );
            thread::sleep(Duration::from_millis(20));
        }
    }
    Ok(Cluster { servers, bootstrap_servers: brokers.join(","), ready_in: start.elapsed() })
}

fn free_addresses(count: usize) -> io::Result<Vec<String>> {
    let listeners = (0..count).map(|_| TcpListener::bind("127.0.0.1:0"));
    let listeners = listeners.collect::<io::Result<Vec<_>>>()?;
    listeners.iter().map(|it| Ok(it.local_addr()?.to_string())).collect()
}

/// Returns the file with its properties.
fn format_node(
    directory: &Path,
    id: usize,
    broker: &str,
    controllers: &[String],
) -> Result<PathBuf> {
    let voters =
        Vec::from_iter(controllers.iter().enumerate().map(|(id, at)| format!("{id}@{at}")));
    let data = directory.join(format!("node-{id}"));
    let lines = [
        format!("node.id={id}"),
        "process.roles=broker,controller".into(),
        format!("listeners=PLAINTEXT://{broker},CONTROLLER://{}", controllers[id]),
        "controller.listener.names=CONTROLLER".into(),
        format!("controller.quorum.voters={}", voters.join(",")),
        format!("log.dirs={}", data.display()),
    ];
    let properties = data.with_extension("properties");
    fs::write(&properties, lines.join("\n"))?;
    let mut format = tool("kafka.tools.StorageTool format --cluster-id SGlnaHdhdGVyQmVuY2gwMQ");
    tools::run(format.arg("--config").arg(&properties).stdout(Stdio::null()))?;
    Ok(properties)
}

fn load(cluster: &Cluster) -> Result<Figures> {
    let megabytes = || -> Result<f64> {
        let bytes = cluster.servers.iter().map(Server::resident_bytes).sum::<Result<u64>>()?;
        Ok(bytes as f64 / 1e6)
    };
    let megabytes_when_ready = megabytes()?;
    let address = format!("--bootstrap-server {}", cluster.bootstrap_servers);
    tools::run(&mut tool(&format!("org.apache.kafka.tools.TopicCommand {address} {TOPIC}")))?;

    let main = "org.apache.kafka.tools.ProducerPerformance";
    let mut producer = tool(&format!("{main} {address} --num-records {RECORDS} {LOAD}"));
    let output = String::from_utf8(producer.stderr(Stdio::inherit()).output()?.stdout)?;
    // It counts only the records that were acknowledged.
    let total =
        output.lines().last().and_then(|it| it.strip_prefix(&format!("{RECORDS} records sent, ")));
    let (rate, _) = total
        .and_then(|it| it.split_once(" records/sec"))
        .with_context(|| format!("{output}\nnot every record was acknowledged"))?;
    Ok(Figures {
        ready_ms: cluster.ready_in.as_secs_f64() * 1e3,
        megabytes_when_ready,
        megabytes_after_load: megabytes()?,
        records_a_second: rate.parse()?,
    })
}

fn tool(main_and_args: &str) -> Command {
    java(&format!("-Xmx512M -Dorg.slf4j.simpleLogger.defaultLogLevel=error {main_and_args}"))
}

fn java(args: &str) -> Command {
    tools::command("java", &format!("-cp {} -Duser.language=en {args}", tools::KAFKA_JARS))
}
