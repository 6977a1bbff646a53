//! Runs the cases under tests/regressions, each of which once found a bug.
//!
//! A file has a comment that tells the bug, and then the case's lines, up to the healing.

use std::fs;
use std::path::Path;

use highwater_chaos::Case;

#[test]
fn cases_that_found_bugs_pass() {
    assert_all_pass("tests/regressions", false);
}

#[test]
fn survivable_cases_that_found_bugs_pass() {
    assert_all_pass("tests/regressions/survivable", true);
}

fn assert_all_pass(folder: &str, is_survivable: bool) {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = entries.filter(|path| path.is_file()).collect();
    assert!(!files.is_empty());
    for file in files {
        let case = read_case(&file, is_survivable);
        let outcome = case.run();
        assert_eq!(outcome.failure, None, "{}", file.display());

        // A case skips a line that is refused, and would then no longer be the run that it was.
        let played: Vec<_> = outcome.session.script().lines().skip(1).collect();
        assert_eq!(played[..case.lines.len()], case.lines, "{}", file.display());
    }
}

fn read_case(file: &Path, is_survivable: bool) -> Case {
    let text = fs::read_to_string(file).unwrap();
    let mut lines = text.lines().filter(|line| !line.starts_with('#')).map(String::from);
    Case { cluster: lines.next().unwrap(), lines: lines.collect(), is_survivable }
}
