//! Requests in flight, each on the wire between its ends. They move on every frame.

use std::cell::RefCell;
use std::rc::Rc;

use highwater_analysis::view::{Cargo, Flight, Stage};
use yew::prelude::*;

use super::layout::Placed;
use super::wires::Routed;
use crate::hooks::{use_on_frame, use_store};
use crate::store::Subject;
use crate::store::views::{Point, Rect};
use crate::views::parts::access::{Askable, use_access};

#[derive(Properties, PartialEq)]
pub struct RequestsProps {
    pub routed: Rc<Routed>,
}

#[derive(PartialEq)]
struct Parcel {
    at: Point,
    /// Its `data-cargo`, and that in words.
    cargo: (&'static str, String),
    subject: Subject,
}

#[component]
pub fn Requests(RequestsProps { routed }: &RequestsProps) -> Html {
    let (store, of_compared_run) = (use_store(), use_access().of_compared_run);
    let parcels = use_state_eq(Vec::new);
    let (routed, set_parcels) = (routed.clone(), parcels.setter());
    // The moment and the stage at which they were placed. Each render starts it afresh.
    let placed_at = RefCell::new(None);
    use_on_frame(move || {
        let now = store.read(|it| (it.timeline().now(), Rc::as_ptr(it.stage_of(of_compared_run))));
        if placed_at.replace(Some(now)) == Some(now) {
            return;
        }
        let (flights, stage) = store
            .read(|it| (it.visible_flights(of_compared_run), it.stage_of(of_compared_run).clone()));
        let mut placed: Vec<_> =
            flights.iter().filter_map(|it| parcel(it, &stage, &routed)).collect();
        // One request may carry many partitions.
        placed.dedup();
        set_parcels.set(placed);
    });
    html! {
        <div class="cluster-wire-requests">
            for Parcel { at, cargo: (cargo, words), subject } in parcels.iter() {
                <Placed at={Rect::between(*at, *at)}>
                    <Askable subject={subject.clone()} label={words.clone()}><i data-cargo={*cargo} /></Askable>
                </Placed>
            }
        </div>
    }
}

fn parcel(flight: &Flight, stage: &Stage, routed: &Routed) -> Option<Parcel> {
    let Flight { from, to, .. } = flight;
    let cargo = match flight.cargo {
        Cargo::Records => ("records", t!("Records in flight")),
        Cargo::Ack => ("ack", t!("ack")),
        Cargo::Error => ("error", flight.label.into()),
        Cargo::Held => ("held", t!("{} held", flight.label)),
        Cargo::Fetch | Cargo::Control | Cargo::Routine => return None,
    };
    let [start, end] = stage.ports_of(flight);
    let (wire, route) =
        routed.iter().find(|(wire, _)| wire.traffic.is_some() && wire.joins(&start, &end))?;
    let share = f64::from(flight.per_mille) / 1000.0;
    let at = route.at(if wire.ends[0] == start { share } else { 1.0 - share });
    Some(Parcel { at, cargo, subject: Subject::Request { from: from.clone(), to: to.clone() } })
}
