//! What must hold of the first seeds, with every rule in force.

use highwater_analysis::why::{self, Step, Subject};
use highwater_chaos::{Case, Outcome, RARE_STATES, rare_states};
use highwater_engine::log::RecordId;
use highwater_session::Session;
use rayon::prelude::*;

const SEEDS: u64 = 1_000;
/// Each rare state must be reached within this many seeds.
const SEEDS_FOR_RARE_STATES: usize = 300;

/// Running the seeds is the slow part, so one test asks everything of them.
#[test]
fn runs_keep_every_invariant_converge_explain_their_losses_and_reach_every_rare_state() {
    let check = |seed| {
        let Outcome { session, failure } = Case::generate(seed).run();
        assert_eq!(failure, None, "seed {seed}:\n{}", session.script());
        let records = lost_or_duplicated_records(&session);
        for &record in &records {
            assert_why_goes_back_to_the_user(&session, record, seed);
        }
        (records.len(), rare_states(session.world()).collect())
    };
    let (explained, reached): (Vec<usize>, Vec<Vec<bool>>) =
        (1..=SEEDS).into_par_iter().map(check).unzip();

    let explained: usize = explained.iter().sum();
    assert!(explained > 1_000, "only {explained} records went wrong");
    for (state, (name, _)) in RARE_STATES.iter().enumerate() {
        let is_reached = reached[..SEEDS_FOR_RARE_STATES].iter().any(|run| run[state]);
        assert!(is_reached, "no seed reached: {name}");
    }
}

fn lost_or_duplicated_records(session: &Session) -> Vec<RecordId> {
    let (world, mut records) = (session.world(), Vec::new());
    for producer in world.hosts().map(|host| host.id) {
        let Some(client) = world.auditor().client(producer) else { continue };
        for (serial, fate) in (0..).zip(client.records.iter()) {
            if fate.lost.or(fate.duplicated).is_some() {
                records.push(RecordId { producer, serial });
            }
        }
    }
    records
}

fn assert_why_goes_back_to_the_user(session: &Session, record: RecordId, seed: u64) {
    // Creating the topic is the user's doing too, but explains nothing.
    let is_root = |step: &Step| step.is_users && !step.text.contains(" is created");
    let explanation = why::explain(session, &Subject::Record(record));
    assert!(explanation.steps.iter().any(is_root), "seed {seed}: {explanation:#?}");
}

#[test]
fn a_run_is_its_script() {
    for seed in 1..=10 {
        let played = Case::generate(seed).run().session;
        let mut replayed = Session::new(played.script(), None).unwrap();
        while !replayed.run_script(u32::MAX) {}
        assert_eq!(replayed.world().digest(), played.world().digest(), "seed {seed}");
    }
}
