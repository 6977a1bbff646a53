//! The voters, seated in the room that there is.

use std::rc::Rc;

use highwater_analysis::view::Stage;
use yew::prelude::*;

use super::voter::VoterSeat;
use super::wires::Wires;
use crate::hooks::{use_language, use_size, use_style};
use crate::store::views::quorum::Seating;
use crate::views::parts::flag;

/// In em, until the ring has been measured.
const USUAL_WIDTH: f64 = 26.0;

#[derive(Properties, PartialEq)]
pub struct RingProps {
    pub stage: Rc<Stage>,
    pub shows_epochs: bool,
}

#[component]
pub fn Ring(RingProps { stage, shows_epochs }: &RingProps) -> Html {
    use_language();
    let voters = stage.quorum.consensus.as_ref().map_or(&[][..], |it| &it.voters);
    let room =
        use_style([("--least-height", format!("{}em", Seating::least_height(voters.len())))]);
    let size = use_size(room.clone());
    let seating = match size.width > 0.0 {
        true => Seating::new(voters.len(), size.width / size.em, size.height / size.em),
        false => Seating::new(voters.len(), USUAL_WIDTH, 0.0),
    };
    let list = use_style([
        ("--dial", format!("{:.2}", seating.dial)),
        ("--width", format!("{:.2}em", seating.width)),
        ("--caption", format!("{:.2}em", seating.caption_width)),
    ]);
    let shows_epoch = *shows_epochs && seating.has_room_for_epochs();
    html! {
        <div ref={room} class="quorum-ring" data-roomy={flag(seating.is_roomy())}>
            <ul ref={list} aria-label={t!("Voters")}>
                for (voter, seat) in voters.iter().zip(&seating.seats) {
                    <VoterSeat key={voter.id.0} voter={voter.clone()} seat={*seat} {shows_epoch} />
                }
            </ul>
            <Wires stage={stage.clone()} seating={seating.clone()} />
        </div>
    }
}
