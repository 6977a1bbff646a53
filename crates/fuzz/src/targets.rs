//! Each parser, its samples, and what must hold of whatever it accepts.

use highwater_import::{File, Options, import};
use highwater_session::rewrite::without_secrets;
use highwater_session::{OutputKind, RefusalReason, Session};
use highwater_syntax as syntax;

use crate::{frames, samples};

const SCENE: &str = "cluster quorum=dynamic\ntopic orders partitions=2\nconsumer app topics=orders";
/// Enough for a tool to get its answers, or a small cluster to boot.
const STEPS: u32 = 600;

pub struct Target {
    pub samples: Vec<Vec<u8>>,
    scene: Session,
    check: fn(&Session, &[u8]) -> bool,
}

impl Target {
    pub fn named(name: &str) -> Option<Self> {
        let (samples, check): (_, fn(&Session, &[u8]) -> bool) = match name {
            "script" => (samples::scripts(), script),
            "command" => (samples::commands(), command),
            "import" => (samples::kafka_files(), imported),
            "frame" => (samples::frames(), frames::check),
            _ => return None,
        };
        let mut scene =
            Session::new(if name == "frame" { frames::SCENE } else { SCENE }, None).ok()?;
        scene.finish();
        Some(Self { samples, scene, check })
    }

    /// Returns whether the input was accepted, and panics where a property fails.
    pub fn check(&self, input: &[u8]) -> bool {
        (self.check)(&self.scene, input)
    }
}

fn script(_: &Session, input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let shared = without_secrets(&text);
    match Session::new(&text, None) {
        Ok(_) => {
            let read_back = syntax::parse(&shared).map_err(|error| error.to_string());
            assert_eq!(read_back.err(), None, "a link to this script would not open");
            true
        }
        Err(refusal) => {
            assert!(
                refusal.line > 0 && !refusal.sentence().is_empty(),
                "a refusal names its line and cause"
            );
            false
        }
    }
}

fn command(scene: &Session, input: &[u8]) -> bool {
    let mut session = scene.clone();
    let outcome = session.continue_with(&String::from_utf8_lossy(input), STEPS);
    assert!(session.violations().is_empty(), "the command broke an invariant");
    let mut printed = session.output().iter_from(scene.output().len());
    let is_refused =
        printed.any(|it| !it.to_string().is_empty() && matches!(it.kind, OutputKind::Refused(_)));
    outcome.map_err(|refusal| refusal.sentence()).is_ok() && !is_refused
}

fn imported(_: &Session, bytes: &[u8]) -> bool {
    let imported = import(
        &[File { name: "", bytes }],
        Options { traffic: bytes.len().is_multiple_of(2), ..Options::default() },
    );
    let Some(script) = &imported.script else {
        assert!(imported.is_refused(), "there is no script and no reason");
        return false;
    };
    let mut session =
        Session::new(script, None).unwrap_or_else(|refusal| panic!("{refusal} in\n{script}"));
    // Running costs far more than reading, so only some are run.
    if bytes.len().is_multiple_of(8) && session.world().broker_ids().len() < 10 {
        session.run_script(STEPS);
    }
    for output in session.output().iter() {
        let is_malformed = matches!(
            output.kind,
            OutputKind::Refused(
                RefusalReason::Config { .. }
                    | RefusalReason::Syntax(_)
                    | RefusalReason::Unknown { .. }
            )
        );
        assert!(!is_malformed, "{output} in\n{script}");
    }
    !imported.is_refused()
}
