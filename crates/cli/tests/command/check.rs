//! `highwater check`, as a shell sees it.

use std::process::Command;

use serde_json::Value;

fn check(args: &[&str]) -> (i32, String, String) {
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/two-brokers.hw");
    let mut command = Command::new(env!("CARGO_BIN_EXE_highwater"));
    let output = command.args(["check", scene]).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn only_a_chosen_promise_decides_the_exit_code() {
    let (code, report, _) = check(&[]);
    assert!(code == 0 && report.contains("13 cases tried") && report.contains("Does not survive"));
    assert_eq!(check(&["--survive", "1"]).0, 0);

    let (code, report, _) = check(&["--survive", "2", "--json"]);
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!((code, &report["promises"][0]["failed"]), (1, &3.into()));
    assert_eq!(report["cases"][7]["writes"]["down"], 1);
}

#[test]
fn a_case_is_a_script() {
    assert!(check(&["--case", "2"]).1.contains("\nkill b1\n"));
}

#[test]
fn a_promise_about_racks_needs_some() {
    let (code, _, complaint) = check(&["--survive", "rack"]);
    assert!(code == 2 && complaint.contains("no racks"));
}

#[test]
fn what_a_refused_import_pipes_in_is_not_checked() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_highwater"));
    let output = command.args(["check", "-"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("the script is empty"));
}

#[test]
fn a_verdict_names_its_assumptions_and_the_case_with_the_worse_value() {
    assert!(check(&["--survive", "1"]).1.contains("Assumes offsets.topic.replication.factor=2"));
    let report: Value = serde_json::from_str(&check(&["--survive", "1", "--json"]).1).unwrap();
    let assumption = &report["promises"][0]["assumptions"][0];
    assert_eq!(assumption["name"], "offsets.topic.replication.factor");
    let (_, script, _) = check(&["--case", &assumption["worse"]["case"].to_string()]);
    assert!(script.contains("offsets.topic.replication.factor=1"), "{script}");
}

#[test]
fn any_number_of_cores_prints_the_same() {
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/two-brokers.hw");
    for args in [
        &["check", scene, "--json"][..],
        &["sweep", scene, "--vary", "replicas=2,3", "--seeds", "3", "--json"],
        &["chaos", "--seeds", "6", "--scripts"],
    ] {
        let [one, four] = ["1", "4"].map(|jobs| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_highwater"));
            String::from_utf8(command.args(args).args(["--jobs", jobs]).output().unwrap().stdout)
        });
        assert_eq!(one, four);
        assert!(one.unwrap().len() > 500);
    }
}
