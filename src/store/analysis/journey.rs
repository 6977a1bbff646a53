//! A record's journey, laid out in lanes for a sequence diagram.

use std::rc::Rc;

use highwater_analysis::inspect::{Hop, Journey};
use highwater_engine::ids::HostId;
use highwater_engine::log::RecordId;
use highwater_session::timeline::Timeline;

#[derive(Debug, PartialEq, Eq)]
pub struct Diagram {
    /// The producer, the replicas, and then whoever else takes part, each with its name.
    pub lanes: Vec<(HostId, String)>,
    pub hops: Vec<Hop>,
}

impl Diagram {
    fn of(journey: &Journey, timeline: &Timeline) -> Diagram {
        let mut diagram = Diagram { lanes: Vec::new(), hops: journey.hops().to_vec() };
        let ends = journey.hops().iter().flat_map(|hop| [hop.from, hop.to]).flatten();
        for host in journey.participants().into_iter().chain(ends) {
            if diagram.lane_of(Some(host)).is_none() {
                diagram.lanes.push((host, timeline.head().world().host(host).name.to_string()));
            }
        }
        diagram
    }

    pub fn lane_of(&self, host: Option<HostId>) -> Option<usize> {
        self.lanes.iter().position(|(id, _)| Some(*id) == host)
    }
}

/// Follows one record through a replay. It words what it sees at once, so it serves one language.
pub struct Tracer {
    journey: Journey,
    /// Set once the replay is over.
    pub diagram: Option<Rc<Diagram>>,
}

impl Tracer {
    pub fn new(timeline: &Timeline, record: RecordId) -> Option<Tracer> {
        Some(Tracer { journey: Journey::new(timeline, record)?, diagram: None })
    }

    /// Returns whether the diagram is there.
    pub fn work(&mut self, timeline: &Timeline, steps: u32) -> bool {
        if self.diagram.is_none() && self.journey.work(timeline, steps) {
            self.diagram = Some(Rc::new(Diagram::of(&self.journey, timeline)));
        }
        self.diagram.is_some()
    }
}
