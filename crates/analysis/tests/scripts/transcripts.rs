//! Compares all that each script under tests/transcripts prints with the `.out` file beside it.
//! `UPDATE_EXPECT=1` rewrites those files.

use std::fmt::Write;
use std::path::Path;

use highwater_session::Session;
use highwater_syntax as syntax;

pub fn prints_as_recorded(path: &Path, script: String) -> datatest_stable::Result<()> {
    let mut session = Session::new(&script, None)?;
    session.finish();
    let mut transcript = String::new();
    for statement in syntax::parse(&script)? {
        writeln!(transcript, "$ {}", statement.text)?;
        for output in session.output().iter().filter(|output| output.line == statement.line) {
            writeln!(transcript, "{output}")?;
        }
    }
    expect_test::expect_file![path.canonicalize()?.with_extension("out")].assert_eq(&transcript);
    Ok(())
}
