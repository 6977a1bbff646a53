use highwater_analysis::why::{self, Step, Subject};
use highwater_chaos::Case;
use highwater_engine::log::RecordId;

#[test]
fn every_loss_and_duplicate_goes_back_to_the_user() {
    // Creating the topic is the user's doing too, but explains nothing.
    let is_root = |step: &Step| step.is_users && !step.text.contains(" is created");
    let mut explained = 0;
    for seed in 1..=1_000 {
        let session = Case::generate(seed).run().session;
        let world = session.world();
        for producer in world.hosts().map(|host| host.id) {
            let fates = world
                .auditor()
                .client(producer)
                .into_iter()
                .flat_map(|client| client.records.iter());
            for (serial, _) in
                (0..).zip(fates).filter(|(_, fate)| fate.lost.or(fate.duplicated).is_some())
            {
                let explanation =
                    why::explain(&session, &Subject::Record(RecordId { producer, serial }));
                assert!(explanation.steps.iter().any(is_root), "seed {seed}: {explanation:#?}");
                explained += 1;
            }
        }
    }
    assert!(explained > 1_000, "only {explained} records went wrong");
}
