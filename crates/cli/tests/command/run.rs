//! `highwater run`, as a shell sees it.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

/// The exit code, standard output and standard error.
fn highwater(args: &[&str], input: &[u8]) -> (i32, String, String) {
    let mut child = Command::new(env!("CARGO_BIN_EXE_highwater"))
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn run(script: &str) -> (i32, String, String) {
    highwater(&["run", "-"], script.as_bytes())
}

fn json(script: &str, seed: &str) -> Value {
    serde_json::from_str(&highwater(&["run", "-", "--json", "--seed", seed], script.as_bytes()).1)
        .unwrap()
}

#[test]
fn a_passing_script_exits_0_and_prints_its_facts() {
    let (code, stdout, _) =
        run("topic orders assignment=2:1\nprint isr orders-0\nexpect leader orders-0 == 2");
    assert_eq!((code, &*stdout), (0, "isr orders-0 = 1,2\n"));
    assert_eq!(highwater(&["run", "../../tests/scenarios/basics/acks-1-loses.hw"], b"").0, 0);
}

#[test]
fn a_failed_expectation_exits_1() {
    let (code, _, stderr) = run("topic orders assignment=2:1\n\nexpect leader orders-0 == 1");
    assert_eq!(code, 1);
    assert!(stderr.starts_with("line 3: leader orders-0: expected 1, actual 2\n"), "{stderr}");
}

#[test]
fn a_malformed_line_exits_2_before_anything_runs() {
    let (code, stdout, stderr) = run("print brokers cluster\nkil b1");
    assert_eq!((code, &*stdout), (2, ""));
    assert_eq!(stderr, "line 2: unknown command `kil`. Did you mean `kill`?\n");
}

#[test]
fn a_refused_config_exits_2_with_kafkas_exception() {
    let (code, _, stderr) = run("producer p topic=t acks=2");
    assert_eq!(code, 2);
    assert!(stderr.starts_with("line 1: Kafka refuses this with ConfigException"), "{stderr}");
}

#[test]
fn a_failing_tool_or_a_warning_does_not_fail_the_run() {
    let (code, stdout, stderr) =
        run("topic t preallocate=true\nkafka-topics.sh --create --topic t");
    assert_eq!(code, 0);
    assert!(stdout.contains("Topic 't' already exists."), "{stdout}");
    assert!(stderr.contains("line 1: warning: `preallocate`"), "{stderr}");
}

#[test]
fn an_unreadable_file_exits_2() {
    assert_eq!(highwater(&["run", "missing.hw"], b"").0, 2);
    let (code, _, stderr) = highwater(&["run", "-"], b"say \xff");
    assert_eq!(code, 2);
    assert!(stderr.contains("UTF-8"), "{stderr}");
}

#[test]
fn the_seed_alone_decides_the_trace_hash() {
    let hash = |seed| json("topic t\nwait 5s", seed)["trace_hash"].as_str().unwrap().to_owned();
    assert_eq!(hash("7"), hash("7"));
    assert_ne!(hash("7"), hash("8"));
}

#[test]
fn json_tells_what_failed() {
    let report = json("expect brokers cluster > 3", "1");
    let failure = &report["output"][0];
    assert_eq!(report["result"], "failed");
    assert_eq!(
        (&failure["line"], &failure["expected"], &failure["actual"]),
        (&1.into(), &"> 3".into(), &"3".into())
    );
    assert_eq!(json("kil b1", "1")["output"][0]["suggestion"], "kill");
}

#[test]
fn events_are_told_in_sentences() {
    let (_, stdout, _) = highwater(&["run", "-", "--events"], b"kill b1\nwait 15s");
    assert!(
        stdout.contains("fences broker 1: no heartbeat for 9 s (broker.session.timeout.ms)"),
        "{stdout}"
    );
}

#[test]
fn a_sweep_waits_for_the_failover_that_its_script_has_begun() {
    let script = "topic orders assignment=1:2:3\nproducer shop topic=orders rate=5/s\n\
        cut b1 b2,b3\nwait 2s\nkill b1\nwait 3s";
    let args = ["sweep", "-", "--vary", "acks=1,all", "--seeds", "2", "--json"];
    let rows: Value = serde_json::from_str(&highwater(&args, script.as_bytes()).1).unwrap();
    assert_eq!([&rows[0]["lost"]["runs"], &rows[1]["lost"]["runs"]], [2, 0]);
}

const TWO_SCENES: &str = "scene One\ntopic a\nproducer p topic=a\nsend p 3\nwait 1m\nprint acked p\n\
    scene \"Two of them\"\ncluster brokers=2\ntopic b replicas=2\nproducer p topic=b\nprint acked p\n";

#[test]
fn each_scene_starts_afresh_and_the_first_fault_decides() {
    let (code, stdout, _) = run(TWO_SCENES);
    assert_eq!((code, &*stdout), (0, "# One\nacked p = 3\n# Two of them\nacked p = 0\n"));
    let report = json(TWO_SCENES, "1");
    assert_eq!(report["output"][2]["title"], "Two of them");
    assert!(report["time_ms"].as_u64().unwrap() < 60_000);

    let (code, stdout, _) = run(&["expect brokers cluster == 9\n", TWO_SCENES].concat());
    assert!(code == 1 && stdout.contains("# Two of them"));
    let (code, stdout, _) = run(&["kill b9\n", TWO_SCENES].concat());
    assert_eq!((code, &*stdout), (2, ""));
}

#[test]
fn a_command_about_one_cluster_asks_which_scene() {
    for command in ["check", "sweep", "export"] {
        let (code, _, stderr) = highwater(&[command, "-"], TWO_SCENES.as_bytes());
        assert!(code == 2 && stderr.contains("--scene 2  Two of them"), "{stderr}");
    }
    let export = |script: &str| highwater(&["export", "-", "--scene", "2"], script.as_bytes());
    let (code, files, _) = export(TWO_SCENES);
    assert!(code == 0 && files.contains("b2.properties") && !files.contains("b3.properties"));
    assert!(export(&[TWO_SCENES, "kill b9"].concat()).2.contains("line 12:"));
}

#[test]
fn a_drill_is_rehearsed_for_its_trainer() {
    let drill = "topic t\ncause Down\nkill b2\nrepair start b2\ndecoy Slow\n\
        goal Whole under-replicated cluster == 0\nwait 15s\ndrill Help\n";
    let (code, stdout, _) = run(drill);
    let told = "Seed 1 picks the cause “Down”.\nLeft alone: Not repaired. Not met: “Whole”. \
        Not met: “Every process is running, and no write fails”.\n\
        With its repair: Solved: the right cause, and a clean repair.\n";
    assert_eq!((code, &*stdout), (0, told));
    assert_eq!(run(&drill.replace("start b2", "heal b2")).0, 1);
    assert_eq!(json(drill, "2")["drills"][0]["repaired"], "won");

    let attempt = json(&format!("{drill}start b2\ndiagnose slow\nreveal"), "2");
    assert_eq!(attempt["output"][1]["grade"], "misdiagnosed");
}

const OUTAGE: &str =
    "topic orders assignment=1:2\nprint leader orders-0\nkill b1\nwait 15s\nprint leader orders-0";

#[test]
fn log_lines_come_in_order_of_time_among_the_other_output() {
    let (code, stdout, _) = highwater(&["run", "-", "--logs", "--events"], OUTAGE.as_bytes());
    let mut lines = stdout.lines();
    for expected in [
        "leader orders-0 = 1",
        "] b2 WARN [ReplicaFetcher replicaId=2, leaderId=1, fetcherId=0] Connection to node 1 ",
        "its session has timed out. (org.apache.kafka.controller.ReplicationControlManager)",
        "] b2 INFO [Broker id=2] Leader orders-0 ",
        "leader orders-0 = 2",
    ] {
        assert!(lines.any(|line| line.contains(expected)), "{expected} in {stdout}");
    }
    assert_eq!(code, 0);
    assert!(!highwater(&["run", "-", "-ee"], OUTAGE.as_bytes()).1.contains("Connection to node"));
}

#[test]
fn json_has_log_lines_on_request() {
    assert_eq!(json(OUTAGE, "1")["logs"], serde_json::json!([]));
    let (_, stdout, _) = highwater(&["run", "-", "--logs", "--json"], OUTAGE.as_bytes());
    let report: Value = serde_json::from_str(&stdout).unwrap();
    let lines = report["logs"].as_array().unwrap();
    let line = lines.iter().find(|line| line["kind"] == "fetch-failed").unwrap();
    let fields = ["process", "level", "logger"].map(|name| line[name].as_str().unwrap());
    assert_eq!(fields, ["b2", "WARN", "kafka.server.ReplicaFetcherThread"]);
    assert!(line["time_ms"].is_u64() && line["message"].as_str().unwrap().contains("leaderId=1"));
}
