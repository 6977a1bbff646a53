//! The samples that the charts draw.

use highwater_engine::ids::{PartitionIndex, TopicPartition};
use highwater_session::timeline::MarkKind;
use highwater_web::store::analysis::Sampler;
use highwater_web::store::{Action, Playback};

use super::{LOSS, STEPS, seek};
use crate::visitor::visit_at_end_of;

#[test]
fn charts_cover_the_whole_run_and_keep_their_curves_until_new_ones_are_whole() {
    let (mut store, mut sampler) = (visit_at_end_of(LOSS), Sampler::default());
    let partition = TopicPartition::new(&"orders".into(), PartitionIndex(0));
    seek(&mut store, 1_000);
    while !sampler.work(&store, &partition, STEPS) {}
    let samples = sampler.whole.clone();
    assert!(samples.span() > store.timeline().end());
    assert_eq!(samples.list.last().unwrap().isr_size, Some(2));
    assert_eq!(samples.faults.iter().filter(|(_, kind)| *kind == MarkKind::Loss).count(), 1);

    store.apply(Action::Open("topic orders\nwait 5m".into())).unwrap();
    store.apply(Playback::Finish).unwrap();
    assert!(!sampler.work(&store, &partition, 1) && sampler.whole == samples);
    while !sampler.work(&store, &partition, STEPS) {}
    assert_eq!((sampler.whole.spacing, sampler.whole.faults.len()), (800, 0));
}
